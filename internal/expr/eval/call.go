package eval

import (
	"maps"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

type call struct {
	fn     *expr.Function
	pos    types.Position
	apply  expr.Kernel
	args   []node // nil for a lambda
	values []*vector.Vector
	out    *vector.Vector
	*unit

	// The batch and the rows of it that the kernel is running on, for closures.
	in   *vector.Batch
	rows []int32

	// For running a strict kernel on the rows that have no NULL.
	nulls               []bool
	kept, inputs, index []int32
	packed              []*vector.Vector
	result              *vector.Vector

	swell  int64 // as in expr.Function, or unmeasured
	slices *slicer
}

func (c *compiler) call(e *expr.Call) node {
	n := &call{fn: e.Fn, pos: e.Pos, unit: c.unit, out: c.output(e), swell: swellOf(e)}
	n.args, n.values = make([]node, len(e.Args)), make([]*vector.Vector, len(e.Args))
	env := &expr.Env{Task: c.task, Meter: c.meter, Scratch: c.scratch}
	for i, arg := range e.Args {
		if lambda, ok := arg.(*expr.Lambda); ok {
			if env.Lambdas == nil {
				env.Lambdas = make([]expr.Closure, len(e.Args))
			}
			env.Lambdas[i] = c.closure(lambda, n)
		} else {
			n.args[i] = c.compile(arg)
		}
	}
	n.apply = c.kernel(e, env)
	return n
}

func (c *call) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	n := count(in, sel)
	if n == 0 {
		c.out.Reset(0)
		return c.out, nil
	}
	for i, arg := range c.args {
		if arg == nil {
			continue
		}
		var err error
		if c.values[i], err = arg.eval(in, sel); err != nil {
			// Spark does not evaluate an argument on rows where one before it is NULL.
			if !c.fn.Strict || !c.findNulls(c.values[:i], n) {
				return nil, err
			}
			return c.withoutNulls(in, sel, true)
		}
	}
	hasNulls := c.fn.Strict && c.findNulls(c.values, n)
	if hasNulls && !c.fn.Cheap {
		return c.withoutNulls(in, sel, false)
	}
	c.in, c.rows = in, sel
	err := c.run(c.out, c.values, n)
	switch {
	case hasNulls && err != nil:
		return c.withoutNulls(in, sel, false)
	case hasNulls:
		addNulls(c.out, c.nulls)
	}
	return c.out, c.pos.Locate(err)
}

// findNulls marks in c.nulls the rows where any of the values is NULL, and reports whether there are any.
func (c *call) findNulls(values []*vector.Vector, n int) bool {
	c.nulls = c.nulls[:0]
	for _, v := range values {
		switch {
		case v == nil || v.Nulls == nil:
		case len(c.nulls) == 0:
			c.nulls = append(c.nulls, v.Nulls[:n]...)
		default:
			union(c.nulls, v.Nulls)
		}
	}
	return slices.Contains(c.nulls, true)
}

// withoutNulls computes the rows that c.nulls does not mark, from the arguments
// at hand or, if again is set, by evaluating them anew.
func (c *call) withoutNulls(in *vector.Batch, sel []int32, again bool) (*vector.Vector, error) {
	n := len(c.nulls)
	kept := kernel.SelectFlags(c.nulls, false, nil, vector.Resize(c.kept, n))
	c.kept = kept
	if len(kept) == 0 {
		c.out.Reset(n)
		vector.Fill(c.out.NullMask(), true)
		return c.out, nil
	}
	if c.result == nil {
		c.result, c.packed = c.meter.Watch(vector.New(c.out.Type)), make([]*vector.Vector, len(c.args))
	}
	c.inputs = through(sel, append(c.inputs[:0], kept...))
	c.result.Reset(0)
	if again {
		nulls := slices.Clone(c.nulls)
		kept = slices.Clone(kept)
		v, err := c.eval(in, slices.Clone(c.inputs))
		if err != nil {
			return nil, err
		}
		c.out.Expect(int64(len(v.Data)) + v.Reach(0, v.Len))
		whole := vector.New(v.Type)
		whole.AppendRows(v, nil)
		c.result, c.nulls = whole, nulls
	} else if err := c.runOn(in, kept); err != nil {
		return nil, c.pos.Locate(err)
	}
	c.index = vector.Resize(c.index, n)
	clear(c.index)
	for k, i := range kept {
		c.index[i] = int32(k)
	}
	c.out.Gather(c.result, c.index)
	c.out.Const = false
	addNulls(c.out, c.nulls)
	return c.out, nil
}

// runOn runs the kernel on some rows of c.values, into c.result.
func (c *call) runOn(in *vector.Batch, kept []int32) error {
	for i, v := range c.values {
		if v == nil {
			continue
		}
		if c.packed[i] == nil {
			c.packed[i] = c.meter.Watch(vector.New(v.Type))
		}
		c.packed[i].Gather(v, kept)
		c.packed[i].Nulls = nil
	}
	c.in, c.rows = in, c.inputs
	return c.run(c.result, c.packed, len(kept))
}

// addNulls makes the marked rows of v NULL as well.
func addNulls(v *vector.Vector, nulls []bool) {
	switch {
	case nulls == nil:
	case v.Nulls == nil:
		copy(v.NullMask(), nulls)
	default:
		union(v.Nulls, nulls)
	}
}

func union(into, from []bool) {
	from = from[:len(into)]
	for i, flag := range into {
		into[i] = kernel.Bit(flag)|kernel.Bit(from[i]) != 0
	}
}

// closure compiles a lambda to run on a batch of its parameters, followed by the outer columns that it reads.
func (c *compiler) closure(lambda *expr.Lambda, owner *call) expr.Closure {
	input := slices.Clone(lambda.Params)
	var captured []int
	for _, id := range slices.Sorted(maps.Keys(expr.Free(lambda))) {
		if i, ok := c.place(id); ok {
			captured, input = append(captured, i), append(input, c.input[i])
		}
	}
	body, batch := newCompiler(input, c.unit).compile(lambda.Body), vector.NewBatch(expr.Types(input))
	for _, col := range batch.Cols {
		c.meter.Watch(col)
	}
	var outer []int32
	return func(params []*vector.Vector, rows []int32) (*vector.Vector, error) {
		if err := c.task.Checkpoint(); err != nil {
			return nil, err
		}
		batch.Len = len(rows)
		copy(batch.Cols[:len(lambda.Params)], params)
		if len(captured) > 0 {
			outer = vector.Resize(outer, len(rows))
			copy(outer, rows)
			through(owner.rows, outer)
		}
		for k, i := range captured {
			batch.Cols[len(lambda.Params)+k].Gather(owner.in.Cols[i], outer)
		}
		return body.eval(batch, nil)
	}
}
