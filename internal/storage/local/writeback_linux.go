package local

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk begin on what has been written, so that the sync at the end has little left to wait for.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // It is a hint, and the sync reports any fault.
}
