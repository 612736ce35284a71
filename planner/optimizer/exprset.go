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
	for _, i := range s.places[fingerprint(e)] {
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
			key := fingerprint(s.list[i])
			s.places[key] = append(s.places[key], i)
		}
	}
	return len(s.list) - 1, true
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for expressions that are expr.Equal.
func fingerprint(e expr.Expr) uint64 {
	var h uint64
	switch n := e.(type) {
	case *expr.Column:
		return maphash.Comparable(fingerprintSeed, n.ID)
	case *expr.Literal:
		switch v := n.Value; {
		case v.IsNull(0):
		case v.Layout == vector.Bytes:
			return maphash.Bytes(fingerprintSeed, v.BytesAt(0))
		case v.Layout.IsFixed():
			return maphash.Bytes(fingerprintSeed, v.Data[:v.Layout.Width()])
		}
	case *expr.Lambda: // equal lambdas name their parameters differently
		return 0
	case *expr.Call:
		h = maphash.String(fingerprintSeed, n.Fn.Name)
	case *expr.Aggregate:
		h = maphash.String(fingerprintSeed, n.Fn.Name)
	case *expr.Compare:
		h = uint64(n.Op)
	}
	for _, child := range e.Children() {
		h = mix(h, fingerprint(child))
	}
	return h + 1
}

func mix(h, next uint64) uint64 { return (bits.RotateLeft64(h, 23) + next) * 0x9e3779b97f4a7c15 }
