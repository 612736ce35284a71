package mysql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (t *translator) aggregate(n *ast.AggregateFuncExpr) syntax.Expr {
	if strings.EqualFold(n.F, ast.AggFuncGroupConcat) {
		return t.groupConcat(n)
	}
	return t.aggregateCall(n.F, &syntax.Call{At: t.at, Args: t.exprs(n.Args), Distinct: n.Distinct})
}

// aggregateCall names and finishes the call of an aggregate or a window
// function. The parser has already renamed STD and VARIANCE to their _POP forms.
func (t *translator) aggregateCall(name string, call *syntax.Call) syntax.Expr {
	name = strings.ToLower(name)
	call.Name = syntax.ObjectName{At: t.at, Parts: []string{name}}
	switch name {
	case "group_concat":
		t.refuse("GROUP_CONCAT with OVER")
	case "json_arrayagg", "json_objectagg":
		t.refuse("the function " + strings.ToUpper(name))
	case "sum", "avg":
		call.Args = syntax.MapList(call.Args, t.asNumber)
	case "bit_and", "bit_or", "bit_xor":
		call.Args = syntax.MapList(syntax.MapList(call.Args, t.asNumber), t.bits)
		if name == "bit_and" {
			return t.unsigned(t.spark("coalesce(:a, -1L)", call))
		}
		return t.unsigned(t.spark("coalesce(:a, 0L)", call))
	}
	return call
}

// groupConcat translates GROUP_CONCAT, whose last argument is the separator.
func (t *translator) groupConcat(n *ast.AggregateFuncExpr) syntax.Expr {
	args := syntax.MapList(t.exprs(n.Args), t.asNumber)
	values, separator := args[:len(args)-1], args[len(args)-1]
	value := values[0]
	if len(values) > 1 {
		value = t.call("concat", values...)
	}
	keys := t.sortKeys(n.Order)
	for i, key := range keys {
		if position, ok := integerOf(key.Expr); ok {
			if position < 1 || position > len(values) {
				t.fail("ORDER_BY_POS_OUT_OF_RANGE", "GROUP_CONCAT has no argument %d to order by", position)
			}
			keys[i].Expr = t.repeat(values[position-1])
		}
	}
	if !n.Distinct {
		call := t.call("listagg", t.cast(value, types.StringType), separator)
		call.WithinGroup = keys
		return call
	}
	// Sorting structs of the keys and the value orders the values, and equal values then drop out.
	t.refuseIf(slices.ContainsFunc(keys, func(k syntax.SortKey) bool { return k.Descending != keys[0].Descending }),
		"GROUP_CONCAT with DISTINCT and both ASC and DESC keys")
	order := values
	if len(keys) > 0 {
		order = syntax.MapList(keys, func(k syntax.SortKey) syntax.Expr { return k.Expr })
	}
	sorted := t.spark("sort_array(collect_set(named_struct('key', :a, 'value', string(:b))))", t.call("struct", syntax.MapList(order, t.repeat)...), value)
	if len(keys) > 0 && keys[0].Descending {
		sorted = t.call("reverse", sorted)
	}
	return t.spark("if(count(:a) = 0, NULL, array_join(array_distinct((:b).value), :c))", t.repeat(value), sorted, separator)
}

func (t *translator) sortKeys(clause *ast.OrderByClause) []syntax.SortKey {
	if clause == nil {
		return nil
	}
	return syntax.MapList(clause.Items, func(item *ast.ByItem) syntax.SortKey {
		return syntax.SortKey{Expr: t.expr(item.Expr), Descending: item.Desc}
	})
}

func (t *translator) windowFunction(n *ast.WindowFuncExpr) syntax.Expr {
	t.refuseIf(n.FromLast, "FROM LAST")
	call := &syntax.Call{At: t.at, Args: t.exprs(n.Args), Distinct: n.Distinct, Over: t.window(n.Spec)}
	if n.IgnoreNull {
		call.Nulls = syntax.IgnoreNulls
	}
	return t.aggregateCall(n.Name, call)
}

// window returns spec with the parts of the windows that it builds on filled in.
func (t *translator) window(spec ast.WindowSpec) *syntax.Window {
	base := spec.Ref
	if spec.OnlyAlias {
		base = spec.Name
	}
	for steps := 0; base.L != ""; steps++ {
		i := slices.IndexFunc(t.windows, func(w ast.WindowSpec) bool { return w.Name.L == base.L })
		if i < 0 || steps > len(t.windows) {
			t.fail("MISSING_WINDOW_SPECIFICATION", "the window %s is not defined, or is defined by itself", base.O)
		}
		inherited := t.windows[i]
		spec.PartitionBy = inherit(t, spec.PartitionBy, inherited.PartitionBy)
		spec.OrderBy = inherit(t, spec.OrderBy, inherited.OrderBy)
		spec.Frame = inherit(t, spec.Frame, inherited.Frame)
		base = inherited.Ref
	}
	windows := t.windows
	t.windows = nil // A window function inside the window must not lead back here.
	defer func() { t.windows = windows }()
	w := &syntax.Window{At: t.at, OrderBy: t.sortKeys(spec.OrderBy)}
	if spec.PartitionBy != nil {
		w.PartitionBy = syntax.MapList(spec.PartitionBy.Items, func(item *ast.ByItem) syntax.Expr { return t.expr(item.Expr) })
	}
	if f := spec.Frame; f != nil {
		t.refuseIf(f.Type == ast.Groups, "a GROUPS frame")
		w.Frame = &syntax.Frame{Range: f.Type == ast.Ranges, Start: t.bound(f.Extent.Start), End: t.bound(f.Extent.End)}
	}
	return w
}

func inherit[T any](t *translator, own, inherited *T) *T {
	if own != nil && inherited != nil {
		t.fail("INVALID_SQL_SYNTAX", "a window cannot replace a clause of the window that it builds on")
	}
	if own != nil {
		return own
	}
	return inherited
}

func (t *translator) bound(b ast.FrameBound) syntax.Bound {
	switch {
	case b.Type == ast.CurrentRow:
		return syntax.Bound{Kind: syntax.CurrentRow}
	case b.UnBounded && b.Type == ast.Preceding:
		return syntax.Bound{Kind: syntax.UnboundedPreceding}
	case b.UnBounded:
		return syntax.Bound{Kind: syntax.UnboundedFollowing}
	}
	bound := syntax.Bound{Kind: syntax.Following, Offset: t.expr(b.Expr)}
	if b.Type == ast.Preceding {
		bound.Kind = syntax.Preceding
	}
	if b.Unit != ast.TimeUnitInvalid {
		bound.Offset = t.interval(bound.Offset, b.Unit.String())
	}
	return bound
}
