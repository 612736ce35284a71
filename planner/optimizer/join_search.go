package optimizer

import (
	"math"
	"math/bits"
	"slices"
)

// joinTree is one way to join a set of relations.
type joinTree struct {
	set         set
	left, right *joinTree // nil for a single relation
	rows, cost  float64
	// with has the rows of its join with each tree before it in a greedy search, by that one's first relation.
	with []float64
}

// What a hash join costs for a row, where a probe is 1.
const (
	buildCost  = 3
	outputCost = 1.5
)

// The pairs of sets that an exact search may price. The most are a few milliseconds' worth, which a join of few
// rows could never win back.
const (
	minPairs, maxPairs = 2000, 30_000
	rowsPerPair        = 20
)

// search returns the cheapest tree that it finds. While there are too many
// orders to try, it fixes the one join that looks best.
func (r *region) search() *joinTree {
	trees := make([]*joinTree, len(r.relations))
	rows := r.graph.Rows(r.all())
	for i, rel := range r.relations {
		trees[i] = &joinTree{set: 1 << i, rows: r.sizes.Rows(rel.plan)}
		rows += trees[i].rows
	}
	pairs := pairEnumerator{most: int(min(minPairs+rows/rowsPerPair, maxPairs))}
	for len(trees) > 1 {
		if err := r.query.Context.Err(); err != nil {
			r.fail(err)
			return nil
		}
		if best := r.searchExactly(trees, &pairs); best != nil {
			return best
		}
		if trees = r.joinBestPair(trees); trees == nil {
			return nil
		}
	}
	return trees[0]
}

func (r *region) isDependent(t *joinTree) bool { return t.left == nil && t.set&r.dependents != 0 }

// pair prices the join of a and b, given its rows. The larger side of an inner join goes on the left.
func (r *region) pair(a, b *joinTree, rows float64) (joinTree, bool) {
	if r.isDependent(a) || !r.isDependent(b) && a.rows < b.rows {
		a, b = b, a
	}
	hashed := r.isDependent(b)
	if hashed && (r.isDependent(a) || !covers(a.set, r.relations[first(b.set)].needs)) {
		return joinTree{}, false
	}
	for i := 0; !hashed && i < len(r.links); i++ {
		hashed = r.links[i]&a.set != 0 && r.links[i]&b.set != 0
	}
	work := a.rows * b.rows
	if hashed {
		work = max(a.rows, b.rows) + buildCost*min(a.rows, b.rows)
	}
	return joinTree{set: a.set | b.set, left: a, right: b, rows: rows, cost: a.cost + b.cost + work + outputCost*rows}, true
}

// joinBestPair joins the two neighbours whose join gives the fewest rows beyond what it takes in.
func (r *region) joinBestPair(trees []*joinTree) []*joinTree {
	var best *joinTree
	var bestScore float64
	for i, around := range r.adjacency(trees) {
		b := trees[i]
		if b.with == nil {
			b.with = make([]float64, len(r.relations))
		}
		for j := range members(around & (1<<i - 1)) {
			a := trees[j]
			rows := &b.with[first(a.set)]
			if *rows == 0 {
				*rows = r.graph.Rows(a.set | b.set)
			}
			score := *rows / max(a.rows, b.rows)
			if best != nil && (score > bestScore || score == bestScore && *rows >= best.rows) {
				continue
			}
			if t, ok := r.pair(a, b, *rows); ok {
				best, bestScore = new(t), score
			}
		}
	}
	if best == nil {
		return nil
	}
	return append(slices.DeleteFunc(trees, func(t *joinTree) bool { return t.set&best.set != 0 }), best)
}

// adjacency returns for each tree the places of its neighbours in the list.
func (r *region) adjacency(trees []*joinTree) []set {
	return mapped(trees, func(t *joinTree) set {
		var relations, places set
		for i := range members(t.set) {
			relations |= r.neighbours[i]
		}
		for i, other := range trees {
			if other != t && other.set&relations != 0 {
				places |= 1 << i
			}
		}
		return places
	})
}

// searchExactly finds the cheapest bushy tree by dynamic programming, or returns nil if that is too much work.
func (r *region) searchExactly(trees []*joinTree, e *pairEnumerator) *joinTree {
	e.adjacent, e.pairs = r.adjacency(trees), e.pairs[:0]
	if !e.run() {
		return nil
	}
	best := map[set]*joinTree{}
	for i, t := range trees {
		best[1<<i] = t
	}
	for _, p := range e.bySize() {
		a, b, known := best[p[0]], best[p[1]], best[p[0]|p[1]]
		switch {
		case a == nil || b == nil:
		case known == nil:
			if t, ok := r.pair(a, b, r.graph.Rows(a.set|b.set)); ok {
				best[p[0]|p[1]] = new(t)
			}
		default:
			if t, ok := r.pair(a, b, known.rows); ok && t.cost < known.cost {
				*known = t
			}
		}
	}
	return best[^set(0)>>(maxRelations-len(trees))]
}

// pairEnumerator lists, once each, the pairs of disjoint connected sets of a
// graph that an edge joins. This is Moerkotte and Neumann's DPccp.
type pairEnumerator struct {
	adjacent []set
	pairs    [][2]set
	most     int
}

// run reports whether the pairs are no more than e.most.
func (e *pairEnumerator) run() bool {
	// A node with any subset of its d neighbours but one makes a pair with that one.
	for _, around := range e.adjacent {
		if d := bits.OnesCount64(around); float64(d)*math.Exp2(float64(d-1)) > float64(e.most) {
			return false
		}
	}
	for i := len(e.adjacent) - 1; i >= 0; i-- {
		if !e.grow(1<<i, upTo(i), e.complements) {
			return false
		}
	}
	return true
}

// bySize returns the pairs with those of fewer nodes first, and otherwise in their order.
func (e *pairEnumerator) bySize() [][2]set {
	var starts [maxRelations + 2]int
	for _, p := range e.pairs {
		starts[bits.OnesCount64(p[0]|p[1])+1]++
	}
	for size := range maxRelations {
		starts[size+1] += starts[size]
	}
	sorted := make([][2]set, len(e.pairs))
	for _, p := range e.pairs {
		size := bits.OnesCount64(p[0] | p[1])
		sorted[starts[size]] = p
		starts[size]++
	}
	return sorted
}

func upTo(i int) set { return 1<<i | (1<<i - 1) }

func (e *pairEnumerator) around(s, barred set) set {
	var next set
	for i := range members(s) {
		next |= e.adjacent[i]
	}
	return next &^ (s | barred)
}

// grow yields s and every connected set that extends it by nodes that are not barred, until yield returns false.
func (e *pairEnumerator) grow(s, barred set, yield func(set) bool) bool {
	if !yield(s) {
		return false
	}
	next := e.around(s, barred)
	for more := next & -next; more != 0; more = (more - next) & next {
		if !e.grow(s|more, barred|next, yield) {
			return false
		}
	}
	return true
}

func (e *pairEnumerator) complements(s set) bool {
	barred := upTo(first(s)) | s
	next := e.around(s, barred)
	for i := range members(next) {
		within := e.grow(1<<i, barred|next&upTo(i), func(other set) bool {
			if len(e.pairs) == cap(e.pairs) {
				e.pairs = slices.Grow(e.pairs, len(e.pairs)+16) // Append alone would copy a long list more often.
			}
			e.pairs = append(e.pairs, [2]set{s, other})
			return len(e.pairs) <= e.most
		})
		if !within {
			return false
		}
	}
	return true
}
