package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

var joinTypes = [...]logical.JoinType{
	syntax.InnerJoin: logical.Inner, syntax.CrossJoin: logical.Inner,
	syntax.LeftJoin: logical.LeftOuter, syntax.RightJoin: logical.RightOuter, syntax.FullJoin: logical.FullOuter,
	syntax.SemiJoin: logical.Semi, syntax.AntiJoin: logical.Anti,
}

func (e *env) join(n *syntax.Join) *relation {
	node, left := &logical.Join{Type: joinTypes[n.Kind]}, e.relation(n.Left)
	var right *relation
	if n.Lateral {
		right, node.Lateral = e.lateral(left, n.Right)
	} else {
		right = e.relation(n.Right)
	}
	node.Left, node.Right = left.plan, right.plan
	switch {
	case right.broadcast:
		node.Broadcast = logical.Right
	case left.broadcast:
		node.Broadcast = logical.Left
	}
	padsLeft := node.Type == logical.RightOuter || node.Type == logical.FullOuter
	padsRight := node.Type == logical.LeftOuter || node.Type == logical.FullOuter
	if padsLeft {
		requireWhole(left)
	}
	if node.Type != logical.Inner && node.Type != logical.RightOuter {
		requireWhole(right)
	}

	keys := e.usingKeys(n, left, right)
	if n.On != nil {
		node.Condition = e.joinCondition(n, left, right)
	} else {
		node.Condition = expr.AllOf(syntax.MapList(keys, func(k usingKey) expr.Expr {
			return e.compare("=", columnValue(k.left), columnValue(k.right)).Expr
		})...)
	}
	if node.Type == logical.Semi || node.Type == logical.Anti {
		right = &relation{}
	}
	r := sideBySide(left.padded(padsLeft), right.padded(padsRight))
	r.plan = generateDirectly(node)
	if len(keys) > 0 {
		e.mergeKeys(r, keys, node.Type)
	}
	return r
}

// requireWhole refuses an input of a join whose rows must all be there before any is found to have no match.
func requireWhole(r *relation) {
	if r.correlated {
		fail(unsupportedSubquery+"ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
			"this side of an outer, semi or anti join cannot read the outer query")
	}
	refuseRecursive(r, "on this side of an outer, semi or anti join")
}

func (r *relation) padded(withNulls bool) *relation {
	if !withNulls {
		return r
	}
	return &relation{plan: r.plan, columns: syntax.MapList(r.columns, attribute.orNull), hidden: syntax.MapList(r.hidden, attribute.orNull)}
}

// sideBySide returns the names of two relations, with no plan. Along a chain of joins the lists grow in place,
// so a second call with the same left relation writes over the first result.
func sideBySide(left, right *relation) *relation {
	columns, hidden := left.columns, left.hidden
	if !left.joined {
		columns, hidden = slices.Clone(columns), slices.Clone(hidden)
	}
	return &relation{columns: append(columns, right.columns...), hidden: append(hidden, right.hidden...), joined: true}
}

func (e *env) joinCondition(n *syntax.Join, left, right *relation) expr.Expr {
	s := e.scope(sideBySide(left, right), joinClause)
	s.sides = []*relation{left, right}
	v := s.scalar(n.On)
	switch {
	case v.Type() != types.BooleanType:
		failAt(n.On,
			"JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE", "a join condition must be BOOLEAN, and %s is %s", v.text, v.Type().SQL())
	case expr.IsVolatile(v.Expr) && n.Lateral:
		failAt(n.On, unsupportedSubquery+"LATERAL_JOIN_CONDITION_NON_DETERMINISTIC",
			"a join condition must be deterministic, and %s is not", v.text)
	case expr.IsVolatile(v.Expr):
		failAt(n.On,
			"INVALID_NON_DETERMINISTIC_EXPRESSIONS", "a join condition must be deterministic, and %s is not", v.text)
	}
	return v.Expr
}

// lateral analyzes a relation that may read the columns of left, and reports whether it does.
func (e *env) lateral(left *relation, n syntax.Relation) (*relation, bool) {
	inner := e.within(e.scope(left, joinClause))
	right := *inner.relation(n)
	if len(inner.outer.aggregates) > 0 {
		fail(unsupportedSubquery+"CORRELATED_REFERENCE", "a lateral subquery cannot aggregate the columns to its left")
	}
	if isVolatile(right.plan) && !atMostOneRow(left.plan) {
		fail(unsupportedSubquery+"NON_DETERMINISTIC_LATERAL_SUBQUERIES", "a lateral subquery must be deterministic")
	}
	correlated := right.correlated
	right.correlated = false // as far as the query around the join is concerned
	return &right, correlated
}

