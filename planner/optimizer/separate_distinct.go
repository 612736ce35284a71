package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// separateDistinctAggregates gives DISTINCT aggregates that differ in their arguments a scan each. A columnar
// table then reads each argument once, and each gets the hash table that suits its type.
//
//	Aggregate by [k] [count(DISTINCT a), count(DISTINCT b)] (Scan)
//	=>  Join on k <=> k' (Aggregate by [k] [count(DISTINCT a)] (Scan), Aggregate by [k'] [count(DISTINCT b')] (Scan))
//
// It would be wrong if the scans could give different rows: from a snapshot that is not repeatable, or under
// a volatile expression.
func separateDistinctAggregates(o *optimizer, a *logical.Aggregate) logical.Plan {
	const mostScans = 16
	if len(a.Aggregates) < 2 || hasVolatile(a) || !isFilteredScan(a.Input) {
		return a
	}
	sets, others := byDistinctArgs(a.Aggregates, mostScans)
	if len(sets) < 2 || len(sets) > mostScans || !o.isCheapToRepeat(a) || !o.afford(len(sets)*logical.Bytes(a)) {
		return a
	}
	if len(others) > 0 {
		sets = append(sets, others)
	}
	var joined logical.Plan = &logical.Aggregate{Input: a.Input, Keys: a.Keys, Aggregates: sets[0]}
	for _, set := range sets[1:] {
		again := &logical.Aggregate{Input: logical.Clone(a.Input)}
		renamed := pairing(a.Input.Output(), again.Input.Output())
		var same []expr.Expr
		for _, key := range a.Keys {
			twin := expr.As(expr.Substitute(key.Expr, renamed), key.Column.Name)
			again.Keys = append(again.Keys, twin)
			same = append(same, expr.NewCompare(expr.Same, key.Column, twin.Column))
		}
		again.Aggregates = naming(expr.Columns(set), substituteAll(expr.Exprs(set), renamed))
		joined = newJoin(logical.Inner, joined, again, same...)
	}
	return project(joined, a.Output())
}

// byDistinctArgs returns the DISTINCT aggregates in sets that share their arguments, and the other aggregates.
// It gives up once there are more than so many sets.
func byDistinctArgs(items []expr.Named, most int) (sets [][]expr.Named, others []expr.Named) {
	for _, item := range items {
		call := item.Expr.(*expr.Aggregate)
		if !call.Distinct {
			others = append(others, item)
			continue
		}
		at := slices.IndexFunc(sets, func(set []expr.Named) bool {
			first := set[0].Expr.(*expr.Aggregate)
			return first.Filter == nil && call.Filter == nil && slices.EqualFunc(first.Args, call.Args, expr.Equal)
		})
		if at >= 0 {
			sets[at] = append(sets[at], item)
		} else if sets = append(sets, []expr.Named{item}); len(sets) > most {
			break
		}
	}
	return sets, others
}

// isCheapToRepeat reports whether the keys of an aggregation over a filtered scan cost less than hashing a row does.
func (o *optimizer) isCheapToRepeat(a *logical.Aggregate) bool {
	const mostWork = 40
	if !o.sizes.IsColumnar(scanBelow(a).(*logical.Scan)) || o.sizes.Rows(a.Input) < worthwhileRows {
		return false
	}
	total := 0.0
	for _, key := range a.Keys {
		if key.Column.T.IsNested() {
			return false
		}
		total += work(key.Expr)
	}
	for p := a.Input; len(p.Children()) > 0; p = p.Children()[0] {
		for _, e := range logical.Exprs(p) {
			if !isColumn(e) {
				total += work(e)
			}
		}
	}
	return total <= mostWork
}
