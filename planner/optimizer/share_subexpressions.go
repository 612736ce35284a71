package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// shareSubexpressions computes once what a projection or an aggregation needs several times.
//
//	Aggregate [sum(a * b), sum(a * b * c)]  =>  Aggregate [sum(s), sum(s * c)] (Project [a * b AS s, c])
func shareSubexpressions(_ *optimizer, p logical.Plan) logical.Plan {
	switch p.(type) {
	case *logical.Project, *logical.Aggregate:
	default:
		return p
	}
	var c census
	for _, e := range logical.Exprs(p) {
		c.count(e, true)
	}
	var shared []expr.Named
	columns := make([]*expr.Column, len(c.uses))
	for i, use := range c.uses {
		// What only a branch needs must not run on the other rows.
		if e := c.seen.List[i]; use.times > 1 && use.always && !expr.IsVolatile(e) {
			shared = append(shared, expr.As(e, "shared"))
			columns[i] = shared[len(shared)-1].Column
		}
	}
	if shared == nil {
		return p
	}
	var replace func(expr.Expr) expr.Expr
	replace = func(e expr.Expr) expr.Expr {
		if _, ok := e.(*expr.Lambda); ok {
			return e
		}
		if i := c.seen.Find(e); i >= 0 && columns[i] != nil {
			return columns[i]
		}
		return expr.MapChildren(e, replace)
	}
	input := p.Children()[0]
	p = logical.MapExprs(p, replace)
	passed := among(input.Output(), expr.Free(logical.Exprs(p)...))
	return withInput(p, &logical.Project{Input: input, Items: keeping(shared, passed...)})
}

// census counts the subexpressions that are worth sharing.
type census struct {
	seen expr.Numbering
	uses []use
}

type use struct {
	times  int
	always bool // some use is evaluated for every row
}

func (c *census) count(e expr.Expr, always bool) {
	firstAlways, restAlways := always, always
	switch n := e.(type) {
	case *expr.Column, *expr.Literal, *expr.Lambda:
		return
	case *expr.Case, *expr.Coalesce, *expr.And, *expr.Or, *expr.In:
		restAlways = false
	case *expr.Try:
		firstAlways = false
	case *expr.Aggregate:
		firstAlways, restAlways = n.Filter == nil, n.Filter == nil
	}
	switch e.(type) {
	case *expr.Call, *expr.Case, *expr.Try:
		i, isNew := c.seen.Add(e)
		if isNew {
			c.uses = append(c.uses, use{})
		}
		if c.uses[i] = (use{c.uses[i].times + 1, c.uses[i].always || always}); !isNew {
			return
		}
	}
	for i, operand := range e.Children() {
		c.count(operand, i == 0 && firstAlways || i > 0 && restAlways)
	}
}
