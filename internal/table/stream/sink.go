package stream

import (
	"context"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// OutputMode says which rows of the result a batch gives to its sink.
type OutputMode string

// The output modes.
const (
	Append   OutputMode = "append"   // those that are new, and will never change
	Update   OutputMode = "update"   // those that are new or have changed
	Complete OutputMode = "complete" // all
)

// Output is what a sink is told of its query.
type Output struct {
	// QueryID is the same in every run on one checkpoint.
	QueryID string
	Mode    OutputMode
	Schema  types.Schema
	// FirstBatch is the ID of the first batch of this run. An earlier run may have written that one too, but no later one.
	FirstBatch int64
	// Pool is charged for what the sink holds beside its writes.
	Pool *memory.Pool
}

// Sink takes the batches of one query, in order. A context may end with its call.
type Sink interface {
	// String describes it, without secrets.
	String() string
	// Batch returns the write that takes a batch. If the sink has the batch already, the Begin of that returns
	// [table.ErrSkipped].
	Batch(ctx context.Context, id int64) (*table.Sink, table.SaveMode, error)
	Close() error
}

// Repeating returns a sink that makes the same write of each batch, as often as it is given one.
func Repeating(to *table.Sink, mode table.SaveMode) Sink { return repeating{to, mode} }

type repeating struct {
	to   *table.Sink
	mode table.SaveMode
}

func (r repeating) String() string { return r.to.Location }
func (repeating) Close() error     { return nil }

func (r repeating) Batch(context.Context, int64) (*table.Sink, table.SaveMode, error) {
	return r.to, r.mode, nil
}

// CheckProgress refuses a sink whose last batch of a query, or -1, is neither the next to be written nor the one before.
// Going on would skip rows or leave a hole.
func CheckProgress(sink string, last, next int64) error {
	switch {
	case last > next:
		return types.Errorf("CONCURRENT_WRITE", "%s has the query's batches up to %d, and the checkpoint is at %d; "+
			"it is an older copy, or a copy of it has been run", sink, last, next)
	case last < next-1:
		return types.Errorf("CONCURRENT_WRITE", "%s lacks the query's batches from %d to %d, which were deleted or "+
			"went to another sink; go on with that sink, or start with a new checkpoint", sink, last+1, next-1)
	}
	return nil
}
