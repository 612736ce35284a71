package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// removeSorts drops a sort whose order nothing above it can see, and keys that decide nothing.
//
//	Aggregate [sum(a)] (Sort [b] (t))  =>  Aggregate [sum(a)] (t)
func removeSorts(_ *optimizer, p logical.Plan) logical.Plan { return dropSorts(p, true) }

func dropSorts(p logical.Plan, orderSeen bool) logical.Plan {
	switch n := p.(type) {
	case *logical.Sort:
		var seen expr.Numbering
		keys, _ := partition(n.Keys, func(k expr.SortKey) bool {
			_, isNew := seen.Add(k.Expr)
			return isNew && !isLiteral(k.Expr)
		})
		if n.Top == 0 && !orderSeen || len(keys) == 0 {
			return dropSorts(n.Input, orderSeen || n.Top > 0)
		}
		if len(keys) < len(n.Keys) {
			p = &logical.Sort{Input: n.Input, Keys: keys, Local: n.Local, Top: n.Top}
		}
		orderSeen = n.Local || hasVolatile(n)
	case *logical.Aggregate:
		orderSeen = hasVolatile(n) || slices.ContainsFunc(n.Aggregates, func(a expr.Named) bool { return a.Expr.(*expr.Aggregate).Fn.Ordered })
	case *logical.Join:
		// A join that stands for a subquery leaves the outer query's order alone.
		orderSeen = orderSeen && (asksExistence(n.Type) || keepsEachLeftRowOnce(n) || exactlyOneRow(n.Right))
		left, right := dropSorts(n.Left, orderSeen), dropSorts(n.Right, false)
		if left == n.Left && right == n.Right {
			return p
		}
		return rejoin(n, left, right, n.Condition)
	case *logical.Project, *logical.Extend, *logical.Filter, *logical.Generate, *logical.Expand, *logical.Union:
		orderSeen = orderSeen || hasVolatile(p)
	default:
		orderSeen = true
	}
	return logical.MapChildren(p, func(input logical.Plan) logical.Plan { return dropSorts(input, orderSeen) })
}
