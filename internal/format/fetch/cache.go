package fetch

import (
	"container/list"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

// keepIdle is how long fetched bytes wait for another query.
const keepIdle = time.Minute

// extentBytes is about what describes an extent and its file.
const extentBytes = 512

// cache keeps what has been fetched for later queries, as a pool's [memory.Spare]. A source names its
// storage, with the rights to it, and its version, so nobody gets bytes that a request would not give.
// It is safe for many goroutines.
type cache struct {
	bytes atomic.Int64

	mu     sync.Mutex
	files  map[Source][]*extent // in order, and without overlaps
	recent list.List            // of *extent, the latest to be used first
	idle   *time.Timer
}

// extent is bytes of a file, which never change.
type extent struct {
	span
	source Source
	data   []byte
	place  *list.Element
}

func newCache() *cache {
	c := &cache{files: map[Source][]*extent{}}
	c.idle = time.AfterFunc(keepIdle, func() { c.Trim(0) })
	return c
}

// overlapping returns the places among a file's extents of those that have bytes of a span.
func overlapping(extents []*extent, s span) (from, to int) {
	from = sort.Search(len(extents), func(i int) bool { return extents[i].end > s.start })
	to = sort.Search(len(extents), func(i int) bool { return extents[i].start >= s.end })
	return from, to
}

// read copies what it has of a span into data, and returns the least span that holds the rest.
func (c *cache) read(source Source, s span, data []byte) (missing span) {
	c.mu.Lock()
	from, to := overlapping(c.files[source], s)
	found := slices.Clone(c.files[source][from:to])
	for _, e := range found {
		c.recent.MoveToFront(e.place)
		c.idle.Reset(keepIdle)
	}
	c.mu.Unlock()

	missing = s
	for ; len(found) > 0 && found[0].start <= missing.start; found = found[1:] {
		missing.start += int64(copy(data[missing.start-s.start:], found[0].data[missing.start-found[0].start:]))
	}
	for _, e := range slices.Backward(found) {
		if e.end < missing.end {
			break
		}
		copy(data[e.start-s.start:missing.end-s.start], e.data)
		missing.end = e.start
	}
	return missing
}

// add keeps a copy of a span in place of the extents that lie within it, unless another reaches into it.
// It then drops the oldest, down to so many bytes.
func (c *cache) add(source Source, s span, data []byte, most int64) {
	if s.size()+extentBytes > most {
		return
	}
	added := &extent{span: s, source: source, data: slices.Clone(data)}
	c.mu.Lock()
	defer c.mu.Unlock()
	from, to := overlapping(c.files[source], s)
	within := slices.Clone(c.files[source][from:to])
	if len(within) > 0 && (within[0].start < s.start || within[len(within)-1].end > s.end) {
		return
	}
	for _, e := range within {
		c.remove(e)
	}
	added.place = c.recent.PushFront(added)
	c.files[source] = slices.Insert(c.files[source], from, added)
	c.bytes.Add(s.size() + extentBytes)
	c.idle.Reset(keepIdle)
	c.trim(most)
}

func (c *cache) remove(e *extent) {
	from, to := overlapping(c.files[e.source], e.span)
	if c.files[e.source] = slices.Delete(c.files[e.source], from, to); len(c.files[e.source]) == 0 {
		delete(c.files, e.source)
	}
	c.recent.Remove(e.place)
	c.bytes.Add(-e.size() - extentBytes)
}

// Trim implements [memory.Spare].
func (c *cache) Trim(most int64) {
	if c.bytes.Load() <= most {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trim(most)
}

func (c *cache) trim(most int64) {
	for c.bytes.Load() > most && c.recent.Len() > 0 {
		c.remove(c.recent.Back().Value.(*extent))
	}
}
