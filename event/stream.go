package event

import (
	"encoding/json"
	"time"
)

// Stream is one run of a streaming query.
type Stream struct {
	// ID is the same in every run on one checkpoint, and RunID is new each time.
	ID    string `json:"id"`
	RunID string `json:"runId"`
	Name  string `json:"name"` // it may be empty
	// Sources and Sink describe what it reads and writes. They may be empty if it runs on a cluster.
	Sources []string `json:"sources"`
	Sink    string   `json:"sink"`
	// CallSite is the Go call that started it, as in [Job].
	CallSite string    `json:"callSite"`
	Status   Status    `json:"status"`
	Start    time.Time `json:"start"`
	Error    string    `json:"error"`

	_ struct{}
}

// Progress describes a batch that a streaming query has committed. It has the names of Spark's report.
type Progress struct {
	ID      string `json:"id"`
	RunID   string `json:"runId"`
	Name    string `json:"name"`
	BatchID int64  `json:"batchId"`
	// Timestamp is when the query began to look for the batch's rows, and BatchDuration runs from there to its commit.
	Timestamp     time.Time     `json:"timestamp"`
	BatchDuration time.Duration `json:"batchDurationNanos"`

	NumInputRows int64 `json:"numInputRows"`
	// InputRowsPerSecond is over the time since the batch before began, and is 0 for the first of a run.
	InputRowsPerSecond     float64 `json:"inputRowsPerSecond"`
	ProcessedRowsPerSecond float64 `json:"processedRowsPerSecond"`

	EventTime      EventTime        `json:"eventTime,omitzero"`
	StateOperators []StateOperator  `json:"stateOperators"`
	Sources        []SourceProgress `json:"sources"`
	Sink           SinkProgress     `json:"sink"`

	_ struct{}
}

// EventTime is what a batch knew of the columns that have a watermark. It is zero if there are none.
type EventTime struct {
	// Min and Max are of the batch's own rows, and zero if it had none.
	Min time.Time `json:"min,omitzero"`
	Max time.Time `json:"max,omitzero"`
	// Watermark is the one that the batch dropped state by. It starts at 1970.
	Watermark time.Time `json:"watermark"`

	_ struct{}
}

// StateOperator is what one operator keeps between batches, and what a batch did to that.
type StateOperator struct {
	OperatorName              string `json:"operatorName"`
	NumRowsTotal              int64  `json:"numRowsTotal"`
	NumRowsUpdated            int64  `json:"numRowsUpdated"`
	NumRowsRemoved            int64  `json:"numRowsRemoved"`
	NumRowsDroppedByWatermark int64  `json:"numRowsDroppedByWatermark"`
	MemoryUsedBytes           int64  `json:"memoryUsedBytes"`
	SpilledBytes              int64  `json:"spilledBytes"`

	_ struct{}
}

// SourceProgress is what a batch read from one source.
type SourceProgress struct {
	Description string `json:"description"`
	// The offsets are in the source's own terms. One is nil before the source's first row.
	StartOffset  json.RawMessage `json:"startOffset"`
	EndOffset    json.RawMessage `json:"endOffset"`
	NumInputRows int64           `json:"numInputRows"`

	_ struct{}
}

// SinkProgress is what a batch wrote.
type SinkProgress struct {
	Description   string `json:"description"`
	NumOutputRows int64  `json:"numOutputRows"` // or -1 if they are not counted

	_ struct{}
}
