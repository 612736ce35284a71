package lineage

import (
	"sync"

	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/rdd/internal/codec"
)

// cache keeps encoded partitions, so that a function which changes an element cannot change the next action's.
type cache[T any] struct {
	codec codec.Codec[T]
	*cachedBlocks
}

// cachedBlocks is the content of a cache. The collector frees what is dropped from it, once no task is reading that.
type cachedBlocks struct {
	mu          sync.Mutex
	store       *spill.BlockStore // nil once dropped
	partitions  map[int][]*spill.Block
	rows, bytes int64
}

func (s *cachedBlocks) drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store, s.partitions = nil, nil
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
	store := spill.NewBlockStore(d.engine.Runtime().Memory, spill.DirOf(d.engine.Settings().Current()), encoded)
	c, name := &cache[T]{elements, &cachedBlocks{store: store, partitions: map[int][]*spill.Block{}}}, d.name+" "+d.detail()
	freeWith(c, d.engine, c.drop)
	trace.Watch(&d.engine.Events().Caches, c.cachedBlocks, func(s *cachedBlocks) (trace.Cache, bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return trace.Cache{Name: name, Rows: s.rows, Bytes: s.bytes}, len(s.partitions) > 0
	})
	d.cache.Store(c)
	return nil
}

func (c *cache[T]) each(t *Task, partition int, source compute[T], emit func(T) error) error {
	c.mu.Lock()
	store := c.store
	blocks, found := c.partitions[partition]
	c.mu.Unlock()
	switch {
	case store == nil:
		return source(t, partition, emit)
	case !found:
		return c.fill(t, store, partition, source, emit)
	}
	for _, block := range blocks {
		b, err := block.Load()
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
func (c *cache[T]) fill(t *Task, store *spill.BlockStore, partition int, source compute[T], emit func(T) error) error {
	var blocks []*spill.Block
	var rows, bytes int64
	e := newEncoder(c.codec)
	flush := func() error {
		defer e.batch.Reset()
		if len(blocks) == 0 || blocks[len(blocks)-1].IsFull() {
			blocks = append(blocks, store.New())
		}
		rows, bytes = rows+int64(e.batch.Len), bytes+e.batch.Used()
		return blocks[len(blocks)-1].Add(e.batch)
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
		if _, found := c.partitions[partition]; !found && c.store != nil {
			c.partitions[partition], c.rows, c.bytes = blocks, c.rows+rows, c.bytes+bytes
		}
	})
	return nil
}
