package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// simplifyAggregates computes each key and each aggregate once, groups by no
// constant, and drops a DISTINCT that changes nothing.
//
//	Aggregate by [k, k, 1] [sum(a), sum(a), min(DISTINCT a)]  =>  Project (Aggregate by [k] [sum(a), min(a)])
func simplifyAggregates(_ *optimizer, a *logical.Aggregate) logical.Plan {
	if len(a.Aggregates) == 0 && len(a.Keys) > 0 && all(a.Keys, isPlainKey) && uniqueOn(a.Input, outputs(a)) {
		return project(a.Input, a.Output())
	}
	changed := false
	var items []expr.Named
	// share returns the distinct members of the list, and adds an item for every member.
	share := func(list []expr.Named, simplify func(expr.Expr) expr.Expr) (distinct []expr.Named) {
		var seen expr.Numbering
		for _, item := range list {
			e := simplify(item.Expr)
			changed = changed || e != item.Expr
			if isLiteral(e) && len(distinct) > 0 {
				items, changed = append(items, item), true
				continue
			}
			i, isNew := seen.Add(e)
			if changed = changed || !isNew; isNew {
				distinct = append(distinct, expr.Named{Column: item.Column, Expr: e})
			}
			items = append(items, expr.Named{Column: item.Column, Expr: distinct[i].Column})
		}
		return distinct
	}
	keys := share(a.Keys, func(e expr.Expr) expr.Expr { return e })
	aggregates := share(a.Aggregates, simplifyAggregate)
	if !changed {
		return a
	}
	return &logical.Project{Input: &logical.Aggregate{Input: a.Input, Keys: keys, Aggregates: aggregates}, Items: items}
}

// isPlainKey reports whether grouping leaves the key's values as they are, which it does not for -0.0.
func isPlainKey(key expr.Named) bool {
	return key.IsKept() && !key.Column.T.IsFloating() && !key.Column.T.IsNested()
}

func simplifyAggregate(e expr.Expr) expr.Expr {
	a := *e.(*expr.Aggregate)
	switch {
	case a.Distinct && a.Fn.IgnoresDuplicates:
		a.Distinct = false
	case a.Filter != nil && isBool(a.Filter, true):
		a.Filter = nil
	default:
		return e
	}
	return &a
}
