package eval

import (
	"context"
	"errors"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// MaxConstantBytes is the most memory that computing a value may take before its query runs.
const MaxConstantBytes = 64 << 20

// Constant returns the value of an expression that reads no column, as one flat row.
func Constant(ctx context.Context, e expr.Expr) (*vector.Vector, error) {
	return ConstantWithin(ctx, e, MaxConstantBytes)
}

// ConstantWithin is [Constant] for a value that may take so many bytes to compute, at least one.
func ConstantWithin(ctx context.Context, e expr.Expr, limit int64) (*vector.Vector, error) {
	if l, ok := e.(*expr.Literal); ok {
		return l.Value, nil
	}
	meter := &vector.Meter{Ceiling: limit}
	value, err := constant(e, &unit{task: &expr.Task{Context: ctx}, meter: meter, scratch: meter})
	if errors.Is(err, vector.ErrCeiling) {
		return nil, types.Errorf("EXCEED_LIMIT_LENGTH",
			"a value that is needed to plan the query may take at most %d bytes", limit)
	}
	return value, err
}

func constant(e expr.Expr, u *unit) (_ *vector.Vector, err error) {
	defer u.meter.Recover(&err)
	v, err := newCompiler(nil, u).compile(e).eval(&vector.Batch{Len: 1}, nil)
	if err != nil {
		return nil, err
	}
	if v.Reach(0, 1) > u.meter.Ceiling { // Its elements may share one large value.
		return nil, vector.ErrCeiling
	}
	value := vector.New(e.Type())
	value.AppendRow(v, 0)
	return value, nil
}
