package numeric

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("hash",
		builtin.Func{Name: "hash", Params: "value...", Help: "Spark's 32-bit Murmur3 hash of the values.", Bind: hashOf(types.IntegerType, murmur3)},
		builtin.Func{Name: "xxhash64", Params: "value...", Help: "Spark's 64-bit xxHash of the values.", Bind: hashOf(types.LongType, xxhash64)},
	)
}

func hashOf(t types.DataType, sum func(data []byte, seed uint64) uint64) func(*builtin.Call) (expr.Expr, error) {
	const firstSeed = 42
	start := func(*expr.Env) expr.Kernel {
		h := &hasher{sum: sum}
		var seeds []uint64
		return func(out *vector.Vector, args []*vector.Vector) error {
			seeds = vector.Resize(seeds, out.Len)
			vector.Fill(seeds, firstSeed)
			for _, v := range args {
				h.column(v, seeds)
			}
			for i, seed := range seeds {
				out.SetInt(i, int64(seed))
			}
			return nil
		}
	}
	return func(c *builtin.Call) (expr.Expr, error) {
		for _, arg := range c.Args {
			for part := range arg.Type().Walk() {
				if kind := part.Kind(); kind == types.KindMap || kind == types.KindVariant {
					return nil, c.Mismatch("HASH_"+strings.ToUpper(kind.String())+"_TYPE", "equal values of a %s type may hash differently", kind)
				}
			}
		}
		call := c.Apply(t, expr.Function{Total: true, New: start})
		call.Null = false
		return call, nil
	}
}

// hasher feeds values to a hash of bytes as Spark does: each result seeds the next, and NULL changes nothing.
type hasher struct {
	sum     func(data []byte, seed uint64) uint64
	scratch [16]byte
}

// column feeds each row of v to that row's seed.
func (h *hasher) column(v *vector.Vector, seeds []uint64) {
	width := v.Layout.Width()
	inPlace := (v.Layout == vector.Int32 || v.Layout == vector.Int64) && !cpu.IsBigEndian
	for i, seed := range seeds {
		switch {
		case v.IsNull(i):
		case inPlace:
			seeds[i] = h.sum(v.Data[i*width:][:width], seed)
		case v.Layout == vector.Bytes:
			seeds[i] = h.sum(v.BytesAt(i), seed)
		default:
			seeds[i] = h.value(v, i, seed)
		}
	}
}

func (h *hasher) fields(columns []*vector.Vector, i int, seed uint64) uint64 {
	for _, v := range columns {
		if !v.IsNull(i) {
			seed = h.value(v, i, seed)
		}
	}
	return seed
}

// word hashes the low bytes of n.
func (h *hasher) word(n int64, bytes int, seed uint64) uint64 {
	binary.LittleEndian.PutUint64(h.scratch[:], uint64(n))
	return h.sum(h.scratch[:bytes], seed)
}

func (h *hasher) value(v *vector.Vector, i int, seed uint64) uint64 {
	const floatNaN, doubleNaN = 0x7fc00000, 0x7ff8000000000000
	switch v.Layout {
	case vector.Bool:
		return h.word(int64(v.Data[i]), 4, seed)
	case vector.Float32:
		if x := vector.Values[float32](v)[i]; !math.IsNaN(float64(x)) {
			return h.word(int64(math.Float32bits(withoutNegativeZero(x))), 4, seed)
		}
		return h.word(floatNaN, 4, seed)
	case vector.Float64:
		if x := vector.Values[float64](v)[i]; !math.IsNaN(x) {
			return h.word(int64(math.Float64bits(withoutNegativeZero(x))), 8, seed)
		}
		return h.word(doubleNaN, 8, seed)
	case vector.Int128: // as the fewest big-endian bytes that keep the sign
		x := v.Decimal(i)
		data := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(h.scratch[:0], uint64(x.Hi)), x.Lo)
		for len(data) > 1 && int8(data[0]) == int8(data[1])>>7 {
			data = data[1:]
		}
		return h.sum(data, seed)
	case vector.Calendar:
		x := vector.Values[vector.Interval](v)[i]
		return h.word(int64(x.Months), 4, h.word(int64(x.Days), 4, h.word(x.Micros, 8, seed)))
	case vector.Bytes:
		return h.sum(v.BytesAt(i), seed)
	case vector.Struct:
		return h.fields(v.Kids, i, seed)
	case vector.List:
		for j, end := v.Range(i); j < end; j++ {
			seed = h.fields(v.Kids, j, seed)
		}
		return seed
	default:
		return h.word(v.Int(i), max(v.Layout.Width(), 4), seed)
	}
}

// murmur3 is MurmurHash3 x86_32, except that, as in Spark, each byte after the last whole word counts as a word.
func murmur3(data []byte, seed uint64) uint64 {
	h := uint32(seed)
	for rest := data; len(rest) > 0; {
		k, size := uint32(int8(rest[0])), 1
		if len(rest) >= 4 {
			k, size = binary.LittleEndian.Uint32(rest), 4
		}
		h = bits.RotateLeft32(h^bits.RotateLeft32(k*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
		rest = rest[size:]
	}
	h ^= uint32(len(data))
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return uint64(h ^ h>>16)
}

// xxhash64 is XXH64, by its specification.
func xxhash64(data []byte, seed uint64) uint64 {
	const p1, p2, p3, p4, p5 = 0x9e3779b185ebca87, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9, 0x85ebca77c2b2ae63, 0x27d4eb2f165667c5
	round := func(lane, word uint64) uint64 { return bits.RotateLeft64(lane+word*p2, 31) * p1 }
	h, size := seed+p5, len(data)
	if size >= 32 {
		lanes := [...]uint64{seed + p1 + p2, seed + p2, seed, seed - p1}
		for ; len(data) >= 32; data = data[32:] {
			for k, lane := range lanes {
				lanes[k] = round(lane, binary.LittleEndian.Uint64(data[8*k:]))
			}
		}
		h = 0
		for k, by := range [...]int{1, 7, 12, 18} {
			h += bits.RotateLeft64(lanes[k], by)
		}
		for _, lane := range lanes {
			h = (h^round(0, lane))*p1 + p4
		}
	}
	for h += uint64(size); len(data) >= 8; data = data[8:] {
		h = bits.RotateLeft64(h^round(0, binary.LittleEndian.Uint64(data)), 27)*p1 + p4
	}
	if len(data) >= 4 {
		h, data = bits.RotateLeft64(h^uint64(binary.LittleEndian.Uint32(data))*p1, 23)*p2+p3, data[4:]
	}
	for _, b := range data {
		h = bits.RotateLeft64(h^uint64(b)*p5, 11) * p1
	}
	h = (h ^ h>>33) * p2
	h = (h ^ h>>29) * p3
	return h ^ h>>32
}
