package hashtable

import (
	"math/bits"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// IntSet tells quickly whether an integer may be among some keys. It is a
// bitmap of their range where that is small enough, and otherwise a Bloom filter.
// It is safe for many goroutines.
type IntSet struct {
	Min, Max int64 // Min > Max if there are no keys
	Exact    bool  // it is a bitmap, and never mistaken
	words    []uint64
}

// NewIntSet returns the set of the values that are not NULL.
func NewIntSet(values []int64, nulls []bool) *IntSet {
	// A bitmap may take up to a megabyte, or 32 bytes a key: no more than a hash table would.
	n := uint64(len(values))
	mostBits := max(min(1<<23, (n+1)<<17), 256*n)
	s := &IntSet{}
	if s.Min, s.Max = kernel.Bounds(values, nulls); s.Min > s.Max {
		s.Min, s.Max = 1, 0
	}
	span := uint64(max(s.Max, s.Min) - s.Min)
	if s.Exact = span < mostBits; s.Exact {
		s.words = make([]uint64, span/64+2) // the last stays 0, for keys out of range
	} else {
		s.words = make([]uint64, slotsFor(len(values)/8, 0)) // 16 to 32 bits a key
	}
	for i, x := range values {
		switch {
		case nulls != nil && nulls[i]:
		case s.Exact:
			s.words[uint64(x-s.Min)/64] |= 1 << (uint64(x-s.Min) % 64)
		default:
			h := kernel.Mix(uint64(x))
			s.words[h&uint64(len(s.words)-1)] |= bloomBits(h)
		}
	}
	return s
}

// bloomBits puts a key's three bits in one word, so that a test is one load.
func bloomBits(h uint64) uint64 { return 1<<(h>>58) | 1<<(h>>52%64) | 1<<(h>>46%64) }

// Size returns the bytes that the set holds.
func (s *IntSet) Size() int64 { return int64(8 * len(s.words)) }

// Select keeps the rows of a flat integer vector that are not NULL and may be
// in the set, on the terms of kernel's functions, except that sel is never nil.
func (s *IntSet) Select(v *vector.Vector, sel, out []int32) []int32 {
	switch v.Layout {
	case vector.Int8:
		out = selectMembers(s, vector.Values[int8](v), sel, out)
	case vector.Int16:
		out = selectMembers(s, vector.Values[int16](v), sel, out)
	case vector.Int32:
		out = selectMembers(s, vector.Values[int32](v), sel, out)
	default:
		out = selectMembers(s, vector.Values[int64](v), sel, out)
	}
	return kernel.DropNulls(v, out)
}

func selectMembers[T vector.Integer](s *IntSet, values []T, sel, out []int32) []int32 {
	if s.Exact {
		return kernel.SelectMembers(values, s.Min, s.Max, s.words, sel, out)
	}
	n, words, last := 0, s.words, uint64(len(s.words)-1)
	for _, i := range sel {
		h := kernel.Mix(uint64(values[i]))
		out[n] = i
		n += kernel.Bit(^words[h&last]&bloomBits(h) == 0)
	}
	return out[:n]
}

// ranks returns, for each word of an exact set, how many keys come before it, and the count of all.
func (s *IntSet) ranks() (before []int32, total int) {
	before = make([]int32, len(s.words))
	for w, word := range s.words {
		before[w] = int32(total)
		total += bits.OnesCount64(word)
	}
	return before, total
}

// rank returns the place of a member among the keys of an exact set.
func (s *IntSet) rank(before []int32, key int64) int32 {
	k := uint64(key - s.Min)
	return before[k/64] + int32(bits.OnesCount64(s.words[k/64]&(1<<(k%64)-1)))
}
