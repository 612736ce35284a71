package parquet

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"unsafe"

	"github.com/parquet-go/bitpack"

	"github.com/gosql-engine/gosql/internal/vector"
)

var errFewValues = errors.New("it holds fewer values than it claims")

// hybrid reads the mix of repeated and bit-packed runs in which levels and dictionary codes are stored.
type hybrid struct {
	data  []byte // the runs after the current one, with padding
	width uint
	left  int // values in the current run

	value  int32  // of a repeated run
	packed []byte // nil in a repeated run
	at     int    // values already taken from packed
}

// packedRun returns a reader of data as one bit-packed run.
func packedRun(data []byte, width uint) hybrid {
	return hybrid{width: width, packed: data, left: int(uint(len(data)) * 8 / width)}
}

// step returns how many of the next n values lie in the current run, first starting one if need be.
func (h *hybrid) step(n int) (int, error) {
	for h.left == 0 {
		header, size := binary.Uvarint(h.data)
		if size <= 0 || header>>1 > maxPage*2-1 {
			return 0, errFewValues
		}
		h.data = h.data[size:]
		count := header >> 1
		switch {
		case header&1 == 0:
			size = int(h.width+7) / 8
			if size > len(h.data) {
				return 0, errFewValues
			}
			h.left, h.packed = int(count), nil
			h.value = int32(binary.LittleEndian.Uint64(h.data[:8]) & (1<<(8*size) - 1))
		case h.width == 0:
			h.left, h.packed, h.value, size = int(min(8*count, maxPage)), nil, 0, 0
		case count*uint64(h.width) <= uint64(len(h.data)):
			size = int(count) * int(h.width)
			h.left, h.packed, h.at = 8*int(count), h.data[:size], 0
		default: // A writer may leave the unused end of the last run out.
			size = len(h.data)
			h.left, h.packed, h.at = 8*size/int(h.width), h.data, 0
		}
		h.data = h.data[size:]
	}
	return min(n, h.left), nil
}

func (h *hybrid) advance(n int) {
	h.left -= n
	h.at += n
}

// one returns value i of a packed run.
func (h *hybrid) one(i int) int32 {
	bit := uint(i) * h.width
	return int32(binary.LittleEndian.Uint64(h.packed[bit/8:bit/8+8]) >> (bit % 8) & (1<<h.width - 1))
}

// longestShortRun is the most values in a repeated run whose header is one byte.
const longestShortRun = 63

// isShortRun reports whether a header is one byte, and that of a repeated run.
func isShortRun(header byte) bool { return header&0x81 == 0 }

// readShortRuns reads any short repeated runs that come next, as a column with a few rows for each value has them
// by the thousand. It returns the rest of dst. Values are written sixteen at a time, so it stops short of the end.
func (h *hybrid) readShortRuns(dst []int32) []int32 {
	data, size := h.data, int(h.width+7)/8
	mask := uint64(1)<<(8*size) - 1
	for len(dst) > longestShortRun && len(data) > size && isShortRun(data[0]) {
		count := int(data[0] / 2)
		value := uint64(binary.LittleEndian.Uint32(data[1:5])) & mask
		pair := value<<32 | value
		for at := 0; ; {
			block := (*[8]uint64)(unsafe.Pointer(&dst[at]))
			block[0], block[1], block[2], block[3] = pair, pair, pair, pair
			block[4], block[5], block[6], block[7] = pair, pair, pair, pair
			if at += 16; at >= count {
				break
			}
		}
		dst, data = dst[count:], data[1+size:]
	}
	h.data = data
	return dst
}

func (h *hybrid) read(dst []int32) error {
	for len(dst) > 0 {
		if h.left == 0 {
			dst = h.readShortRuns(dst)
		}
		n, err := h.step(len(dst))
		if err != nil {
			return err
		}
		if h.packed == nil {
			vector.Fill(dst[:n], h.value)
		} else {
			i := 0
			for ; i < n && (h.at+i)%8 != 0; i++ {
				dst[i] = h.one(h.at + i)
			}
			if i < n {
				unpack(dst[i:n], h.packed[(h.at+i)/8*int(h.width):], h.width)
			}
		}
		h.advance(n)
		dst = dst[n:]
	}
	return nil
}

// unpack hands over src's padding too: the library's portable code reads whole words, and only within the length.
func unpack[T int32 | int64](dst []T, src []byte, width uint) {
	bitpack.Unpack(dst, src[:cap(src)], width)
}

