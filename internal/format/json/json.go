// Package json reads and writes JSON files as Spark does. It is not offered to users and may change.
package json

import (
	"cmp"
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record/json"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

type jsonFormat struct {
	*lines.RecordFormat
	options *json.Options
}

// New is the [format.NewFormat] for JSON.
func New(source format.Source) (format.Format, error) {
	options, dialect := json.NewOptions(source), lines.NewDialect(source.Options)
	dialect.Whole = options.MultiLine
	options.Verbatim = source.Options.String("encoding", source.Options.String("charset", "")) == ""
	return jsonFormat{&lines.RecordFormat{Source: source, Dialect: dialect, Mode: options.Mode}, options}, nil
}

func checkTypes(schema types.Schema) error {
	return format.CheckTypes("JSON", schema, func(t types.DataType) bool { return t != types.CalendarIntervalType })
}

func (f jsonFormat) Check(schema types.Schema) error {
	for _, column := range schema {
		if name := f.options.VariantColumn; name != "" && column.Name != f.options.CorruptColumn && (column.Name != name || column.Type != types.VariantType) {
			return types.Errorf("INVALID_SINGLE_VARIANT_COLUMN",
				"with the option singleVariantColumn, the schema is `%s` VARIANT and perhaps the corrupt-record column",
				name)
		}
	}
	_, err := json.NewParser(f.options, types.StructType(schema...))
	return cmp.Or(checkTypes(schema), err)
}

func (f jsonFormat) cut(r *lines.Records) *lines.Records {
	if f.options.MultiLine {
		r.Cut = lines.NeverCut
	}
	return r
}

func (f jsonFormat) Infer(ctx context.Context, list []format.File) (types.Schema, error) {
	if name := f.options.VariantColumn; name != "" {
		return types.Schema{{Name: name, Type: types.VariantType, Nullable: true}}, nil
	}
	if len(list) == 0 {
		return nil, format.NoSchema()
	}
	all, err := json.NewInference(f.options)
	if err != nil {
		return nil, err
	}
	parts, err := lines.Survey(ctx, f.RecordFormat, list, func(ctx context.Context, r *lines.Records) (*json.Inference, error) {
		part, err := json.NewInference(f.options)
		if err != nil {
			return nil, err
		}
		return part, r.Each(ctx, f.cut(r).Next, part.AddRecord)
	})
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		all.Merge(part)
	}
	schema := all.Schema()
	if len(schema) == 1 && schema[0].Name == f.options.CorruptColumn {
		f.Logger.Warn("no record is a JSON object",
			"file", list[0].Path, "line", 1, "fix", "if a value spans lines, set the option multiLine")
	}
	return schema, nil
}

func (f jsonFormat) Splits(
	_ context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	var wanted types.Schema
	for _, i := range request.Columns {
		wanted = append(wanted, schema[i])
	}
	row := types.StructType(wanted...)
	return f.Dialect.Splits(file, request, func(source *lines.Reader) (format.Reader, error) {
		parser, err := json.NewParser(f.options, row)
		if err != nil {
			return nil, err
		}
		r := &reader{Records: f.cut(f.Records(source)), parser: parser, batchSize: request.BatchSize, rows: vector.New(row)}
		parser.Warn = r.WarnMalformed
		return r, nil
	}), lines.CheckRequest(&f.options.Options, schema, request)
}

type reader struct {
	*lines.Records
	parser    *json.Parser
	batchSize int
	rows      *vector.Vector // of the last records, which may be more than a batch
	served    int
	batch     vector.Batch
}

func (r *reader) Next() (int, error) {
	for r.served == r.rows.Len {
		text, spans, err := r.Records.Next(r.batchSize)
		if len(spans) == 0 {
			return 0, err
		}
		if err := r.parser.Rows(r.rows, text, spans); err != nil {
			return 0, r.Locate(err)
		}
		r.served = 0
	}
	r.batch.View(&vector.Batch{Cols: r.rows.Kids}, r.served, min(r.served+r.batchSize, r.rows.Len))
	r.served += r.batch.Len
	return r.batch.Len, nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) { return r.batch.Cols[i], nil }

// NewEncoding is the [format.NewEncoding] for JSON.
func NewEncoding(source format.Source, schema types.Schema) (format.Encoding, error) {
	printer, err := json.NewPrinter(json.NewOptions(source), types.StructType(schema...))
	return lines.NewEncoding(source.Options, ".json", nil, printer), cmp.Or(checkTypes(schema), err)
}
