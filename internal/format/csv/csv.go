// Package csv reads and writes CSV files as Spark does. It is not offered to users and may change.
package csv

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/format/record/csv"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

type csvFormat struct {
	*lines.RecordFormat
	options *csv.Options
}

// New is the [format.NewFormat] for CSV.
func New(source format.Source) (format.Format, error) {
	options, dialect := csv.ReadOptions(source), lines.NewDialect(source)
	dialect.Whole = options.MultiLine
	source.Options.Allow("extension")
	return csvFormat{&lines.RecordFormat{Source: source, Dialect: dialect, Mode: options.Mode}, options}, nil
}

func (csvFormat) MatchesByPlace() {}

func checkTypes(schema types.Schema) error {
	return format.CheckTypes("CSV", schema, func(t types.DataType) bool {
		return csv.Holds(t) && t != types.CalendarIntervalType
	})
}

func (f csvFormat) Check(schema types.Schema) error {
	_, err := f.options.CorruptIndex(schema)
	return cmp.Or(err, checkTypes(schema))
}

func (f csvFormat) Infer(ctx context.Context, list []format.File) (types.Schema, error) {
	if len(list) == 0 {
		return nil, format.NoSchema()
	}
	var first string
	var cells []string
	for _, file := range f.inSparksOrder(list) {
		var err error
		if first, cells, err = f.firstRecord(ctx, file); err != nil {
			return nil, format.Failed(file.Path, err)
		}
		if cells != nil {
			break
		}
	}
	names := f.options.Names(cells)
	all, err := csv.NewInference(f.options, names)
	if err != nil || !f.options.InferSchema {
		return all.Schema(), err
	}
	parts, err := lines.Survey(ctx, f.RecordFormat, list, func(_ context.Context, source *lines.Records) (*csv.Inference, error) {
		part, err := csv.NewInference(f.options, names)
		if err != nil {
			return nil, err
		}
		r := f.newRecords(source, &part.Splitter)
		if r.header && !f.options.MultiLine {
			r.header = false // Spark passes over every line that equals the first, wherever it lies
		}
		for {
			text, spans, err := r.next(1 << 12)
			if len(spans) == 0 {
				return part, err
			}
			if f.options.Header {
				spans = slices.DeleteFunc(spans, func(s vector.Span) bool { return string(text[s.Off:][:s.Len]) == first })
			}
			if failed, err := part.AddAll(text, spans); err != nil {
				return nil, r.At(failed, err)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		all.Merge(part)
	}
	return all.Schema(), nil
}

// inSparksOrder returns files as Spark looks in them for the first record: the largest first, unless records span lines.
func (f csvFormat) inSparksOrder(list []format.File) []format.File {
	if f.options.MultiLine {
		return list
	}
	return slices.SortedStableFunc(slices.Values(list), func(a, b format.File) int { return cmp.Compare(b.Size, a.Size) })
}

// firstRecord returns the text and cells of a file's first record, or nothing if it has none.
func (f csvFormat) firstRecord(ctx context.Context, file format.File) (first string, cells []string, err error) {
	source, err := f.Dialect.Open(ctx, lines.All(file))
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	r := f.newRecords(f.Records(source), &csv.Splitter{Options: f.options})
	r.header = false
	text, spans, err := r.next(1)
	if len(spans) == 0 {
		return "", nil, err
	}
	first = string(text[spans[0].Off:][:spans[0].Len])
	if cells, err = r.splitter.Cells(first); len(cells) == 1 {
		if i := strings.IndexAny(cells[0], ";\t|,"); i >= 0 && cells[0] == first {
			r.Warn("the whole first line is read as one column", &record.Fault{
				Record: spans[0], Cause: "it does not hold the separator " + f.options.Separator, Fix: "set the option sep to '" + first[i:i+1] + "'",
			})
		}
	}
	return first, cells, err
}

func (f csvFormat) Splits(
	_ context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	return f.RecordFormat.Splits(file, request, func(source *lines.Records) (format.Reader, error) {
		parser, err := csv.NewParser(f.options, schema, request.Columns)
		if err != nil {
			return nil, err
		}
		r := &reader{records: f.newRecords(source, &parser.Splitter), parser: parser, batchSize: request.BatchSize}
		r.schema, parser.Warn = schema, r.WarnMalformed
		return r, nil
	}), lines.CheckRequest(&f.options.Options, schema, request)
}

// NewEncoding is the [format.NewEncoding] for CSV.
func NewEncoding(source format.Source, schema types.Schema) (format.Encoding, error) {
	options := csv.WriteOptions(source)
	w, err := csv.NewWriter(options, schema)
	if err = cmp.Or(checkTypes(schema), err); err != nil {
		return format.Encoding{}, err
	}
	extension := source.Options.String("extension", "csv")
	if extension == "" || strings.TrimLeft(strings.ToLower(extension), "abcdefghijklmnopqrstuvwxyz") != "" {
		source.Options.Invalid("extension", "it takes only letters")
	}
	var header []byte
	if options.Header {
		header = w.AppendHeader(nil)
	}
	return lines.NewEncoding(source, "."+extension, header, func(dst []byte, row *vector.Vector, i int) []byte {
		return w.Append(dst, row.Kids, i)
	}), nil
}
