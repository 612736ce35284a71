package numeric

import (
	"math"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// primitiveKernel returns op on two integers or two floats of one layout.
func primitiveKernel(op operator, layout vector.Layout, mode cast.Mode) expr.Kernel {
	switch layout {
	case vector.Int8:
		return integerKernel[int8](op, mode)
	case vector.Int16:
		return integerKernel[int16](op, mode)
	case vector.Int32:
		return integerKernel[int32](op, mode)
	case vector.Int64:
		return integerKernel[int64](op, mode)
	case vector.Float32:
		return floatKernel[float32](op, mode)
	default:
		return floatKernel[float64](op, mode)
	}
}

// operands returns the result and both arguments as slices that the compiler knows to be equally long.
func operands[T vector.Fixed](out *vector.Vector, args []*vector.Vector) (r, a, b []T) {
	r = vector.Values[T](out)
	return r, vector.Values[T](args[0])[:len(r)], vector.Values[T](args[1])[:len(r)]
}

func integerKernel[T vector.Integer](op operator, mode cast.Mode) expr.Kernel {
	var wrapping func(r, a, b []T) (suspect bool)
	switch op {
	case plus:
		wrapping = addIntegers[T]
	case minus:
		wrapping = subtractIntegers[T]
	case times:
		wrapping = multiplyIntegers[T]
	default:
		return func(out *vector.Vector, args []*vector.Vector) error { return divideIntegers[T](op, mode, out, args) }
	}
	return func(out *vector.Vector, args []*vector.Vector) error {
		if r, a, b := operands[T](out, args); wrapping(r, a, b) && mode != cast.Legacy {
			return findOverflow(op, mode, out, a, b)
		}
		return nil
	}
}

// The next three wrap around, and report without a branch in the loop whether any row may have.

func addIntegers[T vector.Integer](r, a, b []T) bool {
	var signs T
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		x, y := a[i], b[i]
		sum := x + y
		r[i], signs = sum, signs|(x^sum)&(y^sum)
	}
	return signs < 0
}

func subtractIntegers[T vector.Integer](r, a, b []T) bool {
	var signs T
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		x, y := a[i], b[i]
		difference := x - y
		r[i], signs = difference, signs|(x^y)&(x^difference)
	}
	return signs < 0
}

func multiplyIntegers[T vector.Integer](r, a, b []T) bool {
	var xBits, yBits int64
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		x, y := int64(a[i]), int64(b[i])
		r[i], xBits, yBits = T(x*y), xBits|(x^x>>63), yBits|(y^y>>63)
	}
	// No product is larger than 2^size, which must be a positive T.
	size := bits.Len64(uint64(xBits)) + bits.Len64(uint64(yBits))
	return T(1)<<size <= 0
}

// findOverflow refuses the rows of out that wrapped around.
func findOverflow[T vector.Integer](op operator, mode cast.Mode, out *vector.Vector, a, b []T) error {
	for i, r := range vector.Values[T](out) {
		x, y := int64(a[i]), int64(b[i])
		var exact decimal.Int128
		switch op {
		case plus:
			exact = decimal.FromInt64(x).Add(decimal.FromInt64(y))
		case minus:
			exact = decimal.FromInt64(x).Sub(decimal.FromInt64(y))
		default:
			exact = decimal.Mul64(x, y)
		}
		switch {
		case exact == decimal.FromInt64(int64(r)):
		case mode == cast.Try:
			out.SetNull(i)
		case out.Layout.Width() < 4:
			return types.Errorf("BINARY_ARITHMETIC_OVERFLOW", "%d %s %d does not fit %s", x, op, y, out.Type.SQL())
		default:
			return overflow(out.Type, "%d %s %d", x, op, y)
		}
	}
	return nil
}

// overflow returns the error for a computation whose result does not fit t.
func overflow(t types.DataType, format string, args ...any) error {
	return types.Errorf("ARITHMETIC_OVERFLOW", format+" does not fit "+t.SQL(), args...)
}

func divideIntegers[T vector.Integer](op operator, mode cast.Mode, out *vector.Vector, args []*vector.Vector) error {
	r, a, b := operands[T](out, args)
	for i, y := range b {
		switch x := a[i]; {
		case y == 0:
			if err := op.zeroDivisor(out, i, mode); err != nil {
				return err
			}
		case op != intoInt:
			rest := x % y
			if op == pmod && rest < 0 {
				rest = T((int64(rest) + int64(y)) % int64(y))
			}
			r[i] = rest
		case y == -1 && int64(x) == math.MinInt64 && mode == cast.ANSI:
			return overflow(out.Type, "%d div -1", x)
		default:
			r[i] = x / y
		}
	}
	return nil
}

func floatKernel[T vector.Float](op operator, mode cast.Mode) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		r, a, b := operands[T](out, args)
		a, b = a[:len(r)], b[:len(r)]
		switch op {
		case plus:
			for i := range r {
				r[i] = a[i] + b[i]
			}
		case minus:
			for i := range r {
				r[i] = a[i] - b[i]
			}
		case times:
			for i := range r {
				r[i] = a[i] * b[i]
			}
		case over:
			for i := range r {
				r[i] = a[i] / b[i]
			}
		default:
			for i := range r {
				if r[i] = T(floatRemainder(float64(a[i]), float64(b[i]))); op == pmod && r[i] < 0 {
					r[i] = T(floatRemainder(float64(r[i]+b[i]), float64(b[i])))
				}
			}
		}
		if op.divides() {
			for i, y := range b {
				if y == 0 {
					if err := op.zeroDivisor(out, i, mode); err != nil {
						return err
					}
				}
			}
		}
		return nil
	}
}

// floatRemainder is math.Mod, which takes a step for each bit of the quotient.
func floatRemainder(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	quotient := math.Trunc(a / b)
	if !(quotient < 1<<52) || math.IsInf(b, 0) {
		return math.Mod(x, y)
	}
	// The quotient is right or one too large, and either way the remainder is exact.
	rest := math.FMA(-quotient, b, a)
	if rest < 0 {
		rest += b
	}
	return math.Copysign(rest, x)
}
