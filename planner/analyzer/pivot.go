package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// pivot gives a column for each value and aggregate, and a row for each group.
func (e *env) pivot(n *syntax.Pivot) *relation {
	in := e.relation(n.Input)
	refuseRecursive(in, "below a PIVOT")
	column := e.scope(in, groupByClause).scalar(n.Column)
	if !cast.IsOrderable(column.Type()) {
		failAt(n.Column, "INCOMPARABLE_PIVOT_COLUMN", "PIVOT cannot compare values of type %s", column.Type().SQL())
	}
	aggregates := syntax.MapList(n.Aggregates, func(x syntax.Expr) value {
		v := e.scope(in, pivotClause).scalar(x)
		if strays := e.newGrouping(in, nil, nil).lift(x, v.Expr).strays; len(strays) > 0 {
			failAt(x, "MISSING_AGGREGATION", "PIVOT takes aggregates, and %s is outside any", syntax.Quote(strays[0].Name))
		}
		return v
	})
	keys := e.pivotKeys(n, in, append(exprsOf(aggregates), column.Expr))
	values := syntax.MapList(n.Values, func(x syntax.Expr) value { return e.pivotValue(in, x, column.Type()) })
	if n.Values == nil {
		if e.isStreaming(in.plan) {
			fail("_LEGACY_ERROR_TEMP_3063", "a pivot cannot find the values of a stream; list them")
		}
		in = e.readableTwice(in)
		values = e.findPivotValues(in, column)
	}
	cells, pivoted := exprsOf(aggregates), column.Expr

	// As in Spark, numbers and booleans are aggregated for each value first, so
	// a value without rows gives NULL, even for count. Other types see no rows.
	if !slices.ContainsFunc(cells, func(x expr.Expr) bool { return !x.Type().IsNumeric() && x.Type() != types.BooleanType }) {
		list := e.newSelection(in)
		for _, v := range slices.Concat(keys, []value{column}, aggregates) {
			list.append(n, v)
		}
		list.group(append(exprsOf(keys), column.Expr), nil)
		in = list.finish()
		keys, pivoted = syntax.MapList(in.columns[:len(keys)], columnValue), in.columns[len(keys)].Column
		cells = syntax.MapList(in.columns[len(keys)+1:], func(a attribute) expr.Expr { return e.build("max", a.Column) })
	}
	list := e.newSelection(in)
	for _, key := range keys {
		list.append(n, key)
	}
	for _, v := range values {
		for i, cell := range cells {
			name := v.name
			if len(cells) > 1 {
				name += "_" + aggregates[i].title()
			}
			list.append(n, value{Expr: filtered(cell, expr.NewCompare(expr.Same, e.cast(pivoted, v.Type()), v.Expr)), text: name})
		}
	}
	list.group(exprsOf(keys), nil)
	return list.finish().closed()
}

// pivotKeys returns what a pivot groups by: in SQL, every column that it does not read.
func (e *env) pivotKeys(n *syntax.Pivot, in *relation, used []expr.Expr) []value {
	if n.Grouped {
		keys := e.scope(in, groupByClause).expandAll(n.GroupBy)
		for _, key := range keys {
			groupByClause.admit(n, key.Expr)
		}
		return keys
	}
	reads := expr.Free(used...)
	return syntax.MapList(slices.DeleteFunc(slices.Clone(in.columns), func(a attribute) bool { return reads.Has(a.ID) }), columnValue)
}

// pivotValue returns a value of the IN list as a literal of type t, with the name of its column.
func (e *env) pivotValue(in *relation, n syntax.Expr, t types.DataType) value {
	v := e.scope(in, loneClause).expr(n)
	if !expr.IsConstant(v.Expr) {
		failAt(n, "NON_LITERAL_PIVOT_VALUES", "PIVOT takes constants after IN, and %s is none", v.text)
	}
	var x expr.Expr
	if err := e.attempt(func() { x = e.cast(v.Expr, cast.Nullable(t)) }); err != nil {
		failAt(n, "PIVOT_VALUE_DATA_TYPE_MISMATCH",
			"the value %s is %s, which does not go with %s", v.text, v.Type().SQL(), t.SQL())
	}
	if v.name == "" {
		v.name = e.pivotName(v.Expr)
	}
	return value{Expr: &expr.Literal{Value: e.evaluate(x)}, name: v.name}
}

func (e *env) pivotName(x expr.Expr) string {
	if text := e.evaluate(e.cast(x, types.StringType)); !text.IsNull(0) {
		return string(text.BytesAt(0))
	}
	return "null"
}

// readableTwice returns the input of a pivot as one that still has its rows once the values have been found.
func (e *env) readableTwice(in *relation) *relation {
	if e.Jobs == nil || in.correlated {
		fail("UNSUPPORTED_FEATURE", "a pivot cannot find its values here; list them")
	}
	kept := *in
	var err error
	kept.plan, err = e.Jobs.Keep(e.q, in.plan)
	check(err)
	return &kept
}

// findPivotValues runs a query for the distinct values of the column, in order.
func (e *env) findPivotValues(in *relation, column value) (values []value) {
	key, most := expr.As(column.Expr, "value"), conf.PivotMaxValues.Get(e.q.Settings)
	found := vector.New(key.Column.T)
	all := &logical.Aggregate{Input: in.plan, Keys: []expr.Named{key}}
	sorted := &logical.Sort{Input: all, Keys: []expr.SortKey{{Expr: key.Column, NullsFirst: true}}}
	check(e.Jobs.Query(e.q, &logical.Limit{Input: sorted, Count: int64(most) + 1}, func(b *vector.Batch) error {
		found.AppendRows(b.Cols[0], b.Sel)
		return nil
	}))
	if found.Len > most {
		fail("PIVOT_TOO_MANY_VALUES",
			"%s has over %d distinct values; list those to keep, or raise %s", column.text, most, conf.PivotMaxValues.Name)
	}
	for i := range found.Len {
		l := &expr.Literal{Value: found.Row(i)}
		values = append(values, value{Expr: l, name: e.pivotName(l)})
	}
	return values
}
