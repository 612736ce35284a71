package analyzer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// maxHeight bounds the relations and expressions that lie one inside the other.
// The parser's limit is lower, so only a chain of DataFrame or Column calls meets it.
const maxHeight = 20_000

// maxNodes bounds the parts of a query's expressions. Each use of a DataFrame counts its own again.
const maxNodes = 4_000_000

// The limits of one type. Each level of struct(a, a) doubles its parts.
const (
	maxTypeDepth = 2000
	maxTypeParts = 200_000
)

// descend counts a level of nesting, which the caller takes off again.
func (p *pass) descend() {
	if p.height++; p.height > maxHeight {
		fail("QUERY_TOO_COMPLEX", "the query nests over %d relations and expressions", maxHeight)
	}
	if p.nodes > maxNodes {
		fail("QUERY_TOO_COMPLEX", "the query's expressions have over %d parts", maxNodes)
	}
}

// expandCellBytes is about what one value of one row of a [logical.Expand] takes, once it is compiled.
const expandCellBytes = 2 * logical.ExprBytes

// spend counts bytes that the plan is about to take.
func (p *pass) spend(bytes int) { check(p.budget.Spend(bytes)) }

// spendOnNode counts a node that outputs so many columns.
func (p *pass) spendOnNode(columns int) { p.spend(logical.NodeBytes + columns*logical.ColumnBytes) }

// spendOnValue counts the vectors that x is evaluated into, one for each part of its type. A column has its own already.
func (p *pass) spendOnValue(x expr.Expr) {
	if _, isColumn := x.(*expr.Column); !isColumn {
		p.spend(p.measure(x.Type()).parts * logical.ExprBytes)
	}
}

// spendOnRepeats counts the parts of x beyond those that its operands have paid for, which are all since before.
// A function may use an operand many times, as a SQL function or WithField does, so nested calls grow exponentially.
func (p *pass) spendOnRepeats(x expr.Expr, before int) {
	parts := p.partsOf(x)
	if parts > maxNodes {
		fail("QUERY_TOO_COMPLEX", "an expression has over %d parts once its functions are written out", maxNodes)
	}
	p.paid++
	if unpaid := parts - (p.paid - before); unpaid > 0 {
		p.paid += unpaid
		p.spend(unpaid * logical.ExprBytes)
	}
}

// partsOf returns the nodes of x, each as often as it is used, or just over maxNodes if they are more.
func (p *pass) partsOf(x expr.Expr) int {
	if parts, ok := p.parts[x]; ok {
		return parts
	}
	parts := 1
	for _, operand := range x.Children() {
		parts = min(parts+p.partsOf(operand), maxNodes+1)
	}
	const worthKeeping = 16
	if parts >= worthKeeping {
		if p.parts == nil {
			p.parts = map[expr.Expr]int{}
		}
		p.parts[x] = parts
	}
	return parts
}

type extent struct{ depth, parts int }

// measure returns the size of a type, and refuses one that is too large.
func (p *pass) measure(t types.DataType) extent {
	if !t.IsNested() {
		return extent{parts: 1}
	}
	size, known := p.extents[t]
	if known {
		return size
	}
	size.parts = 1
	for i := range t.NumFields() {
		field := p.measure(t.Field(i).Type)
		size = extent{max(size.depth, field.depth+1), size.parts + field.parts}
	}
	if size.depth > maxTypeDepth || size.parts > maxTypeParts {
		fail("QUERY_TOO_COMPLEX", "a type may be %d levels deep and have %d parts", maxTypeDepth, maxTypeParts)
	}
	if p.extents == nil {
		p.extents = map[types.DataType]extent{}
	}
	p.extents[t] = size
	return size
}
