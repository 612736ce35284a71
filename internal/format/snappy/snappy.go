// Package snappy decompresses Snappy blocks, which is where a scan of Parquet
// spends most of its time. It is not offered to users and may change.
//
// Columns compress to elements of two to four bytes, on which a usual decoder
// mispredicts often and waits for each tag before it can find the next. With
// AVX2 we find the lengths of all possible elements ahead, and copy without a branch.
// There is a loop for each kind of data, since a load that needs parts of two recent stores stalls.
// On a column of keys this is 1.45 times as fast as klauspost/compress (see the benchmark).
package snappy

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"
)

var (
	errCorrupt = errors.New("the data is corrupt")
	errSize    = errors.New("the data does not have the size stated for it")
	// ErrTooFar is the error of a [Stream] for a copy from before the output that it was given.
	ErrTooFar = errors.New("a copy reaches too far back")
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

// decodeElements fills dst from all the elements of a block.
func decodeElements(dst, src []byte, fast fastDecoder) error {
	z := Stream{fast: fast}
	d, s, err := z.Decode(dst, 0, len(dst)+1, src)
	if err != nil || d != len(dst) || s != len(src) || z.literal > 0 {
		return errCorrupt
	}
	return nil
}

// Stream decodes the elements of a block, which follow its length, a part at a time. The zero value is ready.
type Stream struct {
	literal uint64 // the bytes that are left of one
	fast    fastDecoder
}

// Decode adds to dst[:d], which is the latest output, until it has enough bytes or somewhat more. It stops sooner
// where the next element does not fit dst, or is not whole in src. It returns where the output ends and how much of
// src it has used, and may write to all of dst. It is fastest if dst has [Slack] bytes more than enough.
func (z *Stream) Decode(dst []byte, d, enough int, src []byte) (end, used int, err error) {
	end, used, err = z.decode(dst, d, enough, src)
	z.fast.advance(used)
	return end, used, err
}

// Slack is the room in which the fast decoder can finish an element.
const Slack = 256

// decode lets the fast decoder go as far as it can, takes one element itself, and repeats.
func (z *Stream) decode(dst []byte, d, enough int, src []byte) (_, s int, _ error) {
	for {
		n := copy(dst[d:], src[s:][:min(z.literal, uint64(len(src)-s))])
		if d, s, z.literal = d+n, s+n, z.literal-uint64(n); z.literal > 0 {
			return d, s, nil
		}
		if d, s = z.fast.decode(dst, src, d, s); d >= enough {
			return d, s, nil
		}
		e := parse(src[s:])
		switch {
		case e.size > len(src)-s, !e.isLiteral && e.length > uint64(len(dst)-d):
			return d, s, nil
		case e.isLiteral:
			z.literal = e.length
		case e.offset == 0:
			return d, s, errCorrupt
		case e.offset > uint64(d):
			return d, s, ErrTooFar
		default:
			for from, end := d-int(e.offset), d+int(e.length); d < end; {
				d += copy(dst[d:end], dst[from:d])
			}
		}
		s += e.size
	}
}

type element struct {
	isLiteral      bool
	length, offset uint64
	size           int // of the tag and its numbers
}

// parse reads an element as if zeros followed src.
func parse(src []byte) element {
	var padded [5]byte
	if len(src) >= len(padded) {
		padded = [5]byte(src)
	} else {
		copy(padded[:], src)
	}
	tag, after := uint64(padded[0]), uint64(binary.LittleEndian.Uint32(padded[1:]))
	switch length := tag>>2 + 1; {
	case tag&3 == copy1:
		return element{length: tag>>2&7 + 4, offset: tag>>5<<8 | after&0xff, size: 2}
	case tag&3 == copy2:
		return element{length: length, offset: after & 0xffff, size: 3}
	case tag&3 == copy4:
		return element{length: length, offset: after, size: 5}
	case length > 60:
		return element{isLiteral: true, length: after&(1<<(8*(length-60))-1) + 1, size: 1 + int(length-60)}
	default:
		return element{isLiteral: true, length: length, size: 1}
	}
}

// Fast reports whether a [Stream] is at least as fast as [Decode] on this machine.
func Fast() bool { return accelerated }
