package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
)

const (
	// linger is how long a copy outlasts its last use, since a statement opens a file several times.
	linger = time.Minute
	// mostIdle bounds the copies that nobody reads, each of which holds a descriptor.
	mostIdle = 256
)

// copyKey is one version of a file, as one login and one session's limits reach it.
type copyKey struct {
	resource
	identity string
	size     int64
}

func (r resource) keyOf(info storage.Info) copyKey { return copyKey{r, info.Identity, info.Size} }

// localCopy is a file that has been fetched whole.
type localCopy struct {
	*fetched
	key     copyKey
	readers int
	expiry  *time.Timer // set while it has no readers
}

// copyCache has the copies of a process. One that is gone is fetched again, so only speed depends on it.
type copyCache struct {
	mu    sync.Mutex
	byKey map[copyKey]*localCopy
	idle  []*localCopy // the oldest first
	// fetching has a channel for each copyKey that is being fetched, which is closed at the end.
	fetching sync.Map
}

var copies copyCache

// take returns a copy that stays until it is released, or nil.
func (c *copyCache) take(key copyKey) *localCopy {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hold(c.byKey[key])
}

// takeOrFetch is take that makes a missing copy, once for all who need it.
func (c *copyCache) takeOrFetch(ctx context.Context, key copyKey, fetch func() (*fetched, error)) (*localCopy, error) {
	done := make(chan struct{})
	for {
		other, isTaken := c.fetching.LoadOrStore(key, done)
		if !isTaken {
			break
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-other.(chan struct{}):
		}
	}
	defer close(done)
	defer c.fetching.Delete(key)
	if kept := c.take(key); kept != nil {
		return kept, nil
	}
	file, err := fetch()
	if err != nil {
		return nil, err
	}
	return c.add(key, file), nil
}

// add is take for a file that has just been fetched.
func (c *copyCache) add(key copyKey, file *fetched) *localCopy {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey == nil {
		c.byKey = map[copyKey]*localCopy{}
	}
	if c.byKey[key] == nil {
		c.byKey[key] = &localCopy{fetched: file, key: key}
	} else {
		file.file.Close()
	}
	return c.hold(c.byKey[key])
}

func (c *copyCache) hold(kept *localCopy) *localCopy {
	if kept != nil {
		c.wake(kept)
		kept.readers++
	}
	return kept
}

// wake takes a copy from among the idle ones, and reports whether it was one.
func (c *copyCache) wake(kept *localCopy) bool {
	at := slices.Index(c.idle, kept)
	if at >= 0 {
		c.idle = slices.Delete(c.idle, at, at+1)
		kept.expiry.Stop()
	}
	return at >= 0
}

func (c *copyCache) release(kept *localCopy) {
	c.mu.Lock()
	if kept.readers--; kept.readers == 0 {
		c.idle = append(c.idle, kept)
		kept.expiry = time.AfterFunc(linger, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.drop(kept)
		})
	}
	c.mu.Unlock()
	c.dropIdle(mostIdle)
}

// dropIdle deletes the oldest copies that nobody reads, until some are left. It reports whether it deleted any.
func (c *copyCache) dropIdle(left int) (dropped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.idle) > left {
		c.drop(c.idle[0])
		dropped = true
	}
	return dropped
}

// drop deletes a copy, if it is idle.
func (c *copyCache) drop(kept *localCopy) {
	if c.wake(kept) {
		delete(c.byKey, kept.key)
		kept.file.Close()
	}
}
