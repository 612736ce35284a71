package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// mergeProjections makes one projection of two, unless that repeats work, and
// drops one that changes nothing.
//
//	Project [b * 2] (Project [a + 1 AS b])  =>  Project [(a + 1) * 2]
func mergeProjections(o *optimizer, p logical.Plan) logical.Plan {
	var visit func(logical.Plan) logical.Plan
	visit = func(p logical.Plan) logical.Plan {
		// On the way down the next projection still lists the columns. On the way up it may be gone, and in a chain
		// of filters each would look through all those below it.
		if n, ok := p.(*logical.Project); ok && changesNothing(n) {
			return visit(n.Input)
		}
		p = logical.MapChildren(p, visit)
		if n, ok := p.(*logical.Project); ok && !o.stopped() {
			return mergeWithInput(n)
		}
		return p
	}
	return visit(p)
}

func changesNothing(p *logical.Project) bool {
	return all(p.Items, expr.Named.IsKept) && slices.EqualFunc(p.Output(), p.Input.Output(), sameColumn)
}

func mergeWithInput(p *logical.Project) logical.Plan {
	if below, ok := p.Input.(*logical.Project); ok {
		if by := definitions(below.Items); canInline(p.Items, by) {
			p = &logical.Project{Input: below.Input, Items: mapped(p.Items, func(item expr.Named) expr.Named {
				return expr.Named{Column: item.Column, Expr: expr.Substitute(item.Expr, by)}
			})}
		}
	}
	if changesNothing(p) {
		return p.Input
	}
	return p
}

// maxInlinedDepth ends the merging of a long chain of projections, as each merge looks through all that those
// before it have built.
const maxInlinedDepth = 100

// canInline reports whether the items evaluate each costly definition at most once.
func canInline(items []expr.Named, by map[expr.ID]expr.Expr) bool {
	used, ok := expr.Set{}, true
	var visit func(e expr.Expr, repeated bool)
	visit = func(e expr.Expr, repeated bool) {
		switch n := e.(type) {
		case *expr.Lambda:
			repeated = true
		case *expr.Column:
			if definition := by[n.ID]; definition != nil && !isColumn(definition) && !isLiteral(definition) {
				ok = ok && !repeated && !used.Has(n.ID) && !expr.IsVolatile(definition)
				ok = ok && !deeperThan(definition, maxInlinedDepth)
				used.Add(n.ID)
			}
		}
		for _, child := range e.Children() {
			visit(child, repeated)
		}
	}
	defined := expr.Set{}
	for _, item := range items {
		visit(item.Expr, false)
		if by[item.Column.ID] != nil { // passed on twice, it would be defined twice
			ok = ok && !defined.Has(item.Column.ID)
			defined.Add(item.Column.ID)
		}
	}
	return ok
}
