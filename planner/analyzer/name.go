package analyzer

import (
	"errors"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// reference is one use of a name.
type reference struct {
	node  syntax.Expr
	parts []string
	// among, for a column of one particular DataFrame, has what the name means at each use of that DataFrame.
	among []candidate
}

// bareFunctions are called without parentheses, unless a column has their name.
var bareFunctions = map[string]string{
	"current_date": "current_date", "current_time": "current_time", "current_timestamp": "current_timestamp",
	"current_user": "current_user", "user": "current_user", "session_user": "current_user",
}

// name resolves a name in Spark's order: a lambda's parameter, a column, a function
// without parentheses, an earlier alias, a column of the outer query, a function's parameter, a variable.
func (s *scope) name(ref reference) value {
	if v, ok := s.lambdaParameter(ref.parts); ok && ref.among == nil {
		return v
	}
	for _, find := range [...]func(reference) (value, bool){s.column, s.bareFunction, s.lateralAlias, s.outerColumn, s.parameter, s.variable} {
		if v, ok := find(ref); ok {
			return v
		}
	}
	if s.unresolved != nil {
		s.unresolved(ref)
	}
	unresolvedColumn(ref.parts, s.input)
	return value{}
}

func unresolvedColumn(parts []string, in *relation) {
	columns := in.listed()
	if len(columns) == 0 {
		fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "there is no column or variable named %s", syntax.Quote(parts...))
	}
	known := syntax.MapList(columns, func(a attribute) string {
		if len(parts) > 1 && len(a.qualifier) > 0 {
			return syntax.Quote(a.qualifier[len(a.qualifier)-1], a.Name)
		}
		return syntax.Quote(a.Name)
	})
	fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "there is no column or variable named %s%s", syntax.Quote(parts...),
		suggest.QuotedPhrase(suggest.Closest(syntax.Quote(parts...), known)))
}

// unresolvedBecause fails if there is a cause. Where a name has other places to
// be looked for, Spark reports one that is ambiguous or lacks a field as unknown.
func unresolvedBecause(cause error) {
	if e, ok := errors.AsType[*types.Error](cause); ok && types.HasClass(e, "AMBIGUOUS_REFERENCE", "FIELD_NOT_FOUND", "INVALID_EXTRACT_BASE_FIELD_TYPE") {
		fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s", e.Message)
	}
	check(cause)
}

// column looks among the columns that the clause can see.
func (s *scope) column(ref reference) (value, bool) {
	if s.resolve != nil {
		return s.resolve(s, ref)
	}
	return s.find(s.input, ref)
}

// find looks in one relation.
func (e *env) find(r *relation, ref reference) (value, bool) {
	a, path, ok := e.match(r, ref)
	if !ok {
		return value{}, false
	}
	return e.fields(columnValue(a), path), true
}

// tryFind is find for a relation that is only the first place to look: a name
// that is ambiguous there, or lacks a field, is not found, and the cause is returned.
func (e *env) tryFind(r *relation, ref reference) (v value, ok bool, cause error) {
	cause = e.attempt(func() { v, ok = e.find(r, ref) })
	return v, ok, cause
}

// match returns the column that a name starts with, spelled as it was written, and the fields that follow.
func (e *env) match(r *relation, ref reference) (a attribute, path []string, ok bool) {
	if ref.among != nil {
		return matchOrigin(r, ref)
	}
	visible := func(n int) []attribute { return e.called(r, ref.parts[n], ref.parts[:n]...) }
	hidden := func(n int) []attribute { return e.among(r.hidden, ref.parts[n], ref.parts[:n]) }
	for _, called := range [...]func(int) []attribute{visible, hidden} {
		for n := len(ref.parts) - 1; n >= 0; n-- {
			found := called(n)
			if len(found) == 0 {
				continue
			}
			if slices.ContainsFunc(found, func(a attribute) bool { return a.origin != found[0].origin }) {
				fail("AMBIGUOUS_REFERENCE", "%s could be any of %s",
					syntax.Quote(ref.parts...), strings.Join(syntax.MapList(found, attribute.fullName), ", "))
			}
			return found[0].named(ref.parts[n]), ref.parts[n+1:], true
		}
	}
	return a, nil, false
}

func (s *scope) bareFunction(ref reference) (value, bool) {
	name := strings.ToLower(ref.parts[0])
	switch {
	case len(ref.parts) > 1:
	case name == "grouping__id":
		return value{Expr: &groupingCall{id: true}, text: "grouping_id()", name: name}, true
	case bareFunctions[name] != "":
		call := s.operator(bareFunctions[name])
		call.bareCall, call.key = true, ref.parts[0]
		return call, true
	}
	return value{}, false
}

// variable finds name, session.name or system.session.name, with any fields after it.
func (s *scope) variable(ref reference) (value, bool) {
	for n := min(2, len(ref.parts)-1); n >= 0; n-- {
		if !s.endsWith([]string{"system", "session"}, ref.parts[:n]) {
			continue
		}
		if l := s.Catalog.Variable(ref.parts[n]); l != nil {
			text := "variablereference(system.session." + s.fold(ref.parts[n]) + "=" + s.sqlText(l.Value, 0) + ")"
			return s.fields(value{Expr: l, text: text, name: ref.parts[n]}, ref.parts[n+1:]), true
		}
	}
	return value{}, false
}

func (e *env) objectName(n syntax.ObjectName) []string {
	if n.Expr == nil {
		return n.Parts
	}
	return e.scope(oneRow(), loneClause).identifier(n.Expr)
}

// identifier evaluates the argument of IDENTIFIER(...) to a name.
func (s *scope) identifier(n syntax.Expr) []string {
	const class = "NOT_A_CONSTANT_STRING."
	v := s.expr(n)
	switch {
	case !expr.IsConstant(v.Expr):
		failAt(n, class+"NOT_CONSTANT", "IDENTIFIER takes a constant, and %s is none", v.text)
	case !v.Type().IsString():
		failAt(n, class+"WRONG_TYPE", "IDENTIFIER takes a string, and %s is %s", v.text, v.Type().SQL())
	}
	text := s.evaluate(v.Expr)
	if text.IsNull(0) {
		failAt(n, class+"NULL", "IDENTIFIER takes a name, and %s is NULL", v.text)
	}
	return s.parseName(string(text.BytesAt(0)))
}

func (e *env) parseName(text string) []string {
	return must(parser.Name(text, parser.OptionsFrom(func(key string) string {
		setting, _ := e.q.Settings.Lookup(key)
		return setting
	})))
}
