package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// conjunctRules are the expression rules that bring out more conjuncts.
var conjunctRules = []expressionRule{{"SimplifyBooleans", simplifyBooleans}, {"FactorOr", factorOr}}

// exposeConjuncts rewrites a condition on a stream so that its parts can pass a watermark, or be a join's keys.
// It leaves all other expressions as they were written, since checkpoints know state by those.
//
//	Filter NOT (k = 1 OR t > x)  =>  Filter k != 1 AND t <= x
func exposeConjuncts(o *optimizer, p logical.Plan) logical.Plan {
	s := simplifier{optimizer: o, rules: conjunctRules}
	switch n := p.(type) {
	case *logical.Filter:
		if condition := s.condition(n.Condition); condition != n.Condition && logical.IsStreaming(n) {
			return filter(n.Input, condition)
		}
	case *logical.Join:
		if condition := s.condition(n.Condition); condition != n.Condition && logical.IsStreaming(n) {
			return rejoin(n, n.Left, n.Right, condition)
		}
	}
	return p
}

// deriveStreamFilters is deriveFiltersFromOr for the joins that read a stream.
// It would be wrong for a condition that reads the clock, as a row that fails it now may match in a later batch.
func deriveStreamFilters(o *optimizer, j *logical.Join) logical.Plan {
	if j.Lateral || expr.ReadsClock(j.Condition) || !logical.IsStreaming(j) {
		return j
	}
	return deriveFiltersFromOr(o, j)
}
