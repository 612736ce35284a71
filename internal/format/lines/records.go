package lines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// RecordFormat is what the CSV and JSON formats share.
type RecordFormat struct {
	format.Source
	Dialect Dialect
	Mode    record.Mode
	warned  sync.Map // of path and topic, so that a table says each thing once
}

// Stats is that of [format.Format].
func (f *RecordFormat) Stats(ctx context.Context, _ types.Schema, list []format.File) (format.Stats, error) {
	rows, err := f.Dialect.EstimateRows(ctx, list)
	return format.Stats{Rows: rows}, err
}

// RecordEnds implements [format.Growing].
func (f *RecordFormat) RecordEnds(file format.File) []string { return f.Dialect.LineEnds(file) }

// CheckRequest refuses to read only the column of malformed records: with no other column to fill, none would be.
func CheckRequest(o *record.Options, schema types.Schema, request format.Request) error {
	if len(request.Columns) == 1 && schema[request.Columns[0]].Name == o.CorruptColumn {
		return types.Errorf("UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN",
			"a query that reads `%s` must read another column too, since a record is malformed only in the columns that are read",
			o.CorruptColumn)
	}
	return nil
}

// Records is a Reader whose text is valid UTF-8, and that places faults in its file.
type Records struct {
	*Reader
	format *RecordFormat
	// replay reads the file up to this range, until stop holds. It is nil in a survey, and for a first range.
	replay func(stop func() bool) error
	// If the batch had to be mended, these are its records in mended and in the Reader's text.
	mended        []byte
	spans, origin []vector.Span
}

// Records wraps a reader of the format's dialect.
func (f *RecordFormat) Records(r *Reader) *Records { return &Records{Reader: r, format: f} }

// Splits is that of [Dialect] for readers of records. Whichever range meets a fault, the first of the file is reported.
func (f *RecordFormat) Splits(
	file format.File, request format.Request, newReader func(*Records) (format.Reader, error),
) []format.Split {
	columns := len(request.Columns) // A scan may hold very many splits, so each keeps no more than it needs.
	return f.Dialect.Splits(file, request, func(source *Reader) (format.Reader, error) {
		r := f.Records(source)
		if source.From == source.File.From {
			return newReader(r)
		}
		r.replay = func(stop func() bool) error {
			earlier, err := f.Dialect.Open(source.ctx, Range{source.File, source.File.From, source.From})
			if err != nil {
				return err
			}
			reader, err := newReader(f.Records(earlier))
			if err == nil {
				err = drain(reader, columns, func() bool { return source.ctx.Err() != nil || stop() })
			}
			return cmp.Or(err, source.ctx.Err(), earlier.Close())
		}
		return newReader(r)
	})
}

