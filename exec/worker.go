package exec

import (
	"context"
	"time"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// worker runs tasks of one stage, one after the other, on operators of its own.
type worker struct {
	*stageRun
	slot      *parallel.Worker
	task      expr.Task
	recyclers []func()

	// The room for copies of the largest row that the task has passed on.
	copies     *memory.Reservation
	largestRow int64

	// For a traced job: the meter of the operator that is running, and since when.
	current *meter
	since   time.Time
}

// taskFunc runs the task of one partition.
type taskFunc func(partition int) error

// runTasks returns the first error of the tasks, once all have ended. A worker calls setUp before its first task.
func (s *stageRun) runTasks(ctx context.Context, tasks *parallel.TaskSet, setUp func(*worker) taskFunc) error {
	return tasks.Run(ctx, func(slot *parallel.Worker) error {
		w := &worker{stageRun: s, slot: slot, task: expr.Task{Context: slot.Context, Round: s.Round}}
		w.task.Yield, w.task.Budget = w.checkpoint, s.newBudget()
		defer w.releaseValues()
		var run taskFunc
		for slot.Next() {
			w.task.Partition = slot.Task
			if run == nil {
				run = w.traced(setUp(w))
			}
			if err := run(slot.Task); err != nil {
				return err
			}
			w.releaseValues()
		}
		for _, recycle := range w.recyclers {
			recycle()
		}
		return nil
	})
}

// runInSlot runs work that follows a stage's tasks. It takes a slot as a task does, but is not reported as one.
func (s *stageRun) runInSlot(ctx context.Context, work func(context.Context) error) error {
	return s.queue.Add(1, parallel.OnDemand).Run(ctx, func(slot *parallel.Worker) error {
		if !slot.Next() {
			return nil
		}
		return work(slot.Context)
	})
}

// traced returns run, made to report each task.
func (w *worker) traced(run taskFunc) taskFunc {
	if w.Trace == nil {
		return run
	}
	return func(partition int) error {
		defer w.Trace.EndTask(w.plan.ID, partition, w.slot.Number, time.Now())
		return run(partition)
	}
}

// recycleLater calls f after the worker's last task, unless one failed and may have left things half done.
func (w *worker) recycleLater(f func()) { w.recyclers = append(w.recyclers, f) }

// await lends the worker's slot to other tasks while wait blocks. No operator is charged for that time.
func (w *worker) await(wait func()) error {
	running := w.enter(nil)
	defer w.enter(running)
	return w.slot.Await(wait)
}

// lending returns the task's context for its own goroutine, under which a wait for a server lends the slot.
func (w *worker) lending() context.Context { return parallel.WithLender(w.task.Context, w.await) }

// checkpoint is called at least once a batch. It ends a cancelled task, and makes a long one take turns with other jobs.
func (w *worker) checkpoint() error {
	if w.slot.ShouldYield() {
		return w.await(func() {})
	}
	return w.slot.Err()
}

// enter charges the time since the last call to the operator that was running, and returns that operator's meter.
func (w *worker) enter(m *meter) *meter {
	if w.Trace == nil {
		return nil
	}
	before, now := w.current, time.Now()
	if before != nil {
		before.nanos.Add(int64(now.Sub(w.since)))
	}
	w.current, w.since = m, now
	return before
}
