// Package job takes an analyzed plan to its rows. It drives the planner and the
// executor in turn, and carries the sizes of finished stages from one to the
// other. It is not offered to users and may change.
package job

import (
	"slices"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/exec"
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/lower"
	"github.com/gosql-engine/gosql/planner/optimizer"
)

// Runtime is the workers and the memory that jobs share. It is safe for many goroutines.
type Runtime struct {
	scheduler *parallel.Scheduler
	Memory    *memory.Pool
	Events    trace.Bus
	Attempts  int // of each task of an RDD
}

// NewRuntime returns a runtime. Without a positive memory limit it uses the pool that the process shares.
func NewRuntime(workers int, memoryLimit int64) *Runtime {
	return &Runtime{scheduler: parallel.NewScheduler(workers), Memory: memory.NewPool(memoryLimit)}
}

// Scheduler returns what runs the tasks.
func (rt *Runtime) Scheduler() *parallel.Scheduler { return rt.scheduler }

// Workers returns how many tasks may run at once.
func (rt *Runtime) Workers() int { return rt.scheduler.Workers() }

// Report is the stages that a job ran, in the order that they started.
type Report struct {
	Stages []*exec.Figures
	ended  map[int]event.Stage // by ID, if the job was profiled
}

// Run optimizes and runs a plan, and gives its rows to yield, in order, on the
// caller's goroutine. Each batch is flat, has no selection, and is yield's to keep.
// An error from yield ends the job and is returned.
func (rt *Runtime) Run(q *builtin.QueryContext, p logical.Plan, yield func(*vector.Batch) error) (*Report, error) {
	return (&run{Runtime: rt, QueryContext: q}).all(p, yield)
}

// Analyze runs a plan for its report alone, which then has the time of each operator.
func (rt *Runtime) Analyze(q *builtin.QueryContext, p logical.Plan) (*Report, error) {
	return (&run{Runtime: rt, QueryContext: q, profile: true}).all(p, func(*vector.Batch) error { return nil })
}

// Query is Run without the report.
func (rt *Runtime) Query(q *builtin.QueryContext, p logical.Plan, yield func(*vector.Batch) error) error {
	_, err := rt.Run(q, p, yield)
	return err
}

// Write runs the [logical.Write] plans of a statement as one job, on one snapshot of each table. If all succeed, it lets go
// of the snapshots and calls commit. The job ends only then, so its outcome is that of the commit.
func (rt *Runtime) Write(q *builtin.QueryContext, writes []logical.Plan, commit func() error) error {
	r := &run{Runtime: rt, QueryContext: q}
	return r.traced(writes, func() error {
		if err := r.inTurn(writes, nil); err != nil {
			return err
		}
		return commit()
	})
}

// Explain returns a plan as it is optimized now, and the stages that it starts out with. It runs nothing.
func (rt *Runtime) Explain(q *builtin.QueryContext, p logical.Plan) (optimized logical.Plan, stages string, err error) {
	r := &run{Runtime: rt, QueryContext: q}
	defer r.snapshots.End()
	if p, err = r.optimize(p); err != nil {
		return nil, "", err
	}
	root, err := lower.Lower(q.Context, p, q.Settings, rt.Workers())
	if err != nil {
		return nil, "", err
	}
	return p, physical.Explain(r.newPlanner(root).All()), nil
}

// run is one action.
type run struct {
	*Runtime
	*builtin.QueryContext
	snapshots table.Scope
	profile   bool
	round     int // of the recursive step that is running
	report    Report
	trace     *trace.Job
	started   int // stages
}

func (r *run) all(p logical.Plan, yield func(*vector.Batch) error) (*Report, error) {
	plans := []logical.Plan{p}
	return &r.report, r.traced(plans, func() error { return r.inTurn(plans, yield) })
}

func (r *run) optimize(p logical.Plan) (logical.Plan, error) {
	p, err := logical.Bind(r.Context, &r.snapshots, p)
	if err != nil {
		return nil, err
	}
	return optimizer.Optimize(r.QueryContext, p)
}

// inTurn runs plans one after the other, on snapshots that it takes first and lets go of last.
func (r *run) inTurn(plans []logical.Plan, yield func(*vector.Batch) error) (err error) {
	defer r.snapshots.End()
	optimized := make([]logical.Plan, len(plans))
	for i, p := range plans {
		if optimized[i], err = r.optimize(p); err != nil {
			return err
		}
	}
	var replays replays
	if slices.ContainsFunc(optimized, readsOnlyOnce) {
		optimized = joinMentions(optimized)
		replays = r.replays(optimized)
	}
	for i, p := range optimized {
		var produced func()
		if i == len(optimized)-1 {
			produced = r.snapshots.End // While it takes the rows, the caller may overwrite a table that they came from.
		}
		if err := r.plan(replays.apply(p), produced, yield); err != nil {
			return err
		}
	}
	return nil
}

// plan runs an optimized plan. For produced, see [exec.Job.Produced].
func (r *run) plan(p logical.Plan, produced func(), yield func(*vector.Batch) error) error {
	account := r.Memory.Open(r.Workers())
	defer account.Close()
	p, err := r.unroll(p, account)
	if err != nil {
		return err
	}
	root, err := lower.Lower(r.Context, p, r.Settings, r.Workers())
	if err != nil {
		return err
	}
	job := exec.NewJob(r.Context, r.scheduler, account, r.Settings)
	defer job.Close()
	job.Round = r.round
	job.Produced = produced
	job.Trace = r.trace
	return r.runStages(r.newPlanner(root), job, yield)
}
