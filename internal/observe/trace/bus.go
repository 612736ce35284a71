// Package trace sends the events of jobs to whoever listens, and does nothing
// while nobody does. It is not offered to users and may change.
package trace

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/event"
)

// Listener takes events on the goroutines that do the work, so it must be quick.
type Listener = func(event.Event)

// Bus joins the jobs of a runtime to their listeners. The zero value is ready, and safe for many goroutines.
type Bus struct {
	Caches       Gauges[Cache]
	Accumulators Gauges[Accumulator]

	mu            sync.Mutex
	jobs          int
	subscriptions []*subscription // replaced, never changed in place
}

// subscription makes the calls of a listener one at a time.
type subscription struct {
	mu       sync.Mutex
	listener Listener // nil once stopped
}

func (s *subscription) send(e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listener != nil {
		s.listener(e)
	}
}

// Listen gives the listener, one at a time, the events of jobs that start from
// now on. Stop waits for a call in progress, and there is none after it.
func (b *Bus) Listen(listener Listener) (stop func()) {
	s := &subscription{listener: listener}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subscriptions = append(slices.Clip(b.subscriptions), s)
	return func() {
		b.mu.Lock()
		b.subscriptions = slices.DeleteFunc(slices.Clone(b.subscriptions), func(other *subscription) bool { return other == s })
		b.mu.Unlock()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listener = nil
	}
}

type sqlKey struct{}

// WithSQL returns a context whose jobs are labelled with a statement, unless that is empty.
func WithSQL(ctx context.Context, text string) context.Context {
	if text == "" {
		return ctx
	}
	return context.WithValue(ctx, sqlKey{}, text)
}
