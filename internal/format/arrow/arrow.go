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
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

type arrowFormat struct{ same func(a, b string) bool }

// New is the [files.NewFormat] for Arrow.
func New(source files.Source) (files.Format, error) {
	return arrowFormat{files.SameName(source.Settings)}, nil
}

func indexOf(file files.File) (index, error) {
	f, err := file.Open()
	if err != nil {
		return index{}, err
	}
	x, err := readIndex(io.NewSectionReader(f, 0, file.Size))
	return x, errors.Join(err, f.Close())
}

func (arrowFormat) Infer(_ context.Context, list []files.File) (types.Schema, error) {
	if len(list) == 0 {
		return nil, files.NoSchema()
	}
	x, err := indexOf(list[0])
	if err != nil {
		return nil, files.Failed(list[0].Path, err)
	}
	records, err := newRecords(&feed{index: index{schema: x.schema}})
	if err != nil {
		return nil, files.Failed(list[0].Path, err)
	}
	schema, err := arrowconv.Schema(records.Schema().Fields())
	return schema, files.Failed(list[0].Path, err)
}

func (arrowFormat) Check(schema types.Schema) error {
	return files.CheckTypes("Arrow", schema, func(t types.DataType) bool { return t != types.VariantType })
}

func (arrowFormat) Stats(ctx context.Context, _ types.Schema, list []files.File) (stats format.Stats, _ error) {
	for _, file := range list {
		x, err := indexOf(file)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return stats, files.Failed(file.Path, err)
		}
		for _, m := range x.messages {
			stats.Rows += m.rows
		}
	}
	return stats, nil
}

// Splits gives each split a run of record batches, and the dictionaries that come before them.
func (a arrowFormat) Splits(schema types.Schema, file files.File, request format.Request) ([]files.Split, error) {
	x, err := indexOf(file)
	if err != nil {
		return nil, err
	}
	columns := make(types.Schema, len(request.Columns))
	for i, column := range request.Columns {
		columns[i] = schema[column]
	}
	var splits []files.Split
	var run []message
	var size int64
	for i, m := range x.messages {
		if run, size = append(run, m), size+m.size; size < conf.MaxPartitionBytes.Get(request.Settings) && i < len(x.messages)-1 {
			continue
		}
		part := index{x.schema, run}
		splits = append(splits, files.Split{Length: file.Size, Open: func() (format.Reader, error) {
			return a.newReader(file, part, columns, request.BatchSize)
		}})
		run, size = slices.DeleteFunc(slices.Clone(run), func(m message) bool { return !m.dictionary }), 0
	}
	return splits, nil
}
