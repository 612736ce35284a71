// Package arrow reads Arrow IPC files and streams, and writes files. It reads the columns
// that a scan wants by itself, as the library would decode all of them and take any
// memory that a file claims. It is not offered to users and may change.
package arrow

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow/header"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

type arrowFormat struct {
	same  func(a, b string) bool
	nanos format.Nanos
}

// New is the [format.NewFormat] for Arrow.
func New(source format.Source) (format.Format, error) {
	return arrowFormat{format.SameName(source.Settings), format.NewNanos(source.Options)}, nil
}

// withIndex gives the index of a file to use, while the file is open.
func withIndex(ctx context.Context, file format.File, use func(index) error) error {
	f, err := file.Open(ctx)
	if err != nil {
		return err
	}
	x, err := readIndex(io.NewSectionReader(f, 0, file.Size))
	if err == nil {
		err = use(x)
	}
	return errors.Join(err, f.Close())
}

func entriesOf(ctx context.Context, file format.File) (entries []entry, err error) {
	err = withIndex(ctx, file, func(x index) (err error) {
		entries, err = x.entries()
		return err
	})
	return entries, err
}

func sqlType(f *header.Field) (types.DataType, error) {
	if f.Type == nil {
		return types.NullType, types.Errorf("UNSUPPORTED_ARROWTYPE", "Spark SQL has no type for Arrow's %s", f.Unread)
	}
	return arrowconv.Type(f.Type)
}

// Infer gives the columns of all files. It calls one that has no
// SQL type a STRING, so that only the queries that use it fail.
func (a arrowFormat) Infer(ctx context.Context, list []format.File) (schema types.Schema, _ error) {
	if len(list) == 0 {
		return nil, format.NoSchema()
	}
	for _, file := range list {
		err := withIndex(ctx, file, func(x index) error {
			schema = a.addColumns(schema, x.fields)
			return ctx.Err()
		})
		if err != nil {
			return nil, format.Failed(file.Path, err)
		}
	}
	return schema, nil
}

// addColumns appends the fields that the schema lacks.
func (a arrowFormat) addColumns(schema types.Schema, fields []header.Field) types.Schema {
	known := len(schema)
	for i, f := range fields {
		same := func(column types.Field) bool { return a.same(column.Name, f.Name) }
		if i < known && same(schema[i]) || slices.ContainsFunc(schema[:known], same) {
			continue
		}
		t, err := sqlType(&fields[i])
		if err != nil {
			t = types.StringType
		}
		schema = append(schema, types.Field{Name: f.Name, Type: t, Nullable: true})
	}
	return schema
}

func (arrowFormat) Check(schema types.Schema) error {
	return format.CheckTypes("Arrow", schema, func(t types.DataType) bool { return t != types.VariantType })
}

func (arrowFormat) Stats(ctx context.Context, _ types.Schema, list []format.File) (stats format.Stats, _ error) {
	for _, file := range list {
		entries, err := entriesOf(ctx, file)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return stats, format.Failed(file.Path, err)
		}
		for _, m := range entries {
			stats.Rows += m.rows
		}
	}
	return stats, nil
}

// Splits gives each split a run of record batches, and the dictionaries that come before them.
func (a arrowFormat) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	entries, err := entriesOf(ctx, file)
	if err != nil {
		return nil, err
	}
	columns := make(types.Schema, len(request.Columns))
	for i, column := range request.Columns {
		columns[i] = schema[column]
	}
	var splits []format.Split
	var run []entry
	var size int64
	for i, m := range entries {
		run, size = append(run, m), size+m.size
		if size < conf.MaxPartitionBytes.Get(request.Settings) && i < len(entries)-1 {
			continue
		}
		part := run
		splits = append(splits, format.Split{Length: file.Size, Open: func(ctx context.Context) (format.Reader, error) {
			return a.newReader(ctx, file, part, columns, request)
		}})
		run, size = slices.DeleteFunc(slices.Clone(run), func(m entry) bool { return !m.dictionary }), 0
	}
	return splits, nil
}
