package window

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

const (
	chunk = 2048 // the most rows, or frames, for each call of an accumulator
	// partBytes is about the most that one call adds to an accumulator, and that the results at hand take.
	partBytes = 1 << 20
)

// folder feeds runs of rows to an accumulator.
type folder struct {
	expr.Accumulator
	fn     *expr.AggregateFunction
	task   *expr.Task
	values []*vector.Vector // the arguments
	state  vector.Allowance
	// longest is how far one row of the arguments reaches at most, and flushAt the rows for each call.
	longest int64
	flushAt int

	groups, rows    []int32
	args            []*vector.Vector
	result, results *vector.Vector // of one part, and of all that are at hand
	done            span           // what a running aggregate has added
}

func (r *Rows) newFolder(a *expr.Aggregate) (*folder, error) {
	values, err := r.values(nil, a.Args...)
	if err != nil {
		return nil, err
	}
	f := &folder{
		Accumulator: a.Fn.Open(r.task), fn: a.Fn, task: r.task, values: values, state: r.meter.NewAllowance(),
		args: vector.NewBatch(expr.Types(a.Args)).Cols, done: span{start: -1},
		result: r.meter.Watch(vector.New(a.T)), results: r.meter.Watch(vector.New(a.T)),
	}
	if vector.ReachOf(values, 0, r.batch.Len) > 0 {
		for i := range r.batch.Len {
			f.longest = max(f.longest, vector.ReachOf(values, i, i+1))
		}
	}
	f.flushAt = int(min(chunk, partBytes/(f.longest+1)+1))
	return f, nil
}

// A method computes the first of some frames, at least one, and returns how many. It appends to the folder's results.
type method func(frames []span) (int, error)

// aggregate computes the frames from the first on. With a carry, they all start before the rows, and it goes on from that.
func (r *Rows) aggregate(w *expr.Window, frames []span, first int, c *carry) (*result, error) {
	f, err := r.newFolder(w.Fn.(*expr.Aggregate))
	if err != nil {
		return nil, err
	}
	// Neighbours often share a frame, which is computed once.
	var distinct []span
	var work int64
	var longest int32
	which := make([]int32, len(frames))
	for i := first; i < len(frames); i++ {
		if frame := frames[i]; i == first || frame != frames[i-1] {
			distinct, work = append(distinct, frame), work+int64(frame.end-frame.start)
			longest = max(longest, frame.end-frame.start)
		}
		which[i] = int32(len(distinct) - 1)
	}
	const callCost = 16 // adding this many rows in bulk costs as much as a call for one frame
	next := method(f.separately)
	switch {
	case c != nil:
		if c.accumulator != nil {
			f.Accumulator, f.done = c.accumulator, span{0, c.added}
		}
		next, c.accumulator, c.added = f.running, f.Accumulator, distinct[len(distinct)-1].end
	case w.Start.Unbounded && work > int64(len(frames)+callCost*len(distinct)):
		next = f.running
	case work > int64(treeFrom*len(distinct)+4*r.batch.Len) && hasSmallState(f.fn):
		if next, err = f.byTree(r.batch.Len, int(longest)); err != nil {
			return nil, err
		}
	}
	return &result{entries: f.results, which: which, more: func() error {
		for f.results.Reset(0); len(distinct) > 0 && f.results.Used() < partBytes; {
			n, err := next(distinct)
			if err != nil {
				return err
			}
			distinct = distinct[n:]
		}
		return nil
	}}, nil
}

// running computes frames that extend the one before, or start anew, by adding only the new rows.
func (f *folder) running(frames []span) (int, error) {
	n := 1 // The size of the results is not known beforehand, unless it is fixed.
	if f.results.Layout.IsFixed() {
		n = min(chunk, len(frames))
	}
	for _, frame := range frames[:n] {
		if frame.start != f.done.start {
			f.start(1)
			f.done.end = frame.start
		}
		if err := f.add(0, span{f.done.end, frame.end}); err != nil {
			return 0, err
		}
		if err := f.finish(1); err != nil {
			return 0, err
		}
		f.done = frame
	}
	return n, nil
}

// separately computes each frame as a group of its own.
func (f *folder) separately(frames []span) (int, error) {
	part := f.firstPart(frames)
	f.start(len(part))
	for group, frame := range part {
		if err := f.add(int32(group), frame); err != nil {
			return 0, err
		}
	}
	return len(part), f.finish(len(part))
}

// firstPart returns as many frames, from the first on, as have states that take about partBytes together.
func (f *folder) firstPart(frames []span) []span {
	const keptRowBytes = 24 // besides its strings and elements
	frames = frames[:min(chunk, len(frames))]
	if f.fn.GroupBytes > 0 || hasSmallState(f.fn) {
		return frames[:min(len(frames), int(partBytes/(f.fn.GroupBytes+f.longest+1))+1)]
	}
	var bytes int64
	for n, frame := range frames {
		if bytes > partBytes {
			return frames[:n]
		}
		bytes += keptRowBytes*int64(frame.end-frame.start) + vector.ReachOf(f.values, int(frame.start), int(frame.end))
	}
	return frames
}

// start makes so many empty groups.
func (f *folder) start(groups int) {
	f.state.Need(int64(groups) * f.fn.GroupBytes)
	f.Resize(0)
	f.Resize(groups)
}

func (f *folder) add(group int32, rows span) error {
	for row := rows.start; row < rows.end; row++ {
		if f.groups, f.rows = append(f.groups, group), append(f.rows, row); len(f.rows) == f.flushAt {
			if err := f.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *folder) flush() error { return f.flushFrom(level{f.values, f.args, f.Update}) }

// flushFrom adds the entries of l that wait in f.rows to their groups.
func (f *folder) flushFrom(l level) error {
	if err := f.task.Checkpoint(); err != nil || len(f.rows) == 0 {
		return err
	}
	f.state.Need(2 * (f.Size() + f.longest*int64(len(f.rows)))) // A state is copied as it grows.
	for k, v := range l.picked {
		v.Gather(l.entries[k], f.rows)
	}
	groups := f.groups
	f.groups, f.rows = f.groups[:0], f.rows[:0]
	return l.add(groups, l.picked)
}

// finish appends the results of the first groups.
func (f *folder) finish(groups int) error {
	if err := f.flush(); err != nil {
		return err
	}
	f.result.Reset(groups)
	if err := f.Final(f.result, 0); err != nil {
		return err
	}
	f.result.Settle()
	f.results.AppendRows(f.result, nil)
	return nil
}
