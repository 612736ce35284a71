package parallel

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long tasks wait without any slot changing hands, before one is taken from its holder.
const patience = 25 * time.Millisecond

// Scheduler lets a fixed number of goroutines work at once, over all jobs. They get a slot
// in the order that they ask, so jobs share the slots. It is safe for many goroutines.
//
// A holder that is deaf to those who wait loses its slot, and works on without one. It may be in a user's
// function that is slow, or that has started the very job that waits.
type Scheduler struct {
	slots   chan struct{} // has an element for each slot that is taken
	waiting atomic.Int32  // tasks that have no slot and want one
	turns   atomic.Int64  // counts the times that a slot has changed hands

	mu    sync.Mutex
	holds []*hold // the oldest first
	// occupancy has, for each length of holds, how long it had that length before the last change.
	occupancy []time.Duration
	changed   time.Time
}

// hold is a goroutine's claim to a slot.
type hold struct {
	lost atomic.Bool // the slot has been taken away
}

// NewScheduler returns a scheduler for local[workers].
func NewScheduler(workers int) *Scheduler {
	return &Scheduler{slots: make(chan struct{}, workers), occupancy: make([]time.Duration, workers+1), changed: time.Now()}
}

// Occupancy returns, for each number of slots from none to all, the time for which that many have been taken.
func (s *Scheduler) Occupancy() []time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally()
	return slices.Clone(s.occupancy)
}

// tally brings occupancy up to now. It is called under the lock, before holds changes.
func (s *Scheduler) tally() {
	now := time.Now()
	s.occupancy[len(s.holds)] += now.Sub(s.changed)
	s.changed = now
}

// Workers returns how many goroutines may work at once.
func (s *Scheduler) Workers() int { return cap(s.slots) }

func (s *Scheduler) acquire(ctx context.Context, h *hold) error {
	if s.tryAcquire(h) {
		return nil
	}
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	var served atomic.Bool
	defer served.Store(true)
	s.watch(&served)
	select {
	case s.slots <- struct{}{}:
		s.enter(h)
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// watch takes a slot away whenever none has changed hands for too long, until a task has been served.
func (s *Scheduler) watch(served *atomic.Bool) {
	turns := s.turns.Load()
	time.AfterFunc(patience, func() {
		if served.Load() {
			return
		}
		if s.turns.CompareAndSwap(turns, turns+1) {
			s.evictOldest()
		}
		s.watch(served)
	})
}

func (s *Scheduler) evictOldest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.holds) == cap(s.slots) { // Otherwise a slot is just changing hands.
		s.tally()
		s.holds[0].lost.Store(true)
		s.holds = slices.Delete(s.holds, 0, 1)
		<-s.slots
	}
}

// tryAcquire takes a slot that is free. It passes no task that waits, as a slot goes straight to the first of those.
func (s *Scheduler) tryAcquire(h *hold) bool {
	select {
	case s.slots <- struct{}{}:
		s.enter(h)
		return true
	default:
		return false
	}
}

func (s *Scheduler) enter(h *hold) {
	s.turns.Add(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally()
	s.holds = append(s.holds, h)
}

// release frees the slot of h, if it has one.
func (s *Scheduler) release(h *hold) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h.lost.Store(false)
	if at := slices.Index(s.holds, h); at >= 0 {
		s.tally()
		s.holds = slices.Delete(s.holds, at, at+1)
		<-s.slots
	}
}

func (s *Scheduler) isWanted() bool { return s.waiting.Load() > 0 }

// binding is what a context says about a scheduler.
type binding struct {
	scheduler *Scheduler
	hasSlot   bool   // whoever was given the context runs in one of the slots
	lend      Lender // may be nil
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
