// Package variant is the values of the VARIANT type. A value is one byte
// string in which every part is a value too, so taking one out copies nothing.
// The layout is for memory alone and is never stored. It is not offered to users and may change.
package variant

import (
	"encoding/binary"
	"iter"
	"math"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/types"
)

// Kind is a value's first byte.
type Kind uint8

// The kinds, each with what follows it. Numbers are little-endian.
const (
	Null         Kind = iota
	Bool              // 8 bytes: 0 or 1
	Long              // 8 bytes
	Date              // 8 bytes: days
	Timestamp         // 8 bytes: microseconds
	TimestampNTZ      // 8 bytes: microseconds
	Float             // 8 bytes: a double that is a float exactly
	Double            // 8 bytes
	Decimal           // 16 bytes unscaled, and a byte of scale; a fraction ends in no zero
	String            // 4 bytes of length, and that many
	Binary            // as String
	Array             // as String; the bytes are values
	Object            // as Array: a String and a value for each member, in order of key
)

const header = 5 // bytes before the content of String and later kinds

// Value is a well-formed variant.
type Value string

// Kind returns what v is.
func (v Value) Kind() Kind { return Kind(v[0]) }

func (v Value) bytes() []byte { return unsafe.Slice(unsafe.StringData(string(v)), len(v)) }

func view(b []byte) Value { return Value(unsafe.String(unsafe.SliceData(b), len(b))) }

// cut splits the first value off a run of them.
func (v Value) cut() (first, rest Value) {
	size := 9
	switch kind := v.Kind(); {
	case kind >= String:
		size = header + int(binary.LittleEndian.Uint32(v.bytes()[1:]))
	case kind == Decimal:
		size = 18
	case kind == Null:
		size = 1
	}
	return v[:size], v[size:]
}

// Int returns a Bool, Long, Date or timestamp.
func (v Value) Int() int64 { return int64(binary.LittleEndian.Uint64(v.bytes()[1:])) }

// Float returns a Float or Double.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Int())) }

// Decimal returns a Decimal.
func (v Value) Decimal() (unscaled decimal.Int128, scale int) {
	return decimal.Int128{Lo: uint64(v.Int()), Hi: v[8:].Int()}, int(v[17])
}

// Text returns a String or Binary.
func (v Value) Text() string { return string(v[header:]) }

// Elements yields the values of an Array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		var element Value
		for rest := v[header:]; rest != ""; {
			if element, rest = rest.cut(); !yield(element) {
				return
			}
		}
	}
}

// Members yields the keys and values of an Object.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		var key, value Value
		for rest := v[header:]; rest != ""; {
			key, rest = rest.cut()
			if value, rest = rest.cut(); !yield(key.Text(), value) {
				return
			}
		}
	}
}

// Member returns the value of a key, and false if v is no object or lacks it.
func (v Value) Member(key string) (Value, bool) {
	if v.Kind() == Object {
		for k, value := range v.Members() {
			if k == key {
				return value, true
			}
		}
	}
	return "", false
}

// Element returns the value at an index, and false if v is no array or is shorter.
func (v Value) Element(index int) (Value, bool) {
	if v.Kind() == Array {
		for element := range v.Elements() {
			if index--; index < 0 {
				return element, true
			}
		}
	}
	return "", false
}

var scalarTypes = [...]types.DataType{
	Bool: types.BooleanType, Long: types.LongType, Date: types.DateType, Timestamp: types.TimestampType, TimestampNTZ: types.TimestampNTZType,
	Float: types.FloatType, Double: types.DoubleType, String: types.StringType, Binary: types.BinaryType,
	Array: types.VariantType, Object: types.VariantType,
}

// Type returns the SQL type of a scalar, and VARIANT for an array or object.
func (v Value) Type() types.DataType {
	if v.Kind() == Decimal {
		unscaled, scale := v.Decimal()
		return types.DecimalType(max(unscaled.Digits(), scale), scale)
	}
	return scalarTypes[v.Kind()]
}
