package record

import (
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/types"
)

// Widen returns the type that inference gives to values of two types that are not nested. It is STRING if no other will do.
func Widen(a, b types.DataType) types.DataType {
	switch {
	case a == b || b == types.NullType:
		return a
	case a == types.NullType:
		return b
	case cast.IsDatetime(a) && cast.IsDatetime(b):
		if a == types.TimestampType || b == types.TimestampType {
			return types.TimestampType
		}
		return types.TimestampNTZType
	case !a.IsNumeric() || !b.IsNumeric():
		return types.StringType
	case a.IsFloating() || b.IsFloating():
		return types.DoubleType
	case a.IsIntegral() && b.IsIntegral():
		return types.LongType
	}
	a, b = cast.DecimalFor(a), cast.DecimalFor(b)
	scale := max(a.Scale(), b.Scale())
	if precision := max(a.Precision()-a.Scale(), b.Precision()-b.Scale()) + scale; precision <= types.MaxPrecision {
		return types.DecimalType(precision, scale)
	}
	return types.DoubleType
}
