package hashtable

import (
	"context"
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// IntSet tells quickly whether an integer may be among some keys. It is a
// bitmap of their range where that is small enough, and otherwise a Bloom filter.
// It is safe for many goroutines.
type IntSet struct {
	Min, Max int64    // Min > Max if there are no keys
	Exact    bool     // it is a bitmap, and never mistaken
	words    []uint64 // nil if it has the whole range
}

// NewIntSet returns the set of the values of a flat integer column that are not NULL.
// If shared is set, all the workers that are free fill it.
func NewIntSet(ctx context.Context, key *vector.Vector, shared bool) (*IntSet, error) {
	c := crew{ctx, shared}
	s, err := c.survey(key)
	if err != nil {
		return nil, err
	}
	return c.newIntSet(key, s)
}

// NewIntRange returns the set of all integers from lo to hi.
func NewIntRange(lo, hi int64) *IntSet {
	if lo > hi {
		lo, hi = 1, 0
	}
	return &IntSet{Min: lo, Max: hi}
}

// survey is what one pass tells of an integer column.
type survey struct {
	min, max int64 // 1 and 0 if all are NULL
	present  int   // the rows that are not NULL
	ascends  bool  // no row is NULL, and each is above the one before
}

func (c crew) survey(key *vector.Vector) (survey, error) {
	var mu sync.Mutex
	s := survey{min: math.MaxInt64, max: math.MinInt64, present: key.Len, ascends: true}
	err := c.eachRunOf(key, func(from int, values []int64, nulls []bool) {
		absent, falls := 0, kernel.Bit(from > 0 && key.Int(from-1) >= values[0])
		for _, null := range nulls {
			absent += kernel.Bit(null)
		}
		for i := 1; i < len(values) && falls == 0; i++ {
			falls = kernel.Bit(values[i-1] >= values[i])
		}
		lo, hi := values[0], values[len(values)-1]
		if falls+absent > 0 {
			lo, hi = kernel.Bounds(values, nulls)
		}
		mu.Lock()
		defer mu.Unlock()
		s = survey{min(s.min, lo), max(s.max, hi), s.present - absent, s.ascends && falls+absent == 0}
	})
	if s.min > s.max {
		s.min, s.max = 1, 0
	}
	return s, err
}

func (s survey) span() uint64 { return uint64(max(s.max, s.min) - s.min) }

// fitsBitmap lets a bitmap take up to a megabyte, or 32 bytes a key: no more than a hash table would.
func (s survey) fitsBitmap() bool {
	n := uint64(s.present)
	return s.span() < max(min(1<<23, (n+1)<<17), 256*n)
}

func (c crew) newIntSet(key *vector.Vector, found survey) (*IntSet, error) {
	s := &IntSet{Min: found.min, Max: found.max, Exact: found.fitsBitmap()}
	if s.Exact {
		s.words = make([]uint64, found.span()/64+2) // the last stays 0, for keys out of range
	} else {
		s.words = make([]uint64, slotsFor(found.present/8, 0)) // 16 to 32 bits a key
	}
	// An atomic write costs several plain ones. It pays where keys in order share it, or where many workers take part.
	const manyWorkers = 4
	c.shared = c.shared && (found.ascends || c.size() >= manyWorkers)
	return s, c.eachRunOf(key, func(_ int, values []int64, nulls []bool) {
		if c.shared {
			s.addShared(values, nulls)
			return
		}
		for i, x := range values {
			if nulls == nil || !nulls[i] {
				at, mask := s.locate(x)
				s.words[at] |= mask
			}
		}
	})
}

// locate returns the word and the bits of a key.
func (s *IntSet) locate(x int64) (at, mask uint64) {
	if s.Exact {
		return uint64(x-s.Min) / 64, 1 << (uint64(x-s.Min) % 64)
	}
	h := kernel.Mix(uint64(x))
	return h & uint64(len(s.words)-1), bloomBits(h)
}

// addShared adds keys while other goroutines do. It writes once for a run of keys that share a word.
func (s *IntSet) addShared(values []int64, nulls []bool) {
	var word, pending uint64
	write := func() {
		if pending&^atomic.LoadUint64(&s.words[word]) != 0 {
			atomic.OrUint64(&s.words[word], pending)
		}
	}
	for i, x := range values {
		if nulls != nil && nulls[i] {
			continue
		}
		at, mask := s.locate(x)
		if at != word {
			write()
			word, pending = at, 0
		}
		pending |= mask
	}
	write()
}

// bloomBits puts a key's three bits in one word, so that a test is one load.
func bloomBits(h uint64) uint64 { return 1<<(h>>58) | 1<<(h>>52%64) | 1<<(h>>46%64) }

// Size returns the bytes that the set holds.
func (s *IntSet) Size() int64 { return int64(8 * len(s.words)) }

// Select keeps the rows of a flat integer vector that are not NULL and may be
// in the set, on the terms of kernel's functions, except that sel is never nil.
func (s *IntSet) Select(v *vector.Vector, sel, out []int32) []int32 {
	if s.words == nil {
		return kernel.SelectRange(v, s.Min, s.Max, sel, out)
	}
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

// rank returns the place of a member among the keys of an exact set. Before is nil for a set without gaps.
func (s *IntSet) rank(before []int32, key int64) int32 {
	k := uint64(key - s.Min)
	if before == nil {
		return int32(k)
	}
	return before[k/64] + int32(bits.OnesCount64(s.words[k/64]&(1<<(k%64)-1)))
}
