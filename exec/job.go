package exec

import (
	"context"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// Job runs the stages of one action, one at a time, and holds what they pass on.
type Job struct {
	// Round is the Round of its tasks.
	Round int
	// Trace, if set, is told of stages and tasks, and makes operators record their time.
	Trace *trace.Job

	scheduler *Scheduler
	memory    *memory.Account
	settings  conf.Settings
	batchSize int
	running   *physical.Stage

	outputs map[*physical.Exchange]*shuffle.Output
	tables  map[*physical.Exchange]*joinTable
	filters map[*physical.KeyFilter]*hashtable.IntSet
}

// NewJob returns a job whose memory is held against the account. It must be closed.
func NewJob(scheduler *Scheduler, account *memory.Account, settings conf.Settings) *Job {
	return &Job{
		scheduler: scheduler, memory: account, settings: settings, batchSize: conf.BatchSize.Get(settings),
		outputs: map[*physical.Exchange]*shuffle.Output{},
		tables:  map[*physical.Exchange]*joinTable{},
		filters: map[*physical.KeyFilter]*hashtable.IntSet{},
	}
}

// Close drops what stages wrote and no stage read.
func (j *Job) Close() {
	for _, output := range j.outputs {
		output.Release()
	}
}

// TaskSizes returns the bytes that each map task wrote to one partition of an exchange.
func (j *Job) TaskSizes(x *physical.Exchange, partition int) []int64 {
	return j.outputs[x].TaskSizes(partition)
}

// newOutput returns a place for rows that spills when memory is short. It must be released.
func (j *Job) newOutput(columns []*expr.Column, tasks, partitions int) *shuffle.Output {
	return shuffle.NewOutput(expr.Types(columns), tasks, partitions, shuffle.Storage{
		Memory: j.memory.Reserve("a shuffle"), Dir: conf.LocalDir.Get(j.settings), Spilled: &j.running.Spilled,
	})
}

// Run runs a stage whose inputs have been written, and records its figures in it.
// The result stage's rows go to yield, in order, on the caller's goroutine.
func (j *Job) Run(ctx context.Context, s *physical.Stage, yield func(*vector.Batch) error) (err error) {
	start := time.Now()
	j.running = s
	defer func() {
		s.Ran, s.Elapsed = true, time.Since(start)
		j.traceEnd(s, start, err)
		j.dropInputs(s)
	}()
	p, err := j.prepare(ctx, s.Body())
	if err != nil {
		return err
	}
	s.Tasks = p.partitions
	j.traceStart(s, start)
	if s.Result && p.partitions == 1 && j.isShort(s.Body()) {
		return j.answer(ctx, p, yield)
	}
	if s.Result {
		return j.stream(ctx, p, yield)
	}
	return parallel.Guard(func() error { return j.write(ctx, s, p) })
}

// dropInputs frees what a stage read. Only a shared exchange is read twice, and that stays until the job ends.
func (j *Job) dropInputs(s *physical.Stage) {
	s.Body().Walk(func(n *physical.Node) {
		x, ok := n.Op.(*physical.Exchange)
		if !ok || x.Shared != nil {
			return
		}
		if output := j.outputs[x]; output != nil {
			output.Release()
		}
		if table := j.tables[x]; table != nil {
			table.recycle()
			table.memory.Release()
		}
		delete(j.outputs, x)
		delete(j.tables, x)
	})
}
