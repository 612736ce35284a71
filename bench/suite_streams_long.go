package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
)

// Each batch of the long run is one second of event time, with 100 rows. So each of 20 keys has 50 in a window.
const (
	longRunCounts = `SELECT unix_seconds(window.start) AS second, value % 20 AS key, count(*) AS n FROM numbers
		GROUP BY window(timestamp, '10 seconds'), value % 20`
	longRunKeys, longRunWindow, longRunCount = 20, 10, 50
	longRunDelay                             = 60 // seconds
	longRunParts                             = 5
)

// footprint is the most that a query has held during some batches.
type footprint struct {
	heap, goroutines, checkpoint int64
	took                         time.Duration // without the time of measuring
}

// longRun watches a query from its sink.
type longRun struct {
	checkpoint string
	partLength int64
	parts      [longRunParts]footprint
	resumed    time.Time
	counts     int64
	done       chan struct{} // is closed after the last batch that counts
}

func reportLongRun(ctx context.Context, c config, out io.Writer) error {
	run := &longRun{partLength: max(int64(20_000*c.scale)/longRunParts, 2*longRunDelay)}
	once := func() error { return inSession(ctx, c, run.run) }
	var err error
	if c.timeout *= longRunParts; c.profile != "" {
		err = profiled(c, once)
	} else {
		err = once()
	}
	if err != nil {
		return err
	}
	text := fmt.Sprintf("Query %d: a windowed count in small batches\n\n", longRunQuery) +
		"| batches up to | ms each | live heap KiB | goroutines | checkpoint bytes |\n|--:|--:|--:|--:|--:|\n"
	for i, part := range run.parts {
		text += fmt.Sprintf("| %d | %s | %d | %d | %d |\n", int64(i+1)*run.partLength,
			milliseconds(part.took/time.Duration(run.partLength)), part.heap>>10, part.goroutines, part.checkpoint)
	}
	if _, err := io.WriteString(out, text+"\n"); err != nil {
		return err
	}
	// The first part fills the buffers and the lists of recent batches.
	early, late := run.parts[1], run.parts[longRunParts-1]
	if late.heap > early.heap+512<<10 || late.goroutines > early.goroutines+4 || late.checkpoint > early.checkpoint*3/2 {
		return errors.New("the long run has grown")
	}
	return nil
}

func (r *longRun) run(ctx context.Context, spark *session.Session, checkpoint string) error {
	numbers := spark.ReadStream().Format("rate-micro-batch").Option("rowsPerBatch", 100).Load()
	if err := numbers.WithWatermark("timestamp", longRunDelay*time.Second).CreateTempView(ctx, "numbers"); err != nil {
		return err
	}
	counts, err := spark.SQL(ctx, longRunCounts)
	if err != nil {
		return err
	}
	r.checkpoint, r.resumed, r.done = checkpoint, time.Now(), make(chan struct{})
	writer := counts.WriteStream().OutputMode(streaming.Append).Option("checkpointLocation", checkpoint)
	q, err := writer.ForeachBatch(r.take).Start(ctx)
	if err != nil {
		return err
	}
	select {
	case <-r.done:
		return q.Stop()
	case <-q.Done():
		return errors.Join(errors.New("the long run has ended early"), q.Err(), ctx.Err())
	}
}

// take checks that a batch has the window that the watermark has just passed, if any.
func (r *longRun) take(ctx context.Context, batch dataframe.DataFrame, id int64) error {
	if id == longRunParts*r.partLength {
		close(r.done)
		<-ctx.Done()
		return ctx.Err()
	}
	rows, err := dataframe.Collect[struct{ Second, Key, N int64 }](ctx, batch)
	if err != nil {
		return err
	}
	watermark := max(id-1-longRunDelay, 0)
	for _, row := range rows {
		if row.Second != watermark-longRunWindow || row.N != longRunCount {
			return fmt.Errorf("batch %d has the row %+v", id, row)
		}
	}
	if r.counts += int64(len(rows)); r.counts != watermark/longRunWindow*longRunKeys {
		return fmt.Errorf("the batches up to %d have %d rows", id, r.counts)
	}
	part := &r.parts[id/r.partLength]
	part.took += time.Since(r.resumed)
	// This is a prime, so as not to keep step with the compaction of the checkpoint.
	const sampleEvery = 23
	if id%sampleEvery == 0 {
		err = part.sample(r.checkpoint)
	}
	r.resumed = time.Now()
	return err
}

func (f *footprint) sample(checkpoint string) error {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	stored, err := folderSize(checkpoint)
	f.heap, f.checkpoint = max(f.heap, int64(stats.HeapAlloc)), max(f.checkpoint, stored)
	f.goroutines = max(f.goroutines, int64(runtime.NumGoroutine()))
	return err
}
