package dsl

import (
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// SQLText is the payload of an expression that a cluster gets as it was written.
type SQLText struct {
	Text  string
	Names []string // those that the text ends with, after AS
}

func (SQLText) String() string { return "SQL text for a cluster" }

// forCluster returns the tree of SQL text that the server will parse. It shows
// only what later calls build on: the text's name, or that it is a call that Over may follow.
func (b *Builder) forCluster(text string) syntax.Expr {
	parsed, _ := parser.Expression(text, b.Options)
	switch e := parsed.(type) {
	case *syntax.Named:
		return &syntax.Named{Expr: &syntax.Opaque{Payload: SQLText{text, e.Names}}, Names: e.Names}
	case *syntax.Call:
		if e.Over == nil {
			return &syntax.Call{Function: SQLText{Text: text}}
		}
	}
	return &syntax.Opaque{Payload: SQLText{Text: text}}
}

// checkPlace refuses a frame whose names and paths would be looked up in the wrong place.
func (b *Builder) checkPlace(f engine.Frame) {
	if other := f.Engine(); b.engine != nil && other != b.engine && (other.IsRemote() || b.engine.IsRemote()) {
		b.Fail(types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER",
			"a DataFrame of a cluster combines only with those of its own Session; cluster.Into brings it to a local one, and CreateDataFrame uploads rows"))
	}
}
