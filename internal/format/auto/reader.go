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
	place    int      // among the file's cells
	spelling spelling // none for text
}

// reader keeps a batch's cells as text, and converts a column when it is asked for.
type reader struct {
	*records
	columns   []column
	batchSize int
	spans     []vector.Span // of the rows
	texts     [][]string    // for each column, its cells
	vectors   []*vector.Vector
	value     value
}

func newReader(source *records, columns []column, batchSize int) *reader {
	r := &reader{records: source, columns: columns, batchSize: batchSize, texts: make([][]string, len(columns))}
	for _, c := range columns {
		r.vectors = append(r.vectors, vector.New(c.Type))
	}
	return r
}

func (r *reader) Next() (int, error) {
	for i := range r.texts {
		r.texts[i] = r.texts[i][:0]
	}
	for r.spans = r.spans[:0]; len(r.spans) == 0; {
		text, spans, err := r.Reader.Next(r.batchSize)
		if len(spans) == 0 {
			return 0, err
		}
		for _, span := range spans {
			cells, err := r.cells(record.View(text[span.Off:][:span.Len]))
			if err != nil {
				return 0, fmt.Errorf("line %d: %w", r.line(span), err)
			}
			if cells == nil {
				continue
			}
			r.spans = append(r.spans, span)
			for i, c := range r.columns {
				r.texts[i] = append(r.texts[i], cells[c.place])
			}
		}
	}
	return len(r.spans), nil
}

func (r *reader) Column(i int, sel []int32) (*vector.Vector, error) {
	c, out := &r.columns[i], r.vectors[i]
	if out.Reset(len(r.spans)); sel == nil {
		sel = vector.Sequence(out.Len)
	}
	for _, row := range sel {
		cell := r.texts[i][row]
		if c.spelling != 0 {
			cell = strings.TrimSpace(cell)
		}
		switch {
		case cell == "":
			out.SetNull(int(row))
		case c.spelling == 0:
			out.SetStr(int(row), cell)
		case !r.value.read(cell, c.spelling, r.options) || !r.value.store(out, int(row), r.options):
			return nil, misfit(example{cell: cell, line: r.line(r.spans[row])}, c.Name, c.Type)
		}
	}
	return out, nil
}
