package command

import (
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/types"
)

// widen commits an edit that gives a table the new columns and fields of a schema, and has the catalog name them too.
// If it fails, neither has changed. The commit must leave the catalog alone.
func (x *execution) widen(t *catalog.Table, schema types.Schema, commitRows func() error) error {
	if t.Name.IsPath {
		return commitRows()
	}
	opened, err := t.Open(x.q.Context, x.q.Settings)
	if err != nil {
		return err
	}
	if _, keepsItsOwn := opened.(table.Evolving); keepsItsOwn {
		return commitRows()
	}
	if t.InMemory() != nil {
		return x.edit(t, func(t *catalog.Table) error {
			if err := x.addFields(t, schema); err != nil {
				return err
			}
			err := commitRows()
			t.Data = t.InMemory().Latest()
			return err
		})
	}
	// The catalog comes first, so that a kill between the two steps hides no value: the new columns are then NULL.
	before, err := x.widenFiles(t, schema)
	if err != nil {
		return err
	}
	if err = commitRows(); err == nil || errors.Is(err, commit.ErrCommitted) {
		return err
	}
	return errors.Join(err, x.edit(t, func(t *catalog.Table) error {
		t.Columns, t.Data = before.Columns, before.Data
		return nil
	}))
}

// widenFiles changes the definition of a table whose files are read by the names of their columns. It returns the old one.
func (x *execution) widenFiles(t *catalog.Table, schema types.Schema) (before *catalog.Table, err error) {
	wider := t.Copy()
	if err := x.addFields(wider, schema); err != nil {
		return nil, err
	}
	if t.IsManaged() {
		err = x.Catalog.Reopen(wider)
	} else {
		err = x.openSource(wider)
	}
	if err != nil {
		return nil, err
	}
	err = x.edit(t, func(latest *catalog.Table) error {
		if !slices.Equal(latest.Schema(), t.Schema()) {
			return table.Conflict(t.Name.String(), "got other columns")
		}
		before = latest.Copy()
		latest.Columns, latest.Data = wider.Columns, wider.Data
		return nil
	})
	return before, err
}

// addFields gives a definition the columns and fields that only a schema has.
func (x *execution) addFields(t *catalog.Table, schema types.Schema) error {
	same := reshape.Names(func(a, b string) bool { return x.fold(a) == x.fold(b) })
	wider, err := same.Union(types.StructType(t.Schema()...), cast.Nullable(types.StructType(schema...)))
	if err != nil {
		return tableOperation("changing the type of a column: " + err.Error())
	}
	fields, known := wider.Fields(), len(t.Columns)
	for i := range t.Columns {
		t.Columns[i].Type = fields[i].Type
	}
	t.Columns = slices.Insert(t.Columns, known-len(t.PartitionBy), catalog.ColumnsOf(fields[known:])...)
	return x.checkColumns(t)
}
