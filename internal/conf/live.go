package conf

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/types"
)

// static lists the settings that a running session cannot change.
var static = []string{
	MemoryLimit.Name, UIEnabled.Name, FilesRoot.Name, AllowedURLs.Name, "spark.master",
	"spark.sql.catalogImplementation", "spark.sql.extensions", "spark.sql.globalTempDatabase", WarehouseDir.Name,
}

// Live is the settings of a session, which SET changes. It is safe for many goroutines.
type Live struct {
	initial Settings
	mu      sync.Mutex // held while changing
	current atomic.Pointer[Settings]
}

// NewLive returns settings that start as, and can be reset to, initial.
func NewLive(initial Settings) *Live {
	l := &Live{initial: initial}
	l.current.Store(&initial)
	return l
}

// Initial returns the settings that the session started with.
func (l *Live) Initial() Settings { return l.initial }

// Current returns the settings as they are now.
func (l *Live) Current() Settings { return *l.current.Load() }

// Set changes one setting.
func (l *Live) Set(key, text string) error {
	if slices.Contains(static, key) {
		return types.Errorf("CANNOT_MODIFY_STATIC_CONFIG", "%s is fixed when the session starts", key)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	changed, err := l.Current().With(key, text)
	l.current.Store(&changed)
	return err
}

// Reset gives a setting the value that the session started with.
func (l *Live) Reset(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changed := l.Current().Without(key)
	if v, ok := l.initial.values[key]; ok {
		changed = changed.with(key, v)
	}
	l.current.Store(&changed)
}

// ResetAll resets every setting that SQL may change.
func (l *Live) ResetAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	changed := l.initial
	for key, v := range l.Current().values {
		if l.initial.CheckChangeBySQL(key) != nil {
			changed = changed.with(key, v)
		}
	}
	l.current.Store(&changed)
}
