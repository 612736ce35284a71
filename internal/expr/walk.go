package expr

import (
	"maps"
	"reflect"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
)

// Walk calls visit on e and, where it returns true, on what lies below. A nil e is skipped.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	if c, ok := e.(*Compare); ok { // Children would allocate, and conditions are walked by most rules.
		Walk(c.Left, visit)
		Walk(c.Right, visit)
		return
	}
	for _, child := range e.Children() {
		Walk(child, visit)
	}
}

// Any reports whether test holds for any node of e.
func Any(e Expr, test func(Expr) bool) bool {
	found := false
	Walk(e, func(n Expr) bool {
		found = found || test(n)
		return !found
	})
	return found
}

// Contains reports whether e has a node of type N.
func Contains[N Expr](e Expr) bool {
	return Any(e, func(n Expr) bool { _, ok := n.(N); return ok })
}

// MapChildren returns e with f applied to each operand, or e itself if none changed.
func MapChildren(e Expr, f func(Expr) Expr) Expr {
	if c, ok := e.(*Compare); ok { // as in Walk
		if left, right := f(c.Left), f(c.Right); left != c.Left || right != c.Right {
			return NewCompare(c.Op, left, right)
		}
		return e
	}
	children := e.Children()
	var changed []Expr
	for i, child := range children {
		if mapped := f(child); mapped != child {
			if changed == nil {
				changed = slices.Clone(children)
			}
			changed[i] = mapped
		}
	}
	if changed == nil {
		return e
	}
	return e.WithChildren(changed)
}

// Rewrite applies f to every node from the leaves up. A nil e stays nil.
func Rewrite(e Expr, f func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	return f(MapChildren(e, func(child Expr) Expr { return Rewrite(child, f) }))
}

// Substitute replaces columns by expressions.
func Substitute(e Expr, by map[ID]Expr) Expr {
	return Rewrite(e, func(n Expr) Expr {
		if c, ok := n.(*Column); ok && by[c.ID] != nil {
			return by[c.ID]
		}
		return n
	})
}

// IsVolatile reports whether e calls a volatile function.
func IsVolatile(e Expr) bool {
	return Any(e, func(n Expr) bool { c, ok := n.(*Call); return ok && c.Fn.Volatile })
}

// CanFail reports whether some input could make e raise an error.
func CanFail(e Expr) bool {
	fails := false
	Walk(e, func(n Expr) bool {
		if c, ok := n.(*Call); ok && !c.Fn.Total {
			fails = true
		}
		_, caught := n.(*Try)
		return !fails && !caught
	})
	return fails
}

// IsConstant reports whether e has one value that can be computed without any input.
func IsConstant(e Expr) bool {
	hasLambda, hasColumn := false, false
	varies := Any(e, func(n Expr) bool {
		switch n := n.(type) {
		case *Call:
			return n.Fn.Volatile
		case *Column:
			hasColumn = true
			return !hasLambda // Otherwise it may be a parameter.
		case *Lambda:
			hasLambda = true
			return false
		case *Literal, *Case, *Coalesce, *Try, *Compare, *And, *Or, *Not, *IsNull, *In:
			return false
		}
		return true
	})
	return !varies && (!hasColumn || len(Free(e)) == 0)
}

// Set is a set of columns.
type Set map[ID]struct{}

// SetOf returns the set of the given columns.
func SetOf(columns []*Column) Set {
	s := make(Set, len(columns))
	for _, c := range columns {
		s.Add(c.ID)
	}
	return s
}

// Add puts id in s.
func (s Set) Add(id ID) { s[id] = struct{}{} }

// AddAll puts the members of other in s.
func (s Set) AddAll(other Set) { maps.Copy(s, other) }

// Has reports whether id is in s.
func (s Set) Has(id ID) bool { _, ok := s[id]; return ok }

// Among returns the members of s that are among the columns. For a small s, it is quicker than [SetOf].
func (s Set) Among(columns []*Column) Set {
	found := Set{}
	for _, c := range columns {
		if s.Has(c.ID) {
			found.Add(c.ID)
		}
	}
	return found
}

// Within reports whether every member of s is in other.
func (s Set) Within(other Set) bool {
	for id := range s {
		if !other.Has(id) {
			return false
		}
	}
	return true
}

