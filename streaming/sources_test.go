package streaming_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

func TestWhatWasSentOnAChannelIsAvailable(t *testing.T) {
	for _, buffer := range []int{0, 3, 5000} {
		spark, numbers := start(t), make(chan int64, buffer)
		sum := source.Channel(spark, numbers).SelectExpr("count(*)", "sum(value)")
		query := run(t, sum.WriteStream().OutputMode(streaming.Complete).Format("memory").QueryName("total"))
		var sent int64
		for _, more := range []int64{1, 2, 1, 4000, 1} {
			for range more {
				sent++
				numbers <- sent
			}
			require.NoError(t, query.ProcessAllAvailable(t.Context()))
			require.Equal(t, []string{fmt.Sprint(sent, "|", sent*(sent+1)/2)}, rowsOf(t, spark.Table("total")))
		}
		close(numbers)
		require.NoError(t, query.AwaitTermination(t.Context()))
	}
}

func failEachBatch(context.Context, dataframe.DataFrame, int64) error { return errors.New("not now") }

func TestAChannelKeepsWhatWasNotCommittedForTheNextQuery(t *testing.T) {
	words := make(chan string, 2)
	writer := source.Channel(start(t), words).WriteStream().Option("checkpointLocation", t.TempDir())
	query := run(t, writer.ForeachBatch(func(ctx context.Context, batch dataframe.DataFrame, id int64) error {
		words <- "b"
		return failEachBatch(ctx, batch, id)
	}))
	_, err := writer.Format("noop").Option("checkpointLocation", t.TempDir()).Start(t.Context())
	require.ErrorContains(t, err, "another query is reading a channel of string")
	words <- "a"
	require.ErrorContains(t, query.AwaitTermination(t.Context()), "not now")

	var got batches
	words <- "c"
	require.NoError(t, runAvailable(t, writer.ForeachBatch(got.add)))
	assert.Equal(t, []string{"0: a", "1: b c"}, got.take())
}

func TestRowsThatCannotBeReadAgainAreReportedLost(t *testing.T) {
	var log bytes.Buffer
	spark, checkpoint := startLogging(t, slog.NewTextHandler(&log, nil)), t.TempDir()
	sending := func(word string) dataframe.StreamWriter {
		words := make(chan string, 1)
		words <- word
		return source.Channel(spark, words).WriteStream().Option("checkpointLocation", checkpoint)
	}
	require.Error(t, runAvailable(t, sending("a").ForeachBatch(failEachBatch)))
	var got batches
	require.NoError(t, runAvailable(t, sending("b").ForeachBatch(got.add)))
	assert.Equal(t, []string{"0:", "1: b"}, got.take())
	assert.Contains(t, log.String(), "did not commit are lost")
}

// iterated is a source of one function.
type iterated[T any] func(ctx context.Context, yield func(T, error) bool)

func (rows iterated[T]) Rows(ctx context.Context, _ source.Scan) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { rows(ctx, yield) }
}

func TestAnIteratorIsAStream(t *testing.T) {
	spark, broken := start(t), errors.New("the queue is gone")
	stream := source.ReadStream(spark, iterated[[]byte](func(_ context.Context, yield func([]byte, error) bool) {
		reused := []byte{0}
		for reused[0] = 'a'; reused[0] <= 'c' && yield(reused, nil); reused[0]++ {
		}
		yield(nil, broken)
	}))
	writer := stream.WriteStream().Format("memory").QueryName("letters")
	require.ErrorIs(t, run(t, writer).AwaitTermination(t.Context()), broken)
	assert.Equal(t, []string{"a", "b", "c"}, rowsOf(t, spark.Table("letters")), "the rows before an error are kept")
	require.ErrorContains(t, runAvailable(t, writer), "cannot tell which rows are available now")

	began, ended := make(chan struct{}), make(chan struct{})
	query := run(t, source.ReadStream(spark, iterated[int](func(_ context.Context, yield func(int, error) bool) {
		defer close(ended)
		close(began)
		for yield(1, nil) {
		}
	})).WriteStream().Format("noop"))
	<-began
	require.NoError(t, query.Stop())
	<-ended

	panicking := source.ReadStream(spark, iterated[int](func(context.Context, func(int, error) bool) { panic("no") }))
	require.ErrorContains(t, run(t, panicking.WriteStream().Format("noop")).AwaitTermination(t.Context()), "panicked")
}

func TestAReplayableCanBeAFormat(t *testing.T) {
	spark, words := start(t), new(journal[string])
	require.NoError(t, source.RegisterReplayable(spark, "words",
		func(_ context.Context, spec source.Spec) (source.Replayable[string, int], error) {
			words.entries = [][]string{{spec.Options["word"]}}
			return words, nil
		}))
	var got batches
	writer := spark.ReadStream().Format("Words").Option("word", "a").Load().WriteStream().Option("checkpointLocation", t.TempDir())
	require.NoError(t, runAvailable(t, writer.ForeachBatch(got.add)))
	assert.Equal(t, []string{"0: a"}, got.take())
}

