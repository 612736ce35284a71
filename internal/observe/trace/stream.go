package trace

import (
	"context"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/event"
)

// Stream reports one run of a streaming query. It outlasts listeners, so each event goes to those there are then.
type Stream struct {
	bus    *Bus
	stream event.Stream
	last   *event.Progress // guarded by bus.mu
}

// StartStream reports the start of a streaming query, from the goroutine that starts it.
func (b *Bus) StartStream(stream event.Stream) *Stream {
	stream.CallSite, stream.Status, stream.Start = callSite(), event.Running, time.Now()
	s := &Stream{bus: b, stream: stream}
	b.mu.Lock()
	b.streams = append(b.streams, s)
	b.mu.Unlock()
	s.send(event.Event{Kind: event.StreamStarted, Stream: new(s.stream)})
	return s
}

// RunningStreams returns the latest event of each streaming query that runs, for a listener that has just been added.
// The listener may get that event too, and gets all later ones.
func (b *Bus) RunningStreams() (latest []event.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.streams {
		e := event.Event{Kind: event.StreamStarted, Stream: new(s.stream), Progress: s.last}
		if s.last != nil {
			e.Kind = event.StreamProgressed
		}
		latest = append(latest, e)
	}
	return latest
}

// Progress reports a batch.
func (s *Stream) Progress(p event.Progress) {
	s.bus.mu.Lock()
	s.last = &p
	s.bus.mu.Unlock()
	s.send(event.Event{Kind: event.StreamProgressed, Stream: new(s.stream), Progress: &p})
}

// End reports the outcome, which must hold no secret.
func (s *Stream) End(err error) {
	s.bus.mu.Lock()
	s.bus.streams = slices.DeleteFunc(s.bus.streams, func(other *Stream) bool { return other == s })
	s.bus.mu.Unlock()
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
