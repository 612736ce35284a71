package syntax

import "iter"

// Children returns the expressions directly inside e, those of a call's
// FILTER, WITHIN GROUP and OVER included. It does not enter subqueries.
func Children(e Expr) []Expr {
	var children []Expr
	MapChildren(e, func(child Expr) Expr {
		children = append(children, child)
		return child
	})
	return children
}

// Walk yields e and every expression inside it, parents first. It does not enter subqueries.
func Walk(e Expr) iter.Seq[Expr] {
	return func(yield func(Expr) bool) {
		for stack := []Expr{e}; len(stack) > 0; {
			next := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if !yield(next) {
				return
			}
			children := Children(next)
			for i := len(children) - 1; i >= 0; i-- {
				stack = append(stack, children[i])
			}
		}
	}
}

// MapChildren returns a copy of e in which each of its [Children] is replaced by f of it.
func MapChildren(e Expr, f func(Expr) Expr) Expr {
	m := mapper(f)
	switch e := e.(type) {
	case *Named:
		return edit(e, func(c *Named) { c.Expr = f(c.Expr) })
	case *Call:
		return edit(e, func(c *Call) {
			c.Args, c.WithinGroup = m.list(c.Args), m.keys(c.WithinGroup)
			c.Filter, c.Over = m.optional(c.Filter), m.window(c.Over)
		})
	case *NamedArg:
		return edit(e, func(c *NamedArg) { c.Value = f(c.Value) })
	case *Unary:
		return edit(e, func(c *Unary) { c.Operand = f(c.Operand) })
	case *Binary:
		return edit(e, func(c *Binary) { c.Left, c.Right = f(c.Left), f(c.Right) })
	case *And:
		return edit(e, func(c *And) { c.Operands = m.list(c.Operands) })
	case *Or:
		return edit(e, func(c *Or) { c.Operands = m.list(c.Operands) })
	case *Cast:
		return edit(e, func(c *Cast) { c.Expr = f(c.Expr) })
	case *Case:
		return edit(e, func(c *Case) {
			c.Operand = m.optional(c.Operand)
			c.Whens = MapList(c.Whens, func(w When) When { return When{f(w.Condition), f(w.Result)} })
			c.Else = m.optional(c.Else)
		})
	case *In:
		return edit(e, func(c *In) { c.Expr, c.List = f(c.Expr), m.list(c.List) })
	case *Between:
		return edit(e, func(c *Between) { c.Expr, c.Low, c.High = f(c.Expr), f(c.Low), f(c.High) })
	case *Like:
		return edit(e, func(c *Like) { c.Expr, c.Pattern = f(c.Expr), f(c.Pattern) })
	case *LikeList:
		return edit(e, func(c *LikeList) { c.Expr, c.Patterns = f(c.Expr), m.list(c.Patterns) })
	case *InSubquery:
		return edit(e, func(c *InSubquery) { c.Values = m.list(c.Values) })
	case *Lambda:
		return edit(e, func(c *Lambda) { c.Body = f(c.Body) })
	case *Subscript:
		return edit(e, func(c *Subscript) { c.Expr, c.Index = f(c.Expr), f(c.Index) })
	case *Field:
		return edit(e, func(c *Field) { c.Expr = f(c.Expr) })
	case *Path:
		return edit(e, func(c *Path) { c.Expr = f(c.Expr) })
	case *Identifier:
		return edit(e, func(c *Identifier) { c.Expr = f(c.Expr) })
	case *Collate:
		return edit(e, func(c *Collate) { c.Expr = f(c.Expr) })
	case *Opaque:
		return edit(e, func(c *Opaque) { c.Args = m.list(c.Args) })
	default:
		return e
	}
}

// edit returns a changed copy of node.
func edit[T any](node *T, change func(*T)) *T {
	c := *node
	change(&c)
	return &c
}

// MapList returns a new list that has f of each item, or nil if there are none.
// It serves those who rebuild a tree or translate it, node by node.
func MapList[From, To any](items []From, f func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

type mapper func(Expr) Expr

func (m mapper) optional(e Expr) Expr {
	if e == nil {
		return nil
	}
	return m(e)
}

func (m mapper) list(exprs []Expr) []Expr { return MapList(exprs, m) }

func (m mapper) keys(keys []SortKey) []SortKey {
	return MapList(keys, func(k SortKey) SortKey {
		k.Expr = m(k.Expr)
		return k
	})
}

func (m mapper) window(w *Window) *Window {
	if w == nil {
		return nil
	}
	return edit(w, func(c *Window) {
		c.PartitionBy, c.OrderBy = m.list(c.PartitionBy), m.keys(c.OrderBy)
		if c.Frame != nil {
			c.Frame = edit(c.Frame, func(f *Frame) {
				f.Start.Offset, f.End.Offset = m.optional(f.Start.Offset), m.optional(f.End.Offset)
			})
		}
	})
}
