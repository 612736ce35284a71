// Package syntax is the unresolved tree that SQL text, DataFrame calls and the
// MySQL dialect all build, and that the analyzer reads.
//
// Nodes are plain data, held by pointer, and never changed once built, so
// trees may share them. Names keep the case in which they were written.
//
// It is not offered to users and may change.
package syntax

import (
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Node is any part of the tree.
type Node interface {
	Pos() types.Position
}

// Statement is a [*Query] or a command.
type Statement interface {
	Node
	statement()
}

// Relation yields rows.
type Relation interface {
	Node
	relation()
}

// Expr yields a value, or in the case of a [*Star] several.
type Expr interface {
	Node
	Place(p types.Position)
	expr()
}

// At is embedded in every node and says where it was written.
type At struct {
	Position types.Position
}

// Pos returns where the node starts.
func (a At) Pos() types.Position { return a.Position }

// Place sets the position of a node that is still being built.
func (a *At) Place(p types.Position) { a.Position = p }

// Payload is what another package keeps inside a [*Resolved] or an [*Opaque].
type Payload interface {
	// String names the payload in messages, as in "the Go function upper".
	String() string
}

// ObjectName names a database, table, view, function or variable.
type ObjectName struct {
	At
	Parts []string
	// Expr is set instead of Parts by IDENTIFIER(expr): a constant string that
	// holds a multi-part name. The parser expands plain string literals itself.
	Expr Expr
}

// NameOf returns the ObjectName with these parts.
func NameOf(parts ...string) ObjectName { return ObjectName{Parts: parts} }

// IsZero reports whether an optional name was left out.
func (n ObjectName) IsZero() bool { return n.Parts == nil && n.Expr == nil }

// String joins the parts with dots, without quoting them.
func (n ObjectName) String() string {
	if n.Expr != nil {
		return "IDENTIFIER(...)"
	}
	return strings.Join(n.Parts, ".")
}

// Option is an entry of OPTIONS, TBLPROPERTIES and the like. Lists of them keep their order.
type Option struct {
	Key, Value string
}
