package hashtable

import (
	"math"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// packed is a table for keys of integer and boolean columns. It reads a key as one number,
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

// outside is the word of a key that no digit covers.
const outside = math.MaxUint64

func (t *packed) size() int64 { return int64(4*cap(t.direct) + 16*cap(t.slots)) }

func (t *packed) recycle() {
	recycle.Put(&t.direct)
	recycle.Put(&t.slots)
}

// isDense reports whether so many groups should lie in an array with a place for each of the words.
// An array may take up to a megabyte, or twice as much as the slots would.
func (t *packed) isDense(words uint64, groups int) bool {
	groups = max(groups, t.before)
	return words <= uint64(max(min(1<<18, 256*groups), 16*groups))
}

// widen empties the table and sets its digits to cover the needed ones, for about
// so many groups. It reports false if such keys do not fit a word.
func (t *packed) widen(needed []digit, groups int) bool {
	digits := withSlack(needed, t.digits)
	words, ok := countWords(digits)
	if !ok && len(needed) == 1 {
		digits = widest(needed, math.MaxUint64)
		words, ok = countWords(digits)
	}
	if !ok {
		return false
	}
	t.digits, t.hashed = digits, !t.isDense(words, groups)
	if !t.hashed {
		recycle.Put(&t.slots)
		recycle.Resize(&t.direct, int(words))
		clear(t.direct)
		return true
	}
	t.digits = widest(digits, words) // Slots cost no more for that, and later keys are covered too.
	recycle.Put(&t.direct)
	if size := slotsFor(max(groups, t.before), 0); size > len(t.slots) || 16*size < len(t.slots) {
		recycle.Resize(&t.slots, size)
	}
	clear(t.slots)
	return true
}

// grow makes slots for so many groups. Reading the old ones in order writes the new ones in order too.
func (t *packed) grow(groups int) {
	slots := recycle.Zeroed[packedSlot](slotsFor(groups, len(t.slots)))
	mask := uint64(len(slots) - 1)
	taken := 0
	for _, slot := range t.slots {
		t.slots[taken] = slot
		taken += kernel.Bit(slot.group != 0)
	}
	for _, slot := range t.slots[:taken] {
		at := kernel.Mix(slot.word) & mask
		for slots[at].group != 0 {
			at = (at + 1) & mask
		}
		slots[at] = slot
	}
	recycle.Put(&t.slots)
	t.slots = slots
}

// spell puts each key's word in p.hashes, and reports whether the digits cover them all.
func (t *packed) spell(p *Probe, keys []*vector.Vector) bool {
	p.prepare(keys[0].Len)
	return t.digits != nil && spell(t.digits, keys, p.hashes)
}

// insert numbers the new ones among the keys that p has spelled from next, and returns the rows that brought them.
func (t *packed) insert(p *Probe, groups []int32, next int) []int32 {
	words := p.hashes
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

func (t *packed) markOutside(p *Probe, keys []*vector.Vector) {
	for k, key := range keys {
		d := t.digits[k]
		for i, x := range kernel.Int64s(key, &p.words) {
			if (x < d.lo || x > d.hi) && !key.IsNull(i) {
				p.hashes[i] = outside
			}
		}
	}
}

func (t *packed) find(p *Probe, keys []*vector.Vector, groups []int32) {
	if !t.spell(p, keys) {
		t.markOutside(p, keys)
	}
	words := p.hashes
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
	covered, most := t.spell(p, keys), g.Len()+len(groups)
	if !covered || t.hashed && 2*most > len(t.slots) {
		// An array that was too sparse before may be dense enough once the slots have to grow.
		needed := digitsFor(keys, g.Keys)
		if words, _ := countWords(needed); covered && !t.isDense(words, most) {
			t.grow(most)
		} else if t.widen(needed, most) {
			g.rebuild()
			t.spell(p, keys)
		} else {
			t.recycle()
			g.packed = nil
			g.rebuild()
			return false
		}
	}
	if fresh := t.insert(p, groups, g.Len()); len(fresh) > 0 {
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
			g.packed.spell(&g.probe, view.Cols)
			g.packed.insert(&g.probe, groups[:view.Len], from)
			continue
		}
		g.probe.prepare(view.Len)
		kernel.Hash(view.Cols, g.probe.hashes)
		for i, h := range g.probe.hashes {
			place(g.slots, h<<32|uint64(from+i+1))
		}
	}
}
