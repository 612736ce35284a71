package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// aggregateBeforeExpand groups by all the keys of ROLLUP, CUBE or GROUPING SETS
// first, so that groups rather than rows are repeated for each set.
//
//	Aggregate by [k, set] [sum(x)] (Expand (t))
//	=>  Aggregate by [k, set] [merge_sum(s)] (Expand (Aggregate by [k] [partial_sum(x) AS s] (t)))
func aggregateBeforeExpand(o *optimizer, a *logical.Aggregate) logical.Plan {
	input, having := withoutKeyFilter(a)
	e, ok := input.(*logical.Expand)
	if !ok || len(e.Rows) < 2 || hasVolatile(a) || hasVolatile(e) || !all(a.Aggregates, hasTwoPhases) {
		return a
	}
	by, constant := sameInEveryRow(e)
	if !all(a.Aggregates, func(item expr.Named) bool { return readsOnly(item.Expr, constant) }) {
		return a
	}
	places := pruner{used: expr.Free(expr.Exprs(a.Keys)...)}.places(e.Columns)
	rows := mapped(e.Rows, func(row []expr.Expr) []expr.Expr { return pick(row, places) })
	keys := expr.Keep(among(e.Input.Output(), expr.Free(slices.Concat(rows...)...))...)
	if len(keys) == 0 || !all(keys, isPlainKey) || uniqueOn(e.Input, expr.SetOf(expr.Columns(keys))) || o.sizes.Rows(e.Input) < worthwhileRows {
		return a
	}
	early := &logical.Aggregate{Input: e.Input, Keys: keys}
	expand := &logical.Expand{Input: early, Columns: pick(e.Columns, places), Rows: rows}
	late := &logical.Aggregate{Input: filter(expand, having), Keys: a.Keys}
	for _, item := range a.Aggregates {
		partial, merge := twoPhases(item)
		state := partial.Column.Fresh()
		early.Aggregates = append(early.Aggregates, expr.Named{Column: state, Expr: expr.Substitute(partial.Expr, by)})
		expand.Columns, late.Aggregates = append(expand.Columns, partial.Column), append(late.Aggregates, merge)
		for i := range rows {
			rows[i] = append(rows[i], state)
		}
	}
	if having != nil {
		return late
	}
	if cascade := o.cascadeSets(late, expand, early); cascade != nil {
		return cascade
	}
	return late
}

// withoutKeyFilter returns a's input, or what lies under it if it is a filter that may be applied to groups instead,
// as one from HAVING can. It also returns the filter's condition.
func withoutKeyFilter(a *logical.Aggregate) (logical.Plan, expr.Expr) {
	f, ok := a.Input.(*logical.Filter)
	if !ok || hasVolatile(f) || !readsOnly(f.Condition, expr.Free(expr.Exprs(a.Keys)...)) ||
		!all(expr.Exprs(a.Aggregates), harmless) {
		return a.Input, nil
	}
	return f.Input, f.Condition
}
