package format

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/parallel"
)

// Gather returns f's results for 0 to n-1, which it computes in parallel. If calls fail, the error is that of the
// lowest, however the work was shared out. So a message names the same file and line at every run.
func Gather[T any](ctx context.Context, n int, f func(ctx context.Context, i int) (T, error)) ([]T, error) {
	return GatherAtOnce(ctx, n, 0, f)
}

// GatherFiles is Gather for a call on each file, which reads at most so many bytes of it.
func GatherFiles[T any](
	ctx context.Context, files []File, most int64, f func(ctx context.Context, i int) (T, error),
) ([]T, error) {
	if !slices.ContainsFunc(files, File.IsRemote) {
		return Gather(ctx, len(files), f)
	}
	var bytes int64
	for _, file := range files {
		bytes += min(file.Size, most)
	}
	return GatherAtOnce(ctx, len(files), AtOnce(ctx, bytes/int64(len(files))), f)
}

// What a call may read of a file, for [GatherFiles].
const (
	Metadata int64 = 256 << 10 // a footer, or the first lines
	Whole    int64 = math.MaxInt64
)

// AtOnce returns how many calls may be under way that each read so many bytes of a remote file. One that
// reads much fetches ahead by itself, and may hold much, so only small reads wait in large numbers.
func AtOnce(ctx context.Context, bytes int64) int {
	const together = 16 << 20
	return max(int(min(together/max(bytes, 1), parallel.MostRequests)), parallel.Workers(ctx))
}

// GatherAtOnce is Gather with so many calls under way, which wait for a server. With 0 it is Gather itself.
func GatherAtOnce[T any](
	ctx context.Context, n, atOnce int, f func(ctx context.Context, i int) (T, error),
) (_ []T, err error) {
	results, failures := make([]T, n), make([]error, n)
	var failedAt atomic.Int64
	failedAt.Store(int64(n))
	call := func(ctx context.Context, i int) error {
		if int64(i) > failedAt.Load() {
			return nil
		}
		if results[i], failures[i] = f(ctx, i); failures[i] != nil {
			failedAt.Store(int64(i))
		}
		return nil
	}
	if atOnce > 0 {
		err = parallel.Interleave(ctx, n, atOnce, call)
	} else {
		err = parallel.Each(ctx, n, call)
	}
	return results, cmp.Or(err, cmp.Or(failures...))
}
