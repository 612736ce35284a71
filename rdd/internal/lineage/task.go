package lineage

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/shuffle"
	"github.com/gosql-engine/gosql/types"
)

// Task is one attempt at one partition of a stage.
type Task struct {
	Context context.Context // for users' functions
	Attempt int             // from 0

	engine  *engine.Engine
	worker  *parallel.Worker // nil within the scan of a query
	memory  *memory.Account
	spilled *atomic.Int64
	outputs []*shuffle.Output

	mu      sync.Mutex // Accumulators may be used by goroutines that the task starts.
	locals  map[any]any
	commits []func()
}

type (
	taskKey      struct{}
	partitionKey struct{}
)

func taskOf(ctx context.Context) *Task {
	t, _ := ctx.Value(taskKey{}).(*Task)
	return t
}

// Place returns the partition and the attempt that a context was made for, or -1 for both.
func Place(ctx context.Context) (partition, attempt int) {
	if partition, ok := ctx.Value(partitionKey{}).(int); ok {
		return partition, taskOf(ctx).Attempt
	}
	return -1, -1
}

// contextFor returns the context of a user's function. After a union or a coalesce its partition is not the task's.
func (t *Task) contextFor(partition int) context.Context {
	return context.WithValue(t.Context, partitionKey{}, partition)
}

// check ends a cancelled task, and makes a long one take turns with other jobs. It is cheap enough for each element.
func (t *Task) check() error {
	if t.Context.Err() != nil {
		return context.Cause(t.Context)
	}
	if t.worker == nil {
		return nil
	}
	return t.worker.Yield()
}

// onSuccess puts off an effect until the attempt has succeeded.
func (t *Task) onSuccess(commit func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.commits = append(t.commits, commit)
}

// try runs a task until an attempt succeeds, or the master allows no more.
func try(ctx context.Context, e *engine.Engine, spilled *atomic.Int64, run func(*Task) error) error {
	for attempt := 0; ; attempt++ {
		err := (&Task{Attempt: attempt, engine: e, spilled: spilled}).run(ctx, run)
		if err == nil || ctx.Err() != nil || attempt+1 >= e.Runtime().Attempts {
			return err
		}
		e.Logger().WarnContext(ctx, "a task failed and is tried again", "attempt", attempt+1, "error", err)
	}
}

func (t *Task) run(ctx context.Context, run func(*Task) error) (err error) {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, taskKey{}, t))
	defer cancel()
	t.Context, t.memory = ctx, openAccount(t.engine)
	defer func() {
		for _, output := range t.outputs {
			output.Release()
		}
		t.memory.Close()
	}()
	defer recovered(&err)
	if err := run(t); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil { // A user's function may have ended early because of it.
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, commit := range t.commits {
		commit()
	}
	return nil
}

// recovered, when deferred, makes a panic the error.
func recovered(err *error) {
	switch r := recover().(type) {
	case nil:
	case *types.Error:
		*err = r
	default:
		*err = &types.Error{Class: "FAILED_EXECUTE_UDF", Message: fmt.Sprintf("a function of an RDD panicked: %v\n%s",
			r, debug.Stack())}
	}
}

func openAccount(e *engine.Engine) *memory.Account {
	return e.Runtime().Memory.Open(e.Runtime().Workers())
}

func newOutput(e *engine.Engine, columns []types.DataType, tasks, partitions int, spilled *atomic.Int64) *shuffle.Output {
	account := openAccount(e)
	return shuffle.NewOutput(columns, tasks, partitions, shuffle.Storage{
		BatchBytes: account.BatchBytes(),
		Memory:     account.Reserve("a shuffle"), Dir: spill.DirOf(e.Settings().Current()), Spilled: spilled,
	})
}

// scratch returns a place for encoded elements, which goes with the attempt at the latest.
func (t *Task) scratch(tasks, partitions int) *shuffle.Output {
	output := newOutput(t.engine, encoded, tasks, partitions, t.spilled)
	t.outputs = append(t.outputs, output)
	return output
}
