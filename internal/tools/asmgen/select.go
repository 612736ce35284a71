package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// selections writes the kernels that test eight rows at a time, and list those that pass.
func selections() {
	for _, wide := range []bool{false, true} {
		selectIntegers(wide, false)
		selectIntegers(wide, true)
	}
	selectFlags()
}

// selectIntegers tests that value-lo, unsigned, is at most span and, with a bitmap, that this bit is set.
func selectIntegers(wide, bitmap bool) {
	element, name, params := map[bool]string{false: "32", true: "64"}[wide], "selectRange", ""
	if bitmap {
		name, params = "selectMembers", "words *uint64, "
	}
	TEXT(name+element, NOSPLIT, "func(values []int"+element+", lo, span int64, "+params+"out *int32, places *[256][8]uint8) int")
	values, count := Load(Param("values").Base(), GP64()), Load(Param("values").Len(), GP64())
	// AVX2 compares only signed numbers, so both sides have their sign flipped.
	size, sign := uint8(4), GP64()
	if MOVQ(U64(1<<31), sign); wide {
		size = 8
		SHLQ(U8(32), sign)
	}
	flipped := func(param string) reg.VecVirtual {
		x := Load(Param(param), GP64())
		XORQ(sign, x)
		return broadcast(x, wide)
	}
	lo, span, signs := flipped("lo"), flipped("span"), broadcast(sign, wide)
	var words reg.Register
	if bitmap {
		words = Load(Param("words"), GP64())
	}
	listRows(count, func(at reg.Register, mask reg.GPVirtual) {
		offsets, outside := YMM(), YMM()
		VMOVDQU(Mem{Base: values, Index: at, Scale: size}, offsets)
		if wide {
			high, highOutside := YMM(), YMM()
			VMOVDQU(Mem{Base: values, Index: at, Scale: size, Disp: 32}, high)
			VPSUBQ(lo, offsets, offsets)
			VPSUBQ(lo, high, high)
			VPCMPGTQ(span, offsets, outside)
			VPCMPGTQ(span, high, highOutside)
			narrow(outside, highOutside)
			if bitmap {
				narrow(offsets, high)
			}
		} else {
			VPSUBD(lo, offsets, offsets)
			VPCMPGTD(span, offsets, outside)
			if bitmap {
				VPXOR(signs, offsets, offsets)
			}
		}
		if !bitmap {
			VMOVMSKPS(outside, mask.As32())
			XORL(U32(0xff), mask.As32())
			return
		}
		ones, index, found := YMM(), YMM(), YMM()
		VPCMPEQD(ones, ones, ones)
		VPXOR(ones, outside, outside) // now the lanes to load
		VPSRLD(U8(5), offsets, index)
		VPXOR(found, found, found)
		VPGATHERDD(outside, Mem{Base: words, Index: index, Scale: 4}, found)
		VPOR(index, index, index) // The gather's index must not share a register with its result.
		VPSRLD(U8(27), ones, ones)
		VPANDN(ones, offsets, offsets) // 31 less the bit's place, which moves it to the sign
		VPSLLVD(offsets, found, found)
		VMOVMSKPS(found, mask.As32())
	})
}

func selectFlags() {
	TEXT("selectFlags", NOSPLIT, "func(flags []bool, want int64, out *int32, places *[256][8]uint8) int")
	flags, count := Load(Param("flags").Base(), GP64()), Load(Param("flags").Len(), GP64())
	want := XMM()
	VMOVQ(Load(Param("want"), GP64()), want)
	VPBROADCASTB(want, want)
	listRows(count, func(at reg.Register, mask reg.GPVirtual) {
		x := XMM()
		VMOVQ(Mem{Base: flags, Index: at, Scale: 1}, x)
		VPCMPEQB(want, x, x)
		VPMOVMSKB(x, mask.As32())
		MOVBLZX(mask.As8(), mask.As32())
	})
}

func broadcast(x reg.Register, wide bool) reg.VecVirtual {
	y := YMM()
	if VMOVQ(x, y.AsX()); wide {
		VPBROADCASTQ(y.AsX(), y)
	} else {
		VPBROADCASTD(y.AsX(), y)
	}
	return y
}

// narrow puts the low halves of the words of low and then of high in low.
func narrow(low, high reg.VecVirtual) {
	VSHUFPS(U8(0b10_00_10_00), high, low, low)
	VPERMQ(U8(0b11_01_10_00), low, low)
}

// listRows is the loop and the end of a kernel. Test sets a bit of mask for each of the eight rows from at that passes.
func listRows(count reg.Register, test func(at reg.Register, mask reg.GPVirtual)) {
	out, places := Load(Param("out"), GP64()), Load(Param("places"), GP64())
	at, n, mask, first := GP64(), GP64(), GP64(), YMM()
	MOVQ(U32(8), n)
	eight := broadcast(n, false)
	XORQ(at, at)
	XORQ(n, n)
	VPXOR(first, first, first)
	JMP(LabelRef("check"))

	Label("block")
	test(at, mask)
	rows := YMM()
	VPMOVZXBD(Mem{Base: places, Index: mask, Scale: 8}, rows)
	VPADDD(first, rows, rows)
	VMOVDQU(rows, Mem{Base: out, Index: n, Scale: 4})
	POPCNTL(mask.As32(), mask.As32())
	ADDQ(mask, n)
	VPADDD(eight, first, first)
	ADDQ(U8(8), at)

	Label("check")
	CMPQ(at, count)
	JLT(LabelRef("block"))
	VZEROUPPER()
	Store(n, ReturnIndex(0))
	RET()
}
