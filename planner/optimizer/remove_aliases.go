package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// removeAliases lets a column keep its ID where a node only renames it, so that
// other rules see one column.
//
//	Filter b > 1 (Project [a AS b])  =>  Filter a > 1 (Project [a])
func removeAliases(_ *optimizer, p logical.Plan) logical.Plan {
	sources := map[expr.ID]*expr.Column{}
	rename := func(e expr.Expr) expr.Expr {
		if c, ok := e.(*expr.Column); ok && sources[c.ID] != nil {
			if c.Null {
				return sources[c.ID].OrNull()
			}
			return sources[c.ID]
		}
		return e
	}
	renameAll := func(e expr.Expr) expr.Expr { return expr.Rewrite(e, rename) }
	isAlias := func(item expr.Named) bool {
		return isColumn(item.Expr) && !item.IsKept() && item.Expr.Type() == item.Column.T
	}
	unalias := func(item expr.Named) expr.Named {
		if !isAlias(item) {
			return item
		}
		source := item.Expr.(*expr.Column)
		if sources[item.Column.ID] == nil {
			sources[item.Column.ID] = source
		}
		return expr.Named{Column: source, Expr: source}
	}
	return logical.Rewrite(p, func(p logical.Plan) logical.Plan {
		if len(sources) > 0 {
			p = logical.MapExprs(p, renameAll)
		}
		switch n := p.(type) {
		case *logical.Project:
			if slices.ContainsFunc(n.Items, isAlias) {
				return &logical.Project{Input: n.Input, Items: mapped(n.Items, unalias)}
			}
		case *logical.Aggregate:
			if slices.ContainsFunc(n.Keys, isAlias) {
				return &logical.Aggregate{Input: n.Input, Keys: mapped(n.Keys, unalias), Aggregates: n.Aggregates}
			}
		}
		return p
	})
}
