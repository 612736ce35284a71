package commit

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"

	"github.com/gosql-engine/gosql/internal/storage/local"
)

func tryLock(file *os.File) (bool, error) {
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

func unlock(disk sandbox.Root, file *os.File) error {
	err := file.Close()
	_ = disk.Remove(file.Name()) // fails if the next writer has the file open, who then removes it
	return err
}

// syncFolder does nothing, since Windows cannot sync a folder.
func syncFolder(*os.Root, string) error { return nil }
