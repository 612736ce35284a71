package optimizer

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// What is certain about a plan or an expression. Guesses are in package estimate.

func outputs(p logical.Plan) expr.Set { return expr.SetOf(p.Output()) }

func sameColumn(a, b *expr.Column) bool { return a.ID == b.ID }

// among returns the columns that are in the set, each once.
func among(columns []*expr.Column, set expr.Set) []*expr.Column {
	seen := expr.Set{}
	found, _ := partition(columns, func(c *expr.Column) bool {
		first := set.Has(c.ID) && !seen.Has(c.ID)
		if first {
			seen.Add(c.ID)
		}
		return first
	})
	return found
}

// reads reports whether e reads any of the columns.
func reads(e expr.Expr, columns expr.Set) bool {
	return expr.Any(e, func(e expr.Expr) bool {
		c, ok := e.(*expr.Column)
		return ok && columns.Has(c.ID)
	})
}

// readsOnly reports whether e reads no other columns.
func readsOnly(e expr.Expr, columns expr.Set) bool {
	switch n := e.(type) {
	case nil:
		return true
	case *expr.Column:
		return columns.Has(n.ID)
	case *expr.Lambda:
		return expr.Free(n).Within(columns)
	}
	return all(e.Children(), func(operand expr.Expr) bool { return readsOnly(operand, columns) })
}

// harmless reports whether e may be evaluated more often, and on more rows, than the query asks.
func harmless(e expr.Expr) bool { return !expr.CanFail(e) && !expr.IsVolatile(e) }

func hasVolatile(p logical.Plan) bool { return slices.ContainsFunc(logical.Exprs(p), expr.IsVolatile) }

// anyNode reports whether the test holds for p or a node below it.
func anyNode(p logical.Plan, test func(logical.Plan) bool) bool {
	found := false
	logical.Walk(p, func(n logical.Plan) bool {
		found = found || test(n)
		return !found
	})
	return found
}

func isLiteral(e expr.Expr) bool { _, ok := e.(*expr.Literal); return ok }

func isColumn(e expr.Expr) bool { _, ok := e.(*expr.Column); return ok }

func isNull(e expr.Expr) bool { return isLiteral(e) && e.Nullable() }

// isBool reports whether e is the literal TRUE or FALSE, as given.
func isBool(e expr.Expr, value bool) bool {
	l, ok := e.(*expr.Literal)
	return ok && l.Type() == types.BooleanType && !l.Nullable() && vector.Values[bool](l.Value)[0] == value
}

func nodeCount(e expr.Expr) int {
	n := 0
	expr.Walk(e, func(expr.Expr) bool { n++; return true })
	return n
}

// deeperThan reports whether e nests more than so many levels.
func deeperThan(e expr.Expr, levels int) bool {
	tooDeep := func(operand expr.Expr) bool { return deeperThan(operand, levels-1) }
	return levels == 0 || slices.ContainsFunc(e.Children(), tooDeep)
}

// followsLeft reports whether each output row of such a join is a left row,
// whose fate depends on that row and the right input alone.
func followsLeft(t logical.JoinType) bool { return t != logical.RightOuter && t != logical.FullOuter }

// keepsLeft reports whether such a join outputs each left row exactly once.
func keepsLeft(t logical.JoinType) bool {
	return t == logical.Single || t == logical.Mark || t == logical.MarkIn
}

// asksExistence reports whether such a join asks only if there is a match, not how many.
func asksExistence(t logical.JoinType) bool {
	return t == logical.Semi || t == logical.Anti || t == logical.Mark || t == logical.MarkIn
}

func isEmpty(p logical.Plan) bool {
	v, ok := p.(*logical.Values)
	return ok && v.Rows() == 0
}

// isOneRow reports whether p is what a SELECT without FROM reads.
func isOneRow(p logical.Plan) bool {
	v, ok := p.(*logical.Values)
	return ok && len(v.Columns) == 0 && v.Rows() == 1
}

const unbounded = math.MaxInt64

