package estimate

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// Spacing returns how many values the range of x has for each row of p, or 0 if that range is not known.
func (e *Estimator) Spacing(x expr.Expr, p logical.Plan) float64 {
	c := e.value(x, p)
	if !c.ranged {
		return 0
	}
	return c.span() / max(e.Rows(p), 1)
}
