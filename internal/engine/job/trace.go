package job

import (
	"errors"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

var errPanicked = errors.New("the job panicked")

// traced reports the work on some analyzed plans as one job, however it ends.
func (r *run) traced(plans []logical.Plan, work func() error) (err error) {
	r.trace, err = r.startTrace(), errPanicked
	defer func() { r.trace.End(err) }()
	if r.trace != nil {
		r.trace.SetFilter(search(r.QueryContext, plans, true))
	}
	err = work()
	if _, ok := errors.AsType[*types.Error](err); ok {
		return Secrets(r.QueryContext, plans...).HideError(err)
	}
	return err
}

// startTrace reports the start of the job. A profiled one listens to itself, for its report.
func (r *run) startTrace() *trace.Job {
	if !r.profile {
		return r.Events.StartJob(r.Context)
	}
	r.report.ended = map[int]event.Stage{}
	return r.Events.StartJob(r.Context, func(e event.Event) {
		if e.Kind == event.StageEnded {
			r.report.ended[e.Stage.ID] = *e.Stage
		}
	})
}

// String returns the text of EXPLAIN ANALYZE.
func (r *Report) String() string {
	stages := make([]event.Stage, len(r.Stages))
	for i, figures := range r.Stages {
		stage, profiled := r.ended[figures.Stage.ID]
		if !profiled {
			stage = figures.Describe()
			stage.Status = event.Succeeded
		}
		stages[i] = stage
	}
	return physical.Draw(stages)
}
