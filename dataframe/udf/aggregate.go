package udf

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// Aggregate makes an aggregate of one argument, which also works over a window.
//
// A group starts as the zero State. Add takes in a value, merge takes in the state
// of later rows of the group, and result, which must not change the state, gives
// the answer. A NULL that In cannot hold is skipped.
//
// States cross the shuffle as SQL values, so one with an unexported field is refused.
func Aggregate[In, State, Out any](
	add func(*State, In) error, merge func(*State, State) error, result func(State) (Out, error),
) Function {
	return Function(dsl.NewFunction(builtin.Aggregate, 1, func(c *builtin.Call, identity expr.Function) (expr.Expr, error) {
		p := &binding{call: c}
		empty := accumulator[In, State, Out]{name: c.Name, add: add, merge: merge, result: result, value: parameter[In](p)}
		var stateErr, resultErr error
		empty.strict = p.strict
		empty.stateOut, stateErr = gotype.NewWriter[State]()
		empty.resultOut, resultErr = gotype.NewWriter[Out]()
		if err := cmp.Or(p.err, stateErr, resultErr); err != nil {
			return nil, err
		}
		state := empty.stateOut.Field.Type
		empty.stateIn, stateErr = gotype.NewReader[State](state, "the state of "+c.Name, conf.TimeZone.Get(c.Settings).Location())
		if err := cmp.Or(gotype.RequireWhole(reflect.TypeFor[State]()), stateErr); err != nil {
			return nil, err
		}
		for part := range state.Walk() {
			empty.grows = empty.grows || part.Kind() == types.KindArray || part.Kind() == types.KindMap
		}
		fn := &expr.AggregateFunction{Name: identity.Name, Key: identity.Key, State: state, Ordered: true, New: func() expr.Accumulator {
			a := empty
			a.in.task = &expr.Task{Context: context.Background()} // for the optimizer, which asks for the result of no rows
			return &a
		}}
		return &expr.Aggregate{Fn: fn, Args: c.Args, T: empty.resultOut.Field.Type, Null: empty.resultOut.Field.Nullable}, nil
	}))
}

// accumulator is an [expr.Accumulator] that keeps a Go value for each group.
type accumulator[In, State, Out any] struct {
	name   string
	add    func(*State, In) error
	merge  func(*State, State) error
	result func(State) (Out, error)

	value     argument[In]
	strict    []int
	stateIn   gotype.Reader[State]
	stateOut  gotype.Writer[State]
	resultOut gotype.Writer[Out]
	grows     bool // the state has a slice or a map

	in     input
	states []State
	taken  int64 // bytes of input, all of which a state that grows is assumed to keep
}

func (a *accumulator[In, State, Out]) SetTask(task *expr.Task) { a.in.task = task }

func (a *accumulator[In, State, Out]) Resize(groups int) {
	if groups == 0 {
		a.states, a.taken = nil, 0
	}
	if more := groups - len(a.states); more > 0 {
		a.states = slices.Grow(a.states, more)
	} else {
		clear(a.states[groups:])
	}
	a.states = a.states[:groups]
}

func (a *accumulator[In, State, Out]) take(v *vector.Vector) {
	if a.grows {
		a.taken += int64((&vector.Batch{Cols: []*vector.Vector{v}, Len: v.Len}).PackedSize())
	}
}

func (a *accumulator[In, State, Out]) Update(groups []int32, args []*vector.Vector) (err error) {
	defer dsl.Recover(a.name, &err)
	a.take(args[0])
	a.in.load(args, len(groups), a.strict)
	values := a.value.read(&a.in)
	for k, row := range a.in.rows {
		if !a.in.goesOn() {
			return a.in.err
		}
		if err := a.add(&a.states[groups[row]], values[k]); err != nil {
			return dsl.Failed(a.name, err)
		}
	}
	return nil
}

func (a *accumulator[In, State, Out]) Merge(groups []int32, states *vector.Vector) (err error) {
	defer dsl.Recover(a.name, &err)
	a.take(states)
	var other State
	for k, group := range groups {
		if err := cmp.Or(a.in.task.Checkpoint(), a.stateIn.Read(states, k, &other)); err != nil {
			return err
		}
		if err := a.merge(&a.states[group], other); err != nil {
			return dsl.Failed(a.name, err)
		}
	}
	return nil
}

func (a *accumulator[In, State, Out]) State(out *vector.Vector, first int) (err error) {
	for i := 0; i < out.Len && err == nil; i++ {
		err = a.stateOut.Write(out, i, &a.states[first+i])
	}
	return err
}

func (a *accumulator[In, State, Out]) Final(out *vector.Vector, first int) (err error) {
	defer dsl.Recover(a.name, &err)
	var result Out
	for i := 0; i < out.Len && err == nil; i++ {
		if err := a.in.task.Checkpoint(); err != nil {
			return err
		}
		if result, err = a.result(a.states[first+i]); err != nil {
			return dsl.Failed(a.name, err)
		}
		err = a.resultOut.Write(out, i, &result)
	}
	return err
}

func (a *accumulator[In, State, Out]) Size() int64 {
	return int64(cap(a.states))*int64(reflect.TypeFor[State]().Size()) + a.taken
}
