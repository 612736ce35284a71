package delta

import (
	"context"
	"errors"
	"strconv"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// streamingUpdate is what the history calls the commit of a batch.
const streamingUpdate = "STREAMING UPDATE"

// streamSink commits each batch together with its ID, as the progress of an application that has the query's ID.
// So a batch that the table has is skipped, and of two runs that write one at once, one fails.
type streamSink struct {
	saver  *saver
	output stream.Output
}

// NewStreamSink returns the sink of a streaming query for the table in a folder. The first batch creates that if need be.
func NewStreamSink(
	ctx context.Context, root storage.Path, target table.Target, output stream.Output, settings conf.Settings,
) (stream.Sink, error) {
	if output.Mode == stream.Update {
		return nil, types.Errorf("DELTA_UNSUPPORTED_OUTPUT_MODE",
			"a Delta table takes the output modes append and complete; for update, MERGE each batch in ForeachBatch")
	}
	to, err := newSaver(undefined(root, settings), target.Options, settings)
	if err != nil {
		return nil, err
	}
	o := to.source.Options
	o.Allow("path")
	for _, name := range []string{"txnAppId", ReplaceWhere} {
		if _, ok := o.Lookup(name); ok {
			o.Invalid(name, "a streaming query takes it only in a write within ForeachBatch")
		}
	}
	if err := o.Err(); err != nil {
		return nil, err
	}
	to.partitionBy, to.appID, to.Dynamic = target.PartitionBy, output.QueryID, false
	s := &streamSink{to, output}
	return s, s.checkProgress(ctx)
}

// checkProgress lets a query turn to a table that it has never written, which then gets the batches from here on.
func (s *streamSink) checkProgress(ctx context.Context) error {
	state, err := s.saver.table.log.Latest(ctx)
	if errors.Is(err, txlog.ErrNoTable) {
		return nil
	} else if err != nil {
		return err
	}
	done, isKnown := state.Txns[s.output.QueryID]
	if !isKnown || s.output.Mode == stream.Complete && done.Version < s.output.FirstBatch {
		return nil
	}
	return s.output.CheckProgress(s.saver.Location, done.Version)
}

func (s *streamSink) String() string { return s.saver.table.String() }
func (s *streamSink) Close() error   { return nil }

func (s *streamSink) Batch(_ context.Context, id int64) (*table.Sink, table.SaveMode, error) {
	mode, modeName := table.Append, "Append"
	if s.output.Mode == stream.Complete {
		mode, modeName = table.Overwrite, "Complete"
	}
	to := s.saver.Sink
	to.Begin = func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		s.saver.appVersion = id
		o, err := s.saver.plan(ctx, intent)
		if errors.Is(err, table.ErrSkipped) && id > s.output.FirstBatch {
			return nil, types.Errorf("DELTA_CONCURRENT_TRANSACTION",
				"another run with a copy of the checkpoint has written batch %d to %s first", id, to.Location)
		} else if err != nil {
			return nil, err
		}
		o.operation = table.Operation{Name: streamingUpdate, Parameters: map[string]string{
			"outputMode": modeName, "queryId": s.output.QueryID, "epochId": strconv.FormatInt(id, 10),
		}}
		return s.saver.start(ctx, scope, intent, o)
	}
	return &to, mode, nil
}
