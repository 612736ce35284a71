package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// expandDistinctAggregates is splitDistinctAggregates for those that differ in their arguments
// or have filters. Each row is copied for each of them, and once for all other aggregates.
//
//	Aggregate by [k] [count(DISTINCT a), count(DISTINCT b)]
//	=>  Aggregate by [k] [count(x) FILTER (copy = 1), count(x) FILTER (copy = 2)]
//	      (Aggregate by [k, copy, x] (Expand [k, 1, a], [k, 2, b]))
//
// Arguments of one type share a column, as a and b do here, which keeps the key short.
func expandDistinctAggregates(o *optimizer, a *logical.Aggregate) logical.Plan {
	const mostCopies = 32 // The work grows with their square.
	distinct, others := partition(a.Aggregates, func(item expr.Named) bool { return item.Expr.(*expr.Aggregate).Distinct })
	if len(distinct) == 0 || len(distinct) > mostCopies || hasVolatile(a) || !all(others, hasTwoPhases) ||
		!all(distinct, func(item expr.Named) bool { return !item.Expr.(*expr.Aggregate).Fn.Ordered }) {
		return a
	}
	if !o.afford(logical.Bytes(a.Input)) {
		return a
	}
	// Copy 0 serves the others.
	x := &logical.Expand{Rows: make([][]expr.Expr, 1+len(distinct))}
	inner := &logical.Aggregate{Input: x}
	outer := &logical.Aggregate{Input: inner}
	for _, key := range a.Keys {
		c := addToExpand(x, key.Column.Name, key.Expr.Nullable(), func(int) expr.Expr { return key.Expr })
		inner.Keys, outer.Keys = append(inner.Keys, expr.Keep(c)...), append(outer.Keys, expr.Named{Column: key.Column, Expr: c})
	}
	number := addToExpand(x, "copy", true, func(k int) expr.Expr {
		if k == 0 {
			return expr.Int(0)
		}
		return where(distinct[k-1].Expr.(*expr.Aggregate).Filter, expr.Int(int32(k)))
	})
	inner.Keys = append(inner.Keys, expr.Keep(number)...)
	copies := 0
	var shared sharedColumns
	for _, item := range a.Aggregates {
		call := *item.Expr.(*expr.Aggregate)
		if call.Distinct {
			copies++
			call.Args = shared.pass(x, copies, call.Filter, call.Args)
			call.Distinct, call.Filter = false, equals(number, expr.Int(int32(copies)))
			outer.Aggregates = append(outer.Aggregates, expr.Named{Column: item.Column, Expr: &call})
			continue
		}
		isOwn := equals(number, expr.Int(0))
		call.Args = passInCopy(x, 0, call.Filter, call.Args)
		if call.Filter == nil {
			call.Filter = isOwn
		} else {
			call.Filter = passInCopy(x, 0, nil, []expr.Expr{where(call.Filter, expr.Value(types.BooleanType, true))})[0]
		}
		early, late := twoPhases(expr.Named{Column: item.Column, Expr: &call})
		late.Expr.(*expr.Aggregate).Filter = isOwn
		inner.Aggregates, outer.Aggregates = append(inner.Aggregates, early), append(outer.Aggregates, late)
	}
	inner.Keys = append(inner.Keys, expr.Keep(pick(x.Columns, shared)...)...)
	// Outer now defines the keys that a passed on, so the input needs new columns.
	x.Input = logical.Clone(a.Input)
	renamed := pairing(a.Input.Output(), x.Input.Output())
	x.Rows = mapped(x.Rows, func(row []expr.Expr) []expr.Expr { return substituteAll(row, renamed) })
	if len(others) == 0 {
		x.Rows = slices.Delete(x.Rows, 0, 1)
	}
	return outer
}

// addToExpand adds a column that has the given value in each copy.
func addToExpand(x *logical.Expand, name string, nullable bool, value func(k int) expr.Expr) *expr.Column {
	for k := range x.Rows {
		x.Rows[k] = append(x.Rows[k], value(k))
	}
	c := expr.NewColumn(name, value(0).Type(), nullable)
	x.Columns = append(x.Columns, c)
	return c
}

// passInCopy returns columns that hold the arguments in one copy of the rows that pass a filter, and otherwise NULL.
func passInCopy(x *logical.Expand, own int, filter expr.Expr, args []expr.Expr) []expr.Expr {
	return mapped(args, func(arg expr.Expr) expr.Expr {
		if isLiteral(arg) {
			return arg
		}
		return addToExpand(x, "argument", true, func(k int) expr.Expr {
			if k == own {
				return where(filter, arg)
			}
			return expr.Null(arg.Type())
		})
	})
}

// sharedColumns are the places in an Expand of the columns that hold DISTINCT arguments.
type sharedColumns []int

// pass is passInCopy into columns that other copies use already, where there are any of the right type.
func (s *sharedColumns) pass(x *logical.Expand, own int, filter expr.Expr, args []expr.Expr) []expr.Expr {
	free := slices.Clone(*s)
	return mapped(args, func(arg expr.Expr) expr.Expr {
		if isLiteral(arg) {
			return arg
		}
		k := slices.IndexFunc(free, func(place int) bool { return x.Columns[place].T == arg.Type() })
		if k < 0 {
			*s = append(*s, len(x.Columns))
			return passInCopy(x, own, filter, []expr.Expr{arg})[0]
		}
		place := free[k]
		free = slices.Delete(free, k, k+1)
		x.Rows[own][place] = where(filter, arg)
		return x.Columns[place]
	})
}

// where returns value for the rows that pass a filter, if there is one, and NULL for the others.
func where(filter, value expr.Expr) expr.Expr {
	if filter == nil {
		return value
	}
	return expr.If(filter, value, expr.Null(value.Type()))
}
