// Package incremental turns the plan of a query on streams into ordinary plans, one batch at a time. An operator
// that keeps state runs its inputs as jobs of their own, brings its state up to date, and stands in the rest of the
// plan as a table of its output. So it runs exactly once a batch, whatever the optimizer or the sink makes of that
// rest. It is not offered to users and may change.
package incremental

import (
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/planner/logical"
)

// IsStreaming reports whether an analyzed plan reads a stream.
func IsStreaming(p logical.Plan) bool {
	return slices.ContainsFunc(logical.Tables(p), func(t table.Table) bool {
		_, ok := t.(stream.Table)
		return ok
	})
}

// Plan is a streaming query and its state. It is for one goroutine. After an error, it is not used again.
type Plan struct{}

// Host is what a query lends to its plan.
type Host struct {
	Runtime *job.Runtime
	// NewStore returns state that is committed with each batch. Only Prepare calls it, in an order that depends on the
	// query alone. The stores have their rows from the first batch on, and the caller closes them.
	NewStore func(state.Layout) *state.Store
}

// Prepare plans an analyzed query that reads a stream, or refuses it as Spark does.
func Prepare(q *builtin.QueryContext, host Host, analyzed logical.Plan, mode stream.OutputMode) (*Plan, error) {
	return nil, errors.ErrUnsupported
}

// Streams returns the streams that the query reads, each once, in the order that it names them.
func (p *Plan) Streams() []stream.Table { return nil }

// WantsBatch reports whether a batch without rows would output or drop anything, given its watermarks.
func (p *Plan) WantsBatch(next stream.Watermarks) bool { return false }

// Batch is the input of one batch.
type Batch struct {
	// Snapshots has the new rows of each of the Streams, or nil where there are none.
	Snapshots  []table.Snapshot
	Watermarks stream.Watermarks
	// Scope ends when the batch does.
	Scope *table.Scope
}

// Advance brings the state up to date with a batch, whose time is q.Now. It returns the plan of the rows for the
// sink, which reads no stream and has the query's columns. That may run any number of times, and gives an error once
// the scope has ended.
func (p *Plan) Advance(q *builtin.QueryContext, batch Batch) (logical.Plan, error) {
	return nil, errors.ErrUnsupported
}

// Outcome is what a batch has come to.
type Outcome struct {
	// Next has the watermarks of the batch after it.
	Next stream.Watermarks
	// InputRows counts the rows that were read of each of the Streams.
	InputRows []int64
	EventTime event.EventTime
	Operators []event.StateOperator
}

// Finish comes after the sink has taken the rows of Advance.
func (p *Plan) Finish() Outcome { return Outcome{} }
