// Package translate turns syntax trees and Go values into Spark Connect's plans,
// and its types and Arrow batches into ours. It is not offered to users and may change.
package translate

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine/cache"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Translator makes one plan. After an error its results mean nothing.
type Translator struct {
	// Schema asks the server for a relation's columns, for the calls whose plan depends on them.
	Schema func(*wire.Relation) (types.Schema, error)
	// Checkpoint has the server keep a relation's rows, and returns a relation of those.
	Checkpoint func(*wire.Relation) (*wire.Relation, error)
	// Fold returns a name as the session compares it.
	Fold func(string) string
	// Caches receives the relations that the plan wants cached.
	Caches map[*cache.Frame]*wire.Relation
	// Err is the first error.
	Err error

	at         types.Position
	done       map[syntax.Relation]*wire.Relation
	subqueries []*wire.Relation // of the relation being translated
	argument   bool             // values are SQL's arguments, which should be plain constants
	lambda     []string         // the parameters in scope
}

// Plan is the payload of a relation that is in the server's terms already.
type Plan struct {
	Relation *wire.Relation
	Schema   types.Schema // nil if it is not known
	// Collated means that some of the schema's strings have a collation on the server.
	Collated bool
}

func (*Plan) String() string { return "a DataFrame of a cluster" }

// Tree returns the plan as a relation to build on.
func (p *Plan) Tree(at types.Position) syntax.Relation {
	return &syntax.Resolved{At: syntax.At{Position: at}, Payload: p}
}

// lastID numbers relations, so that a column can name its own. The server also
// keeps analyses by that number, so each translation takes new ones and sees today's tables.
var lastID atomic.Int64

func numbered(r *wire.Relation) *wire.Relation {
	r.Common = &wire.Common{PlanId: new(lastID.Add(1))}
	return r
}

func (t *Translator) fail(err error) {
	if t.Err == nil {
		t.Err = t.at.Locate(err)
	}
}

// CannotTravel returns the error for a call that a cluster cannot carry out.
func CannotTravel(call string) error {
	return types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER",
		"%s cannot run on a cluster; cluster.Into brings a result to a local Session, where it can", call)
}

func (t *Translator) refuse(call string) { t.fail(CannotTravel(call)) }

// refuseNode refuses a part of a tree that no DataFrame call is known to build.
func (t *Translator) refuseNode(n syntax.Node) {
	t.refuse(strings.TrimPrefix(fmt.Sprintf("%T", n), "*syntax.") + " outside SQL text")
}

// enter places errors at a node, until the result is called.
func (t *Translator) enter(n syntax.Node) func() {
	outer := t.at
	if n.Pos().IsValid() {
		t.at = n.Pos()
	}
	return func() { t.at = outer }
}
