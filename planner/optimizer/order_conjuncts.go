package optimizer

import (
	"cmp"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// orderConjuncts tests first what drops the most rows for the least work. A
// conjunct that can fail stays behind all those that were before it.
//
//	Filter s LIKE '%x%' AND a = 1  =>  Filter a = 1 AND s LIKE '%x%'
func orderConjuncts(o *optimizer, f *logical.Filter) logical.Plan {
	conjuncts := expr.Conjuncts(f.Condition)
	if _, scans := f.Input.(*logical.Scan); !scans || len(conjuncts) < 2 || expr.IsVolatile(f.Condition) {
		return f
	}
	ranks, worst := make(map[expr.Expr]float64, len(conjuncts)), 0.0
	// The two ends of a range drop more together than either does alone.
	single := func(e expr.Expr) (expr.ID, bool) {
		c, ok := e.(*expr.Compare)
		if !ok || !isColumn(c.Left) || !isLiteral(c.Right) {
			return 0, false
		}
		return c.Left.(*expr.Column).ID, true
	}
	bounds := map[expr.ID][]expr.Expr{}
	for _, c := range conjuncts {
		if id, ok := single(c); ok && len(bounds[id]) < 2 {
			bounds[id] = append(bounds[id], c)
		}
	}
	for _, c := range conjuncts {
		together := c
		if id, ok := single(c); ok {
			together = expr.AllOf(bounds[id]...)
		}
		ranks[c] = work(c) / max(1-o.sizes.Selectivity(together, f.Input), 0.01)
		if worst = max(worst, ranks[c]); expr.CanFail(c) {
			ranks[c] = worst
		}
	}
	ordered := slices.SortedStableFunc(slices.Values(conjuncts), func(a, b expr.Expr) int { return cmp.Compare(ranks[a], ranks[b]) })
	if slices.Equal(ordered, conjuncts) {
		return f
	}
	return filter(f.Input, ordered...)
}

// work is the rough cost of e for a row, where comparing a number with a literal is 2.
func work(e expr.Expr) float64 {
	total := 0.0
	expr.Walk(e, func(e expr.Expr) bool {
		switch n := e.(type) {
		case *expr.Literal:
		case *expr.Column:
			if total++; !vector.LayoutOf(n.T).IsFixed() {
				total++
			}
		case *expr.Call:
			if total += 2; !n.Fn.Cheap {
				total += 8
			}
		default:
			total++
		}
		return true
	})
	return total
}
