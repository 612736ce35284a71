package auto

import (
	"errors"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// column is one that a scan asks for.
type column struct {
	types.Field
	place    int      // among the file's cells, or -1 if the file lacks it
	spelling spelling // none for text
}

// cellBatch keeps a batch's cells as text, and converts a column when it is asked for.
type cellBatch struct {
	grid
	columns []column
	options *options
	lineOf  func(row int32) int64
	rows    int
	vectors []*vector.Vector
	value   value
}

func newCellBatch(columns []column, o *options, lineOf func(row int32) int64) cellBatch {
	b := cellBatch{columns: columns, options: o, lineOf: lineOf}
	for _, c := range columns {
		b.vectors = append(b.vectors, vector.New(c.Type))
	}
	return b
}

// Column is that of [format.Reader].
func (b *cellBatch) Column(i int, sel []int32) (*vector.Vector, error) {
	c, out := &b.columns[i], b.vectors[i]
	if c.place < 0 {
		return b.nulls(i), nil
	}
	out.Reset(b.rows)
	if sel == nil {
		sel = vector.Sequence(out.Len)
	}
	if c.spelling == 0 {
		b.borrowTexts(out, c.place)
		return out, nil
	}
	isDouble := c.Type == types.DoubleType
	mayBePlain := c.spelling == decimalPoint && (isDouble || c.Type == types.LongType)
	for _, row := range sel {
		switch s := b.places[int(row)*b.width+c.place]; {
		case s.Len == 0:
			out.SetNull(int(row))
		case mayBePlain && storePlainNumber(out, int(row), b.text, s, isDouble):
		default:
			if err := b.store(c, out, row, strings.TrimSpace(viewOf(b.text, s))); err != nil {
				return nil, err
			}
		}
	}
	return out, nil
}

func (b *cellBatch) borrowTexts(out *vector.Vector, place int) {
	out.Borrow(b.text)
	spans := vector.Values[vector.Span](out)
	for row := range spans {
		if spans[row] = b.places[row*b.width+place]; spans[row].Len == 0 {
			out.SetNull(row)
		}
	}
}

func (b *cellBatch) store(c *column, out *vector.Vector, row int32, cell string) error {
	if cell == "" {
		out.SetNull(int(row))
	} else if !b.value.read(cell, c.spelling, b.options) || !b.value.store(out, int(row), b.options) {
		return misfit(example{cell: cell, line: b.lineOf(row)}, c.Name, c.Type)
	}
	return nil
}

func (b *cellBatch) nulls(i int) *vector.Vector {
	out := b.vectors[i]
	out.Reset(b.rows)
	vector.Fill(out.NullMask(), true)
	return out
}

// reader reads a range of delimited text.
type reader struct {
	cellBatch
	source    *records
	batchSize int
}

func newReader(source *records, columns []column, batchSize int) *reader {
	lineOf := func(row int32) int64 { return source.line(source.spans[row]) }
	return &reader{cellBatch: newCellBatch(columns, source.options, lineOf), source: source, batchSize: batchSize}
}

func (r *reader) Next() (_ int, err error) {
	r.rows, err = r.source.next(r.batchSize)
	r.grid = r.source.grid
	return r.rows, err
}

func (r *reader) BufferedBytes() int64 {
	const cellBytes = 8
	return r.source.BufferedBytes() + r.source.marks.Size() + cellBytes*int64(cap(r.places))
}

func (r *reader) Close() error { return r.source.Close() }

// checkingReader is the reader of a [guess]. Once that is refuted, it only finishes the survey of its range.
type checkingReader struct {
	*reader
	head     *survey
	findings *lines.Findings[*survey]
}

func (r *checkingReader) Next() (int, error) {
	source := r.source
	for {
		source.surveys = source.surveys && r.findings.IsOpen()
		rows, err := r.reader.Next()
		switch {
		case rows == 0 && err == nil && r.head.multiLine && source.To < source.File.Size && source.Offset() != source.To:
			return 0, errors.New("the file was cut within a record") // The guess cannot hold without this range's survey.
		case rows == 0 && err == nil && source.surveys:
			r.findings.Add(source.Range, source.survey)
			source.surveys = false
			return 0, nil
		case rows == 0:
			return 0, err
		case source.surveys && r.changesKind():
			r.findings.Refute()
		}
		if !r.findings.IsRefuted() {
			return rows, nil
		}
		if !source.surveys {
			return 0, nil
		}
	}
}

// changesKind reports whether a column has turned out to be text, or an empty one not to be. It only saves work.
func (r *checkingReader) changesKind() bool {
	for i, p := range r.source.survey.profiles {
		if head := r.head.profiles[i]; head.fits != 0 && p.cells > 0 && (head.cells == 0) == (p.fits != 0) {
			return true
		}
	}
	return false
}

func (r *checkingReader) Column(i int, sel []int32) (*vector.Vector, error) {
	out, err := r.reader.Column(i, sel)
	if err != nil && r.findings.Refute() {
		return r.nulls(i), nil
	}
	return out, err
}
