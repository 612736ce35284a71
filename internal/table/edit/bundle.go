package edit

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// bundle is a split of the second pass: some old rows without those that go, and then some new ones.
type bundle struct {
	layout    *layout
	partition string
	size      int64 // the rows that its parts had
	splits    []table.PlacedSplit
	held      []vector.Batch // each selects some rows of a batch that was held
	lastHeld  *vector.Batch
}

// take adds a new row.
func (b *bundle) take(held *vector.Batch, row int32) {
	if b.lastHeld != held {
		b.held, b.lastHeld = append(b.held, vector.Batch{Cols: held.Cols, Len: held.Len}), held
	}
	last := &b.held[len(b.held)-1]
	last.Sel = append(last.Sel, row)
}

func (b *bundle) Open(ctx context.Context) (format.Reader, error) {
	l := b.layout
	r := &bundleReader{layout: l, newRows: b.held, widener: newWidener(l.spec.Schema)}
	r.oldRows = table.InTurn(b.splits, func(split table.PlacedSplit) (format.Reader, error) {
		return l.openKept(ctx, split)
	})
	stored := 0
	for _, column := range l.columns {
		r.places, r.picked = append(r.places, stored), append(r.picked, vector.New(l.spec.Schema[column].Type))
		if column < len(l.target.Stored()) {
			stored++
		}
	}
	return r, nil
}

// openKept reads the rows of a split that stay.
func (l *layout) openKept(ctx context.Context, split table.PlacedSplit) (format.Reader, error) {
	place := split.Place()
	deleted, err := l.target.editor.Deleted(ctx, place.Part)
	if err != nil {
		return nil, err
	}
	gone := &l.ledger.parts[place.Part].gone
	if deleted != nil {
		gone = roaring64.Or(gone, deleted)
	}
	source, err := split.Open(ctx)
	if err != nil {
		return nil, err
	}
	return table.Without(source, place.FirstRow, gone), nil
}

type bundleReader struct {
	*layout
	oldRows format.Reader
	newRows []vector.Batch // not yet given
	places  []int          // of each column in the splits
	widener widener

	// The batch has so many old rows or, if that is none, the rows of current.
	oldLength int
	current   vector.Batch
	picked    []*vector.Vector
}

func (r *bundleReader) Next() (_ int, err error) {
	r.oldLength, err = r.oldRows.Next()
	if r.oldLength > 0 || err != nil || len(r.newRows) == 0 {
		return r.oldLength, err
	}
	r.current, r.newRows = r.newRows[0], r.newRows[1:]
	return r.current.Rows(), nil
}

func (r *bundleReader) Column(i int, sel []int32) (old *vector.Vector, err error) {
	column := r.columns[i]
	if r.oldLength == 0 {
		r.picked[i].Gather(r.current.Cols[column], r.current.Sel)
		return r.picked[i], nil
	}
	if column < len(r.target.Stored()) {
		if old, err = r.oldRows.Column(r.places[i], sel); err != nil {
			return nil, err
		}
	}
	return r.widener.column(column, old, r.oldLength)
}

func (r *bundleReader) BufferedBytes() int64 { return format.BufferedBytes(r.oldRows) }

func (r *bundleReader) Close() error { return r.oldRows.Close() }
