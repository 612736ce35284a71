package translate

import (
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// sqlText is the payload of an expression that a cluster gets as it was written.
type sqlText struct {
	Text  string
	Names []string // those that the text ends with, after AS
}

func (sqlText) String() string { return "SQL text for a cluster" }

// Unparsed returns the tree of SQL text that the server will parse. It shows
// only what later calls build on: the text's name, or that it is a call that Over may follow.
func Unparsed(text string, options parser.Options) syntax.Expr {
	parsed, _ := parser.Expression(text, options)
	switch e := parsed.(type) {
	case *syntax.Named:
		return &syntax.Named{Expr: &syntax.Opaque{Payload: sqlText{text, e.Names}}, Names: e.Names}
	case *syntax.Call:
		if e.Over == nil {
			return &syntax.Call{Function: sqlText{Text: text}}
		}
	}
	return &syntax.Opaque{Payload: sqlText{Text: text}}
}
