package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/gosql-engine/gosql/internal/catalog/warehouse"
	"github.com/gosql-engine/gosql/internal/conf"
)

// Attach makes a new store the catalog of the warehouse in a folder, which it makes if need be.
// Settings are those that the engine starts with.
func (s *Store) Attach(location string, settings conf.Settings) error {
	s.limits = settings
	for _, key := range settings.Keys() {
		if isStored(key) {
			s.limits = s.limits.Without(key)
		}
	}
	first, err := s.describe()
	if err != nil {
		return err
	}
	if s.warehouse, err = warehouse.Open(location, first); err != nil {
		return err
	}
	return s.Refresh()
}

// HasWarehouse reports whether what is not temporary outlasts the process.
func (s *Store) HasWarehouse() bool { return s.warehouse != nil }

// Refresh takes in what other processes have changed in the warehouse, if there is one.
func (s *Store) Refresh() error {
	if s.warehouse == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	latest, err := s.warehouse.Load()
	if err != nil {
		return err
	}
	return s.adopt(latest)
}

// update runs a change to a database, and records it in the warehouse, on top of what others have done.
func (s *Store) update(database string, change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.warehouse == nil || database == GlobalTemp {
		return change()
	}
	var before, after *warehouse.Catalog
	err := s.warehouse.Change(func(latest *warehouse.Catalog) (_ *warehouse.Catalog, err error) {
		if err := s.adopt(latest); err != nil {
			return nil, err
		}
		if err := change(); err != nil {
			return nil, err
		}
		before, s.adopted = latest, nil
		if after, err = s.describe(); err == nil {
			err = s.checkReadable(after, latest)
		}
		return after, err
	})
	if err != nil && before != nil {
		_ = s.adopt(before) // it was adopted a moment ago
	}
	return err
}

// describe returns the store as a warehouse records it.
func (s *Store) describe() (*warehouse.Catalog, error) {
	c := &warehouse.Catalog{Version: warehouse.Version, Databases: map[string]warehouse.Database{}}
	for _, name := range s.names() {
		d := s.databases[name]
		stored := warehouse.Database{Comment: d.Comment, Properties: d.Properties, Tables: map[string]warehouse.Table{}, Functions: map[string]warehouse.Function{}}
		for key, t := range d.tables {
			var err error
			if stored.Tables[key], err = s.storeTable(t); err != nil {
				return nil, err
			}
		}
		for key, f := range d.functions {
			stored.Functions[key] = storeFunction(f)
		}
		c.Databases[name] = stored
	}
	return c, nil
}

// checkReadable refuses a new definition that could not be loaded again, which would close the warehouse to everyone.
func (s *Store) checkReadable(after, before *warehouse.Catalog) error {
	for database, d := range after.Databases {
		old := before.Databases[database]
		for key, t := range d.Tables {
			if !sameJSON(t, old.Tables[key]) {
				if _, err := s.loadTable(Name{database, key}, t); err != nil {
					return cannotStore(Name{database, key}, fmt.Sprintf("its text does not stand alone (%v)", err))
				}
			}
		}
		for key, f := range d.Functions {
			if !sameJSON(f, old.Functions[key]) {
				if _, err := s.loadFunction(Name{database, key}, f); err != nil {
					return cannotStore(Name{database, key}, fmt.Sprintf("its text does not stand alone (%v)", err))
				}
			}
		}
	}
	return nil
}

func sameJSON[T warehouse.Table | warehouse.Function](a, b T) bool {
	first, err1 := json.Marshal(a)
	second, err2 := json.Marshal(b)
	return err1 == nil && err2 == nil && bytes.Equal(first, second)
}

// adopt makes the store equal to a catalog. Definitions that have not changed stay, with their open files and caches.
func (s *Store) adopt(c *warehouse.Catalog) error {
	if c == s.adopted {
		return nil
	}
	databases := map[string]*database{GlobalTemp: s.databases[GlobalTemp]}
	for name, stored := range c.Databases {
		d, old := newDatabase(Database{name, stored.Comment, stored.Properties}), s.databases[name]
		if old == nil {
			old = &database{}
		}
		var err error
		for key, t := range stored.Tables {
			if d.tables[key] = old.tables[key]; d.tables[key] != nil {
				if had, err := s.storeTable(d.tables[key]); err == nil && sameJSON(had, t) {
					continue
				}
			}
			if d.tables[key], err = s.loadTable(Name{name, key}, t); err != nil {
				return s.warehouse.Failed(fmt.Errorf("%s: %w", Name{name, key}, err))
			}
		}
		for key, f := range stored.Functions {
			if d.functions[key] = old.functions[key]; d.functions[key] != nil && sameJSON(storeFunction(d.functions[key]), f) {
				continue
			}
			if d.functions[key], err = s.loadFunction(Name{name, key}, f); err != nil {
				return s.warehouse.Failed(fmt.Errorf("%s: %w", Name{name, key}, err))
			}
		}
		databases[name] = d
	}
	s.databases, s.adopted = databases, c
	return nil
}

// PlaceTable gives a new table an empty folder in the warehouse. Call done once
// the table has been added or has failed to be; in that case the folder is deleted.
func (s *Store) PlaceTable(ctx context.Context, t *Table) (done func(), err error) {
	folder, release, err := s.warehouse.NewFolder(ctx, t.Name.Database, t.Name.Object)
	if err != nil {
		return nil, err
	}
	t.Folder = folder
	s.Reopen(t)
	return func() {
		release()
		_ = s.update(t.Name.Database, func() error { return nil }) // sweeps, or else the next change does
	}, nil
}
