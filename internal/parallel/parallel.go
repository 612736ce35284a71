// Package parallel spreads work that is no task of a job, such as surveying or
// encoding a file, over the cores. It is not offered to users and may change.
package parallel

import (
	"context"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"github.com/gosql-engine/gosql/types"
)

// Each calls f for 0 to n-1, started in that order, and returns the first error, which also cancels f's context. A panic becomes an error.
func Each(ctx context.Context, n int, f func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { return Guard(func() error { return f(ctx, i) }) })
	}
	return group.Wait()
}

// Guard turns a panic in f into an error.
func Guard(f func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *types.Error:
			err = cause
		default:
			err = types.Errorf("INTERNAL_ERROR", "a task panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}
