package auto

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/vector"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func TestShortCutsProfileAsTheGeneralWayDoes(t *testing.T) {
	r, o := rand.New(rand.NewPCG(1, 2)), &options{}
	pools := [][]string{
		{"0", "7", "42", "1000", "123456789", "-3", "-0", "", "1234567890123456", "99999999999999999999"},
		{"0", "5", "0.5", "3.9", "3.10", "12.05", "-0.25", "1.234", "100.125", ".5", "0.1234567890123456789", ""},
		{"1", "22", "1,5", "1.234", "007", "00.5", "1.", " 3", "1e+3", "(4)", "x"},
		{"2024-03-25", "2024-02-29 08:15:00", "2024-03-25T23:59:59.123456Z", "25/03/2024", "2023-02-29", "2024-03-25 24:00:00"},
	}
	for range 5000 {
		pool := pools[r.IntN(len(pools))]
		some := []string{pick(r, pool...), pick(r, pool...), pick(r, pool...), pick(r, pool...)}
		all := boolean | numbers | dates
		fast, want := survey{profiles: []*profile{{fits: all}}}, profile{fits: all}
		g, numbers := grid{width: 1}, make([]int64, 12)
		for i := range numbers {
			cell := pick(r, some...)
			g.text, numbers[i] = g.addRow(g.text, []string{cell}), int64(i+1)
			want.filled = want.filled || cell != ""
			if cell != "" && want.fits != 0 {
				want.add(example{cell: strings.TrimSpace(cell), line: numbers[i]}, &value{}, o)
			}
		}
		fast.addRows(&g, numbers, false, &value{}, o)
		got := *fast.profiles[0]
		if got.fits != decimalPoint|decimalComma { // It counts only while both marks are possible.
			got.endsInZero = want.endsInZero
		}
		require.Equal(t, want, got, "%q", some)
	}
}

func TestPlainMomentsAreReadAsOthersAre(t *testing.T) {
	r, read := rand.New(rand.NewPCG(3, 4)), 0
	for range 5000 {
		cell := pick(r, "2024", "0001", "1900") + pick(r, "-02-29", "-12-31", "-13-01", "-01-00") +
			pick(r, "", " 00:00:00", "T23:59:59", " 24:00:00", " 12:60:00", " 12:00:60") +
			pick(r, "", "", ".", ".5", ".000123", ".1234567") + pick(r, "", "", "Z", "+01:00")
		var plain, want moment
		if plain.parsePlain(cell) {
			read++
			require.True(t, want.parseAny(cell, mdy, nil), cell)
			require.Equal(t, want.zone == nil, plain.zone == nil, cell)
			want.zone = plain.zone // Z and UTC differ only in name.
			require.Equal(t, want, plain, cell)
		}
	}
	require.Greater(t, read, 100)
}

func TestSimpleRecordsAreSplitAsOthersAre(t *testing.T) {
	r, simple := rand.New(rand.NewPCG(5, 6)), 0
	for range 300 {
		s := &survey{layout: layout{
			syntax: syntax{separator: ',', quote: '"', backslash: r.IntN(2) == 0, keepSpace: r.IntN(2) == 0},
			header: []string{"h", "h"}, least: 2, width: 2, null: pick(r, "", "NA"),
		}}
		cell := func() string {
			return pick(r, "a", "bc", "", "h", "NA", `"a,b"`, `""`, " ", "a ", " a", `"a""b"`, `"a\"`, `a"`, `"a" `, `"`, ",")
		}
		texts := make([]string, 30)
		for i := range texts {
			texts[i] = cell() + "," + cell() + pick(r, "", "", "", "\r")
		}
		var text []byte
		var spans []vector.Span
		for _, line := range texts {
			spans = append(spans, vector.Span{Off: uint32(len(text)), Len: uint32(len(line))})
			text = append(text, line+"\n"...)
		}
		rows := &records{Reader: &lines.Reader{}, survey: s, options: &options{}, grid: grid{text: text, width: 2}}
		rows.marks.Reset(text, spans, s.separator, s.quote, s.escape())
		for i, span := range spans {
			if rows.places = nil; rows.addSimple(span) {
				simple++
				want, err := rows.cells(texts[i])
				require.NoError(t, err, texts[i])
				require.Equal(t, want, []string{rows.cell(0, 0), rows.cell(0, 1)}, texts[i])
			}
		}
	}
	require.Greater(t, simple, 500)
}