// maxRows returns the most rows that p can give, or unbounded.
func maxRows(p logical.Plan) int64 {
	switch n := p.(type) {
	case *logical.Values:
		return n.Rows()
	case *logical.Range:
		return int64(min(n.Rows(), unbounded))
	case *logical.Limit:
		if n.Count != logical.NoLimit {
			return min(n.Count, maxRows(n.Input))
		}
		return maxRows(n.Input)
	case *logical.Aggregate:
		if len(n.Keys) == 0 {
			return 1
		}
		return maxRows(n.Input)
	case *logical.Project, *logical.Extend, *logical.Filter, *logical.Sort, *logical.Window, *logical.Repartition:
		return maxRows(p.Children()[0])
	case *logical.Join:
		if keepsLeft(n.Type) || asksExistence(n.Type) || followsLeft(n.Type) && maxRows(n.Right) <= 1 {
			return maxRows(n.Left)
		}
	}
	return unbounded
}

// exactlyOneRow reports whether p is certain to give one row.
func exactlyOneRow(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Values:
		return n.Rows() == 1
	case *logical.Aggregate:
		return len(n.Keys) == 0
	case *logical.Project, *logical.Extend, *logical.Sort, *logical.Window:
		return exactlyOneRow(p.Children()[0])
	case *logical.Join:
		return keepsEachLeftRowOnce(n) && exactlyOneRow(n.Left)
	}
	return false
}

// keepsEachLeftRowOnce reports whether j only adds columns to its left input.
func keepsEachLeftRowOnce(j *logical.Join) bool {
	return keepsLeft(j.Type) || j.Type == logical.LeftOuter && matchesAtMostOnce(j) ||
		j.Type == logical.Inner && j.Condition == nil && exactlyOneRow(j.Right)
}

// uniqueOn reports whether it is known that no two rows of p agree in all of the columns.
func uniqueOn(p logical.Plan, columns expr.Set) bool {
	const deepest = 100 // Each node of a long chain would look all the way down.
	for range deepest {
		switch n := p.(type) {
		case *logical.Range:
			return columns.Has(n.Column.ID)
		case *logical.Aggregate:
			return all(n.Keys, func(k expr.Named) bool { return columns.Has(k.Column.ID) })
		case *logical.Project, *logical.Extend, *logical.Filter, *logical.Sort, *logical.Window, *logical.Repartition:
		case *logical.Limit:
			if n.Count == 1 {
				return true
			}
		case *logical.Join:
			if once := keepsLeft(n.Type) || asksExistence(n.Type) || followsLeft(n.Type) && matchesAtMostOnce(n); !once {
				return false
			}
		default:
			return maxRows(p) <= 1
		}
		p = p.Children()[0]
	}
	return false
}

// matchesAtMostOnce reports whether no left row of j can have two matches.
func matchesAtMostOnce(j *logical.Join) bool {
	right, keys := outputs(j.Right), expr.Set{}
	for _, term := range expr.Conjuncts(j.Condition) {
		if c, ok := term.(*expr.Compare); ok && (c.Op == expr.Eq || c.Op == expr.Same) && !expr.IsVolatile(c) {
			for _, pair := range bothWays(c) {
				if key, ok := pair[0].(*expr.Column); ok && !reads(pair[1], right) {
					keys.Add(key.ID)
				}
			}
		}
	}
	return uniqueOn(j.Right, keys)
}

func bothWays(c *expr.Compare) [2][2]expr.Expr {
	return [2][2]expr.Expr{{c.Left, c.Right}, {c.Right, c.Left}}
}

// equatedColumns returns a and b if e is a = b.
func equatedColumns(e expr.Expr) (a, b *expr.Column, ok bool) {
	c, ok := e.(*expr.Compare)
	if !ok || c.Op != expr.Eq || !isColumn(c.Left) || !isColumn(c.Right) {
		return nil, nil, false
	}
	a, b = c.Left.(*expr.Column), c.Right.(*expr.Column)
	return a, b, a.ID != b.ID
}
