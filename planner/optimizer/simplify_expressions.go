package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// expressionRule rewrites one node of an expression, or returns it as it is.
type expressionRule struct {
	name  string
	apply func(o *optimizer, e expr.Expr) expr.Expr
}

// simplifyExpressions applies expressionRules everywhere, subqueries included.
//
//	Filter NOT (a < 1 + 1) OR NULL  =>  Filter a >= 2
func simplifyExpressions(o *optimizer, p logical.Plan) logical.Plan {
	s := simplifier{optimizer: o, rules: expressionRules}
	if len(o.excluded) > 0 {
		s.rules, _ = partition(s.rules, func(r expressionRule) bool { return o.enabled(r.name) })
	}
	return s.plan(p)
}

type simplifier struct {
	*optimizer
	rules []expressionRule
}

func (s simplifier) plan(p logical.Plan) logical.Plan {
	root := s.root
	return logical.Rewrite(p, func(p logical.Plan) logical.Plan {
		switch n := logical.MapExprs(p, root).(type) {
		case *logical.Filter:
			if condition := s.condition(n.Condition); condition != n.Condition {
				return filter(n.Input, condition)
			}
			return n
		case *logical.Join:
			if condition := s.condition(n.Condition); condition != n.Condition {
				return rejoin(n, n.Left, n.Right, condition)
			}
			return n
		default:
			return n
		}
	})
}

func (s simplifier) root(e expr.Expr) expr.Expr {
	if isColumn(e) || isLiteral(e) || s.settled[e] {
		return e
	}
	e = expr.Rewrite(e, s.node)
	s.settled[e] = true
	return e
}

func (s simplifier) node(e expr.Expr) expr.Expr {
	switch n := e.(type) {
	case *expr.Column, *expr.Literal:
		return e
	case *logical.Subquery:
		if p := s.plan(n.Plan); p != n.Plan {
			return n.WithPlan(p)
		}
		return e
	}
	for _, r := range s.rules {
		if next := r.apply(s.optimizer, e); next != e && next.Type() == e.Type() {
			return s.remade(next, e)
		}
	}
	return e
}

// remade simplifies the nodes of e that a rule has made; those it took from old are simple already.
func (s simplifier) remade(e, old expr.Expr) expr.Expr {
	simple := map[expr.Expr]bool{}
	for _, child := range old.Children() {
		simple[child] = true
		for _, grandchild := range child.Children() {
			simple[grandchild] = true
		}
	}
	var visit func(expr.Expr) expr.Expr
	visit = func(e expr.Expr) expr.Expr {
		if simple[e] {
			return e
		}
		return s.node(expr.MapChildren(e, visit))
	}
	return visit(e)
}

// condition simplifies e where NULL is as good as FALSE, and returns nil for TRUE.
func (s simplifier) condition(e expr.Expr) expr.Expr {
	if e == nil {
		return nil
	}
	if e = s.root(nullAsFalse(e)); isBool(e, true) {
		return nil
	}
	return e
}

func nullAsFalse(e expr.Expr) expr.Expr {
	switch n := e.(type) {
	case *expr.And, *expr.Or:
		return expr.MapChildren(e, nullAsFalse)
	case *expr.Literal:
		if isNull(e) {
			return expr.Bool(false)
		}
	case *expr.Coalesce:
		if len(n.Args) == 2 && isBool(n.Args[1], false) {
			return nullAsFalse(n.Args[0])
		}
	case *expr.Case:
		// The condition guards the result, which AND would let other rules move ahead of it.
		if len(n.Args) == 3 && (isNull(n.Args[2]) || isBool(n.Args[2], false)) && harmless(n.Args[1]) {
			return nullAsFalse(expr.AllOf(n.Args[0], n.Args[1]))
		}
	}
	return e
}
