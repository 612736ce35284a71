package streaming_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

// wordsOf returns a replayable stream that has a batch for each list of words.
func wordsOf(spark *session.Session, entries ...[]string) (*journal[string], dataframe.DataFrame) {
	words := &journal[string]{entries: entries}
	return words, source.ReadReplayable(spark, words)
}

func TestAFailedBatchIsRepeatedWithItsIDRowsAndTime(t *testing.T) {
	spark, checkpoint := start(t), t.TempDir()
	words, stream := wordsOf(spark, []string{"a"}, []string{"a", "b"})
	counts := stream.GroupBy("value").Count().SelectExpr("*", "unix_micros(current_timestamp())").
		WriteStream().OutputMode(streaming.Update).Option("checkpointLocation", checkpoint)
	var got batches
	broken := errors.New("the database is down")
	err := runAvailable(t, counts.ForeachBatch(func(ctx context.Context, batch dataframe.DataFrame, id int64) error {
		if err := got.add(ctx, batch, id); err != nil || id == 0 {
			return err
		}
		return broken
	}))
	require.ErrorIs(t, err, broken)
	assert.True(t, types.HasClass(err, "STREAM_FAILED"), err)
	assert.Equal(t, 1, words.committed)
	failed := got.take()[1]
	assert.Regexp(t, `^1: a\|2\|\d+ b\|1\|\d+$`, failed)

	words.put("b")
	require.NoError(t, runAvailable(t, counts.ForeachBatch(got.add)))
	again := got.take()
	require.Len(t, again, 2)
	assert.Equal(t, failed, again[0])
	assert.Regexp(t, `^2: b\|2\|\d+$`, again[1])
	assert.Equal(t, 3, words.committed)
}

func TestAvailableNowLeavesWhatArrivesLater(t *testing.T) {
	words, stream := wordsOf(start(t), []string{"a"}, []string{"b"})
	var got batches
	require.NoError(t, runAvailable(t, stream.WriteStream().ForeachBatch(
		func(ctx context.Context, batch dataframe.DataFrame, id int64) error {
			words.put("later")
			return got.add(ctx, batch, id)
		})))
	assert.Equal(t, []string{"0: a", "1: b"}, got.take())
}

func TestBatchesStartAtMultiplesOfTheInterval(t *testing.T) {
	const interval = 40 * time.Millisecond
	_, stream := wordsOf(start(t), []string{"a"}, []string{"b"}, []string{"c"})
	query := run(t, stream.WriteStream().Format("noop").Trigger(streaming.Every(interval)))
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	recent := query.RecentProgress()
	require.Len(t, recent, 3)
	period := func(i int) int64 { return recent[i].Timestamp.UnixNano() / int64(interval) }
	assert.Less(t, period(0), period(1))
	assert.Less(t, period(1), period(2))
}

func TestHowAQueryEnds(t *testing.T) {
	idle := func(ctx context.Context, spark *session.Session) *streaming.Query {
		_, stream := wordsOf(spark)
		query, err := stream.WriteStream().Format("noop").Trigger(streaming.Every(time.Hour)).Start(ctx)
		require.NoError(t, err)
		return query
	}
	spark := start(t)
	query := idle(t.Context(), spark)
	gaveUp, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, query.AwaitTermination(gaveUp), context.Canceled)
	assert.True(t, query.IsActive())
	assert.Nil(t, query.LastProgress())
	require.NoError(t, query.Stop())
	assert.False(t, query.IsActive())
	require.NoError(t, query.ProcessAllAvailable(t.Context()))

	ctx, cancel := context.WithCancel(t.Context())
	query = idle(ctx, spark)
	cancel()
	require.ErrorIs(t, query.AwaitTermination(t.Context()), context.Canceled)

	query = idle(t.Context(), spark.NewSession())
	require.NoError(t, spark.Stop())
	assert.False(t, query.IsActive())
	assert.True(t, types.HasClass(query.Err(), "INVALID_HANDLE.SESSION_CLOSED"), query.Err())
}

func TestAQueryIsOverOnceTheWaitUnderItsOwnContextIs(t *testing.T) {
	spark, why := start(t), errors.New("a signal")
	for _, await := range []func(context.Context, *streaming.Query) error{
		func(ctx context.Context, query *streaming.Query) error { return query.AwaitTermination(ctx) },
		func(ctx context.Context, _ *streaming.Query) error { return spark.Streams().AwaitAnyTermination(ctx) },
	} {
		spark.Streams().ResetTerminated()
		_, stream := wordsOf(spark, []string{"a"})
		ctx, cancel := context.WithCancelCause(t.Context())
		query, err := stream.WriteStream().Option("checkpointLocation", t.TempDir()).ForeachBatch(
			func(context.Context, dataframe.DataFrame, int64) error {
				cancel(why)
				return nil
			}).Start(ctx)
		require.NoError(t, err)
		require.ErrorIs(t, await(ctx, query), context.Canceled)
		assert.False(t, query.IsActive())
		require.ErrorIs(t, query.Err(), context.Canceled)
		require.ErrorIs(t, query.Err(), why)
	}
}

