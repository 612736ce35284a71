package analyzer

import (
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Deriver is the Payload of a [syntax.Resolved] with one input, whose tree
// depends on that input's columns, as that of a DataFrame's Describe does.
type Deriver interface {
	syntax.Payload
	// Derive returns a tree that uses in.Relation once.
	Derive(in Input) (syntax.Relation, error)
}

// Input is what a [Deriver] builds on.
type Input struct {
	Relation syntax.Relation
	Schema   types.Schema
	// Column returns a new node for column i, even if another has its name.
	Column func(i int) syntax.Expr
	// Same compares names as the settings ask.
	Same func(a, b string) bool
}

// Cache is a [Planner] whose plan has the rows of its one input, as a cache has.
// Names mean the same above it as below.
type Cache interface {
	Planner
	CachesRows()
}

// givenRelation and givenColumn are payloads that have been analyzed already.
type (
	givenRelation struct{ *relation }
	givenColumn   struct{ attribute }
)

func (givenRelation) String() string { return "a DataFrame" }

func (e *env) resolved(n *syntax.Resolved) *relation {
	inputs := syntax.MapList(n.Inputs, e.relation)
	switch payload := n.Payload.(type) {
	case givenRelation:
		return payload.relation
	case Deriver:
		in := inputs[0]
		return e.relation(must(payload.Derive(Input{
			Relation: &syntax.Resolved{Payload: givenRelation{in}}, Schema: in.schema(), Same: e.same,
			Column: func(i int) syntax.Expr { return &syntax.Opaque{Payload: givenColumn{in.columns[i]}} },
		})))
	}
	r := relationOf(must(n.Payload.(Planner).Plan(e.q, syntax.MapList(inputs, func(in *relation) logical.Plan { return in.exact() }))))
	if len(inputs) == 0 {
		e.spend(logical.Bytes(r.plan))
		e.noteStreams(r, n)
	}
	if _, ok := n.Payload.(Cache); ok {
		for i, a := range inputs[0].columns {
			a.Column = r.columns[i].Column
			r.columns[i] = a
		}
		r.broadcast = inputs[0].broadcast
	}
	return r
}
