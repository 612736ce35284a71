package commit

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"sync"
	"syscall"
)

// machine is the same for processes that know each other by the same numbers, and tells nothing else of them.
var machine = sync.OnceValue(func() string {
	// What cannot be read is left out. Only Linux has the last two, which tell containers apart.
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	sum := sha256.Sum256([]byte(host + string(boot) + namespace))
	return hex.EncodeToString(sum[:8])
})

// ownTokens has the token of each claim that this process still stands by.
var ownTokens sync.Map

// hasEnded reports whether a claimant is known to be gone, which saves waiting for its pulse to fail.
func (c claimant) hasEnded() bool {
	if c.machine != machine() {
		return false
	}
	if c.process == os.Getpid() {
		_, isLive := ownTokens.Load(c.token)
		return !isLive
	}
	process, err := os.FindProcess(c.process)
	if err != nil {
		return false
	}
	defer process.Release()                                                //nolint:errcheck // It only frees a handle.
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone) // The signal 0 is never delivered.
}