func TestForeachBatchCanEndItsQueryInAnyWay(t *testing.T) {
	for want, end := range map[string]func(*session.Session){
		"":                    func(spark *session.Session) { _ = spark.Streams().Active()[0].Stop() },
		"SESSION_CLOSED":      func(spark *session.Session) { _ = spark.Stop() },
		"panicked in batch 0": func(*session.Session) { panic("at the disco") },
		"ended its goroutine": func(*session.Session) { runtime.Goexit() },
	} {
		spark, checkpoint := start(t), t.TempDir()
		_, stream := wordsOf(spark, []string{"a"})
		err := run(t, stream.WriteStream().Option("checkpointLocation", checkpoint).ForeachBatch(
			func(context.Context, dataframe.DataFrame, int64) error {
				end(spark)
				return nil
			})).AwaitTermination(t.Context())
		// A function that has returned nil is not given its batch again.
		repeated := []string{"0: a"}
		if want == "" || want == "SESSION_CLOSED" {
			repeated = nil
		}
		if want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, want)
		}
		var got batches
		_, stream = wordsOf(start(t), []string{"a"})
		require.NoError(t, runAvailable(t, stream.WriteStream().Option("checkpointLocation", checkpoint).ForeachBatch(got.add)))
		assert.Equal(t, repeated, got.take(), want)
	}
}

func TestStopCancelsTheBatchUnderWay(t *testing.T) {
	_, stream := wordsOf(start(t), []string{"a"})
	entered := make(chan struct{})
	query := run(t, stream.WriteStream().ForeachBatch(func(ctx context.Context, _ dataframe.DataFrame, _ int64) error {
		close(entered)
		<-ctx.Done()
		return errors.New("a driver's own word for it")
	}))
	<-entered
	require.NoError(t, query.Stop())
	assert.Nil(t, query.LastProgress())
}

func TestTheManagerKnowsItsSessionsQueries(t *testing.T) {
	spark := start(t)
	words, stream := wordsOf(spark)
	first := run(t, stream.WriteStream().QueryName("first").Format("noop"))
	second := run(t, stream.SelectExpr("CAST(value AS INT)").WriteStream().Format("noop"))
	_, err := stream.WriteStream().QueryName("first").Format("noop").Start(t.Context())
	require.ErrorContains(t, err, "first is running already")
	assert.Equal(t, []*streaming.Query{first, second}, spark.Streams().Active())
	assert.Same(t, second, spark.Streams().Get(second.ID()))
	assert.Empty(t, spark.NewSession().Streams().Active())

	words.put("x")
	require.ErrorContains(t, spark.Streams().AwaitAnyTermination(t.Context()), "CAST_INVALID_INPUT")
	require.ErrorContains(t, second.ProcessAllAvailable(t.Context()), "CAST_INVALID_INPUT")
	assert.Equal(t, []*streaming.Query{first}, spark.Streams().Active())
	spark.Streams().ResetTerminated()
	require.NoError(t, first.Stop())
	require.NoError(t, spark.Streams().AwaitAnyTermination(t.Context()))
	run(t, stream.WriteStream().QueryName("first").Format("noop"))
}

func TestProgressAndEvents(t *testing.T) {
	spark := start(t, "spark.sql.streaming.numRecentProgressUpdates=2", "spark.sql.streaming.checkpointLocation="+t.TempDir())
	var seen []string
	defer spark.Listen(func(e event.Event) {
		switch {
		case e.Progress != nil:
			seen = append(seen, fmt.Sprint("batch ", e.Progress.BatchID))
		case e.Stream != nil:
			seen = append(seen, e.Stream.Name+" "+string(e.Stream.Status))
		default:
			assert.NotEmpty(t, e.Job.StreamRunID)
		}
	})()
	_, stream := wordsOf(spark, []string{"a"}, []string{"b"}, []string{"a", "c", "c"})
	writer := stream.GroupBy("value").Count().WriteStream().QueryName("counts").Format("noop").OutputMode("Update")
	query := run(t, writer)
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	require.NoError(t, query.Stop())
	assert.Equal(t, []string{"counts running", "batch 0", "batch 1", "batch 2", "counts cancelled"}, seen)
	require.Len(t, query.RecentProgress(), 2)
	last := query.LastProgress()
	assert.Equal(t, []int64{2, 3, 2}, []int64{last.BatchID, last.NumInputRows, last.Sink.NumOutputRows})
	assert.Equal(t, "2 3", fmt.Sprintf("%s %s", last.Sources[0].StartOffset, last.Sources[0].EndOffset))
	assert.Equal(t, []int64{3, 2}, []int64{last.StateOperators[0].NumRowsTotal, last.StateOperators[0].NumRowsUpdated})

	next := run(t, writer)
	assert.Equal(t, query.ID(), next.ID())
	assert.NotEqual(t, query.RunID(), next.RunID())
}

