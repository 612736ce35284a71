package numeric

import "math"

// Java's Math leaves these two to StrictMath, so they follow fdlibm's algorithms, as the functions of power.go do.

// halfPiLow is what π/2 has beyond its nearest double.
const halfPiLow = 6.12323399573676603587e-17

// arcsineTail returns the r for which asin(s) is s + s*r, given s², which is at most 1/4.
func arcsineTail(s2 float64) float64 {
	above := -4.00555345006794114027e-02 + mul(s2, 7.91534994289814532176e-04+mul(s2, 3.47933107596021167570e-05))
	above = 1.66666666666666657415e-01 + mul(s2, -3.25565818622400915405e-01+mul(s2, 2.01212532134862925881e-01+mul(s2, above)))
	below := 2.02094576023350569471e+00 + mul(s2, -6.88283971605453293030e-01+mul(s2, 7.70381505559019352791e-02))
	return s2 * above / (1 + mul(s2, -2.40339491173441421878e+00+mul(s2, below)))
}

// halfAngle returns the sine s of half the angle with a cosine, the arcsineTail of s, and the exact sine as a pair.
func halfAngle(cosine float64) (s, tail float64, exact pair) {
	s2 := mul(1-cosine, 0.5)
	s = math.Sqrt(s2)
	high := topHalf(s)
	return s, arcsineTail(s2), pair{high, (s2 - mul(high, high)) / (s + high)}
}

func asin(x float64) float64 {
	size := math.Abs(x)
	if size < 0.5 {
		return x + mul(x, arcsineTail(x*x))
	}
	s, tail, exact := halfAngle(size)
	if size >= 0x1.f3333p-1 { // about 0.975
		return math.Copysign(math.Pi/2-(mul(2, s+mul(s, tail))-halfPiLow), x)
	}
	rest := mul(2*s, tail) - (halfPiLow - mul(2, exact.low))
	return math.Copysign(math.Pi/4-(rest-(math.Pi/4-mul(2, exact.high))), x)
}

func acos(x float64) float64 {
	size := math.Abs(x)
	switch {
	case size < 0.5:
		return math.Pi/2 - (x - (halfPiLow - mul(x, arcsineTail(x*x))))
	case x == 1:
		return 0
	}
	s, tail, exact := halfAngle(size)
	if x < 0 {
		return math.Pi - mul(2, s+(mul(tail, s)-halfPiLow))
	}
	return 2 * (exact.high + (mul(tail, s) + exact.low))
}
