package local

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"

	"github.com/gosql-engine/gosql/internal/storage"
)

const onlyFolder = 0

// identity is unknown, since a listing here does not give it.
func identity(fs.FileInfo) string { return "" }

func isFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

func tryLock(file *os.File, mode storage.LockMode) error {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if mode == storage.Exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return storage.ErrLocked
	}
	return err
}

func (l fileLock) Release() error {
	err := l.file.Close()
	_ = l.disk.reach(l.name, files.Remove) // It fails if the next holder has the file open, who then removes it.
	return err
}

// TryLockFolder fails, since Windows cannot lock a folder.
func (Disk) TryLockFolder(context.Context, string, storage.LockMode) (storage.Lock, error) {
	return nil, errors.ErrUnsupported
}

// SyncFolder does nothing, since Windows cannot sync a folder.
func (Disk) SyncFolder(context.Context, string) error { return nil }
