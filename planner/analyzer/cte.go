package analyzer

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// cte is a name that WITH defines. Each use gets a copy of its plan.
type cte struct {
	previous *cte
	name     string
	// clause has the CTEs of its WITH by folded name, those after it too, and place is its own among them.
	clause map[string]*cte
	place  int
	around *cte // the last one that is defined outside that WITH
	// result is nil in the part of a recursive CTE that may not name it.
	result    *relation
	size      int
	uses      int
	recursive bool // it is, or reads, the work table of a recursive CTE
}

func (e *env) withQuery(n *syntax.With) *relation {
	inner := e.with(n)
	r := inner.relation(n.Input)
	for c := inner.ctes; c != e.ctes && e.outer != nil; c = c.previous {
		if c.uses == 0 {
			e.outer.unread = append(e.outer.unread, c.result.plan)
		}
	}
	return r
}

// with returns e with the CTEs of n defined.
func (e *env) with(n *syntax.With) *env {
	inner, defined := *e, map[string]*cte{}
	for i, def := range n.CTEs {
		before := e.enter(def)
		if defined[e.fold(def.Name)] != nil {
			fail("DUPLICATED_CTE_NAMES", "WITH defines %s twice", syntax.Quote(def.Name))
		}
		if def.MaxDepth > 0 && !n.Recursive {
			fail("INVALID_RECURSIVE_CTE", "MAX RECURSION LEVEL needs WITH RECURSIVE")
		}
		c := &cte{previous: inner.ctes, name: def.Name, clause: defined, place: i, around: e.ctes}
		defined[e.fold(def.Name)] = c
		size, workTables := e.size, e.workTables
		if n.Recursive {
			c.result = inner.recursiveCTE(def)
		} else {
			c.result = cteColumns(inner.relation(def.Query), def)
		}
		c.result = &relation{plan: c.result.exact(), columns: c.result.columns}
		c.size, c.recursive = e.size-size, e.workTables > workTables
		e.size, e.at, inner.ctes = size, before, c
	}
	return &inner
}

func cteColumns(r *relation, def syntax.CTE) *relation {
	if def.Columns == nil {
		return r
	}
	return aliasColumns(r, def.Columns)
}

func (e *env) findCTE(name []string) *cte {
	for last := e.ctes; last != nil && len(name) == 1; last = last.around {
		if c := last.clause[e.fold(name[0])]; c != nil && c.place <= last.place {
			return c
		}
	}
	return nil
}

func (e *env) useCTE(c *cte) *relation {
	if c.result == nil {
		fail("INVALID_RECURSIVE_CTE",
			"the recursive CTE %s must be a UNION ALL, and only its last part may name it", syntax.Quote(c.name))
	}
	e.grow(c.size)
	if c.recursive {
		e.workTables++
	}
	if c.uses++; c.uses == 1 {
		return c.result
	}
	e.spend(logical.Bytes(c.result.plan))
	r := relationOf(logical.Clone(c.result.plan))
	for i, a := range c.result.columns {
		r.columns[i].declared, r.columns[i].comment = a.declared, a.comment
	}
	return r
}

// recursiveCTE analyzes a CTE of WITH RECURSIVE, which need not name itself.
func (e *env) recursiveCTE(def syntax.CTE) *relation {
	self, inner, query := &cte{previous: e.ctes, name: def.Name, recursive: true}, *e, def.Query
	self.clause, self.around = map[string]*cte{e.fold(def.Name): self}, e.ctes
	inner.ctes = self
	if with, ok := query.(*syntax.With); ok {
		inner, query = *inner.with(with), with.Input
	}
	union, ok := query.(*syntax.SetOp)
	if !ok || union.Kind != syntax.Union {
		return cteColumns(inner.relation(query), def)
	}
	last := len(union.Inputs) - 1
	parts := syntax.MapList(union.Inputs[:last], inner.relation)
	anchor := cteColumns(e.unionAll(parts), def)

	// Later rounds may bring NULLs that the anchor has none of.
	node := &logical.Recursive{Table: expr.NewColumn("", types.NullType, false).ID}
	work := &logical.WorkTable{Table: node.Table}
	for _, a := range anchor.columns {
		c := expr.NewColumn(a.Name, cast.Nullable(a.T), true)
		node.Columns, work.Columns = append(node.Columns, c), append(work.Columns, c.Fresh())
	}
	self.result = relationOf(work)
	workTables := e.workTables
	step := inner.relation(union.Inputs[last])
	if self.uses == 0 {
		return cteColumns(e.combine(union, append(parts, step)), def)
	}
	e.workTables = workTables
	if !union.All {
		fail("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE",
			"the recursive CTE %s needs UNION ALL rather than UNION", syntax.Quote(def.Name))
	}
	requireSameWidth("UNION", anchor, step, 2)
	for i, a := range anchor.columns {
		wider, ok := cast.Common([]types.DataType{a.T, step.columns[i].T}, e.q.Settings)
		if !ok || cast.Nullable(wider) != node.Columns[i].T {
			fail("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE", "column %s of %s starts as %s, so later rounds cannot make it %s",
				syntax.Quote(a.Name), syntax.Quote(def.Name), a.T.SQL(), step.columns[i].T.SQL())
		}
	}
	want := expr.Types(node.Columns)
	node.Anchor, node.Step = e.castColumns(anchor, want).exact(), e.castColumns(step, want).exact()
	node.MaxRounds, node.MaxRows = int64(conf.RecursionLevelLimit.Get(e.q.Settings)), int64(conf.RecursionRowLimit.Get(e.q.Settings))
	if def.MaxDepth > 0 {
		node.MaxRounds = int64(def.MaxDepth)
	}
	return relationOf(node)
}

// mapParts passes the parts of a nested type through f.
func mapParts(t types.DataType, f func(types.Field) types.Field) types.DataType {
	return cast.WithParts(t, syntax.MapList(t.Fields(), f))
}

// refuseRecursive refuses a place that needs all rows at once, which a round of a recursion does not have.
func refuseRecursive(r *relation, place string) {
	if r.recursive {
		fail("INVALID_RECURSIVE_REFERENCE.PLACE", "a recursive CTE cannot name itself %s", place)
	}
}

// limitRecursion tells the recursive CTEs whose rows pass straight to p's output
// that so many rows are enough. A LIMIT, even LIMIT ALL, lifts the limit on their rows.
func limitRecursion(p logical.Plan, rows int64) logical.Plan {
	switch n := p.(type) {
	case *logical.Recursive:
		limited := *n
		limited.Enough, limited.MaxRows = max(rows, 0), -1
		return &limited
	case *logical.Project, *logical.Extend, *logical.Union:
	default:
		if rows != logical.NoLimit {
			return p
		}
	}
	return logical.MapChildren(p, func(child logical.Plan) logical.Plan { return limitRecursion(child, rows) })
}
