// Package checkpoint stores how far a streaming query has come, so that the next run goes on from there.
// It is not offered to users and may change.
package checkpoint

import (
	"context"
	"errors"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
)

// Query is what must stay the same from one run on a checkpoint to the next, once it has a batch.
type Query struct {
	// Sources has the Kind of each stream.
	Sources []string
	// Stores are empty. Open fills them, and Commit writes their changes.
	Stores []*state.Store
}

// Batch is all that it takes to run a batch again with the same result.
type Batch struct {
	ID int64 `json:"id"`
	// Time is what current_timestamp gives.
	Time   time.Time      `json:"time"`
	Ranges []stream.Range `json:"ranges"`
}

// Past is what the runs before have left.
type Past struct {
	// QueryID is made up by the first run.
	QueryID string
	// Committed is the last batch that was, if any, and Watermarks are those of the batch after it.
	Committed  *Batch
	Watermarks stream.Watermarks
	// Pending is a batch after that, which was planned and not committed.
	Pending *Batch
}

// Checkpoint is a folder that one run of a query has to itself. It is for one goroutine, and a context may end
// with its call. After an error, it can only be closed.
type Checkpoint struct{}

// Open takes a folder, which it makes if need be, and fills the query's stores. It refuses a folder that another
// query is using, that another query or program has written, or that is damaged.
func Open(ctx context.Context, folder storage.Path, query Query) (*Checkpoint, Past, error) {
	return nil, Past{}, errors.ErrUnsupported
}

// Plan stores a new batch, before any of its rows are read.
func (c *Checkpoint) Plan(ctx context.Context, batch Batch) error { return errors.ErrUnsupported }

// Commit stores in one step that the planned or pending batch is done, what it has changed in the stores, and the
// watermarks of the next. It deletes what no run needs any more.
func (c *Checkpoint) Commit(ctx context.Context, next stream.Watermarks) error {
	return errors.ErrUnsupported
}

// Close lets another run take the folder.
func (c *Checkpoint) Close() error { return nil }
