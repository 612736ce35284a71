package microbatch

import (
	"context"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/incremental"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/checkpoint"
)

// finding is what a round has found.
type finding uint8

const (
	work    finding = iota // it has run a batch
	nothing                // for now
	ended                  // no source will have another row
)

// resume runs the batch that the run before has left undone, and then fixes what AvailableNow will read.
func (q *Query) resume(ctx context.Context) error {
	if q.past.Pending != nil {
		if err := q.runBatch(ctx, *q.past.Pending, time.Now()); err != nil {
			return err
		}
	}
	if !q.spec.Trigger.AvailableNow {
		return nil
	}
	for i, source := range q.sources {
		if err := source.Freeze(ctx, q.positions[i]); err != nil {
			return err
		}
	}
	return nil
}

// round looks for new rows, and runs a batch if there is a reason to.
func (q *Query) round(ctx context.Context, began time.Time) (finding, error) {
	batch := checkpoint.Batch{ID: q.nextID(), Time: began.Truncate(time.Millisecond)}
	for i, source := range q.sources {
		r, err := source.Next(ctx, q.positions[i])
		if err != nil {
			return nothing, err
		}
		batch.Ranges = append(batch.Ranges, r)
	}
	if !q.isWorthRunning(batch) {
		if slices.ContainsFunc(batch.Ranges, func(r stream.Range) bool { return !r.Final }) {
			return nothing, nil
		}
		return ended, nil
	}
	if err := q.journal.Plan(ctx, batch); err != nil {
		return nothing, err
	}
	return work, q.runBatch(ctx, batch, began)
}

func (q *Query) isWorthRunning(batch checkpoint.Batch) bool {
	for _, r := range batch.Ranges {
		// The first batch stores where a source has begun, which may be elsewhere by the next run.
		if !r.IsEmpty() || batch.ID == 0 && r.End != nil {
			return true
		}
	}
	return conf.NoDataBatches.Get(q.settings()) && q.plan.WantsBatch(q.past.Watermarks)
}

// runBatch takes a planned batch to its commit.
func (q *Query) runBatch(ctx context.Context, batch checkpoint.Batch, began time.Time) error {
	ctx = trace.WithBatch(ctx, q.runID, batch.ID)
	var scope table.Scope
	defer scope.End()
	written, err := q.process(ctx, batch, &scope)
	if err != nil {
		return err
	}
	// The sink has the batch. If a Stop kept it from being committed, the next run would give it to the sink again.
	committing, cancel := parallel.Outlast(ctx, timeToCommit)
	defer cancel()
	outcome, err := q.plan.Finish(committing)
	if err != nil {
		return err
	}
	scope.End()
	if err := q.journal.Commit(committing, outcome.Next); err != nil {
		return err
	}
	q.past.Committed, q.past.Pending, q.past.Watermarks = &batch, nil, outcome.Next
	if err := q.moveOn(committing, batch.Ranges); err != nil {
		return err
	}
	q.spec.Report(q.progress(batch, began, outcome, written))
	q.lastLooked = began
	return nil
}

// timeToCommit is how long the commit of a batch may go on after its query has been stopped.
const timeToCommit = 5 * time.Second

// process reads the rows of a batch, and gives what the plan makes of them to the sink.
func (q *Query) process(ctx context.Context, batch checkpoint.Batch, scope *table.Scope) (written int64, err error) {
	snapshots := make([]table.Snapshot, len(q.sources))
	for i, r := range batch.Ranges {
		if r.IsEmpty() {
			continue
		}
		if snapshots[i], err = q.sources[i].Read(ctx, scope, r); err != nil {
			return 0, err
		}
	}
	query := q.session.Query(ctx)
	query.Now = batch.Time
	rows, err := q.plan.Advance(query, incremental.Batch{
		Snapshots: snapshots, Watermarks: q.past.Watermarks, Scope: scope, IsDrained: q.spec.ForeachBatch == nil,
	})
	if err != nil {
		return 0, err
	}
	return q.sink.add(ctx, rows, batch.ID)
}

func (q *Query) progress(
	batch checkpoint.Batch, began time.Time, outcome incremental.Outcome, written int64,
) event.Progress {
	p := event.Progress{
		ID: q.past.QueryID, RunID: q.runID, Name: q.spec.Name, BatchID: batch.ID,
		Timestamp: began, BatchDuration: time.Since(began),
		EventTime: outcome.EventTime, StateOperators: outcome.Operators,
		Sink: event.SinkProgress{Description: q.sink.String(), NumOutputRows: written},
	}
	for i, t := range q.plan.Streams() {
		r := batch.Ranges[i]
		p.NumInputRows += outcome.InputRows[i]
		p.Sources = append(p.Sources, event.SourceProgress{
			Description: t.String(), StartOffset: r.Start, EndOffset: r.End, NumInputRows: outcome.InputRows[i],
		})
	}
	p.ProcessedRowsPerSecond = perSecond(p.NumInputRows, p.BatchDuration)
	if !q.lastLooked.IsZero() {
		p.InputRowsPerSecond = perSecond(p.NumInputRows, began.Sub(q.lastLooked))
	}
	return p
}

// perSecond is never infinite, which JSON could not hold.
func perSecond(rows int64, spent time.Duration) float64 {
	return float64(rows) / max(spent, time.Microsecond).Seconds()
}
