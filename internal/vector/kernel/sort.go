package kernel

import (
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Order is the direction of one sort key.
type Order struct{ Descending, NullsFirst bool }

// CompareRows orders row i of the flat columns a and row j of b.
func CompareRows(orders []Order, a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	for k, o := range orders {
		c := vector.Compare(a[k], i, b[k], j)
		if c == 0 {
			continue
		}
		flip := o.Descending
		if a[k].IsNull(i) || b[k].IsNull(j) {
			flip = !o.NullsFirst
		}
		if flip {
			return -c
		}
		return c
	}
	return 0
}

// SortBytes is about the most that [Sort] takes for each row.
const SortBytes = 36

// Sort returns the rows 0 to n-1 in the order of the flat key columns. Ties keep their order.
//
// It sorts by one word of a key at a time, with a radix sort, and goes on
// to the next word only within runs that tie.
func Sort(ctx context.Context, keys []*vector.Vector, orders []Order, n int) ([]int32, error) {
	keys, orders = flattenStructs(keys, orders)
	s := sorter{ctx: ctx, keys: keys, orders: orders, rows: make([]int32, n)}
	s.words, s.spare = recycle.Get[uint64](n), recycle.Get[uint64](n)
	defer recycle.Put(&s.words)
	defer recycle.Put(&s.spare)
	defer recycle.Put(&s.counts)
	for i := range s.rows {
		s.rows[i] = int32(i)
	}
	s.byColumn(0, n, 0)
	return s.rows, context.Cause(ctx)
}

// sorter's methods each sort a run of rows, and use the same run of words and spare.
type sorter struct {
	ctx          context.Context
	keys         []*vector.Vector
	orders       []Order
	rows         []int32
	words, spare []uint64
	counts       []uint32
}

const (
	radixFrom = 24 // below this many rows, counting passes cost more than comparing
	digitBits = 11 // with more, the buckets of a pass would not fit the cache
)

// byColumn sorts rows that tie on the columns before k.
func (s *sorter) byColumn(from, to, k int) {
	if k == len(s.keys) || to-from < 2 {
		return
	}
	if nulls := s.keys[k].Nulls; nulls != nil {
		first := s.orders[k].NullsFirst
		middle := s.partition(from, to, nulls, first)
		if first {
			s.byColumn(from, middle, k+1)
			from = middle
		} else {
			s.byColumn(middle, to, k+1)
			to = middle
		}
	}
	if HasWords(s.keys[k].Layout) {
		s.byWord(from, to, k, 0)
		return
	}
	slices.SortStableFunc(s.rows[from:to], func(a, b int32) int {
		return CompareRows(s.orders[k:], s.keys[k:], int(a), s.keys[k:], int(b))
	})
}

// partition moves the rows with the wanted flag to the front, keeping order, and returns where the others start.
func (s *sorter) partition(from, to int, flags []bool, want bool) int {
	middle, back := from, from
	for _, row := range s.rows[from:to] {
		s.rows[middle], s.spare[back] = row, uint64(row)
		front := Bit(flags[row] == want)
		middle, back = middle+front, back+1-front
	}
	for i, row := range s.spare[from:back] {
		s.rows[middle+i] = int32(row)
	}
	return middle
}

// byWord sorts rows that also tie on the bytes of column k before at.
func (s *sorter) byWord(from, to, k, at int) {
	if to-from < 2 || to-from >= 1024 && s.ctx.Err() != nil {
		return
	}
	v, rows, words := s.keys[k], s.rows[from:to], s.words[from:to]
	if v.Layout == vector.Bytes {
		at = commonPrefix(v, rows, at)
	}
	fillWords(v, at, s.orders[k].flip(), rows, words)
	whole := s.byHighBits(rows, words, s.spare[from:to])
	if whole && k == len(s.keys)-1 && FitsWord(v.Layout) {
		return
	}
	for start := 0; start < len(words)-1; start++ {
		if words[start] != words[start+1] {
			continue
		}
		end := start + 2
		for end < len(words) && words[end] == words[start] {
			end++
		}
		if !whole {
			s.byWord(from+start, from+end, k, at)
		} else if next := nextWord(v, int(rows[start]), at); next > 0 {
			s.byWord(from+start, from+end, k, next)
		} else {
			s.byColumn(from+start, from+end, k+1)
		}
		start = end - 1
	}
}

// commonPrefix returns about how many bytes the strings of some rows start with alike, which are at least known.
func commonPrefix(v *vector.Vector, rows []int32, known int) int {
	// It looks further only while all agree, so a row that differs early wastes little work.
	for step := 64; ; step *= 2 {
		prefix := v.BytesAt(int(rows[0]))[known:]
		prefix = prefix[:min(step, len(prefix))]
		for _, row := range rows[1:] {
			if prefix = prefix[:agreeing(prefix, v.BytesAt(int(row))[known:])]; len(prefix) == 0 {
				return known
			}
		}
		if known += len(prefix); len(prefix) < step {
			return known
		}
	}
}

// agreeing returns the length of the longest common prefix.
func agreeing(a, b []byte) int {
	i, n := 0, min(len(a), len(b))
	for ; i+8 <= n; i += 8 {
		if differing := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); differing != 0 {
			return i + bits.TrailingZeros64(differing)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

// byHighBits sorts rows by as many of the highest bits that vary in their words as should tell them apart, and
// reports whether those were all. Ties keep their order, and are left with equal words.
func (s *sorter) byHighBits(rows []int32, words, spare []uint64) (whole bool) {
	if len(rows) < radixFrom {
		for i, word := range words {
			row := rows[i]
			for ; i > 0 && words[i-1] > word; i-- {
				words[i], rows[i] = words[i-1], rows[i-1]
			}
			words[i], rows[i] = word, row
		}
		return true
	}
	if slices.IsSorted(words) {
		return true
	}
	lo, hi := slices.Min(words), slices.Max(words)
	const spareBits = 5 // so that few rows tie by chance
	varying, size := bits.Len64(hi-lo), bits.Len(uint(len(rows)))
	widest := min(size, digitBits)
	passes := (min(varying, size+spareBits) + widest - 1) / widest
	taken := min(varying, passes*widest, 32)
	// Each word becomes the bits taken, above its row.
	for i, word := range words {
		words[i] = (word-lo)>>((varying-taken)&63)<<32 | uint64(rows[i])
	}
	sorted, digit := words, (taken+passes-1)/passes
	for shift := 32; shift < 32+taken; shift += digit {
		s.byDigit(sorted, spare, shift, digit)
		sorted, spare = spare, sorted
	}
	for i, item := range sorted {
		rows[i], words[i] = int32(item), item>>32
	}
	return taken == varying
}

// byDigit is a counting sort of items by some of their bits.
func (s *sorter) byDigit(items, out []uint64, shift, width int) {
	if len(s.counts) < 1<<width {
		recycle.Resize(&s.counts, 1<<width)
	}
	next, mask := s.counts[:1<<width], uint64(1)<<width-1
	clear(next)
	for _, item := range items {
		next[item>>(shift&63)&mask]++
	}
	var at uint32
	for digit, count := range next {
		next[digit], at = at, at+count
	}
	for _, item := range items {
		place := &next[item>>(shift&63)&mask]
		out[*place] = item
		*place++
	}
}
