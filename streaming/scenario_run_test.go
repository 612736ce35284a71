package streaming_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

// scenarioWay is a way to run a scenario that must not change its batches.
type scenarioWay struct {
	name     string
	settings []string
	restarts bool // from the checkpoint, between all steps
}

// transcript runs the scenario in each of its output modes, and describes that as the recorder does.
// It also returns the errors in full.
func (s scenario) transcript(t *testing.T, way scenarioWay) (string, error) {
	var lines []string
	var errs []error
	for mode := range strings.FieldsSeq(cmp.Or(strings.Join(s.arguments("mode"), " "), "append")) {
		r := &scenarioRun{
			t: t, spark: start(t, slices.Concat(way.settings, s.arguments("set"))...),
			streams: map[string]*scenarioStream{}, rows: map[int64][]string{},
		}
		errs = append(errs, r.run(s, streaming.OutputMode(mode), way.restarts))
		lines = slices.Concat(lines, []string{"mode " + mode}, r.lines)
	}
	return strings.Join(lines, "\n"), errors.Join(errs...)
}

// scenarioRun is one scenario in one output mode.
type scenarioRun struct {
	t       *testing.T
	spark   *session.Session
	streams map[string]*scenarioStream
	lines   []string // the transcript

	mu    sync.Mutex         // guards what follows, and the streams' blocks
	rows  map[int64][]string // of the batches that are not in the transcript yet
	first *scenarioStream    // the one that the query asks first, each time that it looks for rows
}

