package commit

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"sync"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Folder is a folder that no other write has until [Folder.Release]. Only Stage is safe for many goroutines.
type Folder struct {
	// Existed reports whether the folder was there before, and was not only the remains of a write that was killed.
	Existed bool

	path    storage.Path
	options Options
	lock    storage.Lock
	failure error // set once a commit has failed

	mu     sync.Mutex
	staged int
}

// Options are for a folder that something else is in charge of.
type Options struct {
	// MustExist makes Hold fail with fs.ErrNotExist rather than make the folder.
	MustExist bool
	// IsDraft means that nobody reads the folder yet, and that it is thrown away after any failure.
	IsDraft bool
	// Dispose, if set, takes the files that a commit has removed out of the folder, in place of deleting them.
	// Some may be gone already.
	Dispose func(ctx context.Context, files []storage.Path) error
}

// Hold waits for other writes to a folder, and tidies up after one that did not finish.
func Hold(ctx context.Context, path storage.Path, options Options) (*Folder, error) {
	f := &Folder{path: path, options: options, Existed: options.MustExist}
	var err error
	if options.MustExist {
		f.lock, err = path.Join(lockName).Lock(ctx)
	} else {
		err = f.makeAndLock(ctx)
	}
	if err != nil {
		return nil, err
	}
	err = f.recover(ctx)
	if err == nil && !f.Existed {
		f.Existed, err = f.hasContent(ctx)
	}
	if err != nil {
		f.Release(ctx)
		return nil, err
	}
	return f, nil
}

// makeAndLock sets Existed if the folder is there and no write has left its lock in it.
func (f *Folder) makeAndLock(ctx context.Context) error {
	isThere, err := f.path.Exists(ctx)
	if err != nil {
		return err
	}
	hasLock, err := f.path.Join(lockName).Exists(ctx)
	if err != nil {
		return err
	}
	f.Existed = isThere && !hasLock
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

func (f *Folder) hasContent(ctx context.Context) (bool, error) {
	for entry, err := range f.path.List(ctx) {
		if err != nil || !IsOwn(entry.Name) {
			return err == nil, err
		}
	}
	return false, nil
}

// Staged is a file that is being written, and that readers do not see.
type Staged struct {
	storage.Writer
	path storage.Path
}

// Stage starts a new file. It must be finished before a commit adds it.
func (f *Folder) Stage(ctx context.Context) (Staged, error) {
	path, err := f.nextStaged(ctx)
	if err != nil {
		return Staged{}, err
	}
	w, err := path.Create(ctx, storage.Usual)
	return Staged{w, path}, err
}

// nextStaged returns a free name in the staging folder, which it makes if need be.
func (f *Folder) nextStaged(ctx context.Context) (storage.Path, error) {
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
func (f *Folder) recover(ctx context.Context) error {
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

// Release undoes what was not committed, and lets the next write begin. What it cannot tidy, that write will.
func (f *Folder) Release(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	_ = f.recover(ctx)
	_ = f.lock.Release()
	if f.Existed {
		return
	}
	if info, err := f.path.Lstat(ctx); err == nil && info.Kind == storage.Folder {
		_ = f.path.Delete(ctx) // It fails unless the folder is empty.
	}
}
