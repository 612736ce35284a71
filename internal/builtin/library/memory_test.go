package library_test

import (
	"context"
	"flag"
	"log"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/exec/window"
	"github.com/gosql-engine/gosql/internal/builtin"
	_ "github.com/gosql-engine/gosql/internal/builtin/library"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// A larger size finds smaller faults, and more calls find rarer ones.
var (
	valueSize    = flag.Int("swell.size", 256<<10, "the bytes of a swelling argument")
	callsForEach = flag.Int("swell.calls", 12, "the calls of each function")
)

// exactCollections makes a collection stop the world. Otherwise it would count as live all that is allocated meanwhile.
const exactCollections = "gcstoptheworld=1"

// TestMain runs the tests in a new process, since the runtime reads that setting only as it starts.
func TestMain(m *testing.M) {
	if os.Getenv("GODEBUG") == exactCollections {
		os.Exit(m.Run())
	}
	tests := exec.CommandContext(context.Background(), os.Args[0], os.Args[1:]...)
	tests.Env, tests.Stdout, tests.Stderr = append(os.Environ(), "GODEBUG="+exactCollections), os.Stdout, os.Stderr
	if err := tests.Run(); err != nil {
		log.Fatal(err)
	}
}

// slack is what a call may take without being charged.
const slack = 3 << 20

var errNoMemory = types.Errorf("UNABLE_TO_ACQUIRE_MEMORY", "the pool is full")

// trial is work on a task.
type trial func(task *expr.Task) error

// run returns the most that the trial has reserved of so many bytes.
// It is cut short soon, since the first rows show what memory it takes.
func (work trial) run(t *testing.T, pool int64) (charged int64) {
	checkpoints, before := 0, readMetric(allocated)
	yield := func() error {
		if checkpoints++; checkpoints > 300 || readMetric(allocated)-before > 96*int64(*valueSize) {
			return context.Canceled
		}
		return nil
	}
	budget := &expr.Budget{Piece: 1 << 20, Reserve: func(total int64) error {
		if total > pool {
			return errNoMemory
		}
		charged = max(charged, total)
		return nil
	}}
	task := &expr.Task{Context: t.Context(), Budget: budget, Yield: yield}
	if err := parallel.Guard(func() error { return work(task) }); err != nil {
		assert.NotContains(t, err.Error(), "INTERNAL_ERROR")
	}
	return charged
}

const allocated = "/gc/heap/allocs:bytes"

func readMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// mostLive returns the most by which the live heap grew while f ran.
func mostLive(f func()) (grown int64) {
	const live = "/gc/heap/live:bytes"
	runtime.GC()
	before := readMetric(live)
	defer debug.SetGCPercent(debug.SetGCPercent(int(max(100*slack/2/before, 1))))
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() {
		for ended := false; !ended; time.Sleep(100 * time.Microsecond) {
			ended = ctx.Err() != nil
			grown = max(grown, readMetric(live)-before)
		}
	})
	f()
	stop()
	watching.Wait()
	return grown
}

// check fails if the trial holds more than the pool is charged for it, which is two bytes for each one on the heap.
func (work trial) check(t *testing.T, name string) {
	t.Helper()
	if testing.Verbose() {
		t.Log(name) // A call that takes the process down is then the last one named.
	}
	// Memory that is charged only after it is taken shows in a pool that is too small for it.
	if small := 4 * int64(*valueSize); work.checkIn(t, name, 32*small) > small {
		work.checkIn(t, name, small)
	}
}

func (work trial) checkIn(t *testing.T, name string, pool int64) (charged int64) {
	t.Helper()
	before := readMetric(allocated)
	charged = work.run(t, pool)
	held := readMetric(allocated) - before
	if held > 2*charged+slack { // Most of that may have been garbage, but it takes longer to tell.
		held = mostLive(func() { charged = work.run(t, pool) })
	}
	if held > 2*charged+slack {
		t.Errorf("%s held %d KiB, but reserved %d KiB", name, held>>10, charged>>10)
	}
	return charged
}

// bind returns a call on columns, or on constants where the function needs them, and so many rows of those columns.
func (c call) bind(q *builtin.QueryContext, rows int) (expr.Expr, []*expr.Column, *vector.Batch) {
	for variable := len(c.args); variable >= 0; variable-- {
		var args []expr.Expr
		var columns []*expr.Column
		batch := &vector.Batch{Len: rows}
		for i, arg := range c.args {
			if i >= variable && arg.value.Reach(0, 1) > int64(*valueSize/16) {
				return nil, nil, nil // What binding takes is not measured here, and it would take long.
			} else if i >= variable {
				args = append(args, &expr.Literal{Value: arg.value})
				continue
			}
			column, values := expr.NewColumn("c", arg.value.Type, false), vector.New(arg.value.Type)
			values.Repeat(arg.value, 0, rows)
			args, columns, batch.Cols = append(args, column), append(columns, column), append(batch.Cols, values)
		}
		if bound, err := q.Build(c.name, args...); err == nil {
			return bound, columns, batch
		}
	}
	return nil, nil, nil
}

