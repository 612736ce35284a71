// Package trace sends the events of jobs to whoever listens, and does nothing
// while nobody does. It is not offered to users and may change.
package trace

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/conf/secret"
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
	streams       []*Stream       // those that run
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

// Statement is the SQL that jobs belong to. Its methods are called only if something is to be shown.
type Statement interface {
	// Shown returns its text without the secrets.
	Shown() string
	// AddSecrets and AddArguments make a filter hide its secrets, and the values that are bound to its markers.
	AddSecrets(*secret.Filter)
	AddArguments(*secret.Filter)
}

type statementKey struct{}

// WithStatement returns a context whose jobs belong to a statement.
func WithStatement(ctx context.Context, s Statement) context.Context {
	return context.WithValue(ctx, statementKey{}, s)
}

// StatementOf returns the statement of a context, or nil.
func StatementOf(ctx context.Context) Statement {
	s, _ := ctx.Value(statementKey{}).(Statement)
	return s
}
