package trace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/conf/secret"
)

// Job reports one job, from any goroutine. It is nil when nobody listens, and its methods then do nothing.
type Job struct {
	job    event.Job
	to     []*subscription
	filter *secret.Filter
}

// StartJob reports the start of a job, from the goroutine of its action. Own are listeners to this job alone.
func (b *Bus) StartJob(ctx context.Context, own ...Listener) *Job {
	b.mu.Lock()
	id, to := b.jobs, slices.Clip(b.subscriptions)
	b.jobs++
	b.mu.Unlock()
	for _, listener := range own {
		to = append(to, &subscription{listener: listener})
	}
	if len(to) == 0 {
		return nil
	}
	j := &Job{event.Job{ID: id, CallSite: callSite(), Status: event.Running, Start: time.Now()}, to, new(secret.Filter)}
	if statement := StatementOf(ctx); statement != nil {
		j.job.SQL = statement.Shown()
	}
	if b, ok := ctx.Value(batchKey{}).(batch); ok {
		j.job.StreamRunID, j.job.BatchID = b.runID, b.id
	}
	j.send(event.Event{Kind: event.JobStarted, Job: j.job})
	return j
}

// SetFilter says what to hide in the job's plans and in its error. It comes before the first stage, and j is not nil.
func (j *Job) SetFilter(filter *secret.Filter) { j.filter = filter }

func (j *Job) send(e event.Event) {
	for _, s := range j.to {
		s.send(e)
	}
}

// StartStage reports a stage whose tasks are about to run. Its plan is no longer the caller's to change.
func (j *Job) StartStage(s event.Stage) {
	s.Status = event.Running
	j.stage(event.StageStarted, s)
}

// EndStage reports a stage's figures, and sets its status from err.
func (j *Job) EndStage(s event.Stage, err error) {
	s.Status = statusOf(err)
	j.stage(event.StageEnded, s)
}

// SkipStage reports a stage that need not run.
func (j *Job) SkipStage(s event.Stage) {
	s.Status = event.Skipped
	j.stage(event.StageEnded, s)
}

func (j *Job) stage(kind event.Kind, s event.Stage) {
	if j == nil {
		return
	}
	s.Plan = j.withoutSecrets(s.Plan)
	if s.Write != nil {
		write := *s.Write
		write.Detail, s.Write = j.filter.HidePlan(write.Detail), &write
	}
	j.send(event.Event{Kind: kind, Job: j.job, Stage: &s})
}

func (j *Job) withoutSecrets(op event.Operator) event.Operator {
	if op.Read == nil { // A read has no constants, only the numbers of stages and partitions.
		op.Detail = j.filter.HidePlan(op.Detail)
	}
	op.Inputs = slices.Clone(op.Inputs)
	for i, input := range op.Inputs {
		op.Inputs[i] = j.withoutSecrets(input)
	}
	return op
}

// EndTask reports a task that began at start and ends now.
func (j *Job) EndTask(stage, partition, worker int, start time.Time) {
	if j != nil {
		task := &event.Task{Stage: stage, Partition: partition, Worker: worker, Start: start, Elapsed: time.Since(start)}
		j.send(event.Event{Kind: event.TaskEnded, Job: j.job, Task: task})
	}
}

// End reports the job's outcome.
func (j *Job) End(err error) {
	if j == nil {
		return
	}
	job := j.job
	if job.Status, job.Elapsed = statusOf(err), time.Since(job.Start); job.Status == event.Failed {
		job.Error = j.filter.HideError(err).Error()
	}
	j.send(event.Event{Kind: event.JobEnded, Job: job})
}

func statusOf(err error) event.Status {
	switch {
	case err == nil:
		return event.Succeeded
	case errors.Is(err, context.Canceled):
		return event.Cancelled
	}
	return event.Failed
}

const module = "github.com/gosql-engine/gosql/"

// callSite names the function of ours that the user's code called, and where. It is empty if there is no such code.
func callSite() string {
	var stack [128]uintptr
	frames, action := runtime.CallersFrames(stack[:runtime.Callers(2, stack[:])]), ""
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		inside, ours := strings.CutPrefix(frame.Function, module)
		switch {
		case strings.HasPrefix(inside, "internal/shell."), strings.HasPrefix(inside, "runtime."):
			return ""
		case strings.HasPrefix(inside, "database/sql."), strings.HasPrefix(inside, "sync."):
		case !ours || strings.HasPrefix(inside, "examples/") || strings.HasSuffix(frame.File, "_test.go"):
			return fmt.Sprintf("%s at %s:%d", action, path.Base(frame.File), frame.Line)
		default:
			// As in dataframe.DataFrame.Show or dataframe.Rows[...].func1.
			for name := range strings.SplitSeq(strings.ReplaceAll(inside, "[...]", ""), ".") {
				if name != "" && 'A' <= name[0] && name[0] <= 'Z' {
					action = name
				}
			}
		}
	}
	return ""
}
