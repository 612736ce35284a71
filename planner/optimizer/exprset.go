package optimizer

import (
	"hash/maphash"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

// exprSet numbers distinct expressions from 0, in the order that they are added.
type exprSet struct {
	list   []expr.Expr
	places map[uint64][]int // by fingerprint; nil while list is short
	// prints has the fingerprints of large expressions, so that looking up every node of a deep tree is linear.
	prints map[expr.Expr]uint64
}

// shortList is the length up to which searching beats hashing.
const shortList = 8

func newExprSet(list ...expr.Expr) *exprSet {
	s := &exprSet{}
	for _, e := range list {
		s.add(e)
	}
	return s
}

// find returns the number of e, or -1.
func (s *exprSet) find(e expr.Expr) int {
	if s.places == nil {
		return expr.Index(s.list, e)
	}
	for _, i := range s.places[s.fingerprint(e)] {
		if expr.Equal(s.list[i], e) {
			return i
		}
	}
	return -1
}

func (s *exprSet) has(e expr.Expr) bool { return s.find(e) >= 0 }

// add returns the number of e, and whether it is new.
func (s *exprSet) add(e expr.Expr) (int, bool) {
	if i := s.find(e); i >= 0 {
		return i, false
	}
	s.list = append(s.list, e)
	if len(s.list) > shortList {
		first := len(s.list) - 1
		if s.places == nil {
			s.places, first = map[uint64][]int{}, 0
		}
		for i := first; i < len(s.list); i++ {
			key := s.fingerprint(s.list[i])
			s.places[key] = append(s.places[key], i)
		}
	}
	return len(s.list) - 1, true
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for expressions that are expr.Equal.
func (s *exprSet) fingerprint(e expr.Expr) uint64 {
	h, _ := s.hash(e)
	return h
}

// hash returns e's fingerprint, and how many nodes it had to look at.
func (s *exprSet) hash(e expr.Expr) (h uint64, nodes int) {
	if h, ok := s.prints[e]; ok {
		return h, 1
	}
	switch n := e.(type) {
	case *expr.Column:
		return maphash.Comparable(fingerprintSeed, n.ID), 1
	case *expr.Literal:
		switch v := n.Value; {
		case v.IsNull(0):
		case v.Layout == vector.Bytes:
			return maphash.Bytes(fingerprintSeed, v.BytesAt(0)), 1
		case v.Layout.IsFixed():
			return maphash.Bytes(fingerprintSeed, v.Data[:v.Layout.Width()]), 1
		}
	case *expr.Lambda: // equal lambdas name their parameters differently
		return 0, 1
	case *expr.Call:
		h = maphash.String(fingerprintSeed, n.Fn.Name)
	case *expr.Aggregate:
		h = maphash.String(fingerprintSeed, n.Fn.Name)
	case *expr.Compare:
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
		s.prints = map[expr.Expr]uint64{}
	}
	s.prints[e] = h + 1
	return h + 1, 1
}

func mix(h, next uint64) uint64 { return (bits.RotateLeft64(h, 23) + next) * 0x9e3779b97f4a7c15 }
