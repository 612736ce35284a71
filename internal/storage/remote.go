package storage

import (
	"context"
	"fmt"
	"time"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/types"
)

// Each calls do for some items that each take a call or two of a path's storage:
// many at once if that is a [Remote], and otherwise in order.
func Each[T any](ctx context.Context, on Path, items []T, do func(context.Context, T) error) error {
	if on.IsRemote() {
		return parallel.Overlap(ctx, len(items), func(ctx context.Context, i int) error { return do(ctx, items[i]) })
	}
	for _, item := range items {
		if err := do(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

// CheckWritable refuses a [Remote] that has no way to hold a file back, such as the web.
func (p Path) CheckWritable() error {
	if _, uploads := p.Storage.(Uploader); uploads || p.HasFolders() || !p.IsRemote() {
		return nil
	}
	return types.Errorf("UNSUPPORTED_FEATURE", "%s can only be read; write to a local folder, to s3:// or to hdfs://", p)
}

// CheckNoFileAbove refuses the place for a new folder if it lies below a file. Only a storage without real
// folders would make one there, and some of those can then no longer read the file.
func (p Path) CheckNoFileAbove(ctx context.Context) error {
	if p.HasFolders() {
		return nil
	}
	var above []Path
	for at := p.Parent(); !at.IsTop(); at = at.Parent() {
		above = append(above, at)
	}
	return Each(ctx, p, above, func(ctx context.Context, at Path) error {
		// It may lie above the prefix that is allowed. An empty object may only mark a folder.
		if info, err := at.Stat(ctx); err == nil && info.Kind == File && info.Size > 0 {
			return fmt.Errorf("%s is a file, so no folder can lie below it", at)
		}
		return nil
	})
}

// Linger returns a context for what should be finished or undone even after ctx has ended.
// A [Remote] may not answer, so there it lasts only a few seconds longer.
func (p Path) Linger(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 3 * time.Second
	if p.IsRemote() {
		return parallel.Outlast(ctx, grace)
	}
	return context.WithCancel(context.WithoutCancel(ctx))
}
