package arrowconv

import (
	"encoding/hex"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// maxElements limits the elements that the lists of one call hold.
const maxElements = 1 << 28

// Append adds a copy of the rows of a from up to to. The type of dst must be
// [Type] of a's. A value that the SQL type cannot hold exactly, such as a
// timestamp between two microseconds, is an error.
func Append(dst *vector.Vector, a arrow.Array, from, to int) error {
	if from < 0 || from > to || to > a.Len() || dst.Len+to-from > maxElements {
		return fmt.Errorf("rows %d to %d are not in an Arrow array of %d, or are over %d at once",
			from, to, a.Len(), maxElements)
	}
	switch a := a.(type) {
	case array.ExtensionArray:
		return Append(dst, a.Storage(), from, to)
	case *array.Dictionary:
		values := a.Dictionary()
		for i := from; i < to; i++ {
			if a.IsNull(i) {
				dst.AppendNull()
			} else if err := Append(dst, values, a.GetValueIndex(i), a.GetValueIndex(i)+1); err != nil {
				return err
			}
		}
		return nil
	case *array.RunEndEncoded:
		for i := from; i < to; i++ {
			run := a.GetPhysicalIndex(i)
			if err := Append(dst, a.Values(), run, run+1); err != nil {
				return err
			}
		}
		return nil
	case *array.Struct:
		kids := dst.Kids
		for k, kid := range kids {
			if err := Append(kid, a.Field(k), from, to); err != nil {
				return err
			}
		}
		dst.Kids = nil // they have grown already
		defer func() { dst.Kids = kids }()
	}
	at := dst.Grow(to - from)
	if len(a.NullBitmapBytes()) > 0 && a.NullN() != 0 {
		for i := from; i < to; i++ {
			if a.IsNull(i) {
				dst.SetNull(at + i - from)
			}
		}
	}
	if from == to || dst.Type == types.NullType || dst.Layout == vector.Struct {
		return nil
	}
	width := dst.Layout.Width()
	if sameLayout(a.DataType()) {
		start := a.Data().Offset()
		copy(dst.Data[at*width:], a.Data().Buffers()[1].Bytes()[(start+from)*width:(start+to)*width])
		return nil
	}
	clear(dst.Data[at*width:])
	set := setter(dst, a)
	for i := from; i < to; i++ {
		if row := at + i - from; !dst.IsNull(row) {
			if err := set(row, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// sameLayout reports whether Arrow stores the type's values as a vector does.
func sameLayout(t arrow.DataType) bool {
	switch t.ID() {
	case arrow.INT8, arrow.INT16, arrow.INT32, arrow.INT64, arrow.FLOAT32, arrow.FLOAT64, arrow.DATE32, arrow.INTERVAL_MONTHS:
		return true
	case arrow.TIMESTAMP, arrow.DURATION:
		return t.(arrow.TemporalWithUnit).TimeUnit() == arrow.Microsecond
	default:
		return false
	}
}

// setter returns the function that writes a row of dst from value i of a.
func setter(dst *vector.Vector, a arrow.Array) func(row, i int) error {
	always := func(set func(row, i int)) func(row, i int) error {
		return func(row, i int) error {
			set(row, i)
			return nil
		}
	}
	switch a := a.(type) {
	case *array.Boolean:
		return always(func(row, i int) { vector.Values[bool](dst)[row] = a.Value(i) })
	case *array.Uint8:
		return always(func(row, i int) { dst.SetInt(row, int64(a.Value(i))) })
	case *array.Uint16:
		return always(func(row, i int) { dst.SetInt(row, int64(a.Value(i))) })
	case *array.Uint32:
		return always(func(row, i int) { dst.SetInt(row, int64(a.Value(i))) })
	case *array.Uint64:
		return always(func(row, i int) { dst.SetDecimal(row, decimal.Int128{Lo: a.Value(i)}) })
	case *array.Float16:
		return always(func(row, i int) { vector.Values[float32](dst)[row] = FromHalf(a.Value(i).Uint16()) })
	case interface{ Value(int) string }:
		return always(func(row, i int) { dst.SetStr(row, a.Value(i)) })
	case interface{ Value(int) []byte }:
		return always(func(row, i int) { dst.SetBytes(row, a.Value(i)) })
	case *array.Decimal128:
		return func(row, i int) error {
			d := decimal.Int128{Lo: a.Value(i).LowBits(), Hi: a.Value(i).HighBits()}
			dst.SetDecimal(row, d)
			return exactly(d.Fits(dst.Type.Precision()), a, i, dst)
		}
	case array.ListLike:
		return func(row, i int) error { return setList(dst, row, a, i) }
	}
	return timeSetter(dst, a)
}

// FromHalf widens a 16-bit float. The library's own conversion misreads subnormal ones.
func FromHalf(bits uint16) float32 {
	sign, rest := uint32(bits&0x8000)<<16, uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112
}

// UUIDLength is that of the text of a UUID.
const UUIDLength = 36

// AppendUUID adds the text of the UUID that the stored bytes start with.
func AppendUUID(dst, stored []byte) []byte {
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, stored = append(hex.AppendEncode(dst, stored[:size]), '-'), stored[size:]
	}
	return hex.AppendEncode(dst, stored[:6])
}

func exactly(ok bool, a arrow.Array, i int, dst *vector.Vector) error {
	if ok {
		return nil
	}
	return types.Errorf("CAST_OVERFLOW",
		"%s cannot hold exactly the value at index %d of an Arrow array of %s", dst.Type.SQL(), i, a.DataType())
}

func timeSetter(dst *vector.Vector, a arrow.Array) func(row, i int) error {
	var value func(i int) int64
	switch typed := a.(type) {
	case *array.MonthDayNanoInterval:
		return func(row, i int) error {
			v := typed.Value(i)
			vector.Values[vector.Interval](dst)[row] = vector.Interval{Months: v.Months, Days: v.Days, Micros: v.Nanoseconds / 1000}
			return exactly(v.Nanoseconds%1000 == 0, a, i, dst)
		}
	case *array.Date64:
		return func(row, i int) error {
			const day = 86400_000
			v := int64(typed.Value(i))
			dst.SetInt(row, v/day)
			return exactly(dst.Int(row)*day == v, a, i, dst)
		}
	case *array.Time32:
		value = func(i int) int64 { return int64(typed.Value(i)) }
	default:
		values := arrow.Int64Traits.CastFromBytes(a.Data().Buffers()[1].Bytes())[a.Data().Offset():]
		value = func(i int) int64 { return values[i] }
	}
	unit := int64(a.DataType().(arrow.TemporalWithUnit).TimeUnit().Multiplier())
	return func(row, i int) error {
		micros, rest := decimal.Mul64(value(i), unit).QuoRem(decimal.FromInt64(1000))
		n, ok := int64(micros.Lo), micros.IsInt64() && rest.IsZero()
		if dst.Type.Kind() == types.KindTime {
			n, ok = n*1000, ok && 0 <= n && n < (24*time.Hour).Microseconds()
		}
		dst.SetInt(row, n)
		return exactly(ok, a, i, dst)
	}
}

func setList(dst *vector.Vector, row int, a array.ListLike, i int) error {
	parts := []arrow.Array{a.ListValues()}
	if m, ok := a.(*array.Map); ok {
		parts = []arrow.Array{m.Keys(), m.Items()}
	}
	from, to := a.ValueOffsets(i)
	start := dst.Kids[0].Len
	for k, part := range parts {
		if err := Append(dst.Kids[k], part, int(from), int(to)); err != nil {
			return err
		}
	}
	for j := start; len(parts) == 2 && j < dst.Kids[0].Len; j++ {
		if dst.Kids[0].IsNull(j) {
			return types.Errorf("NULL_MAP_KEY", "the map at index %d of an Arrow array has a NULL key", i)
		}
	}
	dst.EndList(row, start)
	return nil
}
