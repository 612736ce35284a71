//go:build linux || darwin

package spill

import "golang.org/x/sys/unix"

// freeSpace returns the bytes that the user may still write to a folder's disk, if its file system tells.
func freeSpace(folder string) (bytes int64, known bool) {
	var disk unix.Statfs_t
	if unix.Statfs(folder, &disk) != nil || disk.Blocks == 0 {
		return 0, false
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), true
}
