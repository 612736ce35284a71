package parallel

import (
	"context"
	"time"
)

// timeSlice is how long a task keeps its slot while others wait for one.
const timeSlice = 5 * time.Millisecond

// Worker runs tasks of one [TaskSet], one after the other, on one goroutine.
type Worker struct {
	// Context is that of its tasks. It ends when one of the set fails, and tells [Each] that the caller has a slot.
	Context context.Context
	Number  int  // from 0 in each set
	Task    int  // the one that Next gave
	Last    bool // the tasks are Dealt, and this worker gets no more

	set      *TaskSet
	turn     int           // its next task, if they are Dealt
	admitted chan struct{} // closed when the queue lets it start; nil if it never had to wait
	hasSlot  bool
	wanted   time.Time // when it first saw that others wait for the slot; zero if it has not
}

// Next ends the worker's task, and waits for a slot for its next one. It reports false
// if there is none, or if the set has been cancelled.
func (w *Worker) Next() bool {
	w.release()
	if w.set.sharing == Dealt {
		w.Task = w.turn
		w.turn += len(w.set.workers)
		w.Last = w.turn >= w.set.count
	} else {
		w.Task = int(w.set.next.Add(1) - 1)
	}
	return w.Task < w.set.count && w.acquire() == nil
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
	if !w.hasSlot || !w.set.queue.scheduler.isWanted() {
		return false
	}
	if w.wanted.IsZero() {
		w.wanted = time.Now()
	}
	return time.Since(w.wanted) > timeSlice
}

func (w *Worker) acquire() error {
	if err := w.Err(); err != nil || w.set.queue.nested {
		return err
	}
	err := w.set.queue.scheduler.acquire(w.Context)
	w.hasSlot, w.wanted = err == nil, time.Time{}
	return err
}

func (w *Worker) release() {
	if w.hasSlot {
		w.hasSlot = false
		w.set.queue.scheduler.release()
	}
}
