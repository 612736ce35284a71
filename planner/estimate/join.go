package estimate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// Set is a set of a Graph's relations, one bit for each.
type Set = uint64

// Graph estimates the inner join of any subset of up to 64 relations. The
// result does not depend on the order in which they are joined.
type Graph struct {
	estimator *Estimator
	relations []logical.Plan
	classes   []class
	factors   []factor
	// overlap[j][i], for i < j, undoes the error of taking the columns of a composite key as independent.
	overlap [][]float64
}

// class is values, each of one relation, that the join makes equal.
type class struct {
	relations Set
	members   []member
}

type member struct {
	relation int
	*column
	// divisor is how many values a row of another member is taken to choose from here.
	divisor float64
}

// factor multiplies the size of every set that has all of the relations.
type factor struct {
	relations Set
	value     float64
}

// Key is an expression on one relation of a Graph.
type Key struct {
	Relation int
	Expr     expr.Expr
}

// NewGraph returns the cross product of the relations, restricted so that the keys of each class are equal.
func (e *Estimator) NewGraph(relations []logical.Plan, classes [][]Key) *Graph {
	g := &Graph{estimator: e, relations: relations}
	for i, p := range relations {
		g.factors = append(g.factors, factor{1 << i, e.Rows(p)})
	}
	for _, keys := range classes {
		var c class
		var columns []*column
		for _, key := range keys {
			if c.relations&(1<<key.Relation) == 0 {
				c.relations |= 1 << key.Relation
				columns = append(columns, e.value(key.Expr, relations[key.Relation]))
				c.members = append(c.members, member{relation: key.Relation, column: columns[len(columns)-1]})
			}
		}
		for i, divisor := range divisors(columns) {
			c.members[i].divisor = divisor
		}
		g.classes = append(g.classes, c)
	}
	g.findCompositeKeys()
	return g
}

// Scale multiplies the size of every set that has all of the relations.
func (g *Graph) Scale(relations Set, by float64) {
	g.factors = append(g.factors, factor{relations, by})
}

// Rows returns about how many rows the join of the relations has.
func (g *Graph) Rows(relations Set) float64 { return bounded(g.rows(relations)) }

func (g *Graph) rows(relations Set) float64 {
	rows := 1.0
	for _, c := range g.classes {
		if bits.OnesCount64(c.relations&relations) < 2 {
			continue
		}
		// The values of the member that has the fewest are taken to occur in all the others.
		least := math.Inf(1)
		for _, m := range c.members {
			if relations&(1<<m.relation) != 0 {
				rows, least = rows/m.divisor, min(least, m.divisor)
			}
		}
		rows = max(rows*least, 1e-200)
	}
	for _, f := range g.factors {
		if f.relations&^relations == 0 {
			rows = min(rows*f.value, 1e200)
		}
	}
	for j, row := range g.overlap {
		if relations&(1<<j) != 0 {
			most := 1.0
			for i, by := range row {
				if relations&(1<<i) != 0 {
					most = max(most, by)
				}
			}
			rows *= most
		}
	}
	return rows
}

// smallestDomain returns the column that is most likely the key that the others refer to.
func smallestDomain(columns []*column) *column {
	return slices.MinFunc(columns, func(a, b *column) int { return cmp.Compare(a.domain, b.domain) })
}

// overstated reports whether c's distinct count is only an upper bound that its
// being equated with key shows to be too high. That is not so if c's range has
// values that the key lacks, or if c's table is the smaller and so more likely the one referred to.
func (c *column) overstated(key *column) bool {
	const clearlyWider = 1.5
	smaller := c.tableRows > 0 && c.tableRows < key.tableRows
	return c.guessed && !smaller && (!c.ranged || !key.ranged || c.span() <= clearlyWider*key.span())
}

// refersTo returns c's distinct count in the light of its being equated with key.
func (c *column) refersTo(key *column) float64 {
	if !c.overstated(key) {
		return c.distinct
	}
	return max(c.distinct*key.domain/c.domain, min(c.distinct, key.domain, c.originRows*key.domain/c.domain), 1)
}

// divisors returns a divisor for each of some equated columns. None is below
// the smallest domain, or below a column's own domain within the range that they
// share: sides that were thinned apart keep different values.
func divisors(columns []*column) []float64 {
	key, list := smallestDomain(columns), make([]float64, len(columns))
	for i, c := range columns {
		list[i] = max(c.refersTo(key), key.domain)
		if c.ranged && key.ranged && c.span() > 0 && !c.overstated(key) {
			list[i] = max(list[i], c.domain*min(key.span()/c.span(), 1))
		}
	}
	return list
}

