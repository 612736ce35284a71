package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const endless = "range(9000000000000)"

// limited returns an engine with a pool of its own, and the folder that it spills to.
// When the test ends, no memory, goroutine or file in that folder may be left.
func limited(t *testing.T, memory string) (e *Engine, folder string) {
	folder, goroutines := t.TempDir(), runtime.NumGoroutine()
	settings, err := conf.Settings{}.With(conf.MemoryLimit.Name, memory)
	require.NoError(t, err)
	settings, err = settings.With(conf.LocalDir.Name, folder)
	require.NoError(t, err)
	e, err = New(Options{Master: "local[2]", Settings: settings})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.Zero(t, e.session.Runtime.Memory.Used(), "bytes still reserved")
		assert.Empty(t, openFiles(folder))
		e.Stop()
		for tries := 0; runtime.NumGoroutine() > goroutines && tries < 1000; tries++ {
			time.Sleep(10 * time.Millisecond) // A goroutine that has done its work still has to return.
		}
		assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines)
	})
	return e, folder
}

// openFiles returns this process's descriptors of files in a folder, where the system shows them as links.
func openFiles(folder string) (links []string) {
	all, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range all {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, folder+"/") {
			links = append(links, link)
		}
	}
	return links
}

// hook defines the function hook(n), which returns n and calls f for each batch.
func hook(t *testing.T, e *Engine, f func(rows int)) {
	require.NoError(t, e.Register(&builtin.Func{Name: "hook", Params: "n", Bind: func(c *builtin.Call) (expr.Expr, error) {
		return c.Apply(types.LongType, expr.Function{Volatile: true, New: expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
			f(out.Len)
			out.Gather(args[0], nil)
			return nil
		})}), nil
	}}))
}

func runUnder(ctx context.Context, e *Engine, text string) error {
	f, _ := e.SQL(ctx, text, Args{})
	return f.Run(ctx, func(*vector.Batch) error { return nil })
}

// chain joins n pieces, in each of which %[1]d is its number, from 1, and %[2]d the one before.
func chain(n int, piece, between string) string {
	pieces := make([]string, n)
	for i := range pieces {
		pieces[i] = strings.NewReplacer("%[1]d", fmt.Sprint(i+1), "%[2]d", fmt.Sprint(i)).Replace(piece)
	}
	return strings.Join(pieces, between)
}

// None of these queries would end by itself.
func TestADeadlineEndsEveryKindOfWork(t *testing.T) {
	e, folder := limited(t, "4m")
	frameOf(t, e, "SET spark.sql.cteRecursionLevelLimit=-1")
	for name, text := range map[string]string{
		"filter":        "SELECT * FROM " + endless + " WHERE hash(id) = id - 5000000000",
		"aggregation":   "SELECT string(id), count(*) FROM " + endless + " GROUP BY 1",
		"sort":          "SELECT * FROM " + endless + " SORT BY hash(id)",
		"window":        "SELECT rank() OVER (PARTITION BY id % 9 ORDER BY id) FROM " + endless,
		"join":          "SELECT count(*) FROM " + endless + " a JOIN " + endless + " b ON a.id = b.id + 1",
		"nested loop":   "SELECT count(*) FROM " + endless + " a JOIN range(20000) b ON hash(a.id, b.id) = a.id - 5000000000",
		"lambda":        "SELECT aggregate(sequence(1, 100000), id, (a, x) -> a + aggregate(sequence(1, 100000), x, (b, y) -> b ^ y)) FROM range(1)",
		"shared value":  "SELECT transform(a, x -> array_position(a, x)) FROM (SELECT sequence(id, 200000) AS a FROM range(1))",
		"long frames":   "SELECT percentile(id, 0.5) OVER (ORDER BY id ROWS 20000 PRECEDING) FROM " + endless,
		"constant":      "SELECT levenshtein(repeat('a', 400000), repeat('b', 400000))",
		"regex":         `SELECT (repeat('a', 18) || id) RLIKE '^(a+)+\\1$' FROM ` + endless,
		"recursive CTE": "WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r",
		"planning":      "SELECT count(*) FROM " + endless + " t0 " + chain(1400, "JOIN "+endless+" t%[1]d ON t%[1]d.id = t%[2]d.id", " "),
		"cache":         "CACHE TABLE c AS SELECT * FROM " + endless,
		"table":         "CREATE TABLE t AS SELECT * FROM " + endless,
		"write":         "INSERT OVERWRITE DIRECTORY '" + filepath.ToSlash(folder) + "/out' USING parquet SELECT * FROM " + endless,
	} {
		for _, after := range []time.Duration{time.Millisecond, 60 * time.Millisecond} {
			ctx, cancel := context.WithTimeout(t.Context(), after)
			assert.ErrorIs(t, runUnder(ctx, e, text), context.DeadlineExceeded, name)
			cancel()
			assert.Zero(t, e.session.Runtime.Memory.Used(), name)
			assert.Empty(t, openFiles(folder), name)
			frameOf(t, e, "DROP VIEW IF EXISTS c")
		}
	}
	assert.NoDirExists(t, folder+"/out")
	assert.Equal(t, "45", ask(t, e, "SELECT sum(id) FROM range(10)"))
}

