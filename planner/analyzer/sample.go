package analyzer

import (
	"math"
	"math/rand/v2"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// maxMeanCopies bounds the fraction of a sample with replacement; above about 700, exp(-mean) is 0.
const maxMeanCopies = 500

func (e *env) sample(n *syntax.Sample) *relation {
	in, seed, fraction := e.relation(n.Input), n.Seed, n.Upper-n.Lower
	if !n.HasSeed {
		seed = rand.Int64()
	}
	most := 1.0
	if n.WithReplacement {
		most = maxMeanCopies
	}
	if !(fraction >= 0 && fraction <= most+1e-6) {
		fail("INVALID_PARAMETER_VALUE", "a sample's fraction must be from 0 to %g, and is %g", most, fraction)
	}
	// One draw for each row, which both ends of the range are tested on.
	draw := expr.As(e.build("rand", expr.Long(seed)), "draw")
	drawn := extend(in.plan, draw)
	if n.WithReplacement {
		return in.closed().over(e.repeatRows(drawn, poisson(fraction, draw.Column)))
	}
	return in.closed().over(&logical.Filter{Input: drawn, Condition: expr.AllOf(
		expr.NewCompare(expr.Ge, draw.Column, expr.Value(types.DoubleType, n.Lower)),
		expr.NewCompare(expr.Lt, draw.Column, expr.Value(types.DoubleType, n.Upper)),
	)})
}

// poisson turns a uniform draw into a count with the given mean.
func poisson(mean float64, draw expr.Expr) expr.Expr {
	count := func(u float64) int32 {
		k, p := int32(0), math.Exp(-mean)
		for ; u >= p && p > 0; p *= mean / float64(k) {
			u, k = u-p, k+1
		}
		return k
	}
	fn := &expr.Function{Name: "poisson", Strict: true, Total: true, New: expr.Stateless(builtin.Map1(count))}
	return expr.NewCall(fn, types.IntegerType, draw)
}
