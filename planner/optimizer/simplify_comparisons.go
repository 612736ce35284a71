package optimizer

import "github.com/gosql-engine/gosql/internal/expr"

// simplifyComparisons puts a literal on the right, where other rules and scans look for it.
//
//	5 < a  =>  a > 5
//	a IN (5)  =>  a = 5
//	(a < b) = FALSE  =>  NOT (a < b)
func simplifyComparisons(_ *optimizer, e expr.Expr) expr.Expr {
	switch n := e.(type) {
	case *expr.In:
		if len(n.Args) == 2 {
			return equals(n.Args[0], n.Args[1])
		}
	case *expr.Compare:
		switch {
		case isLiteral(n.Left) && !isLiteral(n.Right):
			return expr.NewCompare(n.Op.Flip(), n.Right, n.Left)
		case n.Op == expr.Eq && isBool(n.Right, true):
			return n.Left
		case n.Op == expr.Eq && isBool(n.Right, false):
			return not(n.Left)
		}
	}
	return e
}
