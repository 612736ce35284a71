package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// A converter writes every row of dst from stored values. Those of a fixed
// width lie side by side in raw, and spans is nil; byte arrays are spans of raw.
// Strings are borrowed from raw. Every converter keeps the order of values.
type converter func(dst *vector.Vector, raw []byte, spans []vector.Span) error

// view returns little-endian bytes as values, on the little-endian machines that we run on.
func view[T any](b []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(zero)))
}

// newConverter returns the converter from e to t, or nil if Spark does not read the one as the other.
func newConverter(e *element, t types.DataType, calendar calendars) converter {
	if t.Kind() == types.KindDecimal {
		return decimalConverter(e, t)
	}
	if e.annotation == asDecimal {
		return nil
	}
	switch layout := vector.LayoutOf(t); {
	case e.physical == physBoolean && t == types.BooleanType,
		e.physical == physFloat && t == types.FloatType,
		e.physical == physDouble && t == types.DoubleType:
		return copyValues
	case e.physical == physFloat && t == types.DoubleType:
		return widen[float32, float64]
	case e.physical == physBytes && layout == vector.Bytes:
		return borrowSpans
	case e.physical == physFixed && layout == vector.Bytes:
		return borrowFixed
	case e.physical == physInt96 && isTimestamp(t):
		return then(fromInt96, refuseOldTimestamps, calendar.hybridInt96)
	case e.physical == physInt32:
		return int32Converter(e, t, calendar)
	case e.physical == physInt64:
		return int64Converter(e, t, calendar)
	}
	return nil
}

func isTimestamp(t types.DataType) bool {
	return t == types.TimestampType || t == types.TimestampNTZType
}

func int32Converter(e *element, t types.DataType, calendar calendars) converter {
	if e.unsigned && e.bits == 32 {
		return map[types.DataType]converter{types.LongType: widen[uint32, int64], types.DoubleType: widen[uint32, float64]}[t]
	}
	switch t.Kind() {
	case types.KindByte:
		return narrow[int8]
	case types.KindShort:
		return narrow[int16]
	case types.KindInteger, types.KindYearMonthInterval:
		return copyValues
	case types.KindDate:
		return then(copyValues, rebaseDates, calendar.hybrid)
	case types.KindLong:
		return widen[int32, int64]
	case types.KindDouble:
		return widen[int32, float64]
	case types.KindTimestampNTZ:
		if e.annotation == asDate {
			return then(then(widen[int32, int64], multiply(microsPerDay), true), refuseOldTimestamps, calendar.hybrid)
		}
	default:
	}
	return nil
}

func int64Converter(e *element, t types.DataType, calendar calendars) converter {
	switch {
	case e.unsigned:
		return nil
	case t == types.LongType, t.Kind() == types.KindDayTimeInterval:
		return copyValues
	case isTimestamp(t) && e.annotation == asTimestamp && e.unit != nanos:
		return then(then(copyValues, multiply(1000), e.unit == millis), refuseOldTimestamps, calendar.hybrid && !e.local)
	case t.Kind() == types.KindTime && e.annotation == asTime && e.unit == micros:
		return then(copyValues, toTimeOfDay, true)
	}
	return nil
}

// then returns first followed, if wanted, by a step that works in place.
func then(first converter, step func(*vector.Vector) error, wanted bool) converter {
	if !wanted {
		return first
	}
	return func(dst *vector.Vector, raw []byte, spans []vector.Span) error {
		if err := first(dst, raw, spans); err != nil {
			return err
		}
		return step(dst)
	}
}

func copyValues(dst *vector.Vector, raw []byte, _ []vector.Span) error {
	copy(dst.Data, raw)
	return nil
}

func widen[From int32 | uint32 | float32, To int64 | float64](dst *vector.Vector, raw []byte, _ []vector.Span) error {
	from := view[From](raw)
	to := vector.Values[To](dst)[:len(from)]
	for i, v := range from {
		to[i] = To(v)
	}
	return nil
}

func narrow[To int8 | int16](dst *vector.Vector, raw []byte, _ []vector.Span) error {
	to := vector.Values[To](dst)
	for i, v := range view[int32](raw) {
		if to[i] = To(v); int32(to[i]) != v {
			return fmt.Errorf("the value %d does not fit %s", v, dst.Type.SQL())
		}
	}
	return nil
}

func multiply(factor int64) func(*vector.Vector) error {
	limit := math.MaxInt64 / factor
	return func(v *vector.Vector) error {
		values := vector.Values[int64](v)
		for i, n := range values {
			if n > limit || n < -limit {
				return fmt.Errorf("the stored value %d is out of the range of %s", n, v.Type.SQL())
			}
			values[i] = n * factor
		}
		return nil
	}
}

// toTimeOfDay takes microseconds since midnight to a TIME's nanoseconds.
func toTimeOfDay(v *vector.Vector) error {
	values := vector.Values[int64](v)
	for i, n := range values {
		if n < 0 || n >= microsPerDay {
			return fmt.Errorf("%d microseconds is no time of day; a schema can read the stored number as BIGINT", n)
		}
		values[i] = n * 1000
	}
	return nil
}

