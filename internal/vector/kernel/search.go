package kernel

import (
	"slices"
	"sort"

	"github.com/gosql-engine/gosql/internal/vector"
)

// Ladder is sorted rows among which others are placed. It is safe for many goroutines.
type Ladder struct {
	given  []Order
	keys   []*vector.Vector // with fields in place of structs
	orders []Order
	all    *flight
}

// flight is a run of rungs that tie on the keys before one, and on that key's bytes before at.
type flight struct {
	from, to int
	key, at  int
	// words has the distinct words there, of the rungs that are not NULL. It is nil if rows are compared instead.
	words []uint64
	above []*flight // the rungs with each word
	nulls *flight   // the others
}

// NewLadder takes flat columns of one or more rows that are in the given order.
func NewLadder(keys []*vector.Vector, orders []Order) *Ladder {
	l := &Ladder{given: orders}
	l.keys, l.orders = flattenStructs(keys, orders)
	l.all = l.newFlight(0, keys[0].Len, 0, 0)
	return l
}

func (l *Ladder) newFlight(from, to, key, at int) *flight {
	const deepest = 128 // bytes, after which comparing is quicker
	f := &flight{from: from, to: to, key: key, at: at}
	isFirst := key == 0 && at == 0
	if key == len(l.keys) || to-from < 2 && !isFirst || at > deepest || !HasWords(l.keys[key].Layout) {
		return f
	}
	v, order := l.keys[key], l.orders[key]
	middle := from + sort.Search(to-from, func(i int) bool { return v.IsNull(from+i) != order.NullsFirst })
	if order.NullsFirst {
		f.nulls, from = l.newFlight(from, middle, key+1, 0), middle
	} else {
		f.nulls, to = l.newFlight(middle, to, key+1, 0), middle
	}
	for from < to {
		word, end := sortWord(v, from, at), from+1
		for end < to && sortWord(v, end, at) == word {
			end++
		}
		next := nextWord(v, from, at)
		f.words = append(f.words, word^order.flip())
		f.above = append(f.above, l.newFlight(from, end, key+Bit(next == 0), next))
		from = end
	}
	return f
}

// Place sets places[i] to twice the number of rungs that come before row i of the flat keys,
// plus one if it ties with the next.
func (l *Ladder) Place(keys []*vector.Vector, places []int32) {
	keys, _ = flattenStructs(keys, l.given)
	f := l.all
	if f.words == nil {
		for i := range places {
			places[i] = l.climb(f, keys, i)
		}
		return
	}
	// Most rows are placed by their first word. The searches go side by side, so that none waits for memory.
	var buffer [256]uint64
	rows := vector.Sequence(len(places))
	for first := 0; first < len(rows); first += len(buffer) {
		part := places[first:min(first+len(buffer), len(rows))]
		words := buffer[:len(part)]
		fillWords(keys[0], 0, l.orders[0].flip(), rows[first:][:len(part)], words)
		clear(part)
		for n := len(f.words); n > 1; n -= n / 2 {
			half, rungs := int32(n/2), f.words[n/2-1:]
			for k, word := range words {
				part[k] += half & -int32(Bit(rungs[part[k]] < word))
			}
		}
		for k, word := range words {
			switch nearest := f.words[part[k]]; {
			case keys[0].IsNull(first + k):
				part[k] = l.climb(f.nulls, keys, first+k)
			case word < nearest:
				part[k] = 2 * int32(f.above[part[k]].from)
			case word > nearest:
				part[k] = 2 * int32(f.above[part[k]].to)
			default:
				part[k] = l.climb(f.above[part[k]], keys, first+k)
			}
		}
	}
}

// climb places row i, which ties with a flight as far as its rungs tie with each other.
func (l *Ladder) climb(f *flight, keys []*vector.Vector, i int) int32 {
	for f.words != nil {
		if keys[f.key].IsNull(i) {
			f = f.nulls
			continue
		}
		k, found := slices.BinarySearch(f.words, sortWord(keys[f.key], i, f.at)^l.orders[f.key].flip())
		if k == len(f.words) {
			return 2 * int32(f.above[k-1].to)
		}
		if f = f.above[k]; !found {
			return 2 * int32(f.from)
		}
	}
	below, ties := sort.Find(f.to-f.from, func(k int) int {
		return CompareRows(l.orders[f.key:], keys[f.key:], i, l.keys[f.key:], f.from+k)
	})
	return int32(2*(f.from+below) + Bit(ties))
}
