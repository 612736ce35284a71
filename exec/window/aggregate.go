package window

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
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

func (r *Rows) newFolder(a *expr.Aggregate, accumulator expr.Accumulator, values []*vector.Vector) *folder {
	f := &folder{
		Accumulator: accumulator, fn: a.Fn, task: r.task, values: values, state: r.meter.NewAllowance(),
		args: vector.NewBatch(expr.Types(a.Args)).Cols, done: span{start: -1},
		result: r.meter.Watch(vector.New(a.T)), results: r.meter.Watch(vector.New(a.T)),
	}
	if vector.ReachOf(values, 0, r.batch.Len) > 0 {
		for i := range r.batch.Len {
			f.longest = max(f.longest, vector.ReachOf(values, i, i+1))
		}
	}
	f.flushAt = int(min(chunk, partBytes/(f.longest+1)+1))
	return f
}

// A method computes the first of some frames, at least one, and returns how many. It appends to the folder's results.
type method func(frames []span) (int, error)

// workload is the frames that an aggregate is computed for. Neighbours often share one, which is computed once.
type workload struct {
	frames  []span
	which   []int32 // each row's frame
	total   int64   // the rows in all frames
	longest int32
}

func (r *Rows) newWorkload(frames []span, rows span) workload {
	distinct, which := scratch[span](r, int(rows.end-rows.start)), scratch[int32](r, int(rows.end))
	count, previous := 0, span{start: -1}
	for i := rows.start; i < rows.end; i++ {
		distinct[count] = frames[i]
		count += kernel.Bit(frames[i] != previous)
		which[i], previous = int32(count-1), frames[i]
	}
	load := workload{frames: distinct[:count], which: which}
	for _, frame := range load.frames {
		load.total += int64(frame.end - frame.start)
		load.longest = max(load.longest, frame.end-frame.start)
	}
	return load
}

// exceeds reports whether the frames have more than so many rows on average, and overlap much.
func (l workload) exceeds(rows int64) bool {
	return l.total > rows*int64(len(l.frames))+4*int64(len(l.which))
}

// aggregate computes the frames of some rows. With a carry, they all start before the rows held, and it goes on from that.
func (r *Rows) aggregate(w *expr.Window, rows span, c *carry) (*result, error) {
	a := w.Fn.(*expr.Aggregate)
	frames, err := r.frames(shapeOf(w))
	if err != nil {
		return nil, err
	}
	values, err := r.values(nil, a.Args...)
	if err != nil {
		return nil, err
	}
	accumulator := a.Fn.Open(r.task)
	if choosing, ok := accumulator.(expr.ChoosingAccumulator); ok {
		return r.newChooser(choosing.Choice(), values, w.Start.Unbounded, c).choose(frames, rows)
	}
	f, load := r.newFolder(a, accumulator, values), r.newWorkload(frames, rows)
	next, err := f.methodFor(r, w, load, c)
	if err != nil {
		return nil, err
	}
	distinct, which := load.frames, load.which
	if c != nil {
		c.running, c.added = true, distinct[len(distinct)-1].end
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

// methodFor chooses how to compute the frames.
func (f *folder) methodFor(r *Rows, w *expr.Window, load workload, c *carry) (method, error) {
	const callCost = 16 // adding this many rows in bulk costs as much as a call for one frame
	_, canStep := f.Accumulator.(expr.SteppingAccumulator)
	switch {
	case canStep:
		s, err := f.newStepper(r, load, w.Start.Unbounded, c)
		return s.compute, err
	case f.fn.NewSliding != nil && (c != nil || load.exceeds(callCost)):
		return f.newSlider(c).compute, nil
	case c != nil:
		if c.accumulator != nil {
			f.Accumulator, f.done = c.accumulator, span{0, c.added}
		}
		c.accumulator = f.Accumulator
		return f.running, nil
	case w.Start.Unbounded && load.total > int64(len(load.which)+callCost*len(load.frames)):
		return f.running, nil
	case suitsTree(f, load):
		return f.byTree(r, int(load.longest))
	}
	return f.separately, nil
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
