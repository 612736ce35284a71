package optimizer

import "github.com/gosql-engine/gosql/internal/expr"

// factorOr takes out of an OR what all its terms ask, which is often a join's key.
//
//	(a = b AND p) OR (a = b AND q)  =>  a = b AND (p OR q)
func factorOr(_ *optimizer, e expr.Expr) expr.Expr {
	or, ok := e.(*expr.Or)
	if !ok {
		return e
	}
	first := expr.Conjuncts(or.Args[0])
	common := first
	for _, term := range or.Args[1:] {
		if common, _ = partition(common, expr.NewNumbering(expr.Conjuncts(term)...).Has); len(common) == 0 {
			return e
		}
	}
	if expr.IsVolatile(e) {
		return e
	}
	// A factor that can fail must not get ahead of a term that guarded it.
	var factors expr.Numbering
	for _, factor := range common {
		if !expr.CanFail(factor) || first[len(factors.List)] == factor {
			factors.Add(factor)
		}
	}
	if len(factors.List) == 0 {
		return e
	}
	rests := make([]expr.Expr, len(or.Args))
	for i, term := range or.Args {
		_, rest := partition(expr.Conjuncts(term), factors.Has)
		if len(rest) == 0 {
			return expr.AllOf(factors.List...)
		}
		rests[i] = expr.AllOf(rest...)
	}
	return expr.AllOf(append(factors.List, expr.AnyOf(rests...))...)
}
