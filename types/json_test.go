package types_test

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/types"
)

// row takes names and values in turn. JSON is written from the values, so the fields' types do not matter.
func row(pairs ...any) types.Row {
	var fields []types.Field
	var values []any
	for i := 0; i < len(pairs); i += 2 {
		fields = append(fields, types.Field{Name: pairs[i].(string), Type: types.StringType})
		values = append(values, pairs[i+1])
	}
	return types.NewRow(types.StructType(fields...), values...)
}

func TestValuesAsJSON(t *testing.T) {
	day, clock := types.Date{Year: 2024, Month: 3, Day: 9}, types.Time{Hour: 17, Minute: 5, Nanosecond: 25e7}
	variant, err := types.ParseVariant(`{"a": [1]}`)
	require.NoError(t, err)
	for want, value := range map[string]any{
		`{"z":1,"a\"":"x","n":null}`: row("z", int64(1), `a"`, "x", "n", nil),
		`{}`:                         types.Row{},
		`[{"s":{"l":[true,null]}}]`:  []types.Row{row("s", row("l", []any{true, nil}))},

		`{"m":{"b":1,"a":null}}`:                 row("m", []types.MapEntry{{Key: "b", Value: int32(1)}, {Key: "a"}}),
		`{"m":{"1":[],"[2]":{}}}`:                row("m", []types.MapEntry{{Key: int32(1), Value: []any{}}, {Key: []any{2}, Value: []types.MapEntry{}}}),
		`{"f":["NaN","-Infinity",0.1]}`:          row("f", []any{math.NaN(), float32(math.Inf(-1)), float32(0.1)}),
		`{"d":"19.90","b":"AP8="}`:               row("d", types.NewDecimal(1990, 2), "b", []byte{0, 255}),
		`{"t":"10000-01-02T03:04:05Z"}`:          row("t", time.Date(10000, 1, 2, 3, 4, 5, 0, time.UTC)),
		`{"v":{"a":[1]},"d":"2024-03-09"}`:       row("v", variant, "d", day),
		`["17:05:00.25",18,1000000000]`:          []any{clock, types.YearMonthInterval(18), time.Second},
		`{"Months":1,"Days":2,"Microseconds":3}`: types.CalendarInterval{Months: 1, Days: 2, Microseconds: 3},

		`[{"Name":"a","Type":"decimal(10,2)","Nullable":true,"Comment":""}]`: types.Schema{{Name: "a", Type: types.DecimalType(10, 2), Nullable: true}},
	} {
		text, err := json.Marshal(value)
		require.NoError(t, err, want)
		assert.Equal(t, want, string(text))
	}
	_, err = json.Marshal(types.NewRow(types.StructType(), 1))
	assert.ErrorContains(t, err, "1 values for 0 fields")
}

func TestValuesComeBackFromJSONOrSayWhyNot(t *testing.T) {
	type values struct {
		Clock types.Time
		Local types.TimestampNTZ
	}
	clock := types.Time{Hour: 17, Minute: 5, Nanosecond: 25e7}
	want := values{clock, types.TimestampNTZ{Date: types.Date{Year: 2024, Month: 3, Day: 9}, Time: clock}}
	text, err := json.Marshal(want)
	require.NoError(t, err)
	var got values
	require.NoError(t, json.Unmarshal(text, &got))
	assert.Equal(t, want, got)
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"a":1}`), new(types.Row)), "a struct or a map")
}
