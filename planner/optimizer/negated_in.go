package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// negatedAbove reports whether p names the result of an IN subquery that may be unknown, and root negates that result.
//
// Spark makes an unknown IN or NOT IN false, but only after it has put the expressions of aliases into the filters
// above them, and pushed NOT through AND and OR. So WHERE NOT x, for x = (a IN (...)), is a NOT IN there, and drops the
// rows whose outcome is unknown. We do not copy subqueries. Keeping x three-valued drops the same rows, though where
// x itself is shown it is NULL, as the standard has it.
func negatedAbove(root, p logical.Plan) bool {
	mayBeUnknown := func(e expr.Expr) bool { s, _ := existenceTest(e); return s != nil && s.Nullable() }
	results := expr.Set{}
	if n, ok := p.(*logical.Project); ok {
		for _, item := range n.Items {
			if anyOperand(item.Expr, mayBeUnknown) {
				results.Add(item.Column.ID)
			}
		}
	}
	if len(results) == 0 {
		return false
	}
	followResults(root, results)
	negates := func(e expr.Expr) bool { n, ok := e.(*expr.Not); return ok && hasOperandIn(n, results) }
	return anyNode(root, func(p logical.Plan) bool {
		return slices.ContainsFunc(logical.Exprs(p), func(e expr.Expr) bool { return expr.Any(e, negates) })
	})
}

// followResults adds to results the columns that the projections and unions in p make of them.
func followResults(p logical.Plan, results expr.Set) {
	for _, child := range p.Children() {
		followResults(child, results)
	}
	follow := func(items []expr.Named) {
		for _, item := range items {
			if hasOperandIn(item.Expr, results) {
				results.Add(item.Column.ID)
			}
		}
	}
	switch n := p.(type) {
	case *logical.Project:
		follow(n.Items)
	case *logical.Extend:
		follow(n.Items)
	case *logical.Union:
		for _, input := range n.Inputs {
			for i, c := range input.Output() {
				if results.Has(c.ID) {
					results.Add(n.Columns[i].ID)
				}
			}
		}
	}
}

func hasOperandIn(e expr.Expr, columns expr.Set) bool {
	return anyOperand(e, func(e expr.Expr) bool { c, ok := e.(*expr.Column); return ok && columns.Has(c.ID) })
}

// anyOperand reports whether test holds for e or, if e is made of AND, OR and NOT, for one of their operands.
func anyOperand(e expr.Expr, test func(expr.Expr) bool) bool {
	switch e.(type) {
	case *expr.And, *expr.Or, *expr.Not:
		return slices.ContainsFunc(e.Children(), func(operand expr.Expr) bool { return anyOperand(operand, test) })
	}
	return test(e)
}
