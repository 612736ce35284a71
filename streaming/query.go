package streaming

import (
	"context"
	"math"

	"github.com/gosql-engine/gosql/internal/engine"
)

// Query is a streaming query that has started. It is safe for many goroutines.
type Query engine.Stream

func (q *Query) stream() *engine.Stream { return (*engine.Stream)(q) }

// ID returns an ID that is the same in every run on one checkpoint.
func (q *Query) ID() string {
	id, _ := q.stream().IDs()
	return id
}

// RunID returns an ID that no other run has.
func (q *Query) RunID() string {
	_, runID := q.stream().IDs()
	return runID
}

// Name returns the QueryName, or "".
func (q *Query) Name() string { return q.stream().Name() }

// IsActive reports whether the query still runs.
func (q *Query) IsActive() bool {
	select {
	case <-q.Done():
		return false
	default:
		return true
	}
}

// Done returns a channel that is closed once the query has ended, and let go of its checkpoint.
func (q *Query) Done() <-chan struct{} { return q.stream().Done() }

// Err returns why the query has ended: a failure, which has the class STREAM_FAILED and wraps its cause, or the end of
// its context or its Session. It is nil while the query runs, after Stop, and if the query has run out of rows.
func (q *Query) Err() error { return q.stream().Err() }

// AwaitTermination waits for the query to end, and returns [Query.Err]. If ctx ends first, the query goes on.
// If the context of Start has ended too, it waits up to 10 seconds more for the query to let go of its checkpoint.
func (q *Query) AwaitTermination(ctx context.Context) error { return q.stream().Await(ctx) }

// Stop cancels the batch that is under way, which the next run repeats, and waits for the query to end. It returns
// [Query.Err]. A ForeachBatch may call it too, and it then does not wait.
func (q *Query) Stop() error {
	q.stream().Stop()
	return q.Err()
}

// ProcessAllAvailable waits until the sources have no more rows, and all that they had are committed. It suits tests:
// while rows keep arriving, it keeps waiting. If the query ends, it returns [Query.Err].
func (q *Query) ProcessAllAvailable(ctx context.Context) error {
	return q.stream().ProcessAllAvailable(ctx)
}

// LastProgress describes the last batch of this run, or is nil before the first.
func (q *Query) LastProgress() *Progress {
	if last := q.stream().Recent(1); len(last) > 0 {
		return &last[0]
	}
	return nil
}

// RecentProgress describes the last batches, the oldest first. There are at most
// spark.sql.streaming.numRecentProgressUpdates.
func (q *Query) RecentProgress() []Progress { return q.stream().Recent(math.MaxInt) }
