package translate

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// schema asks the server for a relation's columns, unless something has been refused.
func (t *Translator) schema(r *wire.Relation) types.Schema {
	if t.Err != nil {
		return nil
	}
	schema, err := t.Schema(r)
	t.fail(err)
	return schema
}

// derive translates a call whose tree depends on its input's columns. The protocol
// finds columns only by name, so those that share one have another for the while.
func (t *Translator) derive(d analyzer.Deriver, input *wire.Relation) *wire.Relation {
	schema := t.schema(input)
	if t.Err != nil {
		return input
	}
	names, counts := schema.Names(), map[string]int{}
	for _, name := range names {
		counts[t.Fold(name)]++
	}
	var back []string
	for i, name := range names {
		if counts[t.Fold(name)] > 1 {
			names[i] = "c" + rand.Text()
			back = append(back, names[i], name)
		}
	}
	if back != nil {
		input = numbered(&wire.Relation{ToDf: &wire.ToDF{Input: input, Names: names}})
	}
	tree, err := d.Derive(analyzer.Input{
		Relation: (&Plan{Relation: input, Schema: schema}).Tree(t.at), Schema: slices.Clone(schema),
		Column: func(i int) syntax.Expr { return &syntax.Name{Parts: names[i : i+1]} },
		Same:   func(a, b string) bool { return t.Fold(a) == t.Fold(b) },
	})
	if err != nil {
		t.fail(err)
		return input
	}
	result := t.Relation(tree)
	if back == nil {
		return result
	}
	return &wire.Relation{ToDf: &wire.ToDF{Input: result, Names: syntax.MapList(t.schema(result).Names(), strings.NewReplacer(back...).Replace)}}
}
