// Package dsl is what the offered packages share in turning Go calls into syntax
// trees. It is not offered to users and may change.
package dsl

import (
	"reflect"
	"runtime"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Column is the type behind dataframe.Column. Its tree is built when a DataFrame
// takes it, since that is when the settings for parsing names and SQL are known.
type Column struct {
	build func(*Builder) syntax.Expr
	at    types.Position
	order *syntax.SortKey // its direction, if it has one
}

// New returns a column that is placed at the user's call. The node that build returns must be new.
func New(build func(*Builder) syntax.Expr) Column { return Column{build: build, at: Caller()} }

// Ordered returns c with a direction.
func (c Column) Ordered(descending bool, nulls syntax.NullOrder) Column {
	c.order = &syntax.SortKey{Descending: descending, Nulls: nulls}
	return c
}

const module = "github.com/gosql-engine/gosql/"

// Caller returns the nearest place on the stack that is outside this library. While
// the analyzer is deriving a tree it returns no place, so that the tree has that of its call.
func Caller() types.Position {
	const deepest = 24
	var stack [6]uintptr // Unwinding is slow, and the user's call is seldom further.
	for skip := 2; skip < deepest; skip += len(stack) {
		for _, pc := range stack[:runtime.Callers(skip, stack[:])] {
			if s := siteOf(pc); s.ends {
				return s.position
			}
		}
	}
	return types.Position{}
}

// site is what a frame on the stack means to Caller.
type site struct {
	ends     bool // the search
	position types.Position
}

// sites has the site of each program counter that Caller has met.
var sites sync.Map

func siteOf(pc uintptr) site {
	if known, ok := sites.Load(pc); ok {
		return known.(site)
	}
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	inside, ours := strings.CutPrefix(frame.Function, module)
	s := site{ends: strings.HasPrefix(inside, "planner/")}
	if !ours || strings.HasPrefix(inside, "examples/") || strings.HasSuffix(frame.File, "_test.go") {
		s = site{true, types.Position{File: frame.File, Line: frame.Line}}
	}
	sites.Store(pc, s)
	return s
}

var columnType = reflect.TypeFor[Column]()

// columnOf returns the Column in a value of a type defined as Column.
func columnOf(value any) (Column, bool) {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Struct && v.Type().ConvertibleTo(columnType) {
		return v.Convert(columnType).Interface().(Column), true
	}
	return Column{}, false
}

// Operand returns a column as it is, and any other value as a literal.
func Operand(value any) Column {
	if c, ok := columnOf(value); ok {
		return c
	}
	v, err := gotype.Literal(value)
	return New(func(b *Builder) syntax.Expr {
		b.Fail(err)
		return &syntax.Opaque{Payload: Literal{v}}
	})
}

// Operands is Operand for a list, in which a slice stands for its elements.
func Operands(values []any) []Column { return spread(values, Operand) }

// Reference is Operand, except that a string is the name of a column.
func Reference(value any) Column {
	if name, ok := value.(string); ok {
		return Named(name)
	}
	return Operand(value)
}

// References is Reference for a list, in which a slice stands for its elements.
func References(values []any) []Column { return spread(values, Reference) }

func spread(values []any, one func(any) Column) []Column {
	var columns []Column
	for _, value := range Spread(values) {
		columns = append(columns, one(value))
	}
	return columns
}

// Spread returns the values with each slice among them, but for bytes, replaced by its elements.
func Spread(values []any) []any {
	var all []any
	for _, value := range values {
		if v := reflect.ValueOf(value); v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8 {
			for i := range v.Len() {
				all = append(all, v.Index(i).Interface())
			}
		} else {
			all = append(all, value)
		}
	}
	return all
}

// When returns CASE WHEN condition THEN result END.
func When(condition Column, result any) Column {
	value := Operand(result)
	return New(func(b *Builder) syntax.Expr {
		return &syntax.Case{Whens: []syntax.When{{Condition: b.Expr(condition), Result: b.Expr(value)}}}
	})
}

// Named returns the column of a name such as a, t.a, `a.b`, * or t.*.
func Named(name string) Column {
	return New(func(b *Builder) syntax.Expr {
		parts, star := b.Name(name)
		if star {
			return &syntax.Star{Qualifier: parts}
		}
		return &syntax.Name{Parts: parts}
	})
}

// Parsed returns the column that SQL text describes. Its errors are placed in that text.
func Parsed(text string) Column {
	return New(func(b *Builder) syntax.Expr {
		e, err := b.engine.Expression(text, b.Options)
		if err != nil {
			b.Fail(err)
			return &syntax.Literal{}
		}
		return e
	})
}

// Call returns a call of a SQL function.
func Call(name string, args ...Column) Column {
	return New(func(b *Builder) syntax.Expr {
		return &syntax.Call{Name: syntax.NameOf(strings.Split(name, ".")...), Args: b.Exprs(args)}
	})
}

// Literal is the payload of a Go value in a tree.
type Literal struct{ Value *vector.Vector }

func (Literal) String() string { return "a Go value" }

// Constant returns the value, which is nil if the Go value has no SQL type.
func (l Literal) Constant() *vector.Vector { return l.Value }

// Bind returns the value.
func (l Literal) Bind(*builtin.Call) (expr.Expr, error) { return &expr.Literal{Value: l.Value}, nil }
