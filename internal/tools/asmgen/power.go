package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The kernels here take the steps of internal/builtin/numeric/power.go, in its order and under its names, on four
// doubles at a time. They give NaN for any argument that is a special case there.

// lanes is four doubles, or four integers.
type lanes = reg.VecVirtual

var laneConstants = map[uint64]Mem{}

// integers returns an integer in every lane.
func integers(n uint64) lanes {
	at, known := laneConstants[n]
	if !known {
		at = ConstData(fmt.Sprintf("x%016x", n), U64(n))
		laneConstants[n] = at
	}
	v := YMM()
	VBROADCASTSD(at, v)
	return v
}

func doubles(f float64) lanes { return integers(math.Float64bits(f)) }

// laneOp returns a function for an instruction, whose operands the assembler takes in reverse.
func laneOp(instruction func(b, a, result Op)) func(a, b lanes) lanes {
	return func(a, b lanes) lanes {
		result := YMM()
		instruction(b, a, result)
		return result
	}
}

func variadic(instruction func(...Op)) func(a, b lanes) lanes {
	return laneOp(func(b, a, result Op) { instruction(b, a, result) })
}

func comparing(predicate uint8) func(a, b lanes) lanes {
	return laneOp(func(b, a, result Op) { VCMPPD(U8(predicate), b, a, result) })
}

var (
	plus, minus, times, over = variadic(VADDPD), variadic(VSUBPD), variadic(VMULPD), variadic(VDIVPD)
	bitAnd, bitOr, notAnd    = variadic(VANDPD), variadic(VORPD), variadic(VANDNPD)
	wordSum, wordDifference  = variadic(VPADDQ), variadic(VPSUBQ)
	wordsEqual, wordAbove    = variadic(VPCMPEQQ), variadic(VPCMPGTQ)
	equalTo, notBelow        = comparing(0x00), comparing(0x15)
)

func shifted(v lanes, left int) lanes {
	result := YMM()
	if left > 0 {
		VPSLLQ(U8(left), v, result)
	} else {
		VPSRLQ(U8(-left), v, result)
	}
	return result
}

func magnitude(x lanes) lanes { return bitAnd(x, integers(math.MaxInt64)) }
func topHalf(x lanes) lanes   { return bitAnd(x, integers(math.MaxUint32<<32)) }

// series returns c[0] + x*(c[1] + x*(...)).
func series(x lanes, c ...float64) lanes {
	if len(c) == 1 {
		return doubles(c[0])
	}
	rest := times(x, series(x, c[1:]...))
	return plus(rest, doubles(c[0]))
}

// wholeBase is a double whose last bits, when a small whole number is added, are that number.
const wholeBase = 0x1.8p52

// apart is a positive normal double, taken apart. Special marks the lanes that held anything else.
type apart struct{ biased, fraction, top, special lanes }

func takeApart(x lanes) (a apart) {
	a.biased, a.fraction = shifted(x, -52), bitAnd(x, integers(1<<52-1))
	a.top = shifted(a.fraction, -32)
	a.special = bitOr(wordAbove(integers(1), a.biased), wordAbove(a.biased, integers(2046)))
	return a
}

// split returns k and m for which the double is 2^k * m, where m is from 1 to 2, or half that in the lanes where halve is 1.
func (a apart) split(halve lanes) (k, m lanes) {
	k = minus(wordSum(wordSum(a.biased, halve), doubles(wholeBase)), doubles(wholeBase+1023))
	return k, bitOr(shifted(wordDifference(integers(1023), halve), 52), a.fraction)
}

// nearestWhole rounds half away from zero, but gives 0 where the first 32 bits of the magnitude of edge are those given.
func nearestWhole(x, edge lanes, top uint64) lanes {
	k := YMM()
	VROUNDPD(U8(0x0b), plus(x, bitOr(bitAnd(x, integers(1<<63)), doubles(0.5))), k)
	return plus(notAnd(wordsEqual(shifted(magnitude(edge), -32), integers(top)), k), doubles(0))
}

func timesPowerOfTwo(x, k lanes) lanes { return wordSum(x, shifted(plus(k, doubles(wholeBase)), 52)) }

