package parallel

import (
	"context"
	"sync"
	"time"
)

// timeSlice is how long a task keeps its slot while others wait for one.
const timeSlice = 5 * time.Millisecond

// grace is how long a task that has lost its slot goes on without one. If its function queries the
// session for each row, each of those queries would otherwise wait out the scheduler's patience.
const grace = 10 * patience

// Worker runs tasks of one [TaskSet], one after the other, on one goroutine.
type Worker struct {
	// Context is that of its tasks. It ends when one of the set fails, and tells [Each] that the caller has a slot.
	Context context.Context
	Number  int  // from 0 in each set
	Task    int  // the one that Next gave
	Last    bool // Task ends a run; on demand, each does

	set      *TaskSet
	end      int           // of its run
	admitted chan struct{} // closed when the queue lets it start; nil if it never had to wait
	hold     hold
	hasSlot  bool      // or had, if it is lost
	wanted   time.Time // when it first saw that others wait for the slot, or have taken it; zero if it has not
	yielding sync.Mutex
}

// Next ends the worker's task, and waits for a slot for its next one. It reports false
// if there is none, or if the set has been cancelled.
func (w *Worker) Next() bool {
	w.release()
	if w.Last {
		w.Task, w.end = w.set.take()
	} else {
		w.Task++
	}
	w.Last = w.Task+1 >= w.end
	return w.Task < w.end && w.acquire() == nil
}

// Err returns why the set has been cancelled, or nil.
func (w *Worker) Err() error {
	if w.Context.Err() != nil {
		return context.Cause(w.Context)
	}
	return nil
}

// Await lends the worker's slot to other tasks while wait blocks. Wait must return once Context ends.
func (w *Worker) Await(wait func()) error {
	w.release()
	wait()
	return w.acquire()
}

// ShouldYield reports whether the task has kept others waiting for its time slice. A long
// task asks often, and then calls Await to go to the back of the line, so that short queries get through.
func (w *Worker) ShouldYield() bool {
	if !w.isContested() || !w.hasSlot {
		return false
	}
	if w.wanted.IsZero() {
		w.wanted = time.Now()
	}
	if w.hold.lost.Load() {
		return time.Since(w.wanted) > grace
	}
	return time.Since(w.wanted) > timeSlice
}

func (w *Worker) isContested() bool { return w.set.queue.scheduler.isWanted() || w.hold.lost.Load() }

// Yield goes to the back of the line if the task should. Unlike the other methods, it may be called by
// several goroutines of a task at once.
func (w *Worker) Yield() error {
	if !w.isContested() {
		return nil
	}
	w.yielding.Lock()
	defer w.yielding.Unlock()
	if !w.ShouldYield() {
		return nil
	}
	return w.Await(func() {})
}

func (w *Worker) acquire() error {
	if err := w.Err(); err != nil || w.set.queue.nested {
		return err
	}
	err := w.set.queue.scheduler.acquire(w.Context, &w.hold)
	w.hasSlot, w.wanted = err == nil, time.Time{}
	return err
}

func (w *Worker) release() {
	if w.hasSlot {
		w.hasSlot = false
		w.set.queue.scheduler.release(&w.hold)
	}
}