func isVolatile(p logical.Plan) bool {
	return slices.ContainsFunc(logical.Exprs(p), expr.IsVolatile) || slices.ContainsFunc(p.Children(), isVolatile)
}

func atMostOneRow(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Values:
		return n.Rows() <= 1
	case *logical.Expand:
		return len(n.Rows) <= 1 && atMostOneRow(n.Input)
	case *logical.Aggregate:
		return len(n.Keys) == 0 || atMostOneRow(n.Input)
	case *logical.Limit:
		return n.Count == 0 || n.Count == 1 || atMostOneRow(n.Input)
	case *logical.Project, *logical.Extend, *logical.Filter, *logical.Sort:
		return atMostOneRow(p.Children()[0])
	}
	return false
}

// generateDirectly turns a lateral join with a lone generator into a Generate on the left input.
func generateDirectly(j *logical.Join) logical.Plan {
	g, ok := j.Right.(*logical.Generate)
	if !ok || !j.Lateral || j.Type != logical.Inner || !isOneRow(g.Input) {
		return j
	}
	direct := &logical.Generate{Input: j.Left, Generator: g.Generator, Columns: g.Columns}
	if j.Condition == nil {
		return direct
	}
	return &logical.Filter{Input: direct, Condition: j.Condition}
}

func isOneRow(p logical.Plan) bool {
	v, ok := p.(*logical.Values)
	return ok && len(v.Columns) == 0 && v.Rows() == 1
}

// usingKey is a pair of columns that USING or NATURAL equates.
type usingKey struct{ left, right attribute }

func (e *env) usingKeys(n *syntax.Join, left, right *relation) []usingKey {
	names := n.Using
	if n.Natural {
		// Spark 4.1 pairs only names that agree in case as well.
		inRight := func(name string) bool {
			return slices.ContainsFunc(e.called(right, name), func(a attribute) bool { return a.Name == name || !e.sparkDialect() })
		}
		for _, a := range left.columns {
			if inRight(a.Name) && e.called(left, a.Name)[0].ID == a.ID {
				names = append(names, a.Name)
			}
		}
	}
	find := func(r *relation, side, name string) attribute {
		found := e.called(r, name)
		if len(found) == 0 {
			fail("UNRESOLVED_USING_COLUMN_FOR_JOIN", "the %s side of the join has no column %s%s", side, syntax.Quote(name),
				suggest.Phrase(suggest.Closest(name, r.schema().Names())))
		}
		return found[0]
	}
	return syntax.MapList(names, func(name string) usingKey { return usingKey{find(left, "left", name), find(right, "right", name)} })
}

// mergeKeys puts one column for each key first, and hides those that it stands for.
func (e *env) mergeKeys(r *relation, keys []usingKey, t logical.JoinType) {
	var merged, hidden []attribute
	var computed []expr.Named
	isKey := expr.Set{}
	for _, k := range keys {
		isKey.Add(k.left.ID)
		isKey.Add(k.right.ID)
		switch t {
		case logical.Semi, logical.Anti:
			merged = append(merged, k.left)
		case logical.Inner:
			merged, hidden = append(merged, k.left), append(hidden, k.right)
		case logical.LeftOuter:
			merged, hidden = append(merged, k.left), append(hidden, k.right.orNull())
		case logical.RightOuter:
			merged, hidden = append(merged, k.right), append(hidden, k.left.orNull())
		default:
			either := expr.As(e.build("coalesce", k.left.OrNull(), k.right.OrNull()), k.left.Name)
			computed, merged = append(computed, either), append(merged, attributeOf(either.Column))
			hidden = append(hidden, k.left.orNull(), k.right.orNull())
		}
	}
	r.plan = extend(r.plan, computed...)
	columns := append(make([]attribute, 0, len(r.columns)+len(merged)), merged...)
	for _, a := range r.columns {
		if !isKey.Has(a.ID) {
			columns = append(columns, a)
		}
	}
	r.columns = columns
	r.hidden = append(supersede(hidden), r.hidden...)
}

func supersede(list []attribute) []attribute {
	return syntax.MapList(list, func(a attribute) attribute { a.superseded = true; return a })
}
