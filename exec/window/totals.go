package window

import (
	"math"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Totals is what a first pass learns about one partition: its length, and the
// aggregates of all its rows. With those, a second pass need not hold the partition.
type Totals struct {
	rows       int64
	aggregates map[*expr.Window]*total
	groups     []int32 // all 0
}

type total struct {
	expr.Accumulator
	args   *eval.Program
	result *vector.Vector
}

// usesTotals reports whether a function depends on later rows only through Totals.
func usesTotals(w *expr.Window) bool {
	if a, ok := w.Fn.(*expr.Analytic); ok {
		return a.Kind == expr.PercentRank || a.Kind == expr.CumeDist || a.Kind == expr.Ntile
	}
	return w.Start.Unbounded && w.End.Unbounded
}

// NewTotals returns the totals of no rows yet.
func NewTotals(task *expr.Task, functions []*expr.Window, columns []*expr.Column) *Totals {
	t := &Totals{aggregates: map[*expr.Window]*total{}}
	for _, w := range functions {
		if a, ok := w.Fn.(*expr.Aggregate); ok && usesTotals(w) {
			t.aggregates[w] = &total{Accumulator: a.Fn.Open(task), args: eval.New(a.Args, columns, task)}
			t.aggregates[w].Resize(1)
			t.aggregates[w].args.CopiesAll()
		}
	}
	return t
}

// Add takes the partition's next rows, and returns the bytes that t holds.
func (t *Totals) Add(b *vector.Batch) (size int64, err error) {
	t.rows += int64(b.Rows())
	t.groups = vector.Resize(t.groups, b.Rows())
	for _, a := range t.aggregates {
		err := a.args.Each(b, func(piece *vector.Batch, values []*vector.Vector) error {
			args := make([]*vector.Vector, len(values))
			for i, v := range values {
				args[i] = v.Flat(new(*vector.Vector))
			}
			if all, ok := a.Accumulator.(expr.UngroupedAccumulator); ok {
				return all.UpdateAll(piece.Rows(), args)
			}
			return a.Update(t.groups[:piece.Rows()], args)
		})
		if err != nil {
			return 0, err
		}
		size += a.Size()
	}
	return size, nil
}

// Close gives back the memory of t's expressions.
func (t *Totals) Close() {
	for _, a := range t.aggregates {
		a.args.Close()
	}
}

// finish computes the result, unless it has been. No rows may be added afterwards.
func (a *total) finish(t types.DataType, meter *vector.Meter) error {
	if a.result != nil {
		return nil
	}
	a.result = meter.Watch(vector.New(t))
	a.result.Reset(1)
	return a.Final(a.result, 0)
}

// fromTotals is compute for a function that usesTotals.
func (s *Stream) fromTotals(r *Rows, w *expr.Window, c *carry, end int) (*result, error) {
	if a := s.Totals.aggregates[w]; a != nil {
		err, which := a.finish(w.Type(), r.meter), scratch[int32](r, end)
		clear(which)
		return &result{entries: a.result, which: which}, err
	}
	out, size := vector.Make(w.Type(), r.batch.Len), s.Totals.rows
	if size > math.MaxInt32 {
		return nil, errLongPartition
	}
	switch a := w.Fn.(*expr.Analytic); a.Kind {
	case expr.PercentRank:
		ranks, err := s.rank(r, &expr.Analytic{Kind: expr.Rank, T: types.IntegerType}, c, end)
		if err != nil {
			return nil, err
		}
		for i, rank := range vector.Values[int32](ranks) {
			vector.Values[float64](out)[i] = float64(rank-1) / float64(max(size-1, 1))
		}
	case expr.CumeDist:
		for peers := range r.peers().each {
			fill(out, peers, float64(s.dropped+int64(peers.end))/float64(size))
		}
	default:
		fillTiles(vector.Values[int32](out), int32(s.dropped), int32(size), int32(a.Offset))
	}
	return &result{entries: out}, nil
}
