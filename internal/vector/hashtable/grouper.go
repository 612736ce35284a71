// Package hashtable holds the tables behind grouping, joins and IN. They work a
// batch at a time and hold no pointers. It is not offered to users and may change.
package hashtable

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// Missing is the group, or the row, of a key that is not in a table.
const Missing = -1

// Grouper numbers distinct keys from 0. NULL is a key like any other, and keys
// are equal as vector.Compare has it.
type Grouper struct {
	// Keys has a flat column for each part of the key, and a row for each group. An Insert may move them.
	Keys []*vector.Vector

	// A slot is the low half of a key's hash above its group plus one, or 0 if
	// empty. At most half are taken. Keys of integers use packed instead, while they fit it.
	slots  []uint64
	packed *packed
	codes  codeCache
	probe  Probe
	// borrowed means that Keys are the rows from which groupShared filled the table.
	borrowed bool
}

// Probe is one goroutine's scratch space for looking keys up.
type Probe struct {
	hashes                               []uint64
	at, pending, fresh, found, same, out []int32
	lists                                []int32 // the memory of those six
	rows, matches                        []int32
	words                                []int64
	loaded                               uint64 // keeps the compiler from dropping loads that only warm the cache
	flat, scratch                        []*vector.Vector

	codes  codeCache // the groups of dictionary codes,
	cached *Index    // in this index
	// mostlyFound means that so many of the last keys had a match that a Bloom filter is not worth asking.
	mostlyFound bool
}

// prepare makes hashes and the lists from at to out n long.
func (p *Probe) prepare(n int) {
	lists := [...]*[]int32{&p.at, &p.pending, &p.fresh, &p.found, &p.same, &p.out}
	recycle.Resize(&p.hashes, n)
	recycle.Resize(&p.lists, len(lists)*n)
	for k, list := range lists {
		*list = p.lists[k*n : (k+1)*n : (k+1)*n]
	}
}

// NewGrouper returns an empty table for keys of one or more columns.
func NewGrouper(columns []types.DataType) *Grouper {
	g := &Grouper{Keys: vector.NewRecycled(columns).Cols}
	if areDigits(g.Keys) {
		g.packed = &packed{}
	}
	return g
}

// Len returns the number of groups.
func (g *Grouper) Len() int { return g.Keys[0].Len }

// Size returns the bytes that the table holds.
func (g *Grouper) Size() int64 {
	size := int64(8*cap(g.slots) + 4*cap(g.codes.groups))
	if g.packed != nil {
		size += g.packed.size()
	}
	if !g.borrowed {
		size += (&vector.Batch{Cols: g.Keys}).Size()
	}
	return size
}

// Reset empties the table and keeps its memory.
func (g *Grouper) Reset() {
	empty(&g.slots, g.Len())
	if g.packed != nil {
		g.packed.digits, g.packed.before = nil, g.Len() // The next batch chooses them, and empties the rest.
	}
	for _, key := range g.Keys {
		key.Reset(0)
	}
	g.codes.dicts = g.codes.dicts[:0]
}

// empty clears slots. If they were mostly unused it drops them, so that one
// large use does not make every later Reset slow.
func empty[T any](slots *[]T, used int) {
	if len(*slots) > 8192 && len(*slots) > 32*used {
		recycle.Put(slots)
	}
	clear(*slots)
}

// Recycle gives up the table's memory for reuse. Nothing may use the table or its keys afterwards.
func (g *Grouper) Recycle() {
	if !g.borrowed {
		(&vector.Batch{Cols: g.Keys}).Recycle()
	}
	recycle.Put(&g.slots)
	recycle.Put(&g.codes.groups)
	recycle.Put(&g.probe.hashes)
	recycle.Put(&g.probe.lists)
	if g.packed != nil {
		g.packed.recycle()
	}
}

// Insert sets groups[i] to the group of row i of keys, adding the groups that
// are new. The columns may be dictionary-encoded.
func (g *Grouper) Insert(keys []*vector.Vector, groups []int32) {
	switch {
	case len(groups) > 1 && !slices.ContainsFunc(keys, func(key *vector.Vector) bool { return !key.Const }):
		g.insertConstant(keys, groups)
	case !g.insertCodes(keys, groups):
		g.insertFlat(g.probe.flatten(keys), groups)
	}
}

