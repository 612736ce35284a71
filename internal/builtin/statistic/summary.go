package statistic

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// A summary condenses the numbers of one group.
type summary interface {
	add(x float64)
	// state returns what merge takes, without changing the summary.
	state() []byte
	merge(state []byte)
	size() int
}

// summarizing returns an aggregate of one argument that keeps a summary for each group. A group without a number gives NULL.
func summarizing[S summary](key string, start func() S, final func(s S, out *vector.Vector, i int)) expr.AggregateFunction {
	return expr.AggregateFunction{
		Key: key, State: types.BinaryType, Ordered: true, Partitioned: true,
		New: func() expr.Accumulator {
			return &summaries{
				start: func() summary { return start() },
				final: func(s summary, out *vector.Vector, i int) { final(s.(S), out, i) },
			}
		},
	}
}

type summaries struct {
	start  func() summary
	final  func(s summary, out *vector.Vector, i int)
	groups []summary // nil while a group is empty
	bytes  int
}

func (s *summaries) Resize(groups int) {
	if s.groups = resize(s.groups, groups); groups == 0 {
		s.bytes = 0
	}
}

func (s *summaries) Size() int64 { return int64(s.bytes + 16*cap(s.groups)) }

// change calls f for each row of v that is not NULL, with its group's summary.
func (s *summaries) change(groups []int32, v *vector.Vector, f func(into summary, i int)) {
	for i, group := range groups {
		if v.IsNull(i) {
			continue
		}
		if s.groups[group] == nil {
			s.groups[group] = s.start()
		} else {
			s.bytes -= s.groups[group].size()
		}
		f(s.groups[group], i)
		s.bytes += s.groups[group].size()
	}
}

func (s *summaries) Update(groups []int32, args []*vector.Vector) error {
	s.change(groups, args[0], func(into summary, i int) { into.add(floatAt(args[0], i)) })
	return nil
}

func (s *summaries) Merge(groups []int32, state *vector.Vector) error {
	s.change(groups, state, func(into summary, i int) { into.merge(state.BytesAt(i)) })
	return nil
}

func (s *summaries) write(out *vector.Vector, first int, f func(s summary, out *vector.Vector, i int)) error {
	for i, group := range s.groups[first:][:out.Len] {
		if group == nil {
			out.SetNull(i)
		} else {
			f(group, out, i)
		}
	}
	return nil
}

func (s *summaries) State(out *vector.Vector, first int) error {
	return s.write(out, first, func(s summary, out *vector.Vector, i int) { out.SetBytes(i, s.state()) })
}

func (s *summaries) Final(out *vector.Vector, first int) error { return s.write(out, first, s.final) }
