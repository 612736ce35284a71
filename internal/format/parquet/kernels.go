package parquet

import (
	"encoding/binary"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/vector"
)

// allBelow reports whether every code lies in [0, limit). It tests two codes a word.
func allBelow(codes []int32, limit int) bool {
	const signs = 1<<63 | 1<<31
	bias := uint64(1<<31 - uint32(limit))
	var seen uint64
	for bias |= bias << 32; len(codes) >= 8; codes = codes[8:] {
		w := (*[4]uint64)(unsafe.Pointer(&codes[0]))
		seen |= w[0] | w[1] | w[2] | w[3] | (w[0] + bias) | (w[1] + bias) | (w[2] + bias) | (w[3] + bias)
	}
	for _, code := range codes {
		seen |= uint64(code) | (uint64(code) + bias)
	}
	return seen&signs == 0
}

// gather sets row i of dst to row codes[i] of dict, for the rows in sel or for
// all. It reports whether those codes were in range.
func gather(dst, dict *vector.Vector, codes, sel []int32) bool {
	switch dst.Layout.Width() {
	case 1:
		return gatherOf(dst.Data, dict.Data, codes, sel)
	case 2:
		return gatherOf(view[uint16](dst.Data), view[uint16](dict.Data), codes, sel)
	case 4:
		return gatherOf(view[uint32](dst.Data), view[uint32](dict.Data), codes, sel)
	case 8:
		return gatherOf(view[uint64](dst.Data), view[uint64](dict.Data), codes, sel)
	default:
		return gatherOf(view[[2]uint64](dst.Data), view[[2]uint64](dict.Data), codes, sel)
	}
}

func gatherOf[T any](dst, dict []T, codes, sel []int32) bool {
	dst = dst[:len(codes)]
	if sel != nil && len(sel) < len(codes)/2 {
		for _, i := range sel {
			code := uint(uint32(codes[i]))
			if code >= uint(len(dict)) {
				return false
			}
			dst[i] = dict[code]
		}
		return true
	}
	for ; len(codes) >= 4 && len(dst) >= 4; codes, dst = codes[4:], dst[4:] {
		a, b, c, d, n := uint(uint32(codes[0])), uint(uint32(codes[1])), uint(uint32(codes[2])), uint(uint32(codes[3])), uint(len(dict))
		if a >= n || b >= n || c >= n || d >= n {
			return false
		}
		dst[0], dst[1], dst[2], dst[3] = dict[a], dict[b], dict[c], dict[d]
	}
	for i, code := range codes {
		if uint(uint32(code)) >= uint(len(dict)) {
			return false
		}
		dst[i] = dict[code]
	}
	return true
}

// spread moves the first valid values of data, of the given width, to the rows that are not NULL.
func spread(data []byte, width int, nulls []bool, valid int) {
	switch width {
	case 1:
		spreadOf(data, nulls, valid)
	case 2:
		spreadOf(view[uint16](data), nulls, valid)
	case 4:
		spread32(view[int32](data), nulls, valid)
	case 8:
		spreadOf(view[uint64](data), nulls, valid)
	default:
		spreadOf(view[[2]uint64](data), nulls, valid)
	}
}

// spreadOf works from the end, with no branch on a NULL: such a row gets a neighbour's value, or zero.
func spreadOf[T any](values []T, nulls []bool, valid int) {
	flags := unsafe.Slice((*uint8)(unsafe.Pointer(unsafe.SliceData(nulls))), len(nulls))
	values = values[:len(flags)]
	i, k := len(flags)-1, valid-1
	for ; uint(k) < uint(i); i-- {
		values[i] = values[k]
		k += int(flags[i]) - 1
	}
	if k < 0 {
		clear(values[:i+1])
	}
}

// cutPlain finds the next PLAIN byte arrays, each after its length. It returns the bytes that they take, or -1 if data ends first.
func cutPlain(spans []vector.Span, data []byte) int {
	at, size := uint64(0), uint64(len(data))
	base := unsafe.Pointer(unsafe.SliceData(data))
	for i := range spans {
		if at+4 > size {
			return -1
		}
		n := binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(base, at))[:])
		spans[i] = vector.Span{Off: uint32(at + 4), Len: n}
		at += 4 + uint64(n)
	}
	if at > size {
		return -1
	}
	return int(at)
}
