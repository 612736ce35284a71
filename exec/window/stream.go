package window

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Stream computes window functions on whole window partitions, or on one long
// partition a part at a time. Its caller holds the rows that are still needed:
// some that have been output, and then those that have not.
type Stream struct {
	// Totals, if set, are those of the partition that comes next. They are dropped at its end.
	Totals *Totals

	functions []*expr.Window
	// What lies behind the rows held, for the partition that they start in.
	dropped int64
	output  int // how many of the rows held have been output
	carried []carry
}

// carry is what a function remembers of the rows that have been output.
type carry struct {
	last int64 // a rank's last value
	// A running aggregate has added the rows held up to added.
	accumulator expr.Accumulator
	added       int32
}

// NewStream returns a stream at the start of its input.
func NewStream(functions []*expr.Window) *Stream {
	return &Stream{functions: functions, carried: make([]carry, len(functions))}
}

// Started reports whether part of a partition has been output.
func (s *Stream) Started() bool { return s.output > 0 }

// AwaitsTotals reports whether nothing can be output before a partition ends, unless Totals are set.
func (s *Stream) AwaitsTotals() bool {
	return s.Totals == nil && slices.ContainsFunc(s.functions, usesTotals)
}

// Next computes as many further rows as it can; all, if r ends with a whole
// partition. If it does not, or the stream has Started, r is of one partition.
// The results are good from row from up to to. The caller then drops the rows before keep.
func (s *Stream) Next(r *Rows, whole bool) (results []*vector.Vector, from, to, keep int, err error) {
	n := r.batch.Len
	from, to, keep = s.output, n, n
	reaches := make([][]span, len(s.functions))
	for k, w := range s.functions {
		if reaches[k], err = r.reach(w, s.Totals != nil); err != nil {
			return nil, 0, 0, 0, err
		}
		// A row whose reach touches the end may depend on rows that are yet to come.
		for !whole && to > from && int(reaches[k][to-1].end) >= n {
			to--
		}
	}
	if to == from {
		return nil, from, to, 0, nil
	}
	if !whole {
		keep = to - 1 // A rank goes on from the row before.
	}
	for k, w := range s.functions {
		v, err := s.compute(r, w, &s.carried[k], reaches[k][:to])
		if err != nil {
			return nil, 0, 0, 0, err
		}
		if results = append(results, v); whole {
			continue
		}
		if needs := reaches[k][to-1]; s.carried[k].accumulator != nil {
			keep = min(keep, int(needs.end))
		} else {
			keep = min(keep, int(needs.start))
		}
	}
	if whole {
		*s = *NewStream(s.functions)
		return results, from, to, keep, nil
	}
	s.dropped, s.output = s.dropped+int64(keep), to-keep
	for k := range s.carried {
		s.carried[k].added -= int32(keep)
	}
	return results, from, to, keep, nil
}

// compute returns the values of the rows that have the given frames, continuing from what is carried.
func (s *Stream) compute(r *Rows, w *expr.Window, c *carry, frames []span) (*vector.Vector, error) {
	if s.Totals != nil && usesTotals(w) {
		return s.fromTotals(r, w, c, frames)
	}
	partial := s.output > 0 || len(frames) < r.batch.Len
	a, ok := w.Fn.(*expr.Analytic)
	if !ok {
		if !partial || !w.Start.Unbounded {
			c = nil
		}
		return r.aggregate(w, frames, s.output, c)
	}
	v, err := r.analytic(w, a)
	if err != nil || !partial || a.Kind > expr.DenseRank {
		return v, err
	}
	ranks := vector.Values[int32](v)[:len(frames)]
	if s.output > 0 {
		last := ranks[s.output-1]
		for i := s.output; i < len(ranks); i++ {
			rank := int64(ranks[i]) + s.dropped
			if a.Kind == expr.DenseRank || ranks[i] == last {
				rank = int64(ranks[i]-last) + c.last
			}
			if ranks[i] = int32(rank); int64(ranks[i]) != rank {
				return nil, errLongPartition
			}
		}
	}
	c.last = int64(ranks[len(ranks)-1])
	return v, nil
}

var errLongPartition = types.Errorf("ARITHMETIC_OVERFLOW", "a window partition has more rows than an INT can number")

// reach returns, for each row, the rows that a function's value there depends on.
func (r *Rows) reach(w *expr.Window, haveTotals bool) ([]span, error) {
	a, ok := w.Fn.(*expr.Analytic)
	switch {
	case haveTotals && usesTotals(w):
		return r.frames(&expr.Window{Range: ok && a.Kind == expr.CumeDist})
	case !ok || a.Kind == expr.NthValue:
		return r.frames(w)
	case a.Kind <= expr.DenseRank:
		return r.frames(&expr.Window{})
	case a.Kind == expr.Lead && !a.IgnoreNulls:
		return r.frames(&expr.Window{Start: expr.Bound{Rows: min(int64(a.Offset), 0)}, End: expr.Bound{Rows: max(int64(a.Offset), 0)}})
	}
	return r.partitions, nil
}
