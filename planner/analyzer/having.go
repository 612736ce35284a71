package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// having filters the groups. A name means the input's column if that is a key
// or is inside an aggregate, and otherwise a column of the select list.
func (l *selection) having(n syntax.Expr) {
	visible, byID := &relation{}, map[expr.ID]*item{}
	for _, it := range l.items {
		if !slices.ContainsFunc(l.generators, func(g *generation) bool { return slices.Contains(g.columns, it.root) }) && !hasWindow(it) {
			visible.columns, byID[it.out.ID] = append(visible.columns, it.out), it
		}
	}
	s, trial := l.scope(visible, havingClause), l.groups.newTrial()
	s.resolve = func(s *scope, ref reference) (value, bool) {
		if s.fromSubquery {
			if v, ok, _ := s.tryFind(visible, ref); ok {
				return v, true
			}
			return s.find(l.input, ref)
		}
		if v, ok := trial.input(s, ref); ok {
			return v, true
		}
		return s.find(visible, ref)
	}
	condition := trial.settle(n, func() expr.Expr {
		v := s.scalar(n)
		if v.Type() == types.BooleanType {
			return v.Expr
		}
		return l.castExplicitly(v.Expr, types.BooleanType, false)
	})
	var named []*item
	selected := l.newExprSet(l.exprs()...)
	aggregated := expr.SetOf(l.groups.node.Output())
	expr.Walk(condition, func(x expr.Expr) bool {
		if c, ok := x.(*expr.Column); ok && byID[c.ID] != nil {
			named = append(named, byID[c.ID])
		} else if ok && aggregated.Has(c.ID) && selected.find(x) < 0 {
			l.layered = true
		}
		return l.layered || selected.find(x) < 0
	})
	l.compute(named)
	l.plan = &logical.Filter{Input: l.plan, Condition: condition}
}

func hasWindow(it *item) bool {
	seen := map[*item]bool{}
	var reaches func(*item) bool
	reaches = func(it *item) bool {
		if seen[it] {
			return false
		}
		seen[it] = true
		return expr.Contains[*windowCall](it.Expr) || slices.ContainsFunc(it.uses, reaches)
	}
	return reaches(it)
}

// trial lets a clause above an aggregation try the input's columns. A use that
// turns out to be in no key and no aggregate is taken back, to mean something else.
type trial struct {
	groups   *grouping
	tried    map[*expr.Column]syntax.Expr
	rejected map[syntax.Expr]bool
}

func (g *grouping) newTrial() *trial {
	return &trial{g, map[*expr.Column]syntax.Expr{}, map[syntax.Expr]bool{}}
}

func (t *trial) input(s *scope, ref reference) (value, bool) {
	v, ok, _ := s.tryFind(t.groups.input, ref)
	if !ok || s.inAggregate {
		return v, ok
	}
	t.tried[v.root] = ref.node
	return v, !t.rejected[ref.node] && t.groups.keyReads.Has(v.root.ID)
}

// settle analyzes and lifts an expression until no use is taken back.
func (t *trial) settle(n syntax.Node, analyze func() expr.Expr) expr.Expr {
	for {
		lifted, rejected := t.groups.lift(n, analyze()), len(t.rejected)
		if len(lifted.strays) == 0 {
			return lifted.Expr
		}
		for _, c := range lifted.strays {
			if node := t.tried[c]; node != nil {
				t.rejected[node] = true
			}
		}
		if len(t.rejected) == rejected {
			failAt(n, "MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT",
				"%s is neither in GROUP BY nor inside an aggregate", syntax.Quote(lifted.strays[0].Name))
		}
	}
}
