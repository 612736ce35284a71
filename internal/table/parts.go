package table

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
)

// Nested is a Snapshot that can read a part of a nested column without the rest.
type Nested interface {
	Snapshot
	// ReadsParts reports whether a request may name a part of the column.
	ReadsParts(column int) bool
}

// Parts is a snapshot whose columns are parts of another's.
type Parts struct {
	Source  Nested
	Columns []ColumnPart
}

// ColumnPart is a part of the column that has an index in a table's schema.
type ColumnPart struct {
	Column int
	format.Part
}

func (p *Parts) Repeatable() bool { return p.Source.Repeatable() }

// Stats knows nothing of single fields.
func (p *Parts) Stats(ctx context.Context) (format.Stats, error) {
	whole, err := p.Source.Stats(ctx)
	if err != nil || whole.Columns == nil {
		return whole, err
	}
	stats := format.Stats{Rows: whole.Rows, Columnar: whole.Columnar, Columns: make([]format.ColumnStats, len(p.Columns))}
	for i, c := range p.Columns {
		if len(c.Path) == 0 {
			stats.Columns[i] = whole.Columns[c.Column]
		}
	}
	return stats, nil
}

// Scan passes the request on, in the source's terms.
func (p *Parts) Scan(ctx context.Context, request Request) (Scan, error) {
	request.Columns, request.Ranges = slices.Clone(request.Columns), slices.Clone(request.Ranges)
	request.Parts = make([]format.Part, len(request.Columns))
	for i, column := range request.Columns {
		request.Columns[i], request.Parts[i] = p.Columns[column].Column, p.Columns[column].Part
	}
	for i, r := range request.Ranges {
		request.Ranges[i].Column, request.Ranges[i].Path = p.Columns[r.Column].Column, p.Columns[r.Column].Path
	}
	return p.Source.Scan(ctx, request)
}

// KnowsSplits implements [Informed].
func (p *Parts) KnowsSplits() bool { return KnowsSplits(p.Source) }
