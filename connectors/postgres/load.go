package postgres

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// loader encodes the rows of one task. The loaders of a write take turns to send their chunks.
type loader struct {
	*write
	ctx     context.Context
	encoder *pgcopy.Encoder
	scratch *vector.Vector
}

func (w *write) NewWriter(ctx context.Context, _ int64) (table.Writer, error) {
	encoder, err := w.newEncoder()
	w.writers.Add(1)
	return &loader{write: w, ctx: ctx, encoder: encoder}, err
}

func (l *loader) Write(b *vector.Batch) error {
	if l.superseded {
		return nil
	}
	for _, field := range l.unsent {
		v := b.Cols[field].Flat(&l.scratch)
		if slices.ContainsFunc(b.Live(), func(row int32) bool { return !v.IsNull(int(row)) }) {
			return l.wrap(l.ctx, dialect.Generated(l.schema[field].Name))
		}
	}
	rows := &vector.Batch{Len: b.Len, Sel: b.Sel}
	for _, field := range l.sent {
		rows.Cols = append(rows.Cols, b.Cols[field])
	}
	return l.wrap(l.ctx, l.encoder.Encode(rows, func(chunk []byte) error {
		return l.in.step(l.ctx, func() error { return l.in.send(l.write, chunk) })
	}))
}

func (l *loader) Buffered() int64 { return l.encoder.BufferedBytes() }

// Finish has the last loader wait for the server to take every row, so that a bad one fails the statement before it
// commits to any table. Where a row's parent may come in a later task, the COPY stays open for the check at its end.
func (l *loader) Finish() ([]table.Part, error) {
	if l.writers.Add(-1) > 0 || l.layout.IsCyclic {
		return nil, nil
	}
	return nil, l.wrap(l.ctx, l.in.step(l.ctx, l.in.endCopy))
}
