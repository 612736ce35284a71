package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/types"
)

// Streams are the streaming queries of one session. It is safe for many goroutines.
type Streams struct {
	all *activeStreams

	// These are guarded by all.mu.
	started []*Stream     // those that run
	ended   *Stream       // the last to fail or, failing that, to end, since ResetTerminated
	anyEnd  chan struct{} // closed when one has ended
}

// activeStreams are the queries that are starting or running, in all the sessions that share workers.
type activeStreams struct {
	mu   sync.Mutex
	list []*Stream
}

func newStreams(all *activeStreams) *Streams { return &Streams{all: all, anyEnd: make(chan struct{})} }

// Streams returns the session's streaming queries.
func (e *Engine) Streams() *Streams { return e.streams }

// admit reserves the name of a query that is starting.
func (m *Streams) admit(s *Stream) error {
	m.all.mu.Lock()
	defer m.all.mu.Unlock()
	for _, other := range m.all.list {
		if s.name != "" && other.name == s.name && other.frame.engine.streams == m {
			return types.Errorf("INVALID_PARAMETER_VALUE", "a streaming query named %s is running already", s.name)
		}
	}
	m.all.list = append(m.all.list, s)
	return nil
}

// show lists a query that has started.
func (m *Streams) show(s *Stream) {
	m.all.mu.Lock()
	defer m.all.mu.Unlock()
	m.started = append(m.started, s)
}

// withdraw frees the name of a query that has failed to start.
func (m *Streams) withdraw(s *Stream) {
	m.all.mu.Lock()
	defer m.all.mu.Unlock()
	m.remove(s)
}

// remove is called with the lock, so that whoever misses a query in the lists also finds it done.
func (m *Streams) remove(s *Stream) {
	isIt := func(other *Stream) bool { return other == s }
	m.all.list, m.started = slices.DeleteFunc(m.all.list, isIt), slices.DeleteFunc(m.started, isIt)
	close(s.done)
}

// end is withdraw for a query that has run.
func (m *Streams) end(s *Stream) {
	m.all.mu.Lock()
	defer m.all.mu.Unlock()
	m.remove(s)
	if m.ended == nil {
		close(m.anyEnd)
	}
	if m.ended == nil || s.err != nil {
		m.ended = s
	}
}

// Active returns the queries that run, in the order that they started.
func (m *Streams) Active() []*Stream {
	m.all.mu.Lock()
	defer m.all.mu.Unlock()
	return slices.Clone(m.started)
}

// AwaitAny waits until some query has ended since the last ResetTerminated, and returns what ended it.
func (m *Streams) AwaitAny(ctx context.Context) error {
	for {
		m.all.mu.Lock()
		ended, anyEnd := m.ended, m.anyEnd
		m.all.mu.Unlock()
		if ended != nil {
			return ended.err
		}
		select {
		case <-anyEnd:
		case <-ctx.Done():
			for _, s := range m.Active() {
				_ = s.Await(ctx) // That waits only for a query whose own context has ended.
			}
			return ctx.Err()
		}
	}
}

// ResetTerminated makes AwaitAny forget the queries that have ended.
func (m *Streams) ResetTerminated() {
	m.all.mu.Lock()
	defer m.all.mu.Unlock()
	if m.ended != nil {
		m.ended, m.anyEnd = nil, make(chan struct{})
	}
}

// awaitStopped waits for the queries of the sessions that have been stopped.
func (a *activeStreams) awaitStopped() {
	a.mu.Lock()
	list := slices.Clone(a.list)
	a.mu.Unlock()
	for _, s := range list {
		if s.frame.engine.Stopped() {
			s.await()
		}
	}
}
