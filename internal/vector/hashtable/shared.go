package hashtable

import (
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// This file fills one Grouper from several goroutines. The table is made large enough for all rows
// first, and a row claims its slot by compare-and-swap. A key's group is the number of the row that
// won, so no key is copied and no counter is shared. The table is then probed like any other.

// SharedSize returns about the most bytes that [NewSharedIndex] takes for so many rows.
func SharedSize(rows int) int64 { return 8*int64(slotsFor(rows, 0)) + 12*int64(rows) }

// digitsOf returns the digits that spell all keys, or nil if they are not integers that fit a word.
func digitsOf(c crew, keys []*vector.Vector) ([]digit, error) {
	if !areDigits(keys) {
		return nil, nil
	}
	digits := make([]digit, len(keys))
	err := c.each(len(keys), func(k int) { digits[k] = digitsFor(keys[k : k+1])[0] })
	if _, fits := countWords(digits); !fits {
		return nil, err
	}
	return digits, err
}

// groupShared is groupAll on the workers that are free. The table borrows the keys, and is only for Find.
// It is an array if there are digits, which must then be dense.
func groupShared(c crew, keys []*vector.Vector, digits []digit, groups []int32) (g *Grouper, err error) {
	g = &Grouper{Keys: keys, borrowed: true}
	if digits == nil {
		g.slots = recycle.Get[uint64](slotsFor(len(groups), 0))
		err = zero(c, g.slots)
	} else {
		words, _ := countWords(digits)
		g.packed = &packed{digits: digits, direct: recycle.Get[int32](int(words))}
		err = zero(c, g.packed.direct)
	}
	if err != nil {
		return nil, err
	}
	return g, c.eachRun(len(groups), func(p *Probe, from, to int) {
		var run vector.Batch
		run.View(&vector.Batch{Cols: keys}, from, to)
		if g.packed == nil {
			g.claim(p, run.Cols, groups[from:to], int32(from))
			return
		}
		g.packed.spell(p, run.Cols)
		for i, word := range p.hashes {
			groups[from+i] = claimGroup(&g.packed.direct[word], int32(from+i))
		}
	})
}

// claimGroup returns the group in a slot, after making it the row if there was none.
func claimGroup(slot *int32, row int32) int32 {
	if atomic.LoadInt32(slot) == 0 && atomic.CompareAndSwapInt32(slot, 0, row+1) {
		return row
	}
	return atomic.LoadInt32(slot) - 1
}

// claim enters a run of the table's rows, which starts at row first, and sets their groups. It goes in rounds, as lookup does.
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
