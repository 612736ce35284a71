package ui

import (
	"slices"
	"time"

	"github.com/gosql-engine/gosql/event"
)

// The bounds of what is kept of streaming queries. docs/web-ui.md states them.
const (
	maxEndedStreams = 50
	maxServedJobs   = 50
	// These are for each query.
	maxBatches        = 100
	maxPeriods        = 200 // even, since they are merged in pairs
	maxStreamJobs     = 10
	maxStreamJobBytes = 1 << 20
)

// lastTime is the last that RFC 3339 can write. One stray row can take a watermark beyond it.
var lastTime = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)

// streamSummary is a streaming query as the routes give it.
type streamSummary struct {
	event.Stream
	End       time.Time `json:"end,omitzero"`
	LastBatch *period   `json:"lastBatch,omitempty"`
}

type streamDetail struct {
	streamSummary
	Timeline []period     `json:"timeline"`
	Batches  []period     `json:"batches"`
	Jobs     []jobSummary `json:"jobs"`
}

// period is one batch, or several in a row.
type period struct {
	Batches     int           `json:"batches"`
	InputRows   int64         `json:"inputRows"`
	OutputRows  int64         `json:"outputRows"` // or -1 if some were not counted
	LateRows    int64         `json:"lateRows"`
	Elapsed     time.Duration `json:"elapsedNanos"`
	Longest     time.Duration `json:"longestNanos"`
	ArrivalRate *float64      `json:"inputRowsPerSecond,omitempty"`

	// These are of the last batch.
	BatchID      int64     `json:"batchId"`
	Time         time.Time `json:"time"`
	Watermark    time.Time `json:"watermark,omitzero"`
	StateRows    int64     `json:"stateRows"`
	StateBytes   int64     `json:"stateBytes"`
	SpilledBytes int64     `json:"spilledBytes"`

	// The rate is of these rows over this time. The first batch has neither, as nobody knows since when its rows came.
	arrived  int64
	arriving time.Duration
	lastRows time.Time // of the last batch that had rows, or was the first
}

// periodOf returns the period of one batch. Before is the batch before it, or nil.
func periodOf(batch *event.Progress, before *period) period {
	p := period{
		Batches: 1, InputRows: batch.NumInputRows, OutputRows: batch.Sink.NumOutputRows,
		Elapsed: batch.BatchDuration, Longest: batch.BatchDuration,
		BatchID: batch.BatchID, Time: batch.Timestamp, Watermark: batch.EventTime.Watermark.UTC(),
		lastRows: batch.Timestamp,
	}
	if p.Watermark.After(lastTime) {
		p.Watermark = lastTime
	}
	for _, operator := range batch.StateOperators {
		p.LateRows += operator.NumRowsDroppedByWatermark
		p.StateRows += operator.NumRowsTotal
		p.StateBytes += operator.MemoryUsedBytes
		p.SpilledBytes += operator.SpilledBytes
	}
	switch {
	case before == nil:
	case batch.NumInputRows == 0: // One follows each move of the watermark, and would make the rate jump to 0 and back.
		p.ArrivalRate, p.lastRows = before.ArrivalRate, before.lastRows
	default:
		p.setArrivals(batch.NumInputRows, batch.Timestamp.Sub(before.lastRows))
	}
	return p
}

func (p *period) setArrivals(rows int64, during time.Duration) {
	p.arrived, p.arriving = rows, during
	if during > 0 {
		p.ArrivalRate = new(float64(rows) / during.Seconds())
	}
}

// merged returns the period of two that follow each other.
func merged(first, second period) period {
	p := second
	p.Batches += first.Batches
	p.InputRows += first.InputRows
	p.OutputRows += first.OutputRows
	if first.OutputRows < 0 || second.OutputRows < 0 {
		p.OutputRows = -1
	}
	p.LateRows += first.LateRows
	p.Elapsed += first.Elapsed
	p.Longest = max(first.Longest, second.Longest)
	p.setArrivals(first.arrived+second.arrived, first.arriving+second.arriving)
	return p
}

type streamRecord struct {
	streamSummary
	timeline []period // of all batches, oldest first
	stride   int      // the batches of each period of the timeline but the last
	batches  []period // the last ones, oldest first
	jobs     jobList
}

func (s *streamRecord) addBatch(progress *event.Progress) {
	if s.LastBatch != nil && s.LastBatch.BatchID == progress.BatchID { // It ended just as the history began.
		return
	}
	batch := periodOf(progress, s.LastBatch)
	s.LastBatch = &batch
	s.batches = append(s.batches[max(0, len(s.batches)+1-maxBatches):], batch)

	if last := len(s.timeline) - 1; last >= 0 && s.timeline[last].Batches < s.stride {
		s.timeline[last] = merged(s.timeline[last], batch)
		return
	}
	if len(s.timeline) == maxPeriods {
		for i := range maxPeriods / 2 {
			s.timeline[i] = merged(s.timeline[2*i], s.timeline[2*i+1])
		}
		s.timeline, s.stride = s.timeline[:maxPeriods/2], 2*s.stride
	}
	s.timeline = append(s.timeline, batch)
}

func (h *history) findStream(runID string) *streamRecord {
	for _, s := range slices.Backward(h.streams) {
		if s.RunID == runID {
			return s
		}
	}
	return nil
}

func (h *history) addToStream(e event.Event) {
	s := h.findStream(e.Stream.RunID)
	if s == nil {
		jobs := jobList{maxJobs: maxStreamJobs, maxBytes: maxStreamJobBytes, keepsFailure: true}
		s = &streamRecord{stride: 1, jobs: jobs}
		h.streams = append(h.streams, s)
	}
	s.Stream = *e.Stream
	s.Name, s.Error = shortened(s.Name), shortened(s.Error)
	if e.Progress != nil {
		s.addBatch(e.Progress)
	}
	if e.Kind == event.StreamEnded {
		s.End = time.Now()
		h.trimStreams()
	}
}

// trimStreams drops the query that ended first, if too many have ended.
func (h *history) trimStreams() {
	ended := slices.DeleteFunc(slices.Clone(h.streams), func(s *streamRecord) bool { return s.End.IsZero() })
	if len(ended) > maxEndedStreams {
		first := slices.MinFunc(ended, func(a, b *streamRecord) int { return a.End.Compare(b.End) })
		h.streams = slices.DeleteFunc(h.streams, func(s *streamRecord) bool { return s == first })
	}
}

func (h *history) noteServed(j *jobRecord) {
	h.served = slices.DeleteFunc(h.served, func(other *jobRecord) bool { return other == j })
	h.served = append(slices.Delete(h.served, 0, max(0, len(h.served)+1-maxServedJobs)), j)
}

// listStreams returns the streaming queries, newest first.
func (h *history) listStreams() []streamSummary {
	h.mu.Lock()
	defer h.mu.Unlock()
	streams := []streamSummary{}
	for _, s := range slices.Backward(h.streams) {
		streams = append(streams, s.streamSummary)
	}
	return streams
}

func (h *history) stream(runID string) (streamDetail, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.findStream(runID)
	if s == nil {
		return streamDetail{}, false
	}
	for _, j := range s.jobs.jobs {
		h.noteServed(j)
	}
	return streamDetail{
		streamSummary: s.streamSummary,
		Timeline:      append([]period{}, s.timeline...),
		Batches:       append([]period{}, s.batches...),
		Jobs:          s.jobs.summaries(),
	}, true
}
