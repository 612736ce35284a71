package local

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/gosql-engine/gosql/internal/storage"
)

// fileLock is a lock on a file that its holder removes.
type fileLock struct {
	disk Disk
	name string
	file *os.File
}

func (d Disk) TryLock(_ context.Context, name string) (storage.Lock, error) {
	file, err := d.open(name, os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, err
	}
	err = tryLock(file, storage.Exclusive)
	if err == nil && !d.isAt(file, name) {
		err = storage.ErrLocked
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return fileLock{d, name, file}, nil
}

// isAt reports whether file still has its name, which its last holder removes.
func (d Disk) isAt(file *os.File, name string) bool {
	opened, err := file.Stat()
	return err == nil && d.reach(name, func(in files, path string) error {
		named, err := in.Stat(path)
		if err == nil && !os.SameFile(opened, named) {
			return fs.ErrNotExist
		}
		return err
	}) == nil
}

func (d Disk) IsLocked(_ context.Context, name string) (bool, error) {
	file, err := d.open(name, os.O_RDONLY, 0)
	if err != nil {
		return false, storage.UnlessMissing(err)
	}
	err = tryLock(file, storage.Shared)
	if errors.Is(err, storage.ErrLocked) {
		return true, file.Close()
	}
	return false, errors.Join(err, file.Close())
}
