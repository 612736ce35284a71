package logical

import (
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/expr"
)

// mapper passes the parts of a node through functions, any of which may be nil.
type mapper struct {
	onPlan   func(Plan) Plan
	onExpr   func(expr.Expr) expr.Expr
	onColumn func(*expr.Column) *expr.Column // for the columns that a node defines or passes on by name
	changed  bool
}

// mappers spares an allocation for each node in each rule, which is much of the time of a small query.
var mappers = sync.Pool{New: func() any { return new(mapper) }}

// mapNode returns p with its inputs and its own expressions passed through two functions, or p itself if none changed.
func mapNode(p Plan, onPlan func(Plan) Plan, onExpr func(expr.Expr) expr.Expr) Plan {
	m := mappers.Get().(*mapper)
	m.onPlan, m.onExpr = onPlan, onExpr
	if next := p.remake(m); m.changed {
		p = next
	}
	*m = mapper{}
	mappers.Put(m)
	return p
}

// remade allocates a copy of a node only if something in it has changed.
func remade[N any, P interface {
	*N
	Plan
}](m *mapper, n N) Plan {
	if !m.changed {
		return nil
	}
	return P(new(n))
}

func through[T comparable](m *mapper, f func(T) T, x T) T {
	var none T
	if f == nil || x == none {
		return x
	}
	y := f(x)
	m.changed = m.changed || y != x
	return y
}

func each[T comparable](list []T, f func(T) T) []T {
	out, shared := list, true
	for i, x := range list {
		if y := f(x); y != x {
			if shared {
				out, shared = slices.Clone(list), false
			}
			out[i] = y
		}
	}
	return out
}

func (m *mapper) plan(p Plan) Plan                   { return through(m, m.onPlan, p) }
func (m *mapper) expr(e expr.Expr) expr.Expr         { return through(m, m.onExpr, e) }
func (m *mapper) column(c *expr.Column) *expr.Column { return through(m, m.onColumn, c) }

func (m *mapper) named(n expr.Named) expr.Named {
	return expr.Named{Expr: m.expr(n.Expr), Column: m.column(n.Column)}
}

func (m *mapper) key(k expr.SortKey) expr.SortKey {
	k.Expr = m.expr(k.Expr)
	return k
}

func (n Scan) remake(m *mapper) Plan      { n.Columns = each(n.Columns, m.column); return remade(m, n) }
func (n Values) remake(m *mapper) Plan    { n.Columns = each(n.Columns, m.column); return remade(m, n) }
func (n WorkTable) remake(m *mapper) Plan { n.Columns = each(n.Columns, m.column); return remade(m, n) }
func (n Range) remake(m *mapper) Plan     { n.Column = m.column(n.Column); return remade(m, n) }
func (n Limit) remake(m *mapper) Plan     { n.Input = m.plan(n.Input); return remade(m, n) }

func (n Project) remake(m *mapper) Plan {
	n.Input, n.Items = m.plan(n.Input), each(n.Items, m.named)
	return remade(m, n)
}

func (n Extend) remake(m *mapper) Plan {
	n.Input, n.Items = m.plan(n.Input), each(n.Items, m.named)
	return remade(m, n)
}

func (n Filter) remake(m *mapper) Plan {
	n.Input, n.Condition = m.plan(n.Input), m.expr(n.Condition)
	return remade(m, n)
}

func (n Aggregate) remake(m *mapper) Plan {
	n.Input, n.Keys, n.Aggregates = m.plan(n.Input), each(n.Keys, m.named), each(n.Aggregates, m.named)
	return remade(m, n)
}

func (n Expand) remake(m *mapper) Plan {
	n.Input, n.Columns, n.Rows = m.plan(n.Input), each(n.Columns, m.column), slices.Clone(n.Rows)
	for i, row := range n.Rows {
		n.Rows[i] = each(row, m.expr)
	}
	return remade(m, n)
}

func (n Window) remake(m *mapper) Plan {
	n.Input, n.PartitionBy, n.OrderBy = m.plan(n.Input), each(n.PartitionBy, m.expr), each(n.OrderBy, m.key)
	n.Functions = each(n.Functions, m.named)
	return remade(m, n)
}

func (n Generate) remake(m *mapper) Plan {
	n.Input, n.Generator, n.Columns = m.plan(n.Input), m.expr(n.Generator).(*expr.Generator), each(n.Columns, m.column)
	return remade(m, n)
}

func (n Union) remake(m *mapper) Plan {
	n.Inputs, n.Columns = each(n.Inputs, m.plan), each(n.Columns, m.column)
	return remade(m, n)
}

func (n Sort) remake(m *mapper) Plan {
	n.Input, n.Keys = m.plan(n.Input), each(n.Keys, m.key)
	return remade(m, n)
}

func (n Repartition) remake(m *mapper) Plan {
	n.Input, n.Hash, n.Order = m.plan(n.Input), each(n.Hash, m.expr), each(n.Order, m.key)
	return remade(m, n)
}

