package window

import (
	"math"
	"slices"
	"sort"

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
	output  int   // how many of the rows held have been output
	left    int64 // and how many more are wanted
	carried []carry
}

// carry is what a function remembers of the rows that have been output.
type carry struct {
	last int64 // a rank's last value
	// A running aggregate has added the rows held up to added, to one of the fields that follow.
	running     bool
	added       int32
	state       *vector.Vector   // of a stepping accumulator; never written again
	chosen      []*vector.Vector // the arguments in the row that has been chosen; never written again
	accumulator expr.Accumulator
	sliding     expr.SlidingAccumulator
}

// NewStream returns a stream at the start of its input.
func NewStream(functions []*expr.Window) *Stream {
	return &Stream{functions: functions, left: math.MaxInt64, carried: make([]carry, len(functions))}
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
	from, to := s.output, s.output+int(min(s.left, int64(n-s.output)))
	var reaches [][]span
	for k := 0; k < len(s.functions) && !whole && to > from; k++ {
		reach, err := r.frames(reachOf(s.functions[k], s.Totals != nil))
		if err != nil {
			return 0, err
		}
		// A row whose reach touches the end may depend on rows that are yet to come.
		to = from + sort.Search(to-from, func(i int) bool { return int(reach[from+i].end) >= n })
		reaches = append(reaches, reach)
	}
	if to <= from {
		return 0, nil
	}
	results := make([]*result, len(s.functions))
	for k, w := range s.functions {
		if results[k], err = s.compute(r, w, &s.carried[k], to); err != nil {
			return 0, err
		}
	}
	if err := r.emit(results, from, to, yield); err != nil {
		return 0, err
	}
	if whole {
		*s = *NewStream(s.functions)
		return n, nil
	}
	keep = to - 1 // A rank goes on from the row before.
	for k, reach := range reaches {
		if needs := reach[to-1]; s.carried[k].running {
			keep = min(keep, int(needs.end))
		} else {
			keep = min(keep, int(needs.start))
		}
	}
	s.dropped, s.output, s.left = s.dropped+int64(keep), to-keep, s.left-int64(to-from)
	for k := range s.carried {
		if s.carried[k].running {
			s.carried[k].added -= int32(keep)
		}
	}
	return keep, nil
}

// compute returns the values of the rows up to end that have not been output, continuing from what is carried.
func (s *Stream) compute(r *Rows, w *expr.Window, c *carry, end int) (*result, error) {
	if s.Totals != nil && usesTotals(w) {
		return s.fromTotals(r, w, c, end)
	}
	rows := span{int32(s.output), int32(end)}
	switch a, ok := w.Fn.(*expr.Analytic); {
	case !ok && w.Start.Unbounded && s.isPartial(r, end):
		return r.aggregate(w, rows, c)
	case !ok:
		return r.aggregate(w, rows, nil)
	case a.Kind == expr.Lead || a.Kind == expr.NthValue:
		return r.valueOf(w, a, rows)
	default:
		v, err := s.rank(r, a, c, end)
		return &result{entries: v}, err
	}
}

// isPartial reports whether the rows up to end that have not been output are only part of their partition.
func (s *Stream) isPartial(r *Rows, end int) bool { return s.output > 0 || end < r.batch.Len }

// rank is compute for the functions that depend only on a row's place.
func (s *Stream) rank(r *Rows, a *expr.Analytic, c *carry, end int) (*vector.Vector, error) {
	v := r.rank(a)
	if !s.isPartial(r, end) || a.Kind > expr.DenseRank {
		return v, nil
	}
	ranks := vector.Values[int32](v)[:end]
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
