// Package arrow reads Arrow IPC files and streams, and writes files. It reads the columns
// that a scan wants by itself, as the library would decode all of them and take any
// memory that a file claims. It is not offered to users and may change.
package arrow

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow/header"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/parallel"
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
	x, err := readIndex(f, file)
	if err == nil {
		err = use(x)
	}
	return errors.Join(err, f.Close())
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
	for files := range slices.Chunk(list, parallel.MostRequests) {
		fieldsOf := func(ctx context.Context, i int) (fields []header.Field, _ error) {
			err := withIndex(ctx, files[i], func(x index) error {
				fields = x.fields
				return nil
			})
			return fields, format.Failed(files[i].Path, err)
		}
		found, err := format.GatherFiles(ctx, files, format.Metadata, fieldsOf)
		if err != nil {
			return nil, err
		}
		for _, fields := range found {
			schema = a.addColumns(schema, fields)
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
	counts, err := format.GatherFiles(ctx, list, format.Metadata, func(ctx context.Context, i int) (rows int64, _ error) {
		err := withIndex(ctx, list[i], func(x index) error {
			return x.walk(func(m *message) { rows += m.entry().rows })
		})
		return rows, format.Failed(list[i].Path, err)
	})
	for _, rows := range counts {
		stats.Rows += rows
	}
	return stats, err
}

// Splits gives each split a run of record batches, and the dictionaries that come before them.
func (a arrowFormat) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	columns := make(types.Schema, len(request.Columns))
	for i, column := range request.Columns {
		columns[i] = schema[column]
	}
	var entries []entry
	var fields []header.Field // A local file's reader reads them again, so that its splits need not hold them.
	err := withIndex(ctx, file, func(x index) error {
		if !file.IsRemote() {
			return x.walk(func(m *message) { entries = append(entries, m.entry()) })
		}
		fields = x.fields
		r := &reader{index: x, dictionaries: map[int64]*dictionary{}}
		if err := r.bind(columns, a.same); err != nil {
			return err
		}
		return x.walk(func(m *message) {
			e := m.entry()
			e.ranges = r.rangesOf(m)
			entries = append(entries, e)
		})
	})
	if err != nil {
		return nil, err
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
		split := format.Split{Length: file.Size, Open: func(ctx context.Context) (format.Reader, error) {
			return a.newReader(ctx, file, fields, part, columns, request)
		}}
		if file.IsRemote() {
			split.Needs = func() fetch.Needs { return needsOf(file, part) }
		}
		splits = append(splits, split)
		run, size = slices.DeleteFunc(slices.Clone(run), func(m entry) bool { return !m.dictionary }), 0
	}
	return splits, nil
}
