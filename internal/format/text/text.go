// Package text reads and writes files as one string column, a row for each line. It is not
// offered to users and may change.
package text

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

type textFormat struct{ dialect lines.Dialect }

// New is the [format.NewFormat] for text.
func New(source format.Source) (format.Format, error) {
	dialect := lines.NewDialect(source)
	dialect.Whole = source.Options.Bool("wholetext", false)
	return textFormat{dialect}, nil
}

func (textFormat) MatchesByPlace() {}

func (f textFormat) RecordEnds(file format.File) []string { return f.dialect.LineEnds(file) }

func (textFormat) Infer(context.Context, []format.File) (types.Schema, error) {
	return types.Schema{{Name: "value", Type: types.StringType}}, nil
}

func (textFormat) Check(schema types.Schema) error {
	if len(schema) != 1 {
		return types.Errorf("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
			"text files have one column, and the schema has %d", len(schema))
	}
	return format.CheckTypes("text", schema, types.DataType.IsString)
}

func (f textFormat) Stats(ctx context.Context, _ types.Schema, list []format.File) (format.Stats, error) {
	if f.dialect.Whole {
		return format.Stats{Rows: int64(len(list))}, nil
	}
	rows, err := f.dialect.EstimateRows(ctx, list)
	return format.Stats{Rows: rows}, err
}

func (f textFormat) Splits(
	_ context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	return f.dialect.Splits(file, request, func(source *lines.Reader) (format.Reader, error) {
		if f.dialect.Whole {
			source.Cut = lines.NeverCut
		}
		r := &reader{Reader: source, batchSize: request.BatchSize}
		if len(request.Columns) > 0 {
			r.value = vector.New(schema[0].Type)
		}
		return r, nil
	}), nil
}

type reader struct {
	*lines.Reader
	batchSize int
	text      []byte
	spans     []vector.Span
	value     *vector.Vector
}

func (r *reader) Next() (rows int, err error) {
	r.text, r.spans, err = r.Reader.Next(r.batchSize)
	return len(r.spans), err
}

func (r *reader) Column(int, []int32) (*vector.Vector, error) {
	r.value.Reset(len(r.spans))
	copy(vector.Values[vector.Span](r.value), r.spans)
	r.value.Borrow(r.text)
	return r.value, nil
}

// NewEncoding is the [format.NewEncoding] for text. As in Spark, NULL is an empty line.
func NewEncoding(source format.Source, schema types.Schema) (format.Encoding, error) {
	source.Options.Allow("wholetext")
	return lines.NewEncoding(source, ".txt", nil, func(dst []byte, row *vector.Vector, i int) []byte {
		if row.Kids[0].IsNull(i) {
			return dst
		}
		return append(dst, row.Kids[0].BytesAt(i)...)
	}), textFormat{}.Check(schema)
}
