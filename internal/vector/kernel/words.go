package kernel

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
)

// A sort key is read as a series of 64-bit words that order as its values do. A wide decimal has two. A string's
// word is seven bytes and their count, which is 8 if more bytes follow. Any other number has one.

const (
	signBit   = 1 << 63
	wordBytes = 7 // of a string
)

// HasWords reports whether [Words] can tell values of a layout apart.
func HasWords(l vector.Layout) bool { return l != vector.Calendar && l <= vector.Bytes }

// FitsWord reports whether values of a layout that are not NULL tie only if their [Words] do.
func FitsWord(l vector.Layout) bool { return l.IsFixed() && l.Width() <= 8 }

// Words sets words[k] from row rows[k] of a flat vector, such that a row with a lesser word comes first in the order.
func Words(v *vector.Vector, o Order, rows []int32, words []uint64) {
	words = words[:len(rows)]
	switch {
	case v.Layout == vector.Int128:
		values := vector.Values[decimal.Int128](v)
		for k, i := range rows {
			word := values[i].Lo ^ signBit
			if !values[i].IsInt64() {
				word = ^uint64(values[i].Hi >> 63)
			}
			words[k] = word ^ o.flip()
		}
	case HasWords(v.Layout):
		fillWords(v, 0, o.flip(), rows, words)
	default:
		clear(words)
	}
	if v.Nulls != nil {
		null := -uint64(Bit(!o.NullsFirst))
		for k, i := range rows {
			if v.Nulls[i] {
				words[k] = null
			}
		}
	}
}

// flattenStructs returns keys that order alike. Each struct gives way to a key for whether it is NULL, and its fields.
func flattenStructs(keys []*vector.Vector, orders []Order) ([]*vector.Vector, []Order) {
	if !slices.ContainsFunc(keys, func(v *vector.Vector) bool { return v.Layout == vector.Struct }) {
		return keys, orders
	}
	var flat []*vector.Vector
	var flatOrders []Order
	for k, v := range keys {
		if v.Layout != vector.Struct {
			flat, flatOrders = append(flat, v), append(flatOrders, orders[k])
			continue
		}
		presence := &vector.Vector{Layout: vector.Bool, Len: v.Len, Data: make([]byte, v.Len), Nulls: v.Nulls}
		flat, flatOrders = append(flat, presence), append(flatOrders, orders[k])
		for _, kid := range v.Kids {
			field := *kid
			if v.Nulls != nil { // The fields of a NULL have any values.
				field.Nulls = make([]bool, v.Len)
				for i, null := range v.Nulls {
					field.Nulls[i] = null || kid.IsNull(i)
				}
			}
			descending := orders[k].Descending
			flat, flatOrders = append(flat, &field), append(flatOrders, Order{Descending: descending, NullsFirst: !descending})
		}
	}
	return flattenStructs(flat, flatOrders)
}

// IntegerOf returns the integer that has a word.
func (o Order) IntegerOf(word uint64) int64 { return int64(word ^ o.flip() ^ signBit) }

// flip returns the bits that the order inverts in a word.
func (o Order) flip() uint64 { return -uint64(Bit(o.Descending)) }

// fillWords is sortWord for many rows, with some bits inverted.
func fillWords(v *vector.Vector, at int, flip uint64, rows []int32, words []uint64) {
	words = words[:len(rows)]
	switch v.Layout {
	case vector.Int32:
		fillIntegerWords(vector.Values[int32](v), flip, rows, words)
	case vector.Int64:
		fillIntegerWords(vector.Values[int64](v), flip, rows, words)
	case vector.Bool:
		for k, i := range rows {
			words[k] = uint64(Bit(v.Data[i] != 0)) ^ flip
		}
	case vector.Float64:
		values := vector.Values[float64](v)
		for k, i := range rows {
			words[k] = floatWord(values[i]) ^ flip
		}
	case vector.Bytes:
		spans := vector.Values[vector.Span](v)
		for k, i := range rows {
			words[k] = stringWord(v.Bytes, spans[i], at) ^ flip
		}
	default:
		for k, i := range rows {
			words[k] = sortWord(v, int(i), at) ^ flip
		}
	}
}

func fillIntegerWords[T vector.Integer](values []T, flip uint64, rows []int32, words []uint64) {
	for k, i := range rows {
		words[k] = uint64(values[i]) ^ signBit ^ flip
	}
}

// sortWord returns the word of row i that starts so many bytes into its value.
func sortWord(v *vector.Vector, i, at int) uint64 {
	switch v.Layout {
	case vector.Bool:
		return uint64(Bit(vector.Values[bool](v)[i]))
	case vector.Float32:
		return floatWord(float64(vector.Values[float32](v)[i]))
	case vector.Float64:
		return floatWord(vector.Values[float64](v)[i])
	case vector.Int128:
		x := vector.Values[decimal.Int128](v)[i]
		if at == 0 {
			return uint64(x.Hi) ^ signBit
		}
		return x.Lo
	case vector.Bytes:
		return stringWord(v.Bytes, vector.Values[vector.Span](v)[i], at)
	default:
		return uint64(v.Int(i)) ^ signBit
	}
}

// nextWord returns where the word of row i starts that follows the one at the given byte, or 0 if that is its last.
func nextWord(v *vector.Vector, i, at int) int {
	switch {
	case v.Layout == vector.Int128 && at == 0:
		return 8
	case v.Layout == vector.Bytes && int(vector.Values[vector.Span](v)[i].Len) > at+wordBytes:
		return at + wordBytes
	}
	return 0
}

func floatWord(x float64) uint64 {
	word := floatBits(x)
	return word ^ (uint64(int64(word)>>63) | signBit)
}

// stringWord gives 0 for a string that ends before the given byte.
func stringWord(heap []byte, s vector.Span, at int) uint64 {
	n := min(max(int(s.Len)-at, 0), 8)
	from := int(s.Off) + min(at, int(s.Len))
	if from+8 <= len(heap) {
		return binary.BigEndian.Uint64(heap[from:])&^(math.MaxUint64>>(8*min(n, wordBytes))) | uint64(n)
	}
	var word [8]byte
	word[7] = byte(copy(word[:], heap[from:from+n]))
	return binary.BigEndian.Uint64(word[:])
}
