package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
)

// streamEvents returns DuckDB's query for some rows of an endless log of page views, which are 1 ms apart.
func streamEvents(from, to int) string {
	return fmt.Sprintf(`SELECT make_timestamptz(1700000000000000 + i * 1000) AS ts, '/page/' || hash(i, 1) %% 1000 AS page,
		(hash(i, 2) %% 1000000)::BIGINT AS user_id, (hash(i, 3) %% 50000)::INTEGER AS bytes
		FROM range(%d, %d) t(i)`, from, to)
}

const (
	streamEventColumns = "ts TIMESTAMP, page STRING, user_id BIGINT, bytes INT"
	// windowedCount reads the view events, whose watermark is 10 minutes behind.
	windowedCount = "SELECT window.start, page, count(*) AS n FROM events GROUP BY window(ts, '10 minutes'), page"
	// countsDigest stands for the output of all batches, which is in the view counts.
	countsDigest = "SELECT count(*) AS updates, sum(n) AS total, sum(hash(*)) AS digest FROM counts"
)

// streamJob is a source of page views, which both engines count by window. They run until they have read all of it,
// with a checkpoint, in the mode Update, and into the sink memory.
type streamJob struct {
	Title          string
	Format, Schema string // the schema may be empty
	Options        map[string]string
	// Select has expressions that are selected one after another, the last of which makes the columns ts and page.
	Select []string
	// PerBatch makes the time that counts that of the median batch, and not that of the whole query.
	PerBatch bool
}

// streamAnswer is what a run of a streamJob gives, and what each engine must agree on.
type streamAnswer struct{ Rows, Batches, Updates, Total, Digest int64 }

// streamRun is what one engine has made of a streamJob.
type streamRun struct {
	Answer streamAnswer
	// BatchTimes are those of the batches that had rows, as the engine reports them.
	BatchTimes []time.Duration
	cost       cost
}

// streamRequest asks Spark for a streamRun.
type streamRequest struct {
	streamJob
	Query, Digest, Checkpoint string
}

