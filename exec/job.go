// Package exec runs the stages of a physical plan: it holds the operators that make up a task's
// pipeline, and what stages pass on. It is not offered to users and may change.
package exec

import (
	"context"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// Job runs the stages of one plan, and owns all state that running them makes. One goroutine calls its methods.
type Job struct {
	// Round is the Round of its tasks.
	Round int
	// Trace, if set, is told of stages and tasks, and makes operators record their time.
	Trace *trace.Job
	// Produced, if set, is called when the result's last row has been made, which may be long before it is taken.
	Produced func()

	ctx        context.Context // that it was started under
	scheduler  *parallel.Scheduler
	queue      *parallel.Queue
	memory     *memory.Account
	settings   conf.Settings
	batchBytes int64
	filters    scanFilters
	started    []*Running
	remote     *remote // nil until a scan needs it

	mu      sync.Mutex
	outputs map[int]*stageOutput // by the ID of the stage
}

// stageOutput is what a shuffle-map stage leaves for the stages that read it.
type stageOutput struct {
	rows    *shuffle.Output
	table   *joinTable // a broadcast's, which takes the place of rows
	written shuffle.Written
	served  int // how many readers of a shared exchange have finished
}

// NewJob returns a job that is started under ctx, and whose memory is held against the account. It must be closed.
func NewJob(ctx context.Context, scheduler *parallel.Scheduler, account *memory.Account, settings conf.Settings) *Job {
	return &Job{
		ctx: ctx, scheduler: scheduler, queue: scheduler.NewQueue(ctx), memory: account,
		settings: settings, batchBytes: account.BatchBytes(),
		outputs: map[int]*stageOutput{},
	}
}

// Close cancels the stages that are still running, waits for them, and drops what no stage has read.
func (j *Job) Close() {
	for _, r := range j.started {
		r.cancel()
	}
	for _, r := range j.started {
		<-r.done
	}
	j.remote.close()
	for stage := range j.outputs {
		j.dropOutput(stage)
	}
}

func (j *Job) addOutput(stage int, rows *shuffle.Output) *stageOutput {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.outputs[stage] = &stageOutput{rows: rows}
	return j.outputs[stage]
}

func (j *Job) outputOf(stage int) *stageOutput {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.outputs[stage]
}

// isLastReader notes that a read has finished, and reports whether no other is to come. A shared
// exchange that has lost a reader to pruning stays until Close.
func (j *Job) isLastReader(read *physical.Read) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	out, shared := j.outputs[read.Stage], read.Exchange.Shared
	if out == nil || shared == nil {
		return true
	}
	out.served++
	return out.served == len(shared.Readers)
}

// dropOutput frees what a stage wrote, if that is still there.
func (j *Job) dropOutput(stage int) {
	j.mu.Lock()
	out := j.outputs[stage]
	delete(j.outputs, stage)
	j.mu.Unlock()
	if out == nil {
		return
	}
	out.rows.Release()
	if out.table != nil {
		out.table.recycle()
		out.table.memory.Release()
	}
}
