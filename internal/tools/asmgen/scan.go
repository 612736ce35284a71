package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// skipMismatches tests 32 places at a time for a part's first, middle and last byte.
func skipMismatches() {
	TEXT("skipMismatches", NOSPLIT, "func(s, part string) int")
	text, last := Load(Param("s").Base(), GP64()), Load(Param("s").Len(), GP64())
	part, size := Load(Param("part").Base(), GP64()), Load(Param("part").Len(), GP64())
	SUBQ(size, last)
	SUBQ(U8(32), last) // the last place at which a block may start

	first, middle, at := GP64(), GP64(), GP64()
	XORQ(first, first)
	MOVQ(size, middle)
	SHRQ(U8(1), middle)
	DECQ(size)
	places := []reg.Register{first, middle, size}
	var wanted []reg.VecVirtual
	for _, place := range places {
		y := YMM()
		VPBROADCASTB(Mem{Base: part, Index: place, Scale: 1}, y)
		ADDQ(text, place)
		wanted = append(wanted, y)
	}
	XORQ(at, at)

	Label("block")
	CMPQ(at, last)
	JGT(LabelRef("done"))
	all, equal, mask := YMM(), YMM(), GP64()
	VPCMPEQB(Mem{Base: first, Index: at, Scale: 1}, wanted[0], all)
	for i := 1; i < len(places); i++ {
		VPCMPEQB(Mem{Base: places[i], Index: at, Scale: 1}, wanted[i], equal)
		VPAND(equal, all, all)
	}
	VPMOVMSKB(all, mask.As32())
	TESTL(mask.As32(), mask.As32())
	JNZ(LabelRef("found"))
	ADDQ(U8(32), at)
	JMP(LabelRef("block"))

	Label("found")
	BSFL(mask.As32(), mask.As32())
	ADDQ(mask, at)

	Label("done")
	VZEROUPPER()
	Store(at, ReturnIndex(0))
	RET()
}