func TestAJobThatHasSpilledIsEndedEachWay(t *testing.T) {
	const text = "SELECT hook(id) AS n FROM " + endless + " ORDER BY n"
	for _, stop := range []bool{false, true} {
		e, _ := limited(t, "1m")
		ctx, cancel := context.WithCancel(t.Context())
		end, want := func() { cancel() }, context.Canceled
		if stop {
			end, want = e.Stop, errStopped
		}
		var seen atomic.Int64
		hook(t, e, func(rows int) {
			if seen.Add(int64(rows)) > 500_000 {
				end()
			}
		})
		assert.ErrorIs(t, runUnder(ctx, e, text), want)
		cancel()
	}
}

func TestASlowReaderHoldsItsJobBackAndNoOther(t *testing.T) {
	// In each, the workers may together be some 100 MB ahead of the reader at most.
	for text, most := range map[string]int64{
		"SELECT hook(id) FROM " + endless:                                1 << 20,
		"SELECT hook(id), repeat('x', 4000) FROM " + endless:             25_000,
		"SELECT hook(id) FROM range(0, 10000000, 1, 10000) WHERE id > 0": 10_000,
	} {
		e, _ := limited(t, "64m")
		var made atomic.Int64
		hook(t, e, func(rows int) { made.Add(int64(rows)) })
		leave := errors.New("the reader leaves its loop")
		err := frameOf(t, e, text).Run(t.Context(), func(*vector.Batch) error {
			for before := int64(-1); made.Load() != before && made.Load() <= most; time.Sleep(20 * time.Millisecond) {
				before = made.Load()
			}
			assert.Equal(t, "45", ask(t, e, "SELECT sum(id) FROM range(10)"))
			return leave
		})
		assert.ErrorIs(t, err, leave)
		assert.LessOrEqual(t, made.Load(), most, text)
	}
}

func TestAShortQueryPassesOneThatHasEveryWorker(t *testing.T) {
	e, _ := limited(t, "64m")
	var batches atomic.Int64
	running := make(chan struct{})
	hook(t, e, func(int) {
		if batches.Add(1) == 1000 {
			close(running)
		}
	})
	ctx, cancel := context.WithCancel(t.Context())
	var long sync.WaitGroup
	for range 2 {
		long.Go(func() {
			assert.ErrorIs(t, runUnder(ctx, e, "SELECT max(n) FROM (SELECT hook(id) AS n FROM "+endless+")"), context.Canceled)
		})
	}
	<-running
	assert.Equal(t, "0 50 1 50", ask(t, e, "SELECT id % 2, count(*) FROM range(100) GROUP BY 1 ORDER BY 1"))
	cancel()
	long.Wait()
}

func TestGoroutinesMixQueriesViewChangesAndCancellations(t *testing.T) {
	e, folder := limited(t, "2m")
	define := func(k int) string {
		return fmt.Sprintf("CREATE OR REPLACE TEMP VIEW v AS SELECT id, %d AS k FROM range(3000)", k)
	}
	frameOf(t, e, define(0))
	frameOf(t, e, "CREATE TABLE log (n INT)")
	var all sync.WaitGroup
	for g := range 64 {
		all.Go(func() {
			for step := range 5 {
				switch (g + step) % 5 {
				case 0:
					frameOf(t, e, define(g))
				case 1: // A statement sees one definition of the view throughout.
					assert.Equal(t, "3000 1", ask(t, e, "SELECT count(*), count(DISTINCT a.k) FROM v a JOIN v b ON a.id = b.id AND a.k = b.k"))
				case 2:
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(g)*time.Millisecond)
					assert.ErrorIs(t, runUnder(ctx, e, "SELECT * FROM v, "+endless+" r ORDER BY hash(r.id, k)"), context.DeadlineExceeded)
					cancel()
				case 3:
					frameOf(t, e, fmt.Sprintf("INSERT INTO log VALUES (%d)", g))
					frameOf(t, e, fmt.Sprintf("SET spark.sql.shuffle.partitions=%d", 1+g%8))
				default:
					assert.Equal(t, "3000", ask(t, e, "SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY id) AS r FROM v)"))
				}
			}
		})
	}
	all.Wait()
	assert.Equal(t, "64 2016", ask(t, e, "SELECT count(*), sum(n) FROM log"))
	frameOf(t, e, "DROP TABLE log")
	for tries := 0; e.session.Runtime.Memory.Used()+int64(len(openFiles(folder))) > 0 && tries < 1000; tries++ {
		runtime.GC() // which is what frees the rows of a dropped table
	}
}
