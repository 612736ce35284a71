package secret

import (
	"crypto/sha256"
	"sync"
)

// Set remembers values that were seen in a secret's place, by their hashes alone.
// The zero value is empty, and safe for many goroutines.
type Set struct{ hashes sync.Map }

// Add remembers a value.
func (s *Set) Add(value string) {
	if IsWorthHiding(value) {
		s.hashes.Store(sha256.Sum256([]byte(value)), true)
	}
}

// Has reports whether a value was added.
func (s *Set) Has(value string) bool {
	_, ok := s.hashes.Load(sha256.Sum256([]byte(value)))
	return ok
}

// HideSetting is [HideOption] that hides the set's values too, under any name.
func (s *Set) HideSetting(key, value string) string {
	if s.Has(value) {
		return Hidden
	}
	return HideOption(key, value)
}
