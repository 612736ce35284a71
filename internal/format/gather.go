package format

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/parallel"
)

// Gather returns f's results for 0 to n-1, which it computes in parallel. If calls fail, the error is that of the
// lowest, however the work was shared out. So a message names the same file and line at every run.
func Gather[T any](ctx context.Context, n int, f func(ctx context.Context, i int) (T, error)) ([]T, error) {
	results, failures := make([]T, n), make([]error, n)
	var failedAt atomic.Int64
	failedAt.Store(int64(n))
	err := parallel.Each(ctx, n, func(ctx context.Context, i int) error {
		if int64(i) > failedAt.Load() {
			return nil
		}
		if results[i], failures[i] = f(ctx, i); failures[i] != nil {
			failedAt.Store(int64(i))
		}
		return nil
	})
	return results, cmp.Or(err, cmp.Or(failures...))
}
