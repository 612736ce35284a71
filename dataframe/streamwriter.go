package dataframe

import (
	"context"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/engine/microbatch"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

// StreamWriter starts a streaming query. It is an immutable value: each setting returns a new StreamWriter.
type StreamWriter struct {
	writer Writer // the DataFrame, and the sink's format, options and layout
	spec   microbatch.Spec
	each   func(context.Context, engine.Frame, int64) error
}

// WriteStream returns a writer of df, which must read a stream.
func (df DataFrame) WriteStream() StreamWriter {
	return StreamWriter{writer: df.Write(), spec: microbatch.Spec{Mode: stream.Append}}
}

func (w StreamWriter) fail(err error) StreamWriter {
	w.writer.df = w.writer.df.fail(err)
	return w
}

// Format names the sink: a format of files, delta, kafka, console, memory or noop.
// The default is the setting spark.sql.sources.default, parquet.
func (w StreamWriter) Format(name string) StreamWriter {
	w.writer, w.each = w.writer.Format(name), nil
	return w
}

// Option sets checkpointLocation, or one of the sink's options, such as path. The value is text, a number or a boolean.
func (w StreamWriter) Option(key string, value any) StreamWriter {
	w.writer = w.writer.Option(key, value)
	return w
}

// Options sets several options.
func (w StreamWriter) Options(options map[string]string) StreamWriter {
	w.writer = w.writer.Options(options)
	return w
}

// PartitionBy puts the rows into a folder named column=value for each value of the columns.
func (w StreamWriter) PartitionBy(columns ...string) StreamWriter {
	w.writer = w.writer.PartitionBy(columns...)
	return w
}

// QueryName names the query, and the view of the sink memory. No two queries of a Session run under one name.
func (w StreamWriter) QueryName(name string) StreamWriter { return w.Option("queryName", name) }

// OutputMode says which rows each batch gives to the sink.
func (w StreamWriter) OutputMode(mode streaming.OutputMode) StreamWriter {
	w.spec.Mode = stream.OutputMode(strings.ToLower(string(mode)))
	if !slices.Contains([]stream.OutputMode{stream.Append, stream.Update, stream.Complete}, w.spec.Mode) {
		return w.fail(types.Errorf("STREAMING_OUTPUT_MODE.INVALID",
			"the output modes are append, update and complete, not %q", mode))
	}
	return w
}

// Trigger says when batches start.
func (w StreamWriter) Trigger(trigger streaming.Trigger) StreamWriter {
	w.spec.Trigger = microbatch.Trigger(trigger)
	if trigger.Interval < 0 || trigger.Interval > 0 && trigger.AvailableNow {
		return w.fail(badArgument("a trigger is either AvailableNow, or an interval that is not negative"))
	}
	return w
}

// ForeachBatch makes a function the sink. It gets the rows of each batch as an ordinary DataFrame, which is good until
// it returns. An error ends the query. The next run then calls it with the same ID and rows, as it does after a crash.
func (w StreamWriter) ForeachBatch(fn func(ctx context.Context, batch DataFrame, id int64) error) StreamWriter {
	if fn == nil {
		return w.fail(badArgument("the function of ForeachBatch is nil"))
	}
	w.each = func(ctx context.Context, batch engine.Frame, id int64) error { return fn(ctx, DataFrame(batch), id) }
	return w
}

// Start checks the query, takes its checkpoint, and leaves it running. The end of ctx ends the query.
func (w StreamWriter) Start(ctx context.Context) (*streaming.Query, error) {
	w.spec.Target = engine.TargetOf(w.writer.table, table.Append)
	w.spec.Name = w.spec.Target.Options["queryname"]
	delete(w.spec.Target.Options, "queryname")
	started, err := w.writer.df.frame().StartStream(ctx, w.spec, w.each)
	return (*streaming.Query)(started), dsl.Caller().Locate(err)
}

// ToTable is Start for a query that writes to a table, which it creates if there is none.
func (w StreamWriter) ToTable(ctx context.Context, tableName string) (*streaming.Query, error) {
	name, err := w.writer.df.objectName(tableName)
	if err != nil {
		return nil, err
	}
	if w.each != nil {
		w = w.fail(badArgument("a query writes either to a table or with ForeachBatch"))
	}
	w.spec.Table = &name
	return w.Start(ctx)
}
