package expr

import (
	"hash/maphash"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/vector"
)

// Numbering numbers distinct expressions from 0, in the order that they are added.
type Numbering struct {
	List   []Expr           // must not be written
	places map[uint64][]int // by fingerprint; nil while List is short
	// prints has the fingerprints of large expressions, so that looking up every node of a deep tree is linear.
	prints map[Expr]uint64
}

// shortList is the length up to which searching beats hashing.
const shortList = 8

// NewNumbering returns a numbering of the expressions.
func NewNumbering(list ...Expr) *Numbering {
	s := &Numbering{}
	for _, e := range list {
		s.Add(e)
	}
	return s
}

// Find returns the number of e, or -1.
func (s *Numbering) Find(e Expr) int {
	if s.places == nil {
		return Index(s.List, e)
	}
	for _, i := range s.places[s.Fingerprint(e)] {
		if Equal(s.List[i], e) {
			return i
		}
	}
	return -1
}

// Has reports whether e has a number.
func (s *Numbering) Has(e Expr) bool { return s.Find(e) >= 0 }

// Add returns the number of e, and whether it is new.
func (s *Numbering) Add(e Expr) (int, bool) {
	if i := s.Find(e); i >= 0 {
		return i, false
	}
	return s.Append(e), true
}

// Append gives e the next number, even if an equal expression has one.
func (s *Numbering) Append(e Expr) int {
	s.List = append(s.List, e)
	if len(s.List) > shortList {
		first := len(s.List) - 1
		if s.places == nil {
			s.places, first = map[uint64][]int{}, 0
		}
		for i := first; i < len(s.List); i++ {
			key := s.Fingerprint(s.List[i])
			s.places[key] = append(s.places[key], i)
		}
	}
	return len(s.List) - 1
}

var fingerprintSeed = maphash.MakeSeed()

// Fingerprint is the same for expressions that are Equal.
func (s *Numbering) Fingerprint(e Expr) uint64 {
	h, _ := s.hash(e)
	return h
}

// hash returns e's fingerprint, and how many nodes it had to look at.
func (s *Numbering) hash(e Expr) (h uint64, nodes int) {
	if h, ok := s.prints[e]; ok {
		return h, 1
	}
	switch n := e.(type) {
	case *Column:
		return maphash.Comparable(fingerprintSeed, n.ID), 1
	case *Literal:
		switch v := n.Value; {
		case v.IsNull(0):
		case v.Layout == vector.Bytes:
			return maphash.Bytes(fingerprintSeed, v.BytesAt(0)), 1
		case v.Layout.IsFixed():
			return maphash.Bytes(fingerprintSeed, v.Data[:v.Layout.Width()]), 1
		}
	case *Lambda: // equal lambdas name their parameters differently
		return 0, 1
	case *Call:
		h = mix(maphash.String(fingerprintSeed, n.Fn.Name), maphash.String(fingerprintSeed, n.Fn.Key))
	case *Aggregate:
		h = mix(maphash.String(fingerprintSeed, n.Fn.Name), maphash.String(fingerprintSeed, n.Fn.Key))
	case *Compare:
		h = uint64(n.Op)
	}
	for _, child := range e.Children() {
		operand, more := s.hash(child)
		h, nodes = mix(h, operand), nodes+more
	}
	const worthKeeping = 32
	if nodes < worthKeeping {
		return h + 1, nodes + 1
	}
	if s.prints == nil {
		s.prints = map[Expr]uint64{}
	}
	s.prints[e] = h + 1
	return h + 1, 1
}

func mix(h, next uint64) uint64 { return (bits.RotateLeft64(h, 23) + next) * 0x9e3779b97f4a7c15 }
