package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
)

const (
	// Each key comes once in the files of keys. Then some come again, in the small files of visits.
	keyFiles, visitFiles, visitsEach = 20, 50, 100
	// keysMemory is what the process must stay within. Half of it is the memory limit that gosql takes by default
	// in a container of that size.
	keysMemory = 512 << 20
)

// keysOf returns a multiple of all the visits, and so of keyFiles.
func keysOf(scale float64) int { return max(int(2000*scale), 1) * visitFiles * visitsEach }

func newKeys(from, to int) string {
	return fmt.Sprintf("SELECT 'user-' || i AS name FROM range(%d, %d) t(i)", from, to)
}

// visitsTo returns the query for visits, of which each is to another key, and far from the one before.
func visitsTo(keys int) func(from, to int) string {
	const visits = visitFiles * visitsEach
	return func(from, to int) string {
		return fmt.Sprintf("SELECT 'user-' || (i * 37 %% %d) * %d AS name FROM range(%d, %d) t(i)",
			visits, keys/visits, from, to)
	}
}

func reportManyKeys(ctx context.Context, c config, out io.Writer) error {
	settings := map[string]string{"gosql.memory.limit": fmt.Sprint(keysMemory / 2)}
	maps.Copy(settings, c.settings)
	c.settings = settings
	if c.profile != "" {
		return profiled(c, func() error { return runManyKeys(ctx, c, out) })
	}
	if !c.memory {
		return runManyKeys(ctx, c, out)
	}
	t := c.task()
	t.ManyKeys = true
	reply, err := t.inProcess(ctx)
	if err != nil {
		return err
	}
	if reply.Peak > keysMemory {
		return fmt.Errorf("the keys took %d MiB, which is over %d", reply.Peak>>20, keysMemory>>20)
	}
	_, err = fmt.Fprintf(out, "%s  peak resident memory: %d MiB\n\n", reply.Printed, reply.Peak>>20)
	return err
}

// profiled calls run once, under the profiler.
func profiled(c config, run func() error) (err error) {
	c.repeats = 1
	failure := profileRuns(c, []query{{}}, func(query) error {
		err = run()
		return err
	})
	return errors.Join(err, failure)
}

// runManyKeys counts the keys, and then the visits in a second run from the same checkpoint.
func runManyKeys(ctx context.Context, c config, out io.Writer) error {
	return inSession(ctx, c, func(ctx context.Context, spark *session.Session, folder string) error {
		keys := int64(keysOf(c.scale))
		run := keysRun{spark: spark, files: c.suite.folder(c.data, c.scale), folder: folder, keys: keys}
		start := time.Now()
		if _, err := run.count(ctx, "keys", keys, 1); err != nil {
			return err
		}
		filling, start := time.Since(start), time.Now()
		batches, err := run.count(ctx, "visits", visitFiles*visitsEach, 2)
		if err != nil {
			return err
		}
		var times []time.Duration
		for _, batch := range batches {
			times = append(times, batch.BatchDuration)
		}
		stored, err := folderSize(filepath.Join(folder, "checkpoint"))
		if err != nil {
			return err
		}
		held := batches[len(batches)-1].StateOperators[0]
		_, err = fmt.Fprintf(out, "Query %d: a count for each of %d keys, with gosql.memory.limit at %s\n"+
			"  taking them in %d batches: %s ms\n  a restart, up to its first batch: %s ms\n"+
			"  a batch of %d rows then: %s ms at the median, %s ms at most\n"+
			"  state: %d MiB in memory, %d MiB spilled, %d MiB in the checkpoint\n",
			manyKeysQuery, keys, c.settings["gosql.memory.limit"], keyFiles, milliseconds(filling),
			milliseconds(batches[0].Timestamp.Sub(start)), visitsEach, milliseconds(median(times)),
			milliseconds(slices.Max(times)), held.MemoryUsedBytes>>20, held.SpilledBytes>>20, stored>>20)
		return err
	})
}

type keysRun struct {
	spark         *session.Session
	files, folder string
	keys          int64
}

// count adds the files of a folder to the stream, and checks that they bring so many keys to a count of n.
func (r keysRun) count(ctx context.Context, name string, updates, n int64) ([]streaming.Progress, error) {
	input := filepath.Join(r.folder, "input")
	if err := os.CopyFS(input, os.DirFS(filepath.Join(r.files, name))); err != nil {
		return nil, err
	}
	var right, all int64
	check := func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
		sums := batch.SelectExpr(fmt.Sprintf("count_if(count = %d) AS right", n), "count(*) AS all")
		rows, err := dataframe.Collect[struct{ Right, All int64 }](ctx, sums)
		if err == nil {
			right, all = right+rows[0].Right, all+rows[0].All
		}
		return err
	}
	names := r.spark.ReadStream().Schema("name STRING").Option("maxFilesPerTrigger", 1).Parquet(input)
	writer := names.GroupBy("name").Count().WriteStream().OutputMode(streaming.Update).ForeachBatch(check)
	batches, err := runAvailable(ctx, writer, filepath.Join(r.folder, "checkpoint"))
	if err != nil {
		return nil, err
	}
	if right != updates || all != updates {
		return nil, fmt.Errorf("the %s gave %d counts, %d of them %d, and not %d", name, all, right, n, updates)
	}
	if held := batches[len(batches)-1].StateOperators[0].NumRowsTotal; held != r.keys {
		return nil, fmt.Errorf("the state has %d keys, and not %d", held, r.keys)
	}
	return batches, nil
}

func folderSize(folder string) (bytes int64, err error) {
	err = filepath.Walk(folder, func(_ string, file os.FileInfo, err error) error {
		if err == nil && !file.IsDir() {
			bytes += file.Size()
		}
		return err
	})
	return bytes, err
}
