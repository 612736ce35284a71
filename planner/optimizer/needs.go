package optimizer

import (
	"strconv"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// needs says which parts of each column a plan looks at. Whatever it does not understand needs all of its operands.
type needs map[expr.ID]format.Mask

// needsOf returns the needs of a plan whose whole output is wanted.
func needsOf(p logical.Plan) needs {
	n := needs{}
	n.readAll(expr.List(p.Output())...)
	logical.Walk(p, func(p logical.Plan) bool {
		n.visit(p)
		return true
	})
	return n
}

// of returns what is needed of a column so far, and of one that nothing reads, as little as can be.
func (n needs) of(c *expr.Column) format.Mask {
	if mask, ok := n[c.ID]; ok {
		return mask
	}
	return format.Mask{}
}

// ofEach returns the mask of a value whose fields become the columns.
func (n needs) ofEach(columns []*expr.Column) format.Mask {
	mask := format.Mask{}
	for i, c := range columns {
		if kid, ok := n[c.ID]; ok {
			mask[i] = kid
		}
	}
	return mask
}

// visit adds what a node needs of its inputs. The nodes above it have been visited.
func (n needs) visit(p logical.Plan) {
	switch p := p.(type) {
	case *logical.Project:
		for _, item := range p.Items {
			if !item.IsKept() {
				n.read(item.Expr, n.of(item.Column))
			}
		}
	case *logical.Generate:
		columns := p.Columns
		if p.Generator.Position {
			columns = columns[1:]
		}
		if p.Generator.Spread {
			n.read(p.Generator.Arg, format.Mask{0: n.ofEach(columns)})
		} else {
			n.read(p.Generator.Arg, n.ofEach(columns))
		}
	case *logical.Union:
		for _, input := range p.Inputs {
			for i, c := range input.Output() {
				n.read(c, n.of(p.Columns[i]))
			}
		}
	case *logical.Recursive:
		n.readAll(expr.List(p.Anchor.Output())...)
		n.readAll(expr.List(p.Step.Output())...)
	default:
		n.readAll(logical.Exprs(p)...)
	}
}

func (n needs) readAll(list ...expr.Expr) {
	for _, e := range list {
		n.read(e, nil)
	}
}

// read adds what is needed to compute the parts of e that a mask names.
func (n needs) read(e expr.Expr, mask format.Mask) {
	switch e := e.(type) {
	case *expr.Column:
		n[e.ID] = n.of(e).Add(mask)
	case *expr.IsNull:
		n.read(e.Arg, format.Mask{})
	case *expr.Call:
		if !n.readAccess(e, mask) && !n.readLambdaCall(e, mask) {
			n.readAll(e.Args...)
		}
	default:
		n.readAll(e.Children()...)
	}
}

// fieldIndex returns which field e takes from a struct, or from each struct of an array.
func fieldIndex(e expr.Expr) (index int, ok bool) {
	call, ok := e.(*expr.Call)
	if !ok || call.Fn.Name != "field" || !call.Fn.Borrows {
		return 0, false
	}
	index, err := strconv.Atoi(call.Fn.Key)
	return index, err == nil
}

// elementMask returns what the mask of an array needs of its elements.
func elementMask(array format.Mask) format.Mask {
	if element, needed := array.Kid(0); needed {
		return element
	}
	return format.Mask{}
}

// readAccess is read for the functions that pick from a nested value. It reports whether the call is one.
func (n needs) readAccess(call *expr.Call, mask format.Mask) bool {
	if !call.Fn.Borrows || len(call.Args) == 0 { // A user's function may have any name, but never borrows.
		return false
	}
	isArray := call.Args[0].Type().Kind() == types.KindArray
	index, isField := fieldIndex(call)
	switch name := call.Fn.Name; {
	case isField && isArray:
		mask = format.Mask{0: {index: elementMask(mask)}}
	case isField:
		mask = format.Mask{index: mask}
	case name == "size" || name == "array_size":
		mask = format.Mask{}
	case isArray && (name == "subscript" || name == "get" || name == "element_at" || name == "try_element_at"):
		mask = format.Mask{0: mask}
	default:
		return false
	}
	n.read(call.Args[0], mask)
	n.readAll(call.Args[1:]...)
	return true
}

// readLambdaCall is read for the functions that show an array's elements only to a lambda, or hand them on.
func (n needs) readLambdaCall(call *expr.Call, mask format.Mask) bool {
	at, param := 1, 0
	switch call.Fn.Name {
	case "transform", "exists", "forall":
		mask = format.Mask{}
	case "filter":
	case "aggregate":
		at, param, mask = 2, 1, format.Mask{}
	default:
		return false
	}
	if at >= len(call.Args) {
		return false
	}
	lambda, ok := call.Args[at].(*expr.Lambda)
	if !ok {
		return false
	}
	n.readAll(call.Args[1:]...)
	n.read(call.Args[0], n.ofEach(lambda.Params[param:param+1]))
	n.read(call.Args[0], mask)
	return true
}
