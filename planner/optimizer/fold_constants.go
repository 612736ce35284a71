package optimizer

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
)

// foldConstants computes what reads no column. An error is left for run time,
// since no row may ever reach it.
//
//	a + (1 + 2)  =>  a + 3
func foldConstants(o *optimizer, e expr.Expr) expr.Expr {
	if _, ok := e.(*expr.Lambda); ok {
		return e
	}
	// An operand that did not fold has failed. Only a node that may skip or catch it is worth trying.
	lazy := true
	if _, ok := e.(*expr.Call); ok {
		lazy = false
	}
	for i, operand := range e.Children() {
		_, lambda := operand.(*expr.Lambda)
		if !isLiteral(operand) && !lambda && (!lazy || i == 0 && !expr.IsConstant(operand)) {
			return e
		}
	}
	if !expr.IsConstant(e) {
		return e
	}
	value, ok := o.compute(e)
	if !ok {
		return e
	}
	return &expr.Literal{Value: value}
}

// compute returns the value of a constant, or false if that is left for run time.
// Large values stay in the plan, outside the memory pool, so a query gets only so many.
func (o *optimizer) compute(e expr.Expr) (*vector.Vector, bool) {
	const small = 4 << 10
	left := foldingLimit(o.query.Settings) - o.foldedBytes
	value, err := eval.ConstantWithin(o.query.Context, e, max(left, 16*small))
	if err != nil {
		return nil, false
	}
	if size := value.Size(); size > small {
		if size > left {
			return nil, false
		}
		o.foldedBytes += size
	}
	return value, true
}

// foldingLimit returns the bytes that the large constants of a query may take.
func foldingLimit(settings conf.Settings) int64 {
	if limit := conf.MemoryLimit.Get(settings); limit > 0 {
		return min(limit/8, eval.MaxConstantBytes)
	}
	return eval.MaxConstantBytes
}
