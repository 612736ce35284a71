package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// inferFilters carries what is known of a column across a join's equalities.
//
//	Join on l.k = r.k (Filter l.k < 10 (l), r)  =>  Join on l.k = r.k (Filter l.k < 10 (l), Filter r.k < 10 (r))
func inferFilters(o *optimizer, p logical.Plan) logical.Plan {
	if !anyNode(p, func(p logical.Plan) bool { _, ok := p.(*logical.Join); return ok }) {
		return p
	}
	p, _ = o.infer(p)
	return p
}

// infer also returns facts about p's rows: equalities of two columns, and harmless conditions on one.
// They may name columns that p no longer outputs, which still link others.
func (o *optimizer) infer(p logical.Plan) (logical.Plan, []expr.Expr) {
	if j, ok := p.(*logical.Join); ok {
		return o.inferAtJoin(j)
	}
	var facts []expr.Expr
	p = logical.MapChildren(p, func(input logical.Plan) logical.Plan {
		input, facts = o.infer(input)
		return input
	})
	switch n := p.(type) {
	case *logical.Filter:
		return p, append(facts, o.factsOf(n.Condition)...)
	case *logical.Project, *logical.Extend, *logical.Sort, *logical.Limit, *logical.Window,
		*logical.Generate, *logical.Repartition, *logical.Aggregate, *logical.Watermark, *logical.Deduplicate:
		return p, facts
	}
	return p, nil
}

func (o *optimizer) factsOf(condition expr.Expr) []expr.Expr {
	facts, _ := partition(expr.Conjuncts(condition), func(e expr.Expr) bool {
		if a, _, ok := equatedColumns(e); ok {
			// Equal floats can still be told apart, as 0.0 from -0.0.
			return !a.T.IsFloating() && !a.T.IsNested()
		}
		if n, ok := e.(*expr.Not); ok && expr.Contains[*expr.IsNull](n) {
			return false // a join drops NULL keys at no cost
		}
		return len(expr.Free(e)) == 1 && harmless(e) && o.isWorthCarrying(e)
	})
	return facts
}

// isWorthCarrying reports whether e has no call and no subquery, and so costs less than the join that it saves.
// On a stream it may have calls, unless they read the clock, which each side of a join would do in another batch.
func (o *optimizer) isWorthCarrying(e expr.Expr) bool {
	if expr.Contains[*logical.Subquery](e) {
		return false
	}
	return !expr.Contains[*expr.Call](e) || o.infersCalls && !expr.ReadsClock(e)
}

// maxFacts is how many facts of each input a join looks at, since every join of a chain would look at all below it.
const maxFacts = 100

func newest(facts []expr.Expr) []expr.Expr { return facts[max(len(facts)-maxFacts, 0):] }

func (o *optimizer) inferAtJoin(j *logical.Join) (logical.Plan, []expr.Expr) {
	left, leftFacts := o.infer(j.Left)
	right, rightFacts := o.infer(j.Right)
	leftFacts, rightFacts = newest(leftFacts), newest(rightFacts)
	own := newest(o.factsOf(j.Condition))
	onlyEqualities := all(leftFacts, isEquality) && all(rightFacts, isEquality) && all(own, isEquality)
	if len(own) > 0 && !onlyEqualities && !expr.IsVolatile(j.Condition) {
		// These hold for every pair of rows that match.
		classes, rest := constrainedClasses(slices.Concat(leftFacts, rightFacts, own))
		if takesCondition(j.Type, logical.Left) {
			more := o.consequences(classes, rest, leftFacts, left)
			left, leftFacts = filter(left, more...), append(leftFacts, more...)
		}
		if takesCondition(j.Type, logical.Right) {
			more := o.consequences(classes, rest, rightFacts, right)
			right, rightFacts = filter(right, more...), append(rightFacts, more...)
		}
	}
	if left != j.Left || right != j.Right {
		j = rejoin(j, left, right, j.Condition)
	}
	switch j.Type {
	case logical.Inner:
		return j, append(append(leftFacts, rightFacts...), own...)
	case logical.RightOuter:
		return j, rightFacts
	case logical.FullOuter:
		return j, nil
	default:
		return j, leftFacts
	}
}

func isEquality(e expr.Expr) bool { _, _, ok := equatedColumns(e); return ok }

// constrainedClasses is equalityClasses, without the classes of which the other conditions say nothing.
func constrainedClasses(facts []expr.Expr) (classes [][]*expr.Column, rest []expr.Expr) {
	equalities, rest := partition(facts, isEquality)
	constrained := expr.Free(rest...)
	if !slices.ContainsFunc(equalities, func(e expr.Expr) bool { return reads(e, constrained) }) {
		return nil, rest
	}
	classes, _ = equalityClasses(equalities)
	isConstrained := func(c *expr.Column) bool { return constrained.Has(c.ID) }
	classes, _ = partition(classes, func(class []*expr.Column) bool { return slices.ContainsFunc(class, isConstrained) })
	return classes, rest
}

// consequences returns the conditions on p's columns that follow from classes of equal columns and the rest of the
// facts, and are not yet known.
func (o *optimizer) consequences(classes [][]*expr.Column, rest, known []expr.Expr, p logical.Plan) []expr.Expr {
	if len(classes) == 0 {
		return nil
	}
	var found []expr.Expr
	visible, seen := expr.SetOf(slices.Concat(classes...)).Among(p.Output()), expr.NewNumbering(known...)
	for _, class := range classes {
		members, targets := expr.SetOf(class), among(class, visible)
		for _, fact := range rest {
			if len(targets) == 0 || !reads(fact, members) || !o.afford(len(targets)*copyCost(fact)) {
				continue
			}
			for _, target := range targets {
				moved := expr.Rewrite(fact, func(e expr.Expr) expr.Expr {
					if isColumn(e) {
						return target
					}
					return e
				})
				if _, isNew := seen.Add(moved); isNew {
					found = append(found, moved)
				}
			}
		}
	}
	return found
}

// equalityClasses groups the columns that the conditions make equal, and returns the other conditions.
func equalityClasses(conditions []expr.Expr) (classes [][]*expr.Column, rest []expr.Expr) {
	classOf, mergedInto := map[expr.ID]int{}, map[int]int{}
	place := func(c *expr.Column) int {
		if _, ok := classOf[c.ID]; !ok {
			classOf[c.ID], classes = len(classes), append(classes, []*expr.Column{c})
		}
		for classes[classOf[c.ID]] == nil {
			classOf[c.ID] = mergedInto[classOf[c.ID]]
		}
		return classOf[c.ID]
	}
	for _, condition := range conditions {
		a, b, ok := equatedColumns(condition)
		if !ok {
			rest = append(rest, condition)
			continue
		}
		if into, from := place(a), place(b); into != from {
			mergedInto[from] = into
			classes[into], classes[from] = append(classes[into], classes[from]...), nil
		}
	}
	return slices.DeleteFunc(classes, func(class []*expr.Column) bool { return class == nil }), rest
}
