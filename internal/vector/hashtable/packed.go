package hashtable

import (
	"math"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// packed is a table for keys of integer columns. It reads a key as one number,
// with a digit for each column. If there are few such numbers, they index an
// array; otherwise each lies in its slot, so that a lookup touches one cache line.
type packed struct {
	digits []digit // nil until the first batch
	// One of these is in use. They hold groups plus one, and 0 for none.
	direct []int32
	slots  []packedSlot
	hashed bool
	before int // how many groups it had before the last Reset, as it likely will again
}

type packedSlot struct {
	word  uint64
	group int32
}

// digit numbers the values from lo to hi from 1, and NULL as 0.
type digit struct{ lo, hi int64 }

func (d digit) base() uint64 { return uint64(d.hi-d.lo) + 2 }

// outside is the word of a key that no digit covers.
const outside = math.MaxUint64

func (t *packed) size() int64 { return int64(4*cap(t.direct) + 16*cap(t.slots)) }

func (t *packed) recycle() {
	recycle.Put(&t.direct)
	recycle.Put(&t.slots)
}

// covers reports whether the digits can spell every key, and otherwise returns the ranges that they need.
func (t *packed) covers(p *Probe, keys []*vector.Vector) (needed []digit, ok bool) {
	ok, p.needed = t.digits != nil, p.needed[:0]
	for k, key := range keys {
		lo, hi := kernel.BoundsOf(key)
		if t.digits != nil {
			lo, hi = min(lo, t.digits[k].lo), max(hi, t.digits[k].hi)
			ok = ok && t.digits[k] == digit{lo, hi}
		}
		if lo > hi { // All are NULL.
			lo, hi = 0, 0
		}
		p.needed = append(p.needed, digit{lo, hi})
	}
	return p.needed, ok
}

// widen empties the table and sets its digits to cover the needed ranges, for about
// so many groups. It reports false if such keys do not fit a word.
func (t *packed) widen(needed []digit, groups int) bool {
	if t.digits == nil {
		t.digits = append(t.digits, needed...)
	}
	// A range that grows grows by half again, so that keys in ascending order cost few rebuilds.
	words := uint64(1)
	for k, d := range needed {
		slack := int64(min(uint64(d.hi-d.lo)/2, 1<<60))
		if d.lo < t.digits[k].lo {
			d.lo = max(d.lo, math.MinInt64+slack) - slack
		}
		if d.hi > t.digits[k].hi {
			d.hi = min(d.hi, math.MaxInt64-slack) + slack
		}
		if len(needed) == 1 && d.base() > 1<<40 && needed[0].lo > math.MinInt64+1 {
			d = digit{math.MinInt64 + 2, math.MaxInt64}
		}
		over, product := bits.Mul64(words, d.base())
		if t.digits[k], words = d, product; over != 0 || d.base() < 2 {
			return false
		}
	}
	// An array may take up to a megabyte, or twice as much as the slots would.
	groups = max(groups, t.before)
	if t.hashed = words > uint64(max(min(1<<18, 256*groups), 16*groups)); t.hashed {
		recycle.Put(&t.direct)
		if size := slotsFor(groups, 0); size > len(t.slots) || 16*size < len(t.slots) {
			recycle.Resize(&t.slots, size)
		}
		clear(t.slots)
	} else {
		recycle.Put(&t.slots)
		recycle.Resize(&t.direct, int(words))
		clear(t.direct)
	}
	return true
}

// spell returns each key as one word.
func (t *packed) spell(p *Probe, keys []*vector.Vector) []uint64 {
	p.prepare(keys[0].Len)
	words := p.hashes
	clear(words)
	for k, key := range keys {
		d, values := t.digits[k], kernel.Int64s(key, &p.words)[:len(words)]
		base, zero := d.base(), uint64(d.lo-1)
		for i, x := range values {
			words[i] = words[i]*base + uint64(x) - zero
		}
		for i, null := range key.Nulls {
			words[i] -= (uint64(values[i]) - zero) & -uint64(kernel.Bit(null))
		}
	}
	return words
}

// insert numbers new keys from next, and returns the rows that brought them.
func (t *packed) insert(p *Probe, keys []*vector.Vector, groups []int32, next int) []int32 {
	words := t.spell(p, keys)
	fresh, added, groups := p.fresh, int32(0), groups[:len(words)]
	if !t.hashed {
		direct := t.direct
		for i, word := range words {
			group := direct[word]
			isNew := int32(kernel.Bit(group == 0))
			fresh[added] = int32(i)
			added += isNew
			group += -isNew & (int32(next) + added)
			direct[word], groups[i] = group, group-1
		}
		return fresh[:added]
	}
	slots, mask, starts := t.slots, uint32(len(t.slots)-1), t.starts(p, words)
	for i, word := range words {
		at := uint32(starts[i])
		for slots[at].word != word && slots[at].group != 0 {
			at = (at + 1) & mask
		}
		slot := &slots[at]
		if slot.group == 0 {
			fresh[added] = int32(i)
			added++
			*slot = packedSlot{word, int32(next) + added}
		}
		groups[i] = slot.group - 1
	}
	return fresh[:added]
}

// starts returns the slot at which each word's search begins. In a large table it
// also loads them, in a loop without branches, so that the cache misses overlap.
func (t *packed) starts(p *Probe, words []uint64) []int32 {
	starts, slots, mask := p.at, t.slots, uint64(len(t.slots)-1)
	for i, word := range words {
		starts[i] = int32(kernel.Mix(word) & mask)
	}
	if 16*len(slots) > cacheBytes {
		var sum int32
		for _, at := range starts {
			sum += slots[at].group
		}
		p.loaded = uint64(sum)
	}
	return starts
}

// cacheBytes is about what stays in a core's own cache.
const cacheBytes = 512 << 10

func (t *packed) find(p *Probe, keys []*vector.Vector, groups []int32) {
	words := t.spell(p, keys)
	for k, key := range keys {
		d := t.digits[k]
		for i, x := range kernel.Int64s(key, &p.words) {
			if (x < d.lo || x > d.hi) && !key.IsNull(i) {
				words[i] = outside
			}
		}
	}
	if !t.hashed {
		for i, word := range words {
			if groups[i] = Missing; word != outside {
				groups[i] = t.direct[word] - 1
			}
		}
		return
	}
	slots, mask, starts := t.slots, uint32(len(t.slots)-1), t.starts(p, words)
	for i, word := range words {
		at := uint32(starts[i])
		for slots[at].word != word && slots[at].group != 0 {
			at = (at + 1) & mask
		}
		groups[i] = slots[at].group - 1
	}
}

// insertPacked is insertFlat for a table that is packed. It reports false, having
// made the table a general one, if the keys have outgrown a word.
func (g *Grouper) insertPacked(keys []*vector.Vector, groups []int32) bool {
	t, p := g.packed, &g.probe
	needed, covered := t.covers(p, keys)
	// An array that was too sparse before may be dense enough once the slots have to grow.
	if !covered || t.hashed && 2*(g.Len()+len(groups)) > len(t.slots) {
		if !t.widen(needed, g.Len()+len(groups)) {
			t.recycle()
			g.packed = nil
		}
		g.rebuild()
	}
	if g.packed == nil {
		return false
	}
	if fresh := t.insert(p, keys, groups, g.Len()); len(fresh) > 0 {
		for k, key := range keys {
			g.Keys[k].AppendRows(key, fresh)
		}
	}
	return true
}

// rebuild enters the groups in a table that has been emptied.
func (g *Grouper) rebuild() {
	const step = 2048
	n := g.Len()
	if g.packed == nil {
		g.reserve(n)
	}
	groups := make([]int32, min(step, n))
	var view vector.Batch
	for from := 0; from < n; from += step {
		if view.View(&vector.Batch{Cols: g.Keys}, from, min(from+step, n)); g.packed != nil {
			g.packed.insert(&g.probe, view.Cols, groups[:view.Len], from)
			continue
		}
		g.probe.prepare(view.Len)
		kernel.Hash(view.Cols, g.probe.hashes)
		for i, h := range g.probe.hashes {
			place(g.slots, h<<32|uint64(from+i+1))
		}
	}
}
