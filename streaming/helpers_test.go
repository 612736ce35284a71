package streaming_test

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
)

// start returns a session of its own in UTC, with further settings as key=value.
func start(t testing.TB, settings ...string) *session.Session {
	t.Helper()
	return startLogging(t, slog.DiscardHandler, settings...)
}

func startLogging(t testing.TB, log slog.Handler, settings ...string) *session.Session {
	t.Helper()
	builder := session.Builder().Master("local[2]").Logger(slog.New(log)).Config("spark.sql.session.timeZone", "UTC")
	for _, pair := range settings {
		key, value, _ := strings.Cut(pair, "=")
		builder = builder.Config(key, value)
	}
	spark, err := builder.Create()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, spark.Stop()) })
	return spark
}

// sortedRows returns the rows in order, each as its cells cast to text and joined by "|".
func sortedRows(ctx context.Context, df dataframe.DataFrame) ([]string, error) {
	return sortedCells(ctx, df, "|")
}

// sortedCells is sortedRows with another separator.
func sortedCells(ctx context.Context, df dataframe.DataFrame, separator string) ([]string, error) {
	schema, err := df.Schema(ctx)
	if err != nil {
		return nil, err
	}
	var names, cells []string
	for i := range schema {
		names = append(names, fmt.Sprint("c", i))
		cells = append(cells, fmt.Sprintf("coalesce(CAST(c%d AS STRING), 'NULL')", i))
	}
	joined := fmt.Sprintf("concat_ws('%s', %s)", separator, strings.Join(cells, ", "))
	rows, err := dataframe.Collect[string](ctx, df.ToDF(names...).SelectExpr(joined))
	slices.Sort(rows)
	return rows, err
}

// rowsOf is sortedRows for a query that must succeed.
func rowsOf(t testing.TB, df dataframe.DataFrame) []string {
	t.Helper()
	rows, err := sortedRows(t.Context(), df)
	require.NoError(t, err)
	return rows
}

// batches is a sink for ForeachBatch that keeps each batch as text, such as "2: a|1 b|3".
type batches struct {
	mu   sync.Mutex
	seen []string
}

func (b *batches) add(ctx context.Context, batch dataframe.DataFrame, id int64) error {
	rows, err := sortedRows(ctx, batch)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.seen = append(b.seen, strings.TrimSpace(fmt.Sprintf("%d: %s", id, strings.Join(rows, " "))))
	return err
}

// take returns the batches since the last call.
func (b *batches) take() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.seen
	b.seen = nil
	return taken
}

// run starts a query, which is stopped when the test ends.
func run(t testing.TB, w dataframe.StreamWriter) *streaming.Query {
	t.Helper()
	query, err := w.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = query.Stop() })
	return query
}

// runAvailable runs a query over the rows that are there, and returns the error of its start or its end.
func runAvailable(t testing.TB, w dataframe.StreamWriter) error {
	t.Helper()
	query, err := w.Trigger(streaming.AvailableNow()).Start(t.Context())
	if err != nil {
		return err
	}
	return query.AwaitTermination(t.Context())
}

// journal is a replayable source that gives the rows of each call of put as one batch.
type journal[T any] struct {
	mu        sync.Mutex
	entries   [][]T
	committed int
}

func (j *journal[T]) put(rows ...T) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, rows)
}

func (j *journal[T]) Latest(context.Context) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.entries), nil
}

func (*journal[T]) Limit(start, _ int) int { return start + 1 }

func (j *journal[T]) Rows(_ context.Context, start, end int) iter.Seq2[T, error] {
	j.mu.Lock()
	defer j.mu.Unlock()
	rows := slices.Concat(j.entries[start:end]...)
	return func(yield func(T, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}

func (j *journal[T]) Commit(_ context.Context, end int) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.committed = end
	return nil
}
