package optimizer

import (
	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// numberWindows groups by the number of a time window rather than by its start and end, and computes a tumbling
// window without a generator.
//
//	Aggregate by [w] (Generate window(ts) AS w)
//	=>  Project [window_at(n) AS w] (Aggregate by [n] (Filter n IS NOT NULL (Project [window_number(ts) AS n])))
//
// It would be wrong where a node in between can put NULL in place of the window. It runs after filters have moved
// down, as the test for NULL would otherwise compute the time a second time.
func numberWindows(_ *optimizer, p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Aggregate:
		return groupByWindowNumber(n)
	case *logical.Generate:
		if windows, time, ok := temporal.WindowsOf(n.Generator); ok && windows.Tumble() {
			rows, window := numberRows(n.Input, windows, time), n.Columns[0]
			items := append(expr.Keep(n.Input.Output()...), expr.Named{Column: window, Expr: rows.window(window)})
			return &logical.Project{Input: rows.plan, Items: items}
		}
	}
	return p
}

func groupByWindowNumber(a *logical.Aggregate) logical.Plan {
	for i, key := range a.Keys {
		if !key.IsKept() || key.Column.T.Kind() != types.KindStruct {
			continue
		}
		if rows, ok := replaceWindow(a, key.Column); ok {
			items := expr.Keep(a.Output()...)
			items[i].Expr = rows.window(key.Column)
			return &logical.Project{Input: rows.plan, Items: items}
		}
	}
	return a
}

// numbered is a plan that outputs the number of a window.
type numbered struct {
	plan    logical.Plan
	number  *expr.Column
	windows temporal.Windows
}

func (n numbered) window(like *expr.Column) expr.Expr { return n.windows.At(n.number, like.T) }

// replaceWindow makes p output a window's number in place of the window. P is a filter, a projection or an
// aggregation, and only filters and projections may lie between it and the window's generator.
func replaceWindow(p logical.Plan, window *expr.Column) (rows numbered, ok bool) {
	switch input := p.Children()[0].(type) {
	case *logical.Filter, *logical.Project:
		rows, ok = replaceWindow(input, window)
	case *logical.Generate:
		windows, time, isWindow := temporal.WindowsOf(input.Generator)
		if ok = isWindow && input.Columns[0].ID == window.ID; ok {
			rows = numberRows(input.Input, windows, time)
		}
	}
	if !ok {
		return rows, false
	}
	renumber := func(item expr.Named) expr.Named {
		if item.Column.ID == window.ID {
			return expr.Named{Column: rows.number, Expr: rows.number}
		}
		return item
	}
	switch n := p.(type) {
	case *logical.Project:
		p = &logical.Project{Input: n.Input, Items: mapped(n.Items, renumber)}
	case *logical.Aggregate:
		p = &logical.Aggregate{Input: n.Input, Keys: mapped(n.Keys, renumber), Aggregates: n.Aggregates}
	}
	by := map[expr.ID]expr.Expr{window.ID: rows.window(window)}
	rows.plan = logical.MapExprs(withInput(p, rows.plan), func(e expr.Expr) expr.Expr { return expr.Substitute(e, by) })
	return rows, true
}

// numberRows returns p with a row for the number of each window that holds the time.
func numberRows(p logical.Plan, windows temporal.Windows, time expr.Expr) numbered {
	if !windows.Tumble() {
		number := expr.NewColumn("number", types.LongType, false)
		all := &logical.Generate{Input: p, Generator: windows.Numbers(time), Columns: []*expr.Column{number}}
		return numbered{all, number, windows}
	}
	number := expr.As(windows.Number(time), "number")
	if p = extend(p, number); time.Nullable() {
		p = filter(p, expr.IsNotNull(number.Column))
	}
	return numbered{p, number.Column, windows}
}
