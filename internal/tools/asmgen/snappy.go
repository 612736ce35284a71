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
	shortTable    = leastTable + 4*256
	wordTable     = shortTable + 4*256
	restTable     = wordTable + 4*256
	bytesTable    = restTable + 4*256
	patternsTable = bytesTable + 8*256
	sizesTable    = patternsTable + 16*64
	lanesTable    = sizesTable + 16
	runTables     = lanesTable + 16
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
	reach             = R14 // how many offsets from 8 on are sure to lie within the output
	word              = R15
)

func byTag(table int, scale uint8) Mem {
	return Mem{Base: tables, Disp: table, Index: tag, Scale: scale}
}

// decodeSnappy writes a kernel for each kind of data. All take their input a window at a time. A first pass notes,
// for every byte as if it were a tag, how far on the tag after next lies. The second then takes two elements for each
// load that it has to wait for. Both slices have 128 more bytes past their lengths.
func decodeSnappy() {
	kernel("decodeShort", false, func() { pairs(X0, shortTable) })
	kernel("decodeLong", false, func() { pairs(Y0, leastTable) })
	kernel("decodeWords", false, func() { words(false) })
	kernel("decodeRuns", true, func() { words(true) })
}

func kernel(name string, withRuns bool, loop func()) {
	TEXT(name, 0, "func(dst, src []byte, d, s int, t *byte) (nextD, nextS int)")
	notes := AllocLocal(2 * window)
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
	noteWindow(notes, withRuns)

	loop()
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

// startPair begins the loop that goOn returns to.
func startPair() {
	Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{U8(64)}})
	Label("pair")
	CMPQ(dst, dstEnd)
	JCC(LabelRef("stop"))
	MOVBLZX(Mem{Base: steps, Index: src, Scale: 1}, EDX)
}

// pairs takes any two elements at a time, each with one move of a register.
func pairs(move VecPhysical, least int) {
	startPair()
	ADDQ(src, afterNext)
	element(move, least)
	ADDQ(byTag(advanceTable, 8), src)
	element(move, least)
	MOVQ(afterNext, src)
	goOn()
}

// words takes a literal and a copy that are eight bytes together, and stores them as one word. So a later load of that
// word is served from the store, where it would wait for two to reach the cache. Any other element is taken alone.
func words(withRuns bool) {
	const farthest = 1 << 16
	MOVQ(dst, reach)
	SUBQ(dstBase, reach)
	MOVL(U32(farthest), EAX)
	CMPQ(reach, tag)
	CMOVQHI(tag, reach)
	MOVL(U32(0), EAX)
	SUBQ(U8(8), reach)
	CMOVQCS(tag, reach)

	startPair()
	MOVBLZX(Mem{Base: src}, EAX)
	MOVL(EAX, ECX)
	SHRL(U8(2), ECX)
	MOVWLZX(Mem{Base: src, Index: from, Scale: 1, Disp: 3}, EBX)
	MOVBLZX(Mem{Base: src, Index: from, Scale: 1, Disp: 2}, ECX)
	ANDL(Mem{Base: tables, Disp: maskTable, Index: from, Scale: 4}, EBX)
	ADDL(Mem{Base: tables, Disp: restTable, Index: from, Scale: 4}, EBX)
	ADDL(byTag(wordTable, 4), EBX)
	CMPQ(offset, reach)
	JCC(LabelRef("alone"))
	NEGQ(offset)
	MOVQ(Mem{Base: dst, Index: offset, Scale: 1, Disp: -8}, word)
	MOVQ(Mem{Base: src, Disp: 1}, from)
	XORQ(word, from)
	ANDQ(byTag(bytesTable, 8), from)
	XORQ(from, word)
	MOVQ(word, Mem{Base: dst})
	ADDQ(U8(8), dst)
	if withRuns {
		run()
	}
	ADDQ(afterNext, src)
	goOn()

	Label("alone")
	element(Y0, leastTable)
	ADDQ(byTag(advanceTable, 8), src)
	goOn()
}

// run repeats the word as often as the notes say, which may be not at all, with no branch.
func run() {
	VMOVQ(word, X0)
	VPBROADCASTQ(X0, Y0)
	VMOVDQU(Y0, Mem{Base: dst})
	VMOVDQU(Y0, Mem{Base: dst, Disp: 32})
	MOVBLZX(Mem{Base: steps, Index: src, Scale: 1, Disp: window}, EAX)
	ADDQ(tag, dst)
}

// noteRuns adds to the steps in Y0 the element after next, where that is a copy from eight bytes back. The length
// of such a copy goes into the second half of the notes.
func noteRuns() {
	VPADDB(Y12, Y0, Y5)
	VPADDB(Y13, Y5, Y6)
	VPSUBB(Y14, Y5, Y5)
	third, low, high, kind := Y2, Y3, Y4, Y5 // the element's tag, the two bytes after it, and its kind
	for at, y := range []VecPhysical{third, low, high} {
		VMOVDQU(Mem{Base: from, Disp: at}, y)
		VMOVDQU(Mem{Base: from, Disp: at + 16}, Y7)
		VPSHUFB(Y6, y, y)
		VPSHUFB(Y5, Y7, Y7)
		VPOR(Y7, y, y)
	}
	VPAND(Y8, third, kind)
	byKind := func(table int) Register {
		VBROADCASTI128(Mem{Base: tables, Disp: runTables + 16*table}, Y7)
		VPSHUFB(kind, Y7, Y7)
		return Y7
	}
	isRun := low
	VPXOR(byKind(0), low, isRun)
	VPAND(byKind(1), high, high)
	VPOR(high, isRun, isRun)
	VPAND(byKind(2), third, high)
	VPOR(high, isRun, isRun)
	VPCMPEQB(Y10, isRun, isRun)
	VPAND(byKind(3), isRun, high)
	VPADDB(high, Y0, Y0)
	VPSRLW(U8(2), third, third)
	VPAND(Y9, third, third)
	VPADDB(byKind(4), third, third)
	VPAND(isRun, third, third)
	VMOVDQU(third, Mem{Base: steps, Index: from, Scale: 1, Disp: window})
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

func noteWindow(notes Mem, withRuns bool) {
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
	if withRuns {
		noteRuns()
	}
	VMOVDQU(Y0, Mem{Base: steps, Index: from, Scale: 1})
	VMOVDQA(Y1, Y0)
	ADDQ(U8(32), from)
	CMPQ(from, windowEnd)
	JCS(LabelRef("note"))
}

// element copies the literal or the earlier output that the tag at src stands for, or jumps to rare.
func element(move VecPhysical, least int) {
	MOVBLZX(Mem{Base: src}, EAX)
	MOVWLZX(Mem{Base: src, Disp: 1}, EBX)
	ANDL(byTag(maskTable, 4), EBX)
	ADDL(byTag(highTable, 4), EBX)
	MOVQ(dst, from)
	SUBQ(offset, from)
	CMPQ(from, dstBase)
	JLT(LabelRef("stop"))
	CMPL(EBX, byTag(least, 4))
	JCS(LabelRef("rare"))
	LEAQ(Mem{Base: src, Disp: 1}, offset)
	TESTB(U8(3), AL)
	CMOVQEQ(offset, from)
	VMOVDQU(Mem{Base: from}, move)
	VMOVDQU(move, Mem{Base: dst})
	ADDQ(byTag(lengthTable, 8), dst)
}

// rareElement does an element that one move cannot.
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
