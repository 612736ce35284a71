package optimizer

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/estimate"
	"github.com/gosql-engine/gosql/planner/logical"
)

// Repeated returns groups of subplans of an optimized plan that give the same
// rows, column for column, and are worth running only once.
func Repeated(ctx context.Context, p logical.Plan) (groups [][]logical.Plan) {
	var f repeatFinder
	if f.visit(p); len(f.candidates) < 2 {
		return nil
	}
	slices.SortStableFunc(f.candidates, func(a, b subplan) int { return cmp.Or(b.nodes-a.nodes, cmp.Compare(a.hash, b.hash)) })
	sizes := estimate.New(ctx)
	isLarge := func(p logical.Plan) bool { return len(p.Children()) == 0 && sizes.Rows(p) >= worthwhileRows }
	unneeded := map[logical.Plan]bool{} // what lies inside the further copies of a larger subplan
	for rest := f.candidates; len(rest) > 0; {
		c := rest[0]
		group, others := []logical.Plan{c.plan}, []subplan(nil)
		for rest = rest[1:]; len(rest) > 0 && rest[0].hash == c.hash; rest = rest[1:] {
			if samePlan(c.plan, rest[0].plan, map[expr.ID]expr.Expr{}) {
				group = append(group, rest[0].plan)
			} else {
				others = append(others, rest[0])
			}
		}
		if len(others) > 1 && len(others) < maxLookalikes {
			rest = slices.Insert(rest, 0, others...)
		}
		// Any copy of a larger subplan may be the one that runs, so those inside the further ones stay in the group.
		needed := slices.DeleteFunc(slices.Clone(group), func(p logical.Plan) bool { return unneeded[p] })
		if len(needed) > 1 && anyNode(c.plan, isLarge) {
			groups = append(groups, group)
			for _, further := range needed[1:] {
				logical.Walk(further, func(p logical.Plan) bool {
					unneeded[p] = true
					return true
				})
			}
		}
	}
	return groups
}

// maxLookalikes keeps the search linear when many different subplans have one hash.
const maxLookalikes = 16

// subplan has a hash that does not depend on column IDs.
type subplan struct {
	plan  logical.Plan
	nodes int
	hash  uint64
}

var hashSeed = maphash.MakeSeed()

// mix returns a hash of two words in their order.
func mix(h, next uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{h, next}) }

// repeatFinder collects the nodes that read all their input before they give a
// row, and filters on them. Storing the output of any other would cost more than it saves.
type repeatFinder struct{ candidates []subplan }

func (f *repeatFinder) visit(p logical.Plan) subplan {
	s := subplan{plan: p, nodes: 1}
	if _, ok := p.(*logical.Recursive); ok {
		return s
	}
	for _, input := range p.Children() {
		below := f.visit(input)
		s.nodes, s.hash = s.nodes+below.nodes, mix(s.hash, below.hash)
	}
	for _, e := range logical.Exprs(p) {
		expr.Walk(e, func(e expr.Expr) bool {
			if s.hash = mix(s.hash, 1); isLiteral(e) {
				s.hash = mix(s.hash, new(expr.Numbering).Fingerprint(e))
			}
			return true
		})
	}
	switch n := p.(type) {
	case *logical.Scan:
		s.hash = maphash.String(hashSeed, n.Table.String())
	case *logical.Aggregate, *logical.Window:
		f.candidates = append(f.candidates, s)
	case *logical.Filter:
		if last := len(f.candidates) - 1; last >= 0 && f.candidates[last].plan == n.Input {
			f.candidates = append(f.candidates, s)
		}
	}
	return s
}

// samePlan reports whether a and b are one plan but for their IDs, and adds b's columns to the map as a's.
func samePlan(a, b logical.Plan, columns map[expr.ID]expr.Expr) bool {
	sameInput := func(x, y logical.Plan) bool { return samePlan(x, y, columns) }
	sameExpr := func(x, y expr.Expr) bool { return expr.Equal(x, expr.Substitute(y, columns)) && !expr.IsVolatile(x) }
	sameOutput := func(x, y *expr.Column) bool {
		if known, ok := columns[y.ID]; ok {
			return expr.Equal(known, x)
		}
		columns[y.ID] = x
		return x.T == y.T
	}
	// The outputs are paired before the expressions are compared, since those of an Extend read them.
	return sameSettings(a, b) && slices.EqualFunc(a.Children(), b.Children(), sameInput) &&
		slices.EqualFunc(a.Output(), b.Output(), sameOutput) && slices.EqualFunc(logical.Exprs(a), logical.Exprs(b), sameExpr)
}

// sameSettings compares two nodes, their inputs and expressions aside. Kinds that it does not know differ.
func sameSettings(a, b logical.Plan) bool {
	sameOrder := func(x, y expr.SortKey) bool { return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst }
	switch x := a.(type) {
	case *logical.Scan:
		return alike(b, func(y *logical.Scan) bool {
			return x.Snapshot == y.Snapshot && slices.Equal(x.Indexes, y.Indexes)
		})
	case *logical.Values:
		return alike(b, func(y *logical.Values) bool {
			return slices.EqualFunc(x.Batches, y.Batches, func(v, w *vector.Batch) bool { return v.Len == w.Len && slices.Equal(v.Cols, w.Cols) })
		})
	case *logical.Range:
		return alike(b, func(y *logical.Range) bool { return x.Start == y.Start && x.End == y.End && x.Step == y.Step })
	case *logical.Project:
		return alike(b, func(*logical.Project) bool { return true })
	case *logical.Extend:
		return alike(b, func(*logical.Extend) bool { return true })
	case *logical.Filter:
		return alike(b, func(*logical.Filter) bool { return true })
	case *logical.Union:
		return alike(b, func(*logical.Union) bool { return true })
	case *logical.Expand:
		return alike(b, func(y *logical.Expand) bool { return len(x.Rows) == len(y.Rows) })
	case *logical.Aggregate:
		return alike(b, func(y *logical.Aggregate) bool { return len(x.Keys) == len(y.Keys) })
	case *logical.Window:
		return alike(b, func(y *logical.Window) bool {
			return len(x.PartitionBy) == len(y.PartitionBy) && slices.EqualFunc(x.OrderBy, y.OrderBy, sameOrder)
		})
	case *logical.Join:
		return alike(b, func(y *logical.Join) bool { return x.Type == y.Type })
	}
	return false
}

func alike[N logical.Plan](p logical.Plan, test func(N) bool) bool {
	n, ok := p.(N)
	return ok && test(n)
}
