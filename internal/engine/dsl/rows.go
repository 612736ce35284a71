package dsl

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Local is the payload of rows that the program has handed over.
type Local struct {
	Schema  types.Schema
	Batches []*vector.Batch
}

func (*Local) String() string { return "Go values" }

// Plan returns the rows.
func (l *Local) Plan(*builtin.QueryContext, []logical.Plan) (logical.Plan, error) {
	return &logical.Values{Columns: NewColumns(l.Schema), Batches: l.Batches}, nil
}

// NewColumns returns a new column for each field.
func NewColumns(schema types.Schema) []*expr.Column {
	columns := make([]*expr.Column, len(schema))
	for i, f := range schema {
		columns[i] = expr.NewColumn(f.Name, f.Type, f.Nullable)
	}
	return columns
}

// Source is the payload of a table that the program implements.
type Source struct{ table.Table }

// Plan returns a scan of the table.
func (s Source) Plan(*builtin.QueryContext, []logical.Plan) (logical.Plan, error) {
	return logical.NewScan(s.Table), nil
}

// Leaf returns the frame of a payload that has no input, or of the error met in making it.
func Leaf(e *engine.Engine, payload syntax.Payload, err error) engine.Frame {
	return Start(e, func(b *Builder) syntax.Relation {
		b.Fail(err)
		return &syntax.Resolved{At: b.At, Payload: payload}
	})
}
