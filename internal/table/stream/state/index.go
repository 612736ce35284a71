package state

import (
	"math"
	"runtime"
	"slices"
)

// leafEntries makes a leaf at most 4 KiB, which is what changing one entry moves, in memory or to disk.
const leafEntries = 512

// index is a sorted set of words: a B-tree of two levels, whose leaves are pages. Unlike a hash table it never
// has to be built again, and a million entries with one hash slow nothing down.
type index struct {
	pager
	// Leaf i has the entries from firsts[i] up to firsts[i+1]. The first of those bounds is 0.
	firsts []uint64
	leaves []*page
	spare  []uint64
}

func newIndex(p pager) *index { return &index{pager: p, firsts: []uint64{0}, leaves: []*page{{}}} }

// leafOf returns the leaf that an entry belongs in, and the greatest entry that does.
func (x *index) leafOf(entry uint64) (leaf int, last uint64) {
	leaf = search(x.firsts, entry, 0, math.MaxUint64)
	if leaf == len(x.firsts) || x.firsts[leaf] > entry {
		leaf--
	}
	return leaf, x.lastOf(leaf)
}

func (x *index) lastOf(leaf int) uint64 {
	if leaf+1 == len(x.firsts) {
		return math.MaxUint64
	}
	return x.firsts[leaf+1] - 1
}

// search returns how many of the sorted words are less than x. All lie from low to high. Hashes are spread evenly,
// so it starts where x should be, which spares most of the cache misses of a binary search.
func search(words []uint64, x, low, high uint64) int {
	if len(words) == 0 {
		return 0
	}
	from := guess(len(words), x, low, high)
	to := from
	for step := 8; from > 0 && words[from] >= x; step *= 2 {
		from, to = max(from-step, 0), from
	}
	for step := 8; to < len(words) && words[to] < x; step *= 2 {
		from, to = to, min(to+step, len(words))
	}
	i, _ := slices.BinarySearch(words[from:to], x)
	return from + i
}

// guess returns where x should be among n words that are spread evenly from low to high.
func guess(n int, x, low, high uint64) int {
	return min(int(float64(int64((x-low)>>1))/float64(int64((high-low)>>1|1))*float64(n)), n-1)
}

// warmEntries is how many entries are warmed at a time.
const warmEntries = 128

// warm loads the memory in which the first entries will be looked for. Here the cache misses overlap, where each
// search would wait for its own.
func (x *index) warm(entries []uint64) {
	const cachedLeaves, line = 256, 8
	if len(x.leaves) <= cachedLeaves {
		return
	}
	var leaves [warmEntries]int
	entries = entries[:min(len(entries), warmEntries)]
	for i, entry := range entries {
		leaves[i], _ = x.leafOf(entry)
	}
	var sum uint64
	for _, leaf := range leaves[:len(entries)] {
		sum += uint64(x.leaves[leaf].size)
	}
	for i, entry := range entries {
		if g := x.leaves[leaves[i]]; g.cell != nil {
			words := wordsOf(g.cell[:g.size])
			at := guess(len(words), entry, x.firsts[leaves[i]], x.lastOf(leaves[i]))
			sum += words[max(at-line, 0)] + words[at] + words[min(at+line, len(words)-1)]
		}
	}
	runtime.KeepAlive(sum)
}

func (x *index) entries(leaf int) ([]uint64, error) {
	data, err := x.read(x.leaves[leaf])
	return wordsOf(data), err
}

// between calls f with the entries from first to last, some at a time. It must not use the index.
func (x *index) between(first, last uint64, f func([]uint64) error) error {
	for {
		leaf, bound := x.leafOf(first)
		entries, err := x.entries(leaf)
		if err != nil {
			return err
		}
		entries = entries[search(entries, first, x.firsts[leaf], bound):]
		n := 0
		for n < len(entries) && entries[n] <= last {
			n++
		}
		if err := f(entries[:n]); err != nil || bound >= last {
			return err
		}
		first = bound + 1
	}
}

// insert adds entries that the index lacks. It sorts them.
func (x *index) insert(added []uint64) error {
	return x.change(added, func(entries, added []uint64, low, high uint64) []uint64 {
		end, n := len(entries), len(entries)+len(added)
		if n > cap(entries) {
			x.spare = append(slices.Grow(x.spare[:0], n), entries...)
			entries = x.spare
		}
		entries = entries[:n]
		for k, entry := range slices.Backward(added) {
			at := search(entries[:end], entry, low, high)
			copy(entries[at+k+1:], entries[at:end])
			entries[at+k] = entry
			end, high = at, entry
		}
		return entries
	})
}

// remove takes out entries that the index has. It sorts them.
func (x *index) remove(removed []uint64) error {
	return x.change(removed, func(entries, removed []uint64, low, high uint64) []uint64 {
		kept := search(entries, removed[0], low, high)
		rest := entries[kept+1:]
		for _, entry := range removed[1:] {
			at := search(rest, entry, entries[len(entries)-len(rest)-1], high)
			kept += copy(entries[kept:], rest[:at])
			rest = rest[at+1:]
		}
		return entries[:kept+copy(entries[kept:], rest)]
	})
}

// change calls edit with the entries of each leaf that some of the changed belong in, and with its bounds.
func (x *index) change(changed []uint64, edit func(entries, changed []uint64, low, high uint64) []uint64) error {
	slices.Sort(changed)
	for cold := len(changed); len(changed) > 0; {
		if len(changed) <= cold {
			x.warm(changed)
			cold = len(changed) - warmEntries
		}
		leaf, bound := x.leafOf(changed[0])
		n := 1
		for n < min(len(changed), leafEntries) && changed[n] <= bound {
			n++
		}
		entries, err := x.entries(leaf)
		if err != nil {
			return err
		}
		if err := x.store(leaf, edit(entries, changed[:n], x.firsts[leaf], bound)); err != nil {
			return err
		}
		changed = changed[n:]
	}
	return nil
}

// store writes a leaf, which it splits if it is too large, and joins to a neighbour if it is very small.
func (x *index) store(leaf int, entries []uint64) error {
	switch {
	case len(entries) > leafEntries:
		return x.split(leaf, append(x.spare[:0], entries...))
	case len(entries) < leafEntries/8 && len(x.leaves) > 1:
		return x.join(leaf, append(x.spare[:0], entries...))
	case len(entries) == 0:
		x.drop(x.leaves[leaf])
		return nil
	}
	return x.write(x.leaves[leaf], bytesOf(entries))
}

func (x *index) split(leaf int, entries []uint64) error {
	half := len(entries) / 2
	x.firsts = slices.Insert(x.firsts, leaf+1, entries[half])
	x.leaves = slices.Insert(x.leaves, leaf+1, new(page))
	if err := x.write(x.leaves[leaf], bytesOf(entries[:half])); err != nil {
		return err
	}
	return x.write(x.leaves[leaf+1], bytesOf(entries[half:]))
}

func (x *index) join(leaf int, entries []uint64) error {
	neighbour, at := leaf-1, 0
	if leaf == 0 {
		neighbour, at = 1, len(entries)
	}
	others, err := x.entries(neighbour)
	if err != nil {
		return err
	}
	entries = slices.Insert(entries, at, others...)
	second := max(leaf, neighbour)
	x.drop(x.leaves[second])
	x.firsts = shrunk(slices.Delete(x.firsts, second, second+1))
	x.leaves = shrunk(slices.Delete(x.leaves, second, second+1))
	return x.store(second-1, entries)
}
