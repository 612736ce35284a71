package csv_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/record/csv"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// FuzzParserAgreesWithSplitter holds the path for simple records to the plain one.
func FuzzParserAgreesWithSplitter(f *testing.F) {
	f.Add("1,2,3,4,5\n,,,\nonly\n\"a,b\",\"c\\\"\",\"\",d\na longer cell,-,another longer cell,x,y,z\n\"open,", uint8(0))
	f.Add("\"a\"\"b\",\"c\"d,e\n,\n", uint8(1))
	f.Add(" a ,, \"b\" ,,c", uint8(2))
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "bc", "", `""`, `"d,e"`, `"f""g"`, `"h\""`, `i"`, `"`, `"j" `, `\`, ","}
	for dialect := range uint8(2) {
		var text strings.Builder
		for i := range 2000 {
			text.WriteString(pieces[r.IntN(1+r.IntN(len(pieces)))] + ",,,\n"[i%4:][:1])
		}
		f.Add(text.String(), dialect)
	}
	dialects := []map[string]string{{}, {"escape": `"`}, {"sep": ",,", "ignoreLeadingWhiteSpace": "true", "unescapedQuoteHandling": "SKIP_VALUE"}}
	schema := types.Schema{{Name: "a", Type: types.StringType}, {Name: "b", Type: types.StringType}, {Name: "c", Type: types.StringType}, {Name: "d", Type: types.StringType}}
	f.Fuzz(func(t *testing.T, text string, dialect uint8) {
		o, err := format.ReadOptions(dialects[int(dialect)%len(dialects)], conf.Settings{}, "a test", csv.ReadOptions)
		require.NoError(t, err)
		columns := []int{2, 0}
		p, err := csv.NewParser(o, schema, columns)
		require.NoError(t, err)
		records := vector.OfStrings(types.StringType, strings.Split(text[:min(len(text), o.MaxColumns-1)], "\n")...)
		_, err = p.Parse(records.Bytes, vector.Values[vector.Span](records))
		require.NoError(t, err)
		for k, place := range columns {
			got := p.Column(k, nil)
			for i := range records.Len {
				cells, err := (&csv.Splitter{Options: o}).Cells(records.Str(i))
				require.NoError(t, err)
				want := append(cells, "", "")[place]
				require.Equal(t, want == "", got.IsNull(i))
				require.Equal(t, want, got.Str(i))
			}
		}
	})
}

func TestParsingAllocatesNothing(t *testing.T) {
	o, err := format.ReadOptions(nil, conf.Settings{}, "a test", csv.ReadOptions)
	require.NoError(t, err)
	schema := types.Schema{{Type: types.LongType}, {Type: types.StringType}, {Type: types.DoubleType}, {Type: types.DateType}, {Type: types.DecimalType(9, 2)}}
	p, err := csv.NewParser(o, schema, []int{0, 1, 2, 3, 4})
	require.NoError(t, err)
	records := vector.OfStrings(types.StringType, "1,a,2.5,2024-01-02,3.25", `2,"b\"",,2024-01-03,1`)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		_, err = p.Parse(records.Bytes, vector.Values[vector.Span](records))
		for k := range schema {
			p.Column(k, nil)
		}
	}))
	require.NoError(t, err)
}
