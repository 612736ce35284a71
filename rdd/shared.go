package rdd

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/rdd/internal/lineage"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

// Broadcast is a value that all tasks read and none changes. Tasks run in this
// process, so it is never copied, and a variable that their function captures does as well.
type Broadcast[T any] struct{ value atomic.Pointer[T] }

// NewBroadcast shares a value with the tasks of a Session.
func NewBroadcast[T any](_ *session.Session, value T) *Broadcast[T] {
	b := &Broadcast[T]{}
	b.value.Store(&value)
	return b
}

// Value returns the value. After Destroy it panics, which in a task becomes the job's error.
func (b *Broadcast[T]) Value() T {
	value := b.value.Load()
	if value == nil {
		panic(types.Errorf("BROADCAST_VARIABLE_DESTROYED", "a broadcast variable was used after Destroy"))
	}
	return *value
}

// Destroy lets the collector free the value, even while RDDs that used it are reachable.
func (b *Broadcast[T]) Destroy() { b.value.Store(nil) }

// Accumulator is a sum that tasks add to. Only the attempt that succeeds counts. As
// in Spark, a step that is computed again, by another action, adds again. It is safe for many goroutines.
type Accumulator[N int64 | float64] struct{ sum *lineage.Accumulator[N] }

// LongAccumulator returns a sum of integers, which the web UI shows under the name.
func LongAccumulator(s *session.Session, name string) *Accumulator[int64] {
	return newAccumulator[int64](s, name)
}

// DoubleAccumulator is [LongAccumulator] for floats.
func DoubleAccumulator(s *session.Session, name string) *Accumulator[float64] {
	return newAccumulator[float64](s, name)
}

func newAccumulator[N int64 | float64](s *session.Session, name string) *Accumulator[N] {
	return &Accumulator[N]{lineage.NewAccumulator((*engine.Engine)(s), name, func(a, b N) N { return a + b }, func(n N) string { return fmt.Sprint(n) })}
}

// Add adds n once the task succeeds. Ctx is the one that the calling function was given,
// as by [MapContext]. With a context that is not from an RDD's task, n is added at once.
func (a *Accumulator[N]) Add(ctx context.Context, n N) { a.sum.Add(ctx, n) }

// Value returns the sum so far.
func (a *Accumulator[N]) Value() N { return a.sum.Total() }

// Reset sets the sum to 0.
func (a *Accumulator[N]) Reset() { a.sum.Reset() }

// Collection is an [Accumulator] that keeps what is added, task by task as they end.
type Collection[T any] struct{ items *lineage.Accumulator[[]T] }

// CollectionAccumulator returns an empty collection, whose size the web UI shows under the name.
func CollectionAccumulator[T any](s *session.Session, name string) *Collection[T] {
	return &Collection[T]{lineage.NewAccumulator((*engine.Engine)(s), name,
		func(a, b []T) []T { return append(a, b...) }, func(items []T) string { return fmt.Sprint(len(items), " items") })}
}

// Add adds an item as [Accumulator.Add] does.
func (c *Collection[T]) Add(ctx context.Context, item T) { c.items.Add(ctx, []T{item}) }

// Value returns a copy of the items so far.
func (c *Collection[T]) Value() []T { return slices.Clone(c.items.Total()) }

// Reset drops the items.
func (c *Collection[T]) Reset() { c.items.Reset() }
