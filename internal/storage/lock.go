package storage

import (
	"context"
	"errors"
	"time"
)

func (p Path) TryLock(ctx context.Context) (Lock, error) {
	if locks, ok := p.Storage.(Locker); ok {
		return locks.TryLock(ctx, p.Name)
	}
	return nil, p.lacks("locks")
}

func (p Path) IsLocked(ctx context.Context) (bool, error) {
	if locks, ok := p.Storage.(Locker); ok {
		return locks.IsLocked(ctx, p.Name)
	}
	return false, p.lacks("locks")
}

func (p Path) TryLockFolder(ctx context.Context, mode LockMode) (Lock, error) {
	if locks, ok := p.Storage.(Locker); ok {
		return locks.TryLockFolder(ctx, p.Name, mode)
	}
	return nil, p.lacks("locks")
}

// Lock is TryLock that waits for as long as ctx lasts.
func (p Path) Lock(ctx context.Context) (Lock, error) {
	return Await(ctx, func() (Lock, error) { return p.TryLock(ctx) })
}

// Await calls try for as long as it returns [ErrLocked] and ctx lasts.
func Await(ctx context.Context, try func() (Lock, error)) (Lock, error) {
	// A busy writer frees its lock only for moments, so even a long wait looks often.
	const shortest, longest = 100 * time.Microsecond, 2 * time.Millisecond
	for pause := shortest; ; pause = min(2*pause, longest) {
		lock, err := try()
		if !errors.Is(err, ErrLocked) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}
