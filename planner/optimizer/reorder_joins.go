package optimizer

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/estimate"
	"github.com/gosql-engine/gosql/planner/logical"
)

// reorderJoins chooses the cheapest order for each group of joins. Semi, anti
// and left joins take part: each goes wherever its condition can be tested.
//
//	Join on a.k = c.k AND b.k = c.j (Join (a, b), c)  =>  Join on b.k = c.j (Join on a.k = c.k (c, a), b)
func reorderJoins(o *optimizer, p logical.Plan) logical.Plan {
	recur := func(input logical.Plan) logical.Plan { return reorderJoins(o, input) }
	if !inRegion(p) || o.err != nil {
		return logical.MapChildren(p, recur)
	}
	r := &region{optimizer: o, owner: map[expr.ID]set{}}
	if r.gather(p, maxRelations); len(r.relations) < 3 {
		return logical.MapChildren(p, recur)
	}
	for i := range r.relations {
		r.relations[i].plan = recur(r.relations[i].plan)
	}
	r.connect()
	best := r.search()
	if best == nil {
		return p
	}
	return project(r.build(best), p.Output())
}

// set is a set of a region's relations.
type set = estimate.Set

const maxRelations = 64

// region is joins that may be done in any order, taken apart.
type region struct {
	*optimizer
	relations  []relation
	owner      map[expr.ID]set // for each column, the relation that has it
	predicates []predicate
	classes    [][]*expr.Column // columns that must all be equal, the largest relation's first
	links      []set            // sets of relations that an equality can join by hashing
	neighbours []set
	dependents set
	graph      *estimate.Graph
}

// relation is an input of a region.
type relation struct {
	plan logical.Plan
	// join is set for the right input of a join that is not inner. Such a
	// dependent relation is joined on its own, to a set that has all it needs.
	join  *logical.Join
	needs set
}

// predicate is a conjunct of an inner join or a filter.
type predicate struct {
	expr.Expr
	needs set
	// safe is the relations whose join it was first tested on. It must not fail on the rows of any fewer.
	safe set
}

// inRegion reports whether p is a join that can be moved, or lies just above one.
func inRegion(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Join:
		return n.Type != logical.FullOuter && n.Broadcast == logical.Neither && !hasVolatile(n)
	case *logical.Filter:
		return inRegion(n.Input) && !hasVolatile(n)
	case *logical.Project:
		return all(n.Items, expr.Named.IsKept) && inRegion(n.Input)
	}
	return false
}

// gather adds p to the region, as at most room relations, and returns them.
func (r *region) gather(p logical.Plan, room int) set {
	if room < 2 || !inRegion(p) {
		return r.add(relation{plan: p})
	}
	j, ok := p.(*logical.Join)
	if !ok {
		below := r.gather(p.Children()[0], room)
		if f, ok := p.(*logical.Filter); ok {
			r.require(f.Condition, below)
		}
		return below
	}
	if j.Type == logical.RightOuter {
		j = newJoin(logical.LeftOuter, j.Right, j.Left, j.Condition)
	}
	left := r.gather(j.Left, room-1)
	if j.Type == logical.Inner {
		both := left | r.gather(j.Right, room-bits.OnesCount64(left))
		r.require(j.Condition, both)
		return both
	}
	needs := r.owners(j.Condition, j.Test) & left
	if needs == 0 || j.Type == logical.Single || expr.CanFail(j.Condition) {
		needs = left
	}
	right := r.add(relation{plan: j.Right, join: j, needs: needs})
	if r.dependents |= right; j.Mark != nil {
		r.owner[j.Mark.ID] = right
	}
	return left | right
}

func (r *region) add(rel relation) set {
	bit := set(1) << len(r.relations)
	r.relations = append(r.relations, rel)
	for _, c := range rel.plan.Output() {
		r.owner[c.ID] = bit
	}
	return bit
}

func (r *region) require(condition expr.Expr, below set) {
	for _, term := range expr.Conjuncts(condition) {
		p := predicate{Expr: term, needs: r.owners(term)}
		if p.needs == 0 {
			p.needs = below
		}
		if p.safe = p.needs; expr.CanFail(term) {
			p.safe = below
		}
		r.predicates = append(r.predicates, p)
	}
}

// owners returns the relations that the expressions read.
func (r *region) owners(list ...expr.Expr) set {
	var s set
	for id := range expr.Free(list...) {
		s |= r.owner[id]
	}
	return s
}

func first(s set) int { return bits.TrailingZeros64(s) }

func isSingle(s set) bool { return s&(s-1) == 0 }

func covers(s, part set) bool { return part&^s == 0 }

// members yields the numbers of the relations in s.
func members(s set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(first(s)); s &= s - 1 { //nolint:revive // The loop's header does the work.
		}
	}
}

