package tabletest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

var atoms = []types.DataType{
	types.NullType, types.BooleanType, types.ByteType, types.ShortType, types.IntegerType, types.LongType, types.FloatType, types.DoubleType,
	types.DecimalType(9, 2), types.DecimalType(18, 0), types.DecimalType(19, 5), types.DecimalType(38, 10), types.StringType, types.BinaryType,
	types.DateType, types.TimestampType, types.TimestampNTZType, types.TimeType(6),
	types.YearMonthIntervalType(types.Year, types.Month), types.DayTimeIntervalType(types.Day, types.Second),
}

// RandomSchema returns a few columns of any type that binary formats hold, nested up to a depth.
func RandomSchema(r *rand.Rand, depth int) types.Schema {
	schema := make(types.Schema, 1+r.IntN(4))
	for i := range schema {
		t := atoms[r.IntN(len(atoms))]
		if depth > 0 && r.IntN(2) == 0 {
			inner := RandomSchema(r, depth-1)
			t = [...]types.DataType{
				types.ArrayType(inner[0].Type, true), types.MapType(types.StringType, inner[0].Type, true), types.StructType(inner...),
			}[r.IntN(3)]
		}
		schema[i] = types.Field{Name: fmt.Sprint("c", i), Type: t, Nullable: true}
	}
	return schema
}

// RandomBatch returns n rows. Each column has its own share of NULLs and of repeated values.
func RandomBatch(r *rand.Rand, schema types.Schema, n int) *vector.Batch {
	b := &vector.Batch{Len: n}
	for _, f := range schema {
		v, gap, repeat := vector.New(f.Type), []int{1, 3, 100, math.MaxInt32}[r.IntN(4)], r.IntN(2) == 0
		for i := range n {
			if repeat && i > 5 {
				v.AppendRow(v.Row(i-1-r.IntN(5)), 0)
			} else {
				fill(r, v, v.Grow(1), gap)
			}
		}
		b.Cols = append(b.Cols, v)
	}
	return b
}

// fill makes row i NULL, once in gap times, or else a random value.
func fill(r *rand.Rand, v *vector.Vector, i, gap int) {
	if r.IntN(gap) == 0 || v.Type == types.NullType {
		v.SetNull(i)
		return
	}
	number := r.Int64() >> r.IntN(64) * int64(1-2*r.IntN(2))
	float := []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, r.NormFloat64()}[min(r.IntN(20), 4)]
	switch t := v.Type; t.Kind() {
	case types.KindBoolean:
		vector.Values[bool](v)[i] = number > 0
	case types.KindFloat:
		vector.Values[float32](v)[i] = float32(float)
	case types.KindDouble:
		vector.Values[float64](v)[i] = float
	case types.KindDecimal:
		_, rest := decimal.Mul64(number, r.Int64()).QuoRem(decimal.Pow10(t.Precision()))
		v.SetDecimal(i, rest)
	case types.KindString, types.KindBinary:
		v.SetStr(i, strings.Repeat("é", r.IntN(4))+fmt.Sprint(number)[r.IntN(2):])
	case types.KindTime:
		v.SetInt(i, r.Int64N(86400e6)*1000)
	case types.KindStruct:
		for _, kid := range v.Kids {
			fill(r, kid, i, gap)
		}
	case types.KindArray, types.KindMap:
		start := v.Kids[0].Len
		for k := range r.IntN(4) {
			if t.Kind() == types.KindMap {
				v.Kids[0].AppendStr(fmt.Sprint("k", k))
			}
			last := v.Kids[len(v.Kids)-1]
			fill(r, last, last.Grow(1), gap)
		}
		v.EndList(i, start)
	default:
		v.SetInt(i, number)
	}
}

// Print returns a batch's live rows as [Rows] does.
func Print(b *vector.Batch, settings conf.Settings) []string {
	cells := make([][]string, b.Rows())
	for _, v := range b.Cols {
		printer := cast.NewPrinter(v.Type, cast.AsHive, settings)
		for k, i := range b.Live() {
			cells[k] = append(cells[k], string(printer(nil, v, int(i))))
		}
	}
	var rows []string
	for _, row := range cells {
		rows = append(rows, strings.Join(row, "|"))
	}
	return rows
}
