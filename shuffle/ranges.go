package shuffle

import (
	"context"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
)

// Bounds cuts an ordering into ranges that hold about as many rows each.
type Bounds struct {
	// Ties gives the rows that equal bound k the partition 2k+1, and range k the
	// partition 2k. Every range is then smaller than the whole, however often a key repeats.
	Ties bool

	keys  []int          // the columns that order the rows
	upper *kernel.Ladder // the last key of each range but the last
}

func (b *Bounds) keysOf(rows *vector.Batch) []*vector.Vector {
	keys := make([]*vector.Vector, len(b.keys))
	for k, i := range b.keys {
		keys[k] = rows.Cols[i]
	}
	return keys
}

// Sample returns the bounds of count ranges over the given columns of o, which must hold a row or more.
func (o *Output) Sample(ctx context.Context, keys []int, orders []kernel.Order, count int) (*Bounds, error) {
	const perRange = 100 // samples; the sizes of ranges then differ by about a tenth
	bounds := &Bounds{keys: keys}
	sample := bounds.keysOf(vector.NewBatch(o.columns))
	var bytes int64
	for _, size := range o.Sizes() {
		bytes += size
	}
	// Of very large rows, one for each range must do.
	samples := min(perRange*count, max(int(o.blockBytes/(bytes/o.Rows()+1)), count))
	step, next := max(int(o.Rows())/samples, 1), 0
	if err := o.readAll(ctx, func(b *vector.Batch) {
		// Uneven steps keep a period in the data from hiding part of it.
		for ; next < b.Len; next += 1 + int(kernel.Mix(uint64(sample[0].Len))%uint64(2*step-1)) {
			for k, i := range keys {
				sample[k].AppendRow(b.Cols[i], next)
			}
		}
		next -= b.Len
	}); err != nil {
		return nil, err
	}
	order, err := kernel.Sort(ctx, sample, orders, sample[0].Len)
	picks := make([]int32, count-1)
	for p := range picks {
		picks[p] = order[max((p+1)*len(order)/count-1, 0)]
	}
	upper := &vector.Batch{Cols: sample, Len: len(order), Sel: picks}
	bounds.upper = kernel.NewLadder(upper.Clone().Cols, orders)
	return bounds, err
}

// Spread writes the rows of one map task to w, each to its range.
func (b *Bounds) Spread(ctx context.Context, r *Reader, task int, w *Writer) error {
	w.Begin(task)
	var targets []int32
	if err := r.Read(physical.Span{To: 1, FirstTask: task, EndTask: task + 1}, func(rows *vector.Batch) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		keys := b.keysOf(rows)
		targets = vector.Resize(targets, rows.Len)
		for i := range targets {
			p, ties := b.upper.Place(keys, i)
			if b.Ties {
				p = 2*p + kernel.Bit(ties)
			}
			targets[i] = int32(p)
		}
		return w.Write(rows, targets)
	}); err != nil {
		return err
	}
	return w.End()
}
