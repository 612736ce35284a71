package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Scheduler lets a fixed number of goroutines work at once, over all jobs. They get a slot
// in the order that they ask, so jobs share the slots. It is safe for many goroutines.
type Scheduler struct {
	slots   chan struct{} // has an element for each slot that is taken
	waiting atomic.Int32  // tasks that have no slot and want one
}

// NewScheduler returns a scheduler for local[workers].
func NewScheduler(workers int) *Scheduler { return &Scheduler{slots: make(chan struct{}, workers)} }

// Workers returns how many goroutines may work at once.
func (s *Scheduler) Workers() int { return cap(s.slots) }

func (s *Scheduler) acquire(ctx context.Context) error {
	if s.tryAcquire() {
		return nil
	}
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	select {
	case s.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// tryAcquire takes a slot that is free. It passes no task that waits, as a slot goes straight to the first of those.
func (s *Scheduler) tryAcquire() bool {
	select {
	case s.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s *Scheduler) release() { <-s.slots }

func (s *Scheduler) isWanted() bool { return s.waiting.Load() > 0 }

// binding is what a context says about a scheduler.
type binding struct {
	scheduler *Scheduler
	hasSlot   bool // whoever was given the context runs in one of the slots
}

type bindingKey struct{}

// processScheduler serves the work that belongs to no session.
var processScheduler = sync.OnceValue(func() *Scheduler { return NewScheduler(runtime.GOMAXPROCS(0)) })

func bindingOf(ctx context.Context) binding {
	if b, ok := ctx.Value(bindingKey{}).(binding); ok {
		return b
	}
	return binding{scheduler: processScheduler()}
}

// WithScheduler returns a context under which [Each] keeps to the slots of s.
func WithScheduler(ctx context.Context, s *Scheduler) context.Context {
	if bindingOf(ctx).scheduler == s {
		return ctx
	}
	return context.WithValue(ctx, bindingKey{}, binding{scheduler: s})
}

// inSlot returns the context for work that runs in a slot of s.
func (s *Scheduler) inSlot(ctx context.Context) context.Context {
	return context.WithValue(ctx, bindingKey{}, binding{scheduler: s, hasSlot: true})
}

// Workers returns the most goroutines that [Each] uses under ctx: the N of local[N], or GOMAXPROCS outside a session.
func Workers(ctx context.Context) int { return bindingOf(ctx).scheduler.Workers() }
