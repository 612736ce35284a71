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
		for _, s := range vector.Values[vector.Span](v)[from:to] {
			dst = append(binary.LittleEndian.AppendUint32(dst, s.Len), v.Bytes[s.Off:s.Off+s.Len]...)
		}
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
			dst = binary.AppendUvarint(dst, uint64(n)<<1)
			dst = binary.LittleEndian.AppendUint32(dst, uint32(values[0]))[:len(dst)+int(width+7)/8]
			values = values[n:]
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

// extremes returns the rows of the least and the greatest of v's values, of which there is one or more.
func extremes(v *vector.Vector) (least, most int) {
	switch v.Layout {
	case vector.Int32:
		return extremesOf(vector.Values[int32](v))
	case vector.Int64:
		return extremesOf(vector.Values[int64](v))
	default:
	}
	for i := 1; i < v.Len; i++ {
		if vector.Compare(v, i, v, least) < 0 {
			least = i
		} else if vector.Compare(v, i, v, most) > 0 {
			most = i
		}
	}
	return least, most
}

func extremesOf[T int32 | int64](values []T) (least, most int) {
	low, high := values[0], values[0]
	for i, v := range values {
		if v < low {
			low, least = v, i
		}
		if v > high {
			high, most = v, i
		}
	}
	return least, most
}

// limits returns the statistics min_value and max_value of v, or nil if readers are better off without them.
func limits(e *element, v *vector.Vector) (least, most []byte) {
	const longest = 1024                       // bytes; a footer is read whole
	if v.Len == 0 || e.physical == physInt96 { // which has no order
		return nil, nil
	}
	i, j := extremes(v)
	least, most = appendPlain(nil, e, v, i, i+1), appendPlain(nil, e, v, j, j+1)
	switch {
	case len(least) > longest || len(most) > longest || isNaN(v.Row(j)):
		return nil, nil
	case e.physical == physBytes:
		return least[4:], most[4:]
	case v.Type.IsFloating(): // the format wants a zero to be -0.0 as the least and +0.0 as the greatest
		last := len(least) - 1
		isZero := func(b []byte) bool { return b[last]&0x7f == 0 && slices.Max(b[:last]) == 0 }
		if isZero(least) {
			least[last] = 0x80
		}
		if isZero(most) {
			most[last] = 0
		}
	}
	return least, most
}
