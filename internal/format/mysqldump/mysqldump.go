// Package mysqldump reads the tables in a file that mysqldump wrote, a statement
// at a time. It is not offered to users and may change.
package mysqldump

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/types"
)

type dump struct {
	dialect lines.Dialect
	mapping mysqltype.Mapping
	wanted  string // table or database.table; empty for the only table
}

// New is the [format.NewFormat] for one table of a dump.
func New(source format.Source) (format.Format, error) { return newDump(source), nil }

func newDump(source format.Source) *dump {
	d := &dump{lines.NewDialect(source), mysqltype.NewMapping(source.Options, source.Settings), source.Options.String("dbtable", "")}
	d.dialect.Whole = true
	return d
}

func (d *dump) wants(n name) bool {
	return d.wanted == "" || d.wanted == n.table || d.wanted == n.String()
}

// Table is a table in a dump.
type Table struct {
	Name   string // as the option dbtable takes it: with its database only if another has the same name
	Schema types.Schema
}

// Tables lists the tables in a dump.
func Tables(ctx context.Context, file format.File) ([]Table, error) {
	return newDump(format.Source{Options: format.NewOptions(nil), Lossless: true}).tables(ctx, file)
}

func (d *dump) tables(ctx context.Context, file format.File) (tables []Table, err error) {
	s, err := openScript(ctx, d.dialect, file)
	if err != nil {
		return nil, format.Failed(file.Path, err)
	}
	defer func() { err = format.Failed(file.Path, errors.Join(err, s.source.Close())) }()
	var names []name
	uses := map[string]int{}
	for {
		found, err := s.next(ctx)
		if err != nil {
			return nil, err
		}
		if found == nil {
			break
		}
		if found.columns == nil || slices.Contains(names, found.table) {
			continue
		}
		t := Table{Name: found.table.table}
		for _, c := range found.columns {
			t.Schema = append(t.Schema, types.Field{Name: c.Name, Type: d.mapping.Type(c), Nullable: true})
		}
		tables, names = append(tables, t), append(names, found.table)
		if uses[t.Name]++; d.wanted != "" && d.wants(found.table) {
			tables[len(tables)-1].Name = d.wanted
			return tables[len(tables)-1:], nil
		}
	}
	for i, n := range names {
		if uses[n.table] > 1 {
			tables[i].Name = n.String()
		}
	}
	return tables, nil
}

func (d *dump) Infer(ctx context.Context, list []format.File) (types.Schema, error) {
	if len(list) == 0 {
		return nil, format.NoSchema()
	}
	tables, err := d.tables(ctx, list[0])
	switch {
	case err != nil:
		return nil, err
	case len(tables) == 0:
		return nil, types.Errorf("UNABLE_TO_INFER_SCHEMA",
			"%s has no CREATE TABLE, so it is not a dump with its tables' definitions", list[0].Path)
	case len(tables) == 1 && (d.wanted == "" || d.wanted == tables[0].Name):
		return tables[0].Schema, nil
	}
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Name
	}
	return nil, types.Errorf("INVALID_OPTIONS",
		"set the option dbtable to one of the tables in %s: %s", list[0].Path, strings.Join(names, ", "))
}

func (*dump) Check(schema types.Schema) error {
	return format.CheckTypes("mysqldump", schema, func(t types.DataType) bool { return !t.IsNested() })
}

// Stats takes the whole dump for the table's, at a usual width of a value.
func (*dump) Stats(_ context.Context, schema types.Schema, list []format.File) (stats format.Stats, err error) {
	for _, file := range list {
		stats.Rows += file.Size / int64(12*len(schema)+3)
	}
	return stats, nil
}

func (d *dump) Splits(
	_ context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	return []format.Split{{Length: file.Size, Open: func(ctx context.Context) (format.Reader, error) {
		s, err := openScript(ctx, d.dialect, file)
		if err != nil {
			return nil, err
		}
		r := &reader{dump: d, script: s, request: request}
		for _, i := range request.Columns {
			r.fields = append(r.fields, schema[i])
		}
		return r, nil
	}}}, nil
}
