//go:build !purego

package snappy

import (
	"encoding/binary"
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
	// least and short are the smallest offset at which one move of 32 bytes, and one of 16, does the element's work.
	least, short [256]uint32
	// The word of a literal, the rest of the copy after it and the copy's masked bytes add up to its offset less 8
	// if the two are eight bytes long, and otherwise to over 65,535 less 8.
	word, rest [256]uint32
	bytes      [256]uint64 // those of a word that a literal fills
	// patterns has, by offset, the shuffle that repeats so many bytes.
	patterns [16][64]byte
	// sizes has the advance by kind, leaving out a literal's length; lanes counts from 0 to 15.
	sizes, lanes [16]byte
	// By kind, for a copy from eight bytes back: the byte after its tag, the bits of the next and of the tag that are
	// zero, its advance, and what its length has over the tag's. A literal that passes has the length and the advance 0.
	runs [5][16]byte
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
		if t.short[tag] = least; length > 16 {
			t.short[tag] = math.MaxUint32
		}
		t.word[tag], t.rest[tag] = 1<<30, 1<<30
		switch {
		case length >= 8 || tag&3 == copy4:
		case tag&3 == literal:
			t.word[tag], t.bytes[tag] = (length-8)<<17-8, 1<<(8*length)-1
		default:
			t.rest[tag] = length<<17 + t.high[tag]
		}
	}
	for n := range byte(16) {
		for i := range byte(64) {
			t.patterns[n][i] = i % max(n, 1)
		}
		t.lanes[n] = n
	}
	t.sizes = [16]byte{2, 2, 3, 3}
	t.runs = [5][16]byte{{8, 8, 8, 8}, {0, 0, 0xff, 0}, {0xff, 0xe0, 0, 0xff}, {0, 2, 3, 0}, {0, 4, 1, 0}}
	return t
}()

const (
	margin  = 128      // bytes that a kernel may read and write past its slices
	stretch = 64 << 10 // bytes of input for which one kernel is chosen
)

// kernel decodes from src[s] to dst[d] and returns where it stopped: at the end of either, or at an element that is
// corrupt, a literal of over 60 bytes, or a copy with a 4-byte offset. Each takes any data, and is fast on one kind.
type kernel func(dst, src []byte, d, s int, t *tables) (nextD, nextS int)

// fastDecoder keeps a kernel until an offset in the input. The zero value is ready.
type fastDecoder struct {
	kernel kernel
	until  int
}

// decode is a kernel that stops within the margin of either end. It may write past where it stopped.
func (f *fastDecoder) decode(dst, src []byte, d, s int) (int, int) {
	for len(dst)-d > margin && len(src)-s > margin {
		if s >= f.until {
			f.kernel, f.until = choose(src[s:]), s+stretch
		}
		if d, s = f.kernel(dst[:len(dst)-margin], src[:min(f.until, len(src)-margin)], d, s, &lookup); s < f.until {
			break
		}
	}
	return d, s
}

// advance says that the input will start so many bytes later.
func (f *fastDecoder) advance(n int) { f.until -= n }

// choose returns the kernel that suits the first elements of src.
func choose(src []byte) kernel {
	const sample = 64
	var words, runs, long int
	var last byte = copy4
	for seen := 0; seen < sample && len(src) > margin; seen++ {
		tag := src[0]
		if tag&3 == copy4 || tag&3 == literal && lookup.length[tag] > 60 {
			break
		}
		masked := uint32(binary.LittleEndian.Uint16(src[1:])) & lookup.mask[tag]
		switch {
		case lookup.word[last]+lookup.rest[tag]+masked < 1<<16:
			words++
		case masked+lookup.high[tag] == 8:
			runs++
		case lookup.length[tag] > 16:
			long++
		}
		last, src = tag, src[lookup.advance[tag]:]
	}
	switch {
	case runs > sample/16 && 2*words+runs >= sample*3/4:
		return decodeRuns
	case 2*words >= sample*3/4:
		return decodeWords
	case long > sample/32:
		return decodeLong
	}
	return decodeShort
}

// decodeShort moves 16 bytes for an element, which suits text.
//
//go:noescape
func decodeShort(dst, src []byte, d, s int, t *tables) (nextD, nextS int)

// decodeLong moves 32 bytes for an element.
//
//go:noescape
func decodeLong(dst, src []byte, d, s int, t *tables) (nextD, nextS int)

// decodeWords suits 64-bit numbers, which compress to a literal for their low bytes and a copy for their high ones.
//
//go:noescape
func decodeWords(dst, src []byte, d, s int, t *tables) (nextD, nextS int)

// decodeRuns is decodeWords for numbers that each come a few times in a row, as sorted keys do.
//
//go:noescape
func decodeRuns(dst, src []byte, d, s int, t *tables) (nextD, nextS int)