// evaluating returns the trial of a scalar expression, which ends with its first piece.
func evaluating(e expr.Expr, columns []*expr.Column, batch *vector.Batch) trial {
	return func(task *expr.Task) error {
		program := eval.New([]expr.Expr{e}, columns, task)
		return program.Each(batch, func(*vector.Batch, []*vector.Vector) error { return context.Canceled })
	}
}

// overFrames returns the trial of a function over a window.
func overFrames(w *expr.Window, columns []*expr.Column, batch *vector.Batch) trial {
	return func(task *expr.Task) error {
		rows := window.NewRows(task, batch, columns, nil, nil, nil)
		rows.BatchSize = 2048
		_, err := window.NewStream([]*expr.Window{w}).Next(rows, true, func(*vector.Batch) error { return nil })
		return err
	}
}

// trials returns the ways to run a bound call: as it is, or over a running, a sliding and a shrinking frame.
func trials(bound expr.Expr, columns []*expr.Column, batch *vector.Batch) (list []trial) {
	expr.Walk(bound, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Generator:
			list = append(list, evaluating(e.Arg, columns, batch))
		case *expr.Aggregate, *expr.Analytic:
			for _, w := range []*expr.Window{
				{Fn: e, Start: expr.Bound{Unbounded: true}},
				{Fn: e, Start: expr.Bound{Rows: -20}},
				{Fn: e, End: expr.Bound{Unbounded: true}},
			} {
				list = append(list, overFrames(w, columns, batch))
			}
		}
		return true
	})
	if list == nil {
		return []trial{evaluating(bound, columns, batch)}
	}
	return list
}

func TestEveryFunctionChargesWhatItHolds(t *testing.T) {
	q := &builtin.QueryContext{Context: t.Context(), Now: time.Unix(0, 0)}
	long, short := kinds(t, q, *valueSize), kinds(t, q, *valueSize/256)
	var untried []string
	for _, name := range builtin.Names() {
		f := builtin.Lookup(name)
		if f.Name != name || len(f.Parameters()) == 0 || strings.HasPrefix(f.Help, "Not supported") {
			continue
		}
		// A scalar function gets rows that share a long value. A window gets many rows, as its results repeat them.
		all, rows, count := long, 8, *callsForEach
		if f.Kind == builtin.Aggregate || f.Kind == builtin.Window {
			all, rows, count = short, 2048, *callsForEach/4
		}
		t.Run(name, func(t *testing.T) {
			calls := swellingCalls(q, name, signatures(q, f, all), count)
			if calls == nil {
				untried = append(untried, name)
			}
			for _, c := range calls {
				for _, work := range trials(c.bind(q, rows)) {
					work.check(t, c.String())
				}
			}
		})
	}
	assert.Subset(t, []string{
		"extract", "time_diff", "time_trunc", "unix_date", "window_time", // These take only times and their units.
		"percentile_cont", "percentile_disc", // These need WITHIN GROUP, with which they are percentile.
		"schema_of_csv", "schema_of_json", // These take a constant, which the plan pays for.
	}, untried)
}

func TestEveryCastChargesWhatItHolds(t *testing.T) {
	q := &builtin.QueryContext{Context: t.Context(), Now: time.Unix(0, 0)}
	all := kinds(t, q, *valueSize)
	targets := []types.DataType{types.ArrayType(types.DecimalType(38, 0), true), types.DecimalType(38, 0)}
	for _, k := range all {
		targets = append(targets, k.small[0].value.Type)
	}
	for _, k := range all {
		for _, arg := range k.swelling[:min(len(k.swelling), *callsForEach/4)] {
			column, values := expr.NewColumn("c", arg.value.Type, false), vector.New(arg.value.Type)
			values.Repeat(arg.value, 0, 8)
			batch := &vector.Batch{Cols: []*vector.Vector{values}, Len: values.Len}
			for _, to := range targets {
				if e, err := cast.To(column, to, q.Settings, types.Position{}); err == nil {
					evaluating(e, []*expr.Column{column}, batch).check(t, arg.name+" as "+to.SQL())
				}
			}
		}
	}
}

func TestTheCheckFindsMemoryThatIsNotCharged(t *testing.T) {
	held := mostLive(func() {
		var kept [][]byte
		for range 32 {
			kept = append(kept, make([]byte, 1<<20))
		}
		runtime.GC()
		runtime.KeepAlive(kept)
	})
	assert.Greater(t, held, int64(30<<20))
}
