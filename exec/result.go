package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// readAhead is how many batches a task of the result stage may make before the
// reader takes them. Beyond it, a slow reader holds the job back.
const readAhead = 64

// placeBytes returns the size of one place in that queue. A larger batch is followed by nils, which fill more.
func (j *Job) placeBytes() int64 { return 2 * j.batchBytes / readAhead }

// errEnough ends tasks whose remaining rows nobody needs.
var errEnough = errors.New("no more rows are needed")

// isShort reports whether n certainly outputs about a batch at most.
func (s *stageRun) isShort(n *physical.Node) bool {
	switch op := n.Op.(type) {
	case *physical.Read:
		written := s.outputOf(op.Stage).written
		return written.Rows <= int64(s.batchSize) && written.Bytes() <= s.placeBytes()
	case *physical.Values:
		return len(op.Batches) == 1 && op.Batches[0].Len <= s.batchSize
	case *physical.Aggregate, *physical.Filter, *physical.Sort, *physical.Limit, *physical.Write:
		return s.isShort(n.Inputs[0])
	case *physical.Project:
		return s.isShort(n.Inputs[0]) && !slices.ContainsFunc(op.Computed(), func(item expr.Named) bool {
			_, isColumn := item.Expr.(*expr.Column)
			return !isColumn && !vector.LayoutOf(item.Expr.Type()).IsFixed()
		})
	}
	return false
}

// deliver runs the result stage, and gives its rows to yield on the caller's goroutine.
func (s *stageRun) deliver(ctx context.Context, p pipeline, yield emitFunc) error {
	if p.partitions == 1 && s.isShort(s.plan.Body) {
		return s.answer(ctx, p, yield)
	}
	return s.stream(ctx, p, yield)
}

func (s *stageRun) noteProduced(err error) {
	if err == nil && s.Produced != nil {
		s.Produced()
	}
}

// answer is stream for one short task. It runs on the caller's goroutine, as waking another would take longer.
func (s *stageRun) answer(ctx context.Context, p pipeline, yield emitFunc) error {
	var batches []*vector.Batch
	err := s.runTasks(ctx, s.tasks, func(w *worker) taskFunc {
		return func(partition int) error {
			return p.open(w)(partition, func(b *vector.Batch) error {
				batches = append(batches, b.Clone())
				return nil
			})
		}
	})
	s.noteProduced(err)
	for ; err == nil && len(batches) > 0; batches = batches[1:] {
		err = cmp.Or(yield(batches[0]), context.Cause(ctx))
	}
	return err
}

// stream runs the result stage, and gives its rows to yield in the order of the partitions.
func (s *stageRun) stream(ctx context.Context, p pipeline, yield emitFunc) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel(errEnough)

	queues := make([]chan *vector.Batch, p.partitions)
	for i := range queues {
		queues[i] = make(chan *vector.Batch, readAhead)
	}
	// A task starts only when the reader is near, or finished tasks would pile up their rows.
	near := make([]chan struct{}, p.partitions)
	lead := 2 * s.scheduler.Workers()
	for i := lead; i < len(near); i++ {
		near[i] = make(chan struct{})
	}
	running.Go(func() {
		err := parallel.ErrGoexit
		defer func() {
			if err != nil {
				cancel(err)
			}
		}()
		err = s.runTasks(ctx, s.tasks, func(w *worker) taskFunc {
			run := p.open(w)
			return func(partition int) error { return w.produce(run, near[partition], queues[partition]) }
		})
		s.noteProduced(err)
	})
	for i, queue := range queues {
		if err := drain(ctx, queue, yield); err != nil {
			return err
		}
		if i+lead < len(near) {
			close(near[i+lead])
		}
	}
	return nil
}

// produce runs one task into its queue, and closes that if the task succeeds.
func (w *worker) produce(run operator, near <-chan struct{}, queue chan<- *vector.Batch) error {
	if err := w.waitFor(near); err != nil {
		return err
	}
	err := run(w.task.Partition, func(b *vector.Batch) error {
		b = b.Clone()
		extra := min(b.Size()/w.placeBytes(), readAhead+1)
		err := w.enqueue(queue, b)
		for ; err == nil && extra > 0; extra-- {
			err = w.enqueue(queue, nil)
		}
		return err
	})
	if err == nil {
		close(queue)
	}
	return err
}

func (w *worker) enqueue(queue chan<- *vector.Batch, b *vector.Batch) error {
	select {
	case queue <- b:
		return nil
	default:
	}
	return w.await(func() {
		select {
		case queue <- b:
		case <-w.task.Context.Done():
		}
	})
}

// waitFor returns once the channel, unless it is nil, is closed.
func (w *worker) waitFor(ready <-chan struct{}) error {
	if ready == nil {
		return nil
	}
	return w.await(func() {
		select {
		case <-ready:
		case <-w.task.Context.Done():
		}
	})
}

func drain(ctx context.Context, queue <-chan *vector.Batch, yield emitFunc) error {
	for ctx.Err() == nil {
		select {
		case b, open := <-queue:
			if !open {
				return nil
			}
			if b == nil {
				continue
			}
			if err := yield(b); err != nil {
				return err
			}
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
