package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

// twoPhases cuts an aggregate in two. Early runs on parts of a group and gives
// their states as a column; late merges those states into the aggregate's result.
// Only late checks for overflow.
func twoPhases(item expr.Named) (early, late expr.Named) {
	call := *item.Expr.(*expr.Aggregate)
	fn := call.Fn
	partial, merge := *fn, *fn
	partial.Name, partial.New = "partial_"+fn.Name, func() expr.Accumulator { return givesState{fn.New()} }
	merge.Name, merge.New = "merge_"+fn.Name, func() expr.Accumulator { return takesState{fn.New()} }
	result := &expr.Aggregate{Fn: &merge, T: call.T, Null: call.Null}
	call.Fn, call.T, call.Null = &partial, fn.State, true
	early = expr.As(&call, item.Column.Name)
	result.Args = []expr.Expr{early.Column}
	return early, expr.Named{Column: item.Column, Expr: result}
}

// hasTwoPhases reports whether an aggregate's rows may be taken in parts, in any order.
func hasTwoPhases(item expr.Named) bool {
	call := item.Expr.(*expr.Aggregate)
	return !call.Distinct && !call.Fn.Ordered && !expr.IsVolatile(call)
}

type givesState struct{ expr.Accumulator }

func (a givesState) Final(out *vector.Vector, first int) error { return a.State(out, first) }

type takesState struct{ expr.Accumulator }

func (a takesState) Update(groups []int32, args []*vector.Vector) error {
	return a.Merge(groups, args[0])
}
