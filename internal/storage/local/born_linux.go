package local

import "golang.org/x/sys/unix"

// Born returns when the file was made, in nanoseconds from 1970, or 0 if that is not known.
// Linux gives the identity of a deleted file to the next one, and this tells the two apart.
func (o *object) Born() int64 {
	var found unix.Statx_t
	err := unix.Statx(int(o.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &found)
	if err != nil || found.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return found.Btime.Sec*1e9 + int64(found.Btime.Nsec)
}
