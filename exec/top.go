package exec

import (
	"math"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// topRows keeps a sorter's buffer down to the rows that may be among the first top.
type topRows struct {
	*sorter
	top       int
	threshold *threshold // or nil
	// Once the buffer has been cut, its row top-1 is the one to beat.
	cut           bool
	passed        []int32
	flat, scratch []*vector.Vector
}

func (t *topRows) add(b *vector.Batch) error {
	if t.cut {
		contenders := *b
		contenders.Sel, b = t.contenders(b), &contenders
	}
	t.rows.Append(b)
	if err := t.memory.Need(t.size()); err != nil || !t.hasEnoughToCut() {
		return err
	}
	order, err := t.order()
	t.rows.Sel = order[:t.top]
	kept := t.rows.Clone()
	t.rows.Reset()
	t.rows.Append(kept)
	t.cut = true
	if last := kept.Cols[t.keys[0]]; err == nil && t.threshold != nil && !last.IsNull(t.top-1) {
		t.threshold.narrow(last.Int(t.top-1), t.orders[0].Descending)
	}
	return err
}

// hasEnoughToCut reports whether the buffer has so many rows beyond the first top, or such large ones, that sorting it pays.
func (t *topRows) hasEnoughToCut() bool {
	spare := t.rows.Len - t.top
	return spare >= max(t.top, t.batchSize/8) || spare >= t.top && t.rows.Used() > t.batchBytes
}

// narrow publishes that enough rows are no later than last. A race may leave a wider bound, which holds too.
func (t *threshold) narrow(last int64, descending bool) {
	if descending {
		t.min.Store(max(t.min.Load(), last))
	} else {
		t.max.Store(min(t.max.Load(), last))
	}
}

func (t *topRows) contenders(b *vector.Batch) []int32 {
	if t.flat == nil {
		t.flat, t.scratch = make([]*vector.Vector, len(t.keys)), make([]*vector.Vector, len(t.keys))
	}
	for k, i := range t.keys {
		t.flat[k] = b.Cols[i].Flat(&t.scratch[k])
	}
	t.passed = vector.Resize(t.passed, b.Rows())
	rows, last := b.Live(), pick(nil, t.rows.Cols, t.keys)
	if first := t.flat[0]; first.Layout.IsInteger() && first.Nulls == nil && !last[0].IsNull(t.top-1) {
		lo, hi := int64(math.MinInt64), last[0].Int(t.top-1)
		if t.orders[0].Descending {
			lo, hi = hi, math.MaxInt64
		}
		rows = kernel.SelectRange(first, lo, hi, rows, t.passed)
	}
	passed := t.passed[:0]
	for _, i := range rows {
		if kernel.CompareRows(t.orders, t.flat, int(i), last, t.top-1) < 0 {
			passed = append(passed, i)
		}
	}
	return passed
}
