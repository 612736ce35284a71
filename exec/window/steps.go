package window

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

const (
	none = expr.NoGroup
	// longestStep bounds the rows that an accumulator adds between two checkpoints.
	longestStep = 1 << 16
)

// stepper computes each frame in a few steps, without ever taking a row out of a state.
//
// The rows from middle on are the back, which grows in one state. A frame that starts before middle is a suffix
// of the front merged with the back. The suffixes are computed from the last to the first, a block at a time. Once
// frames start past middle, their rows become the new front. So a row is added at most three times.
type stepper struct {
	*folder
	stepping expr.SteppingAccumulator
	carry    *carry // or nil
	rowByRow bool   // there is never a front
	steps    []expr.Step
	work     int32 // the rows in those
	err      error

	middle, end int32 // of the back
	back        int32 // its group
	blockEnd    int32 // the suffixes at hand start in the block that ends here

	// The groups are the results of a part, and then these.
	saved    int32 // for the back
	suffixes int32 // one for each row of a block
	marks    int32 // one for each block but the last: the suffix that follows it
	block    int32 // the rows in one
}

func (f *folder) newStepper(r *Rows, load workload, growing bool, c *carry) (*stepper, error) {
	most := int32(min(chunk/2, partBytes/(f.fn.GroupBytes+1)+1))
	s := &stepper{
		folder: f, stepping: f.Accumulator.(expr.SteppingAccumulator), carry: c,
		steps: scratch[expr.Step](r, chunk)[:0], middle: -1, back: none, saved: min(most, int32(len(load.frames))),
	}
	rounds := slices.ContainsFunc(f.values, func(v *vector.Vector) bool { return v.Type.IsFloating() })
	s.rowByRow = growing || rounds && !load.exceeds(shortFrame) || f.fn.GroupBytes > 0 && !load.exceeds(f.fn.GroupBytes/8)
	s.suffixes = s.saved + 1
	groups := s.suffixes
	if !s.rowByRow {
		s.block = max(min(most, load.longest), int32(math.Sqrt(float64(load.longest))), 1)
		s.marks = s.suffixes + s.block
		groups = s.marks + load.longest/s.block
	}
	f.start(int(groups))
	if recycling, ok := f.Accumulator.(expr.RecyclingAccumulator); ok {
		r.closers = append(r.closers, recycling.Recycle)
	}
	if c == nil || c.state == nil {
		return s, nil
	}
	s.middle, s.end, s.back = 0, c.added, s.saved
	return s, f.Merge([]int32{s.saved}, c.state)
}

// compute is a method.
func (s *stepper) compute(frames []span) (int, error) {
	part := frames[:min(len(frames), int(s.saved))]
	for k, frame := range part {
		s.plan(int32(k), frame)
	}
	if err := s.save(len(part) == len(frames)); err != nil {
		return 0, err
	}
	return len(part), s.finish(len(part))
}

// save takes the steps that wait, and moves the back out of the way of the next part's results.
func (s *stepper) save(last bool) error {
	s.push(expr.Step{Into: s.saved, Base: s.back, Other: none})
	s.back = s.saved
	if s.take(); s.err != nil || !last || s.carry == nil {
		return s.err
	}
	s.carry.state = vector.Make(s.fn.State, 1)
	return s.State(s.carry.state, int(s.saved))
}

// plan adds the steps that make a group the state of the next frame.
func (s *stepper) plan(group int32, frame span) {
	const worthAFront = 8 // rows
	switch {
	case frame.start <= s.middle:
	case s.rowByRow || frame.start >= s.end || frame.end-frame.start < worthAFront:
		s.middle, s.end, s.back = frame.start, frame.start, none
	default:
		s.startFront(frame)
	}
	if frame.start == s.middle {
		s.extend(group, s.back, span{s.end, frame.end})
		s.back, s.end = group, frame.end
		return
	}
	if frame.end > s.end {
		s.extend(s.saved, s.back, span{s.end, frame.end})
		s.back, s.end = s.saved, frame.end
	}
	if frame.start >= s.blockEnd {
		s.startBlock(frame.start)
	}
	s.push(expr.Step{Into: group, Base: s.suffixes + s.blockEnd - 1 - frame.start, Other: s.back})
}

func (s *stepper) startFront(frame span) {
	s.middle, s.end, s.back, s.blockEnd = frame.end, frame.end, none, frame.start
	mark, previous := s.marks, int32(none)
	for end := frame.end; end-frame.start > s.block; end -= s.block {
		s.extend(mark, previous, span{end - s.block, end})
		mark, previous = mark+1, mark
	}
}

// startBlock computes the suffixes that start from the given row to the end of its block.
func (s *stepper) startBlock(first int32) {
	later, previous := (s.middle-1-first)/s.block, int32(none)
	if later > 0 {
		previous = s.marks + later - 1
	}
	s.blockEnd = s.middle - later*s.block
	for row, group := s.blockEnd-1, s.suffixes; row >= first; row, group = row-1, group+1 {
		s.push(expr.Step{Into: group, Base: previous, Other: none, From: row, To: row + 1})
		previous = group
	}
}

// extend makes a group the base with more rows.
func (s *stepper) extend(group, base int32, rows span) {
	for ; rows.end-rows.start > longestStep; rows.start += longestStep {
		s.push(expr.Step{Into: group, Base: base, Other: none, From: rows.start, To: rows.start + longestStep})
		base = group
	}
	s.push(expr.Step{Into: group, Base: base, Other: none, From: rows.start, To: rows.end})
}

func (s *stepper) push(step expr.Step) {
	s.steps = append(s.steps, step)
	s.work += step.To - step.From + longestStep/chunk
	if s.work >= longestStep {
		s.take()
	}
}

func (s *stepper) take() {
	if s.err == nil {
		s.err = s.task.Checkpoint()
	}
	if s.err == nil {
		s.err = s.stepping.Take(s.steps, s.values)
	}
	s.steps, s.work = s.steps[:0], 0
}
