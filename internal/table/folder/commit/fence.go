package commit

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
)

// A fence keeps commits and listings of one folder apart, so that a reader gets its turn beside busy writers.
// Readers share a lock on the folder, and a commit takes it alone. Ahead of that the commit locks a gate, at which
// new readers wait, so that busy readers cannot starve it either.
//
// Nobody waits for long, since the other side may have been stopped. So a fence only saves work:
// a reader that does not get one must compare two listings.

// How long a commit waits for the listings that are under way, usually and after [AskForTime].
const commitPatience, longPatience = 2 * time.Second, 5 * time.Minute

// Top returns the folder that holds a run of key=value folders, or else the folder itself. Its fence serves all of them.
func Top(folder storage.Path) storage.Path {
	for strings.Contains(folder.Base(), "=") {
		folder = folder.Parent()
	}
	return folder
}

// Fence is the locks that have been taken.
type Fence []storage.Lock

// Release lets the other side go on.
func (f Fence) Release() {
	for _, lock := range f {
		_ = lock.Release() // A lock file that stays behind locks nothing.
	}
}

// FenceCommits keeps commits out of some [Top] folders, and reports whether it got all of them within its patience.
func FenceCommits(ctx context.Context, tops []storage.Path, patience time.Duration) (fence Fence, whole bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, top := range tops {
		lock, err := storage.Await(ctx, func() (storage.Lock, error) {
			if waiting, _ := top.Join(gateName).IsLocked(ctx); waiting {
				return nil, storage.ErrLocked
			}
			lock, err := top.TryLockFolder(ctx, storage.Shared)
			if errors.Is(err, errors.ErrUnsupported) {
				return top.Join(gateName).TryLock(ctx)
			}
			return lock, err
		})
		if err == nil {
			fence = append(fence, lock)
		}
	}
	return fence, len(fence) == len(tops)
}

// AskForTime has the commits of some [Top] folders wait much longer, for a reader whose listing one has overtaken.
// On a remote storage it claims the next turn, so that no write begins.
func AskForTime(ctx context.Context, tops []storage.Path) (fence Fence) {
	for _, top := range tops {
		if top.IsRemote() {
			fence = append(fence, claimForReader(ctx, top))
			continue
		}
		if lock, err := top.Join(slowName).TryLock(ctx); err == nil { // Otherwise another reader has asked, or we may not.
			fence = append(fence, lock)
		}
	}
	return fence
}

// patienceAt returns how long a commit should wait. It removes the request of a reader that has died.
func patienceAt(ctx context.Context, top storage.Path) time.Duration {
	request := top.Join(slowName)
	if isThere, _ := request.Exists(ctx); !isThere {
		return commitPatience
	}
	lock, err := request.TryLock(ctx)
	if errors.Is(err, storage.ErrLocked) {
		return longPatience
	}
	if err == nil {
		Fence{lock}.Release()
	}
	return commitPatience
}

// fenceReaders keeps new listings out of a folder, and waits a while for those under way.
func fenceReaders(ctx context.Context, folder storage.Path) (fence Fence) {
	top := Top(folder)
	ctx, cancel := context.WithTimeout(ctx, patienceAt(ctx, top))
	defer cancel()
	if gate, err := top.Join(gateName).Lock(ctx); err == nil {
		fence = append(fence, gate)
	}
	lock, err := storage.Await(ctx, func() (storage.Lock, error) { return top.TryLockFolder(ctx, storage.Exclusive) })
	if err == nil {
		fence = append(fence, lock)
	}
	return fence
}
