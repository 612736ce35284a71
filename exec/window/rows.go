// Package window computes window functions over sorted rows. It is not offered
// to users and may change.
package window

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// Rows is window partitions, one after the other, each in its order.
type Rows struct {
	// BatchSize is the most rows that are output at a time.
	BatchSize int

	task          *expr.Task
	batch         *vector.Batch
	columns       []*expr.Column
	partitionKeys []*vector.Vector
	keys          []*vector.Vector
	orders        []kernel.Order

	// These are found when first asked for.
	partitionCuts, peerCuts cuts
	framesOf                map[shape][]span

	// What is computed from the rows counts toward the task's budget until close.
	meter   *vector.Meter
	closers []func()
}

// span is the rows from start up to end.
type span struct{ start, end int32 }

// cuts divides the rows into runs. It has the first row of each, and then the number of rows.
type cuts []int32

func (c cuts) each(yield func(span) bool) {
	for k, end := range c[1:] {
		if !yield(span{c[k], end}) {
			return
		}
	}
}

// NewRows describes a flat batch that is sorted by the partition keys and then the order keys.
func NewRows(task *expr.Task, b *vector.Batch, columns []*expr.Column, partitionKeys, orderKeys []*vector.Vector, orders []kernel.Order) *Rows {
	return &Rows{
		task: task, batch: b, columns: columns, partitionKeys: partitionKeys, keys: orderKeys, orders: orders,
		framesOf: map[shape][]span{}, meter: task.Budget.NewMeter(),
	}
}

// scratch returns n elements of any value, which are good until r is closed.
func scratch[T any](r *Rows, n int) []T {
	buffer := recycle.Get[T](n)
	r.closers = append(r.closers, func() { recycle.Put(&buffer) })
	return buffer
}

func (r *Rows) partitions() cuts {
	if r.partitionCuts == nil {
		r.partitionCuts = r.cut(cuts{0, int32(r.batch.Len)}, r.partitionKeys)
	}
	return r.partitionCuts
}

// peers returns the runs of rows that tie in the order.
func (r *Rows) peers() cuts {
	if r.peerCuts == nil {
		r.peerCuts = r.cut(r.partitions(), r.keys)
	}
	return r.peerCuts
}

// cut divides runs further, wherever one of the keys changes.
func (r *Rows) cut(runs cuts, keys []*vector.Vector) cuts {
	if len(keys) == 0 {
		return runs
	}
	n := r.batch.Len
	before, same := scratch[int32](r, n), scratch[int32](r, n)[:0]
	for run := range runs.each {
		same = appendDoubtful(same, before, run, keys)
	}
	if len(same) == 0 {
		return runs
	}
	isStart, spare := scratch[uint8](r, n), scratch[int32](r, n)
	clear(isStart)
	for _, rows := range [...][]int32{runs[:len(runs)-1], same} {
		for _, row := range rows {
			isStart[row] = 1
		}
	}
	for _, key := range keys {
		same, spare = kernel.SelectSame(key, key, before, same, spare[:len(same)]), same
	}
	for _, row := range same {
		isStart[row] = 0
	}
	starts, count := before, 0
	for row, is := range isStart {
		starts[count] = int32(row)
		count += int(is)
	}
	return append(starts[:count], int32(n))
}

// appendDoubtful appends the rows of a run whose keys may differ from those of the row before, and notes that in before.
// The rows are sorted, so all between two that tie do too.
func appendDoubtful(doubtful, before []int32, run span, keys []*vector.Vector) []int32 {
	const stride = 64
	for from := run.start; from < run.end-1; from += stride {
		to := min(from+stride, run.end-1)
		differs := func(key *vector.Vector) bool { return vector.Compare(key, int(from), key, int(to)) != 0 }
		if to-from == stride && !slices.ContainsFunc(keys, differs) {
			continue
		}
		for row := from + 1; row <= to; row++ {
			before[row], doubtful = row-1, append(doubtful, row)
		}
	}
	return doubtful
}

// values evaluates expressions on the given rows, or on all if that is nil.
func (r *Rows) values(rows []int32, exprs ...expr.Expr) ([]*vector.Vector, error) {
	program := eval.New(exprs, r.columns, r.task)
	r.closers = append(r.closers, program.Close)
	return program.Run(&vector.Batch{Cols: r.batch.Cols, Len: r.batch.Len, Sel: rows})
}

// words returns the sort words of all rows of v.
func (r *Rows) words(v *vector.Vector, order kernel.Order) []uint64 {
	words := scratch[uint64](r, v.Len)
	kernel.Words(v, order, vector.Sequence(v.Len), words)
	return words
}

func (r *Rows) close() {
	r.meter.Clear()
	for _, f := range r.closers {
		f()
	}
}
