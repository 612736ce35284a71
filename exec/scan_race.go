package exec

import (
	"cmp"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/physical"
)

// race is the splits of a scan that feeds a top-N, with the best key that each can hold. A nil race loses none.
type race struct {
	threshold  *threshold
	descending bool
	best       []int64
	// open marks the splits whose keys are not known, or whose NULLs may come first.
	open []bool
}

// raceOf puts the splits with the best keys first, so that the top-N soon rules the others out.
// Only filters and projections may lie between the two, as other operators can tell the order of their rows.
func (s *stageRun) raceOf(n *physical.Node, op *physical.Scan, splits []table.Split) *race {
	top := topOver(s.plan.Body, n)
	if top == nil || len(splits) < 2 || !table.KnowsSplits(op.Snapshot) {
		return nil
	}
	at := slices.IndexFunc(op.Filters, func(f physical.ScanFilter) bool { return f.Source == top.Threshold })
	if at < 0 {
		return nil
	}
	type runner struct {
		split table.Split
		best  int64
		open  bool
	}
	key, runners := top.Keys[0], make([]runner, len(splits))
	for i, split := range splits {
		facts := split.(table.KnownSplit).Facts(op.Filters[at].Column)
		bound, worst := facts.Min, int64(math.MaxInt64)
		if key.Descending {
			bound, worst = facts.Max, math.MinInt64
		}
		runners[i] = runner{split, worst, bound == nil || key.NullsFirst && (!facts.Counted || facts.Nulls > 0)}
		if bound != nil && !bound.IsNull(0) {
			runners[i].best = bound.Int(0)
		}
	}
	slices.SortStableFunc(runners, func(a, b runner) int {
		if key.Descending {
			a, b = b, a
		}
		return cmp.Compare(a.best, b.best)
	})
	r := &race{threshold: s.filters.threshold(top.Threshold), descending: key.Descending}
	for i, next := range runners {
		splits[i], r.best, r.open = next.split, append(r.best, next.best), append(r.open, next.open)
	}
	return r
}

// topOver returns the top-N in a stage that has a threshold and only filters and projections between it and a scan.
func topOver(body, scan *physical.Node) (top *physical.Sort) {
	body.Walk(func(n *physical.Node) {
		if sort, ok := n.Op.(*physical.Sort); ok && sort.Threshold != nil && rowSource(n.Inputs[0]) == scan {
			top = sort
		}
	})
	return top
}

// rowSource returns the first node from n down that does more than drop rows or compute columns.
func rowSource(n *physical.Node) *physical.Node {
	for {
		switch n.Op.(type) {
		case *physical.Filter, *physical.Project, *physical.Contenders:
			n = n.Inputs[0]
		default:
			return n
		}
	}
}

// isLost reports whether no row of a split can still be among the first.
func (r *race) isLost(split int) bool {
	switch {
	case r == nil || r.open[split]:
		return false
	case r.descending:
		return r.best[split] < r.threshold.min.Load()
	}
	return r.best[split] > r.threshold.max.Load()
}
