package exec

import (
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/physical"
)

func (j *Job) traceStart(s *physical.Stage, start time.Time) {
	if j.Trace != nil {
		j.Trace.StartStage(describe(s, start))
	}
}

func (j *Job) traceEnd(s *physical.Stage, start time.Time, err error) {
	if j.Trace != nil {
		j.Trace.EndStage(describe(s, start), err)
	}
}

func describe(s *physical.Stage, start time.Time) event.Stage {
	stage := s.Describe()
	stage.Start = start
	return stage
}

// traced returns run, made to report each task as that of the numbered worker.
func (j *Job) traced(worker int, run taskFunc) taskFunc {
	if j.Trace == nil {
		return run
	}
	return func(partition int) error {
		defer j.Trace.EndTask(j.running.ID, partition, worker, time.Now())
		return run(partition)
	}
}
