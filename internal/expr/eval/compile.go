package eval

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

type compiler struct {
	*unit
	input    []*expr.Column
	places   map[expr.ID]int // nil until find has been called often
	searches int
	used     []int
	isUsed   []bool
	plain    bool // It makes no dictionary nodes, as inside one.
}

func newCompiler(input []*expr.Column, u *unit) *compiler {
	return &compiler{unit: u, input: input, isUsed: make([]bool, len(input))}
}

// find returns the index of an input column. The first few are searched for, which is quicker than to index them all.
func (c *compiler) find(id expr.ID) (int, bool) {
	const worthIndexing = 16
	if c.searches++; c.places == nil && c.searches < worthIndexing {
		i := slices.IndexFunc(c.input, func(col *expr.Column) bool { return col.ID == id })
		return i, i >= 0
	}
	if c.places == nil {
		c.places = make(map[expr.ID]int, len(c.input))
		for i, col := range slices.Backward(c.input) {
			c.places[col.ID] = i
		}
	}
	i, ok := c.places[id]
	return i, ok
}

// place returns the index of an input column, and notes that it is read.
func (c *compiler) place(id expr.ID) (int, bool) {
	i, ok := c.find(id)
	if ok && !c.isUsed[i] {
		c.used, c.isUsed[i] = append(c.used, i), true
	}
	return i, ok
}

func (c *compiler) compile(e expr.Expr) node {
	c.charge(nodeBytes)
	if d := c.onDictionary(e); d != nil {
		return d
	}
	switch e := e.(type) {
	case *expr.Column:
		if i, ok := c.place(e.ID); ok {
			return &column{index: i, unit: c.unit}
		}
	case *expr.Literal:
		return &literal{value: e.Value, out: c.output(e)}
	case *expr.Call:
		return c.call(e)
	case *expr.Case:
		return c.caseWhen(e)
	case *expr.Coalesce:
		return &coalesce{args: c.compileAll(e.Args), merger: merger{out: c.output(e)}}
	case *expr.Try:
		return &try{arg: c.compile(e.Arg), out: c.output(e)}
	case *expr.Compare:
		return &compare{op: e.Op, left: c.compile(e.Left), right: c.compile(e.Right), out: c.flags()}
	case *expr.And:
		return &connective{args: c.compileAll(e.Args), decisive: false, out: c.flags()}
	case *expr.Or:
		return &connective{args: c.compileAll(e.Args), decisive: true, out: c.flags()}
	case *expr.Not:
		return &not{arg: c.compile(e.Arg), out: c.flags()}
	case *expr.IsNull:
		return &isNull{arg: c.compile(e.Arg), out: c.flags()}
	case *expr.In:
		return c.in(e)
	}
	return broken{types.Errorf("INTERNAL_ERROR", "the plan evaluates %s where it is not available", e)}
}

// output returns a vector for the values of e.
func (c *compiler) output(e expr.Expr) *vector.Vector { return c.newVector(e.Type()) }

func (c *compiler) compileAll(list []expr.Expr) []node {
	nodes := make([]node, len(list))
	for i, e := range list {
		nodes[i] = c.compile(e)
	}
	return nodes
}

func (c *compiler) test(e expr.Expr) test {
	if d := c.onDictionary(e); d != nil {
		return d
	}
	switch e := e.(type) {
	case *expr.And:
		return c.allOf(e.Args)
	case *expr.Or:
		t := &anyOf{}
		for _, arg := range e.Args {
			t.args = append(t.args, c.test(arg))
		}
		return t
	case *expr.Compare:
		if r, ok := RangeOf(e); ok {
			return &inRange{arg: c.compile(r.Arg), lo: r.Min, hi: r.Max}
		}
	}
	n := c.compile(e)
	if t, ok := n.(test); ok {
		return t
	}
	return &isTrue{arg: n}
}

func (c *compiler) flags() *vector.Vector { return c.newVector(types.BooleanType) }

// broken reports a fault in the planner as the query's error.
type broken struct{ err error }

func (b broken) eval(*vector.Batch, []int32) (*vector.Vector, error) { return nil, b.err }

type column struct {
	index int
	unit  *unit
	out   *vector.Vector // made when first needed, as a struct may have thousands of fields
}

func (c *column) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	v := in.Cols[c.index]
	if sel == nil && v.Dict == nil {
		return v, nil
	}
	if c.out == nil {
		c.out = c.unit.newVector(v.Type)
	}
	c.out.Gather(v, sel)
	return c.out, nil
}

func (c *column) encoded(in *vector.Batch) *vector.Vector { return in.Cols[c.index] }

// inPlace returns n's value for all the batch's rows if that costs nothing, and otherwise nil.
func inPlace(n node, in *vector.Batch) *vector.Vector {
	switch n := n.(type) {
	case *column:
		if v := in.Cols[n.index]; v.Dict == nil {
			return v
		}
	case *literal:
		return n.repeated(in.Len)
	}
	return nil
}

type literal struct{ value, out *vector.Vector }

func (l *literal) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	return l.repeated(count(in, sel)), nil
}

func (l *literal) repeated(n int) *vector.Vector {
	if l.out.Len != n {
		l.out.Repeat(l.value, 0, n)
	}
	return l.out
}
