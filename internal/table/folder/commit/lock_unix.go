//go:build unix

package commit

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gosql-engine/gosql/internal/storage/local"
)

func tryLock(file *os.File) (bool, error) {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
		return false, nil
	}
	return err == nil, err
}

func unlock(disk sandbox.Root, file *os.File) error {
	return errors.Join(disk.Remove(file.Name()), file.Close())
}

// syncFolder makes the names in a folder outlast a power cut.
func syncFolder(root *os.Root, name string) error {
	folder, err := root.Open(name)
	if err != nil {
		return err
	}
	if err = folder.Sync(); errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // some file systems have no such step
	}
	return errors.Join(err, folder.Close())
}
