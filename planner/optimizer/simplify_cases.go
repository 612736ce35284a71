package optimizer

import "github.com/gosql-engine/gosql/internal/expr"

// simplifyCases drops the branches that no row reaches.
//
//	CASE WHEN FALSE THEN a WHEN p THEN b WHEN TRUE THEN c ELSE d END  =>  CASE WHEN p THEN b ELSE c END
func simplifyCases(_ *optimizer, e expr.Expr) expr.Expr {
	c, ok := e.(*expr.Case)
	if !ok {
		return e
	}
	var args []expr.Expr
	otherwise := c.Args[len(c.Args)-1]
	for i := 0; i+1 < len(c.Args); i += 2 {
		if isBool(c.Args[i], true) {
			otherwise = c.Args[i+1]
			break
		}
		if !isLiteral(c.Args[i]) {
			args = append(args, c.Args[i], c.Args[i+1])
		}
	}
	switch len(args) {
	case 0:
		return otherwise
	case len(c.Args) - 1:
		return e
	}
	return &expr.Case{Args: append(args, otherwise)}
}
