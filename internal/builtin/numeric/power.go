package numeric

import "math"

// Spark takes logarithms and powers with Java's StrictMath, which is specified to give the bits of the fdlibm
// algorithms. So the functions here use those algorithms' coefficients and round in the same order. Package math
// would not do: its log10(1000) is 2.9999999999999996.

// ln2High has so few bits that its product with any exponent is exact, and ln2Low is the rest of ln 2.
const (
	ln2High = 6.93147180369123816490e-01
	ln2Low  = 1.90821492927058770002e-10
)

// mul keeps the compiler from fusing a product into a sum, which would round once less.
func mul(a, b float64) float64 { return float64(a * b) }

// topHalf returns x with the last 32 bits cleared. The product of two such numbers is exact.
func topHalf(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ math.MaxUint32) }

func isOrdinary(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

// takeApart returns the exponent of an ordinary x, and the 52 bits after its leading one.
func takeApart(x float64) (exponent int64, fraction uint64) {
	if x < 0x1p-1022 {
		x, exponent = x*0x1p54, -54
	}
	bits := math.Float64bits(x)
	return exponent + int64(bits>>52) - 1023, bits & (1<<52 - 1)
}

// putTogether undoes takeApart for a normal number.
func putTogether(exponent int64, fraction uint64) float64 {
	return math.Float64frombits(uint64(exponent+1023)<<52 | fraction)
}

// timesPowerOfTwo returns x*2^n, for an x from 1/2 to 2.
func timesPowerOfTwo(x float64, n int64) float64 {
	if uint64(n+1000) > 2000 {
		return math.Ldexp(x, int(n))
	}
	return x * putTogether(n, 0)
}

func ln(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log(x)
	}
	// x is 2^k * (1+f), with 1+f from √½ to √2.
	exponent, fraction := takeApart(x)
	top := int64(fraction >> 32)
	halve := (top + 0x95f64) >> 20
	k, f := float64(exponent+halve), putTogether(-halve, fraction)-1
	high, low := mul(k, ln2High), mul(k, ln2Low)
	if (top+2)&0xfffff < 3 { // f is within 2^-20 of zero
		return high - ((mul(f*f, 0.5-mul(1./3, f)) - low) - f)
	}
	// With s = f/(2+f), ln(1+f) is 2s + s*tail.
	s := f / (2 + f)
	s2 := s * s
	s4 := s2 * s2
	even := mul(s4, 3.999999999940941908e-01+mul(s4, 2.222219843214978396e-01+mul(s4, 1.531383769920937332e-01)))
	odd := mul(s4, 2.857142874366239149e-01+mul(s4, 1.818357216161805012e-01+mul(s4, 1.479819860511658591e-01)))
	tail := mul(s2, 6.666666666666735130e-01+odd) + even
	if uint64(top-0x6147a) <= 0x6b851-0x6147a { // f is near either end of its range
		halfSquare := mul(0.5*f, f)
		return high - ((halfSquare - (mul(s, halfSquare+tail) + low)) - f)
	}
	return high - ((mul(s, f-tail) - low) - f)
}

func log10(x float64) float64 {
	const log2High, log2Low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	if !isOrdinary(x) {
		return math.Log10(x)
	}
	exponent, fraction := takeApart(x)
	belowOne := exponent >> 63
	k := float64(exponent - belowOne)
	return mul(k, log2Low) + mul(math.Log10E, ln(putTogether(belowOne, fraction))) + mul(k, log2High)
}

// expSeries returns the c for which e^r is 1 + r + r*c/(2-c), for an r within half of ln 2 of zero.
func expSeries(r float64) float64 {
	r2 := r * r
	tail := 6.61375632143793436117e-05 + mul(r2, -1.65339022054652515390e-06+mul(r2, 4.13813679705723846039e-08))
	return r - mul(r2, 1.66666666666666019037e-01+mul(r2, -2.77777777770155933842e-03+mul(r2, tail)))
}

func exp(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 0x1p-28:
		return 1 + x
	case !(size < 746):
		return math.Exp(x)
	}
	// x is k*ln 2 + high - low.
	k := int64(mul(math.Log2E, x) + math.Copysign(0.5, x))
	if math.Float64bits(x)<<1>>33 == 0x3fd62e42 { // half of ln 2, to 21 bits
		k = 0
	}
	high, low := x-mul(float64(k), ln2High), mul(float64(k), ln2Low)
	r := high - low
	c := expSeries(r)
	return timesPowerOfTwo(1-((low-r*c/(2-c))-high), k)
}

// pair is the number high+low, where high is a topHalf and low is far smaller.
type pair struct{ high, low float64 }

// pivots are the numbers 1 and 1.5, around which log2Pair expands, with their logarithms.
var pivots = [2]struct {
	at  float64
	log pair
}{{at: 1}, {1.5, pair{5.84962487220764160156e-01, 1.35003920212974897128e-08}}}

