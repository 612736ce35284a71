package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// narrowOuterJoins stops padding a side with NULLs when a condition above drops those rows.
//
//	Filter r.x > 1 (Join left outer)  =>  Filter r.x > 1 (Join inner)
func narrowOuterJoins(_ *optimizer, p logical.Plan) logical.Plan { return narrowBelow(p, nil) }

// narrowBelow narrows the joins of p, of whose rows only those that pass all the conditions matter.
// The list is a stack: a call may write past its end.
func narrowBelow(p logical.Plan, conditions []expr.Expr) logical.Plan {
	switch n := p.(type) {
	case *logical.Join:
		return narrowJoin(n, conditions)
	case *logical.Filter:
		if conditions = append(conditions, n.Condition); expr.IsVolatile(n.Condition) {
			conditions = nil
		}
	case *logical.Project, *logical.Extend:
		if len(conditions) > 0 && hasVolatile(n) {
			conditions = nil
		}
	default:
		conditions = nil
	}
	return logical.MapChildren(p, func(input logical.Plan) logical.Plan { return narrowBelow(input, conditions) })
}

func narrowJoin(j *logical.Join, above []expr.Expr) logical.Plan {
	rejected := func(side logical.Plan) bool {
		if len(above) == 0 {
			return false
		}
		nulls := outputs(side)
		return slices.ContainsFunc(above, func(c expr.Expr) bool { return neverTrue(c, nulls) })
	}
	if j.Type == logical.FullOuter && rejected(j.Left) {
		j = retype(j, logical.LeftOuter)
	}
	switch {
	case j.Type == logical.FullOuter && rejected(j.Right):
		j = retype(j, logical.RightOuter)
	case j.Type == logical.LeftOuter && rejected(j.Right), j.Type == logical.RightOuter && rejected(j.Left):
		j = retype(j, logical.Inner)
	}
	below := func(side logical.Side) []expr.Expr {
		var conditions []expr.Expr
		if takesFilter(j.Type, side) {
			conditions = above
		}
		if takesCondition(j.Type, side) && j.Condition != nil {
			conditions = append(conditions, j.Condition)
		}
		return conditions
	}
	left, right := narrowBelow(j.Left, below(logical.Left)), narrowBelow(j.Right, below(logical.Right))
	if left == j.Left && right == j.Right {
		return j
	}
	return rejoin(j, left, right, j.Condition)
}

// neverTrue reports whether e is FALSE or NULL whenever all the columns are NULL.
func neverTrue(e expr.Expr, nulls expr.Set) bool {
	test := func(e expr.Expr) bool { return neverTrue(e, nulls) }
	switch n := e.(type) {
	case *expr.And:
		return slices.ContainsFunc(n.Args, test)
	case *expr.Or:
		return all(n.Args, test)
	case *expr.Not:
		if isNull, ok := n.Arg.(*expr.IsNull); ok {
			return alwaysNull(isNull.Arg, nulls)
		}
	}
	return alwaysNull(e, nulls)
}

// alwaysNull reports whether e is NULL whenever all the columns are.
func alwaysNull(e expr.Expr, nulls expr.Set) bool {
	test := func(e expr.Expr) bool { return alwaysNull(e, nulls) }
	switch n := e.(type) {
	case *expr.Column:
		return nulls.Has(n.ID)
	case *expr.Literal:
		return n.Nullable()
	case *expr.Call:
		return n.Fn.Strict && slices.ContainsFunc(n.Args, test)
	case *expr.Compare:
		return n.Op != expr.Same && (test(n.Left) || test(n.Right))
	case *expr.In:
		return len(n.Args) > 1 && test(n.Args[0])
	case *expr.Not, *expr.Try, *expr.Coalesce, *expr.And, *expr.Or:
		return all(e.Children(), test)
	case *expr.Case:
		for i := 0; i+1 < len(n.Args); i += 2 {
			if !neverTrue(n.Args[i], nulls) && !test(n.Args[i+1]) {
				return false
			}
		}
		return test(n.Args[len(n.Args)-1])
	}
	return false
}
