package streaming

import (
	"context"

	"github.com/gosql-engine/gosql/internal/engine"
)

// Manager has the streaming queries of one Session. Get it from the Session's Streams. It is safe for many goroutines.
type Manager engine.Streams

func (m *Manager) streams() *engine.Streams { return (*engine.Streams)(m) }

// Active returns the queries that run, in the order that they started.
func (m *Manager) Active() (queries []*Query) {
	for _, s := range m.streams().Active() {
		queries = append(queries, (*Query)(s))
	}
	return queries
}

// Get returns the running query that has an ID, or nil.
func (m *Manager) Get(id string) *Query {
	for _, q := range m.Active() {
		if q.ID() == id {
			return q
		}
	}
	return nil
}

// AwaitAnyTermination waits until some query has ended, and returns its [Query.Err]. It does not wait again until
// after ResetTerminated. Of several that have ended, it prefers one with an error.
func (m *Manager) AwaitAnyTermination(ctx context.Context) error { return m.streams().AwaitAny(ctx) }

// ResetTerminated makes AwaitAnyTermination forget the queries that have ended.
func (m *Manager) ResetTerminated() { m.streams().ResetTerminated() }
