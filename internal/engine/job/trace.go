package job

import (
	"errors"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/physical"
)

var errPanicked = errors.New("the job panicked")

// traced reports work as one job, however it ends.
func (r *run) traced(work func() error) (err error) {
	r.trace, err = r.startTrace(), errPanicked
	defer func() { r.trace.End(err) }()
	return work()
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
