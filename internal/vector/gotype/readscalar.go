package gotype

import (
	"math"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const secondsPerDay = 24 * 60 * 60

// giving makes a reader of a conversion that cannot fail.
func giving[T any](get func(v *vector.Vector, i int) T) reader {
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		*(*T)(dst) = get(v, i)
		return nil
	}
}

func asStored[T vector.Fixed](v *vector.Vector, i int) T { return vector.Values[T](v)[i] }

// scalar returns the reader of a type that has no parts, or nil if the Go type cannot hold it.
func (p readerPlan) scalar(to reflect.Type, from types.DataType, what string) reader {
	if _, ok := special[to]; ok {
		return p.special(to, from, what)
	}
	switch kind := to.Kind(); {
	case kind == reflect.Bool && from == types.BooleanType:
		return giving(asStored[bool])
	case kind == reflect.String && (from.IsString() || from == types.BinaryType):
		return giving(func(v *vector.Vector, i int) string { return strings.Clone(v.Str(i)) })
	case isBytes(to) && (from.IsString() || from == types.BinaryType):
		return giving(func(v *vector.Vector, i int) []byte { return append([]byte{}, v.BytesAt(i)...) })
	case kind == reflect.Float32 && from == types.FloatType:
		return giving(asStored[float32])
	case kind == reflect.Float64 && from == types.DoubleType:
		return giving(asStored[float64])
	case kind == reflect.Float64 && from == types.FloatType:
		return giving(func(v *vector.Vector, i int) float64 { return float64(asStored[float32](v, i)) })
	case kind == reflect.Float64 && from.IsIntegral() && from != types.LongType:
		return giving(func(v *vector.Vector, i int) float64 { return float64(v.Int(i)) })
	case (kind == reflect.Int64 || kind == reflect.Int && to.Size() == 8) && from == types.LongType:
		return giving(asStored[int64])
	case integers[kind].read != nil && isWhole(from):
		return integers[kind].read(what)
	}
	return nil
}

func isWhole(t types.DataType) bool {
	return t.IsIntegral() || t.Kind() == types.KindDecimal && t.Scale() == 0
}

func (p readerPlan) special(to reflect.Type, from types.DataType, what string) reader {
	day := func(v *vector.Vector, i int) time.Time { return time.Unix(v.Int(i)*secondsPerDay, 0).UTC() }
	local := func(v *vector.Vector, i int) time.Time { return time.UnixMicro(v.Int(i)).UTC() }
	switch kind := from.Kind(); {
	case to == decimalType && (kind == types.KindDecimal || from.IsIntegral()):
		return giving(func(v *vector.Vector, i int) decimal.Value { return decimal.NewValue(v.Decimal(i), from.Scale()) })
	case to == timeType && kind == types.KindDate:
		return giving(day)
	case to == timeType && kind == types.KindTimestampNTZ:
		return giving(local)
	case to != natural(from):
		return nil
	case to == timeType:
		return giving(func(v *vector.Vector, i int) time.Time { return time.UnixMicro(v.Int(i)).In(p.zone) })
	case to == dateType:
		return giving(func(v *vector.Vector, i int) types.Date { return types.DateOf(day(v, i)) })
	case to == localType:
		return giving(func(v *vector.Vector, i int) types.TimestampNTZ { return types.TimestampNTZOf(local(v, i)) })
	case to == clockType:
		return giving(func(v *vector.Vector, i int) types.Time {
			return types.TimestampNTZOf(time.Unix(0, v.Int(i)).UTC()).Time
		})
	case to == variantType:
		return variantReader()
	case to == monthsType:
		return giving(asStored[int32])
	case to == calendarType:
		return giving(asStored[vector.Interval]) // The two structs have the same fields.
	}
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		micros := v.Int(i)
		if micros > math.MaxInt64/1000 || micros < math.MinInt64/1000 {
			return types.Errorf("CAST_OVERFLOW", "%s is over the 292 years that a time.Duration holds", what)
		}
		*(*time.Duration)(dst) = time.Duration(micros) * time.Microsecond
		return nil
	}
}

type goInteger interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

// integerKind moves the Go integers of one kind.
type integerKind struct {
	read func(what string) reader
	load func(src unsafe.Pointer) decimal.Int128
}

var integers = map[reflect.Kind]integerKind{
	reflect.Int: integerOf[int](), reflect.Int8: integerOf[int8](), reflect.Int16: integerOf[int16](),
	reflect.Int32: integerOf[int32](), reflect.Int64: integerOf[int64](),
	reflect.Uint: integerOf[uint](), reflect.Uint8: integerOf[uint8](), reflect.Uint16: integerOf[uint16](),
	reflect.Uint32: integerOf[uint32](), reflect.Uint64: integerOf[uint64](),
}

func widened[T goInteger](n T) decimal.Int128 {
	if n < 0 {
		return decimal.FromInt64(int64(n))
	}
	return decimal.Int128{Lo: uint64(n)}
}

func integerOf[T goInteger]() integerKind {
	return integerKind{
		load: func(src unsafe.Pointer) decimal.Int128 { return widened(*(*T)(src)) },
		read: func(what string) reader {
			return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
				n := v.Decimal(i)
				if *(*T)(dst) = T(n.Lo); widened(T(n.Lo)) != n {
					return types.Errorf("CAST_OVERFLOW",
						"%s has the value %s, which the Go type %T cannot hold", what, n.Text(0), T(0))
				}
				return nil
			}
		},
	}
}
