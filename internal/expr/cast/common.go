package cast

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/types"
)

// DecimalFor returns the decimal type that stands for a boolean or numeric type.
func DecimalFor(t types.DataType) types.DataType {
	switch t.Kind() {
	case types.KindBoolean:
		return types.DecimalType(1, 0)
	case types.KindByte:
		return types.DecimalType(3, 0)
	case types.KindShort:
		return types.DecimalType(5, 0)
	case types.KindInteger:
		return types.DecimalType(10, 0)
	case types.KindLong:
		return types.DecimalType(20, 0)
	case types.KindFloat:
		return types.DecimalType(14, 7)
	case types.KindDouble:
		return types.DecimalType(30, 15)
	case types.KindDecimal:
		return t
	default:
		return types.DecimalType(38, 18)
	}
}

func wholeDigits(t types.DataType) int { return t.Precision() - t.Scale() }

// reach is how far types may be widened to meet.
type reach uint8

const (
	tight    reach = iota // only to one of the two, or to double
	decimals              // also to a decimal wider than both
	texts                 // also strings to other types, or with ANSI off the reverse
)

// Common returns the type that values of all the given types widen to, as in CASE and UNION.
func Common(list []types.DataType, s conf.Settings) (types.DataType, bool) {
	if !conf.ANSI.Get(s) {
		// Strings go first, since they join types that would not meet without them.
		if i := slices.IndexFunc(list, holdsString); i > 0 {
			list = slices.Concat(list[i:i+1], list)
		}
	}
	return widenAll(list, texts, s)
}

// CommonWithoutStrings is [Common] where a string meets only strings, as in greatest.
func CommonWithoutStrings(list []types.DataType, s conf.Settings) (types.DataType, bool) {
	return widenAll(list, decimals, s)
}

// Tightest returns the type that a and b meet in without a new decimal type or a cast of a string.
func Tightest(a, b types.DataType, s conf.Settings) (types.DataType, bool) {
	return widen(a, b, tight, s)
}

// ForComparison returns the type in which a = b or a < b is decided. It may not be orderable.
func ForComparison(a, b types.DataType, s conf.Settings) (types.DataType, bool) {
	if b.IsString() {
		if a.IsString() {
			return types.StringType, true
		}
		a, b = b, a
	}
	switch {
	case a.IsString() && b != types.NullType:
		if conf.ANSI.Get(s) || IsDecimal(b) {
			return stringMeets(b)
		}
		return b, isAtomic(b) && !isUnitInterval(b)
	case !a.IsNested():
		return widen(a, b, decimals, s)
	}
	if t, ok := widen(a, b, tight, s); ok {
		return t, true
	}
	return mergeNulls(a, b), SameShape(a, b)
}

// mergeNulls returns a, with NULL allowed wherever b, if it has the same shape, allows it.
func mergeNulls(a, b types.DataType) types.DataType {
	if !a.IsNested() || !SameShape(a, b) {
		return a
	}
	parts := a.Fields()
	for i, part := range parts {
		parts[i].Type, parts[i].Nullable = mergeNulls(part.Type, b.Field(i).Type), part.Nullable || b.Field(i).Nullable
	}
	return WithParts(a, parts)
}

func holdsString(t types.DataType) bool {
	return t.IsString() || t.Kind() == types.KindArray && holdsString(t.Element())
}

func widenAll(list []types.DataType, r reach, s conf.Settings) (common types.DataType, ok bool) {
	for _, t := range list {
		if common, ok = widen(common, t, r, s); !ok {
			return common, false
		}
	}
	return common, true
}

func widen(a, b types.DataType, r reach, s conf.Settings) (types.DataType, bool) {
	ansi := conf.ANSI.Get(s)
	switch {
	case a == b || b == types.NullType:
		return a, true
	case a == types.NullType:
		return b, true
	case a.IsNested():
		return widenParts(a, b, r, s)
	case a.IsNumeric() && b.IsNumeric():
		return widenNumbers(a, b, r, ansi)
	case IsDatetime(a) && IsDatetime(b):
		if a == types.TimestampType || b == types.TimestampType {
			return types.TimestampType, true
		}
		return types.TimestampNTZType, true
	case a.Kind() == b.Kind() && IsTemporal(a):
		return widenUnits(a, b), true
	case a.IsString() && b.IsString():
		return types.StringType, true
	case r < texts || !a.IsString() && !b.IsString():
		return a, false
	}
	if a.IsString() {
		a = b
	}
	if ansi {
		return stringMeets(a)
	}
	return types.StringType, isAtomic(a) && a != types.BooleanType && a != types.BinaryType
}

// stringMeets returns what a string and a value of type t both become in ANSI mode.
func stringMeets(t types.DataType) (types.DataType, bool) {
	switch {
	case t.IsIntegral():
		return types.LongType, true
	case t.IsNumeric():
		return types.DoubleType, true
	}
	return t, isAtomic(t) && !isUnitInterval(t)
}

func widenNumbers(a, b types.DataType, r reach, ansi bool) (types.DataType, bool) {
	if a.Kind() > b.Kind() {
		a, b = b, a
	}
	switch {
	case b == types.FloatType && ansi:
		return types.DoubleType, true
	case !IsDecimal(b):
		return b, true
	case a.IsFloating():
		return types.DoubleType, r > tight
	}
	digits := DecimalFor(a)
	whole := max(wholeDigits(digits), wholeDigits(b))
	scale := min(max(digits.Scale(), b.Scale()), types.MaxPrecision-whole)
	t := types.DecimalType(whole+scale, scale)
	return t, r > tight || a.IsIntegral() && t == b
}

func widenUnits(a, b types.DataType) types.DataType {
	aStart, aEnd := a.Units()
	bStart, bEnd := b.Units()
	switch a.Kind() {
	case types.KindYearMonthInterval:
		return types.YearMonthIntervalType(min(aStart, bStart), max(aEnd, bEnd))
	case types.KindDayTimeInterval:
		return types.DayTimeIntervalType(min(aStart, bStart), max(aEnd, bEnd))
	default:
		return types.TimeType(max(a.Precision(), b.Precision()))
	}
}

func widenParts(a, b types.DataType, r reach, s conf.Settings) (types.DataType, bool) {
	var parts types.Schema
	if !everyPart(a, b, func(x, y types.Field) bool {
		t, ok := widen(x.Type, y.Type, r, s)
		null := x.Nullable || y.Nullable || MayGiveNull(x.Type, t) || MayGiveNull(y.Type, t)
		nullKey := null && a.Kind() == types.KindMap && len(parts) == 0
		parts = append(parts, types.Field{Name: x.Name, Type: t, Nullable: null})
		return ok && !nullKey && (x.Name == y.Name || !conf.CaseSensitive.Get(s) && strings.EqualFold(x.Name, y.Name))
	}) {
		return a, false
	}
	return WithParts(a, parts), true
}