// connect works out the classes, which relations are neighbours, and the sizes of their joins.
func (r *region) connect() {
	var equalities []expr.Expr
	r.predicates = slices.DeleteFunc(r.predicates, func(p predicate) bool {
		_, _, ok := equatedColumns(p.Expr)
		if ok = ok && p.needs&r.dependents == 0; ok {
			equalities = append(equalities, p.Expr)
		}
		return ok
	})
	r.classes, _ = equalityClasses(equalities)
	r.neighbours = make([]set, len(r.relations))
	plans := mapped(r.relations, func(rel relation) logical.Plan {
		if rel.join != nil {
			return logical.OneRow() // it counts as a factor, below
		}
		return rel.plan
	})
	key := func(e expr.Expr) estimate.Key { return estimate.Key{Relation: first(r.owners(e)), Expr: e} }
	var keys [][]estimate.Key
	for _, class := range r.classes {
		// A join's key on the largest relation lets a filter from the build side reach that relation's scan.
		size := func(c *expr.Column) float64 { return r.sizes.Rows(plans[first(r.owner[c.ID])]) }
		slices.SortStableFunc(class, func(a, b *expr.Column) int { return cmp.Compare(size(b), size(a)) })
		keys = append(keys, mapped(expr.List(class), key))
		r.link(r.owners(expr.List(class)...))
	}
	var others []predicate
	for _, p := range r.predicates {
		r.makeNeighbours(p.needs)
		if c, ok := p.Expr.(*expr.Compare); ok && (c.Op == expr.Eq || c.Op == expr.Same) {
			if a, b := r.owners(c.Left), r.owners(c.Right); a != 0 && b != 0 && a&b == 0 {
				if r.link(a | b); isSingle(a) && isSingle(b) && p.needs&r.dependents == 0 {
					keys = append(keys, []estimate.Key{key(c.Left), key(c.Right)})
					continue
				}
			}
		}
		others = append(others, p)
	}
	r.graph = r.sizes.NewGraph(plans, keys)
	for _, p := range others {
		var inputs []logical.Plan
		for i := range members(p.needs) {
			inputs = append(inputs, r.relations[i].plan)
		}
		r.graph.Scale(p.needs, max(r.sizes.Selectivity(p.Expr, inputs...), 1e-9))
	}
	for i := range members(r.dependents) {
		j := r.relations[i].join
		r.graph.Scale(1<<i, r.sizes.Rows(j)/r.sizes.Rows(j.Left))
		r.makeNeighbours(1<<i | r.relations[i].needs)
	}
	r.bridge()
}

func (r *region) link(s set) {
	r.links = append(r.links, s)
	r.makeNeighbours(s)
}

func (r *region) makeNeighbours(s set) {
	for i := range members(s) {
		r.neighbours[i] |= s &^ (1 << i)
	}
}

// bridge allows a cross join between the smallest relations of parts that no condition connects.
func (r *region) bridge() {
	var smallest set
	for left := r.all(); left != 0; {
		part := left & -left
		for grown := set(0); grown != part; {
			grown = part
			for i := range members(grown) {
				part |= r.neighbours[i]
			}
		}
		best := first(part &^ r.dependents)
		for i := range members(part &^ r.dependents) {
			if r.graph.Rows(1<<i) < r.graph.Rows(1<<best) {
				best = i
			}
		}
		smallest, left = smallest|1<<best, left&^part
	}
	r.makeNeighbours(smallest)
}

func (r *region) all() set { return ^set(0) >> (maxRelations - len(r.relations)) }

// build returns the plan of t, with each condition at the first join that can test it.
func (r *region) build(t *joinTree) logical.Plan {
	if t.left == nil {
		return filter(r.relations[first(t.set)].plan, r.conditionsWithin(t.set)...)
	}
	left, conditions := r.build(t.left), r.conditionsBetween(t.left.set, t.right.set)
	if rel := r.relations[first(t.right.set)]; t.right.left == nil && rel.join != nil {
		return filter(rejoin(rel.join, left, rel.plan, rel.join.Condition), conditions...)
	}
	return newJoin(logical.Inner, left, r.build(t.right), conditions...)
}

// conditionsWithin returns what one relation must meet on its own.
func (r *region) conditionsWithin(s set) []expr.Expr {
	var conditions []expr.Expr
	for _, class := range r.classes {
		own, _ := partition(class, func(c *expr.Column) bool { return r.owner[c.ID] == s })
		for i := 1; i < len(own); i++ {
			conditions = append(conditions, equals(own[0], own[i]))
		}
	}
	return append(conditions, r.newlyTestable(s, func(part set) bool { return part == s })...)
}

func (r *region) conditionsBetween(left, right set) []expr.Expr {
	var conditions []expr.Expr
	for _, class := range r.classes {
		a := slices.IndexFunc(class, func(c *expr.Column) bool { return r.owner[c.ID]&left != 0 })
		if b := slices.IndexFunc(class, func(c *expr.Column) bool { return r.owner[c.ID]&right != 0 }); a >= 0 && b >= 0 {
			conditions = append(conditions, equals(class[a], class[b]))
		}
	}
	waiting := isSingle(right) && right&r.dependents != 0 // nothing was tested on it alone
	return append(conditions, r.newlyTestable(left|right, func(part set) bool {
		return covers(left|right, part) && !covers(left, part) && (waiting || !covers(right, part))
	})...)
}

// newlyTestable returns the predicates for the join of s; isNew says whether it is the first to have some relations.
func (r *region) newlyTestable(s set, isNew func(set) bool) []expr.Expr {
	var conditions []expr.Expr
	for _, p := range r.predicates {
		switch {
		case isNew(p.safe):
			conditions = append(conditions, p.Expr)
		case isNew(p.needs) && !covers(s, p.safe):
			conditions = append(conditions, r.lenient(p.Expr))
		}
	}
	return conditions
}

// lenient returns a form of a condition that cannot fail, for testing it earlier
// than the query does. A row on which it fails is kept for the real test, except
// by an equality, which must stay a join's key.
func (r *region) lenient(e expr.Expr) expr.Expr {
	if c, ok := e.(*expr.Compare); ok && c.Op == expr.Eq {
		if a, b := r.owners(c.Left), r.owners(c.Right); a != 0 && b != 0 && a&b == 0 {
			return expr.MapChildren(c, func(side expr.Expr) expr.Expr {
				if expr.CanFail(side) {
					return &expr.Try{Arg: side}
				}
				return side
			})
		}
	}
	return &expr.Coalesce{Args: []expr.Expr{&expr.Try{Arg: orFalse(e)}, expr.Bool(true)}}
}
