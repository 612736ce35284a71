package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// timeWindows handles window and session_window, which unlike other generators may stand anywhere in a
// select list or GROUP BY. It returns in with a row for each window, in a hidden column named
// after the function, and points each list at a copy that has this name in place of the calls.
func (e *env) timeWindows(in *relation, lists ...*[]syntax.Expr) *relation {
	const qualifier = "time window" // tells it from a column of in that is named window
	var windows *expr.Generator
	var replace func(syntax.Expr) syntax.Expr
	replace = func(n syntax.Expr) syntax.Expr {
		if f, ok := n.(*syntax.Field); ok && e.isTimeWindow(f.Expr) { // A field of a name would be called start, not window.start.
			return &syntax.Subscript{At: f.At, Expr: replace(f.Expr), Index: &syntax.Literal{At: f.At, Kind: syntax.StringLiteral, Text: f.Name}}
		}
		if !e.isTimeWindow(n) {
			return syntax.MapChildren(n, replace)
		}
		call := n.(*syntax.Call)
		g := e.generator(in, call)
		if windows != nil && !expr.Equal(windows.Arg, g.Arg) {
			failAt(n, "UNSUPPORTED_FEATURE", "one query block cannot have two different time windows")
		}
		windows = g
		return &syntax.Name{At: call.At, Parts: []string{qualifier, g.Fields[0].Name}}
	}
	replaced := map[syntax.Expr]syntax.Expr{} // so that a node in two lists stays one node
	for _, list := range lists {
		*list = slices.Clone(*list)
		for i, n := range *list {
			if e.hasTimeWindow(n) {
				replaced[n] = cmp.Or(replaced[n], replace(n))
				(*list)[i] = replaced[n]
			}
		}
	}
	if windows == nil {
		return in
	}
	node := &logical.Generate{Input: in.plan, Generator: windows, Columns: generatorColumns(windows, nil)}
	r, column := &relation{plan: node, columns: in.columns}, node.Columns[0]
	if column.Name == "session_window" {
		// A row without a time, or whose gap is not positive, is in no session.
		start, end := collection.Field(column, 0), collection.Field(column, 1)
		r.plan = &logical.Filter{Input: node, Condition: e.build("<", start, end)}
	}
	added := (&relation{columns: []attribute{attributeOf(column)}}).qualified(qualifier)
	r.hidden = slices.Concat(in.hidden, added.columns)
	return r
}

func (e *env) hasTimeWindow(n syntax.Expr) bool {
	for part := range syntax.Walk(n) {
		if e.isTimeWindow(part) {
			return true
		}
	}
	return false
}

// isTimeWindow reports whether n calls the built-in window or session_window.
func (e *env) isTimeWindow(n syntax.Expr) bool {
	call, ok := n.(*syntax.Call)
	if !ok || len(call.Name.Parts) != 1 {
		return false
	}
	name := strings.ToLower(call.Name.Parts[0])
	if name != "window" && name != "session_window" {
		return false
	}
	f, _ := e.findFunction(call.Name.Parts)
	return f == builtin.Lookup(name)
}
