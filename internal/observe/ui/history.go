package ui

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/event"
)

// The bounds of the history. docs/web-ui.md states them.
const (
	maxJobs      = 200
	maxBytes     = 64 << 20
	maxStages    = 1000 // of a job; the latest stay
	maxTasks     = 5000 // of a stage; the first stay
	maxTextBytes = 64 << 10
)

// jobSummary is a job as the routes give it.
type jobSummary struct {
	event.Job
	StagesEnded int `json:"stagesEnded"`
	// Of the stages that have started.
	Tasks      int `json:"tasks"`
	TasksEnded int `json:"tasksEnded"`
}

type jobDetail struct {
	jobSummary
	Stages []stageSummary `json:"stages"`
}

type stageSummary struct {
	event.Stage
	TasksEnded int `json:"tasksEnded"`
}

type stageDetail struct {
	stageSummary
	TaskRuns []event.Task `json:"taskRuns"`
}

type jobRecord struct {
	jobSummary
	stages []*stageDetail
	bytes  int
}

// history is the latest jobs, as their events told them.
type history struct {
	mu    sync.Mutex
	jobs  []*jobRecord // oldest first
	bytes int
}

func (h *history) find(id int) *jobRecord {
	for _, j := range slices.Backward(h.jobs) {
		if j.ID == id {
			return j
		}
	}
	return nil
}

func (j *jobRecord) stage(id int) *stageDetail {
	for _, s := range slices.Backward(j.stages) {
		if s.ID == id {
			return s
		}
	}
	return nil
}

func (h *history) add(e event.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if e.Kind == event.JobStarted {
		h.jobs = append(h.jobs, &jobRecord{})
		h.jobs[len(h.jobs)-1].ID = e.Job.ID
	}
	j := h.find(e.Job.ID)
	switch e.Kind {
	case event.StageStarted, event.StageEnded:
		j.setStage(*e.Stage)
	case event.TaskEnded:
		j.addTask(*e.Task)
	case event.JobStarted, event.JobEnded:
		j.Job = e.Job
		j.SQL, j.Error = shortened(j.SQL), shortened(j.Error)
	}
	if e.Kind == event.JobEnded {
		j.bytes = j.weight()
		h.bytes += j.bytes
		h.trim(j)
	}
}

// trim drops the oldest jobs that have ended, but for the one that just has.
func (h *history) trim(latest *jobRecord) {
	count := len(h.jobs)
	h.jobs = slices.DeleteFunc(h.jobs, func(j *jobRecord) bool {
		if j == latest || j.Status == event.Running || count <= maxJobs && h.bytes <= maxBytes {
			return false
		}
		count, h.bytes = count-1, h.bytes-j.bytes
		return true
	})
}

func shortened(text string) string {
	if len(text) <= maxTextBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxTextBytes], "") + "…"
}

func (j *jobRecord) setStage(stage event.Stage) {
	s := j.stage(stage.ID)
	if s == nil {
		s = &stageDetail{}
		if j.stages = append(j.stages, s); len(j.stages) > maxStages {
			j.stages = slices.Delete(j.stages, 0, 1)
		}
		if stage.Status != event.Skipped {
			j.Tasks += stage.Tasks
		}
	}
	if s.Stage = stage; stage.Status != event.Running {
		j.StagesEnded++
	}
}

func (j *jobRecord) addTask(task event.Task) {
	s := j.stage(task.Stage)
	if s == nil { // work that prepares a stage
		return
	}
	if s.TasksEnded < s.Tasks {
		s.TasksEnded++
		j.TasksEnded++
	}
	if len(s.TaskRuns) < maxTasks {
		s.TaskRuns = append(s.TaskRuns, task)
	}
}

// weight estimates the bytes that the record holds.
func (j *jobRecord) weight() int {
	bytes := len(j.SQL) + len(j.Error)
	for _, s := range j.stages {
		if bytes += 64*len(s.TaskRuns) + weightOf(s.Plan); s.Write != nil {
			bytes += 8*len(s.Write.Sizes) + len(s.Write.Detail)
		}
	}
	return bytes
}

func weightOf(op event.Operator) int {
	bytes := 100 + len(op.Detail)
	if op.Read != nil {
		bytes += 24 * len(op.Read.Spans)
	}
	for _, input := range op.Inputs {
		bytes += weightOf(input)
	}
	return bytes
}

func (j *jobRecord) summary() jobSummary {
	summary := j.jobSummary
	if j.Status == event.Running {
		summary.Elapsed = time.Since(j.Start)
	}
	return summary
}

func (s *stageDetail) summary() stageSummary {
	summary := s.stageSummary
	if s.Status == event.Running {
		summary.Elapsed = time.Since(s.Start)
	}
	return summary
}

// list returns the jobs, newest first.
func (h *history) list() []jobSummary {
	h.mu.Lock()
	defer h.mu.Unlock()
	jobs := []jobSummary{}
	for _, j := range slices.Backward(h.jobs) {
		jobs = append(jobs, j.summary())
	}
	return jobs
}

func (h *history) job(id int) (jobDetail, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	j := h.find(id)
	if j == nil {
		return jobDetail{}, false
	}
	detail := jobDetail{j.summary(), []stageSummary{}}
	for _, s := range j.stages {
		detail.Stages = append(detail.Stages, s.summary())
	}
	return detail, true
}

func (h *history) stage(job, id int) (stageDetail, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if j := h.find(job); j != nil {
		if s := j.stage(id); s != nil {
			return stageDetail{s.summary(), append([]event.Task{}, s.TaskRuns...)}, true
		}
	}
	return stageDetail{}, false
}
