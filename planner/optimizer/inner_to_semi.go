package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// innerToSemi stops a join from multiplying rows where only their existence counts.
//
//	Aggregate by [l.a] [] (Join inner on l.k = r.k (l, r))  =>  Aggregate by [l.a] [] (Join semi on l.k = r.k (l, r))
func innerToSemi(o *optimizer, p logical.Plan) logical.Plan { return o.dropRepeats(p, nil) }

// dropRepeats rewrites p. If used is not nil, only the set of values of those columns matters.
// It adds to the set, which does no harm to another input, as that has other columns.
func (o *optimizer) dropRepeats(p logical.Plan, used expr.Set) logical.Plan {
	own := func() expr.Set { return expr.Free(logical.Exprs(p)...) }
	switch n := p.(type) {
	case *logical.Aggregate:
		if used = nil; all(n.Aggregates, ignoresRepeats) && !hasVolatile(p) {
			used = own()
		}
	case *logical.Project, *logical.Extend, *logical.Filter:
		if used == nil || hasVolatile(p) {
			used = nil
		} else {
			used.AddAll(own())
		}
	case *logical.Join:
		return o.dropRepeatsOfJoin(n, used)
	default:
		used = nil
	}
	return logical.MapChildren(p, func(input logical.Plan) logical.Plan { return o.dropRepeats(input, used) })
}

func ignoresRepeats(item expr.Named) bool {
	a := item.Expr.(*expr.Aggregate)
	return (a.Distinct || a.Fn.IgnoresDuplicates) && !a.Fn.Ordered
}

func (o *optimizer) dropRepeatsOfJoin(j *logical.Join, used expr.Set) logical.Plan {
	const multiplies = 1.5
	if used != nil && j.Type == logical.Inner && j.Broadcast == logical.Neither && !hasVolatile(j) {
		for _, sides := range [...][2]logical.Plan{{j.Left, j.Right}, {j.Right, j.Left}} {
			semi := newJoin(logical.Semi, sides[0], sides[1], j.Condition)
			if !used.Meets(outputs(semi.Right)) && o.sizes.Rows(j) > multiplies*o.sizes.Rows(semi) {
				j = semi
				break
			}
		}
	}
	var leftUsed, rightUsed expr.Set
	if !hasVolatile(j) {
		if used != nil {
			leftUsed = used
			leftUsed.AddAll(expr.Free(j.Condition, j.Test))
		}
		if asksExistence(j.Type) {
			rightUsed = expr.Free(j.Condition, j.Test)
		} else if j.Type != logical.Single {
			rightUsed = leftUsed
		}
	}
	left, right := o.dropRepeats(j.Left, leftUsed), o.dropRepeats(j.Right, rightUsed)
	if left == j.Left && right == j.Right {
		return j
	}
	return rejoin(j, left, right, j.Condition)
}
