package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// pushPredicates moves each conjunct of a filter or a join as far down as it can go.
//
//	Filter l.a > 1 AND l.k = r.k (Join (l, r))  =>  Join on l.k = r.k (Filter l.a > 1 (l), r)
func pushPredicates(o *optimizer, p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Filter:
		return o.pushFilter(n)
	case *logical.Join:
		return o.pushCondition(n)
	}
	return p
}

// maxInlined is how many nodes a conjunct may grow by as it passes a
// projection. Without a limit, a chain of projections could double it at each.
const maxInlined = 500

// maxRepeated is how many nodes all the conjuncts of a query that are not plain may grow by. Those are computed
// twice for each row, and along a chain of filters and projections each filter would repeat all that lies below it.
const maxRepeated = 1000

// mayInline reports whether a conjunct may pass a projection with these definitions, and counts its growth if so.
func (o *optimizer) mayInline(e expr.Expr, by map[expr.ID]expr.Expr) bool {
	const plainDepth = 3 // as of NOT (a IS NULL)
	nodes := growth(e, by)
	switch {
	case nodes > maxInlined:
		return false
	case nodes == 0 || !deeperThan(e, plainDepth):
		return true
	case o.repeated+nodes > maxRepeated:
		return false
	}
	o.repeated += nodes
	return true
}

func (o *optimizer) pushFilter(f *logical.Filter) logical.Plan {
	// pass moves the conjuncts that are movable below f's input, rewritten by the map.
	pass := func(by map[expr.ID]expr.Expr, movable func(expr.Expr) bool) logical.Plan {
		moved, kept := splitMovable(expr.Conjuncts(f.Condition), true, movable)
		if len(moved) == 0 || hasVolatile(f.Input) {
			return f
		}
		rewritten := substituteAll(moved, by)
		if !o.afford(moveCost(moved, rewritten)) {
			return f
		}
		below := filter(f.Input.Children()[0], rewritten...)
		return filter(withInput(f.Input, below), kept...)
	}
	over := func(columns expr.Set) func(expr.Expr) bool {
		return func(e expr.Expr) bool { return readsOnly(e, columns) }
	}
	switch n := f.Input.(type) {
	case *logical.Filter:
		return mergeFilters(f)
	case *logical.Project:
		by := definitions(n.Items)
		return pass(by, func(e expr.Expr) bool { return o.mayInline(e, by) })
	case *logical.Extend:
		added := expr.SetOf(expr.Columns(n.Items))
		return pass(nil, func(e expr.Expr) bool { return !reads(e, added) })
	case *logical.Aggregate:
		if len(n.Keys) > 0 {
			// A session is not known until its rows have been merged.
			_, keys := partition(n.Keys, func(key expr.Named) bool { return temporal.IsMergedSession(key.Expr) })
			return pass(definitions(keys), over(expr.SetOf(expr.Columns(keys))))
		}
	case *logical.Window:
		keys, _ := partition(n.PartitionBy, isColumn)
		return pass(nil, over(expr.Free(keys...)))
	case *logical.Generate:
		return pass(nil, over(outputs(n.Input)))
	case *logical.Expand:
		by, columns := sameInEveryRow(n)
		return pass(by, over(columns))
	case *logical.Sort:
		if n.Top == 0 {
			return pass(nil, anywhere)
		}
	case *logical.Repartition:
		return pass(nil, anywhere)
	case *logical.Union:
		return o.pushIntoUnion(f, n)
	case *logical.Join:
		return o.pushIntoJoin(f, n)
	}
	return f
}

// mergeFilters makes one filter of f and those just below it, down to the first that is volatile.
func mergeFilters(f *logical.Filter) logical.Plan {
	conditions, input := []expr.Expr{f.Condition}, f.Input
	for {
		below, ok := input.(*logical.Filter)
		if !ok || expr.IsVolatile(below.Condition) {
			break
		}
		conditions, input = append(conditions, below.Condition), below.Input
	}
	if input == f.Input {
		return f
	}
	slices.Reverse(conditions)
	return filter(input, conditions...)
}

func anywhere(expr.Expr) bool { return true }

// splitMovable picks the conjuncts that can move ahead of the others. None
// passes a volatile one and, if guarded, none that can fail passes any.
func splitMovable(conjuncts []expr.Expr, guarded bool, movable func(expr.Expr) bool) (moved, kept []expr.Expr) {
	for i, c := range conjuncts {
		switch {
		case expr.IsVolatile(c):
			return moved, append(kept, conjuncts[i:]...)
		case guarded && len(kept) > 0 && expr.CanFail(c), !movable(c):
			kept = append(kept, c)
		default:
			moved = append(moved, c)
		}
	}
	return moved, kept
}

