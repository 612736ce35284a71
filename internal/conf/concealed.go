package conf

import (
	"crypto/sha256"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf/secret"
)

// Concealed remembers the values of settings that were used as secrets, by their hashes alone. A setting that we
// honour is never one, whatever its value. The zero value is empty, and safe for many goroutines.
type Concealed struct{ hashes sync.Map }

// Add remembers a setting's value.
func (c *Concealed) Add(key, value string) {
	if !IsDeclared(key) && secret.IsWorthHiding(value) {
		c.hashes.Store(sha256.Sum256([]byte(value)), true)
	}
}

// Has reports whether a setting has a value that was added, under any key.
func (c *Concealed) Has(key, value string) bool {
	_, ok := c.hashes.Load(sha256.Sum256([]byte(value)))
	return ok && !IsDeclared(key)
}

// Shown returns a setting's value without its secrets.
func (c *Concealed) Shown(key, value string) string {
	if c.Has(key, value) {
		return secret.Hidden
	}
	return secret.HideOption(key, value)
}
