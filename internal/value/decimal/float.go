package decimal

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// Float64 returns the double nearest to x/10^scale.
func (x Int128) Float64(scale int) float64 {
	// Both operands are exact, so the division rounds once.
	if x.IsInt64() && x.Lo+1<<53 <= 1<<54 && 0 <= scale && scale <= 22 {
		return float64(int64(x.Lo)) / math.Pow10(scale)
	}
	if scale < 0 || scale >= len(fives) || x.Abs().Hi < 0 {
		return x.nearest(scale, 64)
	}
	// 10^scale is 5^scale times a power of two. With both operands shifted to the top, the quotient
	// has at least 62 bits, so a last bit that tells of a remainder is enough to round it rightly.
	n, up := x.Abs(), bits.LeadingZeros64(fives[scale])
	shift := bits.LeadingZeros64(uint64(n.Hi)) - 1
	if n.Hi == 0 {
		shift += bits.LeadingZeros64(n.Lo)
	}
	hi := uint64(n.Hi)<<uint(shift) | n.Lo>>uint(64-shift) | n.Lo<<uint(shift-64)
	q, r := bits.Div64(hi, n.Lo<<uint(shift), fives[scale]<<up)
	return math.Copysign(math.Ldexp(float64(q|min(r, 1)), up-shift-scale), float64(x.Hi))
}

// fives are the powers of five that fit a word.
var fives = func() (p [28]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 5 * p[i-1]
	}
	return p
}()

// Float32 returns the float nearest to x/10^scale.
func (x Int128) Float32(scale int) float32 {
	if x.IsInt64() && x.Lo+1<<24 <= 1<<25 && 0 <= scale && scale <= 10 {
		return float32(int64(x.Lo)) / float32(math.Pow10(scale))
	}
	return float32(x.nearest(scale, 32))
}

func (x Int128) nearest(scale, size int) float64 {
	var buffer [64]byte
	text := strconv.AppendInt(append(x.Append(buffer[:0], 0), 'e'), int64(-scale), 10)
	f, _ := strconv.ParseFloat(string(text), size) // out of range gives an infinity, as it should
	return f
}

// FromFloat returns f*10^scale rounded half up, and whether f is finite and that has at
// most [MaxDigits] digits. As in Spark, f stands for the numeral that it prints as.
func FromFloat(f float64, scale int) (Int128, bool) {
	if n, ok := RoundFloat(f, scale, HalfUp); ok {
		return FromInt64(n), true
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return Int128{}, false
	}
	digits, exponent := FloatDigits(math.Abs(f), 64)
	x, ok := Int128{Lo: digits}.negIf(f < 0).Rescale(exponent+scale, HalfUp)
	return x, ok && x.Fits(MaxDigits)
}

// doubleDigits is how many digits of any numeral come back when its nearest double is printed.
const doubleDigits = 15

var floatPowers = [doubleDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// FarFromTie returns the whole number nearest to a double times a power of ten. It reports
// whether every way of rounding that to the nearest agrees, however exactly it multiplies.
func FarFromTie(scaled float64) (nearest float64, ok bool) {
	nearest = math.RoundToEven(scaled) + 0 // not -0
	return nearest, math.Abs(scaled-nearest) < 0.47 && math.Abs(scaled) < 1e14
}

// RoundFloat returns the numeral that f prints as, times 10^scale and rounded by [HalfUp] or [HalfEven], without
// finding that numeral. It reports false unless the scale is from -15 to 15, and f and the result are below 10^14.
func RoundFloat(f float64, scale int, mode Rounding) (int64, bool) {
	if max(scale, -scale) > doubleDigits {
		return 0, false
	}
	size, unit, tens := math.Abs(f), floatPowers[max(scale, 0)], floatPowers[max(-scale, 0)]
	scaled := float64(size * unit)
	if !(scaled < floatPowers[doubleDigits-1]) {
		return 0, false
	}
	if scale < 0 {
		scaled /= tens
	}
	n := int64(scaled + 0.5)
	if 0.5-math.Abs(scaled-float64(n)) <= scaled*0x1p-50 {
		// The product's error could decide. But the tie is short enough to be what its nearest double prints as.
		n = int64(scaled)
		if tie := (float64(n) + 0.5) * tens / unit; size > tie || size == tie && (mode == HalfUp || n&1 != 0) {
			n++
		}
	}
	sign := int64(math.Float64bits(f)) >> 63
	return n ^ sign - sign, true
}

// FloatDigits returns the numeral digits*10^exponent that Java 17 prints for f, a
// finite float of 32 or 64 bits that is not negative. The digits end in no zero.
// It is the shortest that reads back as f, except for large numbers and powers of two.
func FloatDigits(f float64, size int) (digits uint64, exponent int) {
	width, tiniest := 53, -1074
	if size == 32 {
		width, tiniest = 24, -149
	}
	fraction, power := math.Frexp(f)
	gap := max(power-width, tiniest) // the next float is 2^gap away
	switch {
	case f == 0:
		return 0, 0
	case f < 1<<63 && f == math.Trunc(f):
		// A whole number loses only the digits that a quarter of the gap covers.
		exponent = Int128{Lo: 1 << max(gap-2, 0)}.Digits() - 1
		digits = (uint64(f) + powers[exponent].Lo/2) / powers[exponent].Lo
	case fraction == 0.5 && (power < -8 || power > 0):
		digits, exponent = digitsWithin(f, gap-2)
	case f >= 1<<63 || gap == tiniest:
		digits, exponent = digitsWithin(f, gap-1)
	default:
		digits, exponent = shortestDigits(f, size)
	}
	for digits%10 == 0 {
		digits, exponent = digits/10, exponent+1
	}
	return digits, exponent
}

func shortestDigits(f float64, size int) (digits uint64, exponent int) {
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], f, 'e', -1, size)
	i := 0
	for ; text[i] != 'e'; i++ {
		if text[i] != '.' {
			digits, exponent = digits*10+uint64(text[i]-'0'), exponent-1
		}
	}
	written, _ := strconv.Atoi(string(text[i+1:]))
	return digits, exponent + 1 + written
}

// digitsWithin returns the shortest numeral, of two digits or more, that is less than 2^margin from f.
func digitsWithin(f float64, margin int) (digits uint64, exponent int) {
	exact := new(big.Float).SetFloat64(f)
	// f is value/unit, and the margin is slack/unit.
	value, _ := exact.SetMantExp(exact, -min(margin, 0)).Int(nil)
	slack, unit := new(big.Int).Lsh(big.NewInt(1), uint(max(margin, 0))), new(big.Int).Lsh(big.NewInt(1), uint(max(-margin, 0)))
	exponent = int(math.Floor(math.Log2(f)*math.Log10(2))) + 1
	scaled(unit, exponent)
	scaled(value, -exponent)
	scaled(slack, -exponent)
	least := uint64(10)
	for digit, above := new(big.Int), new(big.Int); ; exponent-- {
		digit.QuoRem(value, unit, value)
		digits = digits*10 + digit.Uint64()
		down, up := value.Cmp(slack) < 0, above.Sub(unit, value).Cmp(slack) < 0
		if digits == 0 && up { // f is just below a power of ten, and this zero counts as a digit
			least = 1
		}
		if digits >= least && (down || up) {
			if up && (!down || HalfEven.grows(false, digits&1 != 0, value.Cmp(above))) {
				digits++
			}
			return digits, exponent
		}
		scaled(value, 1)
		scaled(slack, 1)
	}
}
