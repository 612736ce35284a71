package translate

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine/microbatch"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// StartStream returns the command that starts a streaming query.
func (t *Translator) StartStream(r syntax.Relation, spec microbatch.Spec) *wire.Command {
	if spec.ForeachBatch != nil {
		t.refuse("ForeachBatch")
	}
	t.refuseUpsert(spec.Target.Options)
	start := &wire.StartStream{
		Input: t.Relation(r), Options: spec.Target.Options, PartitionBy: spec.Target.PartitionBy,
		AvailableNow: spec.Trigger.AvailableNow, Mode: string(spec.Mode), Name: spec.Name,
	}
	if format := t.formatName(spec.Target.Format); format != nil {
		start.Format = *format
	}
	if spec.Trigger.Interval > 0 {
		start.Interval = intervalText(spec.Trigger.Interval)
	}
	if spec.Table != nil {
		start.Table = syntax.Quote(spec.Table.Parts...)
	}
	return &wire.Command{StartStream: start}
}

func intervalText(d time.Duration) string { return fmt.Sprintf("%d microseconds", d.Microseconds()) }

// report is a server's account of a batch, or of a while without one.
type report struct {
	event.Progress
	BatchDuration int64
	DurationMs    struct{ AddBatch *int64 }
	Sources       []struct {
		Description            string
		StartOffset, EndOffset *string
		NumInputRows           int64
		InputRowsPerSecond     rate
		ProcessedRowsPerSecond rate
	} `json:"sources"`
}

// rate is 0 where a server has divided by no time, and written the result as a string.
type rate float64

func (r *rate) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return nil
	}
	return json.Unmarshal(text, (*float64)(r))
}

// Progress reads a server's report. One of a while without a batch has the ID of the batch to come.
func Progress(text string) (p event.Progress, isBatch bool, err error) {
	var r report
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return p, false, types.Errorf("CONNECT.SERVER_ERROR", "cannot read the progress of a streaming query: %w", err)
	}
	p = r.Progress
	p.BatchDuration = time.Duration(r.BatchDuration) * time.Millisecond
	for _, s := range r.Sources {
		p.NumInputRows += s.NumInputRows
		p.InputRowsPerSecond += float64(s.InputRowsPerSecond)
		p.ProcessedRowsPerSecond += float64(s.ProcessedRowsPerSecond)
		p.Sources = append(p.Sources, event.SourceProgress{
			Description: s.Description, NumInputRows: s.NumInputRows,
			StartOffset: offsetJSON(s.StartOffset), EndOffset: offsetJSON(s.EndOffset),
		})
	}
	return p, r.DurationMs.AddBatch != nil, nil
}

// offsetJSON makes a string of an offset that is not JSON, as a source on the server is free to write.
func offsetJSON(offset *string) json.RawMessage {
	if offset == nil {
		return nil
	}
	if json.Valid([]byte(*offset)) {
		return json.RawMessage(*offset)
	}
	quoted, _ := json.Marshal(*offset) // A string always has an encoding.
	return quoted
}
