package parallel

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

// Queue orders the tasks of one job. It is safe for many goroutines.
//
// A [Worker] keeps its buffers and tables from one task to the next, so a job has no more workers at
// once than the scheduler has slots, however many stages it runs. Workers start in the order that their
// tasks were added: a later stage gets what an earlier one cannot use, or has finished with.
type Queue struct {
	scheduler *Scheduler
	// nested means that the job was started by a task. Waiting for a slot could then mean waiting
	// for that task, so the job has one worker, which runs in the task's slot.
	nested bool
	width  int // the most workers at once

	mu      sync.Mutex
	started int       // workers that have been admitted and have not left
	line    []*Worker // those that wait to be admitted
}

// NewQueue returns the queue of a job that is started under ctx.
func (s *Scheduler) NewQueue(ctx context.Context) *Queue {
	if b := bindingOf(ctx); b.scheduler == s && b.hasSlot {
		return &Queue{scheduler: s, nested: true, width: 1}
	}
	return &Queue{scheduler: s, width: s.Workers()}
}

// Sharing says how tasks are shared out among workers. Either way a task may wait for those before it.
type Sharing uint8

const (
	// OnDemand gives the next task to whichever worker is free.
	OnDemand Sharing = iota
	// InRuns gives the next run of tasks to whichever worker is free. The runs follow from the numbers of tasks and
	// workers alone, so work that is carried from task to task within a run has the same result every time.
	InRuns
)

// runsOf returns the task at which each run starts, and then count. Each round of runs takes two thirds of what is
// left, so there are few of them, and yet a worker that has half the speed of the others does not keep them waiting.
func runsOf(count, workers int) []int {
	starts := []int{0}
	shortest := max(count/(8*max(workers, 1)), 1)
	for start := 0; start < count; {
		length := max((count-start)*2/(3*workers), shortest)
		if workers == 1 {
			length = count
		}
		for i := 0; i < workers && start < count; i++ {
			start = min(start+length, count)
			starts = append(starts, start)
		}
	}
	return starts
}

// Runs returns where the runs of so many tasks start, and then count, if they are shared [InRuns].
func (q *Queue) Runs(count int) (starts []int, workers int) {
	workers = min(count, q.width)
	return runsOf(count, workers), workers
}

// TaskSet is tasks, numbered from 0, that have their place in a queue.
type TaskSet struct {
	queue   *Queue
	count   int
	runs    []int        // where they start, if the tasks are shared InRuns
	next    atomic.Int64 // the next task, or the next run
	workers []Worker
}

// Add puts count tasks at the end of the queue. They must be run, or those behind them may never start.
func (q *Queue) Add(count int, sharing Sharing) *TaskSet {
	set := &TaskSet{queue: q, count: count, workers: make([]Worker, min(count, q.width))}
	if sharing == InRuns {
		set.runs, _ = q.Runs(count)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range set.workers {
		w := &set.workers[i]
		*w = Worker{Number: i, set: set, Last: true}
		if q.started < q.width {
			q.started++
			continue
		}
		w.admitted = make(chan struct{})
		q.line = append(q.line, w)
	}
	return set
}

// take returns the next task or run, which is empty if none is left.
func (t *TaskSet) take() (first, end int) {
	next := int(t.next.Add(1) - 1)
	if t.runs == nil {
		return min(next, t.count), min(next+1, t.count)
	}
	last := len(t.runs) - 1
	return t.runs[min(next, last)], t.runs[min(next+1, last)]
}

// leave takes a worker out of the line, or gives its place to the first that waits.
func (q *Queue) leave(w *Worker) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch at := slices.Index(q.line, w); {
	case at >= 0:
		q.line = slices.Delete(q.line, at, at+1)
	case len(q.line) > 0:
		close(q.line[0].admitted)
		q.line = slices.Delete(q.line, 0, 1)
	default:
		q.started--
	}
}

// Run calls work once for each worker, the first on the caller's goroutine, and returns when all calls
// have ended. Work runs tasks while [Worker.Next] gives it any. The first error or panic cancels the rest.
func (t *TaskSet) Run(ctx context.Context, work func(*Worker) error) error {
	ctx, cancel := context.WithCancelCause(t.queue.scheduler.inSlot(ctx))
	defer cancel(nil)
	serve := func(w *Worker) {
		defer t.queue.leave(w)
		defer w.release()
		w.Context = ctx
		cancelOnFailure(cancel, func() error {
			if w.admitted != nil {
				select {
				case <-w.admitted:
				case <-ctx.Done():
					return nil
				}
			}
			return work(w)
		})
	}
	func() {
		var others sync.WaitGroup
		defer others.Wait()
		for i := 1; i < len(t.workers); i++ {
			others.Go(func() { serve(&t.workers[i]) })
		}
		if len(t.workers) > 0 {
			serve(&t.workers[0])
		}
	}()
	return context.Cause(ctx)
}