// drain reads every value, until stop holds.
func drain(r format.Reader, columns int, stop func() bool) error {
	for !stop() {
		if rows, err := r.Next(); rows == 0 {
			return err
		}
		for i := range columns {
			if _, err := r.Column(i, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// NotText is the error for a line that is not in the charset that it was read in.
func NotText(line int64) error {
	return fmt.Errorf("line %d is not UTF-8 text, or has a NUL byte; "+
		"set the option encoding to the file's charset, such as windows-1252 or UTF-16LE", line)
}

// Next is that of Reader. As in Spark, bytes that are no UTF-8 become U+FFFD, unless the format is lossless.
func (r *Records) Next(most int) ([]byte, []vector.Span, error) {
	text, spans, err := r.Reader.Next(most)
	if r.origin = r.origin[:0]; len(spans) == 0 {
		return nil, nil, err
	}
	last := spans[len(spans)-1]
	if text = text[:last.Off+last.Len]; utf8.Valid(text[spans[0].Off:]) {
		return text, spans, nil
	}
	if r.format.Lossless {
		bad := spans[0].Off + uint32(validPrefix(text[spans[0].Off:]))
		line, err := r.Line(vector.Span{Off: bad})
		return nil, nil, errors.Join(NotText(line), err)
	}
	r.mended, r.spans = r.mended[:0], r.spans[:0]
	for _, s := range spans {
		line, start := text[s.Off:s.Off+s.Len], len(r.mended)
		if !utf8.Valid(line) {
			r.Warn("bytes that are not UTF-8 are read as U+FFFD",
				&record.Fault{Record: s, Cause: "the file is in another charset", Fix: "set the option encoding"})
		}
		for _, c := range record.View(line) {
			r.mended = utf8.AppendRune(r.mended, c)
		}
		r.spans = append(r.spans, vector.Span{Off: uint32(start), Len: uint32(len(r.mended) - start)})
		r.mended = append(r.mended, '\n')
	}
	r.origin = append(r.origin, spans...)
	for i := range spans {
		spans[i] = r.spans[i] // the caller may write these
	}
	return r.mended, spans, nil
}

// validPrefix returns how many bytes at the start of text are UTF-8.
func validPrefix(text []byte) (n int) {
	for n < len(text) {
		c, size := utf8.DecodeRune(text[n:])
		if c == utf8.RuneError && size == 1 {
			break
		}
		n += size
	}
	return n
}

func (r *Records) line(s vector.Span) (int64, error) {
	if len(r.origin) > 0 {
		s = r.origin[slices.Index(r.spans, s)]
	}
	return r.Line(s)
}

// Warn logs a fault in the current batch, unless the table has logged that message for this file.
func (r *Records) Warn(message string, f *record.Fault) {
	key := [2]string{r.File.Path, message}
	isSaid := func() bool {
		_, said := r.format.warned.Load(key)
		return said
	}
	if r.replay != nil && !isSaid() {
		_ = r.replay(isSaid) // The task that has the earlier range reports what fails there.
	}
	if _, said := r.format.warned.LoadOrStore(key, true); !said {
		line, _ := r.line(f.Record) // if the file cannot be read, the scan itself says so
		r.format.Logger.Warn(message, "file", r.File.Path, "line", line, "cause", f.Cause, "fix", f.Fix)
	}
}

// WarnMalformed is Warn for what a parser reports.
func (r *Records) WarnMalformed(f *record.Fault) {
	if r.format.Mode == record.DropMalformed {
		r.Warn("malformed records may be dropped or misread; this is the first found", f)
	} else {
		r.Warn("malformed records may be read with NULLs or misread; this is the first found", f)
	}
}

// Locate adds the line to an error that wraps a *record.Fault in the current batch.
// If an earlier range of the file fails too, it returns that error instead.
func (r *Records) Locate(err error) error {
	f, ok := errors.AsType[*record.Fault](err)
	if !ok {
		return err
	}
	if r.replay != nil {
		if earlier := r.replay(func() bool { return false }); earlier != nil {
			return earlier
		}
	}
	return r.At(f.Record, err)
}

// At adds the line of a record in the current batch to err.
func (r *Records) At(s vector.Span, err error) error {
	line, lineErr := r.line(s)
	if f, ok := errors.AsType[*record.Fault](err); ok {
		line += int64(f.Line)
	}
	return errors.Join(fmt.Errorf("line %d: %w", line, err), lineErr)
}

// Survey calls visit on every range of the files, in parallel, and returns the results in order.
func Survey[T any](
	ctx context.Context, f *RecordFormat, list []format.File, visit func(context.Context, *Records) (T, error),
) ([]T, error) {
	var ranges []Range
	var bytes int64
	for _, file := range list {
		ranges = append(ranges, f.Dialect.Ranges(file, parallel.Workers(ctx), f.Settings)...)
		bytes += file.Size
	}
	atOnce := 0
	if len(ranges) > 0 && ranges[0].File.IsRemote() {
		atOnce = format.AtOnce(ctx, bytes/int64(len(ranges)))
	}
	return format.GatherAtOnce(ctx, len(ranges), atOnce, func(ctx context.Context, i int) (result T, _ error) {
		r, err := f.Dialect.Open(ctx, ranges[i])
		if err == nil {
			result, err = visit(ctx, f.Records(r))
			err = errors.Join(err, r.Close())
		}
		return result, format.Failed(ranges[i].File.Path, err)
	})
}

// Each calls f with the text of every record that next returns, a batch at a time.
func (r *Records) Each(
	ctx context.Context, next func(most int) ([]byte, []vector.Span, error), f func(string) error,
) error {
	for ctx.Err() == nil {
		text, spans, err := next(1 << 12)
		if len(spans) == 0 {
			return err
		}
		for _, s := range spans {
			if err := f(record.View(text[s.Off : s.Off+s.Len])); err != nil {
				return r.At(s, err)
			}
		}
	}
	return ctx.Err()
}