func (h *hybrid) skip(total int) error {
	size := 1 + int(h.width+7)/8
	for total > 0 {
		if data := h.data; h.left == 0 {
			for total > longestShortRun && len(data) >= size && isShortRun(data[0]) {
				total, data = total-int(data[0]/2), data[size:]
			}
			h.data = data
		}
		n, err := h.step(total)
		if err != nil {
			return err
		}
		h.advance(n)
		total -= n
	}
	return nil
}

// takeRun passes over the next n values if one run shows that they all have the given value.
func (h *hybrid) takeRun(n int, value int32) bool {
	if got, err := h.step(n); err != nil || got < n || h.packed != nil || h.value != value {
		return false
	}
	h.advance(n)
	return true
}

// zeroFlags has, for each byte, eight booleans that are true for its zero bits.
var zeroFlags = func() (table [256][8]bool) {
	for b := range table {
		for bit := range 8 {
			table[b][bit] = b>>bit&1 == 0
		}
	}
	return table
}()

// readNulls reads definition levels of one bit as flags that are true for 0, and counts the others.
func (h *hybrid) readNulls(dst []bool) (valid int, err error) {
	clear(dst)
	for len(dst) > 0 {
		// Some writers give each few rows a run of their own, of two bytes.
		for data := h.data; h.left == 0 && len(data) >= 2 && isShortRun(data[0]) && data[1] <= 1 && int(data[0]/2) < len(dst); h.data = data {
			n := int(data[0] / 2)
			if valid += n * int(data[1]); data[1] == 0 {
				vector.Fill(dst[:n], true)
			}
			dst, data = dst[n:], data[2:]
		}
		n, err := h.step(len(dst))
		switch {
		case err != nil:
			return 0, err
		case h.packed != nil:
			valid += unpackNulls(dst[:n], h.packed[h.at/8:], uint(h.at%8))
		case h.value == 1:
			valid += n
		case h.value == 0:
			vector.Fill(dst[:n], true)
		default:
			return 0, errLevel
		}
		h.advance(n)
		dst = dst[n:]
	}
	return valid, nil
}

func unpackNulls(dst []bool, packed []byte, shift uint) (valid int) {
	packed = packed[:len(packed)+2]
	for ; len(dst) >= 32; dst, packed = dst[32:], packed[4:] {
		word, flags := uint32(binary.LittleEndian.Uint64(packed[:8])>>shift), (*[32]bool)(dst)
		*(*[8]bool)(flags[0:]), *(*[8]bool)(flags[8:]) = zeroFlags[byte(word)], zeroFlags[byte(word>>8)]
		*(*[8]bool)(flags[16:]), *(*[8]bool)(flags[24:]) = zeroFlags[byte(word>>16)], zeroFlags[word>>24]
		valid += bits.OnesCount32(word)
	}
	for i := 0; len(dst) > 0; i++ {
		b := byte(binary.LittleEndian.Uint16(packed[i:]) >> shift)
		if len(dst) < 8 {
			return valid + bits.OnesCount8(b<<(8-copy(dst, zeroFlags[b][:])))
		}
		*(*[8]bool)(dst) = zeroFlags[b]
		valid, dst = valid+bits.OnesCount8(b), dst[8:]
	}
	return valid
}

var errLevel = errors.New("its levels do not fit the schema")

// cutLevels splits the levels of a version 1 page, none above most, from what follows them.
func cutLevels(data []byte, most int32, encoding, count int) (levels hybrid, rest []byte, err error) {
	width := uint(bits.Len32(uint32(most)))
	switch {
	case most == 0:
		return levels, data, nil
	case encoding == encRLE:
		runs, rest, err := cutPrefixed(data)
		return hybrid{data: runs, width: width}, rest, err
	case encoding != encBitPacked || int64(count)*int64(width) > 8*int64(len(data)):
		return levels, nil, errLevel
	}
	// The oldest files pack from the highest bit down. Turn them round.
	size := (uint(count)*width + 7) / 8
	turned := make([]byte, size, size+padding)
	for from := range uint(count) * width {
		to := from - from%width + width - 1 - from%width
		turned[to/8] |= data[from/8] >> (7 - from%8) & 1 << (to % 8)
	}
	return packedRun(turned, width), data[size:], nil
}

// cutPrefixed splits off bytes that start with their length.
func cutPrefixed(data []byte) (first, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, errFewValues
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
