package window

import (
	"context"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

const chunk = 2048 // rows for each call of an accumulator

// folder feeds runs of rows to an accumulator.
type folder struct {
	expr.Accumulator
	ctx    context.Context
	values []*vector.Vector // the arguments

	groups, rows []int32
	args         []*vector.Vector
	result       *vector.Vector
}

// aggregate computes the frames from the first on. With a carry, they all start before the rows, and it goes on from that.
func (r *Rows) aggregate(w *expr.Window, frames []span, first int, c *carry) (_ *vector.Vector, err error) {
	a := w.Fn.(*expr.Aggregate)
	f := &folder{Accumulator: a.Fn.Open(r.task), ctx: r.task.Context, args: vector.NewBatch(expr.Types(a.Args)).Cols, result: vector.New(a.T)}
	if f.values, err = r.values(nil, a.Args...); err != nil {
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
	results := vector.New(a.T)
	switch done := (span{start: -1}); {
	case c != nil:
		if c.accumulator != nil {
			f.Accumulator, done = c.accumulator, span{0, c.added}
		}
		err = f.running(done, distinct, results)
		c.accumulator, c.added = f.Accumulator, distinct[len(distinct)-1].end
	case w.Start.Unbounded && work > int64(len(frames)+callCost*len(distinct)):
		err = f.running(done, distinct, results)
	case work > int64(treeFrom*len(distinct)+4*r.batch.Len) && hasSmallState(a.Fn):
		var levels []level
		if levels, err = f.tree(a.Fn.State, r.batch.Len, int(longest)); err == nil {
			err = f.byTree(levels, distinct, results)
		}
	default:
		err = f.separately(distinct, results)
	}
	if err != nil {
		return nil, err
	}
	out := vector.New(a.T)
	out.Gather(results, which)
	return out, nil
}

// running computes frames that extend the one before, or start anew, by adding only the new rows.
func (f *folder) running(done span, frames []span, results *vector.Vector) error {
	for _, frame := range frames {
		if frame.start != done.start {
			f.Resize(0)
			f.Resize(1)
			done.end = frame.start
		}
		if err := f.add(0, span{done.end, frame.end}); err != nil {
			return err
		}
		if err := f.finish(1, results); err != nil {
			return err
		}
		done = frame
	}
	return nil
}

// separately computes each frame as a group of its own.
func (f *folder) separately(frames []span, results *vector.Vector) error {
	for ; len(frames) > 0; frames = frames[min(chunk, len(frames)):] {
		part := frames[:min(chunk, len(frames))]
		f.Resize(0)
		f.Resize(len(part))
		for group, frame := range part {
			if err := f.add(int32(group), frame); err != nil {
				return err
			}
		}
		if err := f.finish(len(part), results); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) add(group int32, rows span) error {
	for row := rows.start; row < rows.end; row++ {
		if f.groups, f.rows = append(f.groups, group), append(f.rows, row); len(f.rows) == chunk {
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
	if len(f.rows) == 0 || f.ctx.Err() != nil {
		return context.Cause(f.ctx)
	}
	for k, v := range l.picked {
		v.Gather(l.entries[k], f.rows)
	}
	groups := f.groups
	f.groups, f.rows = f.groups[:0], f.rows[:0]
	return l.add(groups, l.picked)
}

// finish appends the results of the first groups.
func (f *folder) finish(groups int, results *vector.Vector) error {
	if err := f.flush(); err != nil {
		return err
	}
	f.result.Reset(groups)
	if err := f.Final(f.result, 0); err != nil {
		return err
	}
	results.AppendRows(f.result, nil)
	return nil
}
