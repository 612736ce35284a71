package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
)

// appendPlain adds the rows of v from up to to, none of them NULL, in the PLAIN encoding of e.
func appendPlain(dst []byte, e *element, v *vector.Vector, from, to int) []byte {
	switch width := e.width(); {
	case e.physical == physBoolean:
		start := len(dst)
		dst = append(dst, make([]byte, (to-from+7)/8)...)
		for i, b := range v.Data[from:to] {
			dst[start+i/8] |= b << (i % 8)
		}
	case e.physical == physBytes:
		dst = appendStrings(dst, v.Bytes, vector.Values[vector.Span](v)[from:to])
	case e.physical == physFixed:
		for _, d := range vector.Values[decimal.Int128](v)[from:to] {
			var whole [16]byte
			binary.BigEndian.PutUint64(whole[:], uint64(d.Hi))
			binary.BigEndian.PutUint64(whole[8:], d.Lo)
			dst = append(dst, whole[16-width:]...)
		}
	case e.physical == physInt96:
		for _, t := range vector.Values[int64](v)[from:to] {
			day, micros := calendar.FloorDiv(t, microsPerDay), calendar.FloorMod(t, microsPerDay)
			dst = binary.LittleEndian.AppendUint64(dst, uint64(1000*micros))
			dst = binary.LittleEndian.AppendUint32(dst, uint32(day+julianEpoch))
		}
	case e.annotation == asTime:
		for _, nanoseconds := range vector.Values[int64](v)[from:to] {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(nanoseconds/1000))
		}
	case width == v.Layout.Width():
		dst = append(dst, v.Data[from*width:to*width]...)
	default:
		for i := from; i < to; i++ {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(v.Int(i)))
		}
	}
	return dst
}

// appendRun adds a run that repeats a value n times.
func appendRun(dst []byte, value int32, n int, width uint) []byte {
	dst = binary.AppendUvarint(dst, uint64(n)<<1)
	return binary.LittleEndian.AppendUint32(dst, uint32(value))[:len(dst)+int(width+7)/8]
}

// appendHybrid adds values of the given width, which is not 0, as repeated and bit-packed runs.
func appendHybrid(dst []byte, values []int32, width uint) []byte {
	const (
		shortestRepeat = 32  // a shorter one saves too little to be worth breaking a packed run for
		longestPacked  = 504 // the most whose header is one byte, as other writers have it
	)
	repeats := func(at int) int {
		end := at + 1
		for end < len(values) && values[end] == values[at] {
			end++
		}
		return end - at
	}
	for len(values) > 0 {
		n := repeats(0)
		if n >= shortestRepeat || n == len(values) {
			dst, values = appendRun(dst, values[0], n, width), values[n:]
			continue
		}
		for n = 8; n < min(len(values), longestPacked) && repeats(n) < shortestRepeat; {
			n += 8
		}
		dst = binary.AppendUvarint(dst, uint64(n/8)<<1|1)
		start, size := len(dst), n/8*int(width)
		dst = slices.Grow(dst, size+padding)[:start+size]
		clear(dst[start:])
		n = min(n, len(values))
		bitpack.Pack(dst[start:], values[:n], width)
		values = values[n:]
	}
	return dst
}

// appendStrings adds byte arrays, each after its length.
func appendStrings(dst, bytes []byte, spans []vector.Span) []byte {
	const short = 32 // a string up to this long is moved as one block, which may run past its end
	at := len(dst)
	size := 4*len(spans) + totalLength(spans)
	dst = slices.Grow(dst, size+short)[:at+size+short]
	for _, s := range spans {
		binary.LittleEndian.PutUint32(dst[at:], s.Len)
		if at += 4; s.Len <= short && int(s.Off)+short <= len(bytes) {
			*(*[short]byte)(dst[at:]) = [short]byte(bytes[s.Off:])
		} else {
			copy(dst[at:], bytes[s.Off:s.Off+s.Len])
		}
		at += int(s.Len)
	}
	return dst[:at]
}

func totalLength(spans []vector.Span) (total int) {
	for _, s := range spans {
		total += int(s.Len)
	}
	return total
}
