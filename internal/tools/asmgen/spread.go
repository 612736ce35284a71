package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// spreadBlocks moves values to the rows that are not NULL, eight rows at a time from the end.
func spreadBlocks() {
	TEXT("spreadBlocks", NOSPLIT, "func(values *int32, nulls []bool, valid int, sources *[256][8]uint8) (rows, left int)")
	values, sources := Load(Param("values"), GP64()), Load(Param("sources"), GP64())
	nulls, at, valid := Load(Param("nulls").Base(), GP64()), Load(Param("nulls").Len(), GP64()), Load(Param("valid"), GP64())
	zero := XMM()
	VPXOR(zero, zero, zero)
	JMP(LabelRef("check"))

	Label("block")
	present, mask, order, block := YMM(), GP64(), YMM(), YMM()
	SUBQ(U8(8), at)
	VMOVQ(Mem{Base: nulls, Index: at, Scale: 1}, present.AsX())
	VPCMPEQB(zero, present.AsX(), present.AsX())
	VPMOVMSKB(present.AsX(), mask.As32())
	MOVBLZX(mask.As8(), mask.As32())
	VPMOVSXBD(present.AsX(), present)
	VPMOVZXBD(Mem{Base: sources, Index: mask, Scale: 8}, order)
	POPCNTL(mask.As32(), mask.As32())
	SUBQ(mask, valid)
	VPERMD(Mem{Base: values, Index: valid, Scale: 4}, order, block)
	VPAND(present, block, block)
	VMOVDQU(block, Mem{Base: values, Index: at, Scale: 4})

	Label("check")
	CMPQ(at, U8(8))
	JGE(LabelRef("block"))
	VZEROUPPER()
	Store(at, ReturnIndex(0))
	Store(valid, ReturnIndex(1))
	RET()
}
