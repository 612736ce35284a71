// Package exec runs the stages of a physical plan: it schedules a task for each
// partition, and holds the operators that make up a task's pipeline. It is not
// offered to users and may change.
package exec

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/physical"
)

// Scheduler lets a fixed number of tasks run at once, over all jobs. Tasks take
// turns in the order that they ask, so jobs share the workers.
type Scheduler struct {
	slots   chan struct{}
	waiting atomic.Int32 // tasks that have no slot and want one
}

// timeSlice is how long a task keeps its slot while others wait for one.
const timeSlice = 5 * time.Millisecond

// NewScheduler returns a scheduler for local[workers].
func NewScheduler(workers int) *Scheduler { return &Scheduler{slots: make(chan struct{}, workers)} }

// Workers returns how many tasks may run at once.
func (s *Scheduler) Workers() int { return cap(s.slots) }

// worker runs tasks of one stage, one after the other, on operators of its own.
type worker struct {
	*Job
	task      expr.Task
	holding   bool      // a slot of the scheduler
	wanted    time.Time // when it first saw that others wait for the slot; zero if it has not
	lastTask  bool      // set by dealTasks
	recyclers []func()

	// For a profiled job: the operator that is running, and since when.
	current *physical.Node
	since   time.Time
}

// recycleLater calls f after the worker's last task, unless one failed and may have left things half done.
func (w *worker) recycleLater(f func()) { w.recyclers = append(w.recyclers, f) }

func (w *worker) acquire() error {
	w.wanted = time.Time{}
	w.scheduler.waiting.Add(1)
	defer w.scheduler.waiting.Add(-1)
	select {
	case w.scheduler.slots <- struct{}{}:
		w.holding = true
		return nil
	case <-w.task.Context.Done():
		return context.Cause(w.task.Context)
	}
}

func (w *worker) release() {
	if w.holding {
		w.holding = false
		<-w.scheduler.slots
	}
}

// await lends the worker's slot to other tasks while wait blocks.
func (w *worker) await(wait func()) error {
	running := w.enter(nil)
	defer w.enter(running)
	w.release()
	wait()
	if err := w.cancelled(); err != nil {
		return err
	}
	return w.acquire()
}

// checkpoint is called at least once a batch. It ends a cancelled task, and
// sends a long one to the back of the queue now and then, so that short queries get through.
func (w *worker) checkpoint() error {
	switch {
	case w.scheduler.waiting.Load() == 0 || !w.holding:
	case w.wanted.IsZero():
		w.wanted = time.Now()
	case time.Since(w.wanted) > timeSlice:
		return w.await(func() {})
	}
	return w.cancelled()
}

func (w *worker) cancelled() error {
	if w.task.Context.Err() != nil {
		return context.Cause(w.task.Context)
	}
	return nil
}

// enter charges the time since the last call to the operator that was running, and returns that operator.
func (w *worker) enter(n *physical.Node) *physical.Node {
	if w.Trace == nil {
		return nil
	}
	before, now := w.current, time.Now()
	if before != nil {
		before.Nanos.Add(int64(now.Sub(w.since)))
	}
	w.current, w.since = n, now
	return before
}

// taskFunc runs the task of one partition.
type taskFunc func(partition int) error

// runTasks runs tasks 0 to n-1, started in that order, and returns the first
// error once all have ended. Each worker calls setUp once. A task may wait for
// those before it.
func (j *Job) runTasks(ctx context.Context, n int, setUp func(*worker) taskFunc) error {
	var next atomic.Int64
	return j.schedule(ctx, n, setUp, func(*worker, int) int { return int(next.Add(1) - 1) })
}

// dealTasks is runTasks with the tasks dealt out in turn beforehand. A worker
// then knows which is its last, and gets the same ones in every run.
func (j *Job) dealTasks(ctx context.Context, n int, setUp func(*worker) taskFunc) error {
	return j.schedule(ctx, n, setUp, func(w *worker, turn int) int {
		w.lastTask = turn+j.scheduler.Workers() >= n
		return turn
	})
}

// schedule runs tasks on workers. Choose gives a worker's next, from the one that would be its turn; n or more ends the worker.
func (j *Job) schedule(ctx context.Context, n int, setUp func(*worker) taskFunc, choose func(w *worker, turn int) int) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	work := func(first int) {
		w := &worker{Job: j, task: expr.Task{Context: ctx, Round: j.Round}}
		defer w.release()
		err := parallel.Guard(func() error {
			endValues := w.meterValues()
			defer endValues()
			var run taskFunc
			for turn := first; ; turn += j.scheduler.Workers() {
				if w.task.Partition = choose(w, turn); w.task.Partition >= n {
					for _, recycle := range w.recyclers {
						recycle()
					}
					return nil
				}
				if err := errors.Join(w.cancelled(), w.acquire()); err != nil {
					return context.Cause(ctx)
				}
				if run == nil {
					run = j.traced(first, setUp(w))
				}
				if err := run(w.task.Partition); err != nil {
					return err
				}
				endValues()
				w.release()
			}
		})
		if err != nil {
			cancel(err)
		}
	}
	var others sync.WaitGroup
	for first := 1; first < min(n, j.scheduler.Workers()); first++ {
		others.Go(func() { work(first) })
	}
	work(0)
	others.Wait()
	return context.Cause(ctx)
}
