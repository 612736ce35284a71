package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/vector"
)

// A level takes a byte, which maxDepth allows, and the functions here work on eight of them at a time.

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// appendLevels adds the next n values to dst. None may be above most.
func (h *hybrid) appendLevels(dst []uint8, n int, most int32) ([]uint8, error) {
	first, end := len(dst), len(dst)+n
	dst = slices.Grow(dst, n+8)[:end+8] // The last word that is written may pass the end.
	if most == 0 {
		clear(dst[first:])
		return dst[:end], nil
	}
	for at := first; at < end; {
		if h.left == 0 {
			at += h.takeShortRuns(dst[at:], uint8(most))
		}
		k, err := h.step(end - at)
		if err != nil {
			return nil, err
		}
		switch {
		case h.packed != nil:
			unpackLevels(dst[at:at+k+7], h.packed, uint(h.at)*h.width, h.width)
			if most+1 < 1<<h.width && countBelow(dst[at:at+k], most+1) != k {
				return nil, errLevel
			}
		case h.value > most:
			return nil, errLevel
		default:
			for i, word := at, uint64(uint8(h.value))*lowBits; i < at+k; i += 8 {
				binary.LittleEndian.PutUint64(dst[i:], word)
			}
		}
		h.advance(k)
		at += k
	}
	return dst[:end], nil
}

// takeShortRuns reads repeated runs of up to eight levels, of which some writers make one or two for each list.
// It stops over eight bytes before the end of dst, and returns how many levels it has written.
func (h *hybrid) takeShortRuns(dst []uint8, most uint8) (n int) {
	data := h.data
	for ; len(data) >= 2 && data[0]&1 == 0 && data[0] <= 2*8 && data[1] <= most && n+16 < len(dst); data = data[2:] {
		binary.LittleEndian.PutUint64(dst[n:], uint64(data[1])*lowBits)
		n += int(data[0] / 2)
	}
	h.data = data
	return n
}

// unpackLevels fills the whole words of dst with the values that start at a bit of src, which has padding.
func unpackLevels(dst, src []byte, bit, width uint) {
	four, two, one := uint64(1)<<(4*width)-1, uint64(1)<<(2*width)-1, uint64(1)<<width-1
	two, one = two*0x0000000100000001, one*0x0001000100010001
	src = src[bit/8 : cap(src)]
	for shift := bit % 8; len(dst) >= 8; dst, src = dst[8:], src[width:] {
		x := binary.LittleEndian.Uint64(src) >> shift
		x = x&four | x>>(4*width&63)&four<<32
		x = x&two | x>>(2*width&63)&two<<16
		binary.LittleEndian.PutUint64(dst, x&one|x>>(width&63)&one<<8)
	}
}

// lessBytes returns a 1 in each byte in which x is less than y.
func lessBytes(x, y uint64) uint64 {
	lowAtLeast := (x | highBits) - y&^highBits
	return ^(x&^y | ^(x^y)&lowAtLeast) >> 7 & lowBits
}

// countBelow returns how many levels are less than a limit.
func countBelow(levels []uint8, limit int32) (n int) {
	if limit == 0 {
		return 0
	}
	for limits := uint64(limit) * lowBits; len(levels) >= 8; levels = levels[8:] {
		n += bits.OnesCount64(lessBytes(binary.LittleEndian.Uint64(levels), limits))
	}
	for _, level := range levels {
		n += count(int32(level) < limit)
	}
	return n
}

// markBelow is countBelow that also sets a flag for each level.
func markBelow(flags []bool, levels []uint8, limit int32) (n int) {
	dst := unsafe.Slice((*uint8)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))[:len(levels)]
	for limits := uint64(limit) * lowBits; len(levels) >= 8; levels, dst = levels[8:], dst[8:] {
		less := lessBytes(binary.LittleEndian.Uint64(levels), limits)
		binary.LittleEndian.PutUint64(dst, less)
		n += bits.OnesCount64(less)
	}
	for i, level := range levels {
		dst[i] = uint8(count(int32(level) < limit))
		n += int(dst[i])
	}
	return n
}

