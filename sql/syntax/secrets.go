package syntax

import (
	"reflect"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
)

// Secrets returns the constants of a tree that stand in a secret's place: each is a [*Literal] or an
// [*Opaque]. Such a place is the key of an AES function, or a value that is compared with, stored in or named as
// something that has a secret's name. Options and SET are not expressions, and are left to the parser.
func Secrets(root Node) []Expr {
	s := secretSearch{places: map[Node]bool{}, seen: map[visit]bool{}}
	s.walk(reflect.ValueOf(root), false)
	return s.found
}

type secretSearch struct {
	places map[Node]bool  // whose constants are all secret
	seen   map[visit]bool // DataFrames share parts of their trees
	found  []Expr
}

type visit struct {
	node     Node
	isSecret bool
}

// walk goes by reflection, so that no kind of node, present or to come, can be left out.
func (s *secretSearch) walk(v reflect.Value, isSecret bool) {
	switch v.Kind() {
	case reflect.Interface:
		if v.Type() != reflect.TypeFor[Payload]() {
			s.walk(v.Elem(), isSecret)
		}
	case reflect.Pointer:
		if v.IsNil() {
			return
		}
		if node, ok := v.Interface().(Node); ok {
			isSecret = isSecret || s.places[node]
			if s.seen[visit{node, isSecret}] {
				return
			}
			s.seen[visit{node, isSecret}] = true
			s.visit(node, isSecret)
		}
		s.walk(v.Elem(), isSecret)
	case reflect.Slice:
		for i := range v.Len() {
			s.walk(v.Index(i), isSecret)
		}
	case reflect.Struct:
		if v.Type().PkgPath() != reflect.TypeFor[At]().PkgPath() {
			return
		}
		switch column := v.Addr().Interface().(type) {
		case *ColumnDef:
			s.named(column.Default, column.Name)
		case *ColumnChange:
			s.named(column.Default, column.Column...)
		case *Assignment:
			s.named(column.Value, column.Column...)
		case *CTE:
			s.columns(column.Query, column.Columns)
		}
		for i := range v.NumField() {
			s.walk(v.Field(i), isSecret)
		}
	default:
	}
}

// visit collects a constant, or marks the places among a node's children.
func (s *secretSearch) visit(node Node, isSecret bool) {
	switch n := node.(type) {
	case *Literal, *Opaque:
		if isSecret {
			s.found = append(s.found, n.(Expr))
		}
	case *Binary:
		if n.Op == Equal || n.Op == NullSafeEqual {
			s.compared(n.Left, n.Right)
			s.compared(n.Right, n.Left)
		}
	case *In:
		s.compared(n.Expr, n.List...)
	case *Like:
		s.compared(n.Expr, n.Pattern)
	case *LikeList:
		s.compared(n.Expr, n.Patterns...)
	case *Case:
		s.compared(n.Operand, MapList(n.Whens, func(w When) Expr { return w.Condition })...)
	case *Call:
		s.call(n)
	case *NamedArg:
		s.named(n.Value, n.Name)
	case *Named:
		if slices.ContainsFunc(n.Names, secret.IsName) && !readsColumn(n.Expr) {
			s.places[n.Expr] = true
		}
	case *Alias:
		s.columns(n.Input, n.Columns)
	case *Values:
		s.columns(n, n.Columns)
	case *Insert:
		s.columns(n.Query, n.Columns)
	case *CreateView:
		s.columns(n.Query, MapList(n.Columns, func(c ViewColumn) string { return c.Name }))
	case *CreateFunction:
		if n.Body != nil && !readsColumn(n.Body) {
			s.named(n.Body, n.Name.Parts...)
		}
	case *DeclareVariable:
		for _, name := range n.Names {
			s.named(n.Default, name.Parts...)
		}
	case *SetVariable:
		for i, value := range n.Values {
			s.named(value, n.Names[i].Parts...)
		}
		s.columns(n.Query, MapList(n.Names, ObjectName.String))
	case *ExecuteImmediate:
		// The statement is not put together until it runs, so any part of it may be the secret.
		for e := range Walk(n.SQL) {
			if l, ok := e.(*Literal); ok && secret.MayHold(l.Text) {
				s.places[n.SQL] = true
			}
		}
		for _, arg := range n.Args {
			s.places[arg] = s.places[n.SQL]
		}
	}
}

func (s *secretSearch) call(n *Call) {
	name := n.Name.String()
	name = strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
	if key, ok := secret.KeyArgument(name); ok {
		for i, arg := range n.Args {
			named, isNamed := arg.(*NamedArg)
			if isNamed && strings.EqualFold(named.Name, "key") || !isNamed && i == key {
				s.places[arg] = true
			}
		}
	}
	switch name {
	case "map", "named_struct":
		for i := 0; i+1 < len(n.Args); i += 2 {
			if key, ok := n.Args[i].(*Literal); ok && !readsColumn(n.Args[i+1]) {
				s.named(n.Args[i+1], key.Text)
			}
		}
	case "equal_null", "like", "ilike", "rlike", "regexp_like", "startswith", "endswith", "contains":
		if len(n.Args) > 0 {
			s.compared(n.Args[0], n.Args[1:]...)
		}
	}
}

// named marks a value, which may be nil, if the last part of its name is a secret's.
func (s *secretSearch) named(value Expr, name ...string) {
	if value != nil && len(name) > 0 && secret.IsName(name[len(name)-1]) {
		s.places[value] = true
	}
}

// compared marks the values that a secret is compared with.
func (s *secretSearch) compared(operand Expr, values ...Expr) {
	if !readsSecret(operand) {
		return
	}
	for _, value := range values {
		l, isLiteral := value.(*Literal)
		if !isLiteral || l.Kind != IntegerLiteral || !secret.IsCount(l.Text) {
			s.places[value] = true
		}
	}
}

// columns marks what a relation, which may be nil, has in the columns that get a secret's name.
func (s *secretSearch) columns(r Relation, names []string) {
	if r == nil || !slices.ContainsFunc(names, secret.IsName) {
		return
	}
	row := func(cells []Expr) {
		for i, cell := range cells {
			if len(cells) != len(names) { // There is a star among them, or a mistake.
				s.places[cell] = true
			} else if !readsColumn(cell) {
				s.named(cell, names[i])
			}
		}
	}
	switch r := r.(type) {
	case *Values:
		for _, cells := range r.Rows {
			row(cells)
		}
	case *Project:
		row(r.Exprs)
	case *Alias:
		s.columns(r.Input, names)
	case *With:
		s.columns(r.Input, names)
	case *SetOp:
		for _, input := range r.Inputs {
			s.columns(input, names)
		}
	}
}

// readsSecret reports whether e is something with a secret's name, or is made from one, as lower(password) is.
func readsSecret(e Expr) bool {
	switch e := e.(type) {
	case *Name:
		return secret.IsName(e.Parts[len(e.Parts)-1])
	case *Field:
		return secret.IsName(e.Name)
	case *Path:
		return secret.IsName(e.Name)
	case *Literal: // a path into JSON, or a name in the wrong quotes
		return secret.IsName(e.Text)
	case *Subscript:
		return readsSecret(e.Index)
	case *Cast:
		return readsSecret(e.Expr)
	case *Collate:
		return readsSecret(e.Expr)
	case *Call:
		return slices.ContainsFunc(e.Args, readsSecret)
	}
	return false
}

func readsColumn(e Expr) bool {
	for part := range Walk(e) {
		switch part.(type) {
		case *Name, *Star:
			return true
		}
	}
	return false
}
