package state

import (
	"container/heap"
	"math/bits"
	"slices"
)

// A chunk is what is read for one row of it, from memory or from disk, and it costs about 200 bytes that cannot spill.
const (
	chunkRows  = 256
	chunkBytes = 8 << 10 // roughly, unless it has one row
	mostChunks = 1 << 32 / chunkRows
)

// A slot is the number of a chunk times chunkRows, plus a row of it. A RowID, which is also the row's entry in the
// index, has 32 bits of the key's hash and then the slot.
const slotBits = 1<<32 - 1

// chunk is a page that has a run of rows, some of which may have been removed.
type chunk struct {
	page
	// live are the rows that are there, and written those that were at the last write.
	live, written rowSet
	// earliest is no later than the time of any live row.
	earliest  int64
	number    int32
	place     int32 // in the order of the chunks
	due       int32 // its place in the heap of those that expire
	rows      int16 // removed ones too
	isTouched bool  // since the last write
}

func (c *chunk) slot(row int) uint64 { return uint64(c.number)*chunkRows + uint64(row) }

// weight returns about the bytes of the live rows.
func (c *chunk) weight() int64 { return int64(c.size) * int64(c.live.count()) / int64(c.rows) }

// rowSet has a bit for each row of a chunk.
type rowSet [chunkRows / 64]uint64

func firstRows(n int) (s rowSet) {
	for i := range s {
		s[i] = 1<<max(n-64*i, 0) - 1
	}
	return s
}

func (s *rowSet) has(row int) bool { return s[row/64]>>(row%64)&1 != 0 }
func (s *rowSet) remove(row int)   { s[row/64] &^= 1 << (row % 64) }

func (s *rowSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// nth returns the row that has n others before it.
func (s *rowSet) nth(n int) int {
	i := 0
	for ; n >= bits.OnesCount64(s[i]); i++ {
		n -= bits.OnesCount64(s[i])
	}
	word := s[i]
	for range n {
		word &= word - 1
	}
	return 64*i + bits.TrailingZeros64(word)
}

// list returns the rows in ascending order, in the memory of another list.
func (s *rowSet) list(rows []int32) []int32 {
	rows = rows[:0]
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// directory finds chunks by number, by the positions of their written rows, and by time.
type directory struct {
	numbered []*chunk
	unused   []int32 // numbers
	// ordered has the chunks in the order in which their rows were added, with nil for those that have gone.
	ordered []*chunk
	// sums is a Fenwick tree: sums[i] counts the written rows in the places from i&(i+1) to i.
	sums   []int64
	byTime dueHeap // has all the chunks
}

func (d *directory) len() int { return len(d.byTime) }

// add returns a new last chunk, or nil if there are too many.
func (d *directory) add(earliest int64) *chunk {
	c := &chunk{earliest: earliest, number: int32(len(d.numbered))}
	switch n := len(d.unused); {
	case n > 0:
		c.number, d.unused = d.unused[n-1], d.unused[:n-1]
		d.numbered[c.number] = c
	case c.number == mostChunks:
		return nil
	default:
		d.numbered = append(d.numbered, c)
	}
	d.putLast(c)
	heap.Push(&d.byTime, c)
	return c
}

func (d *directory) putLast(c *chunk) {
	i := len(d.ordered)
	c.place = int32(i)
	d.ordered = append(d.ordered, c)
	d.sums = append(d.sums, int64(c.written.count())+d.before(i)-d.before(i&(i+1)))
}

func (d *directory) remove(c *chunk) {
	d.setWritten(c, rowSet{})
	heap.Remove(&d.byTime, int(c.due))
	d.numbered[c.number], d.ordered[c.place] = nil, nil
	d.unused = append(d.unused, c.number)
	if d.len() == 0 {
		*d = directory{}
	} else if len(d.ordered) > 2*d.len() {
		d.closeGaps()
	}
}

func (d *directory) closeGaps() {
	chunks := shrunk(slices.DeleteFunc(d.ordered, func(c *chunk) bool { return c == nil }))
	d.ordered, d.sums = chunks[:0], shrunk(d.sums[:len(chunks)])[:0]
	for _, c := range chunks {
		d.putLast(c)
	}
}

func (d *directory) setWritten(c *chunk, rows rowSet) {
	change := int64(rows.count() - c.written.count())
	c.written = rows
	for i := int(c.place); i < len(d.sums); i |= i + 1 {
		d.sums[i] += change
	}
}

// before counts the written rows in the places before one.
func (d *directory) before(place int) (rows int64) {
	for i := place; i > 0; i &= i - 1 {
		rows += d.sums[i-1]
	}
	return rows
}

// holding returns the chunk with the written row at a position, and how many of its written rows come before that.
// It returns nil if there is no such row.
func (d *directory) holding(position int64) (c *chunk, nth int) {
	place := 0
	for step := 1 << bits.Len(uint(len(d.sums))); step > 0; step /= 2 {
		if next := place + step; next <= len(d.sums) && d.sums[next-1] <= position {
			place, position = next, position-d.sums[next-1]
		}
	}
	if position < 0 || place == len(d.ordered) {
		return nil, 0
	}
	return d.ordered[place], int(position)
}

func (d *directory) setEarliest(c *chunk, time int64) {
	c.earliest = time
	heap.Fix(&d.byTime, int(c.due))
}

// dueHeap has the chunk with the earliest time first.
type dueHeap []*chunk

func (h dueHeap) Len() int           { return len(h) }
func (h dueHeap) Less(i, j int) bool { return h[i].earliest < h[j].earliest }

func (h dueHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].due, h[j].due = int32(i), int32(j)
}

func (h *dueHeap) Push(x any) {
	c := x.(*chunk)
	c.due = int32(len(*h))
	*h = append(*h, c)
}

func (h *dueHeap) Pop() any {
	n := len(*h) - 1
	c := (*h)[n]
	*h = shrunk(slices.Delete(*h, n, n+1))
	return c
}
