package kernel

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/value/decimal"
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

// Sort returns the rows 0 to n-1 in the order of the flat key columns. Ties keep their order.
//
// It sorts by one 64-bit word of a key at a time, with a radix sort, and goes on
// to the next word only within runs that tie.
func Sort(ctx context.Context, keys []*vector.Vector, orders []Order, n int) ([]int32, error) {
	s := sorter{ctx: ctx, keys: keys, orders: orders}
	items := recycle.Get[item](2 * n)
	defer recycle.Put(&items)
	for i := range n {
		items[i].row = int32(i)
	}
	s.byColumn(items[:n], items[n:], 0)
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = items[i].row
	}
	return rows, context.Cause(ctx)
}

type item struct {
	word uint64
	row  int32
}

type sorter struct {
	ctx    context.Context
	keys   []*vector.Vector
	orders []Order
}

const (
	radixFrom   = 32 // below this many items, counting passes cost more than comparing
	stringWords = 16 // strings that tie on more words than this are compared whole
)

// byColumn sorts items, which tie on the columns before k. Spare is as long as items.
func (s *sorter) byColumn(items, spare []item, k int) {
	if k == len(s.keys) || len(items) < 2 {
		return
	}
	v := s.keys[k]
	if v.Nulls != nil {
		first := s.orders[k].NullsFirst
		n := partition(items, spare, func(it item) bool { return v.Nulls[it.row] == first })
		if first {
			s.byColumn(items[:n], spare[:n], k+1)
			items, spare = items[n:], spare[n:]
		} else {
			s.byColumn(items[n:], spare[n:], k+1)
			items, spare = items[:n], spare[:n]
		}
	}
	s.byWord(items, spare, k, 0)
}

// partition moves the items that pass to the front, keeping order, and returns how many they are.
func partition(items, spare []item, pass func(item) bool) int {
	front, back := items[:0], spare[:0]
	for _, it := range items {
		if pass(it) {
			front = append(front, it)
		} else {
			back = append(back, it)
		}
	}
	copy(items[len(front):], back)
	return len(front)
}

// byWord sorts items, which also tie on the words of column k before w.
func (s *sorter) byWord(items, spare []item, k, w int) {
	if len(items) < 2 || len(items) >= 1024 && s.ctx.Err() != nil {
		return
	}
	v := s.keys[k]
	if v.Layout == vector.Calendar || v.Layout > vector.Bytes || w == stringWords {
		slices.SortStableFunc(items, func(a, b item) int {
			return CompareRows(s.orders[k:], s.keys[k:], int(a.row), s.keys[k:], int(b.row))
		})
		return
	}
	flip := -uint64(Bit(s.orders[k].Descending))
	for i := range items {
		items[i].word = sortWord(v, int(items[i].row), w) ^ flip
	}
	sortItems(items, spare)
	for from := 0; from < len(items); {
		word, to := items[from].word, from+1
		for to < len(items) && items[to].word == word {
			to++
		}
		if v.Layout == vector.Int128 && w == 0 || v.Layout == vector.Bytes && byte(word^flip) == 8 {
			s.byWord(items[from:to], spare[from:to], k, w+1)
		} else {
			s.byColumn(items[from:to], spare[from:to], k+1)
		}
		from = to
	}
}

// sortWord returns word w of row i, such that words order as the values do. A
// string's word is seven bytes and a count: 8 if more bytes follow.
func sortWord(v *vector.Vector, i, w int) uint64 {
	const sign = 1 << 63
	switch v.Layout {
	case vector.Bool:
		return uint64(Bit(vector.Values[bool](v)[i]))
	case vector.Float32, vector.Float64:
		word := hashRow(v, i)
		return word ^ (uint64(int64(word)>>63) | sign)
	case vector.Int128:
		x := vector.Values[decimal.Int128](v)[i]
		if w == 0 {
			return uint64(x.Hi) ^ sign
		}
		return x.Lo
	case vector.Bytes:
		s := vector.Values[vector.Span](v)[i]
		from, n := int(s.Off)+7*w, min(int(s.Len)-7*w, 8)
		if from+8 <= len(v.Bytes) {
			return binary.BigEndian.Uint64(v.Bytes[from:])&^(math.MaxUint64>>(8*min(n, 7))) | uint64(n)
		}
		var word [8]byte
		word[7] = byte(copy(word[:], v.Bytes[from:from+n]))
		return binary.BigEndian.Uint64(word[:])
	default:
		return uint64(v.Int(i)) ^ sign
	}
}

// sortItems orders items by word. They come in order of row, and ties stay so.
func sortItems(items, spare []item) {
	if len(items) < radixFrom {
		for i, it := range items {
			for ; i > 0 && items[i-1].word > it.word; i-- {
				items[i] = items[i-1]
			}
			items[i] = it
		}
		return
	}
	lo, hi, sorted := items[0].word, items[0].word, true
	for _, it := range items {
		sorted = sorted && it.word >= hi
		lo, hi = min(lo, it.word), max(hi, it.word)
	}
	if sorted {
		return
	}
	// One pass on the highest bits that vary leaves buckets that fit the cache.
	shift := max(bits.Len64(hi-lo)-min(8, bits.Len(uint(len(items)))-1), 0)
	var counts [256]int
	ends := counts[:(hi-lo)>>shift+1]
	for _, it := range items {
		ends[byte((it.word-lo)>>shift)]++
	}
	at := 0
	for b, count := range ends {
		ends[b], at = at, at+count
	}
	for _, it := range items {
		b := byte((it.word - lo) >> shift)
		spare[ends[b]] = it
		ends[b]++
	}
	copy(items, spare)
	if from := 0; shift > 0 {
		for _, to := range ends {
			if to-from > 1 {
				sortItems(items[from:to], spare[from:to])
			}
			from = to
		}
	}
}
