package exec

import (
	"context"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// hasOneWriter reports whether a write takes its rows as a query's caller does, beside the tasks that make them.
func hasOneWriter(op *physical.Write, partitions int) bool { return op.Writers == 1 || partitions == 1 }

// prepareWrite returns a pipeline that outputs the rows to write. With several writers, it has written them too.
func (s *stageRun) prepareWrite(op *physical.Write, input pipeline) pipeline {
	if hasOneWriter(op, input.partitions) {
		return input
	}
	if op.Writers > 0 {
		input = merge(input, op.Writers)
	}
	return pipeline{input.partitions, func(w *worker) operator {
		run := input.open(w)
		return func(partition int, emit emitFunc) error {
			return s.writeTask(w.lending(), op, partition, s.scheduler.Workers(), func(write emitFunc) error {
				return run(partition, func(b *vector.Batch) error {
					if err := write(b); err != nil {
						return err
					}
					return emit(b)
				})
			})
		}
	}}
}

// write runs the result stage of a write.
func (s *stageRun) write(ctx context.Context, op *physical.Write, p pipeline) error {
	if hasOneWriter(op, p.partitions) {
		return s.writeTask(ctx, op, 0, 1, func(write emitFunc) error { return s.deliver(ctx, p, write) })
	}
	return s.runTasks(ctx, s.tasks, func(w *worker) taskFunc {
		run := p.open(w)
		return func(partition int) error { return run(partition, func(*vector.Batch) error { return nil }) }
	})
}

// writeTask gives a writer the rows that produce makes. It is one of some writers that run at once.
func (s *stageRun) writeTask(
	ctx context.Context, op *physical.Write, task, writers int, produce func(emitFunc) error,
) error {
	const mostBuffered, memoryShare = 256 << 20, 8
	budget := min(mostBuffered, s.memory.Limit()/memoryShare/int64(writers))
	buffers := s.memory.Reserve("a write")
	defer buffers.Release()
	return op.To.Task(ctx, task, budget, func(writer table.Writer) error {
		return produce(func(b *vector.Batch) error {
			if err := writer.Write(b); err != nil {
				return err
			}
			return buffers.Hold(writer.Buffered())
		})
	})
}
