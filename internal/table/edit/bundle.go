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
	r := &bundleReader{layout: l, ctx: ctx, splits: b.splits, newRows: b.held, widener: newWidener(l.spec.Schema)}
	stored := 0
	for _, column := range l.columns {
		r.places, r.picked = append(r.places, stored), append(r.picked, vector.New(l.spec.Schema[column].Type))
		if column < len(l.target.Stored()) {
			stored++
		}
	}
	return r, nil
}

type bundleReader struct {
	*layout
	ctx     context.Context
	splits  []table.PlacedSplit // not yet opened
	newRows []vector.Batch      // not yet given
	places  []int               // of each column in the splits
	widener widener

	// The batch has rows of the open split or, if there is none, of a batch that was held.
	source  format.Reader
	current vector.Batch
	length  int
	picked  []*vector.Vector
}

func (r *bundleReader) Next() (_ int, err error) {
	for r.source != nil || len(r.splits) > 0 {
		if r.source == nil {
			if r.source, err = r.open(r.splits[0]); err != nil {
				return 0, err
			}
			r.splits = r.splits[1:]
		}
		if r.length, err = r.source.Next(); r.length > 0 || err != nil {
			return r.length, err
		}
		if err := r.Close(); err != nil {
			return 0, err
		}
	}
	if len(r.newRows) == 0 {
		return 0, nil
	}
	r.current, r.newRows = r.newRows[0], r.newRows[1:]
	return r.current.Rows(), nil
}

func (r *bundleReader) open(split table.PlacedSplit) (format.Reader, error) {
	place := split.Place()
	deleted, err := r.target.editor.Deleted(r.ctx, place.Part)
	if err != nil {
		return nil, err
	}
	gone := &r.ledger.parts[place.Part].gone
	if deleted != nil {
		gone = roaring64.Or(gone, deleted)
	}
	source, err := split.Open(r.ctx)
	if err != nil {
		return nil, err
	}
	return table.Without(source, place.FirstRow, gone), nil
}

func (r *bundleReader) Column(i int, sel []int32) (old *vector.Vector, err error) {
	column := r.columns[i]
	if r.source == nil {
		r.picked[i].Gather(r.current.Cols[column], r.current.Sel)
		return r.picked[i], nil
	}
	if column < len(r.target.Stored()) {
		if old, err = r.source.Column(r.places[i], sel); err != nil {
			return nil, err
		}
	}
	return r.widener.column(column, old, r.length)
}

func (r *bundleReader) BufferedBytes() int64 { return format.BufferedBytes(r.source) }

// Close closes the split that is open.
func (r *bundleReader) Close() error {
	source := r.source
	if r.source = nil; source == nil {
		return nil
	}
	return source.Close()
}
