package window

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

const (
	branching = 4
	// shortFrame is the mean length up to which frames are computed row by row, and so add their doubles in Spark's order.
	shortFrame = 40
)

// suitsTree reports whether a segment tree pays, and gives the answers that adding row after row would.
func suitsTree(f *folder, load workload) bool {
	const longFrame = 256
	switch {
	case hasSmallState(f.fn):
		return load.exceeds(shortFrame)
	case f.fn.State == types.BinaryType:
		return false // It is a summary, which loses more by merging.
	}
	// A state that grows is smaller than its rows only if it drops some: duplicates, or NULLs.
	return load.exceeds(longFrame) && (f.fn.IgnoresDuplicates || len(f.values) > 0 && isMostlyNull(f.values[0]))
}

func isMostlyNull(v *vector.Vector) bool {
	nulls := 0
	for _, null := range v.Nulls {
		nulls += kernel.Bit(null)
	}
	return 2*nulls > v.Len
}

// hasSmallState reports whether an aggregate's state is no larger for more rows.
func hasSmallState(fn *expr.AggregateFunction) bool {
	for part := range fn.State.Walk() {
		if !vector.LayoutOf(part).IsFixed() && part.Kind() != types.KindStruct && !part.IsString() {
			return false
		}
	}
	return true
}

// level is one storey of a segment tree: the rows, or the states of each few entries of the level below.
type level struct {
	entries, picked []*vector.Vector
	add             func(groups []int32, values []*vector.Vector) error
}

// tree returns the levels whose entries cover at most longest rows.
func (f *folder) tree(r *Rows, longest int) ([]level, error) {
	state, rows := f.fn.State, r.batch.Len
	// The accumulator has less than a state for each row.
	f.state.Need(int64(rows)*vector.RowWidth([]types.DataType{state}) + 2*vector.ReachOf(f.values, 0, rows))
	merge := func(groups []int32, values []*vector.Vector) error { return f.Merge(groups, values[0]) }
	levels := []level{{f.values, f.args, f.Update}}
	picked, parents := []*vector.Vector{vector.New(state)}, make([]int32, rows)
	for i := range parents {
		parents[i] = int32(i / branching)
	}
	for ; longest >= branching; longest /= branching {
		below, n := levels[len(levels)-1], (rows+branching-1)/branching
		f.start(n)
		states := r.meter.Watch(vector.New(state))
		states.Reset(n)
		if err := below.add(parents[:rows], below.entries); err != nil {
			return nil, err
		}
		if err := f.State(states, 0); err != nil {
			return nil, err
		}
		levels, rows = append(levels, level{[]*vector.Vector{states}, picked, merge}), n
	}
	return levels, nil
}

// byTree returns the method that computes each frame, of at most longest rows, from a few entries of each level.
func (f *folder) byTree(r *Rows, longest int) (method, error) {
	levels, err := f.tree(r, longest)
	// A frame's state is no larger than the entries that it is made of, which are far fewer than its rows.
	var frameBytes int64
	for _, l := range levels {
		var largest int64
		for i := 0; len(l.entries) > 0 && i < l.entries[0].Len; i++ {
			largest = max(largest, vector.ReachOf(l.entries, i, i+1))
		}
		frameBytes += 2 * branching * (largest + 1)
	}
	return func(frames []span) (int, error) {
		part := f.firstPart(frames)
		part = frames[:max(len(part), min(len(frames), chunk, int(partBytes/frameBytes)))]
		f.start(len(part))
		if err := f.climb(levels, part); err != nil {
			return 0, err
		}
		return len(part), f.finish(len(part))
	}, err
}

// climb adds to each group its span of the lowest level, in order: the entries
// before the first whole one of the next level, those of that level, and the rest.
func (f *folder) climb(levels []level, spans []span) error {
	if len(levels) == 1 {
		return f.addSpans(levels[0], len(spans), func(i int) span { return spans[i] })
	}
	above := make([]span, len(spans))
	for i, s := range spans {
		start := (s.start + branching - 1) / branching
		above[i] = span{start, max(start, s.end/branching)}
	}
	err := f.addSpans(levels[0], len(spans), func(i int) span { return span{spans[i].start, min(spans[i].end, above[i].start*branching)} })
	if err == nil {
		err = f.climb(levels[1:], above)
	}
	if err != nil {
		return err
	}
	return f.addSpans(levels[0], len(spans), func(i int) span { return span{above[i].end * branching, spans[i].end} })
}

func (f *folder) addSpans(l level, groups int, of func(group int) span) error {
	for group := range groups {
		s := of(group)
		for entry := s.start; entry < s.end; entry++ {
			f.groups, f.rows = append(f.groups, int32(group)), append(f.rows, entry)
		}
	}
	return f.flushFrom(l)
}
