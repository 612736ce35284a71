package optimizer

import "github.com/gosql-engine/gosql/internal/expr"

// simplifyBooleans drops constant and repeated terms, and moves NOT inwards.
//
//	a AND TRUE AND a  =>  a
//	NOT (a < b OR c)  =>  a >= b AND NOT c
func simplifyBooleans(_ *optimizer, e expr.Expr) expr.Expr {
	switch n := e.(type) {
	case *expr.And:
		return simplifyConnective(n, false, expr.AllOf)
	case *expr.Or:
		return simplifyConnective(n, true, expr.AnyOf)
	case *expr.Not:
		switch arg := n.Arg.(type) {
		case *expr.Not:
			return arg.Arg
		case *expr.And:
			return expr.AnyOf(mapped(arg.Args, not)...)
		case *expr.Or:
			return expr.AllOf(mapped(arg.Args, not)...)
		case *expr.Compare:
			if arg.Op != expr.Same {
				return expr.NewCompare(arg.Op.Negate(), arg.Left, arg.Right)
			}
		}
	}
	return e
}

// simplifyConnective simplifies an AND or an OR, of which one term with the decisive value settles the result.
func simplifyConnective(e expr.Expr, decisive bool, connect func(...expr.Expr) expr.Expr) expr.Expr {
	var terms expr.Numbering
	for _, term := range e.Children() {
		if isBool(term, decisive) {
			return term
		}
		if !isBool(term, !decisive) {
			terms.Add(term)
		}
	}
	switch len(terms.List) {
	case 0:
		return expr.Bool(!decisive)
	case len(e.Children()):
		return e
	}
	return connect(terms.List...)
}
