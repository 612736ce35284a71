package lower

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/physical"
)

// sides is the columns of a join's inputs, by Probe and Build.
type sides [2]expr.Set

// of returns the one input that e reads.
func (s sides) of(e expr.Expr) (side int, ok bool) {
	free := expr.Free(e)
	side = slices.IndexFunc(s[:], free.Within)
	return side, len(free) > 0 && side >= 0
}

// across returns x op y with the probe's side first, if each reads one of the inputs.
func (s sides) across(op expr.CompareOp, x, y expr.Expr) (c physical.Comparison, ok bool) {
	first, xOK := s.of(x)
	second, yOK := s.of(y)
	if first == physical.Build {
		op, x, y = op.Flip(), y, x
	}
	return physical.Comparison{Op: op, Sides: [2]expr.Expr{x, y}}, xOK && yOK && first != second
}

// cover is paths on which lie all pairs that pass a condition.
type cover struct {
	paths []physical.Path
	exact bool // no other pairs lie on them
}

// allPairs covers any condition.
var allPairs = cover{paths: []physical.Path{{}}}

// mostPaths bounds what multiplying out several ORs may give, as each path has an index.
const mostPaths = 16

// planSearch returns the search for a join's Residual and Test, or nil if no part of them can use an index.
func planSearch(j *physical.Join, s sides) *physical.Search {
	found, rest := s.coverAll(expr.Conjuncts(j.Residual))
	search := &physical.Search{Paths: found.paths, Rest: expr.AllOf(rest...)}
	if j.Test != nil && len(found.paths) == 1 {
		tested := s.coverIn(expr.Conjuncts(j.Test))
		search.Paths, search.FirstDecides = product(found.paths, tested.paths), true
	}
	if !slices.ContainsFunc(search.Paths, usesIndex) {
		return nil
	}
	return search
}

func usesIndex(p physical.Path) bool { return len(p.Keys)+len(p.Bounds) > 0 }

// coverAll covers a conjunction, and returns the terms that a pair on its paths may still fail.
func (s sides) coverAll(terms []expr.Expr) (all cover, rest []expr.Expr) {
	all = allPairs
	for _, term := range terms {
		own := s.coverTerm(term, terms)
		if min(len(all.paths), len(own.paths)) > 1 && len(all.paths)*len(own.paths) > mostPaths {
			own = allPairs
		}
		all.paths = product(all.paths, own.paths)
		if !own.exact {
			rest = append(rest, term)
		}
	}
	all.exact = len(rest) == 0
	return all, rest
}

// coverTerm covers one of the terms of a conjunction.
func (s sides) coverTerm(term expr.Expr, terms []expr.Expr) cover {
	if expr.IsVolatile(term) {
		return allPairs
	}
	var path physical.Path
	if side, ok := s.of(term); ok {
		path.Filters[side] = term
		return cover{[]physical.Path{path}, true}
	}
	switch e := term.(type) {
	case *expr.Or:
		return s.coverAny(e.Args)
	case *expr.In:
		var equalities []expr.Expr
		for _, item := range e.Args[1:] {
			equalities = append(equalities, expr.NewCompare(expr.Eq, e.Args[0], item))
		}
		return s.coverAny(equalities)
	case *expr.Call:
		return cover{paths: []physical.Path{{Bounds: s.prefixBounds(e)}}}
	case *expr.Compare:
		c, ok := s.across(e.Op, e.Left, e.Right)
		switch {
		case e.Op == expr.Ne:
			return allPairs
		case !ok:
			return cover{paths: []physical.Path{{Bounds: s.bandBounds(e, terms)}}}
		case e.Op == expr.Eq || e.Op == expr.Same:
			path.Keys = []physical.Comparison{c}
		default:
			path.Bounds = []physical.Comparison{c}
		}
		return cover{[]physical.Path{path}, true}
	}
	return allPairs
}

// coverAny covers a disjunction.
func (s sides) coverAny(terms []expr.Expr) cover {
	either := cover{exact: true}
	for _, term := range terms {
		own, _ := s.coverAll(expr.Conjuncts(term))
		either.paths, either.exact = append(either.paths, own.paths...), either.exact && own.exact
	}
	takesAll := func(p physical.Path) bool { return !usesIndex(p) && p.Filters == [2]expr.Expr{} }
	if slices.ContainsFunc(either.paths, takesAll) || !slices.ContainsFunc(either.paths, usesIndex) {
		return allPairs
	}
	return either
}

// coverIn covers the pairs for which the equalities of an IN are not false. Those for which they are true lie on
// the first path. Of the columns that may be NULL, the first has paths of its own and the others share theirs.
func (s sides) coverIn(terms []expr.Expr) cover {
	var parts [3][]physical.Comparison // those that are never NULL, the first that may be, and the others
	for _, term := range terms {
		e, ok := term.(*expr.Compare)
		if !ok || e.Op != expr.Eq || expr.IsVolatile(e) {
			continue
		}
		if c, ok := s.across(e.Op, e.Left, e.Right); ok {
			part := 0
			if e.Nullable() {
				part = 1 + len(parts[1])
			}
			parts[part] = append(parts[part], c)
		}
	}
	all := allPairs
	for _, keys := range parts {
		paths := []physical.Path{{Keys: keys}}
		for side := range s {
			var nulls []expr.Expr
			for _, key := range keys {
				if key.Sides[side].Nullable() {
					nulls = append(nulls, &expr.IsNull{Arg: key.Sides[side]})
				}
			}
			if nulls != nil {
				var path physical.Path
				path.Filters[side] = expr.AnyOf(nulls...)
				paths = append(paths, path)
			}
		}
		all.paths = product(all.paths, paths)
	}
	return all
}

// product returns the conjunction of each path of xs with each of ys.
func product(xs, ys []physical.Path) (paths []physical.Path) {
	for _, x := range xs {
		for _, y := range ys {
			both := physical.Path{Keys: slices.Concat(x.Keys, y.Keys), Bounds: slices.Concat(x.Bounds, y.Bounds)}
			for side := range both.Filters {
				both.Filters[side] = expr.AllOf(x.Filters[side], y.Filters[side])
			}
			paths = append(paths, both)
		}
	}
	return paths
}
