package arrowconv

import (
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Record returns a flat batch with no selection as a record of the schema, whose
// fields are [ArrowFields] of the batch's. It shares the batch's numbers, so the
// batch must not be written while the record is in use. The collector frees it.
func Record(schema *arrow.Schema, b *vector.Batch) (arrow.Record, error) {
	columns := make([]arrow.Array, len(b.Cols))
	for i, v := range b.Cols {
		d, err := data(schema.Field(i).Type, v)
		if err != nil {
			return nil, err
		}
		columns[i] = array.MakeFromData(d)
	}
	return array.NewRecord(schema, columns, int64(b.Len)), nil
}

// bitmap returns a bit for each flag, set where the flag is as wanted, and how many are not.
func bitmap(flags []bool, wanted bool) (*memory.Buffer, int) {
	bits, others := make([]byte, bitutil.BytesForBits(int64(len(flags)))), len(flags)
	for i, flag := range flags {
		if flag == wanted {
			bitutil.SetBit(bits, i)
			others--
		}
	}
	return memory.NewBufferBytes(bits), others
}

func data(t arrow.DataType, v *vector.Vector) (_ arrow.ArrayData, err error) {
	buffers, nulls := []*memory.Buffer{nil}, 0
	if v.Type == types.NullType {
		return array.NewData(t, v.Len, buffers, nil, v.Len, 0), nil
	}
	if v.Nulls != nil {
		buffers[0], nulls = bitmap(v.Nulls, false)
	}
	add := func(b []byte) { buffers = append(buffers, memory.NewBufferBytes(b)) }
	var kids []arrow.ArrayData
	switch {
	case v.Layout == vector.Bool:
		bits, _ := bitmap(vector.Values[bool](v), true)
		buffers = append(buffers, bits)
	case v.Type.Kind() == types.KindDecimal:
		values := make([]decimal128.Num, v.Len)
		for i := range values {
			values[i] = decimal128.New(v.Decimal(i).Hi, v.Decimal(i).Lo)
		}
		add(arrow.Decimal128Traits.CastToBytes(values))
	case v.Layout == vector.Calendar:
		values := make([]arrow.MonthDayNanoInterval, v.Len)
		for i, iv := range vector.Values[vector.Interval](v) {
			if values[i] = (arrow.MonthDayNanoInterval{Months: iv.Months, Days: iv.Days, Nanoseconds: iv.Micros * 1000}); values[i].Nanoseconds/1000 != iv.Micros && !v.IsNull(i) {
				return nil, types.Errorf("ARITHMETIC_OVERFLOW",
					"an interval has more hours than Arrow's nanoseconds can count")
			}
		}
		add(arrow.MonthDayNanoIntervalTraits.CastToBytes(values))
	case v.Layout.IsFixed():
		add(v.Data)
	case v.Layout == vector.Struct:
		kids, err = kidsData(t.(*arrow.StructType).Fields(), v.Kids)
	default:
		// A deep copy puts strings and elements side by side, in the order of their rows.
		packed := vector.New(v.Type)
		packed.AppendRange(v, 0, v.Len)
		offsets, total := make([]int32, 1, v.Len+1), int64(0)
		for _, span := range vector.Values[vector.Span](packed) {
			total += int64(span.Len)
			offsets = append(offsets, int32(total))
		}
		if total > math.MaxInt32 {
			return nil, types.Errorf("EXCEED_LIMIT_LENGTH", "one column of an Arrow record would hold over 2 GiB")
		}
		if add(arrow.Int32Traits.CastToBytes(offsets)); v.Layout == vector.Bytes {
			add(packed.Bytes)
		} else {
			kids, err = elementsData(t, packed.Kids)
		}
	}
	if err != nil {
		return nil, err
	}
	return array.NewData(t, v.Len, buffers, kids, nulls, 0), nil
}

func elementsData(t arrow.DataType, kids []*vector.Vector) ([]arrow.ArrayData, error) {
	m, ok := t.(*arrow.MapType)
	if !ok {
		return kidsData(t.(*arrow.ListType).Fields(), kids)
	}
	parts, err := kidsData([]arrow.Field{m.KeyField(), m.ItemField()}, kids)
	if err != nil {
		return nil, err
	}
	return []arrow.ArrayData{array.NewData(m.Elem(), kids[0].Len, []*memory.Buffer{nil}, parts, 0, 0)}, nil
}

func kidsData(fields []arrow.Field, kids []*vector.Vector) (_ []arrow.ArrayData, err error) {
	all := make([]arrow.ArrayData, len(kids))
	for k, kid := range kids {
		if all[k], err = data(fields[k].Type, kid); err != nil {
			return nil, err
		}
	}
	return all, nil
}
