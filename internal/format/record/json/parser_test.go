package json_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/record/json"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// FuzzWhatIsReadSurvivesWriting reads any text as its inferred type and as a variant; printed and read again, it must not change.
func FuzzWhatIsReadSurvivesWriting(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2.5],"b":{"c":"x\n","d":null},"a":[]}`, `[{"a":1},{"a":"x"}]`, `{a:/**/007,'b':NaN}`, `{"a":[1,`} {
		f.Add(seed)
	}
	o, err := format.ReadOptions(map[string]string{"allowComments": "true", "allowUnquotedFieldNames": "true"}, conf.Settings{}, "a test", json.NewOptions)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		inference, err := json.NewInference(o)
		require.NoError(t, err)
		require.NoError(t, inference.AddRecord(text))
		for _, as := range []types.DataType{types.StructType(inference.Schema()...), types.VariantType} {
			p, err := json.NewParser(o, as)
			if err != nil {
				continue // the text has a field with the name of the corrupt-record column
			}
			printer, err := json.NewPrinter(o, as)
			require.NoError(t, err)
			out := vector.Make(as, 3)
			require.NoError(t, p.Value(out, 0, text))
			require.NoError(t, p.Value(out, 1, string(printer(nil, out, 0))))
			require.NoError(t, p.Value(out, 2, string(printer(nil, out, 1))))
			require.Equal(t, string(printer(nil, out, 1)), string(printer(nil, out, 2)))
		}
	})
}

func TestParsingAllocatesNothing(t *testing.T) {
	o, err := format.ReadOptions(nil, conf.Settings{}, "a test", json.NewOptions)
	require.NoError(t, err)
	row := types.StructType(types.Field{Name: "n", Type: types.LongType}, types.Field{Name: "l", Type: types.ArrayType(types.StringType, true)})
	p, err := json.NewParser(o, row)
	require.NoError(t, err)
	records, out := vector.OfStrings(types.StringType, `{"n":1,"x":{"y":2},"l":["a\n"]}`, `{"l":[],"n":2}`), vector.New(row)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		p.Begin(records.Bytes, vector.Values[vector.Span](records))
		err = p.Rows(out, 10)
	}))
	require.NoError(t, err)
	require.Equal(t, []int64{1, 2}, vector.Values[int64](out.Kids[0]))
}
