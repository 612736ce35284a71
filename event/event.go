// Package event describes the work that a Session does, as it happens. EXPLAIN
// ANALYZE, the shell's progress bar and the web UI read these same events.
//
//	stop := spark.Listen(func(e event.Event) {
//		if e.Kind == event.JobEnded {
//			log.Println(e.Job.SQL, e.Job.Elapsed)
//		}
//	})
//	defer stop()
//
// Listeners share what an Event points to: they may keep it, and must not change
// it. Later releases may add kinds and fields. The wording of plans may change.
package event

import "time"

// Kind says what happened.
type Kind string

// A job's events start with JobStarted and end with JobEnded. Those of different jobs may interleave,
// and so may those of stages that run together.
const (
	JobStarted   Kind = "jobStarted"
	StageStarted Kind = "stageStarted" // its plan is final, and has no figures yet
	TaskEnded    Kind = "taskEnded"
	StageEnded   Kind = "stageEnded" // a stage that was skipped, or failed before its first task, has only this
	JobEnded     Kind = "jobEnded"
)

// The events of a streaming query have no Job. Each batch runs jobs, which name it.
const (
	StreamStarted    Kind = "streamStarted"
	StreamProgressed Kind = "streamProgressed"
	StreamEnded      Kind = "streamEnded"
)

// Event is one step of a job or of a streaming query.
type Event struct {
	Kind  Kind   `json:"kind"`
	Job   Job    `json:"job"`
	Stage *Stage `json:"stage,omitempty"` // for StageStarted and StageEnded
	Task  *Task  `json:"task,omitempty"`  // for TaskEnded

	Stream   *Stream   `json:"stream,omitempty"`   // for the three kinds of a streaming query
	Progress *Progress `json:"progress,omitempty"` // for StreamProgressed

	_ struct{}
}

// Status is the state of a job, a stage or a streaming query.
type Status string

// The statuses.
const (
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Skipped   Status = "skipped" // a stage whose output was there already
)

// Job is the work of one action.
type Job struct {
	ID int `json:"id"`
	// SQL is the statement that ran, or that the DataFrame was built on, with secrets hidden. It may be empty.
	SQL string `json:"sql"`
	// CallSite is the Go call that started it, as in "Show at main.go:12". It may be empty.
	CallSite string        `json:"callSite"`
	Status   Status        `json:"status"`
	Start    time.Time     `json:"start"`
	Elapsed  time.Duration `json:"elapsedNanos"` // once it has ended
	Error    string        `json:"error"`
	// StreamRunID and BatchID say which batch of a streaming query the job is for. Other jobs have no StreamRunID.
	StreamRunID string `json:"streamRunId,omitempty"`
	BatchID     int64  `json:"batchId,omitempty"`

	_ struct{}
}

// Stage is operators that run as one pipeline, in a task for each partition.
type Stage struct {
	ID     int      `json:"id"` // from 0 in each job
	Status Status   `json:"status"`
	Tasks  int      `json:"tasks"`
	Plan   Operator `json:"plan"`            // its last operator
	Write  *Write   `json:"write,omitempty"` // nil for a result stage

	Start        time.Time     `json:"start"`
	Elapsed      time.Duration `json:"elapsedNanos"`
	SpilledBytes int64         `json:"spilledBytes"`

	_ struct{}
}

// Operator is a step of a stage.
type Operator struct {
	Name   string        `json:"name"`   // such as "Filter"
	Detail string        `json:"detail"` // such as the condition
	Rows   int64         `json:"rows"`   // that it output, or -1 if they are not counted
	Time   time.Duration `json:"timeNanos"`
	Inputs []Operator    `json:"inputs,omitempty"`
	Read   *Read         `json:"read,omitempty"` // set if its rows come from another stage

	_ struct{}
}

// Write is the exchange that ends a stage.
type Write struct {
	Detail string  `json:"detail"` // how rows are spread
	Rows   int64   `json:"rows"`
	Bytes  int64   `json:"bytes"`
	Sizes  []int64 `json:"sizes,omitempty"` // the bytes of each partition

	_ struct{}
}

// Read is the other end of a [Write].
type Read struct {
	Stage     int  `json:"stage"` // that wrote it
	Broadcast bool `json:"broadcast"`
	// Spans has what each task reads, where adaptive execution chose that. Without it, each reads one partition.
	Spans []Span `json:"spans,omitempty"`

	_ struct{}
}

// Span is the partitions from From up to, but not including, To.
type Span struct {
	From int `json:"from"`
	To   int `json:"to"`
	// Split means that the task reads only a piece of the one partition, which is skewed.
	Split bool `json:"split"`

	_ struct{}
}

// Task is one partition's run through a stage. A stage that sorts has each
// partition twice: to gather its rows, and to cut them into ranges.
type Task struct {
	Stage     int           `json:"stage"`
	Partition int           `json:"partition"`
	Worker    int           `json:"worker"` // from 0 in each stage
	Start     time.Time     `json:"start"`
	Elapsed   time.Duration `json:"elapsedNanos"`

	_ struct{}
}
