package window

import "github.com/gosql-engine/gosql/internal/expr"

// slider computes frames with one state, to which it adds the rows that come and from which it removes those that go.
type slider struct {
	*folder
	sliding expr.SlidingAccumulator
	held    span
}

func (f *folder) newSlider(c *carry) *slider {
	if c == nil {
		return &slider{folder: f, sliding: f.fn.NewSliding()}
	}
	if c.sliding == nil {
		c.sliding = f.fn.NewSliding()
	}
	return &slider{folder: f, sliding: c.sliding, held: span{0, c.added}}
}

// compute is a method.
func (s *slider) compute(frames []span) (int, error) {
	part := frames[:min(len(frames), s.flushAt)]
	if !s.result.Layout.IsFixed() {
		part = frames[:min(len(part), 16)] // A result may come from rows that are no longer held.
	}
	s.result.Reset(len(part))
	for i, frame := range part {
		if err := s.moveTo(frame); err != nil {
			return 0, err
		}
		if err := s.sliding.Final(s.result, i); err != nil {
			return 0, err
		}
	}
	s.result.Settle()
	s.results.AppendRows(s.result, nil)
	return len(part), nil
}

func (s *slider) moveTo(frame span) error {
	if frame.start > s.held.start && frame.start >= s.held.end {
		s.sliding, s.held = s.fn.NewSliding(), span{frame.start, frame.start}
	}
	for s.held != frame {
		if err := s.task.Checkpoint(); err != nil {
			return err
		}
		step := int32(s.flushAt)
		next := span{s.held.start + min(frame.start-s.held.start, step), s.held.end + min(frame.end-s.held.end, step)}
		s.state.Need(2 * (s.sliding.Size() + s.longest*int64(next.end-s.held.end)))
		s.sliding.Remove(s.values, int(s.held.start), int(next.start))
		if err := s.sliding.Add(s.values, int(s.held.end), int(next.end)); err != nil {
			return err
		}
		s.held = next
	}
	return nil
}
