package auto

import (
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/record"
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
	columns []column
	options *options
	lineOf  func(row int32) int64
	rows    int
	texts   [][]string // for each column, its cells
	vectors []*vector.Vector
	value   value
}

func newCellBatch(columns []column, o *options, lineOf func(row int32) int64) cellBatch {
	b := cellBatch{columns: columns, options: o, lineOf: lineOf, texts: make([][]string, len(columns))}
	for _, c := range columns {
		b.vectors = append(b.vectors, vector.New(c.Type))
	}
	return b
}

func (b *cellBatch) reset() {
	for i := range b.texts {
		b.texts[i] = b.texts[i][:0]
	}
	b.rows = 0
}

func (b *cellBatch) add(cells []string) {
	for i := range b.columns {
		cell := ""
		if place := b.columns[i].place; uint(place) < uint(len(cells)) {
			cell = cells[place]
		}
		b.texts[i] = append(b.texts[i], cell)
	}
	b.rows++
}

// Column is that of [format.Reader].
func (b *cellBatch) Column(i int, sel []int32) (*vector.Vector, error) {
	c, out := &b.columns[i], b.vectors[i]
	if out.Reset(b.rows); sel == nil {
		sel = vector.Sequence(out.Len)
	}
	for _, row := range sel {
		cell := b.texts[i][row]
		if c.spelling != 0 {
			cell = strings.TrimSpace(cell)
		}
		switch {
		case cell == "":
			out.SetNull(int(row))
		case c.spelling == 0:
			out.SetStr(int(row), cell)
		case !b.value.read(cell, c.spelling, b.options) || !b.value.store(out, int(row), b.options):
			return nil, misfit(example{cell: cell, line: b.lineOf(row)}, c.Name, c.Type)
		}
	}
	return out, nil
}

// reader reads a range of delimited text.
type reader struct {
	*records
	cellBatch
	batchSize int
	spans     []vector.Span // of the rows
}

func newReader(source *records, columns []column, batchSize int) *reader {
	r := &reader{records: source, batchSize: batchSize}
	r.cellBatch = newCellBatch(columns, source.options, func(row int32) int64 { return r.line(r.spans[row]) })
	return r
}

func (r *reader) Next() (int, error) {
	r.reset()
	for r.spans = r.spans[:0]; r.rows == 0; {
		text, spans, err := r.Reader.Next(r.batchSize)
		if len(spans) == 0 {
			return 0, err
		}
		for _, span := range spans {
			cells, err := r.cells(record.View(text[span.Off:][:span.Len]))
			if err != nil {
				return 0, fmt.Errorf("line %d: %w", r.line(span), err)
			}
			if cells != nil {
				r.add(cells)
				r.spans = append(r.spans, span)
			}
		}
	}
	return r.rows, nil
}
