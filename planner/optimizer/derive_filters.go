package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// deriveFiltersFromOr gives each table of a join what an OR over several implies for it alone.
//
//	Join on (l.a = 1 AND r.b = 2) OR (l.a = 3 AND r.b = 4)
//	=>  the same, AND (l.a = 1 OR l.a = 3) AND (r.b = 2 OR r.b = 4)
func deriveFiltersFromOr(_ *optimizer, j *logical.Join) logical.Plan {
	ors, _ := partition(expr.Conjuncts(j.Condition), func(e expr.Expr) bool { _, ok := e.(*expr.Or); return ok })
	if len(ors) == 0 || expr.IsVolatile(j.Condition) {
		return j
	}
	derive := func(input logical.Plan, side logical.Side) logical.Plan {
		if !takesCondition(j.Type, side) {
			return input
		}
		var derived []expr.Expr
		visible := outputs(input)
		logical.Walk(input, func(p logical.Plan) bool {
			if inner, ok := p.(*logical.Join); ok && inner.Type == logical.Inner {
				return true
			}
			columns := expr.SetOf(among(p.Output(), visible))
			for _, or := range ors {
				derived = append(derived, implied(or, columns))
			}
			return false
		})
		return filter(input, derived...)
	}
	left, right := derive(j.Left, logical.Left), derive(j.Right, logical.Right)
	if left == j.Left && right == j.Right {
		return j
	}
	return rejoin(j, left, right, j.Condition)
}

// implied returns a harmless condition on the columns that is true whenever e is, or nil.
func implied(e expr.Expr, columns expr.Set) expr.Expr {
	switch n := e.(type) {
	case *expr.And:
		return expr.AllOf(mapped(n.Args, func(term expr.Expr) expr.Expr { return implied(term, columns) })...)
	case *expr.Or:
		terms := make([]expr.Expr, len(n.Args))
		for i, term := range n.Args {
			if terms[i] = implied(term, columns); terms[i] == nil {
				return nil
			}
		}
		return expr.AnyOf(terms...)
	}
	if reads(e, columns) && readsOnly(e, columns) && harmless(e) {
		return e
	}
	return nil
}
