package storagetest

import (
	"context"

	"github.com/gosql-engine/gosql/internal/storage"
)

type lock struct {
	inner   storage.Lock
	storage *Storage
	file    string // as the disk names it; empty for a folder's lock
}

func (s *Storage) TryLock(ctx context.Context, name string) (storage.Lock, error) {
	return ask(ctx, s, "TryLock", name, func(ctx context.Context, name string) (storage.Lock, error) {
		inner, err := s.disk.TryLock(ctx, name)
		return s.hold(inner, name, err)
	})
}

func (s *Storage) TryLockFolder(ctx context.Context, name string, mode storage.LockMode) (storage.Lock, error) {
	return ask(ctx, s, "TryLockFolder", name, func(ctx context.Context, name string) (storage.Lock, error) {
		inner, err := s.disk.TryLockFolder(ctx, name, mode)
		return s.hold(inner, "", err)
	})
}

func (s *Storage) IsLocked(ctx context.Context, name string) (bool, error) {
	return ask(ctx, s, "IsLocked", name, s.disk.IsLocked)
}

func (s *Storage) hold(inner storage.Lock, file string, err error) (storage.Lock, error) {
	if err != nil {
		return nil, err
	}
	held := &lock{inner, s, file}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.locks[held] = true
	return held, nil
}

func (l *lock) Release() error {
	l.storage.mu.Lock()
	defer l.storage.mu.Unlock()
	if !l.storage.locks[l] {
		return ErrDied
	}
	delete(l.storage.locks, l)
	return l.inner.Release()
}

// Kill ends the locks as a kill does, which leaves their files behind, and fails all later calls.
func (s *Storage) Kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dead = true
	for held := range s.locks {
		_ = held.inner.Release() // A dead process reports nothing.
		if held.file != "" {
			_, _ = s.disk.Create(context.Background(), held.file, storage.Usual)
		}
	}
	clear(s.locks)
}
