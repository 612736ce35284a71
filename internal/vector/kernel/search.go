package kernel

import (
	"bytes"
	"sort"

	"github.com/gosql-engine/gosql/internal/vector"
)

// Ladder is sorted rows among which others are placed. It is safe for many goroutines.
type Ladder struct {
	keys   []*vector.Vector
	orders []Order
	// Most rows are placed by one sort word of the first key: the first on which the rungs can differ.
	words  []uint64 // nil if that key has no words
	word   int
	prefix []byte // the bytes of a string before that word
}

// NewLadder takes flat columns of one or more rows that are in the given order.
func NewLadder(keys []*vector.Vector, orders []Order) *Ladder {
	l, first := &Ladder{keys: keys, orders: orders}, keys[0]
	if first.Layout == vector.Calendar || first.Layout > vector.Bytes || first.IsNull(0) || first.IsNull(first.Len-1) {
		return l
	}
	if first.Layout == vector.Bytes {
		a, b := first.BytesAt(0), first.BytesAt(first.Len-1)
		for end := 7; end <= min(len(a), len(b)) && bytes.Equal(a[:end], b[:end]); end += 7 {
			l.word, l.prefix = l.word+1, a[:end]
		}
	}
	for i := range first.Len {
		l.words = append(l.words, l.wordOf(first, i))
	}
	return l
}

func (l *Ladder) wordOf(v *vector.Vector, i int) uint64 {
	return sortWord(v, i, l.word) ^ -uint64(Bit(l.orders[0].Descending))
}

// Place returns how many rungs come before row i of the flat keys, and whether it ties with the next.
func (l *Ladder) Place(keys []*vector.Vector, i int) (below int, ties bool) {
	from, to := 0, l.keys[0].Len
	if l.words != nil && !keys[0].IsNull(i) && (l.word == 0 || bytes.HasPrefix(keys[0].BytesAt(i), l.prefix)) {
		word := l.wordOf(keys[0], i)
		for n := to; n > 1; n -= n / 2 {
			from += n / 2 * Bit(l.words[from+n/2-1] < word)
		}
		from += Bit(l.words[from] < word)
		for to = from; to < len(l.words) && l.words[to] == word; {
			to++
		}
	}
	if from == to {
		return from, false
	}
	below, ties = sort.Find(to-from, func(k int) int { return CompareRows(l.orders, keys, i, l.keys, from+k) })
	return from + below, ties
}
