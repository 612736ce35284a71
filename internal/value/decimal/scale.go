package decimal

import (
	"math/big"
	"math/bits"
)

// MaxDigits is the most digits that a decimal may have.
const MaxDigits = 38

var powers = func() (p [MaxDigits + 1]Int128) {
	p[0].Lo = 1
	for i := 1; i < len(p); i++ {
		p[i] = p[i-1].MulWrap(Int128{Lo: 10})
	}
	return p
}()

// Pow10 returns 10^n, for n from 0 to [MaxDigits].
func Pow10(n int) Int128 { return powers[n] }

// ShortPow10 returns 10^n, for n from 0 to [MaxShort].
func ShortPow10(n int) int64 { return int64(powers[:MaxShort+1][n].Lo) }

// Fits reports whether x has at most the given digits, from 0 to [MaxDigits].
func (x Int128) Fits(precision int) bool { return x.Abs().below(powers[precision]) }

// Digits returns how many digits x has; 0 has one.
func (x Int128) Digits() int {
	magnitude := x.Abs()
	size := bits.Len64(magnitude.Lo | 1)
	if magnitude.Hi != 0 {
		size = 64 + bits.Len64(uint64(magnitude.Hi))
	}
	least := size * 1233 >> 12 // times the logarithm of 2
	if least > 0 && magnitude.below(powers[least]) {
		return least
	}
	return least + 1
}

// Rounding says where a value between two results goes.
type Rounding uint8

// The roundings, named as in Java.
const (
	HalfUp   Rounding = iota // to the nearest, ties away from zero
	HalfEven                 // to the nearest, ties to the even one
	Down                     // toward zero
	Floor
	Ceiling
)

// grows reports whether the magnitude of an inexact quotient goes up by one.
// The remainder compares with half the divisor as half does with 0.
func (mode Rounding) grows(negative, odd bool, half int) bool {
	switch mode {
	case HalfUp:
		return half >= 0
	case HalfEven:
		return half > 0 || half == 0 && odd
	case Floor:
		return negative
	case Ceiling:
		return !negative
	default:
		return false
	}
}

// Rescale returns x*10^shift, rounded if shift is negative, and whether that fits an Int128.
func (x Int128) Rescale(shift int, mode Rounding) (Int128, bool) {
	switch {
	case shift == 0 || x.IsZero():
		return x, true
	case shift > MaxDigits:
		return Int128{}, false
	case shift > 0:
		return x.Mul(powers[shift])
	case shift >= -MaxShort && mode == HalfUp && x.IsInt64():
		unit := powers[-shift].Lo
		return Int128{Lo: (magnitudeOf(int64(x.Lo)) + unit/2) / unit}.withSign(x.Hi), true
	case shift >= -MaxShort && mode == Down && x.IsInt64():
		return FromInt64(int64(x.Lo) / ShortPow10(-shift)), true
	case shift < -MaxDigits: // x is less than half a unit
		return quotient(FromInt64(int64(x.Sign())), powers[1], mode), true
	}
	return quotient(x, powers[-shift], mode), true
}

func quotient(x, y Int128, mode Rounding) Int128 {
	negative, divisor := x.Hi^y.Hi < 0, y.Abs()
	q, r := divide(x.Abs(), divisor)
	if !r.IsZero() && mode.grows(negative, q.Lo&1 != 0, r.Cmp(divisor.Sub(r))) {
		q = q.Add(Int128{Lo: 1})
	}
	return q.negIf(negative)
}

// Div returns x*10^shift/y rounded half up, and whether that fits an Int128.
// The shift may be negative. It panics if y is 0.
func Div(x, y Int128, shift int) (Int128, bool) { return DivRound(x, y, shift, HalfUp) }

// DivRound is [Div] with any rounding.
func DivRound(x, y Int128, shift int, mode Rounding) (Int128, bool) {
	if mode == HalfUp && x.IsInt64() && y.IsInt64() && 0 <= shift && shift <= MaxDigits {
		if q, ok := DivShort(int64(x.Lo), int64(y.Lo), shift, MaxDigits); ok {
			return q, true
		}
	}
	a, aFits := x.Rescale(max(shift, 0), Down)
	b, bFits := y.Rescale(max(-shift, 0), Down)
	if aFits && bFits {
		return quotient(a, b, mode), true
	}
	return FromBig(bigQuotient(scaled(x.Big(), max(shift, 0)), scaled(y.Big(), max(-shift, 0)), mode))
}

