package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// splitDistinctAggregates runs DISTINCT aggregates that share their arguments
// as two plain aggregations, which combine on the map side.
//
//	Aggregate by [k] [count(DISTINCT a), max(b)]
//	=>  Aggregate by [k] [count(a), merge_max(m)] (Aggregate by [k, a] [partial_max(b) AS m])
func splitDistinctAggregates(_ *optimizer, a *logical.Aggregate) logical.Plan {
	args, ok := sharedDistinctArgs(a)
	if !ok || hasVolatile(a) {
		return a
	}
	inner := &logical.Aggregate{Input: a.Input, Keys: slices.Clip(a.Keys)}
	outer := &logical.Aggregate{Input: inner, Keys: expr.Keep(expr.Columns(a.Keys)...)}
	values := mapped(args, func(arg expr.Expr) expr.Expr {
		if isLiteral(arg) {
			return arg
		}
		i := expr.Index(expr.Exprs(inner.Keys), arg)
		if i < 0 {
			key := expr.As(arg, "distinct")
			if c, ok := arg.(*expr.Column); ok {
				key.Column = c
			}
			i, inner.Keys = len(inner.Keys), append(inner.Keys, key)
		}
		return inner.Keys[i].Column
	})
	for _, item := range a.Aggregates {
		if call := *item.Expr.(*expr.Aggregate); call.Distinct {
			call.Distinct, call.Args = false, values
			item.Expr = &call
		} else if hasTwoPhases(item) {
			var early expr.Named
			early, item = twoPhases(item)
			inner.Aggregates = append(inner.Aggregates, early)
		} else {
			return a
		}
		outer.Aggregates = append(outer.Aggregates, item)
	}
	return outer
}

// sharedDistinctArgs returns the arguments of a's DISTINCT aggregates, if it has some and they all have the same.
func sharedDistinctArgs(a *logical.Aggregate) (args []expr.Expr, ok bool) {
	for _, item := range a.Aggregates {
		if call := item.Expr.(*expr.Aggregate); call.Distinct {
			if call.Filter != nil || call.Fn.Ordered || args != nil && !slices.EqualFunc(args, call.Args, expr.Equal) {
				return nil, false
			}
			args = call.Args
		}
	}
	return args, !all(args, isLiteral)
}
