// Package snappy decompresses Snappy blocks, which is where a scan of Parquet
// spends most of its time. It is not offered to users and may change.
//
// Columns compress to elements of two to four bytes, on which a usual decoder
// mispredicts often and waits for each tag before it can find the next. With
// AVX2 we find the lengths of all possible elements ahead, and copy without a branch.
// There is a loop for each kind of data, since a load that needs parts of two recent stores stalls.
package snappy

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"
)

var (
	errCorrupt = errors.New("the data is corrupt")
	errSize    = errors.New("the data does not have the size stated for it")
)

// Decode fills dst from the block in src, which must stand for exactly that many bytes.
func Decode(dst, src []byte) error {
	size, n := binary.Uvarint(src)
	if n <= 0 || size != uint64(len(dst)) {
		return errSize
	}
	// What barely shrank is long literals, which need no help.
	if accelerated && len(src) < len(dst)-len(dst)/10 {
		return decodeElements(dst, src[n:], fastDecoder{})
	}
	if _, err := s2.Decode(dst, src); err != nil {
		return errCorrupt
	}
	return nil
}

// The kinds of element, in a tag's two low bits. A copy has an offset of 1, 2 or 4 bytes.
const (
	literal = iota
	copy1
	copy2
	copy4
)

// decodeElements lets the fast decoder go as far as it can, takes one element itself, and repeats.
func decodeElements(dst, src []byte, fast fastDecoder) error {
	d, s := 0, 0
	for {
		if d, s = fast.decode(dst, src, d, s); s == len(src) {
			break
		}
		var padded [5]byte
		copy(padded[:], src[s:])
		tag, after := uint64(padded[0]), uint64(binary.LittleEndian.Uint32(padded[1:]))
		length, offset, size := tag>>2+1, after, uint64(5)
		switch tag & 3 {
		case literal:
			if size = 1; length > 60 {
				size += length - 60
				length = after&(1<<(8*(length-60))-1) + 1
			}
			if size+length > uint64(len(src)-s) || length > uint64(len(dst)-d) {
				return errCorrupt
			}
			d += copy(dst[d:], src[s+int(size):][:length])
			s += int(size + length)
			continue
		case copy1:
			length, offset, size = tag>>2&7+4, tag>>5<<8|after&0xff, 2
		case copy2:
			offset, size = after&0xffff, 3
		}
		if size > uint64(len(src)-s) || offset == 0 || offset > uint64(d) || length > uint64(len(dst)-d) {
			return errCorrupt
		}
		for end := d + int(length); d < end; d++ {
			dst[d] = dst[d-int(offset)]
		}
		s += int(size)
	}
	if d != len(dst) {
		return errCorrupt
	}
	return nil
}
