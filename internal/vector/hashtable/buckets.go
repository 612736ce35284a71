package hashtable

import (
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// buckets is a large join table for keys that fit a word. Mixing a word loses nothing, so keys are equal
// if their hashes are. There is about a bucket for each row, and its entries lie side by side.
//
// It is built without atomic writes and with few cache misses. The rows are first moved to parts by their
// hash, and each part is then sorted into its buckets by one worker, in its cache.
type buckets struct {
	digits []digit // nil for one column that is its own word, and in which NULL matches nothing
	// tags has a Bloom filter for each bucket. They lie apart from the rest, so that more of them stay in the cache.
	tags     []uint16
	starts   []int32 // the first entry of each bucket, or Missing
	entries  []entry
	partBits int
	perPart  uint64 // buckets
}

// entry is a distinct key. It takes 12 bytes.
type entry struct {
	low, high uint32 // the halves of its hash
	row       uint32 // its first row, with lastInBucket
}

const lastInBucket = 1 << 31

func (e *entry) hash() uint64 { return uint64(e.high)<<32 | uint64(e.low) }

// bucketsFor returns an empty table if the keys fit a word, and are too sparse for an array. Digits spell them, if any do.
func bucketsFor(keys []*vector.Vector, nullSafe []bool, digits []digit) *buckets {
	if l := keys[0].Layout; len(keys) == 1 && !nullSafe[0] && vector.Int32 <= l && l <= vector.Float64 && l != vector.Int128 {
		return &buckets{}
	}
	if digits == nil {
		return nil
	}
	if words, _ := countWords(digits); new(packed).isDense(words, keys[0].Len) {
		return nil
	}
	return &buckets{digits: digits}
}

func (t *buckets) size() int64 { return int64(2*cap(t.tags) + 4*cap(t.starts) + 12*cap(t.entries)) }

func (t *buckets) recycle() {
	recycle.Put(&t.tags)
	recycle.Put(&t.starts)
	recycle.Put(&t.entries)
}

// hashAll puts the hash of each flat key in p.hashes, and returns the rows that can match.
func (t *buckets) hashAll(p *Probe, keys []*vector.Vector, nullSafe []bool) []int32 {
	if t.digits == nil {
		p.prepare(keys[0].Len)
		kernel.Hash(keys, p.hashes)
	} else {
		if speller := (packed{digits: t.digits}); !speller.spell(p, keys) {
			speller.markOutside(p, keys)
		}
	}
	// A hash is mixed again too, since the keys of a shuffle's partition agree on part of theirs.
	for i, word := range p.hashes {
		p.hashes[i] = kernel.Mix(word)
	}
	rows := p.pending[:copy(p.pending, vector.Sequence(keys[0].Len))]
	for k, key := range keys {
		if !nullSafe[k] {
			rows = kernel.DropNulls(key, rows)
		}
	}
	return rows
}

func (t *buckets) partOf(hash uint64) uint64 { return hash >> 1 >> (63 - t.partBits) }

// withinPart returns the bucket of a hash among those of its part.
func (t *buckets) withinPart(hash uint64) uint64 { return hash << t.partBits >> 32 * t.perPart >> 32 }

func tagOf(hash uint64) uint16 { return 1<<(hash%16) | 1<<(hash>>4%16) | 1<<(hash>>8%16) }

// build fills the table, and returns the next row with the same key for each, or nil if the keys are unique.
func (t *buckets) build(c crew, keys []*vector.Vector, nullSafe []bool) (next []int32, err error) {
	const partRows, mostPartBits = 8 << 10, 9
	n := keys[0].Len
	for t.partBits < mostPartBits && partRows<<t.partBits < n {
		t.partBits++
	}
	t.perPart = uint64(n>>t.partBits + 1)
	count := int(t.perPart << t.partBits)
	t.tags, t.starts, t.entries = recycle.Get[uint16](count), recycle.Get[int32](count), recycle.Get[entry](n)
	ends, err := t.moveToParts(c, keys, nullSafe)
	if err != nil {
		return nil, err
	}
	var repeats atomic.Bool
	links := sync.OnceValue(func() []int32 {
		repeats.Store(true)
		return make([]int32, n)
	})
	sorters := sync.Pool{New: func() any { return new(partSorter) }}
	if err := c.each(len(ends)-1, func(part int) {
		s := sorters.Get().(*partSorter)
		defer sorters.Put(s)
		s.sort(t, part, ends[part], ends[part+1], links)
	}); err != nil || !repeats.Load() {
		return nil, err
	}
	next = links()
	return next, c.eachRun(n, func(_ *Probe, from, to int) {
		for i := from; i < to; i++ {
			next[i]--
		}
	})
}

// moveToParts writes an entry for each row that can match, in the order of the rows within each part.
// It returns where each part starts, and then where the last ends.
func (t *buckets) moveToParts(c crew, keys []*vector.Vector, nullSafe []bool) (starts []uint32, err error) {
	parts := 1 << t.partBits
	places := make([]uint32, parts*(keys[0].Len/stretch+1)) // by stretch of rows, and then by part
	eachRow := func(f func(places []uint32, hashes []uint64, rows []int32, first uint32)) error {
		return c.eachRun(keys[0].Len, func(p *Probe, from, to int) {
			var run vector.Batch
			run.View(&vector.Batch{Cols: keys}, from, to)
			rows := t.hashAll(p, run.Cols, nullSafe)
			f(places[from/stretch*parts:][:parts], p.hashes, rows, uint32(from))
		})
	}
	if err := eachRow(func(counts []uint32, hashes []uint64, rows []int32, _ uint32) {
		for _, i := range rows {
			counts[t.partOf(hashes[i])]++
		}
	}); err != nil {
		return nil, err
	}
	starts = make([]uint32, parts+1)
	for part := range parts {
		end := starts[part]
		for at := part; at < len(places); at += parts {
			places[at], end = end, end+places[at]
		}
		starts[part+1] = end
	}
	return starts, eachRow(func(places []uint32, hashes []uint64, rows []int32, first uint32) {
		for _, i := range rows {
			place := &places[t.partOf(hashes[i])]
			t.entries[*place] = entry{uint32(hashes[i]), uint32(hashes[i] >> 32), first + uint32(i)}
			*place++
		}
	})
}

// partSorter is one worker's scratch space for sorting parts.
type partSorter struct {
	rows []entry
	ends []uint32
}

// sort orders the entries of a part by bucket, and leaves one for each key. Links returns the list
// in which it writes, for the rows that it leaves out, their next row plus one.
func (s *partSorter) sort(t *buckets, part int, from, to uint32, links func() []int32) {
	first, entries := uint64(part)*t.perPart, t.entries
	tags, starts := t.tags[first:][:t.perPart], t.starts[first:][:t.perPart]
	s.rows, s.ends = append(s.rows[:0], entries[from:to]...), vector.Resize(s.ends, len(tags))
	clear(tags)
	clear(s.ends)
	for i := range s.rows {
		s.ends[t.withinPart(s.rows[i].hash())]++
	}
	for b, count := range s.ends {
		starts[b], s.ends[b] = int32(from)|int32(-kernel.Bit(count == 0)), from
		from += count
	}
	var next []int32
	for i := len(s.rows) - 1; i >= 0; i-- {
		e := s.rows[i]
		b, tag := t.withinPart(e.hash()), tagOf(e.hash())
		at := s.ends[b]
		if tags[b]&tag == tag {
			for at = uint32(starts[b]); at < s.ends[b] && entries[at].hash() != e.hash(); {
				at++
			}
		}
		if at == s.ends[b] {
			s.ends[b]++
			tags[b] |= tag
		} else {
			if next == nil {
				next = links()
			}
			next[e.row] = int32(entries[at].row) + 1
		}
		entries[at] = e
	}
	for b, end := range s.ends {
		if tags[b] != 0 {
			entries[end-1].row |= lastInBucket
		}
	}
}

// find returns the rows of flat keys that have a match, and puts the first match of each in p.matches.
// Its loops have no branches, so that their cache misses overlap.
func (t *buckets) find(p *Probe, keys []*vector.Vector, nullSafe []bool) []int32 {
	rows := t.hashAll(p, keys, nullSafe)
	hashes, at, found := p.hashes, p.at, p.found
	for _, i := range rows {
		at[i] = int32(t.partOf(hashes[i])*t.perPart + t.withinPart(hashes[i]))
	}
	asked := len(rows)
	if !p.mostlyFound {
		for _, i := range rows {
			found[i] = int32(t.tags[at[i]])
		}
		n := 0
		for _, i := range rows {
			tag := tagOf(hashes[i])
			rows[n] = i
			n += kernel.Bit(uint16(found[i])&tag == tag)
		}
		rows = rows[:n]
	}
	for _, i := range rows {
		at[i] = t.starts[at[i]]
	}
	n := 0
	for _, i := range rows {
		rows[n] = i
		n += kernel.Bit(at[i] != Missing)
	}
	rows = rows[:n]
	for _, i := range rows { // This only loads the entries.
		found[i] = int32(t.entries[at[i]].row)
	}
	for pending := rows; len(pending) > 0; pending = p.fresh[:n] {
		n = 0
		for _, i := range pending {
			e := &t.entries[at[i]]
			differs := kernel.Bit(e.hash() != hashes[i])
			found[i] = int32(e.row&^lastInBucket) | int32(-differs)
			at[i]++
			p.fresh[n] = i
			n += differs &^ int(e.row>>31)
		}
	}
	n = 0
	for _, i := range rows {
		p.rows[n], p.matches[n] = i, found[i]
		n += kernel.Bit(found[i] != Missing)
	}
	p.mostlyFound = 4*n > 3*asked
	return p.rows[:n]
}
