package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The offsets of the fields of package snappy's tables.
const (
	lengthTable   = 0
	advanceTable  = lengthTable + 8*256
	maskTable     = advanceTable + 8*256
	highTable     = maskTable + 4*256
	leastTable    = highTable + 4*256
	patternsTable = leastTable + 4*256
	sizesTable    = patternsTable + 16*64
	lanesTable    = sizesTable + 16
)

const window = 1024

var (
	src, dst          = RSI, RDI // src is at the next tag
	tag, offset, from = RAX, RBX, RCX
	afterNext         = RDX // the tag after next
	tables            = R8
	steps             = R9 // the window's notes, less the window's address
	windowEnd         = R10
	dstBase, dstEnd   = R11, R12
	srcEnd            = R13
)

func byTag(table int, scale uint8) Mem {
	return Mem{Base: tables, Disp: table, Index: tag, Scale: scale}
}

// decodeSnappy takes its input a window at a time. A first pass notes, for every
// byte as if it were a tag, how far on the tag after next lies. The second then
// takes two elements for each load that it has to wait for. Both slices have 128
// more bytes past their lengths.
func decodeSnappy() {
	TEXT("decodeAVX2", 0, "func(dst, src []byte, d, s int, t *byte) (nextD, nextS int)")
	notes := AllocLocal(window)
	Load(Param("dst").Base(), dstBase)
	Load(Param("dst").Len(), dstEnd)
	Load(Param("d"), dst)
	ADDQ(dstBase, dstEnd)
	ADDQ(dstBase, dst)
	Load(Param("src").Base(), tag)
	Load(Param("src").Len(), srcEnd)
	Load(Param("s"), src)
	ADDQ(tag, srcEnd)
	ADDQ(tag, src)
	Load(Param("t"), tables)
	for _, splat := range []struct {
		value U32
		y     VecPhysical
	}{{3, Y8}, {63, Y9}, {0x70, Y13}, {16, Y14}} {
		MOVL(splat.value, EAX)
		VMOVD(EAX, splat.y.AsX())
		VPBROADCASTB(splat.y.AsX(), splat.y)
	}
	VPXOR(Y10, Y10, Y10)
	VBROADCASTI128(Mem{Base: tables, Disp: sizesTable}, Y11)
	VBROADCASTI128(Mem{Base: tables, Disp: lanesTable}, Y12)

	Label("window")
	CMPQ(src, srcEnd)
	JCC(LabelRef("stop"))
	noteWindow(notes)

	Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{U8(64)}})
	Label("pair")
	CMPQ(dst, dstEnd)
	JCC(LabelRef("stop"))
	MOVBLZX(Mem{Base: steps, Index: src, Scale: 1}, EDX)
	ADDQ(src, afterNext)
	element()
	ADDQ(byTag(advanceTable, 8), src)
	element()
	MOVQ(afterNext, src)
	goOn()

	rareElement()
	goOn()

	Label("stop")
	VZEROUPPER()
	SUBQ(dstBase, dst)
	SUBQ(Load(Param("src").Base(), tag), src)
	Store(dst, ReturnIndex(0))
	Store(src, ReturnIndex(1))
	RET()
}

func goOn() {
	CMPQ(src, windowEnd)
	JCS(LabelRef("pair"))
	JMP(LabelRef("window"))
}

// sizes sets y to the size of the element that would start at each byte from an address on.
func sizes(address Mem, y Register) {
	VMOVDQU(address, y)
	VPAND(Y8, y, Y2)
	VPSRLW(U8(2), y, y)
	VPAND(Y9, y, y)
	VPCMPEQB(Y10, Y2, Y3)
	VPAND(Y3, y, y)
	VPSHUFB(Y2, Y11, Y2)
	VPADDB(Y2, y, y)
}

func noteWindow(notes Mem) {
	LEAQ(Mem{Base: src, Disp: window}, windowEnd)
	CMPQ(windowEnd, srcEnd)
	CMOVQHI(srcEnd, windowEnd)
	LEAQ(notes, steps)
	SUBQ(src, steps)
	MOVQ(src, from)
	sizes(Mem{Base: from}, Y0)

	Label("note")
	sizes(Mem{Base: from, Disp: 32}, Y1)
	VPERM2I128(U8(0x21), Y1, Y0, Y4) // the sizes 16 bytes on
	VPADDB(Y12, Y0, Y5)              // where the next tag lies, from the start of the lane
	VPADDB(Y13, Y5, Y6)              // from 16 on the high bit is set, which selects 0
	VPSUBB(Y14, Y5, Y5)              // and here, below 16
	VPSHUFB(Y6, Y0, Y6)
	VPSHUFB(Y5, Y4, Y5)
	VPADDB(Y6, Y0, Y0)
	VPADDB(Y5, Y0, Y0)
	VMOVDQU(Y0, Mem{Base: steps, Index: from, Scale: 1})
	VMOVDQA(Y1, Y0)
	ADDQ(U8(32), from)
	CMPQ(from, windowEnd)
	JCS(LabelRef("note"))
}

// element copies the literal or the earlier output that the tag at src stands for, or jumps to rare.
func element() {
	MOVBLZX(Mem{Base: src}, EAX)
	MOVWLZX(Mem{Base: src, Disp: 1}, EBX)
	ANDL(byTag(maskTable, 4), EBX)
	ADDL(byTag(highTable, 4), EBX)
	MOVQ(dst, from)
	SUBQ(offset, from)
	CMPQ(from, dstBase)
	JLT(LabelRef("stop"))
	CMPL(EBX, byTag(leastTable, 4))
	JCS(LabelRef("rare"))
	LEAQ(Mem{Base: src, Disp: 1}, offset)
	TESTB(U8(3), AL)
	CMOVQEQ(offset, from)
	VMOVDQU(Mem{Base: from}, Y0)
	VMOVDQU(Y0, Mem{Base: dst})
	ADDQ(byTag(lengthTable, 8), dst)
}

// rareElement does an element that one move of 32 bytes cannot.
func rareElement() {
	Label("rare")
	TESTB(U8(3), AL)
	JEQ(LabelRef("long_literal"))
	TESTL(EBX, EBX) // 0 is corrupt, and stands for a 4-byte offset too
	JEQ(LabelRef("stop"))
	CMPL(EBX, U8(16))
	JCS(LabelRef("repeat"))
	for at := 0; at < 64; at += 16 {
		VMOVDQU(Mem{Base: from, Disp: at}, X0)
		VMOVDQU(X0, Mem{Base: dst, Disp: at})
	}
	JMP(LabelRef("advance"))

	Label("repeat")
	SHLL(U8(6), EBX)
	VBROADCASTI128(Mem{Base: from}, Y1)
	pattern := Mem{Base: tables, Disp: patternsTable, Index: offset, Scale: 1}
	VPSHUFB(pattern, Y1, Y0)
	VPSHUFB(pattern.Offset(32), Y1, Y1)
	JMP(LabelRef("store"))

	Label("long_literal")
	CMPL(EAX, U32(60<<2))
	JCC(LabelRef("stop"))
	VMOVDQU(Mem{Base: src, Disp: 1}, Y0)
	VMOVDQU(Mem{Base: src, Disp: 33}, Y1)

	Label("store")
	VMOVDQU(Y0, Mem{Base: dst})
	VMOVDQU(Y1, Mem{Base: dst, Disp: 32})

	Label("advance")
	ADDQ(byTag(lengthTable, 8), dst)
	ADDQ(byTag(advanceTable, 8), src)
}
