package parquet

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

// The types here are those that pandas, Polars and DuckDB write and Spark refuses.

// extendedType returns the type that holds the values of such a leaf.
func (e *element) extendedType() (types.DataType, bool) {
	isFixed := func(length int) bool { return e.physical == physFixed && e.length == length }
	switch e.annotation {
	case asUnknown:
		return types.NullType, true
	case asTimestamp:
		if e.local {
			return types.TimestampNTZType, e.physical == physInt64 && e.unit == nanos
		}
		return types.TimestampType, e.physical == physInt64 && e.unit == nanos
	case asTime:
		return types.TimeType(6), e.physical == physInt32 && e.unit == millis ||
			e.physical == physInt64 && (e.unit == micros || e.unit == nanos)
	case asDuration:
		return types.DayTimeIntervalType(types.Day, types.Second), e.unit == seconds || millis <= e.unit && e.unit <= nanos
	case asUUID:
		return types.StringType, isFixed(16)
	case asFloat16:
		return types.FloatType, isFixed(2)
	case asInterval:
		return types.CalendarIntervalType, isFixed(12)
	case asDecimal:
		ok := e.physical >= physBytes && e.precision > types.MaxPrecision && 0 <= e.scale && e.scale <= types.MaxPrecision
		return types.DecimalType(types.MaxPrecision, e.scale), ok
	case asInt128:
		return types.DecimalType(types.MaxPrecision, 0), true
	case asGeometry, asGeography:
		return types.BinaryType, e.physical == physBytes
	default:
		return types.NullType, false
	}
}

// extendedConverter is [newConverter] that also reads those types, and drops no nanosecond unasked.
func extendedConverter(e *element, t types.DataType, calendar calendars, n format.Nanos) converter {
	own, ok := e.extendedType()
	switch {
	case e.physical == physInt96 && isTimestamp(t):
		return checkInt96(newConverter(e, t, calendar), n)
	case e.unsigned && e.physical == physInt32 && t == types.IntegerType,
		e.unsigned && e.physical == physInt64 && t == types.LongType:
		return then(copyValues, checkUnsigned, true)
	case !ok:
	case e.annotation == asTimestamp && isTimestamp(t), e.annotation == asDuration && t == own:
		return then(copyValues, toMicros(e.unit, n), true)
	case e.annotation == asTime && t.Kind() == types.KindTime:
		stored := pick(e.physical == physInt32, widen[int32, int64], copyValues)
		return then(then(stored, toMicros(e.unit, n), true), toTimeOfDay, true)
	case e.annotation == asUUID && t.IsString():
		return fromUUID
	case e.annotation == asFloat16 && t.IsFloating():
		return pick(t == own, fromFloat16[float32], fromFloat16[float64])
	case e.annotation == asInterval && t == own:
		return fromInterval
	case e.annotation == asDecimal && t == own:
		return then(fromBigEndian, checkDigits, true)
	case e.annotation == asInt128 && t == own: // Polars stores it little-endian, unlike a decimal.
		return then(copyValues, checkDigits, true)
	}
	return newConverter(e, t, calendar)
}

// toMicros returns the step that takes counts of a unit to microseconds.
func toMicros(unit int, n format.Nanos) func(*vector.Vector) error {
	if unit != nanos {
		return multiply(map[int]int64{seconds: 1000 * 1000, millis: 1000, micros: 1}[unit])
	}
	return func(v *vector.Vector) (err error) {
		values := vector.Values[int64](v)
		for i, value := range values {
			if values[i], err = n.Micros(value); err != nil {
				return err
			}
		}
		return nil
	}
}

// checkInt96 returns a converter that first looks at the nanoseconds that convert drops.
func checkInt96(convert converter, n format.Nanos) converter {
	return func(dst *vector.Vector, raw []byte, spans []vector.Span) error {
		for i := range dst.Len {
			if _, err := n.Micros(int64(binary.LittleEndian.Uint64(raw[12*i:]))); err != nil {
				return err
			}
		}
		return convert(dst, raw, spans)
	}
}

// checkUnsigned refuses the values that a signed type of the same width would turn negative.
func checkUnsigned(v *vector.Vector) error {
	for i := range v.Len {
		if v.Int(i) < 0 {
			return fmt.Errorf("an unsigned value does not fit %s", v.Type.SQL())
		}
	}
	return nil
}

func checkDigits(v *vector.Vector) error {
	for i := range v.Len {
		if !v.Decimal(i).Fits(v.Type.Precision()) {
			return errDecimal
		}
	}
	return nil
}

// fromUUID writes the usual text, whose order is that of the bytes.
func fromUUID(dst *vector.Vector, raw []byte, _ []vector.Span) error {
	dst.Reserve(0, arrowconv.UUIDLength*dst.Len)
	for i := range dst.Len {
		dst.EndBytes(i, arrowconv.AppendUUID(dst.Bytes, raw[16*i:]))
	}
	return nil
}

func fromFloat16[To float32 | float64](dst *vector.Vector, raw []byte, _ []vector.Span) error {
	to := vector.Values[To](dst)
	for i := range to {
		to[i] = To(arrowconv.FromHalf(binary.LittleEndian.Uint16(raw[2*i:])))
	}
	return nil
}

// fromInterval reads months, days and milliseconds, all without a sign.
func fromInterval(dst *vector.Vector, raw []byte, _ []vector.Span) error {
	to := vector.Values[vector.Interval](dst)
	for i := range to {
		parts := view[uint32](raw[12*i:][:12])
		if max(parts[0], parts[1]) > math.MaxInt32 {
			return fmt.Errorf("an interval of %d months and %d days is out of range", parts[0], parts[1])
		}
		to[i] = vector.Interval{Months: int32(parts[0]), Days: int32(parts[1]), Micros: 1000 * int64(parts[2])}
	}
	return nil
}