// growth returns how many nodes substituting would add to e.
func growth(e expr.Expr, by map[expr.ID]expr.Expr) int {
	nodes := 0
	expr.Walk(e, func(e expr.Expr) bool {
		if c, ok := e.(*expr.Column); ok && by[c.ID] != nil {
			nodes += nodeCount(by[c.ID]) - 1
		}
		return true
	})
	return nodes
}

// sameInEveryRow returns the columns that all rows of n compute alike, and how.
func sameInEveryRow(n *logical.Expand) (map[expr.ID]expr.Expr, expr.Set) {
	by, columns := map[expr.ID]expr.Expr{}, expr.Set{}
	for i, c := range n.Columns {
		if len(n.Rows) > 0 && all(n.Rows, func(row []expr.Expr) bool { return expr.Equal(row[i], n.Rows[0][i]) }) {
			by[c.ID] = n.Rows[0][i]
			columns.Add(c.ID)
		}
	}
	return by, columns
}

func (o *optimizer) pushIntoUnion(f *logical.Filter, u *logical.Union) logical.Plan {
	moved, kept := splitMovable(expr.Conjuncts(f.Condition), true, anywhere)
	if len(moved) == 0 || !o.afford(len(u.Inputs)*copyCost(moved...)) {
		return f
	}
	inputs := mapped(u.Inputs, func(input logical.Plan) logical.Plan {
		return filter(input, substituteAll(moved, pairing(u.Columns, input.Output()))...)
	})
	return filter(&logical.Union{Inputs: inputs, Columns: u.Columns}, kept...)
}

// takesFilter reports whether a filter above such a join may be applied to the side instead.
func takesFilter(t logical.JoinType, side logical.Side) bool {
	if side == logical.Left {
		return followsLeft(t)
	}
	return t == logical.Inner || t == logical.RightOuter
}

// takesCondition reports whether a part of such a join's condition may be applied to the side instead.
func takesCondition(t logical.JoinType, side logical.Side) bool {
	if side == logical.Left {
		return t == logical.Inner || t == logical.Semi || t == logical.RightOuter
	}
	return followsLeft(t)
}

func (o *optimizer) pushIntoJoin(f *logical.Filter, j *logical.Join) logical.Plan {
	if expr.IsVolatile(j.Condition) {
		return f
	}
	if j.Type == logical.Inner {
		moved, kept := splitMovable(expr.Conjuncts(f.Condition), true, anywhere)
		if len(moved) == 0 {
			return f
		}
		return filter(o.pushCondition(rejoin(j, j.Left, j.Right, j.Condition, expr.AllOf(moved...))), kept...)
	}
	left, right, kept := o.distribute(j, f.Condition, takesFilter)
	if left == j.Left && right == j.Right {
		return f
	}
	return filter(rejoin(j, left, right, j.Condition), kept...)
}

func (o *optimizer) pushCondition(j *logical.Join) logical.Plan {
	if j.Condition == nil {
		return j
	}
	left, right, kept := o.distribute(j, j.Condition, takesCondition)
	if left == j.Left && right == j.Right {
		return j
	}
	return rejoin(j, left, right, kept...)
}

// distribute filters j's inputs by the conjuncts that read one side alone, and returns the other conjuncts.
func (o *optimizer) distribute(j *logical.Join, condition expr.Expr, takes func(logical.JoinType, logical.Side) bool) (
	left, right logical.Plan, kept []expr.Expr,
) {
	// A column that is neither the right side's nor the mark is the left side's, which may be a long chain of joins.
	rightColumns := expr.Free(condition).Among(j.Right.Output())
	goesLeft := func(e expr.Expr) bool {
		readsMark := j.Mark != nil && expr.Free(e).Has(j.Mark.ID)
		return takes(j.Type, logical.Left) && !reads(e, rightColumns) && !readsMark
	}
	goesRight := func(e expr.Expr) bool { return takes(j.Type, logical.Right) && readsOnly(e, rightColumns) }
	// Spark too moves what can fail below a join. But a scalar subquery, or an
	// IN under OR, is no join there, and does guard the conjuncts after it.
	guarded := keepsLeft(j.Type) || exactlyOneRow(j.Right)
	moved, kept := splitMovable(expr.Conjuncts(condition), guarded, func(e expr.Expr) bool { return goesLeft(e) || goesRight(e) })
	// These move at any cost, since a join that is left without its keys would hardly end.
	const lists = 4 // that hold a conjunct on its way past one join
	o.spend(len(moved) * lists * logical.SlotBytes)
	toLeft, toRight := partition(moved, goesLeft)
	return filter(j.Left, toLeft...), filter(j.Right, toRight...), kept
}
