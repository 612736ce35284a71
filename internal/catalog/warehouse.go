package catalog

import (
	"context"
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
	first, err := s.storeEdit(databaseEdit(DefaultDatabase, &s.databases[DefaultDatabase].Database))
	if err != nil {
		return err
	}
	if s.warehouse, err = warehouse.Open(context.Background(), location, []warehouse.Edit{first}, s.adopt); err != nil {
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
	return s.warehouse.Refresh(context.Background())
}

// update makes the edits that decide returns for a database, and records
// them in the warehouse. Decide sees all that others have done until then.
func (s *Store) update(database string, decide func() ([]edit, error)) (err error) {
	isLasting := s.warehouse != nil && database != GlobalTemp
	if isLasting {
		defer s.warehouse.Rows.Sweep(context.Background()) // Deleting may take long, so it comes after the locks.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var edits []edit
	if isLasting {
		err = s.warehouse.Change(context.Background(), func() (_ []warehouse.Edit, err error) {
			if edits, err = decide(); err != nil {
				return nil, err
			}
			return s.storeEdits(edits)
		})
	} else {
		edits, err = decide()
	}
	if err == nil {
		s.apply(edits...)
	}
	return err
}

// sweep has the warehouse drop the folders that no table names. If it fails, the next change does that.
func (s *Store) sweep() {
	_ = s.update(DefaultDatabase, func() ([]edit, error) { return nil, nil })
}

func (s *Store) storeEdits(edits []edit) (_ []warehouse.Edit, err error) {
	stored := make([]warehouse.Edit, len(edits))
	for i, e := range edits {
		if stored[i], err = s.storeEdit(e); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

// storeEdit returns an edit as the warehouse records it. It refuses a definition
// that could not be loaded again, which would close the warehouse to everyone.
func (s *Store) storeEdit(e edit) (warehouse.Edit, error) {
	stored := warehouse.Edit{Kind: e.kind, Database: e.name.Database, Name: e.name.Object}
	switch {
	case e.database != nil:
		stored.Description = &warehouse.Database{Comment: e.database.Comment, Properties: e.database.Properties}
	case e.function != nil:
		stored.Function = new(storeFunction(e.function))
	case e.table != nil:
		t, err := s.storeTable(e.table)
		if err != nil {
			return stored, err
		}
		stored.Table = &t
	}
	if _, err := s.loadEdit(stored); err != nil {
		return stored, cannotStore(e.name, fmt.Sprintf("its text does not stand alone (%v)", err))
	}
	return stored, nil
}

func (s *Store) loadEdit(stored warehouse.Edit) (e edit, err error) {
	e = edit{kind: stored.Kind, name: Name{Database: stored.Database, Object: stored.Name}}
	switch {
	case stored.Description != nil:
		e.database = &Database{stored.Database, stored.Description.Comment, stored.Description.Properties}
	case stored.Function != nil:
		e.function, err = s.loadFunction(e.name, *stored.Function)
	case stored.Table != nil:
		e.table, err = s.loadTable(e.name, *stored.Table)
	}
	return e, err
}

// adopt makes an edit of another process. Other definitions stay, with their open files and caches.
func (s *Store) adopt(stored warehouse.Edit) error {
	e, err := s.loadEdit(stored)
	if err != nil {
		return fmt.Errorf("%s: %w", e.name, err)
	}
	s.apply(e)
	return nil
}

// PlaceTable gives a new table an empty folder in the warehouse. Call done once
// the table has been added or has failed to be; in that case the folder is deleted.
func (s *Store) PlaceTable(ctx context.Context, t *Table) (done func(), err error) {
	folder, release, err := s.warehouse.NewFolder(ctx, t.Name.Database, t.Name.Object)
	if err != nil {
		s.sweep()
		return nil, err
	}
	done = func() {
		release()
		s.sweep()
	}
	t.Folder = folder
	if err := s.Reopen(t); err != nil {
		done()
		return nil, err
	}
	return done, nil
}

// Freeing runs a statement that gives space back, in such a way that it works on a full disk.
func (s *Store) Freeing(ctx context.Context, work func() error) error {
	if s.warehouse == nil {
		return work()
	}
	return s.warehouse.Rows.Freeing(ctx, work)
}
