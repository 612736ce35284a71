package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Odd constants with evenly spread bits: the fractions of the golden ratio and of the roots of 3, 11 and 7.
const (
	spread0  = 0x9e3779b97f4a7c15
	spread1  = 0xbb67ae8584caa73b
	spread2  = 0x510e527fade682d1
	nullHash = 0xa54ff53a5f1d36f1
)

// Mix scrambles x so that every bit of the result depends on every bit of x.
func Mix(x uint64) uint64 {
	x = (x ^ x>>32) * spread0
	x = (x ^ x>>29) * spread1
	return x ^ x>>32
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo + a + bits.RotateLeft64(b, 23) // a and b still count when the other is 0
}

// Hash sets hashes[i] from row i of the flat columns. Rows that vector.Compare
// finds equal get the same hash. It is our own, not Spark's hash function.
func Hash(columns []*vector.Vector, hashes []uint64) {
	clear(hashes)
	for _, v := range columns {
		switch v.Layout {
		case vector.Int32:
			hashInts(vector.Values[int32](v), v.Nulls, hashes)
		case vector.Int64:
			hashInts(vector.Values[int64](v), v.Nulls, hashes)
		case vector.Bytes:
			hashStrings(v, hashes)
		case vector.Struct:
			hashStructs(v, hashes)
		default:
			for i := range hashes {
				hashes[i] = Mix(hashes[i] + hashRow(v, i))
			}
		}
	}
}

func hashInts[T vector.Integer](values []T, nulls []bool, hashes []uint64) {
	hashes = hashes[:len(values)]
	for i, x := range values {
		word := uint64(x)
		if nulls != nil && nulls[i] {
			word = nullHash
		}
		hashes[i] = Mix(hashes[i] + word)
	}
}

func hashStrings(v *vector.Vector, hashes []uint64) {
	bytes, nulls := v.Bytes, v.Nulls
	for i, s := range vector.Values[vector.Span](v)[:len(hashes)] {
		word := uint64(nullHash)
		if nulls == nil || !nulls[i] {
			word = hashBytes(bytes[s.Off : s.Off+s.Len])
		}
		hashes[i] = Mix(hashes[i] + word)
	}
}

func hashStructs(v *vector.Vector, hashes []uint64) {
	fields := recycle.Get[uint64](v.Len)
	defer recycle.Put(&fields)
	Hash(v.Kids, fields)
	for i, word := range fields[:len(hashes)] {
		if v.IsNull(i) {
			word = nullHash
		}
		hashes[i] = Mix(hashes[i] + word)
	}
}

// hashRow returns a word that stands for row i, yet to be mixed.
func hashRow(v *vector.Vector, i int) uint64 {
	if v.IsNull(i) {
		return nullHash
	}
	switch v.Layout {
	case vector.Bool:
		return uint64(Bit(vector.Values[bool](v)[i]))
	case vector.Float32:
		return floatBits(float64(vector.Values[float32](v)[i]))
	case vector.Float64:
		return floatBits(vector.Values[float64](v)[i])
	case vector.Int128, vector.Calendar:
		x := vector.Values[decimal.Int128](v)[i]
		return x.Lo + uint64(x.Hi)*spread2
	case vector.Bytes:
		return hashBytes(v.BytesAt(i))
	case vector.List, vector.Struct:
		from, to := i, i+1
		if v.Layout == vector.List {
			from, to = v.Range(i)
		}
		h := uint64(spread2)
		for j := from; j < to; j++ {
			for _, kid := range v.Kids {
				h = Mix(h + hashRow(kid, j))
			}
		}
		return h
	default:
		return uint64(v.Int(i))
	}
}

// floatBits returns x's bits, with one pattern for both zeros and one for every NaN.
func floatBits(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case vector.IsNaN(x):
		return 0x7ff8 << 48
	}
	return math.Float64bits(x)
}

func hashBytes(b []byte) uint64 {
	n := len(b)
	h := uint64(n) * spread0
	var x, y uint64
	switch {
	case n >= 8:
		rest := b
		for ; len(rest) > 16; rest = rest[16:] {
			h = fold(binary.LittleEndian.Uint64(rest)^spread1, binary.LittleEndian.Uint64(rest[8:])^h^spread2)
		}
		x, y = binary.LittleEndian.Uint64(b[max(n-16, 0):]), binary.LittleEndian.Uint64(b[n-8:])
	case n >= 4:
		x, y = uint64(binary.LittleEndian.Uint32(b)), uint64(binary.LittleEndian.Uint32(b[n-4:]))
	case n > 0:
		x = uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16
	}
	return fold(x^spread1, y^h^spread2)
}
