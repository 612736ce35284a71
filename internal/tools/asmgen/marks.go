package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// markBlocks lists the places of two bytes, 64 bytes at a time. It writes several places at a time
// whether or not there are as many, since a branch for each would be mispredicted.
func markBlocks() {
	TEXT("markBlocks", NOSPLIT, "func(places []uint32, text []byte, from int, a, b byte) int")
	first, out := Load(Param("places").Base(), GP64()), GP64()
	text, end := Load(Param("text").Base(), GP64()), Load(Param("text").Len(), GP64())
	at := Load(Param("from"), GP64())
	MOVQ(first, out)
	var wanted []reg.VecVirtual
	for _, name := range []string{"a", "b"} {
		y := YMM()
		VMOVD(Load(Param(name), GP32()), y.AsX())
		VPBROADCASTB(y.AsX(), y)
		wanted = append(wanted, y)
	}

	Label("block")
	CMPQ(at, end)
	JGE(LabelRef("done"))
	mask, high := GP64(), GP64()
	for half, bits := range []reg.GPVirtual{mask, high} {
		bytes, equal := YMM(), YMM()
		VMOVDQU(Mem{Base: text, Index: at, Scale: 1, Disp: 32 * half}, bytes)
		VPCMPEQB(bytes, wanted[0], equal)
		VPCMPEQB(bytes, wanted[1], bytes)
		VPOR(bytes, equal, equal)
		VPMOVMSKB(equal, bits.As32())
	}
	SHLQ(U8(32), high)
	ORQ(high, mask)
	next := GP64()
	POPCNTQ(mask, next)
	LEAQ(Mem{Base: out, Index: next, Scale: 4}, next)

	list := func(n int) {
		for i := range n {
			place := GP64()
			TZCNTQ(mask, place)
			ADDQ(at, place)
			MOVL(place.As32(), Mem{Base: out, Disp: 4 * i})
			BLSRQ(mask, mask)
		}
		ADDQ(U8(4*n), out)
		TESTQ(mask, mask)
	}
	list(3) // Line ends are as sparse as that, and separators seldom are.
	JZ(LabelRef("listed"))
	Label("more")
	list(9)
	JNZ(LabelRef("more"))

	Label("listed")
	MOVQ(next, out)
	ADDQ(U8(64), at)
	JMP(LabelRef("block"))

	Label("done")
	VZEROUPPER()
	SUBQ(first, out)
	SHRQ(U8(2), out)
	Store(out, ReturnIndex(0))
	RET()
}
