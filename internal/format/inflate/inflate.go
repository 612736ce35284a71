package inflate

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// decoder reads DEFLATE (RFC 1951).
type decoder struct {
	src []byte
	bit uint // the next one of src; past its end come zeros

	literals, distances code
}

// peek returns at least the 57 bits of src from a place on.
func peek(src []byte, bit uint) uint64 {
	var word [8]byte
	copy(word[:], src[min(bit/8, uint(len(src))):])
	return binary.LittleEndian.Uint64(word[:]) >> (bit % 8)
}

func (z *decoder) take(n uint) int {
	value := peek(z.src, z.bit) & (1<<n - 1)
	z.bit += n
	return int(value)
}

// nextByte moves to the start of a byte, and returns the input from there.
func (z *decoder) nextByte() []byte {
	z.bit = (z.bit + 7) &^ 7
	return z.src[min(z.bit/8, uint(len(z.src))):]
}

// inflate writes the blocks at the start of src to the start of dst. It returns their size, and what follows them.
func (z *decoder) inflate(dst, src []byte) (n int, rest []byte, err error) {
	const stored, fixed, dynamic = 0, 1, 2
	z.src, z.bit = src, 0
	defer func() { z.src = nil }()
	for isLast := false; !isLast && err == nil; {
		isLast = z.take(1) == 1
		switch kind := z.take(2); {
		case kind == stored:
			n, err = z.stored(dst, n)
		case kind == fixed && z.setCodes(fixedLengths, mostSymbols), kind == dynamic && z.readCodes():
			n, err = z.block(dst, n)
		default:
			err = errCorrupt
		}
	}
	return n, z.nextByte(), err
}

func (z *decoder) stored(dst []byte, d int) (int, error) {
	src := z.nextByte()
	size, check := z.take(16), z.take(16)
	switch {
	case size^check != 0xffff || len(src) < 4+size:
		return d, errCorrupt
	case size > len(dst)-d:
		return d, errSize
	}
	z.bit += 8 * uint(size)
	return d + copy(dst[d:], src[4:4+size]), nil
}

// fixedLengths are those of the two codes of a block that states none.
var fixedLengths = slices.Concat(bytes.Repeat([]byte{8}, 144), bytes.Repeat([]byte{9}, 112),
	bytes.Repeat([]byte{7}, 24), bytes.Repeat([]byte{8}, 8), bytes.Repeat([]byte{5}, 32))

func (z *decoder) setCodes(lengths []uint8, literals int) bool {
	return z.literals.set(lengths[:literals], &literalSymbols) && z.distances.set(lengths[literals:], &distanceSymbols)
}

// readCodes reads the lengths of a block's two codes, which are themselves in a code.
func (z *decoder) readCodes() bool {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	literals, distances, stated := z.take(5)+257, z.take(5)+1, z.take(4)+4
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var own [len(order)]uint8
	for _, symbol := range order[:stated] {
		own[symbol] = uint8(z.take(3))
	}
	if !z.distances.set(own[:], &lengthSymbols) {
		return false
	}
	lengths := make([]uint8, 0, mostSymbols+32)
	for len(lengths) < literals+distances {
		e := z.distances.search(peek(z.src, z.bit))
		z.bit += uint(e & 0xff)
		length, times := uint8(e>>16), 1
		switch {
		case e == 0, length == repeatLast && len(lengths) == 0:
			return false
		case length == repeatLast:
			length, times = lengths[len(lengths)-1], 3+z.take(2)
		case length == fewZeros:
			length, times = 0, 3+z.take(3)
		case length == manyZeros:
			length, times = 0, 11+z.take(7)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return len(lengths) == literals+distances && z.setCodes(lengths, literals)
}

// block decodes the symbols of a block to dst[d:], and returns where they end.
func (z *decoder) block(dst []byte, d int) (int, error) {
	src, bit := z.src, z.bit
	for {
		var input uint64
		if at := bit / 8; at+8 <= uint(len(src)) {
			input = binary.LittleEndian.Uint64(src[at:at+8]) >> (bit % 8)
		} else {
			input = peek(src, bit)
		}
		e := z.literals.table[input%(1<<tableBits)]
		// The input has room for a short literal, and then for any short length with its distance.
		if e&isLiteral != 0 && uint(d) < uint(len(dst)) {
			dst[d], d = byte(e>>16), d+1
			input, bit = input>>(e&63), bit+uint(e&63)
			e = z.literals.table[input%(1<<tableBits)]
		}
		if e == 0 {
			input = peek(src, bit)
			e = z.literals.search(input)
		}
		if e&isBase == 0 {
			if bit += uint(e & 63); e&isLiteral == 0 || uint(d) >= uint(len(dst)) {
				z.bit = bit
				return d, endOfBlock(e)
			}
			dst[d], d = byte(e>>16), d+1
			continue
		}
		length, used := withExtra(e, input)
		input >>= used & 63
		if e = z.distances.table[input%(1<<tableBits)]; e == 0 {
			e = z.distances.search(input)
		}
		distance, more := withExtra(e, input)
		bit += used + more
		from := d - distance
		switch {
		case e&isBase == 0 || from < 0:
			return d, errCorrupt
		case distance >= 8 && length <= 16 && d+16 <= len(dst):
			to, earlier := (*[16]byte)(dst[d:d+16]), (*[16]byte)(dst[from:from+16])
			binary.LittleEndian.PutUint64(to[:], binary.LittleEndian.Uint64(earlier[:]))
			binary.LittleEndian.PutUint64(to[8:], binary.LittleEndian.Uint64(earlier[8:]))
		case length > len(dst)-d:
			return d, errSize
		default:
			repeat(dst[from:d+length], distance)
		}
		d += length
	}
}

// withExtra returns the length or the distance that the input starts with, and the bits that it takes.
func withExtra(e entry, input uint64) (value int, bits uint) {
	word, extra := uint(e&63), uint(e>>8&15)
	return int(e>>16) + int(input>>word&(1<<extra-1)), word + extra
}

// repeat fills b with its first n bytes.
func repeat(b []byte, n int) {
	if len(b)-n <= 8 {
		for i := n; i < len(b); i++ {
			b[i] = b[i-n]
		}
		return
	}
	for n < len(b) {
		n += copy(b[n:], b[:n])
	}
}

// endOfBlock returns the error, if any, of a symbol that cannot be written.
func endOfBlock(e entry) error {
	switch {
	case e&isEnd != 0:
		return nil
	case e&isLiteral != 0:
		return errSize
	}
	return errCorrupt
}
