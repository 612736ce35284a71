package window

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// Margins returns how many rows before and after a piece of a partition a stream needs to compute that piece
// from a [Survey]. It reports false if the functions need more than that. Frames with RANGE offsets may need
// more rows, which [Rows.AreApart] tells.
func Margins(functions []*expr.Window) (before, after int64, ok bool) {
	const largestState = 1 << 16 // bytes; one is kept for each piece
	before = 1                   // A rank goes on from the row before.
	for _, w := range functions {
		reach := reachOf(w, true)
		if a, isAggregate := w.Fn.(*expr.Aggregate); isAggregate && w.Start.Unbounded {
			accumulator := a.Fn.New()
			_, steps := accumulator.(expr.SteppingAccumulator)
			_, chooses := accumulator.(expr.ChoosingAccumulator)
			// The survey has added all rows before the piece, so the first frame must have them too.
			if !steps && !chooses || a.Fn.GroupBytes > largestState || reach.end.Rows < -1 || reach.end.Key != nil {
				return 0, 0, false
			}
			reach.start = expr.Bound{}
		}
		if reach.start.Unbounded || reach.end.Unbounded || expr.IsVolatile(w) || mayWrap(w.Start) || mayWrap(w.End) {
			return 0, 0, false
		}
		before, after = max(before, -reach.start.Rows), max(after, reach.end.Rows)
	}
	return before, after, true
}

// mayWrap reports whether a RANGE offset is added without a check, as it is outside ANSI mode. An end of a frame
// never moves back, so one that wraps around decides the frames of rows at any distance.
func mayWrap(bound expr.Bound) bool {
	sum, ok := bound.Key.(*expr.Call)
	return ok && sum.T.IsIntegral() && sum.Fn.Total
}

// HasRangeOffset reports whether an end of a function's frame depends on the sort key's value.
func HasRangeOffset(w *expr.Window) bool { return w.Start.Key != nil || w.End.Key != nil }

// AreApart reports, of two rows of one partition, whether the frames with RANGE offsets of the
// second all start after the first, and whether those of the first all end before the second.
func (r *Rows) AreApart(functions []*expr.Window) (startAfter, endBefore bool, err error) {
	defer r.close()
	startAfter, endBefore = true, true
	for _, w := range functions {
		if !HasRangeOffset(w) {
			continue
		}
		frames, err := r.frames(shapeOf(w))
		if err != nil {
			return false, false, err
		}
		startAfter, endBefore = startAfter && frames[1].start > 0, endBefore && frames[0].end < 2
	}
	return startAfter, endBefore, nil
}

// Survey is a quick pass over one partition, after which its pieces can be computed side by side. It adds
// the rows in their order, so the answers are those of a single stream. Its functions must have [Margins].
type Survey struct {
	functions []*expr.Window
	totals    *Totals
	carried   []carry
	lastKeys  []*vector.Vector // the sort keys of the last row, if a function counts peers
}

// NewSurvey returns a survey of no rows yet, which must be closed.
func NewSurvey(task *expr.Task, functions []*expr.Window, columns []*expr.Column) *Survey {
	return &Survey{functions: functions, totals: NewTotals(task, functions, columns), carried: make([]carry, len(functions))}
}

// Add takes the partition's next rows.
func (s *Survey) Add(r *Rows) error {
	defer r.close()
	if _, err := s.totals.Add(r.batch); err != nil {
		return err
	}
	var groups int64
	if slices.ContainsFunc(s.functions, isDenseRank) {
		groups = s.newPeerGroups(r)
	}
	for k, w := range s.functions {
		if a, ok := w.Fn.(*expr.Aggregate); ok && w.Start.Unbounded && !w.End.Unbounded {
			if err := r.pass(a, &s.carried[k]); err != nil {
				return err
			}
		} else if isDenseRank(w) {
			s.carried[k].last += groups
		}
	}
	return nil
}

func isDenseRank(w *expr.Window) bool {
	a, ok := w.Fn.(*expr.Analytic)
	return ok && a.Kind == expr.DenseRank
}

// newPeerGroups returns how many runs of peers start in the next rows.
func (s *Survey) newPeerGroups(r *Rows) int64 {
	groups := len(r.peers()) - 1
	if s.lastKeys != nil && kernel.CompareRows(r.orders, r.keys, 0, s.lastKeys, 0) == 0 {
		groups--
	}
	s.lastKeys = nil
	for _, key := range r.keys {
		s.lastKeys = append(s.lastKeys, key.Row(key.Len-1))
	}
	return int64(groups)
}

// pass adds all rows to a running aggregate, and computes no result.
func (r *Rows) pass(a *expr.Aggregate, c *carry) error {
	values, err := r.values(nil, a.Args...)
	if err != nil {
		return err
	}
	all, accumulator := span{0, int32(r.batch.Len)}, a.Fn.Open(r.task)
	c.running, c.added = true, 0
	if choosing, ok := accumulator.(expr.ChoosingAccumulator); ok {
		ch := r.newChooser(choosing.Choice(), values, true, c)
		ch.moveTo(all)
		ch.save()
		return nil
	}
	s, err := r.newFolder(a, accumulator, values).newStepper(r, workload{frames: []span{all}}, true, c)
	if err != nil {
		return err
	}
	s.plan(0, all)
	return s.save(true)
}

// Mark is a place in a partition. Many goroutines may use it, once its survey is finished.
type Mark struct {
	survey  *Survey
	rows    int64 // before it
	carried []carry
}

// Mark returns the place after the rows so far, which must not lie between peers, and the bytes that it holds.
func (s *Survey) Mark() (*Mark, int64) {
	var bytes int64
	for _, c := range s.carried {
		if c.state != nil {
			bytes += c.state.Size()
		}
		bytes += (&vector.Batch{Cols: c.chosen}).Size()
	}
	return &Mark{s, s.totals.rows, slices.Clone(s.carried)}, bytes
}

// Finish is called at the partition's end.
func (s *Survey) Finish() error {
	for _, w := range s.functions {
		if a := s.totals.aggregates[w]; a != nil {
			if err := a.finish(w.Type(), nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close gives back the memory of the survey's expressions. Its marks stay good.
func (s *Survey) Close() { s.totals.Close() }

// Resume returns a stream that outputs so many rows from the mark on. It is given a margin of rows before those.
func (m *Mark) Resume(margin int, rows int64) *Stream {
	s := &Stream{
		Totals: m.survey.totals, functions: m.survey.functions,
		dropped: m.rows - int64(margin), output: margin, left: rows, carried: slices.Clone(m.carried),
	}
	for k := range s.carried {
		if s.carried[k].running {
			s.carried[k].added = int32(margin)
		}
	}
	return s
}
