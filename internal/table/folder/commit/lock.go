package commit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gosql-engine/gosql/internal/storage/local"
)

// lock makes the folder if need be, and waits until no other write holds it.
// The system releases the lock of a process that dies.
func lock(ctx context.Context, disk sandbox.Root, folder string) (*os.File, error) {
	path := filepath.Join(folder, lockName)
	for {
		if err := disk.MkdirAll(folder); err != nil {
			return nil, err
		}
		file, err := disk.OpenFile(path, os.O_CREATE|os.O_RDWR)
		if err == nil {
			var held bool
			if held, err = tryLock(file); held && isAt(disk, file, path) {
				return file, nil
			}
			err = errors.Join(err, file.Close())
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a failed write removes the folder that it made
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// isAt reports whether file still has its name, which its last holder removes.
func isAt(disk sandbox.Root, file *os.File, path string) bool {
	opened, err1 := file.Stat()
	named, err2 := disk.Stat(path)
	return err1 == nil && err2 == nil && os.SameFile(opened, named)
}
