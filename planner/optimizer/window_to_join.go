package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// windowToJoin computes the totals of a few large window partitions from a second read of a table. The
// table's rows then need not be shuffled, sorted or held.
//
//	Window [sum(x)] by [k] (Scan)  =>  Join on k <=> k' (Scan, Aggregate by [k'] [sum(x')] (Scan))
//
// It would be wrong if the second read could give other rows than the first: from a snapshot that
// is not repeatable, or under a volatile expression.
func windowToJoin(o *optimizer, w *logical.Window) logical.Plan {
	const leastRows, rowsPerGroup = 100_000, 64
	if !GivesTotals(w) {
		return w
	}
	source := w.Input
	for below, ok := source.(*logical.Window); ok; below, ok = source.(*logical.Window) {
		source = below.Input // It has the same rows.
	}
	if !isFilteredScan(source) || !expr.Free(logical.Exprs(w)...).Within(expr.SetOf(source.Output())) {
		return w
	}
	if rows := o.sizes.Rows(source); rows < max(leastRows, rowsPerGroup*o.sizes.Groups(source, w.PartitionBy)) {
		return w
	}
	if !o.sizes.IsColumnar(scanBelow(source).(*logical.Scan)) { // Text is too slow to read twice.
		return w
	}
	return JoinTotals(w, source, logical.Clone(source))
}

// GivesTotals reports whether each function of a window is an aggregate of the whole partition, in any order.
func GivesTotals(w *logical.Window) bool {
	return len(w.OrderBy) == 0 && !hasVolatile(w) && !slices.ContainsFunc(w.Functions, dependsOnPlace)
}

// JoinTotals returns a window that GivesTotals as a join. Source has its input's rows, with the columns
// that it reads, and the totals are taken from again, which must give the same rows.
func JoinTotals(w *logical.Window, source, again logical.Plan) logical.Plan {
	totals, renamed := &logical.Aggregate{Input: again}, map[expr.ID]expr.Expr{}
	columns := source.Output()
	for i, column := range again.Output() {
		renamed[columns[i].ID] = column
	}
	var same []expr.Expr
	for _, key := range w.PartitionBy {
		group := expr.As(expr.Substitute(key, renamed), "key")
		totals.Keys, same = append(totals.Keys, group), append(same, expr.NewCompare(expr.Same, key, group.Column))
	}
	for _, function := range w.Functions {
		total := expr.Substitute(function.Expr.(*expr.Window).Fn, renamed)
		totals.Aggregates = append(totals.Aggregates, expr.Named{Column: function.Column, Expr: total})
	}
	return project(newJoin(logical.Inner, w.Input, totals, same...), w.Output())
}

// dependsOnPlace reports whether a window function can differ within a partition, or with the order of its rows.
func dependsOnPlace(function expr.Named) bool {
	w := function.Expr.(*expr.Window)
	a, ok := w.Fn.(*expr.Aggregate)
	return !ok || a.Fn.Ordered || !w.Start.Unbounded || !w.End.Unbounded
}
