package optimizer

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

// twoPhases cuts an aggregate in two. Early runs on parts of a group and gives
// their states as a column; late merges those states into the aggregate's result.
// Only late checks for overflow.
func twoPhases(item expr.Named) (early, late expr.Named) {
	call := item.Expr.(*expr.Aggregate)
	fn, merge := call.Fn, *call.Fn
	merge.Name, merge.New = "merge_"+fn.Name, func() expr.Accumulator { return takesState{fn.New()} }
	early = expr.As(call.Partial(), item.Column.Name)
	result := &expr.Aggregate{Fn: &merge, Args: []expr.Expr{early.Column}, T: call.T, Null: call.Null}
	return early, expr.Named{Column: item.Column, Expr: result}
}

// hasTwoPhases reports whether an aggregate's rows may be taken in parts, in any order.
func hasTwoPhases(item expr.Named) bool {
	call := item.Expr.(*expr.Aggregate)
	return !call.Distinct && !call.Fn.Ordered && !expr.IsVolatile(call)
}

// hasSmallState reports whether an aggregate's state takes a few bytes for each group, whatever its rows are.
func hasSmallState(item expr.Named) bool {
	const mostBytes = 64
	fn := item.Expr.(*expr.Aggregate).Fn
	for t := range fn.State.Walk() {
		if vector.LayoutOf(t) == vector.List {
			return false
		}
	}
	return fn.GroupBytes <= mostBytes
}

// finished returns what the late half of an aggregate gives for a group that has one state.
func finished(late *expr.Aggregate, state expr.Expr) expr.Expr {
	fn := &expr.Function{Name: "finish_" + strings.TrimPrefix(late.Fn.Name, "merge_"), Key: late.Fn.Key}
	fn.New = func(env *expr.Env) expr.Kernel {
		groups := late.Fn.Open(env.Task)
		return func(out *vector.Vector, args []*vector.Vector) error {
			groups.Resize(0)
			groups.Resize(out.Len)
			if err := groups.Update(vector.Sequence(out.Len), args); err != nil {
				return err
			}
			if late.Fn.GivesState {
				return groups.State(out, 0)
			}
			return groups.Final(out, 0)
		}
	}
	return &expr.Call{Fn: fn, Args: []expr.Expr{state}, T: late.T, Null: late.Null}
}

type takesState struct{ expr.Accumulator }

func (a takesState) Update(groups []int32, args []*vector.Vector) error {
	return a.Merge(groups, args[0])
}
