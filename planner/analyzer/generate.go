package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// generation is a generator of a select list.
type generation struct {
	generator expr.Expr
	node      syntax.Node
	columns   []*expr.Column
	uses      []*item
}

func (s *scope) admitGenerator(n *syntax.Call, name string) {
	switch {
	case s.generator == n:
	case s.generator != nil || s.clause == argumentClause:
		fail("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "the generator %s cannot be part of a larger expression", name)
	default:
		fail("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT",
			"the generator %s belongs in a select list or in FROM, not in %s", name, s.clause.name)
	}
}

// generatorColumns returns new columns for g, with the given names or else its own.
func generatorColumns(g *expr.Generator, names []string) []*expr.Column {
	if names == nil {
		names = g.Fields.Names()
	}
	if len(names) != len(g.Fields) {
		fail("UDTF_ALIAS_NUMBER_MISMATCH",
			"the generator gives %d columns, and %d names were given", len(g.Fields), len(names))
	}
	columns := make([]*expr.Column, len(names))
	for i, f := range g.Fields {
		columns[i] = expr.NewColumn(names[i], f.Type, f.Nullable || g.Outer)
	}
	return columns
}

func (l *selection) addGenerator(n syntax.Expr, g *expr.Generator, names []string) {
	before := l.enter(n)
	columns := generatorColumns(g, names)
	l.generators, l.uses = append(l.generators, &generation{g, n, columns, l.uses}), nil
	for _, c := range columns {
		l.offer(l.append(n, columnValue(attributeOf(c))))
	}
	l.at = before
}

func (l *selection) generate(g *generation) {
	if !isOneRow(l.input.plan) {
		l.refuseOuter("a generator", g.generator)
	}
	l.compute(g.uses)
	generator := l.planWindows([]expr.Expr{g.generator})[0].(*expr.Generator)
	l.plan, l.layered = &logical.Generate{Input: l.plan, Generator: generator, Columns: g.columns}, true
}

func (e *env) lateralView(n *syntax.LateralView) *relation {
	in, name := e.relation(n.Input), e.objectName(n.Generator.Name)
	if f, defined := e.findFunction(name); f == nil && defined == nil {
		failAt(n.Generator, "ROUTINE_NOT_FOUND", "there is no generator named %s%s", syntax.Quote(name...),
			suggest.Phrase(suggest.Near(name[len(name)-1], generatorNames())))
	} else if f == nil || f.Kind != builtin.Generator {
		failAt(n.Generator, "UNSUPPORTED_GENERATOR.NOT_GENERATOR",
			"LATERAL VIEW takes a generator such as explode, and %s is none", syntax.Quote(name...))
	}
	g := e.generator(in, n.Generator)
	if !isOneRow(in.plan) {
		e.refuseOuter("a generator", g)
	}
	g.Outer = g.Outer || n.Outer
	node := &logical.Generate{Input: in.plan, Generator: g, Columns: generatorColumns(g, n.Columns)}
	added := (&relation{columns: syntax.MapList(node.Columns, attributeOf)}).qualified(n.Name)
	return &relation{plan: node, columns: slices.Concat(in.columns, added.columns), hidden: in.hidden}
}

// generator analyzes a call that must be one. The result is a copy, which the caller may change.
func (e *env) generator(in *relation, n *syntax.Call) *expr.Generator {
	s := e.scope(in, argumentClause)
	s.generator = n
	g, ok := s.scalar(n).Expr.(*expr.Generator)
	if !ok {
		failAt(n, "UNSUPPORTED_GENERATOR.NOT_GENERATOR", "%s is no generator", n.Name)
	}
	own := *g
	return &own
}

func generatorNames() []string {
	return slices.DeleteFunc(builtin.Names(), func(name string) bool { return builtin.Lookup(name).Kind != builtin.Generator })
}