func borrowSpans(dst *vector.Vector, raw []byte, spans []vector.Span) error {
	copy(vector.Values[vector.Span](dst), spans)
	dst.Borrow(raw)
	return nil
}

func borrowFixed(dst *vector.Vector, raw []byte, _ []vector.Span) error {
	spans := vector.Values[vector.Span](dst)
	width := len(raw) / max(len(spans), 1)
	for i := range spans {
		spans[i] = vector.Span{Off: uint32(i * width), Len: uint32(width)}
	}
	dst.Borrow(raw)
	return nil
}

const (
	microsPerDay = calendar.MicrosPerDay
	julianEpoch  = 2440588 // the Julian day number of 1970-01-01
)

// fromInt96 reads nanoseconds of the day and a Julian day number. It wraps around as Spark does when it writes them.
func fromInt96(dst *vector.Vector, raw []byte, _ []vector.Span) error {
	to := vector.Values[int64](dst)
	for i := range to {
		value := raw[12*i:][:12]
		day := int64(int32(binary.LittleEndian.Uint32(value[8:])))
		to[i] = (day-julianEpoch)*microsPerDay + int64(binary.LittleEndian.Uint64(value))/1000
	}
	return nil
}

// decimalConverter reads a decimal or an integer as a decimal that loses none of its digits.
func decimalConverter(e *element, t types.DataType) converter {
	precision, scale := e.precision, e.scale
	switch integer := e.annotation == asPlain || e.annotation == asInteger; {
	case e.isDecimal():
	case integer && e.physical == physInt32:
		precision, scale = 10, 0
	case integer && e.physical == physInt64:
		precision, scale = 20, 0
	default:
		return nil
	}
	shift := t.Scale() - scale
	if shift < 0 || t.Precision()-precision < shift {
		return nil
	}
	var first converter
	switch long := vector.LayoutOf(t) == vector.Int128; {
	case e.physical == physBytes || e.physical == physFixed:
		first = fromBigEndian
	case e.physical == physInt32 && e.unsigned:
		first = pick(long, toInt128[uint32], widen[uint32, int64])
	case e.physical == physInt32:
		first = pick(long, toInt128[int32], widen[int32, int64])
	case e.unsigned:
		first = toInt128[uint64]
	default:
		first = pick(long, toInt128[int64], copyValues)
	}
	return then(first, func(v *vector.Vector) error {
		for i := range v.Len {
			v.SetDecimal(i, v.Decimal(i).MulWrap(decimal.Pow10(shift)))
		}
		return nil
	}, shift > 0)
}

func pick(first bool, a, b converter) converter {
	if first {
		return a
	}
	return b
}

func toInt128[From int32 | uint32 | int64 | uint64](dst *vector.Vector, raw []byte, _ []vector.Span) error {
	to := vector.Values[decimal.Int128](dst)
	for i, v := range view[From](raw) {
		if to[i] = (decimal.Int128{Lo: uint64(v)}); v < 0 {
			to[i].Hi = -1
		}
	}
	return nil
}

var errDecimal = errors.New("a decimal has more digits than its type, which can have 38 at most")

// fromBigEndian reads two's complement integers of any length.
func fromBigEndian(dst *vector.Vector, raw []byte, spans []vector.Span) error {
	if dst.Len == 0 {
		return nil
	}
	width, i := len(raw)/dst.Len, 0
	if spans == nil && width <= 8 && dst.Layout == vector.Int64 {
		to, drop := vector.Values[int64](dst), uint(64-8*width)&63
		for ; i < len(to) && i*width+8 <= len(raw); i++ {
			to[i] = int64(binary.BigEndian.Uint64(raw[i*width:])) >> drop
		}
	}
	for ; i < dst.Len; i++ {
		span := vector.Span{Off: uint32(i * width), Len: uint32(width)}
		if spans != nil {
			span = spans[i]
		}
		d, ok := bigEndian(raw[span.Off : span.Off+span.Len])
		if !ok || dst.Layout == vector.Int64 && !d.IsInt64() {
			return errDecimal
		}
		dst.SetDecimal(i, d)
	}
	return nil
}

func bigEndian(b []byte) (d decimal.Int128, ok bool) {
	if n := len(b); 8 < n && n <= 16 {
		return decimal.Int128{Hi: int64(binary.BigEndian.Uint64(b)) >> (8 * (16 - n)), Lo: binary.BigEndian.Uint64(b[n-8:])}, true
	}
	if len(b) > 0 {
		d = decimal.FromInt64(int64(int8(b[0])) >> 7)
	}
	for _, c := range b {
		if top := d.Hi >> 55; top != 0 && top != -1 {
			return d, false
		}
		d = decimal.Int128{Hi: d.Hi<<8 | int64(d.Lo>>56), Lo: d.Lo<<8 | uint64(c)}
	}
	return d, true
}
