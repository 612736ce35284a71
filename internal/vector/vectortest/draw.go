// Package vectortest draws random vectors for property tests. It is not offered
// to users and may change.
package vectortest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Types has a type of every layout.
var Types = []types.DataType{
	types.BooleanType, types.ByteType, types.ShortType, types.IntegerType, types.LongType, types.DecimalType(30, 2),
	types.FloatType, types.DoubleType, types.CalendarIntervalType, types.StringType,
	types.ArrayType(types.StringType, true), types.MapType(types.IntegerType, types.DoubleType, true),
	types.StructType(
		types.Field{Name: "a", Type: types.ArrayType(types.LongType, true), Nullable: true},
		types.Field{Name: "s", Type: types.StringType, Nullable: true},
	),
}

// Draw returns n flat rows of type t. They repeat often, and include edge values and, half the time, NULLs.
func Draw(r *rand.Rand, t types.DataType, n int) *vector.Vector {
	v, nulls := vector.Make(t, n), r.IntN(2) == 0
	for i := range n {
		fill(r, v, i, nulls)
	}
	return v
}

func fill(r *rand.Rand, v *vector.Vector, i int, nulls bool) {
	integer := [...]int64{0, 1, -1, math.MaxInt64, math.MinInt64, r.Int64N(50), r.Int64N(1000), r.Int64()}[r.IntN(8)]
	float := [...]float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), r.NormFloat64()}[r.IntN(6)]
	switch v.Layout {
	case vector.Bool:
		vector.Values[bool](v)[i] = integer&1 == 0
	case vector.Int128:
		v.SetDecimal(i, decimal.Int128{Lo: uint64(integer), Hi: r.Int64N(3) - 1})
	case vector.Float32:
		vector.Values[float32](v)[i] = float32(float)
	case vector.Float64:
		vector.Values[float64](v)[i] = float
	case vector.Calendar:
		vector.Values[vector.Interval](v)[i] = vector.Interval{Months: r.Int32N(2), Days: r.Int32N(2), Micros: integer}
	case vector.Bytes:
		v.SetStr(i, strings.Repeat("a", [...]int{0, 0, 6, 7, 14, 130}[r.IntN(6)])+[...]string{"", "\x00", "b", "é", fmt.Sprint(integer)}[r.IntN(5)])
	case vector.List:
		start := v.Kids[0].Len
		for range r.IntN(3) {
			for _, kid := range v.Kids {
				fill(r, kid, kid.Grow(1), nulls)
			}
		}
		v.EndList(i, start)
	case vector.Struct:
		for _, kid := range v.Kids {
			fill(r, kid, i, nulls)
		}
	default:
		v.SetInt(i, integer)
	}
	if nulls && r.IntN(5) == 0 {
		v.SetNull(i)
	}
}

// Encode returns the rows of a flat vector with a dictionary, if it has a layout that may have one and a row.
func Encode(v *vector.Vector) *vector.Vector {
	if v.Layout > vector.Bytes || v.Len == 0 {
		return v
	}
	dict, encoded := vector.New(v.Type), vector.New(v.Type)
	dict.Gather(v, nil)
	dict.Nulls = nil
	copy(encoded.ResetCodes(dict, v.Len), vector.Sequence(v.Len))
	if v.Nulls != nil {
		copy(encoded.NullMask(), v.Nulls)
	}
	return encoded
}

// Texts returns each row as text, without using the code that copies or compares
// vectors. Rows that SQL finds equal have the same text.
func Texts(v *vector.Vector) []string {
	texts := make([]string, v.Len)
	for i := range texts {
		texts[i] = text(v, i)
	}
	return texts
}

func text(v *vector.Vector, i int) string {
	if v.IsNull(i) {
		return "NULL"
	}
	if v.Dict != nil {
		return text(v.Dict, int(v.Codes()[i]))
	}
	from, to := i, i+1
	switch v.Layout {
	case vector.Bytes:
		return fmt.Sprintf("%q", v.Str(i))
	case vector.Float32:
		return fmt.Sprint(vector.Values[float32](v)[i] + 0)
	case vector.Float64:
		return fmt.Sprint(vector.Values[float64](v)[i] + 0)
	case vector.List:
		from, to = v.Range(i)
	case vector.Struct:
	default:
		return fmt.Sprintf("%x", v.Data[i*v.Layout.Width():(i+1)*v.Layout.Width()])
	}
	var parts []string
	for j := from; j < to; j++ {
		for _, kid := range v.Kids {
			parts = append(parts, text(kid, j))
		}
	}
	return fmt.Sprint(parts)
}
