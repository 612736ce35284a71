package spill

import "golang.org/x/sys/windows"

// freeSpace returns the bytes that the user may still write to a folder's disk, if its file system tells.
func freeSpace(folder string) (bytes int64, known bool) {
	name, err := windows.UTF16PtrFromString(folder + `\`) // A network path needs the last backslash.
	if err != nil {
		return 0, false
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(free), err == nil
}
