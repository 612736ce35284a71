package lineage

import (
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/rdd/internal/codec"
	"github.com/gosql-engine/gosql/shuffle"
)

// cache keeps encoded partitions, so that a function which changes an element cannot change the next action's.
type cache[T any] struct {
	codec codec.Codec[T]
	*shelved
}

// shelved is the content of a cache. The collector frees what is dropped from it, once no task is reading that.
type shelved struct {
	mu          sync.Mutex
	shelf       *shuffle.Shelf // nil once dropped
	partitions  map[int][]*shuffle.Kept
	rows, bytes int64
}

func (s *shelved) drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shelf, s.partitions = nil, nil
}

// SetCached says whether later actions keep the partitions that they compute.
func (d *Dataset[T]) SetCached(cached bool) {
	d.planning.Lock()
	defer d.planning.Unlock()
	if d.cached.Store(cached); !cached {
		if c := d.cache.Swap(nil); c != nil {
			c.drop()
		}
	}
}

// openCache makes the cache if one is wanted. The caller holds d.planning.
func (d *Dataset[T]) openCache() error {
	if !d.cached.Load() || d.cache.Load() != nil {
		return nil
	}
	elements, err := codec.For[T]()
	if err != nil {
		return err
	}
	shelf := shuffle.NewShelf(d.engine.Runtime().Memory, conf.LocalDir.Get(d.engine.Settings().Current()), encoded)
	c, name := &cache[T]{elements, &shelved{shelf: shelf, partitions: map[int][]*shuffle.Kept{}}}, d.name+" "+d.detail()
	freeWith(c, d.engine, c.drop)
	trace.Watch(&d.engine.Events().Caches, c.shelved, func(s *shelved) (trace.Cache, bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return trace.Cache{Name: name, Rows: s.rows, Bytes: s.bytes}, len(s.partitions) > 0
	})
	d.cache.Store(c)
	return nil
}

func (c *cache[T]) each(t *Task, partition int, source compute[T], emit func(T) error) error {
	c.mu.Lock()
	shelf := c.shelf
	runs, found := c.partitions[partition]
	c.mu.Unlock()
	switch {
	case shelf == nil:
		return source(t, partition, emit)
	case !found:
		return c.fill(t, shelf, partition, source, emit)
	}
	for _, run := range runs {
		b, err := run.Load()
		if err == nil {
			err = decode(t, c.codec, b, emit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fill keeps a partition as it passes. It counts only once the attempt has succeeded:
// a later attempt that read it would leave out what its steps added to accumulators.
func (c *cache[T]) fill(t *Task, shelf *shuffle.Shelf, partition int, source compute[T], emit func(T) error) error {
	var runs []*shuffle.Kept
	var rows, bytes int64
	e := newEncoder(c.codec)
	flush := func() error {
		defer e.batch.Reset()
		if len(runs) == 0 || runs[len(runs)-1].IsFull() {
			runs = append(runs, shelf.New())
		}
		rows, bytes = rows+int64(e.batch.Len), bytes+e.batch.Used()
		return runs[len(runs)-1].Add(e.batch)
	}
	if err := source(t, partition, func(value T) error {
		if e.add(value) {
			if err := flush(); err != nil {
				return err
			}
		}
		return emit(value)
	}); err != nil {
		return err
	}
	if err := flush(); err != nil {
		return err
	}
	t.onSuccess(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if _, found := c.partitions[partition]; !found && c.shelf != nil {
			c.partitions[partition], c.rows, c.bytes = runs, c.rows+rows, c.bytes+bytes
		}
	})
	return nil
}
