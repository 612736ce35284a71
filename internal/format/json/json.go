// Package json reads and writes JSON files as Spark does. It is not offered to users and may change.
package json

import (
	"cmp"
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/format/record/json"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

type jsonFormat struct {
	*lines.RecordFormat
	options  *json.Options
	byValues bool // a record is a value, wherever the lines end
}

// New is the [format.NewFormat] for JSON.
func New(source format.Source) (format.Format, error) { return newFormat(source), nil }

func newFormat(source format.Source) *jsonFormat {
	options, dialect := json.NewOptions(source), lines.NewDialect(source)
	dialect.Whole = options.MultiLine
	options.Verbatim = source.Lossless || source.Options.String("encoding", source.Options.String("charset", "")) == ""
	if source.Lossless && options.Mode != record.Permissive {
		options.CorruptColumn = "\x00" // No column takes malformed records, so a key of that name is data.
	}
	return &jsonFormat{RecordFormat: &lines.RecordFormat{Source: source, Dialect: dialect, Mode: options.Mode}, options: options}
}

func checkTypes(schema types.Schema) error {
	return format.CheckTypes("JSON", schema, func(t types.DataType) bool { return t != types.CalendarIntervalType })
}

func (f *jsonFormat) Check(schema types.Schema) error {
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

func (f *jsonFormat) Infer(ctx context.Context, list []format.File) (types.Schema, error) {
	found, err := f.infer(ctx, list)
	return found.schema, err
}

// inferred is what a pass over some files has found.
type inferred struct {
	schema     types.Schema
	rows       int64
	everywhere map[string]bool // the columns that each range with rows has
}

func (f *jsonFormat) infer(ctx context.Context, list []format.File) (found inferred, err error) {
	if name := f.options.VariantColumn; name != "" {
		return inferred{schema: types.Schema{{Name: name, Type: types.VariantType, Nullable: true}}}, nil
	}
	if len(list) == 0 {
		return found, format.NoSchema()
	}
	parts, err := f.survey(ctx, list)
	if err != nil {
		return found, err
	}
	return f.merge(parts, list)
}

// survey returns an inference for each range of the files.
func (f *jsonFormat) survey(ctx context.Context, list []format.File) ([]*json.Inference, error) {
	return lines.Survey(ctx, f.RecordFormat, list, f.inferFrom)
}

func (f *jsonFormat) inferFrom(ctx context.Context, r *lines.Records) (*json.Inference, error) {
	part, err := json.NewInference(f.options)
	if err != nil {
		return nil, err
	}
	return part, r.Each(ctx, f.records(r).next, part.AddRecord)
}

// merge returns what the inferences from some files have found together.
func (f *jsonFormat) merge(parts []*json.Inference, list []format.File) (found inferred, err error) {
	all, err := json.NewInference(f.options)
	if err != nil {
		return found, err
	}
	for _, part := range parts {
		all.Merge(part)
	}
	found = inferred{all.Schema(), all.Rows, map[string]bool{}}
	for _, column := range found.schema {
		found.everywhere[column.Name] = !slices.ContainsFunc(parts, func(p *json.Inference) bool { return p.Lacks(column.Name) })
	}
	if len(found.schema) == 1 && found.schema[0].Name == f.options.CorruptColumn {
		f.Logger.Warn("no record is a JSON object",
			"file", list[0].Path, "line", 1, "fix", "if a value spans lines, set the option multiLine")
	}
	return found, nil
}

func (f *jsonFormat) Splits(
	_ context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	return f.RecordFormat.Splits(file, request, func(source *lines.Records) (format.Reader, error) {
		return f.newReader(source, schema, request)
	}), lines.CheckRequest(&f.options.Options, schema, request)
}

func (f *jsonFormat) newReader(source *lines.Records, schema types.Schema, request format.Request) (*reader, error) {
	var wanted types.Schema
	for _, i := range request.Columns {
		wanted = append(wanted, schema[i])
	}
	row := types.StructType(wanted...)
	parser, err := json.NewParser(f.options, row)
	if err != nil {
		return nil, err
	}
	r := &reader{records: f.records(source), parser: parser, batchSize: request.BatchSize, rows: vector.New(row)}
	parser.Warn = r.WarnMalformed
	return r, nil
}

type reader struct {
	*records
	parser    *json.Parser
	batchSize int
	rows      *vector.Vector
}

func (r *reader) Next() (int, error) {
	for {
		if r.parser.Done() {
			text, spans, err := r.next(r.batchSize)
			if len(spans) == 0 {
				return 0, err
			}
			r.parser.Begin(text, spans)
		}
		if err := r.parser.Rows(r.rows, r.batchSize); err != nil {
			return 0, r.Locate(err)
		}
		if r.rows.Len > 0 {
			return r.rows.Len, nil
		}
	}
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) { return r.rows.Kids[i], nil }

func (r *reader) BufferedBytes() int64 { return r.Reader.BufferedBytes() + r.rows.Size() }

// NewEncoding is the [format.NewEncoding] for JSON.
func NewEncoding(source format.Source, schema types.Schema) (format.Encoding, error) {
	printer, err := json.NewPrinter(json.NewOptions(source), types.StructType(schema...))
	return lines.NewEncoding(source, ".json", nil, printer), cmp.Or(checkTypes(schema), err)
}
