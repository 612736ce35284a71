package catalog

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/managed"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// unopened is the Data of a table that a warehouse defines and that lies elsewhere, or of a Delta table. It is opened
// at its first use, so that one table whose files or server are gone hinders no other, and can be dropped.
// See [Table.Open].
type unopened struct {
	table.Table // nil until it is opened
	mu          sync.Mutex
	open        func(context.Context, conf.Settings) (table.Table, error)

	// A table on a remote storage is opened again for settings that reach it in another way, such as with other keys.
	latest  table.Table
	through storage.Storage
}

// remoteStorage returns how some settings reach the table's location, or nil if that is not remote.
func (t *Table) remoteStorage(settings conf.Settings) (storage.Storage, error) {
	if t.Location == "" || !tables.Has(t.Format) || storage.SchemeOf(t.Location) == storage.LocalScheme {
		return nil, nil
	}
	path, err := storage.Resolve(t.Location, settings)
	if err != nil || !path.IsRemote() {
		return nil, err
	}
	return path.Storage, nil
}

// Unbind keeps a new table, which has been opened with some settings, from lending their credentials to other sessions.
func (s *Store) Unbind(t *Table, settings conf.Settings) error {
	through, err := t.remoteStorage(settings)
	if through == nil {
		return err
	}
	opened := t.Data
	if err := s.Reopen(t); err != nil {
		return err
	}
	u := t.Data.(*unopened)
	u.Table, u.latest, u.through = opened, opened, through
	return nil
}

// Reopen gives a table of the warehouse, or a Delta table, new Data, for its name, columns and options as they are now.
func (s *Store) Reopen(t *Table) (err error) {
	if t.IsDelta() {
		t.Data = s.unopenedDelta(t)
		return nil
	}
	if t.Folder != "" {
		t.Data, err = s.warehouse.Rows.Open(s.managedDefinition(t))
		return err
	}
	spec := table.Spec{Format: t.Format, Options: OptionMap(t.Options), Schema: Plain(t.Schema()), Logger: s.logger}
	if t.Location != "" {
		spec.Paths = []string{t.Location}
	}
	name := t.Name
	t.Data = &unopened{open: func(ctx context.Context, settings conf.Settings) (table.Table, error) {
		opened, err := s.opener(spec.Format)(ctx, spec, settings)
		if err != nil {
			return nil, err
		}
		if found := opened.Schema().Names(); !slices.Equal(found, spec.Schema.Names()) {
			return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE",
				"the files of %s now have the columns %s; drop the table and create it again", name, strings.Join(found, ", "))
		}
		return opened, nil
	}}
	return nil
}

// OptionMap returns options by their keys in lower case.
func OptionMap(options []syntax.Option) map[string]string {
	all := make(map[string]string, len(options))
	for _, o := range options {
		all[strings.ToLower(o.Key)] = o.Value
	}
	return all
}

func (s *Store) managedDefinition(t *Table) managed.Definition {
	name, folder := t.Name, t.Folder
	isNamed := func() bool {
		s.mu.RLock()
		defer s.mu.RUnlock()
		return s.warehouse.Names(folder)
	}
	return managed.Definition{
		Name: name.String(), Folder: folder, Columns: Plain(t.Schema()), PartitionBy: t.PartitionBy,
		IsNamed: isNamed,
		IsDropped: func(ctx context.Context) (bool, error) {
			if isMarked, err := s.warehouse.IsMarkedToDrop(ctx, folder); !isMarked {
				return false, err
			}
			err := s.Refresh()
			return err == nil && !isNamed(), err
		},
		Successor: func(context.Context) (*managed.Table, error) { return s.managedTable(name) },
		Written: func(ctx context.Context) {
			if s.warehouse.IsMarked(ctx, folder) { // It may have been dropped while it was being written.
				s.sweep()
			}
		},
	}
}

// managedTable returns the table of the warehouse that has a name now.
func (s *Store) managedTable(name Name) (found *managed.Table, err error) {
	if err := s.Refresh(); err != nil {
		return nil, err
	}
	s.read(name.Database, func(d *database) {
		if t := d.tables[name.Object]; t != nil {
			found, _ = t.Data.(*managed.Table)
		}
	})
	if found == nil {
		return nil, types.Errorf("TABLE_OR_VIEW_NOT_FOUND", "%s has been dropped", name)
	}
	return found, nil
}

// FolderOf returns where the rows of a table with a Folder are.
func (s *Store) FolderOf(t *Table) string { return s.warehouse.Rows.Path(t.Folder).String() }

// Open returns the table's Data, ready to be read or written.
func (t *Table) Open(ctx context.Context, settings conf.Settings) (table.Table, error) {
	u, ok := t.Data.(*unopened)
	if !ok {
		return t.Data, nil
	}
	through, err := t.remoteStorage(settings)
	if err != nil {
		return nil, err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.latest != nil && u.through == through {
		return u.latest, nil
	}
	opened, err := u.open(ctx, settings)
	if err != nil {
		return nil, err
	}
	if u.Table == nil {
		u.Table = opened
	}
	u.latest, u.through = opened, through
	return opened, nil
}
