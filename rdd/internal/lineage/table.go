package lineage

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/rdd/internal/codec"
	"github.com/gosql-engine/gosql/shuffle"
)

// pair is the underlying type of rdd.Pair.
type pair[K, V any] = struct {
	Key   K
	Value V
}

// Pair is satisfied by rdd.Pair, which this package cannot name.
type Pair[K, V any] interface{ ~pair[K, V] }

const (
	slack     = 64 << 10 // the least that a structure grows between two requests for memory
	fanOut    = 16       // the buckets that a table spills into
	maxSplits = 8        // how often a bucket is split again
)

// combining is how a step keeps one C for each key.
type combining[K comparable, C any] struct {
	keys[K]
	codec codec.Codec[pair[K, C]]
	fixed bool // all Cs have one size
	merge func(C, C) C
}

func planCombining[K comparable, C any](s *Step, given []Partitioner, merge func(C, C) C) (c *combining[K, C], err error) {
	c = &combining[K, C]{merge: merge}
	if c.keys, err = planKeys[K](s, given); err != nil {
		return nil, err
	}
	values, err := codec.For[C]()
	if err != nil {
		return nil, err
	}
	c.fixed = values.Flat()
	c.codec, err = codec.For[pair[K, C]]()
	return c, err
}

// table combines values by key within its share of memory. Beyond that it is
// emptied: on the map side into the shuffle, and otherwise into buckets that are combined one by one.
type table[K comparable, C any] struct {
	*combining[K, C]
	task    *Task
	index   map[K]int32
	entries []pair[K, C] // in the order first seen

	memory            *memory.Reservation
	estimate, allowed int

	out     *writer[pair[K, C]] // where it is emptied
	buckets *shuffle.Output     // what out writes to, unless that is the shuffle
	splits  int
	key     K // lends an address
}

func (c *combining[K, C]) newTable(t *Task) *table[K, C] {
	return &table[K, C]{combining: c, task: t, index: map[K]int32{}, memory: t.memory.Reserve("the values of one key")}
}

// slot returns the place of a key's value, which is good until grew is called.
func (t *table[K, C]) slot(key K) (value *C, fresh bool) {
	if i, ok := t.index[key]; ok {
		return &t.entries[i].Value, false
	}
	t.key = key
	if s, ok := any(&t.key).(*string); ok {
		*s = strings.Clone(*s) // or a word would keep its whole line alive
	}
	t.index[t.key], t.entries = int32(len(t.entries)), append(t.entries, pair[K, C]{Key: t.key})
	return &t.entries[len(t.entries)-1].Value, true
}

// size counts an entry twice, for its place in the index and for the room that both keep to grow.
func (t *table[K, C]) size(i int) int { return 2*t.codec.Size(&t.entries[i]) + 16 }

// grew follows each change to a slot, with a guess at the bytes that it added.
func (t *table[K, C]) grew(fresh bool, guess int) error {
	switch {
	case fresh:
		t.estimate += t.size(len(t.entries) - 1)
	case t.fixed:
		return nil
	default:
		t.estimate += guess
	}
	if t.estimate <= t.allowed {
		return nil
	}
	return t.reserve()
}

// reserve asks for a quarter more than the table holds, so that measuring costs a constant for each value.
func (t *table[K, C]) reserve() error {
	if !t.fixed {
		t.estimate = 0
		for i := range t.entries {
			t.estimate += t.size(i)
		}
	}
	switch t.allowed = t.estimate + t.estimate/4 + slack; {
	case t.memory.Fits(int64(t.allowed)) || t.estimate < slack:
		return nil
	case t.onMapSide():
	case len(t.entries) == 1 || t.splits == maxSplits:
		return t.memory.Need(int64(t.allowed))
	case t.out == nil:
		t.buckets = t.task.scratch(1, fanOut)
		t.out = newWriter(t.codec, t.buckets, 0)
	}
	return t.empty()
}

func (t *table[K, C]) onMapSide() bool { return t.out != nil && t.buckets == nil }

func (t *table[K, C]) empty() error {
	place := t.place
	if !t.onMapSide() {
		place = func(key *K) int { return t.hasher.Bucket(key, t.splits+1, fanOut) }
	}
	for i := range t.entries {
		if err := t.task.check(); err != nil {
			return err
		}
		if err := t.out.write(t.entries[i], place(&t.entries[i].Key)); err != nil {
			return err
		}
	}
	t.index, t.entries, t.estimate, t.allowed = map[K]int32{}, nil, 0, 0
	t.memory.Release()
	return nil
}

// merger returns what takes entries that were combined elsewhere.
func (t *table[K, C]) merger() func(pair[K, C]) error {
	var entry pair[K, C]
	return func(next pair[K, C]) error {
		value, fresh := t.slot(next.Key)
		if fresh {
			*value = next.Value
			return t.grew(true, 0)
		}
		if *value = t.merge(*value, next.Value); t.fixed {
			return nil
		}
		entry = next
		return t.grew(false, t.codec.Size(&entry))
	}
}

// drain gives each key once, and ends the table.
func (t *table[K, C]) drain(emit func(pair[K, C]) error) error {
	defer t.memory.Release()
	if t.buckets == nil {
		t.index = nil
		return emitAll(t.task, t.entries, emit)
	}
	defer t.buckets.Release()
	if err := t.empty(); err != nil {
		return err
	}
	err := t.out.end()
	t.out = nil
	for bucket := 0; bucket < fanOut && err == nil; bucket++ {
		part := t.newTable(t.task)
		part.splits = t.splits + 1
		if err = read(t.task, t.buckets, t.codec, partitionSpan(bucket), part.merger()); err == nil {
			err = part.drain(emit)
		}
	}
	return err
}
