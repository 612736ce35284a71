package hashtable

import (
	"math"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// This file fills one Grouper from several goroutines. The table is made large enough for all rows
// first, and a row claims its slot by compare-and-swap. A key's group is the number of the row that
// won, so no key is copied and no counter is shared. The table is then probed like any other.

// SharedSize returns about how many bytes the table of [NewSharedIndex] takes for so many rows.
func SharedSize(rows int) int64 { return 16 * int64(sharedSlots(rows)) }

// sharedSlots lets a table be two thirds full, as that is only reached if all keys differ.
func sharedSlots(rows int) int { return slotsFor(rows-rows/4, 0) }

// groupShared is groupAll on the workers that are free. The table borrows the keys, and is only for Find.
func groupShared(c crew, keys []*vector.Vector, groups []int32) (*Grouper, error) {
	g := &Grouper{Keys: keys, borrowed: true}
	if err := g.makeRoom(c); err != nil {
		return nil, err
	}
	return g, c.eachRun(len(groups), func(p *Probe, from, to int) {
		var run vector.Batch
		run.View(&vector.Batch{Cols: keys}, from, to)
		if g.packed != nil {
			g.packed.claim(p, run.Cols, groups[from:to], int32(from))
		} else {
			g.claim(p, run.Cols, groups[from:to], int32(from))
		}
	})
}

// makeRoom gives g an empty table that all its keys fit. It is packed if they are integers that fit a word.
func (g *Grouper) makeRoom(c crew) error {
	t, words, fits := &packed{}, uint64(0), false
	if areDigits(g.Keys) {
		t.digits = make([]digit, len(g.Keys))
		if err := c.each(len(g.Keys), func(k int) { t.digits[k] = digitsFor(g.Keys[k : k+1])[0] }); err != nil {
			return err
		}
		if words, fits = countWords(t.digits); !fits && len(t.digits) == 1 {
			t.digits = widest(t.digits, math.MaxUint64)
			words, fits = countWords(t.digits)
		}
	}
	switch {
	case !fits:
		g.slots = recycle.Get[uint64](sharedSlots(g.Len()))
		return fill(c, g.slots, 0)
	case t.isDense(words, g.Len()):
		g.packed, t.direct = t, recycle.Get[int32](int(words))
		return fill(c, t.direct, 0)
	}
	g.packed, t.hashed, t.slots = t, true, recycle.Get[packedSlot](sharedSlots(g.Len()))
	return fill(c, t.slots, packedSlot{word: outside}) // Unlike 0, that is the word of no key.
}

// claim enters a run of the table's rows, which starts at row first, and sets their groups.
func (t *packed) claim(p *Probe, run []*vector.Vector, groups []int32, first int32) {
	t.spell(p, run)
	words := p.hashes
	if !t.hashed {
		for i, word := range words {
			groups[i] = claimGroup(&t.direct[word], first+int32(i))
		}
		return
	}
	// Loading the slots in a loop without branches lets their cache misses overlap.
	slots, mask := t.slots, uint64(len(t.slots)-1)
	for i, word := range words {
		p.at[i] = int32(kernel.Mix(word) & mask)
		atomic.LoadUint64(&slots[p.at[i]].word)
	}
	for i, word := range words {
		at := uint64(p.at[i])
		for !claimWord(&slots[at].word, word) {
			at = (at + 1) & mask
		}
		groups[i] = claimGroup(&slots[at].group, first+int32(i))
	}
}

// claimWord reports whether a slot is the word's, after taking it if it was empty.
func claimWord(slot *uint64, word uint64) bool {
	if atomic.LoadUint64(slot) == outside {
		atomic.CompareAndSwapUint64(slot, outside, word)
	}
	return atomic.LoadUint64(slot) == word
}

// claimGroup returns the group in a slot, after making it the row if there was none.
func claimGroup(slot *int32, row int32) int32 {
	if atomic.LoadInt32(slot) == 0 && atomic.CompareAndSwapInt32(slot, 0, row+1) {
		return row
	}
	return atomic.LoadInt32(slot) - 1
}

// claim is [packed.claim] for a general table. It goes in rounds, as lookup does.
func (g *Grouper) claim(p *Probe, run []*vector.Vector, groups []int32, first int32) {
	p.prepare(len(groups))
	kernel.Hash(run, p.hashes)
	slots, mask := g.slots, uint32(len(g.slots)-1)
	for i, h := range p.hashes {
		p.at[i] = int32(uint32(h) & mask)
		atomic.LoadUint64(&slots[p.at[i]])
	}
	for pending := vector.Sequence(len(groups)); len(pending) > 0; {
		found := p.found[:0]
		for _, i := range pending {
			own, at := p.hashes[i]<<32|uint64(first+i+1), uint32(p.at[i])
			slot := claimSlot(&slots[at], own)
			for slot>>32 != own>>32 {
				at = (at + 1) & mask
				slot = claimSlot(&slots[at], own)
			}
			groups[i] = int32(slot) - 1
			if slot != own {
				p.at[i], found = int32((at+1)&mask), append(found, i)
			}
		}
		pending = g.differing(p, run, groups, found)
	}
}

// claimSlot returns what is in a slot, after putting own there if it was empty.
func claimSlot(slot *uint64, own uint64) uint64 {
	if atomic.LoadUint64(slot) == 0 && atomic.CompareAndSwapUint64(slot, 0, own) {
		return own
	}
	return atomic.LoadUint64(slot)
}
