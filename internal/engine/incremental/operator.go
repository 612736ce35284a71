package incremental

import (
	"sync/atomic"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// operator stands for a node that keeps state between batches.
type operator interface {
	// name is Spark's name for it in a report of progress.
	name() string
	// evicts reports whether a later watermark alone can make it output or drop rows.
	evicts() bool
	// advance takes one batch. Each input is an ordinary plan with the columns of that child of the node.
	// The result has the node's columns, and reads none of the inputs.
	//
	// The watermark is found as the inputs run. So each must run to its end, with nothing on top that could
	// spare it a row, as a join or a limit can. An operator that needs those calls [step.materialize] first.
	advance(s *step, inputs []logical.Plan) (logical.Plan, error)
}

// delaying is an operator whose output may lie behind the watermark of its input.
type delaying interface {
	// outputWatermark returns the watermark of the operators above it, given its own. Both are in milliseconds.
	outputWatermark(input int64) int64
}

// site is the place of an operator in its query. It is what the operator is made from.
type site struct {
	*definitions
	// query is for binding functions and reading settings while the operator is made.
	query *builtin.QueryContext
	mode  stream.OutputMode
	// times has the columns of the node's inputs and output that carry event time.
	times eventTimes

	host   Host
	stores []*state.Store
}

// newStore returns state of the operator. Only its constructor may call it.
func (s *site) newStore(layout state.Layout) *state.Store {
	store := s.host.NewStore(layout)
	s.stores = append(s.stores, store)
	return store
}

// step is one batch, as one operator sees it.
type step struct {
	*run
	// late and evict are the operator's own watermarks, in milliseconds. Rows up to late are dropped,
	// and the state up to evict goes at the batch's end.
	late, evict int64
	// figures is for the operator to count the rows that it has updated, removed and dropped. The rest is filled in.
	figures event.StateOperator
	dropped atomic.Int64 // by dropLate
}

// dropLate returns p without the rows that are late by a column of event time, and counts those. It must run once.
func (s *step) dropLate(p logical.Plan, column *expr.Column) logical.Plan {
	last := micros(s.late)
	keep := func(out *vector.Vector, args []*vector.Vector) error {
		kept, late := vector.Values[bool](out), int64(0)
		for i, time := range vector.Values[int64](args[0]) {
			if kept[i] = time > last || args[0].IsNull(i); !kept[i] {
				late++
			}
		}
		s.dropped.Add(late)
		return nil
	}
	return observed(p, "is_on_time", timeOf(column), expr.Stateless(keep))
}

// observed returns the rows of p that a kernel keeps. The optimizer neither repeats the kernel nor lets a filter pass it.
func observed(p logical.Plan, name string, arg expr.Expr, newKernel func(*expr.Env) expr.Kernel) logical.Plan {
	fn := &expr.Function{Name: name, Total: true, Volatile: true, New: newKernel}
	return &logical.Filter{Input: p, Condition: &expr.Call{Fn: fn, Args: []expr.Expr{arg}, T: types.BooleanType}}
}