// Mul returns x*y/10^drop rounded half up, and whether that fits an Int128.
func Mul(x, y Int128, drop int) (Int128, bool) {
	if product, ok := x.Mul(y); ok {
		return product.Rescale(-drop, HalfUp)
	}
	if drop <= 0 {
		return Int128{}, false
	}
	// Only the first of the dropped digits decides the rounding.
	product := longProduct(x.Abs(), y.Abs())
	for rest := drop - 1; rest > 0; rest -= MaxShort {
		product.divide(powers[min(rest, MaxShort)].Lo)
	}
	roundsUp := product.divide(10) / 5
	result := Int128{Lo: product[0], Hi: int64(product[1])}.Add(Int128{Lo: roundsUp})
	return result.withSign(x.Hi ^ y.Hi), product[3]|product[2]|(product[1]|uint64(result.Hi))>>63 == 0
}

// uint256 has its lowest word first.
type uint256 [4]uint64

// longProduct multiplies unsigned values.
func longProduct(x, y Int128) (product uint256) {
	for i, a := range [...]uint64{x.Lo, uint64(x.Hi)} {
		for j, b := range [...]uint64{y.Lo, uint64(y.Hi)} {
			hi, lo := bits.Mul64(a, b)
			var carry uint64
			product[i+j], carry = bits.Add64(product[i+j], lo, 0)
			product[i+j+1], carry = bits.Add64(product[i+j+1], hi, carry)
			if i+j < 2 {
				product[i+j+2] += carry
			}
		}
	}
	return product
}

// divide replaces n by its quotient, and returns the remainder.
func (n *uint256) divide(by uint64) (rest uint64) {
	for i := len(n) - 1; i >= 0; i-- {
		if rest|n[i] != 0 {
			n[i], rest = bits.Div64(rest, n[i], by)
		}
	}
	return rest
}

// Add returns the sum of x and y, of the given scales, rounded half up to
// scale, and whether that fits an Int128.
func Add(x Int128, xScale int, y Int128, yScale, scale int) (Int128, bool) {
	common := max(xScale, yScale)
	a, aFits := x.Rescale(common-xScale, Down)
	b, bFits := y.Rescale(common-yScale, Down)
	if sum := a.Add(b); aFits && bFits && (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0 {
		return sum.Rescale(scale-common, HalfUp)
	}
	sum := scaled(x.Big(), common-xScale)
	return FromBig(RescaleBig(sum.Add(sum, scaled(y.Big(), common-yScale)), scale-common, HalfUp))
}

// Rem returns the remainder of x/y at the larger of their scales. It has x's sign. It panics if y is 0.
func Rem(x Int128, xScale int, y Int128, yScale int) Int128 {
	common := max(xScale, yScale)
	a, aFits := x.Rescale(common-xScale, Down)
	b, bFits := y.Rescale(common-yScale, Down)
	switch {
	case !bFits:
		return x
	case aFits:
		_, r := a.QuoRem(b)
		return r
	}
	n := scaled(x.Big(), common-xScale)
	r, _ := FromBig(n.Rem(n, y.Big()))
	return r
}

// RescaleBig is [Int128.Rescale] without a limit. It may reuse n.
func RescaleBig(n *big.Int, shift int, mode Rounding) *big.Int {
	if shift >= 0 {
		return scaled(n, shift)
	}
	return bigQuotient(n, scaled(big.NewInt(1), -shift), mode)
}

// scaled multiplies n by 10^shift in place.
func scaled(n *big.Int, shift int) *big.Int {
	for ; shift > 0; shift -= MaxDigits {
		n.Mul(n, powers[min(shift, MaxDigits)].Big())
	}
	return n
}

func bigQuotient(x, y *big.Int, mode Rounding) *big.Int {
	sign := x.Sign() * y.Sign()
	q, r := x.QuoRem(x, y, new(big.Int))
	if r.Sign() != 0 && mode.grows(sign < 0, q.Bit(0) != 0, r.Lsh(r, 1).CmpAbs(y)) {
		q.Add(q, big.NewInt(int64(sign)))
	}
	return q
}

// Big returns x as a new big.Int.
func (x Int128) Big() *big.Int {
	magnitude, words := x.Abs(), make([]big.Word, 0, 256/bits.UintSize)
	for _, half := range [...]uint64{magnitude.Lo, uint64(magnitude.Hi)} {
		for shift := 0; shift < 64; shift += bits.UintSize {
			words = append(words, big.Word(half>>shift))
		}
	}
	n := new(big.Int).SetBits(words)
	if x.Hi < 0 {
		n.Neg(n)
	}
	return n
}

// FromBig returns n, and whether its magnitude is below 2^127.
func FromBig(n *big.Int) (Int128, bool) {
	if n.BitLen() > 127 {
		return Int128{}, false
	}
	var halves [2]uint64
	for i, word := range n.Bits() {
		at := i * bits.UintSize
		halves[at/64] |= uint64(word) << (at % 64)
	}
	return Int128{Lo: halves[0], Hi: int64(halves[1])}.negIf(n.Sign() < 0), true
}