type secretive struct{ next int }

func TestOffsetsThatWouldLoseRowsAreRefused(t *testing.T) {
	spark, checkpoint := start(t), t.TempDir()
	hidden := source.ReadReplayable(spark, logAt[secretive]{secretive{next: 1}})
	require.ErrorContains(t, hidden.Err(), "field next, which is not exported")

	words, stream := wordsOf(spark, []string{"a"})
	writer := stream.WriteStream().Format("noop").Option("checkpointLocation", checkpoint)
	require.NoError(t, runAvailable(t, writer))
	words.entries = nil
	require.ErrorContains(t, runAvailable(t, writer), "its Latest has gone back to 0")
	words.entries = [][]string{{"a"}, {"b"}}
	require.NoError(t, runAvailable(t, writer))
	words.entries = words.entries[:1]
	require.ErrorContains(t, runAvailable(t, writer), "its Latest has gone back to 1")

	overshooting := source.ReadReplayable(spark, overshootingLog{words}).WriteStream().Format("noop")
	require.ErrorContains(t, runAvailable(t, overshooting), "is 100, which does not lie between 0 and 1")

	type before struct{ Row int }
	type after struct{ ID int }
	checkpoint = t.TempDir()
	runOn := func(stream dataframe.DataFrame) error {
		return runAvailable(t, stream.WriteStream().Format("noop").Option("checkpointLocation", checkpoint))
	}
	require.NoError(t, runOn(source.ReadReplayable(spark, logAt[before]{before{1}})))
	require.ErrorContains(t, runOn(source.ReadReplayable(spark, logAt[after]{after{1}})), `{"Row":1} does not fit`)
}

type overshootingLog struct{ *journal[string] }

func (overshootingLog) Limit(start, _ int) int { return start + 100 }

// logAt has no rows before its latest offset.
type logAt[O any] struct{ latest O }

func (l logAt[O]) Latest(context.Context) (O, error) { return l.latest, nil }

func (logAt[O]) Rows(context.Context, O, O) iter.Seq2[int, error] {
	return func(func(int, error) bool) {}
}

func TestRateMicroBatchGoesOnFromItsCheckpoint(t *testing.T) {
	var got batches
	writer := start(t).ReadStream().Format("rate-micro-batch").
		Options(map[string]string{"rowsPerBatch": "3", "numPartitions": "2", "startTimestamp": "5", "advanceMillisPerBatch": "10"}).
		Load().SelectExpr("value", "unix_millis(timestamp)").
		WriteStream().Option("checkpointLocation", t.TempDir()).ForeachBatch(got.add)
	require.NoError(t, runAvailable(t, writer))
	require.NoError(t, runAvailable(t, writer))
	assert.Equal(t, []string{"0: 0|5 1|5 2|5", "1: 3|15 4|15 5|15"}, got.take())
}

func TestASocketGivesItsLines(t *testing.T) {
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	spark, port := start(t), server.Addr().(*net.TCPAddr).Port
	options := map[string]string{"host": "127.0.0.1", "port": fmt.Sprint(port), "includeTimestamp": "true"}
	lines := spark.ReadStream().Format("socket").Options(options).Load()
	writer := lines.SelectExpr("value", "timestamp IS NULL").WriteStream().Format("memory").QueryName("lines")
	query := run(t, writer)
	conn, err := server.Accept()
	require.NoError(t, err)
	_, err = conn.Write([]byte("one\r\n\ntwo \xff\nlast"))
	require.NoError(t, errors.Join(err, conn.Close(), query.AwaitTermination(t.Context())))
	assert.Equal(t, []string{"last|false", "one|false", "two \uFFFD|false", "|false"}, rowsOf(t, spark.Table("lines")))

	confined := start(t, "gosql.files.root="+t.TempDir()).ReadStream().Format("socket").Options(options).Load()
	_, err = confined.Schema(t.Context())
	assert.True(t, types.HasClass(err, "INSUFFICIENT_PERMISSIONS"), err)
	require.NoError(t, server.Close())
	require.ErrorContains(t, run(t, writer).AwaitTermination(t.Context()), "reading socket 127.0.0.1")
}

func TestSourcesRefuseWhatTheyDoNotTake(t *testing.T) {
	read := start(t).ReadStream()
	for want, stream := range map[string]dataframe.DataFrame{
		"rowsPerSecond":         read.Format("rate").Option("rowsPerSecond", 0).Load(),
		"rampUpTime":            read.Format("rate").Option("rampUpTime", "soon").Load(),
		"neither a schema nor":  read.Format("rate").Schema("a INT").Load(),
		"needs the option rows": read.Format("rate-micro-batch").Load(),
		"host and port":         read.Format("socket").Load(),
	} {
		_, err := stream.Schema(t.Context())
		require.ErrorContains(t, err, want)
	}
}
