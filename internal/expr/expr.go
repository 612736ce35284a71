// Package expr is the tree of resolved, typed expressions that the analyzer
// builds, the optimizer rewrites and package eval runs. Trees are immutable.
// It is not offered to users and may change.
package expr

import (
	"slices"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Expr is a node of an expression. Operands have been cast to the types that
// the node needs, so no node converts anything unasked.
type Expr interface {
	Type() types.DataType
	Nullable() bool
	// Children returns the operands. The slice must not be written.
	Children() []Expr
	// WithChildren returns a copy that has other operands of the same types.
	WithChildren(children []Expr) Expr
	// String is for EXPLAIN; the analyzer names result columns.
	String() string
}

// ID tells columns apart; names are only for people.
type ID int64

var lastID atomic.Int64

// Column is the value of an input column, or of a lambda's parameter.
type Column struct {
	ID   ID
	Name string
	T    types.DataType
	Null bool // may hold NULL here; the same ID is nullable above an outer join and not below it
}

// NewColumn returns a column with an ID that no other has.
func NewColumn(name string, t types.DataType, nullable bool) *Column {
	return &Column{ID: ID(lastID.Add(1)), Name: name, T: t, Null: nullable}
}

// Fresh returns a column like c with a new ID.
func (c *Column) Fresh() *Column { return NewColumn(c.Name, c.T, c.Null) }

// OrNull returns the same column, marked as nullable.
func (c *Column) OrNull() *Column {
	if c.Null {
		return c
	}
	return &Column{ID: c.ID, Name: c.Name, T: c.T, Null: true}
}

func (c *Column) Type() types.DataType     { return c.T }
func (c *Column) Nullable() bool           { return c.Null }
func (c *Column) Children() []Expr         { return nil }
func (c *Column) WithChildren([]Expr) Expr { return c }

// Literal is a constant: a flat vector of one row that is never written again.
type Literal struct {
	Value *vector.Vector
	// IsArgument marks one that was bound to ? or :name, which events do not show. The optimizer need not keep it.
	IsArgument bool
}

func (l *Literal) Type() types.DataType     { return l.Value.Type }
func (l *Literal) Nullable() bool           { return l.Value.IsNull(0) }
func (l *Literal) Children() []Expr         { return nil }
func (l *Literal) WithChildren([]Expr) Expr { return l }

// Value returns a literal of a fixed layout.
func Value[T vector.Fixed](t types.DataType, value T) *Literal {
	return &Literal{Value: vector.Of(t, value)}
}

// Bool returns TRUE or FALSE.
func Bool(b bool) *Literal { return Value(types.BooleanType, b) }

// Int returns an int literal.
func Int(n int32) *Literal { return Value(types.IntegerType, n) }

// Long returns a bigint literal.
func Long(n int64) *Literal { return Value(types.LongType, n) }

// Str returns a string literal.
func Str(s string) *Literal { return &Literal{Value: vector.OfStrings(types.StringType, s)} }

// Null returns the NULL of type t.
func Null(t types.DataType) *Literal { return &Literal{Value: vector.Null(t)} }

// Case is CASE WHEN ... THEN ... ELSE ... END. Args are condition and result
// in turn, and last the ELSE. Each is evaluated only on the rows that reach it.
type Case struct{ Args []Expr }

// If returns CASE WHEN condition THEN yes ELSE no END.
func If(condition, yes, no Expr) *Case { return &Case{[]Expr{condition, yes, no}} }

func (c *Case) Type() types.DataType          { return c.Args[1].Type() }
func (c *Case) Children() []Expr              { return c.Args }
func (c *Case) WithChildren(args []Expr) Expr { return &Case{args} }
func (c *Case) Nullable() bool {
	for i := 1; i < len(c.Args); i += 2 {
		if c.Args[i].Nullable() {
			return true
		}
	}
	return c.Args[len(c.Args)-1].Nullable()
}

// Coalesce is the first of Args that is not NULL. Each is evaluated only on the rows that reach it.
type Coalesce struct{ Args []Expr }

func (c *Coalesce) Type() types.DataType          { return c.Args[0].Type() }
func (c *Coalesce) Children() []Expr              { return c.Args }
func (c *Coalesce) WithChildren(args []Expr) Expr { return &Coalesce{args} }
func (c *Coalesce) Nullable() bool {
	return !slices.ContainsFunc(c.Args, func(e Expr) bool { return !e.Nullable() })
}

// Try is Arg, or NULL on each row where evaluating Arg fails.
type Try struct{ Arg Expr }

func (t *Try) Type() types.DataType          { return t.Arg.Type() }
func (t *Try) Nullable() bool                { return true }
func (t *Try) Children() []Expr              { return []Expr{t.Arg} }
func (t *Try) WithChildren(args []Expr) Expr { return &Try{args[0]} }

// AnyNullable reports whether any of the expressions may be NULL.
func AnyNullable(list ...Expr) bool { return slices.ContainsFunc(list, Expr.Nullable) }

// Types returns the type of each expression.
func Types[E Expr](list []E) []types.DataType {
	out := make([]types.DataType, len(list))
	for i, e := range list {
		out[i] = e.Type()
	}
	return out
}

// List converts a slice of one kind of node, such as columns, to expressions.
func List[E Expr](list []E) []Expr {
	out := make([]Expr, len(list))
	for i, e := range list {
		out[i] = e
	}
	return out
}
