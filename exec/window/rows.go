// Package window computes window functions over sorted rows. It is not offered
// to users and may change.
package window

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// Rows is window partitions, one after the other, each in its order.
type Rows struct {
	// BatchSize is the most rows that are output at a time.
	BatchSize int

	task    *expr.Task
	batch   *vector.Batch
	columns []*expr.Column
	keys    []*vector.Vector
	orders  []kernel.Order
	// For each row: its partition, and its peers, which tie with it in the order.
	partitions, peers []span

	// What is computed from the rows counts toward the task's budget until close.
	meter    *vector.Meter
	programs []*eval.Program
}

// span is the rows from start up to end.
type span struct{ start, end int32 }

// NewRows describes a flat batch that is sorted by the partition keys and then the order keys.
func NewRows(task *expr.Task, b *vector.Batch, columns []*expr.Column, partitionKeys, orderKeys []*vector.Vector, orders []kernel.Order) *Rows {
	r := &Rows{task: task, batch: b, columns: columns, keys: orderKeys, orders: orders, meter: task.Budget.NewMeter()}
	before := make([]int32, b.Len)
	copy(before[1:], vector.Sequence(b.Len))
	same := vector.Sequence(b.Len)[1:]
	runs := func(keys []*vector.Vector) []span {
		for _, key := range keys {
			same = kernel.SelectSame(key, key, before, same, make([]int32, len(same)))
		}
		starts := kernel.Except(vector.Sequence(b.Len), same, make([]int32, b.Len))
		spans, end := make([]span, b.Len), int32(b.Len)
		for k := len(starts) - 1; k >= 0; k-- {
			vector.Fill(spans[starts[k]:end], span{starts[k], end})
			end = starts[k]
		}
		return spans
	}
	r.partitions = runs(partitionKeys)
	r.peers = runs(orderKeys)
	return r
}

// values evaluates expressions on the given rows, or on all if that is nil.
func (r *Rows) values(rows []int32, exprs ...expr.Expr) ([]*vector.Vector, error) {
	program := eval.New(exprs, r.columns, r.task)
	r.programs = append(r.programs, program)
	return program.Run(&vector.Batch{Cols: r.batch.Cols, Len: r.batch.Len, Sel: rows})
}

func (r *Rows) close() {
	r.meter.Clear()
	for _, program := range r.programs {
		program.Close()
	}
}

// frames returns each row's frame. Within a partition, neither end ever moves back.
func (r *Rows) frames(w *expr.Window) ([]span, error) {
	starts, err := r.edges(w.Start, w.Range, false)
	if err != nil {
		return nil, err
	}
	ends, err := r.edges(w.End, w.Range, true)
	frames := make([]span, len(ends))
	for i, end := range ends {
		frames[i] = span{starts[i], max(starts[i], end)}
	}
	return frames, err
}

// edges returns where one end of each row's frame lies.
func (r *Rows) edges(bound expr.Bound, byRange, isEnd bool) ([]int32, error) {
	edges, past := make([]int32, r.batch.Len), kernel.Bit(isEnd)
	if bound.Key != nil {
		limits, err := r.values(nil, bound.Key)
		if err != nil {
			return nil, err
		}
		var at int32
		for i, p := range r.partitions {
			for at = max(at, p.start); at < p.end && kernel.CompareRows(r.orders, r.keys, int(at), limits, i) < past; {
				at++
			}
			edges[i] = at
		}
		return edges, nil
	}
	n := int64(r.batch.Len)
	for i, p := range r.partitions {
		switch {
		case !bound.Unbounded && !byRange:
			edges[i] = int32(min(max(int64(i+past)+min(max(bound.Rows, -n), n), int64(p.start)), int64(p.end)))
			continue
		case !bound.Unbounded:
			p = r.peers[i]
		}
		edges[i] = [...]int32{p.start, p.end}[past]
	}
	return edges, nil
}
