package local

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"sync"
	"syscall"
)

// Process names a process to those on other machines too.
type Process struct {
	// Machine is the same for processes that know each other by the same numbers, and tells nothing else of them.
	Machine string
	ID      int
}

// ThisProcess returns the process that calls it.
var ThisProcess = sync.OnceValue(func() Process {
	// What cannot be read is left out. Only Linux has the last two, which tell containers apart.
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	sum := sha256.Sum256([]byte(host + string(boot) + namespace))
	return Process{hex.EncodeToString(sum[:8]), os.Getpid()}
})

// HasEnded reports whether a process is known to be gone, which one on another machine never is.
func (p Process) HasEnded() bool {
	if p.Machine != ThisProcess().Machine {
		return false
	}
	process, err := os.FindProcess(p.ID)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // It only frees a handle.

	err = process.Signal(syscall.Signal(0)) // The signal 0 is never delivered.
	return errors.Is(err, os.ErrProcessDone)
}
