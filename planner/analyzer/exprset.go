package analyzer

import (
	"cmp"
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// exprSet numbers expressions, taking those that differ only in the order of commuting operands as one.
type exprSet struct {
	written map[logical.Plan]syntax.Relation
	list    []expr.Expr
	buckets map[uint64][]int
	hashes  map[expr.Expr]uint64 // of inner nodes, so that looking up every node of a tree is linear
}

func (p *pass) newExprSet(list ...expr.Expr) *exprSet {
	s := &exprSet{written: p.written, buckets: map[uint64][]int{}, hashes: map[expr.Expr]uint64{}}
	for _, x := range list {
		s.add(x)
	}
	return s
}

// find returns the number of x, or -1.
func (s *exprSet) find(x expr.Expr) int {
	if len(s.list) == 0 {
		return -1
	}
	for _, i := range s.buckets[s.hash(x)] {
		if s.equivalent(s.list[i], x) {
			return i
		}
	}
	return -1
}

// add returns the number of x, which is the next one if x is new.
func (s *exprSet) add(x expr.Expr) int {
	i := s.find(x)
	if i < 0 {
		h := s.hash(x)
		i = len(s.list)
		s.list, s.buckets[h] = append(s.list, x), append(s.buckets[h], i)
	}
	return i
}

var hashSeed = maphash.MakeSeed()

// hash ignores the order of operands, and what is inside a lambda.
func (s *exprSet) hash(x expr.Expr) uint64 {
	h, known := s.hashes[x]
	if known {
		return h
	}
	switch x := x.(type) {
	case *expr.Column:
		return maphash.Comparable(hashSeed, x.ID)
	case *expr.Literal:
		return maphash.String(hashSeed, x.String())
	case *expr.Lambda:
		return 0
	case *expr.Call:
		h = maphash.String(hashSeed, x.Fn.Name+x.Fn.Key)
	case *expr.Aggregate:
		h = maphash.String(hashSeed, x.Fn.Name+x.Fn.Key)
	}
	for _, child := range x.Children() {
		h += s.hash(child)
	}
	s.hashes[x] = maphash.Comparable(hashSeed, h)
	return s.hashes[x]
}

func (s *exprSet) equivalent(a, b expr.Expr) bool {
	if expr.Equal(a, b) {
		return true
	}
	left, right := a.Children(), b.Children()
	if x, ok := a.(*logical.Subquery); ok {
		y, ok := b.(*logical.Subquery)
		return ok && x.Kind == y.Kind && slices.EqualFunc(left, right, s.equivalent) && s.written[x.Plan] != nil &&
			sameSyntax(reflect.ValueOf(s.written[x.Plan]), reflect.ValueOf(s.written[y.Plan]))
	}
	if len(left) != len(right) || len(left) == 0 {
		return false
	}
	if x, ok := a.(*expr.Compare); ok {
		y, ok := b.(*expr.Compare)
		if ok && x.Op == y.Op.Flip() && s.equivalent(x.Left, y.Right) && s.equivalent(x.Right, y.Left) {
			return true
		}
	}
	if _, isLambda := a.(*expr.Lambda); isLambda {
		return false
	}
	if commutes(a) {
		left, right = s.byHash(left), s.byHash(right)
	}
	// With the same operands, Equal compares the nodes themselves.
	return slices.EqualFunc(left, right, s.equivalent) && expr.Equal(a.WithChildren(left), b.WithChildren(left))
}

func (s *exprSet) byHash(list []expr.Expr) []expr.Expr {
	return slices.SortedStableFunc(slices.Values(list), func(a, b expr.Expr) int { return cmp.Compare(s.hash(a), s.hash(b)) })
}

func commutes(x expr.Expr) bool {
	switch x := x.(type) {
	case *expr.And, *expr.Or:
		return true
	case *expr.Call:
		return slices.Contains([]string{"+", "*", "&", "|", "^", "greatest", "least"}, x.Fn.Name)
	}
	return false
}

// sameSyntax compares two parts of syntax trees, wherever they were written. Payloads are never alike.
func sameSyntax(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return a.IsValid() == b.IsValid() && !a.IsValid()
	}
	switch t := a.Type(); {
	case t == reflect.TypeFor[syntax.At]():
		return true
	case t == reflect.TypeFor[syntax.Payload]():
		return false
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface:
		return a.Equal(b) || sameSyntax(a.Elem(), b.Elem())
	case t.Kind() == reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = sameSyntax(a.Index(i), b.Index(i))
		}
		return same
	case t.Kind() == reflect.Struct:
		same := true
		for i := 0; same && i < t.NumField(); i++ {
			same = sameSyntax(a.Field(i), b.Field(i))
		}
		return same
	}
	return a.Equal(b)
}
