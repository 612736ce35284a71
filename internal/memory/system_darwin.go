package memory

import "golang.org/x/sys/unix"

func systemMemory() int64 {
	total, _ := unix.SysctlUint64("hw.memsize") // 0, for unknown, if it fails
	return int64(total)
}
