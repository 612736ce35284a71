package hbase

import (
	"context"
	"sync/atomic"

	"github.com/gosql-engine/gosql/connectors/hbase/internal/client"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/types"
)

// write is one query's rows on their way into a table. HBase cannot take a put back, so they wait in a spool until
// the commit. A query that fails then stores nothing, and one that reads the table never meets its own rows.
type write struct {
	*options
	client  *client.Client
	columns mapping // those that the rows have
	zone    *calendar.Zone
	spool   *spool
	budget  atomic.Int64 // of a writer. The commit keeps to it too, since the writers have given theirs back by then.
}

// newSink returns the sink of the table that the target's options name.
func newSink(target table.Target, settings conf.Settings) (*table.Sink, error) {
	if len(target.PartitionBy) > 0 {
		return nil, invalid("an HBase table has no partition columns")
	}
	o, err := readOptions(target.Options, target.Path != "", settings)
	if err != nil {
		return nil, err
	}
	begin := func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		w := &write{options: o, client: client.New(o.Config), zone: conf.TimeZone.Get(settings)}
		w.spool = &spool{dir: spill.DirOf(settings)}
		scope.OnEnd(w.client.Close)
		scope.OnEnd(w.spool.close)
		if err := w.begin(ctx, intent); err != nil {
			return nil, err
		}
		return w, nil
	}
	return &table.Sink{Location: o.String(), Settings: settings, Begin: begin}, nil
}

var errRemoving = types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION",
	"an HBase table cannot be overwritten; append to it, which replaces the rows that have the same keys")

func (w *write) begin(ctx context.Context, intent table.Intent) (err error) {
	if intent.Mode == table.Overwrite || intent.Schema == nil {
		return errRemoving
	}
	if w.columns, err = w.mapping.pick(intent.Schema); err != nil {
		return err
	}
	if w.columns.key() < 0 || len(w.columns) < 2 {
		key := w.mapping[w.mapping.key()]
		return types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA",
			"the rows for the HBase table %s need its key `%s`, and another column", w.Table, key.Name)
	}
	if err := w.client.Check(ctx, w.mapping.cells()); err != nil || intent.Mode == table.Append {
		return w.failed(ctx, "write", err)
	}
	return w.requireEmpty(ctx, intent.Mode)
}

// requireEmpty serves the modes that depend on whether a table exists. One without rows counts as new.
func (w *write) requireEmpty(ctx context.Context, mode table.SaveMode) error {
	scanner := w.client.Scan(client.Query{Limit: 1}, client.AllKeys())
	defer scanner.Close(ctx)
	row, err := scanner.Next(ctx)
	switch {
	case row == nil:
		return w.failed(ctx, "write", err)
	case mode == table.Ignore:
		return table.ErrSkipped
	}
	return types.Errorf("TABLE_OR_VIEW_ALREADY_EXISTS",
		"the HBase table %s already has rows; to add more, use the save mode append or INSERT INTO", w.Table)
}

// Shape has the engine cast the rows to the mapped types.
func (w *write) Shape() *table.Shape { return &table.Shape{Columns: w.columns.schema()} }

func (w *write) NewWriter(_ context.Context, budget int64) (table.Writer, error) {
	w.budget.Store(budget)
	return &encoder{write: w, budget: budget}, nil
}

// Parts refuses, since whoever asks is going to remove them.
func (w *write) Parts(context.Context, [][]string) ([]table.Part, error) { return nil, errRemoving }

// batchBytes is about how much of the spool is sent at once.
const batchBytes = 4 << 20

// isFull reports whether some puts have reached a size, or would take half of a budget to send.
// A batch that is not full and one more chunk are then within the budget.
func isFull(puts client.Puts, rows int64, size int, budget int64) bool {
	return len(puts) >= size || puts.Footprint(rows) > budget/2
}

// Commit sends the rows in their order, a batch at a time. Unlike other commits, it may fail half done.
func (w *write) Commit(ctx context.Context, change table.Change) error {
	defer commits.Add(1) // One that fails may have stored rows too.
	var chunks []chunk
	var total, stored int64
	for _, part := range change.Add {
		if c, ok := part.(chunk); ok {
			chunks, total = append(chunks, c), total+c.rows
		}
	}
	var batch client.Puts
	for len(chunks) > 0 {
		var rows int64
		var err error
		for batch = batch[:0]; len(chunks) > 0 && !isFull(batch, rows, batchBytes, w.budget.Load()); chunks = chunks[1:] {
			if batch, err = w.spool.read(batch, chunks[0]); err != nil {
				return w.failedPartly(err, stored, 0, total)
			}
			rows += chunks[0].rows
		}
		if err := w.client.Put(ctx, batch, len(w.columns)-1); err != nil {
			return w.failedPartly(err, stored, rows, total)
		}
		stored += rows
	}
	return nil
}

func (w *write) failedPartly(cause error, stored, unsure, total int64) error {
	return types.Errorf("FAILED_HBASE.PARTIAL_WRITE", "a write to the HBase table %s failed: %w; "+
		"of its %d rows, %d are stored, %d may be, and %d are not; writing the same rows again is safe",
		w.Table, cause, total, stored, unsure, total-stored-unsure)
}