// compareStreams prints a table of the jobs that c chooses, which are numbered from 1.
func compareStreams(ctx context.Context, c config, out io.Writer, jobs []streamJob) (err error) {
	if c.python == "" {
		return errors.New("to run streams beside Spark, give -peers a Python that has the packages pyspark and pyarrow")
	}
	queries := make([]query, len(jobs))
	for i := range queries {
		queries[i].number = i + 1
	}
	if queries, err = choose(queries, c.queries); err != nil {
		return err
	}
	spark := &peer{name: "PySpark", config: c}
	defer spark.stop()
	if err := spark.start(ctx); err != nil {
		return err
	}
	table := report{out: out, rival: "Spark"}
	table.printf("Spark %s\n", spark.version)
	table.start(c)
	for _, q := range queries {
		table.add(q.number, jobs[q.number-1].measure(ctx, c, spark))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if err = table.finish(); c.profile == "" {
		return err
	}
	return errors.Join(err, profileRuns(c, queries, func(q query) error {
		_, err := jobs[q.number-1].onGosql(ctx, c)
		return err
	}))
}

// measure runs the job on the engines in turn, and compares the answers of every run. The first only warms them.
func (j streamJob) measure(ctx context.Context, c config, spark *peer) outcome {
	var answer streamAnswer
	var ourCosts, sparkCosts []cost
	for range 1 + c.repeats {
		ours, err := j.onGosql(ctx, c)
		if err != nil {
			return outcome{err: err}
		}
		theirs, err := j.onSpark(c, spark)
		if err != nil {
			return outcome{err: fmt.Errorf("on Spark: %w", err)}
		}
		if answer = ours.Answer; answer != theirs.Answer || answer.Batches == 0 {
			return outcome{err: fmt.Errorf("the answer is %+v, and Spark's %+v", answer, theirs.Answer)}
		}
		ourCosts, sparkCosts = append(ourCosts, j.costOf(ours)), append(sparkCosts, j.costOf(theirs))
	}
	o := outcome{rows: int(answer.Updates), ours: c.pick(ourCosts[1:]), duck: c.pick(sparkCosts[1:])}
	o.title = fmt.Sprintf("%s, %d rows in %d batches", j.Title, answer.Rows, answer.Batches)
	if millions := float64(answer.Rows) / 1e6; !j.PerBatch {
		o.title += fmt.Sprintf("; %.2f million rows a second, and Spark %.2f",
			millions/o.ours.wall.Seconds(), millions/o.duck.wall.Seconds())
	}
	return o
}

func (j streamJob) costOf(run streamRun) cost {
	if !j.PerBatch {
		return run.cost
	}
	return cost{wall: median(run.BatchTimes), cpu: run.cost.cpu / time.Duration(len(run.BatchTimes))}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func (j streamJob) onSpark(c config, spark *peer) (run streamRun, err error) {
	if spark.process == nil {
		return run, errors.New("the process has ended")
	}
	err = inScratch(c.data, func(checkpoint string) error {
		if checkpoint, err = filepath.Abs(checkpoint); err != nil {
			return err
		}
		reply, err := spark.ask(peerRequest{Stream: &streamRequest{j, windowedCount, countsDigest, checkpoint}}, c.timeout)
		run, run.cost = reply.Stream, cost{wall: reply.Wall, cpu: reply.CPU}
		return err
	})
	return run, err
}

func (j streamJob) onGosql(ctx context.Context, c config) (run streamRun, err error) {
	err = inSession(ctx, c, func(ctx context.Context, spark *session.Session, checkpoint string) error {
		cpu, start := cpuTime(), time.Now()
		counts, err := j.counts(ctx, spark)
		if err != nil {
			return err
		}
		writer := counts.WriteStream().OutputMode(streaming.Update).Format("memory").QueryName("counts")
		batches, err := runAvailable(ctx, writer, checkpoint)
		if err != nil {
			return err
		}
		run.cost = cost{wall: time.Since(start), cpu: cpuTime() - cpu}
		digest, err := spark.SQL(ctx, countsDigest)
		if err != nil {
			return err
		}
		rows, err := dataframe.Collect[struct{ Updates, Total, Digest int64 }](ctx, digest)
		if err != nil {
			return err
		}
		run.Answer = streamAnswer{Updates: rows[0].Updates, Total: rows[0].Total, Digest: rows[0].Digest}
		for _, batch := range batches {
			run.Answer.Rows += batch.NumInputRows
			run.Answer.Batches++
			run.BatchTimes = append(run.BatchTimes, batch.BatchDuration)
		}
		return nil
	})
	return run, err
}

func (j streamJob) counts(ctx context.Context, spark *session.Session) (dataframe.DataFrame, error) {
	reader := spark.ReadStream().Format(j.Format).Options(j.Options)
	if j.Schema != "" {
		reader = reader.Schema(j.Schema)
	}
	events := reader.Load()
	for _, selected := range j.Select {
		events = events.SelectExpr(selected)
	}
	if err := events.WithWatermark("ts", 10*time.Minute).CreateOrReplaceTempView(ctx, "events"); err != nil {
		return events, err
	}
	return spark.SQL(ctx, windowedCount)
}

// inSession calls f with a new session, a folder that does not exist yet, and the timeout of a run.
func inSession(
	ctx context.Context, c config, f func(ctx context.Context, spark *session.Session, folder string) error,
) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	return inScratch(c.data, func(folder string) (err error) {
		spark, err := openSession(c)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, spark.Stop()) }()
		return f(ctx, spark, folder)
	})
}

// runAvailable runs a query on the rows that are there, and returns the last hundred batches, less those without rows.
func runAvailable(ctx context.Context, writer dataframe.StreamWriter, checkpoint string) ([]streaming.Progress, error) {
	q, err := writer.Option("checkpointLocation", checkpoint).Trigger(streaming.AvailableNow()).Start(ctx)
	if err != nil {
		return nil, err
	}
	if err := q.AwaitTermination(ctx); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(q.RecentProgress(), func(p streaming.Progress) bool { return p.NumInputRows == 0 }), nil
}
