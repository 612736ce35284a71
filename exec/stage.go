package exec

import (
	"context"
	"time"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// Run runs a stage whose inputs have been written. It returns the stage's figures, even with an error.
// The result stage's rows go to yield, in order, on the caller's goroutine.
func (j *Job) Run(ctx context.Context, stage *physical.Stage, yield func(*vector.Batch) error) (*Figures, error) {
	s := j.newStageRun(stage)
	var err error
	defer func() { s.end(err) }() // A panic in yield ends the stage too.
	p, err := s.begin(ctx)
	if err == nil {
		err = s.work(ctx, p, yield)
	}
	return s.figures, err
}

// Running is a shuffle-map stage that runs beside others.
type Running struct {
	stage  *stageRun
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// Start is Run for a shuffle-map stage, and returns once its tasks are in the job's queue.
func (j *Job) Start(ctx context.Context, stage *physical.Stage) *Running {
	ctx, cancel := context.WithCancel(ctx)
	s := j.newStageRun(stage)
	p, err := s.begin(ctx)
	r := &Running{stage: s, cancel: cancel, done: make(chan struct{}), err: err}
	j.started = append(j.started, r)
	go func() {
		defer close(r.done)
		defer r.end()
		if r.err == nil {
			r.err = parallel.ErrGoexit // It stays if work does not return.
			r.err = s.work(ctx, p, nil)
		}
	}()
	return r
}

// end ends the stage on its own goroutine, where a listener's panic would otherwise end the process.
func (r *Running) end() {
	r.err = parallel.Guard(func() error {
		r.stage.end(r.err)
		return r.err
	})
}

// Stage returns the stage that runs.
func (r *Running) Stage() *physical.Stage { return r.stage.plan }

// Wait returns what Run would, once the stage has ended.
func (r *Running) Wait() (*Figures, error) {
	<-r.done
	return r.stage.figures, r.err
}

// Abandon ends a stage whose rows are no longer needed, and drops them.
func (r *Running) Abandon() {
	r.cancel()
	<-r.done
	r.stage.dropOutput(r.stage.plan.ID)
}

// stageRun is one stage as it runs.
type stageRun struct {
	*Job
	plan    *physical.Stage
	figures *Figures
	tasks   *parallel.TaskSet // one for each partition
	// batchSize is the rows in a batch of any of its operators.
	batchSize int
	// splits counts those of all its scans.
	splits      int64
	splitMemory *memory.Reservation
	fetching    []*fetch.Scan // those of its scans that read remote files
}

func (j *Job) newStageRun(stage *physical.Stage) *stageRun {
	figures := &Figures{Stage: stage, start: time.Now(), meters: map[*physical.Node]*meter{}}
	return &stageRun{
		Job: j, plan: stage, figures: figures, batchSize: j.batchRows(stage.Body),
		splitMemory: j.memory.Reserve("the splits of a scan"),
	}
}

// begin finds the stage's partitions and queues their tasks. If it succeeds, work must follow.
func (s *stageRun) begin(ctx context.Context) (p pipeline, err error) {
	err = parallel.Guard(func() (err error) {
		p, err = s.prepare(ctx, s.plan.Body)
		return err
	})
	if err != nil {
		return p, err
	}
	s.figures.Tasks = p.partitions
	if s.Trace != nil {
		s.Trace.StartStage(s.figures.Describe())
	}
	s.tasks = s.queue.Add(p.partitions, sharingOf(s.plan.Body))
	return p, nil
}

// sharingOf returns how the tasks of a stage are shared out.
func sharingOf(body *physical.Node) parallel.Sharing {
	if a, ok := body.Op.(*physical.Aggregate); ok && combinesAcrossTasks(a) {
		return parallel.InRuns
	}
	return parallel.OnDemand
}

func (s *stageRun) work(ctx context.Context, p pipeline, yield emitFunc) error {
	if s.plan.Exchange != nil {
		return parallel.Guard(func() error { return s.writeExchange(ctx, p) })
	}
	if op, ok := s.plan.Body.Op.(*physical.Write); ok {
		return s.write(ctx, op, p)
	}
	return s.deliver(ctx, p, yield)
}

// end reports the stage and frees what it read.
func (s *stageRun) end(err error) {
	for _, scan := range s.fetching {
		scan.Close()
	}
	s.figures.Elapsed = time.Since(s.figures.start)
	if s.Trace != nil {
		s.Trace.EndStage(s.figures.Describe(), err)
	}
	s.splitMemory.Release()
	for _, read := range s.plan.Reads() {
		if s.isLastReader(read) {
			s.dropOutput(read.Stage)
		}
	}
}

// newOutput returns a place for rows that spills when memory is short. It must be released.
func (s *stageRun) newOutput(columns []*expr.Column, tasks, partitions int) *shuffle.Output {
	return shuffle.NewOutput(expr.Types(columns), tasks, partitions, shuffle.Storage{
		BatchBytes: s.batchBytes,
		Memory:     s.memory.Reserve("a shuffle"), Dir: spill.DirOf(s.settings), Spilled: &s.figures.spilled,
	})
}
