package json

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/types"
)

// lossless is the format for JSON files that are opened without options.
type lossless struct {
	*jsonFormat
	files []format.File // that it was opened with
	found inferred      // from them
}

// Open returns the format that reads every value of some files, on lines of their own or not, or else fails.
// The source must be lossless.
func Open(ctx context.Context, source format.Source, files []format.File) (format.Format, error) {
	source.Options.Default("mode", "FAILFAST")
	f := newFormat(source)
	_, told := source.Options.Lookup("multiLine")
	if err := source.Options.Err(); err != nil {
		return nil, err
	}
	f.byValues = f.options.MultiLine
	for i := 0; i < len(files) && !told && !f.byValues; i++ {
		head, isAll, err := f.Dialect.Head(ctx, files[i])
		if err != nil {
			return nil, format.Failed(files[i].Path, err)
		}
		f.byValues = !startsAsLines(head, isAll, f.options.Syntax)
	}
	f.Dialect.Whole = f.byValues
	mayTurn := !told && !f.byValues
	if source.MayGuess && f.options.Mode == record.FailFast && f.options.VariantColumn == "" {
		if guessed, ok := newGuess(ctx, f, files, mayTurn); ok {
			return guessed, nil
		}
	}
	return openWhole(ctx, f, files, mayTurn)
}

// openWhole reads the files for their schema. If mayTurn is set, it reads them by values where lines do not do.
func openWhole(ctx context.Context, f *jsonFormat, files []format.File, mayTurn bool) (*lossless, error) {
	found, err := f.infer(ctx, files)
	if _, malformed := errors.AsType[*record.Fault](err); malformed && mayTurn {
		// Later values may lie otherwise than the first.
		byValues := &lines.RecordFormat{Source: f.Source, Dialect: f.Dialect, Mode: f.Mode}
		byValues.Dialect.Whole = true
		f = &jsonFormat{RecordFormat: byValues, options: f.options, byValues: true}
		found, err = f.infer(ctx, files)
	}
	return &lossless{f, files, found}, err
}

func (l *lossless) Infer(ctx context.Context, files []format.File) (types.Schema, error) {
	if slices.Equal(files, l.files) {
		return l.found.schema, nil
	}
	return l.jsonFormat.Infer(ctx, files)
}

func (l *lossless) Stats(ctx context.Context, schema types.Schema, files []format.File) (format.Stats, error) {
	if slices.Equal(files, l.files) && l.found.rows > 0 {
		return format.Stats{Rows: l.found.rows}, nil
	}
	return l.jsonFormat.Stats(ctx, schema, files)
}

// InEveryFile implements [format.Merging].
func (l *lossless) InEveryFile(column string) bool { return l.found.everywhere[column] }
