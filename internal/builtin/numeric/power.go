package numeric

import "math"

// Package math may be several units in the last place off, which shows:
// its log10(1000) is 2.9999999999999996. The functions here carry about 60 bits,
// so they nearly always round to the nearest double, and exact results come out exact.

// pair is the number hi+lo, with lo far smaller than hi.
type pair struct{ hi, lo float64 }

// Each low part is the constant less its nearest double.
var (
	ln2        = pair{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	inverseL10 = pair{math.Log10E, math.Log10E - 0x1.bcb7b1526e50ep-2}
)

func exactSum(a, b float64) pair {
	sum := a + b
	part := sum - a
	return pair{sum, (a - (sum - part)) + (b - part)}
}

func (a pair) plus(b pair) pair {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+a.lo+b.lo)
}

func (a pair) times(b pair) pair {
	product := float64(a.hi * b.hi)
	return exactSum(product, math.FMA(a.hi, b.hi, -product)+a.hi*b.lo+a.lo*b.hi)
}

// preciseLog returns the natural logarithm of a finite, positive x.
func preciseLog(x float64) pair {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	// With s = (m-1)/(m+1), log m is 2(s + s³/3 + s⁵/5 + ...).
	below := exactSum(m, 1)
	s := pair{hi: (m - 1) / below.hi}
	s.lo = (math.FMA(-s.hi, below.hi, m-1) - s.hi*below.lo) / below.hi
	square, tail := s.times(s), 0.0
	for _, c := range [...]float64{1. / 25, 1. / 23, 1. / 21, 1. / 19, 1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5} {
		tail = (tail + c) * square.hi
	}
	third := pair{1. / 3, 1./3 - 0x1.5555555555555p-2}
	half := s.plus(s.times(square).times(third.plus(pair{hi: tail})))
	return ln2.times(pair{hi: float64(k)}).plus(pair{2 * half.hi, 2 * half.lo})
}

// preciseExp returns e^t, for t from -1000 to 1000.
func preciseExp(t pair) float64 {
	k := math.Round(t.hi * math.Log2E)
	r := t.plus(ln2.times(pair{hi: -k}))
	// e^r is 1 + r + r²(1/2 + r/3! + r²/4! + ...).
	tail := 0.0
	for _, c := range [...]float64{
		1. / 1307674368000, 1. / 87178291200, 1. / 6227020800, 1. / 479001600, 1. / 39916800,
		1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6,
	} {
		tail = (tail + c) * r.hi
	}
	return math.Ldexp(exactSum(1, r.hi).plus(pair{hi: r.lo}).plus(r.times(r).times(exactSum(0.5, tail))).hi, int(k))
}

func isOrdinary(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

func exp(x float64) float64 {
	if math.Abs(x) < 1000 {
		return preciseExp(pair{hi: x})
	}
	return math.Exp(x)
}

func ln(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log(x)
	}
	return preciseLog(x).hi
}

func log10(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log10(x)
	}
	return preciseLog(x).times(inverseL10).hi
}

func pow(x, y float64) float64 {
	size := math.Abs(x)
	switch {
	case y == 2:
		return x * x
	case math.IsNaN(y) || size == 1 && math.IsInf(y, 0): // Java's special cases differ from C's here
		return math.NaN()
	case !isOrdinary(size) || !isOrdinary(math.Abs(y)) || y == 0.5 || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	t := preciseLog(size).times(pair{hi: y})
	switch {
	case !(math.Abs(t.hi) < 1000):
		return math.Pow(x, y)
	case x < 0 && math.Mod(y, 2) != 0:
		return -preciseExp(t)
	}
	return preciseExp(t)
}
