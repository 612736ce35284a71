package cast

import (
	"math"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// toDecimal converts a boolean or a number to a decimal.
func toDecimal(from, to types.DataType, mode Mode) conversion {
	if from.IsFloating() {
		return conversion{kernel: mode.floatToDecimal, total: mode != ANSI, nullable: true}
	}
	digits := DecimalFor(from)
	shift := to.Scale() - digits.Scale()
	if from == types.LongType {
		digits = types.DecimalType(19, 0)
	}
	if shift >= 0 && wholeDigits(digits) <= wholeDigits(to) {
		return conversion{total: true, cheap: true, kernel: func(out *vector.Vector, args []*vector.Vector) error {
			widenDecimals(out, args, shift)
			return nil
		}}
	}
	fails := MayGiveNull(from, to)
	return conversion{total: mode != ANSI || !fails, nullable: fails, kernel: func(out *vector.Vector, args []*vector.Vector) error {
		if shift < 0 && args[0].Layout == vector.Int64 && out.Layout == vector.Int64 {
			results := vector.Values[int64](out)
			decimal.DropDigits(results, vector.Values[int64](args[0]), -shift, decimal.HalfUp)
			if least, most := kernel.Bounds(results, nil); max(most, -least) < decimal.ShortPow10(to.Precision()) {
				return nil
			}
		}
		for i := range out.Len {
			var x decimal.Int128
			if from == types.BooleanType {
				x.Lo = uint64(args[0].Data[i])
			} else {
				x = args[0].Decimal(i)
			}
			switch y, ok := x.Rescale(shift, decimal.HalfUp); {
			case ok && y.Fits(to.Precision()):
				out.SetDecimal(i, y)
			case mode == ANSI:
				return OutOfRange(x.Text(digits.Scale()), to)
			default:
				out.SetNull(i)
			}
		}
		return nil
	}}
}

// widenDecimals multiplies by 10^shift, where the types prove that the results fit.
func widenDecimals(out *vector.Vector, args []*vector.Vector, shift int) {
	if args[0].Layout == vector.Int128 {
		copy(out.Data, args[0].Data)
	} else {
		_ = convertNumbers(out, args) // it cannot fail
	}
	factor := decimal.Pow10(shift)
	switch {
	case shift == 0:
	case out.Layout == vector.Int64:
		values := vector.Values[int64](out)
		for i := range values {
			values[i] *= int64(factor.Lo)
		}
	default:
		values := vector.Values[decimal.Int128](out)
		for i, x := range values {
			values[i] = x.MulWrap(factor)
		}
	}
}

func (m Mode) floatToDecimal(out *vector.Vector, args []*vector.Vector) error {
	precision, scale := out.Type.Precision(), out.Type.Scale()
	unit, limit := math.Pow10(scale), math.Pow10(precision)
	for i := range out.Len {
		f := args[0].Float(i)
		if n, ok := decimal.FarFromTie(f * unit); ok && out.Layout == vector.Int64 && math.Abs(n) < limit {
			vector.Values[int64](out)[i] = int64(n)
			continue
		}
		switch x, ok := decimal.FromFloat(f, scale); {
		case ok && x.Fits(precision):
			out.SetDecimal(i, x)
		case m == ANSI && !math.IsNaN(f) && !math.IsInf(f, 0):
			return OutOfRange(string(AppendDouble(nil, f)), out.Type)
		default:
			out.SetNull(i)
		}
	}
	return nil
}

func decimalToFloat(out *vector.Vector, args []*vector.Vector) error {
	in, scale := args[0], args[0].Type.Scale()
	if out.Layout == vector.Float32 {
		for i := range out.Len {
			vector.Values[float32](out)[i] = in.Decimal(i).Float32(scale)
		}
		return nil
	}
	results := vector.Values[float64](out)
	if in.Type.Precision() <= 15 { // both operands are exact doubles
		unit := math.Pow10(scale)
		for i, x := range vector.Values[int64](in)[:len(results)] {
			results[i] = float64(x) / unit
		}
		return nil
	}
	for i := range results {
		results[i] = in.Decimal(i).Float64(scale)
	}
	return nil
}

func (m Mode) decimalToInteger(out *vector.Vector, args []*vector.Vector) error {
	in, most := args[0], largest(out.Layout)
	if in.Layout == vector.Int64 && out.Layout == vector.Int64 {
		decimal.DropDigits(vector.Values[int64](out), vector.Values[int64](in), in.Type.Scale(), decimal.Down)
		return nil
	}
	for i := range out.Len {
		whole, _ := in.Decimal(i).Rescale(-in.Type.Scale(), decimal.Down)
		switch n := int64(whole.Lo); {
		case m == Legacy || whole.IsInt64() && ^most <= n && n <= most:
			out.SetInt(i, n)
		case m == ANSI:
			return overflow(in.Decimal(i).Text(in.Type.Scale()), in.Type, out.Type)
		default:
			out.SetNull(i)
		}
	}
	return nil
}
