package arrowconv_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

// convert returns all but the first of the values in a JSON list, so that the array has an offset.
func convert(t *testing.T, from arrow.DataType, list string) (*vector.Vector, error) {
	whole, _, err := array.FromJSON(memory.DefaultAllocator, from, strings.NewReader(list), array.WithUseNumber())
	require.NoError(t, err)
	to, err := arrowconv.Type(from)
	require.NoError(t, err)
	v := vector.New(to)
	return v, arrowconv.Append(v, array.NewSlice(whole, 1, int64(whole.Len())), 0, whole.Len()-1)
}

func TestArrowValues(t *testing.T) {
	for _, c := range []struct {
		from       arrow.DataType
		list, want string
	}{
		{arrow.PrimitiveTypes.Int16, `[1, null, -2]`, "smallint: NULL -2"},
		{arrow.PrimitiveTypes.Uint8, `[1, 255]`, "smallint: 255"},
		{arrow.PrimitiveTypes.Uint64, `[1, "18446744073709551615"]`, "decimal(20,0): 18446744073709551615"},
		{arrow.FixedWidthTypes.Float16, `[1, -1.5, 0]`, "float: -1.5 0.0"},
		{arrow.BinaryTypes.StringView, `["a", "longer-than-twelve-bytes", null]`, "string: longer-than-twelve-bytes NULL"},
		{arrow.FixedWidthTypes.Date64, `[0, "1969-12-31"]`, "date: 1969-12-31"},
		{arrow.FixedWidthTypes.Time32s, `[0, 3661]`, "time(6): 01:01:01"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `[0, -1000]`, "timestamp_ntz: 1969-12-31 23:59:59.999999"},
		{&arrow.Decimal128Type{Precision: 4, Scale: 2}, `["1", "-0.05"]`, "decimal(4,2): -0.05"},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `["a", "b", null, "a"]`, "string: b NULL a"},
		{arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Int32), `[[1, 2], null, [3, null]]`, "array<int>: NULL [3,null]"},
		{arrow.LargeListOf(arrow.FixedWidthTypes.Boolean), `[[false], [], [true]]`, "array<boolean>: [] [true]"},
		{
			arrow.MapOf(arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int8),
			`[[{"key": "a", "value": 1}], [{"key": "b", "value": 2}]]`, `map<string,tinyint>: {"b":2}`,
		},
		{arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Int8, Nullable: true}), `[{"x": 1}, null, {"x": 2}]`, `struct<x:tinyint>: NULL {"x":2}`},
	} {
		v, err := convert(t, c.from, c.list)
		require.NoError(t, err)
		rows := tabletest.Print(&vector.Batch{Cols: []*vector.Vector{v}, Len: v.Len}, conf.Settings{})
		assert.Equal(t, c.want, v.Type.String()+": "+strings.Join(rows, " "))
	}
}

func TestNothingIsRoundedInSilence(t *testing.T) {
	_, err := convert(t, &arrow.TimestampType{Unit: arrow.Nanosecond}, `[0, 1]`)
	assert.ErrorContains(t, err, "cannot hold exactly")
	_, err = convert(t, arrow.FixedWidthTypes.Duration_s, `[0, 9223372036855]`)
	assert.ErrorContains(t, err, "cannot hold exactly")
	_, err = arrowconv.Type(&arrow.Decimal256Type{Precision: 40})
	assert.ErrorContains(t, err, "[UNSUPPORTED_ARROWTYPE]")
}

func TestRecord(t *testing.T) {
	lists := vector.Make(types.ArrayType(types.StringType, true), 3)
	lists.Kids[0].AppendStr("late")
	lists.EndList(2, 0)
	lists.Kids[0].AppendStr("early")
	lists.EndList(0, 1)
	lists.SetNull(1)
	prices := vector.Of[int64](types.DecimalType(5, 2), -1, 0, 250)
	fields, err := arrowconv.ArrowFields(types.Schema{{Name: "l", Type: lists.Type}, {Name: "p", Type: prices.Type}})
	require.NoError(t, err)
	record, err := arrowconv.Record(arrow.NewSchema(fields, nil), &vector.Batch{Cols: []*vector.Vector{lists, prices}, Len: 3})
	require.NoError(t, err)
	text, err := record.MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, `[{"l": ["early"], "p": "-0.01"}, {"l": null, "p": "0"}, {"l": ["late"], "p": "2.5"}]`, string(text))
}