func (r *scenarioRun) note(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

func (r *scenarioRun) run(s scenario, mode streaming.OutputMode, restarts bool) error {
	ctx := r.t.Context()
	df, err := r.build(s)
	writer := df.WriteStream().OutputMode(mode).ForeachBatch(r.take)
	if restarts {
		writer = writer.Option("checkpointLocation", r.t.TempDir())
	}
	var query *streaming.Query
	if err == nil {
		query, err = writer.Start(ctx)
	}
	if err != nil {
		r.note("refused %s", innermostClass(err))
		return err
	}
	r.noteColumns(df)
	for i, step := range s.arguments("feed") {
		r.note("step %d", i+1)
		if restarts && i > 0 {
			require.NoError(r.t, query.Stop())
			query = run(r.t, writer)
			require.NoError(r.t, query.ProcessAllAvailable(ctx))
		}
		r.feed(step)
		err := query.ProcessAllAvailable(ctx)
		r.noteBatches(query)
		if err != nil {
			r.note("failed %s", innermostClass(err))
			return err
		}
	}
	return query.Stop()
}

// build makes the views, and returns the last.
func (r *scenarioRun) build(s scenario) (df dataframe.DataFrame, err error) {
	ctx := r.t.Context()
	var name, body string
	for _, line := range s {
		word, rest := cutTrimmed(line, " ")
		args := strings.Fields(strings.ReplaceAll(rest, ",", " "))
		switch word {
		case "set", "mode", "feed", "ignore":
			continue
		case "stream":
			name, body = cutTrimmed(rest, ":")
			r.streams[name] = &scenarioStream{run: r, columns: r.schema(body)}
			df = source.ReadReplayable(r.spark, r.streams[name])
		case "table":
			name, body = cutTrimmed(rest, ":")
			columns, rows := cutTrimmed(body, "=")
			df = r.values(r.schema(columns), rows)
		case "view":
			name, body = cutTrimmed(rest, ":")
			df, _ = r.spark.SQL(ctx, body) // The DataFrame carries the error.
		case "query":
			name = "query"
			df, _ = r.spark.SQL(ctx, rest)
		case "watermark":
			delay, err := time.ParseDuration(args[1] + "s")
			require.NoError(r.t, err)
			df = df.WithWatermark(args[0], delay)
		case "dropDuplicates":
			df = df.DropDuplicates(args...)
		case "dropDuplicatesWithinWatermark":
			df = df.DropDuplicatesWithinWatermark(args...)
		default:
			r.t.Fatalf("no line starts with %s", word)
		}
		if err := df.CreateOrReplaceTempView(ctx, name); err != nil {
			return df, err
		}
	}
	return df, nil
}

func (r *scenarioRun) schema(columns string) types.Schema {
	schema, err := r.spark.CreateDataFrame([][]any{}, columns).Schema(r.t.Context())
	require.NoError(r.t, err)
	return schema
}

func (r *scenarioRun) values(columns types.Schema, rows string) dataframe.DataFrame {
	df, err := r.spark.SQL(r.t.Context(), "VALUES "+rows)
	require.NoError(r.t, err)
	var casts []any
	for _, column := range columns {
		casts = append(casts, f.Col(column.Name).Cast(column.Type))
	}
	return df.ToDF(columns.Names()...).Select(casts...)
}

func (r *scenarioRun) feed(step string) {
	blocks := map[*scenarioStream][]types.Row{}
	for part := range strings.SplitSeq(step, ";") {
		name, values := cutTrimmed(part, " ")
		stream := r.streams[name]
		var rows []types.Row
		if values != "" {
			var err error
			rows, err = r.values(stream.columns, values).Collect(r.t.Context())
			require.NoError(r.t, err)
		}
		blocks[stream] = append(blocks[stream], rows...)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for stream, block := range blocks {
		stream.blocks = append(stream.blocks, block)
	}
}

func (r *scenarioRun) take(ctx context.Context, batch dataframe.DataFrame, id int64) error {
	rows, err := sortedCells(ctx, batch, " | ")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rows[id] = append(r.rows[id], rows...)
	return err
}

func (r *scenarioRun) noteColumns(df dataframe.DataFrame) {
	schema, err := df.Schema(r.t.Context())
	require.NoError(r.t, err)
	var columns []string
	for _, column := range schema {
		columns = append(columns, column.Name+" "+column.Type.String())
	}
	r.note("columns %s", strings.Join(columns, ", "))
}

// noteBatches describes the batches that have been committed since the last call.
func (r *scenarioRun) noteBatches(query *streaming.Query) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range query.RecentProgress() {
		rows, isNew := r.rows[p.BatchID]
		if !isNew {
			continue
		}
		delete(r.rows, p.BatchID)
		line := fmt.Sprint("batch ", p.BatchID)
		if watermark := p.EventTime.Watermark; !watermark.IsZero() {
			line += ", watermark " + watermark.UTC().Format("2006-01-02T15:04:05.000Z")
		}
		var state []string
		for _, operator := range p.StateOperators {
			state = append(state, fmt.Sprint(operator.OperatorName, "=", operator.NumRowsTotal))
		}
		if slices.Sort(state); state != nil {
			line += ", state " + strings.Join(state, " ")
		}
		r.note("%s", line)
		for _, row := range rows {
			r.note("  %s", row)
		}
	}
}

// innermostClass returns the class of the cause behind those that only say where a query has failed.
func innermostClass(err error) (class string) {
	for {
		failure, ok := errors.AsType[*types.Error](err)
		if !ok {
			return class
		}
		class, err = failure.Class, failure.Unwrap()
	}
}

// scenarioStream is a replayable source whose offsets count blocks of rows.
type scenarioStream struct {
	run     *scenarioRun
	columns types.Schema
	blocks  [][]types.Row
	shown   int // the blocks that the query may see
}

func (s *scenarioStream) Schema() types.Schema { return s.columns }

// Latest shows new blocks only when the query begins to look, so that a step's rows in several streams are one batch.
func (s *scenarioStream) Latest(context.Context) (int, error) {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	s.run.first = cmp.Or(s.run.first, s)
	if s == s.run.first {
		for _, stream := range s.run.streams {
			stream.shown = len(stream.blocks)
		}
	}
	return s.shown, nil
}

func (s *scenarioStream) Rows(_ context.Context, start, end int) iter.Seq2[types.Row, error] {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	rows := slices.Concat(s.blocks[start:end]...)
	return func(yield func(types.Row, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}
