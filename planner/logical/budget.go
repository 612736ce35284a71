package logical

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/types"
)

// About how many bytes a part of a plan takes on its way from analysis to execution.
const (
	NodeBytes   = 2048 // a relation, with the stack that a walk needs for it
	ColumnBytes = 96   // a column, at each relation that outputs it
	ExprBytes   = 160  // a node of an expression
	SlotBytes   = 16   // an operand that is shared with another expression
)

// Budget bounds the memory that one step of planning takes. A short text can stand for a huge plan, so
// whatever multiplies the parts of a plan spends from it first.
type Budget struct{ spent, limit int64 }

// NewBudget returns a budget of [memory.ForPlanning].
func NewBudget(settings conf.Settings) Budget {
	return Budget{limit: memory.ForPlanning(conf.MemoryLimit.Get(settings))}
}

// Spend counts bytes, and fails if the budget does not have them.
func (b *Budget) Spend(bytes int) error {
	if b.spent += int64(bytes); b.spent <= b.limit {
		return nil
	}
	return types.Errorf("QUERY_TOO_COMPLEX",
		"the query's plan needs more memory than %s allows; set many columns in one step, as with WithColumns, "+
			"or store a part of the query as a table", conf.MemoryLimit.Name)
}

// Spent returns the bytes that have been counted.
func (b *Budget) Spent() int { return int(b.spent) }

// Bytes returns about what a copy of p takes, its subqueries included.
func Bytes(p Plan) int {
	bytes, _ := measure(p)
	return bytes
}

// measure also returns at least the number of p's columns, which asking each node of a long chain would make quadratic.
func measure(p Plan) (bytes, width int) {
	for _, input := range p.Children() {
		below, columns := measure(input)
		bytes, width = bytes+below, width+columns
	}
	switch n := p.(type) {
	case *Filter, *Sort, *Limit, *Repartition, *Join:
	case *Extend:
		width += len(n.Items)
	case *Window:
		width += len(n.Functions)
	case *Generate:
		width += len(n.Columns)
	default:
		width = len(p.Output())
	}
	count := func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Column, *expr.Literal:
			bytes += SlotBytes
		case *Subquery:
			bytes += Bytes(e.Plan)
		default:
			bytes += ExprBytes
		}
		return true
	}
	MapExprs(p, func(e expr.Expr) expr.Expr {
		expr.Walk(e, count)
		return e
	})
	return bytes + NodeBytes + width*ColumnBytes, width
}
