package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// windowCall is a function with its window, until a select list moves it into a
// logical.Window. Its children are the function's operands and not the function,
// so that an aggregate over a window does not count as one of the select list.
type windowCall struct {
	window      expr.Window
	partitionBy []expr.Expr
	orderBy     []expr.SortKey
}

func (w *windowCall) Type() types.DataType { return w.window.Type() }
func (w *windowCall) Nullable() bool       { return w.window.Nullable() }
func (w *windowCall) String() string       { return w.window.String() }

func (w *windowCall) Children() []expr.Expr {
	return slices.Concat(w.window.Fn.Children(), w.window.Children()[1:], w.partitionBy, expr.KeyExprs(w.orderBy))
}

func (w *windowCall) WithChildren(children []expr.Expr) expr.Expr {
	take := func(n int) []expr.Expr {
		taken := children[:n:n]
		children = children[n:]
		return taken
	}
	fn := w.window.Fn.WithChildren(take(len(w.window.Fn.Children())))
	window := w.window.WithChildren(append([]expr.Expr{fn}, take(len(w.window.Children())-1)...))
	c := &windowCall{*window.(*expr.Window), take(len(w.partitionBy)), slices.Clone(w.orderBy)}
	for i := range c.orderBy {
		c.orderBy[i].Expr = children[i]
	}
	return c
}

// over puts a bound aggregate or window function over its window.
func (s *scope) over(n *syntax.Call, name string, v value, operands []expr.Expr) value {
	spec := s.windowNamed(n.Over)
	switch {
	case n.Distinct:
		fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "an aggregate over a window cannot take DISTINCT")
	case n.Filter != nil:
		fail("UNSUPPORTED_FEATURE.WINDOW_AGGREGATE_FILTER", "an aggregate over a window cannot take FILTER")
	}
	var call windowCall
	var clauses, orderTexts []string
	if partition := s.expandAll(spec.PartitionBy); len(partition) > 0 {
		for _, key := range partition {
			if !cast.IsOrderable(key.Type()) {
				fail("EXPRESSION_TYPE_IS_NOT_ORDERABLE",
					"a window cannot be partitioned by %s, which is %s", key.text, key.Type().SQL())
			}
		}
		call.partitionBy, clauses = exprsOf(partition), append(clauses, "PARTITION BY "+strings.Join(textsOf(partition), ", "))
	}
	for _, written := range spec.OrderBy {
		key := s.expr(written.Expr)
		call.orderBy = append(call.orderBy, sortKey(key, written))
		orderTexts = append(orderTexts, key.text+directionText(written))
	}
	if orderTexts != nil {
		clauses = append(clauses, "ORDER BY "+strings.Join(orderTexts, ", "))
	}
	analytic, _ := v.Expr.(*expr.Analytic)
	clauses = append(clauses, s.frame(&call, spec.Frame, analytic))
	wholePartition := call.orderBy == nil && call.window.Start.Unbounded && call.window.End.Unbounded
	if !wholePartition && (name == "median" || n.WithinGroup != nil && name != "mode") {
		fail("INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC", "the window of %s takes neither ORDER BY nor a frame", name)
	}

	inOperands := map[expr.Expr]bool{}
	for _, x := range operands {
		expr.Walk(x, func(x expr.Expr) bool { inOperands[x] = true; return true })
	}
	var wrap func(expr.Expr) expr.Expr
	wrap = func(x expr.Expr) expr.Expr {
		switch x.(type) {
		case *expr.Aggregate, *expr.Analytic:
			if !inOperands[x] {
				own := call
				own.window.Fn = x
				return &own
			}
			return x
		}
		return expr.MapChildren(x, wrap)
	}
	x := wrap(v.Expr)
	s.refuseOuter("a window function", x)
	return value{Expr: x, text: v.text + " OVER (" + strings.Join(clauses, " ") + ")"}
}

func directionText(key syntax.SortKey) string {
	text := " ASC"
	if key.Descending {
		text = " DESC"
	}
	if key.NullsComeFirst() {
		return text + " NULLS FIRST"
	}
	return text + " NULLS LAST"
}

func (e *env) windowNamed(w *syntax.Window) *syntax.Window {
	if w.Ref == "" {
		return w
	}
	for _, defined := range e.windows {
		if e.same(defined.Name, w.Ref) {
			return defined.Window
		}
	}
	known := syntax.MapList(e.windows, func(w syntax.NamedWindow) string { return w.Name })
	fail("MISSING_WINDOW_SPECIFICATION",
		"no WINDOW clause defines %s%s", syntax.Quote(w.Ref), suggest.Phrase(suggest.Near(w.Ref, known)))
	return nil
}

// planWindows adds the windows in the expressions to the plan, innermost first,
// and returns the expressions with columns in their place.
func (l *selection) planWindows(list []expr.Expr) []expr.Expr {
	for slices.ContainsFunc(list, expr.Contains[*windowCall]) {
		refuseRecursive(l.input, "below a window function")
		var nodes []*logical.Window
		var functions []*exprSet // those of each node
		var extract func(expr.Expr) expr.Expr
		extract = func(x expr.Expr) expr.Expr {
			w, ok := x.(*windowCall)
			if !ok || slices.ContainsFunc(w.Children(), expr.Contains[*windowCall]) {
				return expr.MapChildren(x, extract)
			}
			i := slices.IndexFunc(nodes, w.fits)
			if i < 0 {
				l.spendOnNode(len(l.plan.Output()))
				i, nodes = len(nodes), append(nodes, &logical.Window{Input: l.plan, PartitionBy: w.partitionBy, OrderBy: w.orderBy})
				l.plan, functions = nodes[i], append(functions, l.newExprSet())
			}
			k := functions[i].add(&w.window)
			if k == len(nodes[i].Functions) {
				nodes[i].Functions = append(nodes[i].Functions, expr.As(&w.window, "window"))
			}
			return nodes[i].Functions[k].Column
		}
		list, l.layered = syntax.MapList(list, extract), true
	}
	return list
}

// fits reports whether node partitions and orders the rows as w needs.
func (w *windowCall) fits(node *logical.Window) bool {
	return slices.EqualFunc(w.partitionBy, node.PartitionBy, expr.Equal) &&
		slices.EqualFunc(w.orderBy, node.OrderBy, func(a, b expr.SortKey) bool {
			return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && expr.Equal(a.Expr, b.Expr)
		})
}
