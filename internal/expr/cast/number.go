package cast

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// numberConversion converts a boolean or a number to another of them, or an integer to binary.
func numberConversion(from, to types.DataType, mode Mode) conversion {
	safe := func(k expr.Kernel) conversion { return conversion{kernel: k, total: true, cheap: true} }
	risky := func(k expr.Kernel) conversion {
		return conversion{kernel: k, total: mode != ANSI, nullable: mode == Try}
	}
	switch {
	case to == types.BinaryType:
		return conversion{kernel: integerToBinary, total: true}
	case to == types.BooleanType:
		return safe(numberToBoolean)
	case IsDecimal(to):
		return toDecimal(from, to, mode)
	case IsDecimal(from) && to.IsFloating():
		return conversion{kernel: decimalToFloat, total: true}
	case IsDecimal(from):
		return risky(mode.decimalToInteger)
	case from == types.BooleanType || from.Kind() < to.Kind() || to.IsFloating() || from.IsIntegral() && mode == Legacy:
		return safe(convertNumbers)
	case from.IsFloating():
		return risky(mode.floatToInteger)
	}
	return risky(mode.narrowInteger)
}

// convertNumbers converts as Go does, between the layouts of booleans, integers and floats.
func convertNumbers(out *vector.Vector, args []*vector.Vector) error {
	switch in := args[0]; in.Layout {
	case vector.Bool, vector.Int8: // a bool is a byte that holds 0 or 1
		convertFrom(out, vector.Values[int8](in))
	case vector.Int16:
		convertFrom(out, vector.Values[int16](in))
	case vector.Int32:
		convertFrom(out, vector.Values[int32](in))
	case vector.Int64:
		convertFrom(out, vector.Values[int64](in))
	case vector.Float32:
		convertFrom(out, vector.Values[float32](in))
	default:
		convertFrom(out, vector.Values[float64](in))
	}
	return nil
}

func convertFrom[A vector.Number](out *vector.Vector, in []A) {
	switch out.Layout {
	case vector.Int8:
		convertEach(vector.Values[int8](out), in)
	case vector.Int16:
		convertEach(vector.Values[int16](out), in)
	case vector.Int32:
		convertEach(vector.Values[int32](out), in)
	case vector.Int64:
		convertEach(vector.Values[int64](out), in)
	case vector.Float32:
		convertEach(vector.Values[float32](out), in)
	case vector.Float64:
		convertEach(vector.Values[float64](out), in)
	default:
		wide := vector.Values[decimal.Int128](out)[:len(in)]
		for i, x := range in {
			wide[i] = decimal.FromInt64(int64(x))
		}
	}
}

func convertEach[A, B vector.Number](out []B, in []A) {
	out = out[:len(in)]
	for i, x := range in {
		out[i] = B(x)
	}
}

// largest returns the largest value of an integer layout. The smallest is its complement.
func largest(l vector.Layout) int64 { return math.MaxInt64 >> (64 - 8*l.Width()) }

func numberToBoolean(out *vector.Vector, args []*vector.Vector) error {
	in, results := args[0], vector.Values[bool](out)
	for i := range results {
		if in.Type.IsFloating() {
			results[i] = in.Float(i) != 0
		} else {
			results[i] = !in.Decimal(i).IsZero()
		}
	}
	return nil
}

func integerToBinary(out *vector.Vector, args []*vector.Vector) error {
	var word [8]byte
	for i := range out.Len {
		binary.BigEndian.PutUint64(word[:], uint64(args[0].Int(i)))
		out.SetBytes(i, word[8-args[0].Layout.Width():])
	}
	return nil
}

func (m Mode) narrowInteger(out *vector.Vector, args []*vector.Vector) error {
	in, most := args[0], largest(out.Layout)
	if lo, hi := kernel.BoundsOf(in); ^most <= lo && hi <= most {
		return convertNumbers(out, args)
	}
	for i := range out.Len {
		if n := in.Int(i); n > most || n < ^most {
			if m == ANSI {
				return overflow(strconv.FormatInt(n, 10), in.Type, out.Type)
			}
			out.SetNull(i)
		}
	}
	return convertNumbers(out, args)
}

// Truncate drops f's fraction as Java's conversion to an integer type with the
// given largest value does: NaN gives 0, and what is out of range the nearest end.
func Truncate(f float64, most int64) int64 {
	switch {
	case f >= float64(most):
		return most
	case f <= float64(^most):
		return ^most
	case math.IsNaN(f):
		return 0
	}
	return int64(f)
}

func (m Mode) floatToInteger(out *vector.Vector, args []*vector.Vector) error {
	in, most := args[0], largest(out.Layout)
	if in.Layout == vector.Float64 && allBelow(vector.Values[float64](in), float64(most)) {
		return convertNumbers(out, args)
	}
	for i := range out.Len {
		f := in.Float(i)
		switch whole := math.Trunc(f); {
		case m == Legacy || whole <= float64(most) && whole >= float64(^most):
			out.SetInt(i, Truncate(f, max(most, math.MaxInt32))) // Java narrows by way of int
		case m == ANSI:
			return overflow(string(AppendDouble(nil, f)), in.Type, out.Type)
		default:
			out.SetNull(i)
		}
	}
	return nil
}

// allBelow reports whether every magnitude is below the limit, which NaN is not.
func allBelow(values []float64, limit float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) < limit) })
}
