package exec

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// write runs a shuffle-map stage.
func (j *Job) write(ctx context.Context, s *physical.Stage, p pipeline) error {
	x, columns := s.Root.Op.(*physical.Exchange), s.Root.Columns
	count := x.To.Count
	if x.To.Scheme == physical.Ranges {
		count = 1 // The ranges are chosen once all rows are there.
	}
	output := j.newOutput(columns, p.partitions, count)
	j.outputs[x] = output
	first := prefix{output: output, enough: x.Enough, ended: map[int]error{}}
	schedule := j.runTasks
	if a, ok := s.Body().Op.(*physical.Aggregate); ok && combinesAcrossTasks(a) {
		schedule = j.dealTasks
	}
	err := schedule(ctx, p.partitions, func(w *worker) taskFunc {
		run := w.mapTask(x.To, columns, p.open(w), output.NewWriter())
		if x.Enough == 0 {
			return run
		}
		return func(partition int) error { return first.finish(partition, run(partition)) }
	})
	if errors.Is(err, errEnough) {
		output.KeepTasks(first.tasks)
	} else if err != nil {
		return err
	}
	if x.To.Scheme == physical.Ranges {
		if err := j.spread(ctx, x, columns); err != nil {
			return err
		}
	}
	x.Done, s.Rows, s.Sizes = s, j.outputs[x].Rows(), j.outputs[x].Sizes()
	if x.To.Scheme == physical.Broadcast {
		return j.broadcast(ctx, x, columns)
	}
	if x.To.Scheme == physical.AsIs {
		for _, reader := range x.Readers() {
			reader.Done, reader.Reads, j.outputs[reader] = s, output.ByTask(), output
		}
	}
	return nil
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
		if err != nil {
			return err
		}
		return writer.End()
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
}

// finish records a task's end. It returns errEnough once the first tasks hold
// enough rows, and a task's error only if its rows are needed.
func (p *prefix) finish(task int, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.ended[task] = err; p.rows < p.enough; p.tasks++ {
		if err, ended := p.ended[p.tasks]; !ended || err != nil {
			return err
		}
		p.rows += p.output.TaskRows(p.tasks)
	}
	return errEnough
}

// spread cuts the rows of a range exchange into ranges, by a sample of them.
func (j *Job) spread(ctx context.Context, x *physical.Exchange, columns []*expr.Column) error {
	all, count := j.outputs[x], x.To.Count
	if !x.Fixed && conf.Adaptive.Get(j.settings) && conf.Coalesce.Get(j.settings) {
		total := all.Sizes()[0]
		target := shuffle.TargetSize(total, j.scheduler.Workers(), j.settings)
		count = int(min(int64(count), (total+target-1)/target))
	}
	if count <= 1 || all.Rows() == 0 {
		return nil
	}
	defer all.Release()
	bounds, err := all.Sample(ctx, placesOf(expr.KeyExprs(x.To.Order), columns), ordersOf(x.To.Order), count)
	if err != nil {
		return err
	}
	j.outputs[x] = j.newOutput(columns, all.Tasks(), count)
	return j.runTasks(ctx, all.Tasks(), func(w *worker) taskFunc {
		reader, writer := all.NewReader(j.batchSize), j.outputs[x].NewWriter()
		w.recycleLater(writer.Recycle)
		return func(task int) error { return bounds.Spread(w.task.Context, reader, task, writer) }
	})
}

// broadcast builds the table that all tasks of a join share, and publishes its
// keys to scans. If that does not fit, it leaves the rows for a shuffled join.
func (j *Job) broadcast(ctx context.Context, x *physical.Exchange, columns []*expr.Column) error {
	output, r := j.outputs[x], j.memory.Reserve("a join that cannot be partitioned")
	if size := tableSize(x.Done.Bytes(), x.Done.Rows); x.Join.MustBroadcast() {
		if err := r.Need(size); err != nil {
			return err
		}
	} else if !r.FitsShared(size) {
		x.Join.TooLarge, x.To = true, physical.Partitioning{Scheme: physical.AsIs, Count: 1}
		x.Reads = output.ByTask()
		return nil
	}
	defer output.Release()
	table, err := j.gatherTable(ctx, x.Join, output, columns, r)
	if err != nil {
		return err
	}
	j.tables[x] = table
	for _, f := range x.Join.Filters {
		if !x.Join.NullSafe[f.Key] || !slices.Contains(table.keys[f.Key].Nulls, true) {
			j.filters[f] = table.keySet(f.Key)
		}
	}
	return nil
}

// read returns the source that reads what an exchange wrote.
func (j *Job) read(x *physical.Exchange) pipeline {
	output, reads := j.outputs[x], x.Reads
	if reads == nil {
		reads = shuffle.OneEach(len(x.Done.Sizes))
	}
	return pipeline{len(reads), func(*worker) operator {
		reader := output.NewReader(j.batchSize)
		return func(partition int, emit emitFunc) error { return reader.Read(reads[partition], emit) }
	}}
}
