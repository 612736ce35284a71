// Package decimal is exact arithmetic on the unscaled values of SQL decimals.
// It is not offered to users and may change.
package decimal

import "math/bits"

// MaxShort is the most digits that a decimal held in an int64 may have.
const MaxShort = 18

// Int128 is a two's complement integer, laid out like Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// FromInt64 widens v.
func FromInt64(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// IsInt64 reports whether int64(x.Lo) is x.
func (x Int128) IsInt64() bool { return x.Hi == int64(x.Lo)>>63 }

// Add returns x+y, wrapping around.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{Lo: lo, Hi: x.Hi + y.Hi + int64(carry)}
}

// Sub returns x-y, wrapping around.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{Lo: lo, Hi: x.Hi - y.Hi - int64(borrow)}
}

// Less reports whether x < y.
func (x Int128) Less(y Int128) bool { return x.Hi < y.Hi || x.Hi == y.Hi && x.Lo < y.Lo }

// Cmp returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Cmp(y Int128) int {
	switch {
	case x == y:
		return 0
	case x.Less(y):
		return -1
	}
	return 1
}

// Neg returns -x, wrapping around.
func (x Int128) Neg() Int128 { return Int128{}.Sub(x) }

// Abs returns |x|, wrapping around.
func (x Int128) Abs() Int128 { return x.negIf(x.Hi < 0) }

func (x Int128) negIf(negate bool) Int128 {
	if negate {
		return x.Neg()
	}
	return x
}

// IsZero reports whether x is 0.
func (x Int128) IsZero() bool { return x == Int128{} }

// Sign returns -1, 0 or 1.
func (x Int128) Sign() int { return x.Cmp(Int128{}) }

// Mul64 returns x*y, which always fits.
func Mul64(x, y int64) Int128 {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return Int128{Lo: lo, Hi: int64(hi) - x>>63&y - y>>63&x}
}

// MulWrap returns x*y, wrapping around.
func (x Int128) MulWrap(y Int128) Int128 {
	hi, lo := bits.Mul64(x.Lo, y.Lo)
	return Int128{Lo: lo, Hi: int64(hi) + x.Hi*int64(y.Lo) + y.Hi*int64(x.Lo)}
}

// Mul returns x*y, and whether its magnitude is below 2^127.
func (x Int128) Mul(y Int128) (Int128, bool) {
	a, b := x.Abs(), y.Abs()
	if b.Hi != 0 {
		a, b = b, a
	}
	over, mid := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	hi, carry := bits.Add64(hi, mid, 0)
	return Int128{Lo: lo, Hi: int64(hi)}.negIf(x.Hi^y.Hi < 0), b.Hi == 0 && over|carry|hi>>63 == 0
}

// QuoRem returns x/y rounded toward zero, and the remainder, which has x's sign. It panics if y is 0.
func (x Int128) QuoRem(y Int128) (q, r Int128) {
	q, r = divide(x.Abs(), y.Abs())
	return q.negIf(x.Hi^y.Hi < 0), r.negIf(x.Hi < 0)
}

// divide is QuoRem on unsigned values.
func divide(x, y Int128) (q, r Int128) {
	xHi, yHi := uint64(x.Hi), uint64(y.Hi)
	if yHi == 0 {
		if xHi >= y.Lo {
			q.Hi, xHi = int64(xHi/y.Lo), xHi%y.Lo
		}
		q.Lo, r.Lo = bits.Div64(xHi, x.Lo, y.Lo)
		return q, r
	}
	// The quotient fits one word. Dividing x/2 by y's top 64 bits gives it, or one more.
	spare := uint(bits.LeadingZeros64(yHi))
	guess, _ := bits.Div64(xHi>>1, xHi<<63|x.Lo>>1, yHi<<spare|y.Lo>>(64-spare))
	q.Lo = max(guess>>(63-spare), 1) - 1
	if r = x.Sub(q.MulWrap(y)); !r.below(y) {
		q.Lo, r = q.Lo+1, r.Sub(y)
	}
	return q, r
}

// below is Less on unsigned values.
func (x Int128) below(y Int128) bool {
	_, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	_, borrow = bits.Sub64(uint64(x.Hi), uint64(y.Hi), borrow)
	return borrow != 0
}
