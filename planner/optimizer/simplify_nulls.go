package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

// simplifyNulls uses what is known to be NULL, or known not to be.
//
//	a + NULL  =>  NULL
//	coalesce(NULL, a, 1, b)  =>  coalesce(a, 1)
func simplifyNulls(_ *optimizer, e expr.Expr) expr.Expr {
	switch n := e.(type) {
	case *expr.Call:
		if n.Fn.Strict && !n.Fn.Volatile && slices.ContainsFunc(n.Args, isNull) {
			return expr.Null(n.T)
		}
	case *expr.Compare:
		switch {
		case n.Op != expr.Same && (isNull(n.Left) || isNull(n.Right)):
			return expr.Null(types.BooleanType)
		case isNull(n.Right):
			return &expr.IsNull{Arg: n.Left}
		case n.Op == expr.Same && !expr.AnyNullable(n.Left, n.Right):
			return equals(n.Left, n.Right)
		}
	case *expr.In:
		if isNull(n.Args[0]) && len(n.Args) > 1 {
			return expr.Null(types.BooleanType)
		}
	case *expr.IsNull:
		if !n.Arg.Nullable() && harmless(n.Arg) {
			return expr.Bool(false)
		}
	case *expr.Coalesce:
		return simplifyCoalesce(n)
	case *expr.Try:
		if !expr.CanFail(n.Arg) {
			return n.Arg
		}
	}
	return e
}

func simplifyCoalesce(c *expr.Coalesce) expr.Expr {
	_, args := partition(c.Args, isNull)
	if last := slices.IndexFunc(args, func(e expr.Expr) bool { return !e.Nullable() }); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return c.Args[0]
	case 1:
		return args[0]
	case len(c.Args):
		return c
	}
	return &expr.Coalesce{Args: args}
}
