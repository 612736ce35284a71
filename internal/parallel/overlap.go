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
	ctx, cancel := context.WithCancelCause(ctx)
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
	for range min(n, MostRequests) {
		callers.Go(func() { cancelOnFailure(cancel, call) })
	}
	callers.Wait()
	return context.Cause(ctx)
}
