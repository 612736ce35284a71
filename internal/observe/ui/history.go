package ui

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/observe/trace"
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

// jobList is the latest jobs of some kind, as their events told them.
type jobList struct {
	maxJobs, maxBytes int
	keepsFailure      bool // whether the last job that failed stays, however old it is

	jobs    []*jobRecord // oldest first
	bytes   int
	failure *jobRecord
}

// history is all that the UI has recorded.
type history struct {
	mu      sync.Mutex
	jobs    jobList         // without those of batches, which their streams have
	streams []*streamRecord // oldest first
	// served has the jobs of batches that were last given out, oldest first. A busy query replaces its jobs
	// within milliseconds, and the links to these would otherwise be dead before anyone could follow them.
	served []*jobRecord
}

// record returns a history of what happens from now on, and of the streaming queries that run already.
func record(events *trace.Bus) *history {
	h := &history{jobs: jobList{maxJobs: maxJobs, maxBytes: maxBytes}}
	h.mu.Lock()
	defer h.mu.Unlock()
	events.Listen(h.add)
	for _, e := range events.RunningStreams() {
		h.addToStream(e)
	}
	return h
}

func (h *history) add(e event.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case e.Stream != nil:
		h.addToStream(e)
	case e.Job.StreamRunID == "":
		h.jobs.add(e)
	default:
		// A context of ForeachBatch can outlast its query's record.
		if s := h.findStream(e.Job.StreamRunID); s != nil {
			s.jobs.add(e)
		}
	}
}

// find looks among the jobs of batches too.
func (h *history) find(id int) *jobRecord {
	j := cmp.Or(findJob(h.jobs.jobs, id), findJob(h.served, id))
	for _, s := range h.streams {
		j = cmp.Or(j, findJob(s.jobs.jobs, id))
	}
	return j
}

func findJob(jobs []*jobRecord, id int) *jobRecord {
	for _, j := range slices.Backward(jobs) {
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

func (l *jobList) add(e event.Event) {
	if e.Kind == event.JobStarted {
		l.jobs = append(l.jobs, &jobRecord{})
		l.jobs[len(l.jobs)-1].ID = e.Job.ID
	}
	j := findJob(l.jobs, e.Job.ID)
	switch e.Kind {
	case event.StageStarted, event.StageEnded:
		j.setStage(*e.Stage)
	case event.TaskEnded:
		j.addTask(*e.Task)
	case event.JobStarted, event.JobEnded:
		j.Job = e.Job
		j.SQL, j.Error = shortened(j.SQL), shortened(j.Error)
	default:
	}
	if e.Kind != event.JobEnded {
		return
	}
	if l.keepsFailure && j.Status == event.Failed {
		l.failure = j
	}
	j.bytes = j.weight()
	l.bytes += j.bytes
	l.trim(j)
}

// trim drops the oldest jobs that have ended, but for the one that just has.
func (l *jobList) trim(latest *jobRecord) {
	count := len(l.jobs)
	l.jobs = slices.DeleteFunc(l.jobs, func(j *jobRecord) bool {
		if j == latest || j == l.failure || j.Status == event.Running || count <= l.maxJobs && l.bytes <= l.maxBytes {
			return false
		}
		count, l.bytes = count-1, l.bytes-j.bytes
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

// summaries returns the jobs, newest first.
func (l *jobList) summaries() []jobSummary {
	jobs := []jobSummary{}
	for _, j := range slices.Backward(l.jobs) {
		jobs = append(jobs, j.summary())
	}
	return jobs
}

func (h *history) listJobs() []jobSummary {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.jobs.summaries()
}

func (h *history) job(id int) (jobDetail, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	j := h.find(id)
	if j == nil {
		return jobDetail{}, false
	}
	if j.StreamRunID != "" {
		h.noteServed(j)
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
