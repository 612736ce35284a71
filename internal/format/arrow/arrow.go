// Package arrow reads Arrow IPC files and streams, and writes files. It is not
// offered to users and may change.
package arrow

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

type arrowFormat struct{ same func(a, b string) bool }

// New is the [format.NewFormat] for Arrow.
func New(source format.Source) (format.Format, error) {
	return arrowFormat{format.SameName(source.Settings)}, nil
}

func indexOf(ctx context.Context, file format.File) (index, error) {
	f, err := file.Open(ctx)
	if err != nil {
		return index{}, err
	}
	x, err := readIndex(io.NewSectionReader(f, 0, file.Size))
	return x, errors.Join(err, f.Close())
}

func (arrowFormat) Infer(ctx context.Context, list []format.File) (types.Schema, error) {
	if len(list) == 0 {
		return nil, format.NoSchema()
	}
	x, err := indexOf(ctx, list[0])
	if err != nil {
		return nil, format.Failed(list[0].Path, err)
	}
	records, err := newRecords(&messageReader{index: index{schema: x.schema}})
	if err != nil {
		return nil, format.Failed(list[0].Path, err)
	}
	schema, err := arrowconv.Schema(records.Schema().Fields())
	return schema, format.Failed(list[0].Path, err)
}

func (arrowFormat) Check(schema types.Schema) error {
	return format.CheckTypes("Arrow", schema, func(t types.DataType) bool { return t != types.VariantType })
}

func (arrowFormat) Stats(ctx context.Context, _ types.Schema, list []format.File) (stats format.Stats, _ error) {
	for _, file := range list {
		x, err := indexOf(ctx, file)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return stats, format.Failed(file.Path, err)
		}
		for _, m := range x.messages {
			stats.Rows += m.rows
		}
	}
	return stats, nil
}

// Splits gives each split a run of record batches, and the dictionaries that come before them.
func (a arrowFormat) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	x, err := indexOf(ctx, file)
	if err != nil {
		return nil, err
	}
	columns := make(types.Schema, len(request.Columns))
	for i, column := range request.Columns {
		columns[i] = schema[column]
	}
	var splits []format.Split
	var run []message
	var size int64
	for i, m := range x.messages {
		if run, size = append(run, m), size+m.size; size < conf.MaxPartitionBytes.Get(request.Settings) && i < len(x.messages)-1 {
			continue
		}
		part := index{x.schema, run}
		splits = append(splits, format.Split{Length: file.Size, Open: func(ctx context.Context) (format.Reader, error) {
			return a.newReader(ctx, file, part, columns, request.BatchSize)
		}})
		run, size = slices.DeleteFunc(slices.Clone(run), func(m message) bool { return !m.dictionary }), 0
	}
	return splits, nil
}