// insertConstant looks up only the first row.
func (g *Grouper) insertConstant(keys []*vector.Vector, groups []int32) {
	first := make([]*vector.Vector, len(keys))
	for k, key := range keys {
		first[k] = vector.New(key.Type)
		first[k].Slice(key, 0, 1)
	}
	g.insertFlat(first, groups[:1])
	vector.Fill(groups, groups[0])
}

func (g *Grouper) insertFlat(keys []*vector.Vector, groups []int32) {
	if g.packed != nil && g.insertPacked(keys, groups) {
		return
	}
	g.reserve(g.Len() + len(groups))
	g.lookup(&g.probe, keys, groups, true)
}

// Find is Insert that adds nothing: an unknown key gets Missing. Goroutines may
// call it at the same time, each with its own Probe.
func (g *Grouper) Find(p *Probe, keys []*vector.Vector, groups []int32) {
	switch keys = p.flatten(keys); {
	case g.Len() == 0:
		vector.Fill(groups, Missing)
	case g.packed != nil:
		g.packed.find(p, keys, groups)
	default:
		g.lookup(p, keys, groups, false)
	}
}

func (p *Probe) flatten(keys []*vector.Vector) []*vector.Vector {
	if len(p.flat) != len(keys) {
		p.flat, p.scratch = make([]*vector.Vector, len(keys)), make([]*vector.Vector, len(keys))
	}
	for k, key := range keys {
		p.flat[k] = key.Flat(&p.scratch[k])
	}
	return p.flat
}

// lookup goes in rounds: each pending row walks to a slot that is empty or has
// its hash, then keys are compared a column at a time, and rows that differ walk on.
func (g *Grouper) lookup(p *Probe, keys []*vector.Vector, groups []int32, insert bool) {
	n := len(groups)
	p.prepare(n)
	kernel.Hash(keys, p.hashes)
	slots, mask := g.slots, uint32(len(g.slots)-1)
	for i, h := range p.hashes {
		p.at[i] = int32(uint32(h) & mask)
	}
	if 8*len(slots) > cacheBytes {
		var sum uint64
		for _, at := range p.at {
			sum += slots[at]
		}
		p.loaded = sum
	}
	for pending := vector.Sequence(n); len(pending) > 0; {
		fresh, found, next := p.fresh[:0], p.found[:0], g.Len()
		for _, i := range pending {
			salt, at := uint32(p.hashes[i]), uint32(p.at[i])
			slot := slots[at]
			for slot != 0 && uint32(slot>>32) != salt {
				at = (at + 1) & mask
				slot = slots[at]
			}
			switch {
			case slot != 0:
				groups[i], p.at[i], found = int32(slot)-1, int32((at+1)&mask), append(found, i)
			case insert:
				groups[i], slots[at], fresh = int32(next), uint64(salt)<<32|uint64(next+1), append(fresh, i)
				next++
			default:
				groups[i] = Missing
			}
		}
		if len(fresh) > 0 {
			for k, key := range keys {
				g.Keys[k].AppendRows(key, fresh)
			}
		}
		pending = g.differing(p, keys, groups, found)
	}
}

// differing returns those of the found rows whose key is not that of their group.
func (g *Grouper) differing(p *Probe, keys []*vector.Vector, groups, found []int32) []int32 {
	same, a, b := found, p.same, p.out
	for k, key := range keys {
		same, a, b = kernel.SelectSame(key, g.Keys[k], groups, same, a), b, a
	}
	if len(same) == len(found) {
		return nil
	}
	return kernel.Except(found, same, p.pending)
}

// slotsFor returns the power of two at which a table of n keys is at most half full.
func slotsFor(n, have int) int {
	size := max(have, 16)
	for size < 2*n {
		size *= 2
	}
	return size
}

func (g *Grouper) reserve(groups int) {
	size := slotsFor(groups, len(g.slots))
	if size == len(g.slots) {
		return
	}
	slots := recycle.Zeroed[uint64](size)
	for _, slot := range g.slots {
		if slot != 0 {
			place(slots, slot)
		}
	}
	recycle.Put(&g.slots)
	g.slots = slots
}

// place puts the slot of a key that is not there yet in a table.
func place(slots []uint64, slot uint64) {
	mask := uint64(len(slots) - 1)
	at := slot >> 32 & mask
	for slots[at] != 0 {
		at = (at + 1) & mask
	}
	slots[at] = slot
}
