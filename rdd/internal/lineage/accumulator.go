package lineage

import (
	"context"
	"sync"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/observe/trace"
)

// Accumulator is a total to which only the attempts that succeed add. It is safe for many goroutines.
type Accumulator[S any] struct {
	merge func(total, more S) S
	mu    sync.Mutex
	total S
}

// NewAccumulator returns an accumulator at the zero S, which the UI shows with show.
func NewAccumulator[S any](
	e *engine.Engine, name string, merge func(total, more S) S, show func(S) string,
) *Accumulator[S] {
	a := &Accumulator[S]{merge: merge}
	trace.Watch(&e.Events().Accumulators, a, func(a *Accumulator[S]) (trace.Accumulator, bool) {
		return trace.Accumulator{Name: name, Value: show(a.Total())}, true
	})
	return a
}

// Add adds to the share of the attempt that ctx belongs to or, if there is none, to the total.
func (a *Accumulator[S]) Add(ctx context.Context, more S) {
	t := taskOf(ctx)
	if t == nil {
		a.add(more)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	local, ok := t.locals[a].(*S)
	if !ok {
		if t.locals == nil {
			t.locals = map[any]any{}
		}
		fresh := new(S)
		local, t.locals[a], t.commits = fresh, fresh, append(t.commits, func() { a.add(*fresh) })
	}
	*local = a.merge(*local, more)
}

func (a *Accumulator[S]) add(more S) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.total = a.merge(a.total, more)
}

// Total returns what has been added.
func (a *Accumulator[S]) Total() S {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.total
}

// Reset starts again from the zero S.
func (a *Accumulator[S]) Reset() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.total = *new(S)
}