func (n Recursive) remake(m *mapper) Plan {
	n.Anchor, n.Step, n.Columns = m.plan(n.Anchor), m.plan(n.Step), each(n.Columns, m.column)
	return remade(m, n)
}

func (n Join) remake(m *mapper) Plan {
	n.Left, n.Right, n.Condition, n.Test = m.plan(n.Left), m.plan(n.Right), m.expr(n.Condition), m.expr(n.Test)
	n.Mark = m.column(n.Mark)
	return remade(m, n)
}

// MapChildren returns p with f applied to each input, or p itself if none changed.
func MapChildren(p Plan, f func(Plan) Plan) Plan { return mapNode(p, f, nil) }

// MapExprs returns p with f applied to each of its own expressions, or p itself if none changed.
func MapExprs(p Plan, f func(expr.Expr) expr.Expr) Plan { return mapNode(p, nil, f) }

// Exprs returns p's own expressions.
func Exprs(p Plan) []expr.Expr {
	var list []expr.Expr
	MapExprs(p, func(e expr.Expr) expr.Expr {
		list = append(list, e)
		return e
	})
	return list
}

// Rewrite applies f to every node from the leaves up. It does not enter subqueries.
func Rewrite(p Plan, f func(Plan) Plan) Plan {
	var visit func(Plan) Plan
	visit = func(p Plan) Plan { return f(MapChildren(p, visit)) }
	return visit(p)
}

// Walk calls visit on p and, where it returns true, on what lies below. It does not enter subqueries.
func Walk(p Plan, visit func(Plan) bool) {
	if visit(p) {
		for _, child := range p.Children() {
			Walk(child, visit)
		}
	}
}

// OuterColumns returns the columns that p reads and no node of p defines, in order of first use.
func OuterColumns(p Plan) []*expr.Column {
	known := expr.Set{}
	var used []*expr.Column
	var visit func(Plan) Plan
	m := mapper{onColumn: func(c *expr.Column) *expr.Column { known.Add(c.ID); return c }}
	visit = func(n Plan) Plan {
		MapChildren(n, visit)
		if extend, ok := n.(*Extend); ok {
			known.AddAll(expr.SetOf(expr.Columns(extend.Items)))
		}
		for _, e := range Exprs(n) {
			expr.Walk(e, func(e expr.Expr) bool {
				switch e := e.(type) {
				case *expr.Lambda:
					known.AddAll(expr.SetOf(e.Params))
				case *expr.Column:
					if !known.Has(e.ID) {
						known.Add(e.ID)
						used = append(used, e)
					}
				}
				return true
			})
		}
		n.remake(&m)
		return n
	}
	visit(p)
	return used
}

// Substitute replaces outer columns throughout p. An item that merely passes such
// a column on keeps its ID, so give it a new one first (expr.As).
func Substitute(p Plan, by map[expr.ID]expr.Expr) Plan {
	if len(by) == 0 {
		return p
	}
	return Rewrite(p, func(n Plan) Plan {
		return MapExprs(n, func(e expr.Expr) expr.Expr { return expr.Substitute(e, by) })
	})
}

// Clone returns a copy of p in which every column that p defines, in its
// subqueries too, has a new ID. Outputs correspond by position.
func Clone(p Plan) Plan { return newCloner(true).plan(p) }

// CloneOutside is Clone, but shares the plans of p's subqueries. Each must be cloned before it becomes part of the plan.
func CloneOutside(p Plan) Plan { return newCloner(false).plan(p) }

type cloner struct {
	columns    map[expr.ID]*expr.Column // by the old ID
	subqueries bool
}

func newCloner(subqueries bool) cloner { return cloner{map[expr.ID]*expr.Column{}, subqueries} }

func (c cloner) plan(p Plan) Plan {
	return p.remake(&mapper{onPlan: c.plan, onExpr: c.expr, onColumn: c.define, changed: true})
}

func (c cloner) define(col *expr.Column) *expr.Column {
	last := c.columns[col.ID]
	if last == nil {
		last = col.Fresh()
	} else if renamed := (expr.Column{ID: last.ID, Name: col.Name, T: col.T, Null: col.Null}); renamed != *last {
		last = new(renamed)
	}
	c.columns[col.ID] = last
	return last
}

func (c cloner) expr(e expr.Expr) expr.Expr {
	return expr.Rewrite(e, func(e expr.Expr) expr.Expr {
		switch e := e.(type) {
		case *expr.Column:
			if c.columns[e.ID] != nil {
				return c.define(e)
			}
		case *Subquery:
			if !c.subqueries {
				return e.WithPlan(e.Plan)
			}
			inner, s := newCloner(true), *e
			s.Params = each(e.Params, inner.define)
			s.Plan = inner.plan(e.Plan)
			return &s
		}
		return e
	})
}
