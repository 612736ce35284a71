package eval

import (
	"math"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

type compare struct {
	op          expr.CompareOp
	left, right node
	rows        []int32
	out         *vector.Vector
}

func (c *compare) operands(in *vector.Batch, sel []int32) (a, b *vector.Vector, err error) {
	if a, err = c.left.eval(in, sel); err == nil {
		b, err = c.right.eval(in, sel)
	}
	return a, b, err
}

func (c *compare) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	a, b, err := c.operands(in, sel)
	if err != nil {
		return nil, err
	}
	switch {
	case c.op != expr.Same && a.Layout == vector.Int32:
		compareIntegers[int32](c.out, c.op, a, b)
	case c.op != expr.Same && a.Layout == vector.Int64:
		compareIntegers[int64](c.out, c.op, a, b)
	default:
		setFlags(c.out, a.Len, c.choose(a, b, vector.Sequence(a.Len)))
	}
	if c.op != expr.Same {
		addNulls(c.out, a.Nulls)
		addNulls(c.out, b.Nulls)
	}
	return c.out, nil
}

// compareIntegers makes out the flags of a comparison.
func compareIntegers[T vector.Integer](out *vector.Vector, op expr.CompareOp, a, b *vector.Vector) {
	if op == expr.Gt || op == expr.Le {
		a, b = b, a
	}
	out.Reset(a.Len)
	flags, negated := vector.Values[bool](out), op == expr.Ne || op == expr.Le || op == expr.Ge
	xs, ys := vector.Values[T](a)[:len(flags)], vector.Values[T](b)[:len(flags)]
	if op == expr.Eq || op == expr.Ne {
		for i, x := range xs {
			flags[i] = (x == ys[i]) != negated
		}
		return
	}
	for i, x := range xs {
		flags[i] = (x < ys[i]) != negated
	}
}

func (c *compare) filter(in *vector.Batch, sel []int32) ([]int32, error) {
	if a := inPlace(c.left, in); a != nil {
		if b := inPlace(c.right, in); b != nil {
			return c.choose(a, b, live(in, sel)), nil
		}
	}
	a, b, err := c.operands(in, sel)
	if err != nil {
		return nil, err
	}
	return through(sel, c.choose(a, b, vector.Sequence(a.Len))), nil
}

// choose returns the rows of sel for which the comparison is true.
func (c *compare) choose(a, b *vector.Vector, sel []int32) []int32 {
	c.rows = vector.Resize(c.rows, len(sel))
	var rows []int32
	switch c.op {
	case expr.Same:
		return kernel.SelectSame(a, b, vector.Sequence(a.Len), sel, c.rows)
	case expr.Eq, expr.Ne:
		rows = kernel.SelectEqual(a, b, vector.Sequence(a.Len), c.op == expr.Eq, sel, c.rows)
	case expr.Lt, expr.Ge:
		rows = kernel.SelectLess(a, b, c.op == expr.Lt, sel, c.rows)
	case expr.Gt, expr.Le:
		rows = kernel.SelectLess(b, a, c.op == expr.Gt, sel, c.rows)
	}
	return kernel.DropNulls(b, kernel.DropNulls(a, rows))
}

// Range is the predicate Min <= Arg <= Max on an expression of an integer layout.
type Range struct {
	Arg      expr.Expr
	Min, Max int64
}

// RangeOf returns e as a range, if it compares such an expression with a literal.
func RangeOf(e expr.Expr) (Range, bool) {
	arg, op, value, ok := AgainstLiteral(e)
	if !ok || !value.Layout.IsInteger() {
		return Range{}, false
	}
	x, r := value.Int(0), Range{arg, math.MinInt64, math.MaxInt64}
	switch {
	case op == expr.Eq:
		r.Min, r.Max = x, x
	case op == expr.Le:
		r.Max = x
	case op == expr.Ge:
		r.Min = x
	case op == expr.Lt && x > math.MinInt64:
		r.Max = x - 1
	case op == expr.Gt && x < math.MaxInt64:
		r.Min = x + 1
	default:
		return Range{}, false
	}
	return r, true
}

// AgainstLiteral returns e as "arg op value", if it is a comparison with a literal that is not NULL.
func AgainstLiteral(e expr.Expr) (arg expr.Expr, op expr.CompareOp, value *vector.Vector, ok bool) {
	if c, ok := e.(*expr.Compare); ok {
		if l, ok := c.Right.(*expr.Literal); ok && !l.Nullable() {
			return c.Left, c.Op, l.Value, true
		}
		if l, ok := c.Left.(*expr.Literal); ok && !l.Nullable() {
			return c.Right, c.Op.Flip(), l.Value, true
		}
	}
	return nil, 0, nil, false
}

type inRange struct {
	arg    node
	lo, hi int64
	rows   []int32
}

func (t *inRange) filter(in *vector.Batch, sel []int32) ([]int32, error) {
	t.rows = vector.Resize(t.rows, count(in, sel))
	if v := inPlace(t.arg, in); v != nil {
		return kernel.SelectRange(v, t.lo, t.hi, sel, t.rows), nil
	}
	v, err := t.arg.eval(in, sel)
	if err != nil {
		return nil, err
	}
	return through(sel, kernel.SelectRange(v, t.lo, t.hi, nil, t.rows)), nil
}

// inSet is IN with a list of literals.
type inSet struct {
	arg     node
	index   *hashtable.Index
	hasNull bool
	probe   hashtable.Probe
	key     [1]*vector.Vector
	out     *vector.Vector
}

func (c *compiler) in(e *expr.In) node {
	values, value := vector.New(e.Args[0].Type()), e.Args[0]
	var others []expr.Expr
	for _, item := range e.Args[1:] {
		if l, ok := item.(*expr.Literal); ok {
			values.AppendRow(l.Value, 0)
		} else {
			others = append(others, expr.NewCompare(expr.Eq, value, item))
		}
	}
	index, err := hashtable.NewIndex(c.task.Context, []*vector.Vector{values}, []bool{false})
	if err != nil {
		return broken{err}
	}
	var n node = &inSet{arg: c.compile(value), index: index, hasNull: values.Nulls != nil, out: c.flags()}
	if values.Len == 0 {
		n = c.compile(expr.Bool(false))
	}
	if len(others) == 0 {
		return n
	}
	return &connective{args: append([]node{n}, c.compileAll(others)...), decisive: true, out: c.flags()}
}

func (s *inSet) members(in *vector.Batch, sel []int32) (rows []int32, err error) {
	if s.key[0], err = s.arg.eval(in, sel); err == nil {
		rows, _ = s.index.Lookup(&s.probe, s.key[:])
	}
	return rows, err
}

func (s *inSet) filter(in *vector.Batch, sel []int32) ([]int32, error) {
	rows, err := s.members(in, sel)
	return through(sel, rows), err
}

func (s *inSet) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	rows, err := s.members(in, sel)
	if err != nil {
		return nil, err
	}
	setFlags(s.out, s.key[0].Len, rows)
	addNulls(s.out, s.key[0].Nulls)
	if s.hasNull {
		nulls := s.out.NullMask()
		for i, found := range vector.Values[bool](s.out) {
			nulls[i] = !found
		}
	}
	return s.out, nil
}