func TestTwoQueriesMayGiveTheirBatchesOneName(t *testing.T) {
	spark := start(t)
	var named, done sync.WaitGroup
	named.Add(2)
	for _, word := range []string{"left", "right"} {
		_, stream := wordsOf(spark, []string{word})
		done.Go(func() {
			assert.NoError(t, runAvailable(t, stream.WriteStream().ForeachBatch(
				func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
					err := batch.CreateOrReplaceTempView(ctx, "updates")
					named.Done()
					named.Wait()
					for _, in := range []*session.Session{session.Of(batch), spark} {
						selected, _ := in.SQL(ctx, "SELECT * FROM updates") // The DataFrame carries the error.
						for _, view := range []dataframe.DataFrame{in.Table("updates"), selected} {
							rows, readErr := sortedRows(ctx, view)
							assert.Equal(t, []string{word}, rows)
							err = errors.Join(err, readErr)
						}
					}
					_, cacheErr := session.Of(batch).SQL(ctx, "CACHE TABLE updates")
					rows, readErr := sortedRows(ctx, session.Of(batch).Table("updates"))
					assert.Equal(t, []string{word}, rows)
					return errors.Join(err, cacheErr, readErr)
				})))
		})
	}
	done.Wait()
}

func TestAQueryKeepsTheSettingsOfItsStart(t *testing.T) {
	spark := start(t)
	words, stream := wordsOf(spark)
	var got batches
	query := run(t, stream.SelectExpr("timestamp_seconds(0)").WriteStream().ForeachBatch(got.add))
	require.NoError(t, spark.Conf().Set("spark.sql.session.timeZone", "Asia/Tokyo"))
	words.put("a")
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	assert.Equal(t, []string{"0: 1970-01-01 00:00:00"}, got.take())
}

func TestStartRefuses(t *testing.T) {
	spark := start(t)
	_, stream := wordsOf(spark)
	w, out := stream.WriteStream(), t.TempDir()
	inFolder := start(t, "spark.sql.streaming.checkpointLocation="+t.TempDir()).ReadStream().Format("rate").Load().WriteStream()
	for want, writer := range map[string]dataframe.StreamWriter{
		"WRITE_STREAM_NOT_ALLOWED":          spark.Range(1).WriteStream().Format("noop"),
		"STREAMING_OUTPUT_MODE.INVALID":     w.OutputMode("upsert"),
		"not negative":                      w.Trigger(streaming.Every(-time.Second)),
		"needs a checkpoint":                w.Option("path", t.TempDir()),
		"checkpointLocation is empty":       w.Format("noop").Option("checkpointLocation", ""),
		"needs a QueryName":                 w.Format("memory"),
		"takes no PartitionBy":              w.Format("console").PartitionBy("value"),
		"checkpoint is not supported":       w.Format("noop").Option("checkpoint", "x"),
		"are checkpointLocation, queryName": w.Format("noop").Option("truncate", false),
		"among the sink's files":            w.Option("path", out).Option("checkpointLocation", out),
		"_checkpoint":                       w.Format("delta").Option("path", out).Option("checkpointLocation", out+"/progress"),
		"ForeachBatch is nil":               w.ForeachBatch(nil),
		"write each batch to it":            inFolder.Format("jdbc"),
		"cannot name a folder within":       inFolder.Format("noop").QueryName("../up"),
		"DATA_SOURCE_NOT_FOUND":             inFolder.Format("carrier pigeon"),
		"delay of a watermark cannot be n":  stream.WithWatermark("value", -1).WriteStream(),
	} {
		_, err := writer.Start(t.Context())
		require.ErrorContains(t, err, want)
	}
	assert.Empty(t, spark.Streams().Active())
	assert.Empty(t, namesIn(t, out))
}