const (
	ln2High = 6.93147180369123816490e-01
	ln2Low  = 1.90821492927058770002e-10
)

func ln(x lanes) lanes {
	a := takeApart(x)
	k, m := a.split(shifted(wordSum(a.top, integers(0x95f64)), -20))
	special := bitOr(a.special, wordAbove(integers(3), bitAnd(wordSum(a.top, integers(2)), integers(0xfffff))))
	nearEnd := bitAnd(wordAbove(a.top, integers(0x6147a-1)), wordAbove(integers(0x6b851+1), a.top))
	f := minus(m, doubles(1))
	s := over(f, plus(f, doubles(2)))
	s2 := times(s, s)
	s4 := times(s2, s2)
	even := times(s4, series(s4, 3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01))
	odd := series(s4, 6.666666666666735130e-01, 2.857142874366239149e-01, 1.818357216161805012e-01, 1.479819860511658591e-01)
	tail, low := plus(times(s2, odd), even), times(k, doubles(ln2Low))
	halfSquare := times(times(f, doubles(0.5)), f)
	atEnd := minus(halfSquare, plus(times(s, plus(halfSquare, tail)), low))
	within := minus(times(s, minus(f, tail)), low)
	VBLENDVPD(nearEnd, atEnd, within, within)
	return bitOr(minus(times(k, doubles(ln2High)), minus(within, f)), special)
}

func log10(x lanes) lanes {
	a := takeApart(x)
	k, m := a.split(shifted(wordAbove(integers(1023), a.biased), -63))
	rest := times(ln(bitOr(m, a.special)), doubles(math.Log10E))
	return plus(plus(times(k, doubles(3.69423907715893078616e-13)), rest), times(k, doubles(3.01029995663611771306e-01)))
}

func expSeries(r lanes) lanes {
	r2 := times(r, r)
	return minus(r, times(r2, series(r2, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
		6.61375632143793436117e-05, -1.65339022054652515390e-06, 4.13813679705723846039e-08)))
}

func exp(x lanes) lanes {
	special := bitOr(notBelow(magnitude(x), doubles(690)), notBelow(doubles(0x1p-28), magnitude(x)))
	k := nearestWhole(times(x, doubles(math.Log2E)), x, 0x3fd62e42)
	high, low := minus(x, times(k, doubles(ln2High))), times(k, doubles(ln2Low))
	r := minus(high, low)
	c := expSeries(r)
	rest := minus(minus(low, over(times(r, c), minus(doubles(2), c))), high)
	return bitOr(timesPowerOfTwo(minus(doubles(1), rest), k), special)
}

func pairOf(a, b lanes) (high, low lanes) {
	high = topHalf(plus(a, b))
	return high, minus(b, minus(high, a))
}

func log2Pair(x lanes) (high, low lanes) {
	a := takeApart(x)
	halve := shifted(wordSum(a.top, integers(1<<20-0xbb67a)), -20)
	upper := wordDifference(shifted(wordSum(a.top, integers(1<<20-0x3988f)), -20), halve)
	k, m := a.split(halve)
	k = bitOr(k, a.special)
	pivot := bitOr(shifted(upper, 51), doubles(1))

	difference, inverse := minus(m, pivot), over(doubles(1), plus(m, pivot))
	s := times(difference, inverse)
	sumHigh := shifted(wordSum(wordSum(bitOr(shifted(m, -33), integers(0x20000000)), integers(0x80000)), shifted(upper, 18)), 32)
	sumLow := minus(m, minus(sumHigh, pivot))
	sHigh := topHalf(s)
	sLow := times(inverse, minus(minus(difference, times(sHigh, sumHigh)), times(sHigh, sumLow)))
	s2 := times(s, s)
	tail := series(s2, 5.99999999999994648725e-01, 4.28571428578550184252e-01, 3.33333329818377432918e-01,
		2.72728123808534006489e-01, 2.30660745775561754067e-01, 2.06975017800338417784e-01)
	tail = plus(times(times(s2, s2), tail), times(sLow, plus(sHigh, s)))
	square := times(sHigh, sHigh)
	seriesHigh := topHalf(plus(plus(square, doubles(3)), tail))
	seriesLow := minus(tail, minus(minus(seriesHigh, doubles(3)), square))
	productHigh, productLow := pairOf(times(sHigh, seriesHigh), plus(times(sLow, seriesHigh), times(seriesLow, s)))

	isUpper := wordsEqual(upper, integers(1))
	pivotHigh, pivotLow := bitAnd(isUpper, doubles(5.84962487220764160156e-01)), bitAnd(isUpper, doubles(1.35003920212974897128e-08))
	high = times(productHigh, doubles(9.61796700954437255859e-01))
	low = plus(times(productHigh, doubles(-7.02846165095275826516e-09)), times(productLow, doubles(2/(3*math.Ln2))))
	low = plus(low, pivotLow)
	whole := topHalf(plus(plus(plus(high, low), pivotHigh), k))
	return whole, minus(low, minus(minus(minus(whole, k), pivotHigh), high))
}