// Meets reports whether s and other share a member.
func (s Set) Meets(other Set) bool {
	for id := range s {
		if other.Has(id) {
			return true
		}
	}
	return false
}

// Free returns the input columns that the expressions read; lambda parameters are none.
func Free(list ...Expr) Set {
	free := Set{}
	for _, e := range list {
		Walk(e, func(n Expr) bool {
			switch n := n.(type) {
			case *Column:
				free.Add(n.ID)
			case *Lambda:
				inner := Free(n.Body)
				for _, p := range n.Params {
					delete(inner, p.ID)
				}
				free.AddAll(inner)
				return false
			}
			return true
		})
	}
	return free
}

// Equal reports whether a and b compute the same. Two volatile calls, and two
// nodes of another package, are equal only if they are one node.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil || reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	if x, ok := a.(*Lambda); ok {
		y, renamed := b.(*Lambda), map[ID]Expr{}
		for i, p := range x.Params[:min(len(x.Params), len(y.Params))] {
			renamed[p.ID] = y.Params[i]
		}
		return len(x.Params) == len(y.Params) && Equal(Substitute(x.Body, renamed), y.Body)
	}
	return sameNode(a, b) && slices.EqualFunc(a.Children(), b.Children(), Equal)
}

// sameNode compares two nodes of one Go type, operands aside.
func sameNode(a, b Expr) bool {
	switch x := a.(type) {
	case *Column:
		return x.ID == b.(*Column).ID
	case *Literal:
		y := b.(*Literal).Value
		if x.Value.Type != y.Type || vector.Compare(x.Value, 0, y, 0) != 0 {
			return false
		}
		return x.String() == b.String() // tells -0.0 from 0.0
	case *Call:
		y := b.(*Call)
		return !x.Fn.Volatile && x.Fn.Name == y.Fn.Name && x.Fn.Key == y.Fn.Key && x.T == y.T
	case *Compare:
		return x.Op == b.(*Compare).Op
	case *Aggregate:
		y := b.(*Aggregate)
		return x.Fn.Name == y.Fn.Name && x.Fn.Key == y.Fn.Key && x.T == y.T && x.Distinct == y.Distinct && len(x.Args) == len(y.Args)
	case *Analytic:
		y := b.(*Analytic)
		return x.Kind == y.Kind && x.Offset == y.Offset && x.IgnoreNulls == y.IgnoreNulls
	case *Window:
		y := b.(*Window)
		return x.Range == y.Range && sameBound(x.Start, y.Start) && sameBound(x.End, y.End)
	case *Case, *Coalesce, *Try, *And, *Or, *Not, *IsNull, *In:
		return true
	}
	return false
}

func sameBound(a, b Bound) bool {
	return a.Unbounded == b.Unbounded && a.Rows == b.Rows && (a.Key == nil) == (b.Key == nil)
}

// Index returns the place of the first expression in list that equals e, or -1.
func Index[E Expr](list []E, e Expr) int {
	return slices.IndexFunc(list, func(x E) bool { return Equal(x, e) })
}

// Named gives the value of Expr the identity Column. A column that is merely
// passed on has itself as Expr.
type Named struct {
	Column *Column
	Expr   Expr
}

// As names e with a new column.
func As(e Expr, name string) Named { return Named{NewColumn(name, e.Type(), e.Nullable()), e} }

// Keep passes columns on unchanged.
func Keep(columns ...*Column) []Named {
	list := make([]Named, len(columns))
	for i, c := range columns {
		list[i] = Named{c, c}
	}
	return list
}

// IsKept reports whether n merely passes a column on.
func (n Named) IsKept() bool {
	c, ok := n.Expr.(*Column)
	return ok && c.ID == n.Column.ID
}

// Columns returns the Column of each item.
func Columns(list []Named) []*Column {
	columns := make([]*Column, len(list))
	for i, n := range list {
		columns[i] = n.Column
	}
	return columns
}

// Exprs returns the Expr of each item.
func Exprs(list []Named) []Expr {
	exprs := make([]Expr, len(list))
	for i, n := range list {
		exprs[i] = n.Expr
	}
	return exprs
}

// KeyExprs returns the Expr of each key.
func KeyExprs(keys []SortKey) []Expr {
	exprs := make([]Expr, len(keys))
	for i, k := range keys {
		exprs[i] = k.Expr
	}
	return exprs
}
