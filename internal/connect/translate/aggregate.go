package translate

import (
	"reflect"
	"slices"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// aggregate undoes what Agg did: its select list starts with the keys that the result has, and so does GroupBy.
func (t *Translator) aggregate(r *syntax.Aggregate) *wire.Aggregate {
	n := len(r.GroupBy)
	if r.Sets != nil {
		n = shownKeys(r)
	}
	w := &wire.Aggregate{Input: t.Relation(r.Input), Keys: t.exprs(r.Exprs[:n]), Results: t.exprs(r.Exprs[n:])}
	are := func(sets func(int) [][]int) bool {
		return n == len(r.GroupBy) && n <= syntax.MaxCubeKeys && slices.EqualFunc(r.Sets, sets(n), slices.Equal)
	}
	switch {
	case r.Sets == nil:
		w.Kind = wire.Aggregate_PLAIN
	case are(syntax.RollupSets):
		w.Kind = wire.Aggregate_ROLLUP
	case are(syntax.CubeSets):
		w.Kind = wire.Aggregate_CUBE
	default:
		w.Kind = wire.Aggregate_SETS
		for _, set := range r.Sets {
			w.Sets = append(w.Sets, &wire.Exprs{Exprs: syntax.MapList(set, func(i int) *wire.Expr { return t.Expr(r.GroupBy[i]) })})
		}
	}
	return w
}

// shownKeys counts the keys that the select list starts with.
func shownKeys(r *syntax.Aggregate) int {
	for i, key := range r.GroupBy {
		shown := r.Exprs[i]
		if named, ok := shown.(*syntax.Named); ok {
			shown = named.Expr
		}
		if i == len(r.Exprs)-1 || !reflect.DeepEqual(shown, key) {
			return i
		}
	}
	return len(r.GroupBy)
}

func (t *Translator) pivot(r *syntax.Pivot) *wire.Aggregate {
	pivot := &wire.Pivot{Column: t.Expr(r.Column)}
	for _, value := range t.exprs(r.Values) {
		if pivot.Values = append(pivot.Values, value.Literal); value.Literal == nil {
			t.refuse("Pivot with a value that is named, nested or computed")
		}
	}
	return &wire.Aggregate{Input: t.Relation(r.Input), Kind: wire.Aggregate_PIVOT, Keys: t.exprs(r.GroupBy), Results: t.exprs(r.Aggregates), Pivot: pivot}
}

func (t *Translator) unpivot(r *syntax.Unpivot) *wire.Unpivot {
	w := &wire.Unpivot{Input: t.Relation(r.Input), Ids: t.exprs(r.IDs), NameColumn: r.NameColumn, ValueColumn: r.ValueColumns[0]}
	if r.Groups != nil {
		w.Values = &wire.Exprs{Exprs: t.exprs(syntax.MapList(r.Groups, func(g syntax.UnpivotGroup) syntax.Expr { return g.Columns[0] }))}
	}
	return w
}
