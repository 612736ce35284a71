//go:build unix

package main

import (
	"syscall"
	"time"
)

// cpuTime returns the processor time that all threads of the process have used, or 0 if it is unknown.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
