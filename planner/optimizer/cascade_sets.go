package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// cascadeSets computes each grouping set from the smallest set that has all its keys, where there are many groups.
// Late, expand and early are what aggregateBeforeExpand has made. It returns nil if that is as good.
//
//	Aggregate by [a, b, set] [merge_sum(s)] (Expand [a, b, 0, s], [a, NULL, 1, s] (early))
//	=>  Union (Project [a, b, 0, finish_sum(s)] (early), Project [a, NULL, 1, finish_sum(s)] (Aggregate by [a] (early)))
//
// The copies of a set are found by [Repeated], and run once. It would be wrong if two sets could give the same key,
// or if the copies could give different rows.
func (o *optimizer) cascadeSets(late *logical.Aggregate, expand *logical.Expand, early *logical.Aggregate) logical.Plan {
	const leastSets, mostSets, leastGroups = 3, 16, 50_000
	sets := len(expand.Rows)
	if sets < leastSets || sets > mostSets || o.sizes.Rows(early) < leastGroups ||
		!all(late.Aggregates, hasSmallState) || !keepsSetsApart(late, expand) || !canRunOnce(early) ||
		!o.afford(sets*logical.Bytes(early)) {
		return nil
	}
	keysOf := func(row []expr.Expr) []*expr.Column { return among(expr.Columns(early.Keys), expr.Free(row...)) }
	rows := slices.Clone(expand.Rows)
	slices.SortStableFunc(rows, func(a, b []expr.Expr) int { return len(keysOf(b)) - len(keysOf(a)) })

	union, made := &logical.Union{Columns: mapped(late.Output(), (*expr.Column).Fresh)}, []*logical.Aggregate{early}
	for _, row := range rows {
		set := o.coarsen(made, keysOf(row), late)
		made = append(made, set)
		inRow := pairing(expand.Columns, row)
		values := substituteAll(expr.Exprs(late.Keys), inRow)
		for i, item := range late.Aggregates {
			values = append(values, finished(item.Expr.(*expr.Aggregate), set.Aggregates[i].Column))
		}
		items := mapped(values, func(e expr.Expr) expr.Named { return expr.As(e, "value") })
		union.Inputs = append(union.Inputs, logical.Clone(&logical.Project{Input: set, Items: items}))
	}
	return &logical.Project{Input: union, Items: naming(late.Output(), union.Columns)}
}

// coarsen returns the states of late's aggregates by the keys, from the smallest of the sets that has them all.
func (o *optimizer) coarsen(made []*logical.Aggregate, keys []*expr.Column, late *logical.Aggregate) *logical.Aggregate {
	parent := made[0]
	for _, set := range made {
		if expr.SetOf(keys).Within(expr.SetOf(expr.Columns(set.Keys))) && o.sizes.Rows(set) <= o.sizes.Rows(parent) {
			parent = set
		}
	}
	if len(keys) == len(parent.Keys) && len(keys) > 0 && parent.Keys[0].IsKept() {
		return parent
	}
	set := &logical.Aggregate{Input: parent, Keys: expr.Keep(keys...)}
	if len(keys) == 0 { // Without a key there would be a row even for no input.
		set.Keys = []expr.Named{expr.As(expr.Int(0), "all")}
	}
	for i, item := range late.Aggregates {
		merge := *item.Expr.(*expr.Aggregate)
		merge.Args = []expr.Expr{parent.Aggregates[i].Column}
		state, _ := twoPhases(expr.Named{Column: item.Column, Expr: &merge})
		set.Aggregates = append(set.Aggregates, state)
	}
	return set
}

// keepsSetsApart reports whether each key of late is a column of expand that is a literal or passed on in every row,
// and one of them is another literal in each.
func keepsSetsApart(late *logical.Aggregate, expand *logical.Expand) bool {
	apart := false
	for _, key := range late.Keys {
		at := expr.Index(expand.Columns, key.Expr)
		if at < 0 {
			return false
		}
		values := mapped(expand.Rows, func(row []expr.Expr) expr.Expr { return row[at] })
		if !all(values, func(e expr.Expr) bool { return isLiteral(e) || isColumn(e) }) {
			return false
		}
		unique := key.Column.T.IsIntegral() && all(values, isLiteral)
		for i, value := range values {
			unique = unique && expr.Index(values, value) == i
		}
		apart = apart || unique
	}
	return apart
}

// canRunOnce reports whether [Repeated] would find copies of p to be the same.
func canRunOnce(p logical.Plan) bool {
	readsAnew := func(p logical.Plan) bool {
		scan, ok := p.(*logical.Scan)
		return ok && !scan.Snapshot.Repeatable()
	}
	return !anyNode(p, readsAnew) && samePlan(p, logical.Clone(p), map[expr.ID]expr.Expr{})
}
