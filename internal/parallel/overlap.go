package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// MostRequests is how many calls of one [Overlap] are under way at once.
const MostRequests = 64

// Overlap is [Each] for calls that mostly wait for a server. They take no slot, so that their round trips overlap.
func Overlap(ctx context.Context, n int, f func(ctx context.Context, i int) error) error {
	return overlap(ctx, n, MostRequests, f)
}

// Interleave is [Overlap] for calls that compute between their waits. So many are under way
// at once, but no more of them than the scheduler has slots are outside [Await].
func Interleave(ctx context.Context, n, atOnce int, f func(ctx context.Context, i int) error) error {
	turns := make(chan struct{}, Workers(ctx))
	lend := func(wait func()) error {
		<-turns
		defer func() { turns <- struct{}{} }()
		wait()
		return nil
	}
	return overlap(ctx, n, atOnce, func(ctx context.Context, i int) error {
		turns <- struct{}{}
		defer func() { <-turns }()
		return f(WithLender(ctx, lend), i)
	})
}

func overlap(caller context.Context, n, atOnce int, f func(ctx context.Context, i int) error) error {
	ctx, cancel := context.WithCancelCause(WithoutLender(caller))
	defer cancel(nil)
	var next atomic.Int64
	var callers sync.WaitGroup
	call := func() error {
		for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil; i = int(next.Add(1) - 1) {
			if err := f(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	for range min(n, atOnce) {
		callers.Go(func() { cancelOnFailure(cancel, call) })
	}
	return Await(caller, func() error {
		callers.Wait()
		return context.Cause(ctx)
	})
}
