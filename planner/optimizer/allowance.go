package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// A rule that copies or moves a part of the plan can take time and memory out of all proportion: each of n
// filters may pass n projections, and grow at each. So a rewrite that only makes the query faster asks afford
// first, and one that the query cannot do without calls spend.

const (
	// allowance is the bytes that the costly rewrites of one query may copy.
	allowance = 32 << 20
	// trifle is the cost of a rewrite that is always made, so that one vast part of a query does not slow the others.
	trifle = 2 << 10
)

// afford reports whether a rewrite that copies so many bytes may be made, and counts them if so.
func (o *optimizer) afford(bytes int) bool {
	if bytes <= trifle {
		return true
	}
	if bytes > allowance-o.copied {
		return false
	}
	o.copied += bytes
	return true
}

// spend counts the bytes of a rewrite that must be made. If they are too many it fails the query, and reports false.
func (o *optimizer) spend(bytes int) bool {
	o.fail(o.budget.Spend(bytes))
	return o.err == nil
}

// copyCost returns the bytes that a rewritten copy of the expressions takes.
func copyCost(list ...expr.Expr) int {
	bytes := 0
	for _, e := range list {
		expr.Walk(e, func(e expr.Expr) bool {
			if isColumn(e) || isLiteral(e) {
				bytes += logical.SlotBytes
			} else {
				bytes += logical.ExprBytes
			}
			return true
		})
	}
	return bytes
}

// moveCost returns the cost of moving conjuncts past a node. One that the move leaves as it is has only been looked at.
func moveCost(before, after []expr.Expr) int {
	bytes := 0
	for i, e := range after {
		if e == before[i] {
			bytes += logical.SlotBytes * nodeCount(e)
		} else {
			bytes += copyCost(e)
		}
	}
	return bytes
}
