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

	mu     sync.Mutex
	staged int
}

// Options are for a folder that something else is in charge of.
type Options struct {
	// MustExist makes Hold fail with fs.ErrNotExist rather than make the folder.
	MustExist bool
	// Dispose, if set, takes the files that a commit has removed out of the folder, in place of deleting them.
	// Some may be gone already.
	Dispose func(ctx context.Context, files []storage.Path) error
}

// Hold waits for other writes to a folder, and tidies up after one that did not finish.
func Hold(ctx context.Context, path storage.Path, options Options) (*Folder, error) {
	_, missing := path.Stat(ctx)
	_, noLock := path.Join(lockName).Lstat(ctx)
	lock, err := storage.Await(ctx, func() (storage.Lock, error) {
		if options.MustExist {
			return TryLock(ctx, path)
		}
		if err := path.MakeFolders(ctx); err != nil {
			return nil, err
		}
		lock, err := TryLock(ctx, path)
		if errors.Is(err, fs.ErrNotExist) && !isInTheWay(ctx, path) { // A failed write removes the folder that it made.
			return nil, storage.ErrLocked
		}
		return lock, err
	})
	if err != nil {
		return nil, err
	}
	f := &Folder{path: path, options: options, lock: lock}
	f.Existed = options.MustExist || missing == nil && noLock != nil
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

// TryLock takes the lock that a write holds on its folder.
func TryLock(ctx context.Context, folder storage.Path) (storage.Lock, error) {
	return folder.Join(lockName).TryLock(ctx)
}

// isInTheWay reports whether something that is no folder has a name, such as a broken link.
func isInTheWay(ctx context.Context, path storage.Path) bool {
	info, err := path.Lstat(ctx)
	return err == nil && info.Kind != storage.Folder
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
	if r != nil {
		defer fenceReaders(ctx, f.path).Release()
	}
	if err := f.settle(ctx, r, nil); err != nil {
		return err
	}
	return f.path.Join(stagingName).DeleteAll(ctx)
}

// Release undoes what was not committed, and lets the next write begin. What it cannot tidy, that write will.
func (f *Folder) Release(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	_ = f.recover(ctx)
	_ = f.lock.Release()
	if !f.Existed {
		_ = f.path.Delete(ctx) // It fails unless the folder is empty.
	}
}
