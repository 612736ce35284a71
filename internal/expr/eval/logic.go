package eval

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// connective is AND or OR as a value, in three-valued logic.
type connective struct {
	args       []node
	decisive   bool // the value that settles a row: false for AND, true for OR
	open, rows []int32
	out        *vector.Vector
}

func (c *connective) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	n := count(in, sel)
	c.out.Reset(n)
	result := vector.Values[bool](c.out)
	vector.Fill(result, !c.decisive)
	c.open = append(c.open[:0], vector.Sequence(n)...)
	open, rows := c.open, sel
	for _, arg := range c.args {
		if len(open) == 0 {
			break
		}
		v, err := arg.eval(in, rows)
		if err != nil {
			return nil, err
		}
		open = c.settle(open, v)
		if rows = open; sel != nil {
			c.rows = through(sel, append(c.rows[:0], open...))
			rows = c.rows
		}
	}
	return c.out, nil
}

// settle takes in an argument's values for the open rows, and returns those that stay open.
func (c *connective) settle(open []int32, v *vector.Vector) []int32 {
	result, flags, decisive, still := vector.Values[bool](c.out), vector.Values[bool](v), c.decisive, 0
	switch plain := v.Nulls == nil && c.out.Nulls == nil; {
	case plain && len(open) == len(result):
		copy(result, flags)
		return kernel.SelectFlags(flags, !decisive, nil, open)
	case plain:
		for k, flag := range flags {
			result[open[k]], open[still] = flag, open[k]
			still += kernel.Bit(flag != decisive)
		}
		return open[:still]
	}
	nulls := c.out.NullMask()
	for k, flag := range flags {
		i, null := open[k], kernel.Bit(v.IsNull(k))
		stays := null | kernel.Bit(flag != decisive)
		nulls[i] = null|kernel.Bit(nulls[i])&stays != 0
		result[i], open[still] = (stays == 0) == decisive, i
		still += stays
	}
	return open[:still]
}

// allOf is AND as a test: each part narrows the selection.
type allOf struct{ args []test }

// allOf compiles a conjunction. Neighbours that bound the same integer become one range test.
func (c *compiler) allOf(terms []expr.Expr) test {
	t := &allOf{}
	for i := 0; i < len(terms); i++ {
		r, ok := RangeOf(terms[i])
		if !ok {
			t.args = append(t.args, c.test(terms[i]))
			continue
		}
		for ; i+1 < len(terms); i++ {
			next, ok := RangeOf(terms[i+1])
			if !ok || !expr.Equal(next.Arg, r.Arg) {
				break
			}
			r.Min, r.Max = max(r.Min, next.Min), min(r.Max, next.Max)
		}
		t.args = append(t.args, &inRange{arg: c.compile(r.Arg), lo: r.Min, hi: r.Max})
	}
	return t
}

func (t *allOf) filter(in *vector.Batch, sel []int32) (_ []int32, err error) {
	for _, arg := range t.args {
		if sel, err = arg.filter(in, sel); err != nil || len(sel) == 0 {
			break
		}
	}
	return sel, err
}

// anyOf is OR as a test: each part sees the rows that none before it passed.
type anyOf struct {
	args       []test
	open, rows []int32
}

func (t *anyOf) filter(in *vector.Batch, sel []int32) ([]int32, error) {
	all := live(in, sel)
	t.open, t.rows = vector.Resize(t.open, len(all)), vector.Resize(t.rows, len(all))
	open := all
	for _, arg := range t.args {
		passed, err := arg.filter(in, open)
		if err != nil {
			return nil, err
		}
		if len(passed) == len(open) {
			return all, nil
		}
		if len(passed) > 0 {
			open = kernel.Except(open, passed, t.open)
		}
	}
	return kernel.Except(all, open, t.rows), nil
}

// isTrue makes a test of any boolean expression.
type isTrue struct {
	arg  node
	rows []int32
}

func (t *isTrue) filter(in *vector.Batch, sel []int32) ([]int32, error) {
	v, err := t.arg.eval(in, sel)
	if err != nil {
		return nil, err
	}
	t.rows = kernel.SelectFlags(vector.Values[bool](v), true, nil, vector.Resize(t.rows, v.Len))
	return through(sel, kernel.DropNulls(v, t.rows)), nil
}

type not struct {
	arg node
	out *vector.Vector
}

func (n *not) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	v, err := n.arg.eval(in, sel)
	if err != nil {
		return nil, err
	}
	n.out.Reset(v.Len)
	result := vector.Values[bool](n.out)
	for i, flag := range vector.Values[bool](v) {
		result[i] = !flag
	}
	addNulls(n.out, v.Nulls)
	return n.out, nil
}

type isNull struct {
	arg node
	out *vector.Vector
}

func (n *isNull) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	n.out.Reset(count(in, sel))
	result := vector.Values[bool](n.out)
	clear(result)
	if c, ok := n.arg.(*column); ok && in.Cols[c.index].Nulls == nil {
		return n.out, nil
	}
	v, err := n.arg.eval(in, sel)
	if err != nil {
		return nil, err
	}
	copy(result, v.Nulls)
	return n.out, nil
}

// setFlags makes out n booleans that are true at the given rows.
func setFlags(out *vector.Vector, n int, rows []int32) {
	out.Reset(n)
	flags := vector.Values[bool](out)
	clear(flags)
	for _, i := range rows {
		flags[i] = true
	}
}