// count is 1 for true. It compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// findRows returns, in the memory of nulls, whether each row of a part with no list below it is NULL, and how many
// are not. An entry is a row from the definition level slot on, and has a value from def on.
func findRows(nulls []bool, defs []uint8, slot, def int32) (_ []bool, valid int) {
	nulls = vector.Resize(nulls, len(defs)+1)
	rows := len(defs) - countBelow(defs, slot)
	if rows == len(defs) {
		return nulls[:rows], rows - markBelow(nulls, defs, def)
	}
	if valid = len(defs) - countBelow(defs, def); valid == rows {
		clear(nulls[:rows])
		return nulls[:rows], valid
	}
	row := 0
	for _, level := range defs {
		nulls[row] = int32(level) < def
		row += count(int32(level) >= slot)
	}
	return nulls[:rows], valid
}

// findLists finds the rows of a part that has a list at or below it. It sets whether each is NULL and, if the part is
// the list, where its elements start and the last one's end. Both slices must be longer than the levels. It is not ok
// if an entry would go on with a list that has no elements.
func findLists(nulls []bool, starts []uint32, reps, defs []uint8, own levels) (rows, elements int, ok bool) {
	ownRep, ownSlot, ownDef := uint8(own.rep), uint8(own.slot), uint8(own.def)
	reps, starts = reps[:len(defs)], starts[:len(nulls)]
	hadElement, damaged := 0, 0
	for i, def := range defs {
		// Every entry is written as a row, and the next one takes its place unless it is one.
		nulls[rows], starts[rows] = def < ownDef, uint32(elements)
		isFirst, hasElement := count(reps[i] <= ownRep), count(def > ownDef)
		damaged |= 1 &^ (isFirst | hadElement&hasElement)
		rows += isFirst & count(def >= ownSlot)
		elements += hasElement & count(reps[i] <= ownRep+1)
		hadElement = hasElement
	}
	starts[rows] = uint32(elements)
	return rows, elements, damaged == 0
}

// findOuterLists is findLists for the usual case: one list, with none above or below it.
func findOuterLists(nulls []bool, starts []uint32, reps, defs []uint8, own levels) (rows, elements int, ok bool) {
	def := uint8(own.def)
	reps = reps[:len(defs)]
	for i, level := range defs {
		starts[rows] = uint32(elements)
		rows += 1 - int(reps[i])
		elements += count(level > def)
	}
	starts[rows] = uint32(elements)
	if clear(nulls[:rows]); countBelow(defs, int32(def)) > 0 {
		row := 0
		for i, level := range defs {
			nulls[row] = level < def
			row += 1 - int(reps[i])
		}
	}
	// Only an entry with an element goes on with a list, and only after another such.
	var damaged uint64
	limits, i := uint64(def+1)*lowBits, 1
	for ; i+8 <= len(defs); i += 8 {
		lacking := lessBytes(binary.LittleEndian.Uint64(defs[i:]), limits) | lessBytes(binary.LittleEndian.Uint64(defs[i-1:]), limits)
		damaged |= lacking & binary.LittleEndian.Uint64(reps[i:])
	}
	for ; i < len(defs); i++ {
		damaged |= uint64(reps[i]) & uint64(count(min(defs[i], defs[i-1]) <= def))
	}
	return rows, elements, damaged == 0 && (len(reps) == 0 || reps[0] == 0)
}

// recordEntries returns how many entries make up the rest of a record and at most n more, and how many records start in them.
func recordEntries(reps []uint8, n int) (entries, records int) {
	for ; entries+8 <= len(reps); entries += 8 {
		starts := bits.OnesCount64(lessBytes(binary.LittleEndian.Uint64(reps[entries:]), lowBits))
		if records+starts > n {
			break
		}
		records += starts
	}
	for ; entries < len(reps) && (records < n || reps[entries] != 0); entries++ {
		records += count(reps[entries] == 0)
	}
	return entries, records
}
