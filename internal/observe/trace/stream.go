package trace

import (
	"context"
	"time"

	"github.com/gosql-engine/gosql/event"
)

// Stream reports one run of a streaming query. It outlasts listeners, so each event goes to those there are then.
type Stream struct {
	bus    *Bus
	stream event.Stream
}

// StartStream reports the start of a streaming query, from the goroutine that starts it.
func (b *Bus) StartStream(id, runID, name string) *Stream {
	s := &Stream{b, event.Stream{
		ID: id, RunID: runID, Name: name, CallSite: callSite(), Status: event.Running, Start: time.Now(),
	}}
	s.send(event.Event{Kind: event.StreamStarted, Stream: new(s.stream)})
	return s
}

// Progress reports a batch.
func (s *Stream) Progress(p event.Progress) {
	s.send(event.Event{Kind: event.StreamProgressed, Stream: new(s.stream), Progress: &p})
}

// End reports the outcome, which must hold no secret.
func (s *Stream) End(err error) {
	ended := s.stream
	ended.Status = statusOf(err)
	if ended.Status == event.Failed {
		ended.Error = err.Error()
	}
	s.send(event.Event{Kind: event.StreamEnded, Stream: &ended})
}

func (s *Stream) send(e event.Event) {
	s.bus.mu.Lock()
	to := s.bus.subscriptions
	s.bus.mu.Unlock()
	for _, subscription := range to {
		subscription.send(e)
	}
}

type batchKey struct{}

type batch struct {
	runID string
	id    int64
}

// WithBatch returns a context whose jobs belong to a batch of a streaming query.
func WithBatch(ctx context.Context, runID string, id int64) context.Context {
	return context.WithValue(ctx, batchKey{}, batch{runID, id})
}
