package eval

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

// This file charges a kernel's memory before the kernel runs, and bounds the work of one run.

// unmeasured is the swell of a call whose arguments need not be measured.
const unmeasured = -1

// The usual swell of a call that gives a string, which grows by appending, and of one that gives a list, which is
// made by listing the elements to take.
const (
	stringSwell = 2
	listSwell   = 3
)

// sliceBytes bounds what one run of a kernel reads or takes, unless it is given a single row.
const sliceBytes = 2 * vector.BatchBytes

func swellOf(e *expr.Call) int64 {
	varies := func(arg expr.Expr) bool { return !vector.LayoutOf(arg.Type()).IsFixed() }
	switch layout := vector.LayoutOf(e.T); {
	case e.Fn.Borrows || !slices.ContainsFunc(e.Args, varies):
		return unmeasured
	case e.Fn.Swell != 0 || layout.IsFixed():
		return int64(max(e.Fn.Swell, 0))
	case layout == vector.Bytes:
		return stringSwell
	}
	return listSwell
}

// run makes out the kernel's result on n rows of args.
func (c *call) run(out *vector.Vector, args []*vector.Vector, n int) error {
	var reach int64
	if c.swell != unmeasured {
		limit := sliceBytes / max(c.swell, 1)
		if reach = vector.RoughReach(args, n, limit/8); reach > limit && n > 1 {
			return c.runInSlices(out, args, n, limit)
		}
	}
	return c.runWhole(out, args, n, reach)
}

func (c *call) runWhole(out *vector.Vector, args []*vector.Vector, n int, reach int64) error {
	out.Reset(n)
	if reach > 0 {
		out.Expect(c.swell * reach)
	}
	err := c.apply(out, args)
	out.Settle()
	return err
}

// slicer holds some rows of a call's arguments and result.
type slicer struct {
	args []*vector.Vector
	out  *vector.Vector
}

// runInSlices is run for arguments that reach far, as a large value does that many rows share.
func (c *call) runInSlices(out *vector.Vector, args []*vector.Vector, n int, limit int64) error {
	if c.slices == nil {
		c.slices = &slicer{args: make([]*vector.Vector, len(args)), out: c.meter.Watch(vector.New(out.Type))}
		for i, v := range args {
			if v != nil {
				c.slices.args[i] = vector.New(v.Type)
			}
		}
	}
	all, inputs := vector.Sequence(n), live(c.in, c.rows)
	out.Reset(0)
	for from := 0; from < n; from = out.Len {
		rows, reach := vector.FirstWithin(args, all[from:], limit)
		for i, v := range args {
			if v != nil {
				c.slices.args[i].Slice(v, from, from+rows)
			}
		}
		c.rows = inputs[from : from+rows]
		if err := c.task.Checkpoint(); err != nil {
			return err
		}
		if err := c.runWhole(c.slices.out, c.slices.args, rows, reach); err != nil {
			return err
		}
		out.AppendRows(c.slices.out, nil)
	}
	return nil
}
