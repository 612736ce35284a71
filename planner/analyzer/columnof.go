package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// candidate is what a ColumnOf means at one use of its relation.
type candidate struct {
	origin expr.ID
	path   []string
	depth  int
}

// matchOrigin finds a DataFrame's column. If the DataFrame is used more than once, the nearest use wins.
func matchOrigin(r *relation, ref reference) (a attribute, path []string, ok bool) {
	nearest, tie := 0, false
	for _, c := range ref.among {
		all := r.columns
		if r.moment != nil {
			all = r.moment.among(r.moment.byOrigin[c.origin])
		}
		isMeant := func(a attribute) bool { return a.origin == c.origin }
		i := slices.IndexFunc(all, isMeant)
		if i < 0 {
			all, i = r.hidden, slices.IndexFunc(r.hidden, isMeant)
		}
		switch {
		case i < 0:
		case !ok || c.depth < nearest:
			a, path, ok, nearest, tie = all[i].named(all[i].Name), c.path, true, c.depth, false
		case c.depth == nearest:
			tie = true
		}
	}
	if tie {
		fail("AMBIGUOUS_COLUMN_REFERENCE",
			"the DataFrame of the column %s is used twice; give each use an alias, and name the column through that",
			syntax.Quote(ref.parts...))
	}
	return a, path, ok
}

// columnOf resolves a column of one particular relation.
func (s *scope) columnOf(n syntax.Expr, c *ColumnOf) value {
	ref := reference{node: n, parts: c.Name, among: []candidate{}}
	for _, use := range s.analyzed[c.Relation] {
		a, path, ok := s.match(use.relation, reference{parts: c.Name})
		if !ok {
			unresolvedColumn(c.Name, use.relation)
		}
		ref.among = append(ref.among, candidate{a.origin, path, use.depth})
	}
	for _, find := range [...]func(reference) (value, bool){s.column, s.outerColumn} {
		if v, ok := find(ref); ok {
			return v
		}
	}
	fail("CANNOT_RESOLVE_DATAFRAME_COLUMN",
		"the column %s belongs to another DataFrame, or has been dropped", syntax.Quote(c.Name...))
	return value{}
}

// starOf returns every column of one particular relation.
func (s *scope) starOf(n syntax.Expr, c *ColumnOf) []value {
	uses := s.analyzed[c.Relation]
	if len(uses) == 0 {
		fail("CANNOT_RESOLVE_DATAFRAME_COLUMN", "the star belongs to another DataFrame")
	}
	var values []value
	columns := syntax.MapList(uses, placed.listed)
	for i, a := range columns[0] {
		if c.Only != nil && !c.Only(a.Name) {
			continue
		}
		among := make([]candidate, len(uses))
		for k, use := range uses {
			among[k] = candidate{origin: columns[k][i].origin, depth: use.depth}
		}
		v, ok := s.column(reference{node: n, parts: []string{a.Name}, among: among})
		if !ok {
			fail("CANNOT_RESOLVE_DATAFRAME_COLUMN", "the column %s has been dropped", syntax.Quote(a.Name))
		}
		values = append(values, v)
	}
	return values
}

// selfJoinOperands reads df.Col("a") = df.Col("a"), in a join of df with itself, as one operand from each side.
func (s *scope) selfJoinOperands(n *syntax.Binary) (left, right value, ok bool) {
	payload := func(n syntax.Expr) *ColumnOf {
		if o, ok := n.(*syntax.Opaque); ok {
			c, _ := o.Payload.(*ColumnOf)
			return c
		}
		return nil
	}
	a, b := payload(n.Left), payload(n.Right)
	if s.sides == nil || n.Op != syntax.Equal && n.Op != syntax.NullSafeEqual ||
		a == nil || b == nil || a.Name == nil || a.Relation != b.Relation || !slices.Equal(a.Name, b.Name) {
		return left, right, false
	}
	err := s.attempt(func() {
		left, right = s.scope(s.sides[0], s.clause).expr(n.Left), s.scope(s.sides[1], s.clause).expr(n.Right)
	})
	return left, right, err == nil
}
