// Package inflate decompresses gzip data whose size is known, as that of a Parquet page is. It is not offered to
// users and may change.
//
// The libraries read a stream a byte at a time, and copy their output through a window. With both ends in memory we
// read whole words and write in place, which is 1.8 to 2 times as fast as klauspost/compress (see the benchmark).
package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"sync"
)

var (
	errCorrupt  = errors.New("the data is corrupt")
	errSize     = errors.New("the data does not have the size stated for it")
	errChecksum = errors.New("its checksum does not match")
)

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Gzip fills dst from the members in src (RFC 1952), which must stand for exactly that many bytes.
func Gzip(dst, src []byte) error {
	const trailer = 8
	z := decoders.Get().(*decoder)
	defer decoders.Put(z)
	for len(src) > 0 {
		body, ok := cutHeader(src)
		if !ok {
			return errCorrupt
		}
		n, rest, err := z.inflate(dst, body)
		switch {
		case err != nil:
			return err
		case len(rest) < trailer:
			return errCorrupt
		case binary.LittleEndian.Uint32(rest) != crc32.ChecksumIEEE(dst[:n]), binary.LittleEndian.Uint32(rest[4:]) != uint32(n):
			return errChecksum
		}
		dst, src = dst[n:], rest[trailer:]
	}
	if len(dst) > 0 {
		return errSize
	}
	return nil
}

// cutHeader returns what follows a member's header.
func cutHeader(src []byte) (rest []byte, ok bool) {
	const (
		fixed                                   = 10
		hasChecksum, hasExtra, hasName, hasNote = 2, 4, 8, 16
	)
	if len(src) < fixed || !bytes.HasPrefix(src, []byte("\x1f\x8b\x08")) {
		return nil, false
	}
	flags, rest := src[3], src[fixed:]
	if flags&hasExtra != 0 {
		if len(rest) < 2 || len(rest)-2 < int(binary.LittleEndian.Uint16(rest)) {
			return nil, false
		}
		rest = rest[2+int(binary.LittleEndian.Uint16(rest)):]
	}
	for _, text := range []byte{hasName, hasNote} {
		if flags&text != 0 {
			_, rest, _ = bytes.Cut(rest, []byte{0})
		}
	}
	if flags&hasChecksum != 0 {
		rest = rest[min(2, len(rest)):]
	}
	return rest, len(rest) > 0
}
