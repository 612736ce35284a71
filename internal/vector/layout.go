package vector

import (
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/types"
)

// Layout is how a vector stores the values of a type.
type Layout uint8

// The layouts, each with the Go type that [Values] returns and the SQL types stored so.
const (
	Bool     Layout = iota // bool: boolean, and void, whose rows are all NULL
	Int8                   // int8: tinyint
	Int16                  // int16: smallint
	Int32                  // int32: int; date in days since 1970; year-month interval in months
	Int64                  // int64: bigint; unscaled decimal up to 18 digits; timestamps and day-time interval in microseconds; time in nanoseconds
	Int128                 // decimal.Int128: unscaled decimal above 18 digits
	Float32                // float32
	Float64                // float64
	Calendar               // Interval
	Bytes                  // Span of Vector.Bytes: string, char, varchar, binary, variant
	List                   // Span of rows of Vector.Kids: array has one kid, map has keys and values
	Struct                 // no values of its own: row i is row i of each of Vector.Kids
)

// Span is a run of bytes, or of rows of a child vector. Spans may overlap and
// come in any order, so rows can be written in any order and picked without
// copying what they point to.
type Span struct{ Off, Len uint32 }

// Interval is a value of the calendar interval type.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// Integer is the Go types of the integer layouts.
type Integer interface{ int8 | int16 | int32 | int64 }

// Float is the Go types of the floating layouts.
type Float interface{ float32 | float64 }

// Number is the Go types that have arithmetic operators.
type Number interface{ Integer | Float }

// Fixed is the Go types that a vector stores one of for each row.
type Fixed interface {
	bool | Number | decimal.Int128 | Interval | Span
}

// LayoutOf returns the layout of vectors of type t.
func LayoutOf(t types.DataType) Layout {
	if t.Kind() == types.KindDecimal && t.Precision() > decimal.MaxShort {
		return Int128
	}
	return layouts[t.Kind()]
}

var layouts = [...]Layout{
	types.KindNull: Bool, types.KindBoolean: Bool, types.KindByte: Int8, types.KindShort: Int16,
	types.KindInteger: Int32, types.KindDate: Int32, types.KindYearMonthInterval: Int32,
	types.KindLong: Int64, types.KindDecimal: Int64, types.KindTimestamp: Int64, types.KindTimestampNTZ: Int64,
	types.KindTime: Int64, types.KindDayTimeInterval: Int64,
	types.KindFloat: Float32, types.KindDouble: Float64, types.KindCalendarInterval: Calendar,
	types.KindString: Bytes, types.KindChar: Bytes, types.KindVarchar: Bytes, types.KindBinary: Bytes, types.KindVariant: Bytes,
	types.KindArray: List, types.KindMap: List, types.KindStruct: Struct,
}

var widths = [...]int{Bool: 1, Int8: 1, Int16: 2, Int32: 4, Int64: 8, Int128: 16, Float32: 4, Float64: 8, Calendar: 16, Bytes: 8, List: 8, Struct: 0}

// Width returns the bytes that a row takes in Vector.Data.
func (l Layout) Width() int { return widths[l] }

// IsFixed reports whether a row's whole value lies in Vector.Data.
func (l Layout) IsFixed() bool { return l < Bytes }

// IsInteger reports whether l is one of Int8 to Int64.
func (l Layout) IsInteger() bool { return Int8 <= l && l <= Int64 }
