package commit

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"sync"

	"github.com/gosql-engine/gosql/internal/storage"
)

// locked is a folder that is held by a lock.
type locked struct {
	place
	existed bool
	lock    storage.Lock
	failure error // set once a commit has failed

	mu     sync.Mutex
	staged int
}

func holdByLock(ctx context.Context, at place) (*Folder, error) {
	f := &locked{place: at, existed: at.options.MustExist}
	var err error
	if f.options.MustExist {
		f.lock, err = f.path.Join(lockName).Lock(ctx)
	} else {
		err = f.makeAndLock(ctx)
	}
	if err != nil {
		return nil, err
	}
	err = f.recover(ctx)
	if err == nil && !f.existed {
		f.existed, err = f.hasContent(ctx)
	}
	if err != nil {
		f.Release(ctx)
		return nil, err
	}
	return &Folder{f.existed, f}, nil
}

// makeAndLock sets existed if the folder is there and no write has left its lock in it.
func (f *locked) makeAndLock(ctx context.Context) error {
	isThere, err := f.path.Exists(ctx)
	if err != nil {
		return err
	}
	hasLock, err := f.path.Join(lockName).Exists(ctx)
	if err != nil {
		return err
	}
	f.existed = isThere && !hasLock
	// A failed write removes the folder that it made. The error may have another cause, so the tries are counted.
	for range 100 {
		if err := f.path.MakeFolders(ctx); err != nil {
			return err
		}
		if f.lock, err = f.path.Join(lockName).Lock(ctx); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

// TryLock takes the lock that a write holds on its folder.
func TryLock(ctx context.Context, folder storage.Path) (storage.Lock, error) {
	return folder.Join(lockName).TryLock(ctx)
}

func (*locked) NewJob() string { return randomLetters(jobLength) }

func (f *locked) Stage(ctx context.Context, _ string) (Staged, error) {
	path, err := f.nextStaged(ctx)
	if err != nil {
		return Staged{}, err
	}
	w, err := path.Create(ctx, storage.Usual)
	return Staged{Writer: w, path: path, explain: func(err error) error { return err }}, err
}

// nextStaged returns a free name in the staging folder, which it makes if need be.
func (f *locked) nextStaged(ctx context.Context) (storage.Path, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	staging := f.path.Join(stagingName)
	if f.staged == 0 {
		if err := staging.MakeFolder(ctx); err != nil {
			return storage.Path{}, err
		}
	}
	f.staged++
	return staging.Join(strconv.Itoa(f.staged)), nil
}

// recover finishes or undoes a commit that was cut short, and deletes whatever is staged.
func (f *locked) recover(ctx context.Context) error {
	r, err := readRecord(ctx, f.path)
	if err != nil {
		return err
	}
	hasGate, _ := f.path.Join(gateName).Exists(ctx) // A kill may have left it, and releasing a fence removes it.
	if r != nil || hasGate {
		defer fenceReaders(ctx, f.path).Release()
	}
	if err := f.settle(ctx, r); err != nil {
		return err
	}
	return f.path.Join(stagingName).DeleteAll(ctx)
}

func (f *locked) Release(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	_ = f.recover(ctx)
	_ = f.lock.Release()
	if !f.existed {
		f.deleteIfEmpty(ctx)
	}
}
