//go:build !purego

package snappy

import (
	"math"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C ../../tools/asmgen . -kernel snappy -out ../../format/snappy/fast_amd64.s

var accelerated = cpu.X86.HasAVX2

// tables is what the assembly looks up, by tag unless said otherwise. Its generator has the offsets of the fields.
type tables struct {
	length  [256]uint64 // of the element's output
	advance [256]uint64 // to the next tag
	// An element's offset is the two bytes after its tag, and mask, plus high. A literal's is 0.
	mask, high [256]uint32
	// least is the smallest offset at which one move of 32 bytes does the element's work.
	least [256]uint32
	// patterns has, by offset, the shuffle that repeats so many bytes.
	patterns [16][64]byte
	// sizes has the advance by kind, leaving out a literal's length; lanes counts from 0 to 15.
	sizes, lanes [16]byte
}

var lookup = func() (t tables) {
	const longestLiteral = 15 // the next tag must lie within a shuffle's reach
	for tag := range uint32(256) {
		length, advance, least := tag>>2+1, uint32(3), uint32(math.MaxUint32)
		switch tag & 3 {
		case literal:
			if advance = 1 + length; length <= longestLiteral {
				least = 0
			}
		case copy1:
			length, advance = tag>>2&7+4, 2
			t.mask[tag], t.high[tag], least = 0xff, tag>>5<<8, length
		case copy2:
			if t.mask[tag] = 0xffff; length <= 32 {
				least = length
			}
		}
		t.length[tag], t.advance[tag], t.least[tag] = uint64(length), uint64(advance), least
	}
	for n := range byte(16) {
		for i := range byte(64) {
			t.patterns[n][i] = i % max(n, 1)
		}
		t.lanes[n] = n
	}
	t.sizes = [16]byte{2, 2, 3, 3}
	return t
}()

// decodeFast decodes from src[s] to dst[d] and returns where it stopped: within
// 128 bytes of either end, or at an element that is corrupt, a literal of over
// 60 bytes, or a copy with a 4-byte offset. It may write past where it stopped.
func decodeFast(dst, src []byte, d, s int) (int, int) {
	const margin = 128
	if len(dst)-d <= margin || len(src)-s <= margin {
		return d, s
	}
	return decodeAVX2(dst[:len(dst)-margin], src[:len(src)-margin], d, s, &lookup)
}

//go:noescape
func decodeAVX2(dst, src []byte, d, s int, t *tables) (nextD, nextS int)
