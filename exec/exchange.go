package exec

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// writeExchange runs the tasks of a shuffle-map stage, and leaves what they wrote for the stages that read it.
func (s *stageRun) writeExchange(ctx context.Context, p pipeline) error {
	x, columns := s.plan.Exchange, s.plan.Body.Columns
	count := x.To.Count
	if x.To.Scheme == physical.Ranges {
		count = 1 // The ranges are chosen once all rows are there.
	}
	rows := s.newOutput(columns, p.partitions, count)
	out := s.addOutput(s.plan.ID, rows)
	first := prefix{output: rows, enough: x.Enough, ended: map[int]error{}}
	if a, ok := s.plan.Body.Op.(*physical.Aggregate); ok && a.Phase == physical.Partial && a.Enough > 0 {
		first.enough = math.MaxInt64 // Tasks may give the same groups, so one of them must have enough by itself.
	}
	err := s.runTasks(ctx, s.tasks, func(w *worker) taskFunc {
		run := w.mapTask(x.To, columns, p.open(w), rows.NewWriter())
		if first.enough == 0 {
			return run
		}
		return func(partition int) error {
			if !first.mayNeed(partition) {
				return nil
			}
			return first.finish(partition, run(partition))
		}
	})
	if errors.Is(err, errEnough) {
		rows.KeepTasks(first.tasks)
		err = nil
	}
	if err == nil && x.To.Scheme == physical.Ranges {
		err = s.spread(ctx, out)
	}
	if err != nil {
		return err
	}
	out.written = out.rows.Written()
	if x.To.Scheme == physical.Broadcast {
		err = s.broadcast(ctx, out)
	}
	s.figures.Written = out.written
	return err
}

// mapTask returns the task that sends a partition's rows to their new partitions.
func (w *worker) mapTask(to physical.Partitioning, columns []*expr.Column, run operator, writer *shuffle.Writer) taskFunc {
	partitioner, keys := shuffle.Partitioner{Count: to.Count}, eval.New(to.Keys, columns, &w.task)
	w.recycleLater(writer.Recycle)
	return func(partition int) error {
		writer.Begin(partition)
		turn := partition
		err := run(partition, func(b *vector.Batch) error {
			switch to.Scheme {
			case physical.Hash:
				values, err := keys.Run(b)
				if err != nil {
					return err
				}
				return writer.Write(b, partitioner.ByHash(values))
			case physical.RoundRobin:
				turn += b.Rows()
				return writer.Write(b, partitioner.InTurn(turn-b.Rows(), b.Rows()))
			default:
				return writer.Write(b, nil)
			}
		})
		if err != nil && !errors.Is(err, errEnoughGroups) {
			return err
		}
		return cmp.Or(writer.End(), err)
	}
}

// prefix follows the first tasks of a stage under a LIMIT.
type prefix struct {
	output *shuffle.Output
	enough int64

	mu    sync.Mutex
	ended map[int]error
	tasks int // how many from the first on have succeeded
	rows  int64
	// The tasks up to furthest have at least so many rows, though some of them may still be running.
	furthest int
	found    int64
}

// mayNeed reports whether the tasks before one may yet have too few rows. So a slow first task does not have the rest all read.
func (p *prefix) mayNeed(task int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.found < p.enough || task < p.furthest
}

// finish records a task's end. It returns errEnough once the first tasks hold
// enough rows, and a task's error only if its rows are needed.
func (p *prefix) finish(task int, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil && p.found < p.enough {
		p.furthest, p.found = max(p.furthest, task), p.found+p.output.TaskRows(task)
	}
	for p.ended[task] = err; p.rows < p.enough; p.tasks++ {
		switch err, ended := p.ended[p.tasks]; {
		case errors.Is(err, errEnoughGroups):
			p.rows = p.enough
		case !ended || err != nil:
			return err
		default:
			p.rows += p.output.TaskRows(p.tasks)
		}
	}
	return errEnough
}

// spread cuts the rows of a range exchange into ranges, by a sample of them.
func (s *stageRun) spread(ctx context.Context, out *stageOutput) error {
	x, columns := s.plan.Exchange, s.plan.Body.Columns
	all, count := out.rows, x.To.Count
	if !x.Fixed && conf.Adaptive.Get(s.settings) && conf.Coalesce.Get(s.settings) {
		total := all.Sizes()[0]
		target := shuffle.TargetSize(total, s.scheduler.Workers(), s.settings)
		count = int(min(int64(count), (total+target-1)/target, all.MostRanges(s.scheduler.Workers())))
	}
	if count <= 1 || all.Rows() == 0 {
		return nil
	}
	var bounds *shuffle.Bounds
	err := s.runInSlot(ctx, func(ctx context.Context) (err error) {
		bounds, err = all.Sample(ctx, placesOf(expr.KeyExprs(x.To.Order), columns), ordersOf(x.To.Order), count)
		return err
	})
	if err != nil {
		return err
	}
	all.Recut(count)
	return s.runTasks(ctx, s.queue.Add(all.Tasks(), parallel.OnDemand), func(w *worker) taskFunc {
		writer := all.NewWriter()
		w.recycleLater(writer.Recycle)
		return func(task int) error { return bounds.Spread(w.task.Context, task, writer) }
	})
}

// broadcast builds the table that all tasks of a join share, and publishes its
// keys to scans. If that does not fit, it leaves the rows for a shuffled join.
func (s *stageRun) broadcast(ctx context.Context, out *stageOutput) error {
	join, r := s.plan.Exchange.Join, s.memory.Reserve("a join that cannot be partitioned")
	size := tableSize(out.written.Bytes(), out.written.Rows) + flagSize(join, out.written.Rows, s.scheduler.Workers())
	if join.MustBroadcast() {
		if err := r.Need(size); err != nil {
			return err
		}
	} else if !r.FitsShared(size) {
		out.written.TooLarge = true
		return nil
	}
	defer out.rows.Release()
	err := s.runInSlot(ctx, func(ctx context.Context) (err error) {
		out.table, err = gatherTable(ctx, join, out.rows, s.plan.Body.Columns, r, s.newBudget())
		if err != nil {
			return err
		}
		for i, f := range join.Filters {
			s.filters.publish(f, out.table.filters[i])
		}
		return nil
	})
	if err != nil {
		r.Release()
	}
	return err
}

// read returns the source that reads what another stage wrote.
func (s *stageRun) read(op *physical.Read) pipeline {
	out, spans := s.outputOf(op.Stage), op.Spans
	switch {
	case spans != nil:
	case op.Exchange.To.Scheme == physical.AsIs:
		spans = out.rows.ByTask()
	default:
		spans = shuffle.OneEach(len(out.written.Sizes))
	}
	return pipeline{len(spans), func(*worker) operator {
		reader := out.rows.NewReader(s.batchSize)
		return func(partition int, emit emitFunc) error { return reader.Read(spans[partition], emit) }
	}}
}