// log2Pair returns the logarithm to base 2 of an ordinary x, to about 70 bits.
func log2Pair(x float64) pair {
	// x is 2^k * m, with m from half of √3 to √3.
	exponent, fraction := takeApart(x)
	top := int64(fraction >> 32)
	halve := (top + 1<<20 - 0xbb67a) >> 20
	upper := (top+1<<20-0x3988f)>>20 - halve // m is over √1.5
	k, m, pivot := float64(exponent+halve), putTogether(-halve, fraction), &pivots[upper&1]

	// With s = (m-pivot)/(m+pivot), ln(m/pivot) is 2/3 * s * (3 + s² + tail).
	difference, inverse := m-pivot.at, 1/(m+pivot.at)
	s := mul(difference, inverse)
	sumHigh := math.Float64frombits((math.Float64bits(m)>>33 | 0x20000000 + 0x80000 + uint64(upper)<<18) << 32)
	sumLow := m - (sumHigh - pivot.at)
	sHigh := topHalf(s)
	sLow := inverse * ((difference - mul(sHigh, sumHigh)) - mul(sHigh, sumLow))
	s2 := s * s
	tail := 2.72728123808534006489e-01 + mul(s2, 2.30660745775561754067e-01+mul(s2, 2.06975017800338417784e-01))
	tail = 4.28571428578550184252e-01 + mul(s2, 3.33333329818377432918e-01+mul(s2, tail))
	tail = mul(s2*s2, 5.99999999999994648725e-01+mul(s2, tail)) + mul(sLow, sHigh+s)
	square := mul(sHigh, sHigh)
	seriesHigh := topHalf(3 + square + tail)
	seriesLow := tail - ((seriesHigh - 3) - square)
	product := pairOf(mul(sHigh, seriesHigh), mul(sLow, seriesHigh)+mul(seriesLow, s))

	const factor, factorHigh, factorLow = 2 / (3 * math.Ln2), 9.61796700954437255859e-01, -7.02846165095275826516e-09
	high := mul(factorHigh, product.high)
	low := mul(factorLow, product.high) + mul(product.low, factor) + pivot.log.low
	whole := topHalf(high + low + pivot.log.high + k)
	return pair{whole, low - (((whole - k) - pivot.log.high) - high)}
}

// pairOf returns a+b, where a is the larger.
func pairOf(a, b float64) pair {
	high := topHalf(a + b)
	return pair{high, b - (high - a)}
}

// log2NearOne is log2Pair for an x within 2^-20 of 1.
func log2NearOne(x float64) pair {
	const log2EHigh, log2ELow = 1.44269502162933349609e+00, 1.92596299112661746887e-08
	f := x - 1
	tail := mul(f*f, 0.5-mul(f, 1./3-mul(f, 0.25)))
	return pairOf(mul(log2EHigh, f), mul(f, log2ELow)-mul(tail, math.Log2E))
}

// raise returns 2^(y*log).
func raise(log pair, y float64) float64 {
	yHigh := topHalf(y)
	high, low := mul(yHigh, log.high), mul(y-yHigh, log.high)+mul(y, log.low)
	power := high + low
	if !(math.Abs(power) < 1100) {
		return math.Exp2(y * log.high) // zero or infinite
	}
	k := int64(power + math.Copysign(0.5, power))
	if math.Float64bits(power)<<1>>33 == 0x3fe00000 { // a half, to 21 bits
		k = 0
	}
	const ln2Above, ln2Excess = 6.93147182464599609375e-01, -1.90465429995776804525e-09
	rest := pairOf(high-float64(k), low)
	rHigh, rLow := mul(rest.high, ln2Above), mul(rest.low, math.Ln2)+mul(rest.high, ln2Excess)
	r := rHigh + rLow
	lost := rLow - (r - rHigh)
	c := expSeries(r)
	return timesPowerOfTwo(1-((r*c/(c-2)-(lost+mul(r, lost)))-r), k)
}

// hasShortcut reports whether powers with the exponent y need no logarithm.
func hasShortcut(y float64) bool { return y == 2 || y == 0.5 || math.Abs(y) == 1 }

func pow(x, y float64) float64 {
	size := math.Abs(x)
	switch {
	case y == 2:
		return x * x
	case y == 0.5 && x > 0:
		return math.Sqrt(x)
	case y == -1:
		return 1 / x
	case math.IsNaN(y) || size == 1 && math.IsInf(y, 0): // Java's special cases differ from C's here.
		return math.NaN()
	case !isOrdinary(size) || !isOrdinary(math.Abs(y)) || y == 1 || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	log := log2Pair(size)
	if math.Abs(y) >= 0x1.00001p31 && math.Abs(size-1) < 0x1p-20 {
		log = log2NearOne(size)
	}
	if x < 0 && y/2 != math.Trunc(y/2) {
		return -raise(log, y)
	}
	return raise(log, y)
}

// draft computes a function for the first values with vector instructions, and returns
// how many it has done. It gives NaN where an argument is a special case.
type draft func(results, xs []float64) (done int)

func noDraft(_, _ []float64) int { return 0 }

// complete sets each result to f of its x, which the draft is for.
func (d draft) complete(results, xs []float64, f func(float64) float64) {
	done := d(results, xs)
	for i, x := range xs[:len(results)] {
		if i >= done || math.IsNaN(results[i]) {
			results[i] = f(x)
		}
	}
}

// powers sets each result to x^y.
func powers(results, xs, ys []float64) {
	var done int
	if len(ys) > 0 && !hasShortcut(ys[0]) { // It is mostly the same for all.
		done = powerDraft(results, xs, ys)
	}
	for i, y := range ys[:len(results)] {
		switch {
		case i < done && !math.IsNaN(results[i]):
		case y == 2:
			results[i] = xs[i] * xs[i]
		default:
			results[i] = pow(xs[i], y)
		}
	}
}