func raise(logHigh, logLow, y lanes) lanes {
	shortcut := bitOr(bitOr(equalTo(y, doubles(2)), equalTo(y, doubles(0.5))), equalTo(magnitude(y), doubles(1)))
	yHigh := topHalf(y)
	high, low := times(yHigh, logHigh), plus(times(minus(y, yHigh), logHigh), times(y, logLow))
	power := plus(high, low)
	special := bitOr(shortcut, bitOr(notBelow(magnitude(y), doubles(0x1p31)), notBelow(magnitude(power), doubles(999))))
	k := nearestWhole(power, power, 0x3fe00000)
	restHigh, restLow := pairOf(minus(high, k), low)
	rHigh := times(restHigh, doubles(6.93147182464599609375e-01))
	rLow := plus(times(restLow, doubles(math.Ln2)), times(restHigh, doubles(-1.90465429995776804525e-09)))
	r := plus(rHigh, rLow)
	lost := minus(rLow, minus(r, rHigh))
	c := expSeries(r)
	rest := minus(minus(over(times(r, c), minus(c, doubles(2))), plus(lost, times(r, lost))), r)
	return bitOr(timesPowerOfTwo(minus(doubles(1), rest), k), special)
}

// overLanes writes a function that runs body on each four doubles of slices whose length is a positive multiple of four.
func overLanes(name string, results, arguments []string, body func(args []lanes) []lanes) {
	all := slices.Concat(results, arguments)
	TEXT(name, NOSPLIT, "func("+strings.Join(all, ", ")+" []float64)")
	at, length, places := GP64(), Load(Param(results[0]).Len(), GP64()), map[string]Mem{}
	for _, slice := range all {
		places[slice] = Mem{Base: Load(Param(slice).Base(), GP64()), Index: at, Scale: 8}
	}
	XORQ(at, at)
	Label("block")
	var args []lanes
	for k, slice := range arguments {
		args = append(args, YMM())
		VMOVUPD(places[slice], args[k])
	}
	for k, result := range body(args) {
		VMOVUPD(result, places[results[k]])
	}
	ADDQ(U8(4), at)
	CMPQ(at, length)
	JLT(LabelRef("block"))
	VZEROUPPER()
	RET()
}

func powerBlocks() {
	results, xs := []string{"results"}, []string{"xs"}
	overLanes("lnBlocks", results, xs, func(args []lanes) []lanes { return []lanes{ln(args[0])} })
	overLanes("log10Blocks", results, xs, func(args []lanes) []lanes { return []lanes{log10(args[0])} })
	overLanes("expBlocks", results, xs, func(args []lanes) []lanes { return []lanes{exp(args[0])} })
	overLanes("log2PairBlocks", []string{"highs", "lows"}, xs, func(args []lanes) []lanes {
		high, low := log2Pair(args[0])
		return []lanes{high, low}
	})
	overLanes("raiseBlocks", results, []string{"highs", "lows", "ys"}, func(args []lanes) []lanes {
		return []lanes{raise(args[0], args[1], args[2])}
	})
}
