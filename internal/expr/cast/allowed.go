package cast

import (
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// IsDatetime reports whether t is date, timestamp or timestamp_ntz.
func IsDatetime(t types.DataType) bool {
	return t == types.DateType || t == types.TimestampType || t == types.TimestampNTZType
}

// IsTemporal reports whether t is a date, time, timestamp or interval type.
func IsTemporal(t types.DataType) bool {
	return types.KindDate <= t.Kind() && t.Kind() <= types.KindCalendarInterval
}

// IsDecimal reports whether t is a decimal type.
func IsDecimal(t types.DataType) bool { return t.Kind() == types.KindDecimal }

func isUnitInterval(t types.DataType) bool {
	return t.Kind() == types.KindYearMonthInterval || t.Kind() == types.KindDayTimeInterval
}

func isExact(t types.DataType) bool { return t.IsIntegral() || IsDecimal(t) }

// isAtomic is Spark's AtomicType.
func isAtomic(t types.DataType) bool {
	return !t.IsNested() && t != types.NullType && t != types.CalendarIntervalType
}

// IsOrderable reports whether values of t can be compared: it holds no map, variant or calendar interval.
func IsOrderable(t types.DataType) bool {
	for part := range t.Walk() {
		if part.Kind() == types.KindMap || part == types.VariantType || part == types.CalendarIntervalType {
			return false
		}
	}
	return true
}

// everyPart reports whether a and b are nested alike and test holds for each pair of their parts.
func everyPart(a, b types.DataType, test func(a, b types.Field) bool) bool {
	if !a.IsNested() || a.Kind() != b.Kind() || a.NumFields() != b.NumFields() {
		return false
	}
	for i := range a.NumFields() {
		if !test(a.Field(i), b.Field(i)) {
			return false
		}
	}
	return true
}

// Can reports whether a mode has a cast between the types, whatever their nullability.
func Can(from, to types.DataType, mode Mode) bool {
	legacy := mode == Legacy
	switch {
	case from == to || from == types.NullType || to.IsString():
		return true
	case from == types.VariantType:
		return suitsVariant(to, true)
	case to == types.VariantType:
		return suitsVariant(from, false)
	case from.IsNested():
		return everyPart(from, to, func(a, b types.Field) bool { return Can(a.Type, b.Type, mode) })
	case from.IsString():
		return !to.IsNested() && to != types.NullType
	case from.IsNumeric():
		return to.IsNumeric() || to == types.BooleanType || to == types.TimestampType ||
			isExact(from) && isUnitInterval(to) || legacy && from.IsIntegral() && to == types.BinaryType
	case from == types.BooleanType:
		return to.IsNumeric() || legacy && to == types.TimestampType
	case IsDatetime(from):
		return IsDatetime(to) || from == types.TimestampType && to.IsNumeric() ||
			legacy && from != types.TimestampNTZType && (to.IsNumeric() || to == types.BooleanType)
	case isUnitInterval(from) || from.Kind() == types.KindTime:
		return from.Kind() == to.Kind() || isExact(to)
	}
	return false
}

func suitsVariant(t types.DataType, objects bool) bool {
	for part := range t.Walk() {
		switch part.Kind() {
		case types.KindMap, types.KindStruct:
			if !objects || part.Kind() == types.KindMap && !part.Key().IsString() {
				return false
			}
		case types.KindNull, types.KindTime, types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval:
			return false
		default:
		}
	}
	return true
}

// keepsNulls reports whether every part of a nested type that may be NULL after the cast is allowed to be.
func keepsNulls(from, to types.DataType, mode Mode) bool {
	return !from.IsNested() || !to.IsNested() || everyPart(from, to, func(a, b types.Field) bool {
		null := a.Nullable || mode != ANSI && MayGiveNull(a.Type, b.Type)
		return (b.Nullable || !null) && keepsNulls(a.Type, b.Type, mode)
	})
}

// MayGiveNull reports whether Spark marks the result of a cast as nullable, whatever the input.
func MayGiveNull(from, to types.DataType) bool {
	switch {
	case from == to || from == types.NullType:
		return false
	case from == types.VariantType:
		return true
	case from.IsString() || to.IsString():
		return !to.IsString() && to != types.BinaryType
	case from == types.DateType || to == types.DateType:
		return from != types.TimestampType && to != types.TimestampType
	case IsDecimal(to):
		digits, spare := DecimalFor(from), 1 // rounding may carry into one more digit
		if digits.Scale() <= to.Scale() {
			spare = 0
		}
		return !isExact(from) && from != types.BooleanType || wholeDigits(digits)+spare > wholeDigits(to)
	case from == types.TimestampType || from.Kind() == types.KindTime:
		return to.IsIntegral() && to != types.LongType
	}
	return from.IsFloating() && to == types.TimestampType || to.IsIntegral() && (from.IsFloating() || IsDecimal(from))
}

// IsLossless reports whether the cast is one that Spark calls an up-cast: it cannot fail or cut a value short.
func IsLossless(from, to types.DataType) bool {
	switch {
	case from == to || from == types.NullType:
		return true
	case from.IsNested():
		return everyPart(from, to, func(a, b types.Field) bool { return IsLossless(a.Type, b.Type) && (b.Nullable || !a.Nullable) })
	case IsDecimal(from) || IsDecimal(to):
		if isExact(from) && isExact(to) {
			spare := wholeDigits(DecimalFor(to)) - wholeDigits(DecimalFor(from))
			return DecimalFor(from).Scale() <= DecimalFor(to).Scale() && (spare > 0 || spare == 0 && IsDecimal(to))
		}
	case from.IsNumeric() && to.IsNumeric():
		return from.Kind() < to.Kind()
	case IsDatetime(from) && IsDatetime(to):
		return to != types.DateType
	}
	return to == types.StringType && from != types.VariantType || isUnitInterval(from) && from.Kind() == to.Kind()
}

// isRelabeling reports whether the cast leaves every value's bytes as they are.
func isRelabeling(from, to types.DataType) bool {
	switch {
	case from == to:
		return true
	case from.IsNested():
		return everyPart(from, to, func(a, b types.Field) bool { return isRelabeling(a.Type, b.Type) })
	case IsDecimal(from) && IsDecimal(to):
		return from.Scale() == to.Scale() && from.Precision() <= to.Precision() && vector.LayoutOf(from) == vector.LayoutOf(to)
	}
	return from.IsString() && (to == types.StringType || to == types.BinaryType)
}

// SameShape reports whether a and b differ at most in nullability and the names of fields.
func SameShape(a, b types.DataType) bool {
	return a == b || everyPart(a, b, func(a, b types.Field) bool { return SameShape(a.Type, b.Type) })
}

// WithoutLengths returns t with STRING for every CHAR and VARCHAR in it.
func WithoutLengths(t types.DataType) types.DataType {
	if t.IsString() {
		return types.StringType
	}
	parts, changed := t.Fields(), false
	for i, part := range parts {
		parts[i].Type = WithoutLengths(part.Type)
		changed = changed || parts[i].Type != part.Type
	}
	if !changed {
		return t
	}
	return WithParts(t, parts)
}

// Nullable returns t with NULL allowed in every element, value and field, as files and tables have it.
func Nullable(t types.DataType) types.DataType {
	if !t.IsNested() {
		return t
	}
	parts := t.Fields()
	for i, part := range parts {
		parts[i].Type, parts[i].Nullable = Nullable(part.Type), true
	}
	return WithParts(t, parts)
}

// NullableColumns returns a copy of some columns with NULL allowed in them and in all their parts.
func NullableColumns(columns types.Schema) types.Schema {
	return Nullable(types.StructType(columns...)).Fields()
}

// StoredColumns is [NullableColumns] with STRING for every CHAR and VARCHAR, as files hold declared columns.
func StoredColumns(columns types.Schema) types.Schema {
	return Nullable(WithoutLengths(types.StructType(columns...))).Fields()
}

// WithParts undoes DataType.Fields: it returns a type of the kind of t that is made of parts, or t if that has none.
func WithParts(t types.DataType, parts types.Schema) types.DataType {
	switch t.Kind() {
	case types.KindArray:
		return types.ArrayType(parts[0].Type, parts[0].Nullable)
	case types.KindMap:
		return types.MapType(parts[0].Type, parts[1].Type, parts[1].Nullable)
	case types.KindStruct:
		return types.StructType(parts...)
	}
	return t
}
