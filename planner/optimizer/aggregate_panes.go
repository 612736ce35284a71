package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// aggregatePanes first aggregates the stretches of time that sliding windows share, so that groups rather than rows
// are repeated for each window.
//
//	Aggregate by [w, k] [sum(x)] (Generate window(ts) AS w)
//	=>  Aggregate by [w, k] [merge_sum(s)]
//	    (Generate window(start of pane) AS w (Aggregate by [pane, k] [partial_sum(x) AS s]))
//
// It would be wrong if an aggregate or another key read the window, or if the order of a group's rows mattered.
func aggregatePanes(_ *optimizer, a *logical.Aggregate) logical.Plan {
	input := a.Input
	if p, ok := input.(*logical.Project); ok && all(p.Items, expr.Named.IsKept) {
		input = p.Input
	}
	g, ok := input.(*logical.Generate)
	if !ok {
		return a
	}
	windows, time, ok := temporal.WindowsOf(g.Generator)
	if !ok || windows.Tumble() || hasVolatile(a) || !all(a.Aggregates, hasTwoPhases) || !all(a.Aggregates, hasSmallState) {
		return a
	}
	window := g.Columns[0]
	_, others := partition(a.Keys, func(key expr.Named) bool { return key.IsKept() && key.Column.ID == window.ID })
	if expr.Free(expr.Exprs(slices.Concat(others, a.Aggregates))...).Has(window.ID) {
		return a
	}
	panes := numberRows(g.Input, windows.Panes(), time)
	early := &logical.Aggregate{Input: panes.plan, Keys: append(expr.Keep(panes.number), others...)}
	start := collection.Field(panes.window(window), 0)
	generator := *g.Generator
	generator.Arg = generator.Arg.WithChildren([]expr.Expr{start})
	late := &logical.Aggregate{
		Input: &logical.Generate{Input: early, Generator: &generator, Columns: g.Columns},
		Keys:  expr.Keep(expr.Columns(a.Keys)...),
	}
	for _, item := range a.Aggregates {
		partial, merge := twoPhases(item)
		early.Aggregates, late.Aggregates = append(early.Aggregates, partial), append(late.Aggregates, merge)
	}
	return late
}
