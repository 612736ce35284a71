package table

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// Scope is what one statement holds of its tables: their snapshots, or the locks of its writes.
// The zero value is ready, and safe for many goroutines. It must be ended.
type Scope struct {
	mu     sync.Mutex
	shared map[any]any // from a key of Share to its *shared[V]
	ends   []func()
}

type shared[V any] struct {
	once  sync.Once
	value V
	err   error
}

// Share returns what create gives at the first call with this key. As with a context, a key has a type of its own.
func Share[K comparable, V any](s *Scope, key K, create func() (V, error)) (V, error) {
	s.mu.Lock()
	entry, ok := s.shared[key].(*shared[V])
	if !ok {
		if s.shared == nil {
			s.shared = map[any]any{}
		}
		entry = &shared[V]{err: errPanicked}
		s.shared[key] = entry
	}
	s.mu.Unlock()
	entry.once.Do(func() { entry.value, entry.err = create() })
	return entry.value, entry.err
}

var errPanicked = errors.New("an earlier use of the table panicked")

type snapshotKey struct{ Table }

// Snapshot returns the scope's one snapshot of a table.
func (s *Scope) Snapshot(ctx context.Context, t Table) (Snapshot, error) {
	return Share(s, snapshotKey{t}, func() (Snapshot, error) { return t.Snapshot(ctx, s) })
}

// OnEnd has End call release. What release cannot free, it leaves for a later statement.
func (s *Scope) OnEnd(release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ends = append(s.ends, release)
}

// End lets go of all that the scope holds, the newest first. A second call does nothing.
func (s *Scope) End() {
	s.mu.Lock()
	ends := s.ends
	s.shared, s.ends = nil, nil
	s.mu.Unlock()
	for _, release := range slices.Backward(ends) {
		release()
	}
}
