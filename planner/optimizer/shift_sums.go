package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// shiftSums takes the constants out of sums of INT columns plus constants, where that leaves fewer aggregates.
// The addition is still made for the column's bounds, so it overflows if it would have for any row.
//
//	Aggregate [sum(x + 1), sum(x + 2), ...]
//	=>  Project [IF(low + 1 <= high + 1, s + 1 * n, NULL), ...] (Aggregate [sum(x) AS s, count(x) AS n, min(x), max(x)])
//
// It would be wrong for an addition that wraps around or gives NULL instead of failing, and for a BIGINT column,
// whose own sum may overflow where the shifted one does not.
func shiftSums(o *optimizer, a *logical.Aggregate) logical.Plan {
	const parts = 4 // the aggregates that stand for all the sums of a column
	sums := map[expr.ID]int{}
	for _, item := range a.Aggregates {
		if _, x := shiftedColumn(item); x != nil {
			sums[x.ID]++
		}
	}
	isShifted := func(item expr.Named) bool {
		_, x := shiftedColumn(item)
		return x != nil && sums[x.ID] > parts
	}
	if !slices.ContainsFunc(a.Aggregates, isShifted) {
		return a
	}
	below := &logical.Aggregate{Input: a.Input, Keys: a.Keys}
	items, made := expr.Keep(expr.Columns(a.Keys)...), map[expr.ID][]*expr.Column{}
	for _, item := range a.Aggregates {
		if !isShifted(item) {
			below.Aggregates, items = append(below.Aggregates, item), append(items, expr.Keep(item.Column)...)
			continue
		}
		shift, x := shiftedColumn(item)
		if made[x.ID] == nil {
			for _, name := range [parts]string{"sum", "count", "min", "max"} {
				part := expr.As(o.call(name, x), name)
				below.Aggregates, made[x.ID] = append(below.Aggregates, part), append(made[x.ID], part.Column)
			}
		}
		items = append(items, expr.Named{Column: item.Column, Expr: o.shiftedSum(shift, made[x.ID])})
	}
	return &logical.Project{Input: below, Items: items}
}

// shiftedColumn returns the argument and its column, if item is the sum of an INT column plus or minus a constant
// that fails on overflow. Otherwise it returns nil.
func shiftedColumn(item expr.Named) (*expr.Call, *expr.Column) {
	sum := item.Expr.(*expr.Aggregate)
	if sum.Fn.Name != "sum" || sum.Distinct || sum.Filter != nil {
		return nil, nil
	}
	shift, ok := sum.Args[0].(*expr.Call)
	if !ok || shift.T != types.IntegerType || shift.Fn.Name != "+" && shift.Fn.Name != "-" || shift.Fn.Total {
		return nil, nil
	}
	x, ok := shift.Args[0].(*expr.Column)
	if !ok || x.T != types.IntegerType || !isLiteral(shift.Args[1]) || isNull(shift.Args[1]) {
		return nil, nil
	}
	return shift, x
}

// shiftedSum returns the sum of shift from the sum, count, min and max of its column.
func (o *optimizer) shiftedSum(shift *expr.Call, parts []*expr.Column) expr.Expr {
	sum, count, low, high := parts[0], parts[1], parts[2], parts[3]
	at := func(bound expr.Expr) expr.Expr { return expr.NewCall(shift.Fn, shift.T, bound, shift.Args[1]) }
	constant := expr.Long(shift.Args[1].(*expr.Literal).Value.Int(0))
	total := o.call(shift.Fn.Name, sum, o.call("*", constant, count))
	return expr.If(expr.NewCompare(expr.Le, at(low), at(high)), total, expr.Null(types.LongType))
}

// call binds a built-in function to arguments that it is sure to take.
func (o *optimizer) call(name string, args ...expr.Expr) expr.Expr {
	e, err := (&builtin.Call{QueryContext: o.query}).Build(name, args...)
	if o.fail(err); err != nil {
		return args[0]
	}
	return e
}