// findCompositeKeys looks for relations that are joined on several columns.
func (g *Graph) findCompositeKeys() {
	keysOf := make([]int, len(g.relations))
	for _, c := range g.classes {
		for _, m := range c.members {
			keysOf[m.relation]++
		}
	}
	shared := map[[2]int][][2]member{}
	for _, c := range g.classes {
		for _, a := range c.members {
			for _, b := range c.members {
				if a.relation < b.relation && max(keysOf[a.relation], keysOf[b.relation]) > 1 {
					pair := [2]int{a.relation, b.relation}
					shared[pair] = append(shared[pair], [2]member{a, b})
				}
			}
		}
	}
	for pair, keys := range shared {
		if len(keys) < 2 {
			continue
		}
		if g.overlap == nil {
			g.overlap = make([][]float64, len(g.relations))
		}
		if g.overlap[pair[1]] == nil {
			g.overlap[pair[1]] = make([]float64, pair[1])
		}
		g.overlap[pair[1]][pair[0]] = g.overcount(keys)
	}
}

// overcount returns by what factor the product of the keys' divisors exceeds their likely number of combinations.
func (g *Graph) overcount(keys [][2]member) float64 {
	a, b := keys[0][0], keys[0][1]
	product, largest, twoTables := 1.0, 1.0, a.origin != nil && b.origin != nil
	for _, key := range keys {
		divisor := max(key[0].divisor, key[1].divisor)
		product, largest = bounded(product*divisor), max(largest, divisor)
		twoTables = twoTables && key[0].origin == a.origin && key[1].origin == b.origin
	}
	most := max(g.estimator.Rows(g.relations[a.relation]), g.estimator.Rows(g.relations[b.relation]))
	if twoTables { // as for a foreign key
		most = min(g.estimator.Rows(a.origin), g.estimator.Rows(b.origin))
	}
	return max(product/max(most, largest), 1)
}

// splitKeys returns the equalities of a condition between one side and the other, and the rest of it.
func splitKeys(j *logical.Join) (classes [][]Key, rest []expr.Expr) {
	right := expr.SetOf(j.Right.Output()) // In a chain of joins, this is the narrow side.
	for _, term := range expr.Conjuncts(j.Condition) {
		if c, ok := term.(*expr.Compare); ok && (c.Op == expr.Eq || c.Op == expr.Same) {
			a, b, x, y := c.Left, c.Right, expr.Free(c.Left), expr.Free(c.Right)
			if x.Meets(right) {
				a, b, x, y = b, a, y, x
			}
			if len(x) > 0 && len(y) > 0 && !x.Meets(right) && y.Within(right) {
				classes = append(classes, []Key{{0, a}, {1, b}})
				continue
			}
		}
		rest = append(rest, term)
	}
	return classes, rest
}

func (e *Estimator) countJoin(j *logical.Join, out *node) float64 {
	left, right := e.Rows(j.Left), e.Rows(j.Right)
	if j.Type == logical.Single || j.Mark != nil {
		return left
	}
	classes, rest := splitKeys(j)
	g, s := e.NewGraph(j.Children(), classes), e.newScope(j.Left, j.Right)
	pairs := g.rows(0b11) * e.Selectivity(expr.AllOf(rest...), j.Left, j.Right)
	matched := min(pairs/left, 1) // the share of left rows that have a match
	for i, c := range g.classes {
		a, b := c.members[0], c.members[1]
		key := smallestDomain([]*column{a.column, b.column})
		matched = min(matched, b.refersTo(key)/max(a.divisor, b.divisor))
		common := max(a.refersTo(key)*b.refersTo(key)/max(a.divisor, b.divisor), 1)
		for side, m := range c.members {
			narrowed := *m.column
			narrowed.distinct, narrowed.domain, narrowed.guessed, narrowed.nulls = min(common, m.distinct), key.domain, key.guessed, 0
			if key.ranged && m.ranged {
				narrowed.min, narrowed.max = key.min, key.max
			}
			s.narrow(classes[i][side].Expr, &narrowed)
		}
	}
	const fewestUnmatched = 0.2 // keys that seem all to match rarely do, or nobody would ask
	switch j.Type {
	case logical.Inner:
		out.narrowed = s.narrowed
		return pairs
	case logical.Semi:
		out.narrowed = s.narrowed
		return left * matched
	case logical.Anti:
		return left * max(1-matched, fewestUnmatched)
	case logical.LeftOuter:
		return max(pairs, left)
	case logical.RightOuter:
		return max(pairs, right)
	default:
		return max(pairs, left, right)
	}
}
