package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// worthwhileRows is the least input for which a further stage can pay.
const worthwhileRows = 10_000

// aggregateEarly aggregates an input of some joins in part before them, where that saves the most work.
//
//	Aggregate by [c.name] [sum(o.x)] (Join on c.k = o.k (c, o))
//	=>  Aggregate by [c.name] [merge_sum(s)] (Join on c.k = o.k (c, Aggregate by [o.k] [partial_sum(o.x) AS s] (o)))
func aggregateEarly(o *optimizer, a *logical.Aggregate) logical.Plan {
	if _, ok := a.Input.(*logical.Join); !ok || hasVolatile(a) ||
		!all(a.Aggregates, func(item expr.Named) bool { return hasTwoPhases(item) && harmless(item.Expr) }) {
		return a
	}
	s := earlySearch{optimizer: o, aggregate: a}
	s.try(a.Input, earlyPlace{work: o.groupingCost(a.Input, expr.Exprs(a.Keys)), read: expr.Free(expr.Exprs(a.Keys)...)})
	if s.best == nil {
		return a
	}
	late := &logical.Aggregate{Keys: a.Keys}
	for _, item := range a.Aggregates {
		partial, merge := twoPhases(item)
		if s.padded {
			merge.Expr.(*expr.Aggregate).Filter = expr.IsNotNull(partial.Column)
		}
		s.best.Aggregates, late.Aggregates = append(s.best.Aggregates, partial), append(late.Aggregates, merge)
	}
	late.Input = logical.Rewrite(a.Input, func(p logical.Plan) logical.Plan {
		if p == s.best.Input {
			return s.best
		}
		return p
	})
	return late
}

// earlySearch looks through the joins below an aggregation for the best place to begin it.
type earlySearch struct {
	*optimizer
	aggregate *logical.Aggregate
	best      *logical.Aggregate // with its input and keys
	saving    float64
	padded    bool // as at best
}

// earlyPlace describes what lies between a node and the aggregation.
type earlyPlace struct {
	work   float64  // that which shrinks with the node's rows, where a probe is 1
	read   expr.Set // the columns that keys and conditions read; one set serves the whole search
	padded bool     // an outer join may put NULLs in place of the node's row
}

// try considers the inputs of p, if it is a join.
func (s *earlySearch) try(p logical.Plan, above earlyPlace) {
	j, ok := p.(*logical.Join)
	if !ok || j.Type != logical.Inner && j.Type != logical.LeftOuter || hasVolatile(j) {
		return
	}
	above.read.AddAll(expr.Free(j.Condition))
	for i, input := range j.Children() {
		rows, columns := s.sizes.Rows(input), outputs(input)
		at := earlyPlace{above.work + rows, above.read, above.padded || i == 1 && j.Type == logical.LeftOuter}
		if rows < worthwhileRows || !all(s.aggregate.Aggregates, func(item expr.Named) bool { return canRunEarly(item.Expr.(*expr.Aggregate), columns, at.padded) }) {
			continue
		}
		keys := expr.Keep(among(input.Output(), at.read)...)
		// The estimates are rough, so the saving must be clear.
		const margin = 1.5
		saving := at.work*(1-s.sizes.Groups(input, expr.Exprs(keys))/rows) - margin*s.groupingCost(input, expr.Exprs(keys))
		if saving > s.saving && len(keys) > 0 && all(keys, isPlainKey) {
			s.best, s.saving, s.padded = &logical.Aggregate{Input: input, Keys: keys}, saving, at.padded
		}
		s.try(input, at)
	}
}

// groupingCost is the work of grouping p's rows, where a probe is 1.
func (o *optimizer) groupingCost(p logical.Plan, keys []expr.Expr) float64 {
	const stringKey, cachedGroups, uncached = 1, 30_000, 2
	perRow := 1.0
	for _, key := range keys {
		if perRow += 0.25; !vector.LayoutOf(key.Type()).IsFixed() {
			perRow += stringKey
		}
	}
	if o.sizes.Groups(p, keys) > cachedGroups {
		perRow *= uncached
	}
	return o.sizes.Rows(p) * perRow
}

// canRunEarly reports whether call may run on the rows of a join's input that has the columns.
func canRunEarly(call *expr.Aggregate, columns expr.Set, padded bool) bool {
	if padded { // the rows of NULLs must count for nothing
		skipsNulls := slices.Contains([]string{"count", "sum", "avg", "min", "max"}, call.Fn.Name)
		if !skipsNulls || !slices.ContainsFunc(call.Args, func(arg expr.Expr) bool { return alwaysNull(arg, columns) }) {
			return false
		}
	}
	return readsOnly(call, columns)
}
