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

// Next outputs as many further rows as it can, each with its results; all, if r ends with a whole partition. If
// it does not, or the stream has Started, r is of one partition. The caller then drops the rows before keep.
func (s *Stream) Next(r *Rows, whole bool, yield func(*vector.Batch) error) (keep int, err error) {
	defer r.close()
	n := r.batch.Len
	from, to := s.output, n
	reaches := make([][]span, len(s.functions))
	for k, w := range s.functions {
		if reaches[k], err = r.reach(w, s.Totals != nil); err != nil {
			return 0, err
		}
		// A row whose reach touches the end may depend on rows that are yet to come.
		for !whole && to > from && int(reaches[k][to-1].end) >= n {
			to--
		}
	}
	if to == from {
		return 0, nil
	}
	if keep = n; !whole {
		keep = to - 1 // A rank goes on from the row before.
	}
	var results []*result
	for k, w := range s.functions {
		v, err := s.compute(r, w, &s.carried[k], reaches[k][:to])
		if err != nil {
			return 0, err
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
	if err := r.emit(results, from, to, yield); err != nil {
		return 0, err
	}
	if whole {
		*s = *NewStream(s.functions)
		return keep, nil
	}
	s.dropped, s.output = s.dropped+int64(keep), to-keep
	for k := range s.carried {
		s.carried[k].added -= int32(keep)
	}
	return keep, nil
}

// compute returns the values of the rows that have the given frames, continuing from what is carried.
func (s *Stream) compute(r *Rows, w *expr.Window, c *carry, frames []span) (*result, error) {
	if s.Totals != nil && usesTotals(w) {
		v, err := s.fromTotals(r, w, c, frames)
		return &result{entries: v}, err
	}
	switch a, ok := w.Fn.(*expr.Analytic); {
	case !ok && w.Start.Unbounded && s.isPartial(r, frames):
		return r.aggregate(w, frames, s.output, c)
	case !ok:
		return r.aggregate(w, frames, s.output, nil)
	case a.Kind == expr.Lead || a.Kind == expr.NthValue:
		return r.valueOf(w, a)
	default:
		v, err := s.rank(r, a, c, frames)
		return &result{entries: v}, err
	}
}

// isPartial reports whether the rows with the given frames are only part of their partition.
func (s *Stream) isPartial(r *Rows, frames []span) bool {
	return s.output > 0 || len(frames) < r.batch.Len
}

// rank is compute for the functions that depend only on a row's place.
func (s *Stream) rank(r *Rows, a *expr.Analytic, c *carry, frames []span) (*vector.Vector, error) {
	v := r.rank(a)
	if !s.isPartial(r, frames) || a.Kind > expr.DenseRank {
		return v, nil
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
