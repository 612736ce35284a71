package lineage

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// job runs the stages of one action, one at a time.
type job struct {
	engine *engine.Engine
	trace  *trace.Job
	stages map[*exchange]int // the ID of each that has been run or skipped
	nextID int
}

// runJob writes the exchanges that s reads, and then calls result.
func (s *Step) runJob(ctx context.Context, result func(context.Context, *job) error) error {
	return s.act(ctx, func(ctx context.Context) (err error) {
		j := &job{engine: s.engine, trace: s.engine.Events().StartJob(ctx), stages: map[*exchange]int{}}
		defer func() { j.trace.End(err) }()
		defer recovered(&err)
		if err := j.prepare(ctx, s, false); err != nil {
			return err
		}
		return result(ctx, j)
	})
}

// exchanges returns what the stage that ends in s reads.
func (s *Step) exchanges() (all []*exchange) {
	seen := map[*Step]bool{}
	var walk func(*Step)
	walk = func(s *Step) {
		if !seen[s] {
			seen[s], all = true, append(all, s.wide...)
			for _, parent := range s.narrow {
				walk(parent)
			}
		}
	}
	walk(s)
	return all
}

// prepare writes the exchanges that the stage of s reads. If that stage is skipped, so are they.
func (j *job) prepare(ctx context.Context, s *Step, skipped bool) error {
	for _, x := range s.exchanges() {
		if _, done := j.stages[x]; !done {
			if err := j.write(ctx, x, skipped); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *job) write(ctx context.Context, x *exchange, skipped bool) error {
	select { // Another job may be writing it.
	case x.writing <- struct{}{}:
		defer func() { <-x.writing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	skipped = skipped || x.output.present()
	if err := j.prepare(ctx, x.from, skipped); err != nil {
		return err
	}
	stage := j.newStage(x.from, x.from.partitions)
	j.stages[x] = stage.ID
	if skipped {
		stage.Write = x.written
		j.trace.SkipStage(stage.Stage)
		return nil
	}
	stage.Write = &event.Write{Detail: x.detail}
	return stage.report(func() error { return x.write(ctx, stage) })
}

// stage is a stage of a job, as it runs.
type stage struct {
	event.Stage
	job     *job
	spilled atomic.Int64
}

func (j *job) newStage(last *Step, tasks int) *stage {
	s := &stage{job: j, Stage: event.Stage{ID: j.nextID, Tasks: tasks, Start: time.Now()}}
	if j.nextID++; j.trace != nil {
		s.Plan = j.describe(last, map[*Step]bool{})
	}
	return s
}

func (s *stage) report(work func() error) (err error) {
	s.job.trace.StartStage(s.Stage)
	defer func() {
		s.Elapsed, s.SpilledBytes = time.Since(s.Start), s.spilled.Load()
		s.job.trace.EndStage(s.Stage, err)
	}()
	defer recovered(&err)
	return work()
}

// run runs the stage's tasks, on the partitions from first on.
func (s *stage) run(ctx context.Context, first int, task func(t *Task, partition int) error) error {
	tasks := s.job.engine.Runtime().Scheduler().NewQueue(ctx).Add(s.Tasks, parallel.OnDemand)
	return tasks.Run(ctx, func(w *parallel.Worker) error {
		for w.Next() {
			partition, start := first+w.Task, time.Now()
			err := try(w.Context, s.job.engine, &s.spilled, func(t *Task) error {
				t.worker = w
				return task(t, partition)
			})
			s.job.trace.EndTask(s.ID, partition, w.Number, start)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
