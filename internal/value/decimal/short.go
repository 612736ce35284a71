package decimal

import "math/bits"

// This file has the shortcuts for values that fit 64 bits, as nearly all do, whatever their type.

func magnitudeOf(x int64) uint64 { return uint64(x ^ x>>63 - x>>63) }

// withSign returns x, negated if sign is negative, without a branch.
func (x Int128) withSign(sign int64) Int128 {
	flip := sign >> 63
	return Int128{Lo: x.Lo ^ uint64(flip), Hi: x.Hi ^ flip}.Sub(FromInt64(flip))
}

// DivShort returns x*10^shift/y rounded half up, for a shift from 0 to [MaxDigits]. It reports false if
// y is 0, if the result has more digits than precision, or if x*10^shift does not fit an Int128.
func DivShort(x, y int64, shift, precision int) (Int128, bool) {
	a, b, factor := magnitudeOf(x), magnitudeOf(y), powers[shift]
	hi, lo := bits.Mul64(a, factor.Lo)
	over, mid := bits.Mul64(a, uint64(factor.Hi))
	hi, carry := bits.Add64(hi, mid, 0)
	if b == 0 || over|carry|hi>>63 != 0 {
		return Int128{}, false
	}
	lo, carry = bits.Add64(lo, b/2, 0)
	hi += carry
	var q Int128
	if hi >= b {
		q.Hi, hi = int64(hi/b), hi%b
	}
	q.Lo, _ = bits.Div64(hi, lo, b)
	return q.withSign(x ^ y), q.below(powers[precision])
}

// DropDigits sets out to the values of in divided by 10^n, for n up to [MaxShort]. They have at most that many digits.
func DropDigits(out, in []int64, n int, mode Rounding) {
	unit := ShortPow10(n)
	// What is added to a magnitude before it is divided depends on the sign.
	var above, below int64
	switch mode {
	case HalfUp, HalfEven:
		above, below = unit/2, unit/2
	case Floor:
		below = unit - 1
	case Ceiling:
		above = unit - 1
	case Down:
	}
	toEven := mode == HalfEven && n > 0
	for i, x := range in[:len(out)] {
		sign := x >> 63
		raised := magnitudeOf(x) + uint64(above&^sign|below&sign)
		q := raised / uint64(unit)
		if toEven && raised == q*uint64(unit) {
			q &^= 1
		}
		out[i] = int64(q) ^ sign - sign
	}
}
