package cast

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/types"
)

// Implicit returns the type that e takes as an argument that accepts the targets.
func Implicit(e expr.Expr, targets []Target, s conf.Settings) (types.DataType, bool) {
	from := e.Type()
	for _, t := range targets {
		if t.Accepts(from) {
			return from, true
		}
	}
	for _, t := range targets {
		if to, ok := implicit(from, t, conf.ANSI.Get(s)); ok {
			return to, true
		}
	}
	return from, false
}

// Accepts reports whether a value of type t meets the target without a cast.
func (t Target) Accepts(from types.DataType) bool {
	switch t.Class {
	case OneType:
		return SameShape(from, t.Type)
	case AnyType:
		return true
	case AnyNumeric:
		return from.IsNumeric()
	case AnyIntegral:
		return from.IsIntegral()
	case AnyTimestamp:
		return from == types.TimestampType || from == types.TimestampNTZType
	default:
		return from.Kind() == t.standard().Kind()
	}
}

// standard returns the type that NULL takes as the target.
func (t Target) standard() types.DataType {
	switch t.Class {
	case AnyNumeric:
		return types.DoubleType
	case AnyIntegral:
		return types.IntegerType
	case AnyDecimal:
		return DecimalFor(types.NullType)
	case AnyTimestamp:
		return types.TimestampType
	case AnyTime:
		return types.TimeType(6)
	case AnyYearMonthInterval:
		return types.YearMonthIntervalType(types.Year, types.Month)
	case AnyDayTimeInterval:
		return types.DayTimeIntervalType(types.Day, types.Second)
	case AnyArray:
		return types.ArrayType(types.NullType, true)
	case AnyMap:
		return types.MapType(types.NullType, types.NullType, true)
	case AnyStruct:
		return types.StructType()
	default:
		return t.Type
	}
}

func implicit(from types.DataType, target Target, ansi bool) (types.DataType, bool) {
	to := target.standard()
	switch {
	case from == types.NullType || from == to:
		return to, true
	case from.IsString() && target.Class == OneType && ansi:
		return to, isAtomic(to)
	case from.IsString():
		return to, to.IsNumeric() && target.Class != AnyIntegral || IsDatetime(to) || to.Kind() == types.KindTime ||
			to == types.BinaryType || to.IsString()
	case target.Class == AnyDecimal:
		return DecimalFor(from), from.IsNumeric()
	case target.Class == AnyTimestamp:
		return to, from == types.DateType
	case target.Class != OneType:
		return from, false
	case from.IsNested():
		return to, everyPart(from, to, func(a, b types.Field) bool {
			_, ok := implicit(a.Type, Exactly(b.Type), ansi)
			return ok && (b.Nullable || !a.Nullable)
		})
	}
	return to, isAssignable(from, to) && (ansi || isAtomic(from))
}

// OperandType returns the type that e counts as beside an operand of the other
// type: next to a decimal, an integer literal has only the digits that it needs.
func OperandType(e expr.Expr, other types.DataType, s conf.Settings) types.DataType {
	t := e.Type()
	literal, ok := e.(*expr.Literal)
	if !ok || !IsDecimal(other) || !t.IsIntegral() || t == types.ByteType || e.Nullable() || !conf.PickMinimumPrecision.Get(s) {
		return t
	}
	return types.DecimalType(decimal.FromInt64(literal.Value.Int(0)).Digits(), 0)
}
