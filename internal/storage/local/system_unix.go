//go:build unix

package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gosql-engine/gosql/internal/storage"
)

// onlyFolder keeps the opening of a pipe from blocking.
const onlyFolder = unix.O_DIRECTORY

func identity(info fs.FileInfo) string {
	return strconv.FormatUint(info.Sys().(*syscall.Stat_t).Ino, 36)
}

func isFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func tryLock(file *os.File, mode storage.LockMode) error {
	how := unix.LOCK_SH
	if mode == storage.Exclusive {
		how = unix.LOCK_EX
	}
	err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
		return storage.ErrLocked
	}
	return err
}

func (l fileLock) Release() error {
	return errors.Join(storage.UnlessMissing(l.disk.reach(l.name, files.Remove)), l.file.Close())
}

type folderLock struct{ folder *os.File }

func (l folderLock) Release() error { return l.folder.Close() }

func (d Disk) TryLockFolder(_ context.Context, name string, mode storage.LockMode) (storage.Lock, error) {
	folder, err := d.open(name, os.O_RDONLY|onlyFolder, 0)
	if err != nil {
		return nil, err
	}
	if err := tryLock(folder, mode); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folderLock{folder}, nil
}

func (d Disk) SyncFolder(_ context.Context, name string) error {
	folder, err := d.open(name, os.O_RDONLY|onlyFolder, 0)
	if err != nil {
		return err
	}
	err = folder.Sync()
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // Some file systems have no such step.
	}
	return classify(errors.Join(err, folder.Close()))
}
