package delta

import (
	"context"
	"errors"
	"strconv"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/scratch"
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
	// earlier is the last batch that the runs before this one have written, or -1.
	earlier int64
}

// NewStreamSink returns the sink of a streaming query for the table in a folder. The first batch creates that if need be.
func NewStreamSink(
	ctx context.Context, root storage.Path, target table.Target, output stream.Output, settings conf.Settings,
) (stream.Sink, error) {
	if err := CheckOutputMode(output.Mode); err != nil {
		return nil, err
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
	state, err := to.table.log.Latest(ctx)
	if err != nil && !errors.Is(err, txlog.ErrNoTable) {
		return nil, err
	}
	s := &streamSink{saver: to, output: output}
	s.earlier = s.lastBatch(state)
	return s, s.checkProgress(state, output.FirstBatch)
}

// CheckOutputMode refuses the mode that a table cannot take.
func CheckOutputMode(mode stream.OutputMode) error {
	if mode != stream.Update {
		return nil
	}
	return types.Errorf("DELTA_UNSUPPORTED_OUTPUT_MODE",
		"a Delta table takes the output modes append and complete; for update, MERGE each batch in ForeachBatch")
}

func (s *streamSink) lastBatch(state *txlog.State) int64 {
	if state != nil {
		if done, ok := state.Txns[s.output.QueryID]; ok {
			return done.Version
		}
	}
	return -1
}

// checkProgress refuses a table that lacks the batches before the next one, or has later ones. The state may be nil.
// A new run may turn to a table that the query has never written, if that is there and outlasts the process.
func (s *streamSink) checkProgress(state *txlog.State, next int64) error {
	last := s.lastBatch(state)
	_, isScratch := s.saver.root.Storage.(*scratch.Space)
	mayTurn := last < 0 && next == s.output.FirstBatch && state != nil && !isScratch
	if mayTurn || s.output.Mode == stream.Complete && last < next {
		return nil
	}
	return stream.CheckProgress(s.saver.Location, last, next)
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
		if errors.Is(err, table.ErrSkipped) && id > s.earlier {
			return nil, types.Errorf("DELTA_CONCURRENT_TRANSACTION",
				"another run has written batch %d to %s first", id, to.Location)
		} else if err != nil {
			return nil, err
		}
		if err := s.checkProgress(o.base, id); err != nil {
			return nil, err
		}
		o.operation = table.Operation{Name: streamingUpdate, Parameters: map[string]string{
			"outputMode": modeName, "queryId": s.output.QueryID, "epochId": strconv.FormatInt(id, 10),
		}}
		return s.saver.start(ctx, scope, intent, o)
	}
	return &to, mode, nil
}
