package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin/javaregex"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// expand analyzes an item of a list in which a star stands for several values.
func (s *scope) expand(n syntax.Expr) []value {
	if values, ok := s.starValues(n); ok {
		return values
	}
	return []value{s.expr(n)}
}

func (s *scope) expandAll(list []syntax.Expr) []value {
	values := make([]value, 0, len(list))
	for _, n := range list {
		values = append(values, s.expand(n)...)
	}
	return values
}

// starValues returns what n stands for, if it is a star.
func (s *scope) starValues(n syntax.Expr) (values []value, ok bool) {
	before := s.enter(n)
	switch n := n.(type) {
	case *syntax.Star:
		values, ok = s.except(s.matching(s.star(n), n.Pattern), n), true
	case *syntax.Opaque:
		if c, isColumn := n.Payload.(*ColumnOf); isColumn && c.Name == nil {
			values, ok = s.starOf(n, c), true
		}
	}
	for _, v := range values {
		s.spend(logical.SlotBytes + len(v.text)) // A call on a star has all these texts in its name.
	}
	s.at = before
	return values, ok
}

func (s *scope) star(n *syntax.Star) []value {
	if n.Qualifier == nil {
		return syntax.MapList(s.input.listed(), columnValue)
	}
	if found := s.ofTable(s.input, n.Qualifier); len(found) > 0 {
		return syntax.MapList(found, columnValue)
	}
	ref := reference{node: n, parts: n.Qualifier}
	v, ok := s.column(ref)
	if !ok && s.outer != nil {
		if found := s.ofTable(s.outer.scope.input, n.Qualifier); len(found) > 0 {
			return syntax.MapList(found, func(a attribute) value { return s.outer.use(columnValue(a)) })
		}
		v, ok = s.outerColumn(ref)
	}
	if !ok {
		var known []string
		for _, a := range s.input.listed() {
			known = append(known, a.qualifier[max(len(a.qualifier)-1, 0):]...)
		}
		fail("CANNOT_RESOLVE_STAR_EXPAND", "there is no table or struct named %s here%s", syntax.Quote(n.Qualifier...),
			suggest.Phrase(suggest.Near(strings.Join(n.Qualifier, "."), known)))
	}
	if v.Type().Kind() != types.KindStruct {
		fail("CANNOT_RESOLVE_STAR_EXPAND",
			"only a table or a struct has a star, and %s is %s", syntax.Quote(n.Qualifier...), v.Type().SQL())
	}
	return structFields(v)
}

// matching keeps the values whose names match a star's pattern, if it has one.
func (e *env) matching(values []value, pattern string) []value {
	if pattern == "" {
		return values
	}
	if pattern = `\A(?:` + pattern + `)\z`; !conf.CaseSensitive.Get(e.q.Settings) {
		pattern = "(?i)" + pattern
	}
	matcher := must(javaregex.Compile(pattern, nil))
	return slices.DeleteFunc(values, func(v value) bool { return !must(matcher.Matches(v.title())) })
}

// ofTable returns the columns that have a qualifier, the keys that USING has hidden first.
func (e *env) ofTable(r *relation, qualifier []string) []attribute {
	keys := slices.DeleteFunc(slices.Clone(r.hidden), func(a attribute) bool { return !a.superseded })
	return slices.DeleteFunc(append(keys, r.listed()...), func(a attribute) bool { return !e.endsWith(a.qualifier, qualifier) })
}

// except applies a star's EXCEPT list to its values.
func (s *scope) except(values []value, n *syntax.Star) []value {
	if n.Except == nil {
		return values
	}
	offered := &relation{columns: syntax.MapList(values, func(v value) attribute {
		if v.column != nil {
			return *v.column
		}
		return attributeOf(newColumn(v))
	})}
	paths := map[expr.ID][][]string{}
	for _, parts := range n.Except {
		a, path, ok := s.match(offered, reference{parts: parts})
		if !ok {
			unresolvedColumn(parts, offered)
		}
		s.fields(columnValue(a), path) // fails if there is no such field
		paths[a.ID] = append(paths[a.ID], path)
	}
	var kept []value
	for i, v := range values {
		if v, ok := s.prune(v, paths[offered.columns[i].ID]); ok {
			kept = append(kept, v)
		}
	}
	return kept
}
