package catalog

import (
	"context"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/scratch"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// The log of a Delta table is the truth about it, and other programs may write that. The catalog's entry says where
// the table is. It has the columns that the table was created with only for want of others, as for the shell to complete.

// IsDelta reports whether t is a Delta table, or a temporary view USING one.
func (t *Table) IsDelta() bool {
	_, isOpen := t.Data.(*delta.Table)
	return isOpen || strings.EqualFold(t.Format, delta.Name)
}

func (s *Store) unopenedDelta(t *Table) *unopened {
	place := &Table{Folder: t.Folder, Location: t.Location, Scratch: t.Scratch}
	return &unopened{open: func(ctx context.Context, settings conf.Settings) (table.Table, error) {
		root, err := s.RootOf(place, settings)
		if err != nil {
			return nil, err
		}
		return delta.OpenAt(ctx, root, settings, s.logger)
	}}
}

// RootOf returns the folder of a Delta table.
func (s *Store) RootOf(t *Table, settings conf.Settings) (storage.Path, error) {
	switch {
	case t.Scratch != nil:
		return *t.Scratch, nil
	case t.Folder != "":
		return s.warehouse.Rows.LoggedPath(t.Folder), nil
	}
	return storage.Resolve(t.Location, settings)
}

// PlaceDelta gives a new Delta table its Data, and unless it has a Location, an empty folder:
// in the warehouse, or else in scratch space that goes with the table. Done is that of [Store.PlaceTable].
func (s *Store) PlaceDelta(ctx context.Context, t *Table, settings conf.Settings) (done func(), err error) {
	switch {
	case t.Location != "":
	case s.HasWarehouse():
		return s.PlaceTable(ctx, t)
	default:
		t.Scratch = &storage.Path{Storage: scratch.New(spill.DirOf(settings)), Name: "/" + t.Name.Object}
	}
	return func() {}, s.Reopen(t)
}

// ClearScratch empties the tables in scratch space, for a process that will not read them again.
func (s *Store) ClearScratch() {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, d := range s.databases {
		for _, t := range d.tables {
			if t.Scratch != nil {
				_ = t.Scratch.DeleteAll(context.Background()) // Only a write that is being cancelled can hinder that.
			}
		}
	}
}

// Current returns t itself, unless it is a Delta table. Then it returns a copy that has the table as it is now for
// its Data, and what the log says of that. Such a copy is not for the catalog.
func (t *Table) Current(ctx context.Context, settings conf.Settings) (*Table, error) {
	if !t.IsDelta() {
		return t, nil
	}
	opened, err := t.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	if evolving, ok := opened.(table.Evolving); ok {
		if opened, err = evolving.Current(ctx); err != nil {
			return nil, err
		}
	}
	logged, ok := opened.(*delta.Table)
	if !ok { // It is a view of the table's past.
		return t, nil
	}
	now, d := *t, logged.Definition()
	now.Data, now.Columns = logged, ColumnsOf(d.Schema())
	now.Comment, now.Properties = d.Description, d.Properties()
	now.PartitionBy = nil
	for _, i := range d.Partitions() {
		now.PartitionBy = append(now.PartitionBy, d.Fields[i].Name)
	}
	for i, f := range d.Fields {
		c := &now.Columns[i]
		if c.DefaultText = f.Default(); c.DefaultText == "" {
			continue
		}
		if c.Default, err = parser.Expression(c.DefaultText, parser.Options{}); err != nil {
			c.Default = &syntax.Name{Parts: []string{c.DefaultText}} // It fails where it is used, and hinders no reader.
		}
	}
	return &now, nil
}

// Current is [Table.Current], which gives one answer for a table throughout the statement.
func (r *Resolver) Current(ctx context.Context, t *Table, settings conf.Settings) (now *Table, err error) {
	if !t.IsDelta() {
		return t, nil
	}
	if now = r.current[t]; now != nil {
		return now, nil
	}
	if now, err = t.Current(ctx, settings); err != nil {
		return nil, err
	}
	if r.current == nil {
		r.current = map[*Table]*Table{}
	}
	r.current[t] = now
	return now, nil
}
