package cluster_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/internal/connect/translate"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

// arrive puts a whole file into a folder at once.
func arrive(t *testing.T, folder, name, text string) {
	t.Helper()
	hidden := filepath.Join(folder, "_"+name)
	require.NoError(t, os.WriteFile(hidden, []byte(text), 0o600))
	require.NoError(t, os.Rename(hidden, filepath.Join(folder, name)))
}

func TestStreamWithStateIsFollowed(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		ctx, in := t.Context(), t.TempDir()
		require.NoError(t, s.Conf().Set("spark.sql.shuffle.partitions", "1"))
		events := s.ReadStream().Schema("seconds INT, id STRING").CSV(in).
			SelectExpr("timestamp_seconds(seconds) AS t", "id").WithWatermark("t", 2500*time.Millisecond)
		for df, want := range map[*frame]bool{&events: true, new(s.Range(1)): false} {
			is, err := df.IsStreaming(ctx)
			require.NoError(t, err)
			assert.Equal(t, want, is)
		}
		_, err := events.Collect(ctx)
		require.Error(t, err)

		arrive(t, in, "1.csv", "10,a\n10,a\n20,b\n")
		running, err := events.DropDuplicatesWithinWatermark("id").WriteStream().Format("memory").QueryName("firsts").Start(ctx)
		require.NoError(t, err)
		require.NoError(t, running.ProcessAllAvailable(ctx))
		assert.Equal(t, []string{"a", "b"}, collect[string](t, query(s, "SELECT id FROM firsts ORDER BY id")))

		// The second batch has no rows, and forgets a.
		progress := running.RecentProgress()
		require.Len(t, progress, 2)
		first, second := progress[0], progress[1]
		assert.Equal(t, []string{running.ID(), running.RunID(), "firsts"}, []string{first.ID, first.RunID, first.Name})
		assert.Equal(t, []int64{0, 3, 2}, []int64{first.BatchID, first.NumInputRows, first.Sink.NumOutputRows})
		assert.Equal(t, []int64{2, 1}, []int64{first.StateOperators[0].NumRowsTotal, second.StateOperators[0].NumRowsTotal})
		assert.Equal(t, []int64{20_000, 17_500}, []int64{first.EventTime.Max.UnixMilli(), second.EventTime.Watermark.UnixMilli()})
		assert.Nil(t, first.Sources[0].StartOffset)
		assert.JSONEq(t, string(first.Sources[0].EndOffset), string(second.Sources[0].StartOffset))
		assert.Positive(t, first.BatchDuration)
		assert.Positive(t, first.ProcessedRowsPerSecond)
		assert.WithinDuration(t, time.Now(), first.Timestamp, time.Hour)
		require.NoError(t, running.Stop())
	})
}

func TestStreamGoesFromTableToTable(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		ctx, in, out := t.Context(), t.TempDir(), filepath.Join(t.TempDir(), "out")
		require.NoError(t, query(s, "CREATE TABLE stream_in (n INT, k STRING) USING csv LOCATION '"+in+"'").Err())
		arrive(t, in, "1.csv", "1,a\n2,b\n")
		writer := s.ReadStream().Table("stream_in").WriteStream().Trigger(streaming.AvailableNow()).
			Format("json").PartitionBy("k").Option("path", out).Option("checkpointLocation", t.TempDir())
		running, err := writer.ToTable(ctx, "stream_out")
		require.NoError(t, err)
		require.NoError(t, running.AwaitTermination(ctx))
		assert.EqualValues(t, 2, running.LastProgress().NumInputRows)
		assert.Equal(t, []string{"1a", "2b"}, collect[string](t, query(s, "SELECT concat(n, k) FROM stream_out ORDER BY n")))
		assert.DirExists(t, filepath.Join(out, "k=b"))
		for _, name := range []string{"stream_in", "stream_out"} {
			require.NoError(t, query(s, "DROP TABLE "+name).Err())
		}
	})
}

func TestStreamEndsWithItsContext(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		writer := s.ReadStream().Text(t.TempDir()).WriteStream().Format("noop").QueryName("idle").Trigger(streaming.Every(time.Hour))
		// The second start would be refused if the first query still ran under the name.
		for range 2 {
			ctx, cancel := context.WithCancel(t.Context())
			running, err := writer.Start(ctx)
			cancel()
			require.NoError(t, err)
			require.ErrorIs(t, running.AwaitTermination(t.Context()), context.Canceled)
		}
	})
}

func TestStreamEndsWithItsSession(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		running, err := s.ReadStream().Text(t.TempDir()).WriteStream().Format("noop").Start(t.Context())
		require.NoError(t, err)
		require.NoError(t, s.Stop())
		assert.False(t, running.IsActive())
		assert.NotEqual(t, "STREAM_FAILED", classOf(running.Err()))
	})
}

func TestStreamReportWithoutABatchOrARate(t *testing.T) {
	p, isBatch, err := translate.Progress(`{"batchId": 7, "durationMs": {"latestOffset": 1}, "sources": [
		{"endOffset": "not JSON", "inputRowsPerSecond": "NaN", "processedRowsPerSecond": 2.5}]}`)
	require.NoError(t, err)
	assert.False(t, isBatch)
	assert.Equal(t, []float64{7, 0, 2.5}, []float64{float64(p.BatchID), p.InputRowsPerSecond, p.ProcessedRowsPerSecond})
	assert.JSONEq(t, `"not JSON"`, string(p.Sources[0].EndOffset))
}

func TestStreamIsRefusedOrFails(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		ctx, in := t.Context(), t.TempDir()
		arrive(t, in, "1.csv", "0\n")
		writer := s.ReadStream().Schema("n INT").CSV(in).Select(f.Expr("1 DIV n")).WriteStream().Format("memory").QueryName("shares")
		_, err := writer.OutputMode(streaming.Complete).Start(ctx)
		assert.Equal(t, "STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION", classOf(err))

		running, err := writer.Start(ctx)
		require.NoError(t, err)
		err = running.ProcessAllAvailable(ctx)
		assert.Equal(t, "STREAM_FAILED", classOf(err))
		assert.False(t, running.IsActive())
		var failure *types.Error
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, "DIVIDE_BY_ZERO", classOf(failure.Unwrap()))
	})
}
