package vector

import (
	"math"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/types"
)

// BytesAt returns row i of a flat vector of the Bytes layout, without copying.
func (v *Vector) BytesAt(i int) []byte {
	s := reinterpret[Span](v.Data)[i]
	return v.Bytes[s.Off : s.Off+s.Len : s.Off+s.Len]
}

// Str is BytesAt as a string. It shares v's memory, so clone it to keep it,
// as a map key or in a cache for instance.
func (v *Vector) Str(i int) string {
	b := v.BytesAt(i)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// SetStr copies s into row i.
func (v *Vector) SetStr(i int, s string) { v.EndBytes(i, append(v.Bytes, s...)) }

// SetBytes copies b into row i.
func (v *Vector) SetBytes(i int, b []byte) { v.EndBytes(i, append(v.Bytes, b...)) }

// EndBytes makes row i what was appended to v.Bytes to give grown, as in
//
//	v.EndBytes(i, strconv.AppendInt(v.Bytes, n, 10))
func (v *Vector) EndBytes(i int, grown []byte) {
	if uint64(len(grown)) > math.MaxUint32 {
		panic(errTooLarge)
	}
	reinterpret[Span](v.Data)[i] = Span{uint32(len(v.Bytes)), uint32(len(grown) - len(v.Bytes))}
	v.Bytes = grown
}

// Borrow makes v's spans point into bytes, which v neither owns nor writes, until the next Reset.
func (v *Vector) Borrow(bytes []byte) {
	v.lend()
	v.Bytes = bytes[:len(bytes):len(bytes)]
}

// BorrowKids makes a list's spans point into kids, which v neither owns nor writes, until the next Reset.
func (v *Vector) BorrowKids(kids ...*Vector) {
	v.lend()
	v.Kids = kids
}

func (v *Vector) lend() {
	if !v.borrowed {
		v.ownBytes, v.ownKids, v.borrowed = v.Bytes, v.Kids, true
	}
}

// Range returns the rows of Kids that make up the array or map in row i.
func (v *Vector) Range(i int) (from, to int) {
	s := reinterpret[Span](v.Data)[i]
	return int(s.Off), int(s.Off + s.Len)
}

// EndList makes row i the rows of Kids from start to their end, as in
//
//	start := v.Kids[0].Len
//	v.Kids[0].AppendRow(src, j)
//	v.EndList(i, start)
func (v *Vector) EndList(i, start int) {
	reinterpret[Span](v.Data)[i] = Span{uint32(start), uint32(v.Kids[0].Len - start)}
}

// Float returns row i of a flat vector of floats or doubles. Hot loops use [Values].
func (v *Vector) Float(i int) float64 {
	if v.Layout == Float32 {
		return float64(Values[float32](v)[i])
	}
	return Values[float64](v)[i]
}

// Int returns row i of a flat vector of any integer layout. Hot loops use [Values].
func (v *Vector) Int(i int) int64 {
	switch v.Layout {
	case Int8:
		return int64(Values[int8](v)[i])
	case Int16:
		return int64(Values[int16](v)[i])
	case Int32:
		return int64(Values[int32](v)[i])
	default:
		return Values[int64](v)[i]
	}
}

// SetInt writes row i of a vector of any integer layout. The value must fit.
func (v *Vector) SetInt(i int, n int64) {
	switch v.Layout {
	case Int8:
		Values[int8](v)[i] = int8(n)
	case Int16:
		Values[int16](v)[i] = int16(n)
	case Int32:
		Values[int32](v)[i] = int32(n)
	default:
		Values[int64](v)[i] = n
	}
}

// Decimal returns the unscaled value in row i of a flat decimal vector of either layout.
func (v *Vector) Decimal(i int) decimal.Int128 {
	if v.Layout == Int128 {
		return Values[decimal.Int128](v)[i]
	}
	return decimal.FromInt64(v.Int(i))
}

// SetDecimal writes the unscaled value of row i, which must fit the precision.
func (v *Vector) SetDecimal(i int, d decimal.Int128) {
	if v.Layout == Int128 {
		Values[decimal.Int128](v)[i] = d
	} else {
		v.SetInt(i, int64(d.Lo))
	}
}

// Append adds one row to a vector of a fixed layout.
func Append[T Fixed](v *Vector, value T) {
	i := v.Grow(1)
	Values[T](v)[i] = value
}

// AppendStr adds one row to a vector of the Bytes layout.
func (v *Vector) AppendStr(s string) { v.SetStr(v.Grow(1), s) }

// AppendNull adds one NULL row.
func (v *Vector) AppendNull() { v.SetNull(v.Grow(1)) }

// Of returns a vector of the given values. A single value, such as a literal, is a vector of one row.
func Of[T Fixed](t types.DataType, values ...T) *Vector {
	v := Make(t, len(values))
	copy(Values[T](v), values)
	return v
}

// OfStrings is [Of] for the Bytes layout.
func OfStrings(t types.DataType, values ...string) *Vector {
	v := Make(t, len(values))
	for i, s := range values {
		v.SetStr(i, s)
	}
	return v
}

// Null returns one NULL of type t.
func Null(t types.DataType) *Vector {
	v := New(t)
	v.AppendNull()
	return v
}
