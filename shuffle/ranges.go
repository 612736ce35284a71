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

// Sample returns the bounds of up to count ranges over the given columns of o, which must hold a row or more.
// Very large keys give fewer ranges, since few of them can be held.
func (o *Output) Sample(ctx context.Context, keys []int, orders []kernel.Order, count int) (*Bounds, error) {
	const perRange = 100 // samples; the sizes of ranges then differ by about a tenth
	bounds := &Bounds{keys: keys}
	sample := &vector.Batch{Cols: bounds.keysOf(vector.NewBatch(o.columns))}
	step, next := max(int(o.Rows())/(perRange*count), 1), 0
	if err := o.readAll(ctx, func(b *vector.Batch) {
		// Uneven steps keep a period in the data from hiding part of it.
		for ; next < b.Len; next += 1 + int(kernel.Mix(uint64(sample.Len))%uint64(2*step-1)) {
			for k, i := range keys {
				sample.Cols[k].AppendRow(b.Cols[i], next)
			}
			if sample.Len++; sample.Len > 1 && sample.Used() > 4*o.blockBytes {
				sample, step = everyOther(sample), 2*step
			}
		}
		next -= b.Len
	}); err != nil {
		return nil, err
	}
	order, err := kernel.Sort(ctx, sample.Cols, orders, sample.Len)
	if err != nil {
		return nil, err
	}
	count = min(count, len(order)+1)
	sample.Sel = make([]int32, count-1)
	for p := range sample.Sel {
		sample.Sel[p] = order[max((p+1)*len(order)/count-1, 0)]
	}
	bounds.upper = kernel.NewLadder(sample.Clone().Cols, orders)
	return bounds, nil
}

// everyOther returns a copy of half the rows, among them the last.
func everyOther(rows *vector.Batch) *vector.Batch {
	for i := (rows.Len + 1) % 2; i < rows.Len; i += 2 {
		rows.Sel = append(rows.Sel, int32(i))
	}
	return rows.Clone()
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
