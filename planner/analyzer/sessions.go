package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// mergeSessions changes a new aggregation that has a session among its keys, so that groups are merged where their
// sessions touch and their other keys are equal. It returns the index of that key, which gets a new column, or -1.
func (e *env) mergeSessions(n *logical.Aggregate) int {
	isKeySession := func(key expr.Named) bool { return temporal.IsWindow(key.Column.T) && isSession(n.Input, key.Expr) }
	i := slices.IndexFunc(n.Keys, isKeySession)
	if i < 0 {
		return i
	}
	if slices.ContainsFunc(n.Keys[i+1:], isKeySession) {
		fail("UNSUPPORTED_FEATURE", "rows cannot be grouped by two sessions")
	}
	session := n.Keys[i].Expr
	if !logical.IsStreaming(n.Input) {
		n.Input, session = e.unitedSessions(n.Input, session, slices.Delete(expr.Exprs(n.Keys), i, i+1))
	}
	n.Keys[i] = expr.As(temporal.MergedSession(session), n.Keys[i].Column.Name)
	return i
}

// withMergedSessions is mergeSessions for a DISTINCT, which merges them in Spark too.
func (e *env) withMergedSessions(r *relation) *relation {
	n, ok := r.plan.(*logical.Aggregate)
	if !ok {
		return r
	}
	before := n.Output()
	i := e.mergeSessions(n)
	if i < 0 {
		return r
	}
	columns := slices.Clone(r.columns)
	for k, a := range columns {
		if a.ID == before[i].ID {
			columns[k].Column = attributeOf(n.Keys[i].Column).named(a.Name).Column
		}
	}
	return &relation{plan: n, columns: columns}
}

// unitedSessions returns, for each row of p, the union of the sessions that touch its own among the rows with its keys.
func (e *env) unitedSessions(p logical.Plan, own expr.Expr, keys []expr.Expr) (logical.Plan, expr.Expr) {
	greatest := func(x expr.Expr, partitionBy []expr.Expr, orderBy []expr.SortKey, frame expr.Window) *expr.Column {
		frame.Fn, frame.Start.Unbounded = e.build("max", x), true
		result := expr.As(&frame, "window")
		p = &logical.Window{Input: p, PartitionBy: partitionBy, OrderBy: orderBy, Functions: []expr.Named{result}}
		return result.Column
	}
	start, end := collection.Field(own, 0), collection.Field(own, 1)
	byStart := []expr.SortKey{{Expr: start, NullsFirst: true}}
	reached := greatest(end, keys, byStart, expr.Window{End: expr.Bound{Rows: -1}})
	opening := expr.If(e.build("<=", start, reached), expr.Null(start.Type()), start)
	first := greatest(opening, keys, byStart, expr.Window{Range: true})
	last := greatest(end, append(slices.Clip(keys), first), nil, expr.Window{End: expr.Bound{Unbounded: true}})
	united := collection.Struct([]string{"start", "end"}, []expr.Expr{first, last})
	if own.Nullable() {
		united = expr.If(expr.IsNotNull(first), united, expr.Null(united.Type()))
	}
	return p, united
}

// isSession reports whether x is a column of p that comes from session_window, under whatever name.
func isSession(p logical.Plan, x expr.Expr) (found bool) {
	// A node is met before those that define the columns that it reads.
	logical.Walk(p, func(p logical.Plan) bool {
		c, ok := x.(*expr.Column)
		if !ok {
			return false
		}
		var items []expr.Named
		switch n := p.(type) {
		case *logical.Project:
			items = n.Items
		case *logical.Extend:
			items = n.Items
		case *logical.Aggregate:
			items = n.Keys
		case *logical.Union:
			if i := expr.Index(n.Columns, c); i >= 0 {
				x = n.Inputs[0].Output()[i]
			}
		case *logical.Generate:
			if _, ok := temporal.SessionOf(n.Generator); ok && n.Columns[0].ID == c.ID {
				found = true
			}
		}
		for _, item := range slices.Backward(items) {
			if expr.Equal(item.Column, x) {
				x = item.Expr
			}
		}
		return true
	})
	return found || temporal.IsMergedSession(x)
}
