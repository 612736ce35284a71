package calendar

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/types"
)

func TestAFormPrintsAndParsesAsItsItemsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, pattern := range []string{
		"yyyy-MM-dd HH:mm:ss", "yyyyMMdd", "dd/MM/yyyy", "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'", "HH:mm", "yyyy-MM", "ss.SSSSSS", "MM-dd", "yyyyMMddHHmmss.S",
	} {
		printer, err := NewPrinter(pattern, types.TimestampType, UTC)
		require.NoError(t, err)
		parser, err := NewParser(pattern)
		require.NoError(t, err)
		require.NotNil(t, printer.form, pattern)
		require.NotNil(t, parser.form, pattern)
		plainPrinter, plainParser := *printer, *parser
		plainPrinter.form, plainParser.form = nil, nil
		for range 2000 {
			micros := r.Int64N(4e17) - 1e17
			text := plainPrinter.Append(nil, micros)
			require.Equal(t, string(text), string(printer.Append(nil, micros)))
			if r.IntN(2) == 0 {
				text[r.IntN(len(text))] = "01239-: t"[r.IntN(9)]
			}
			want, wantOK := plainParser.Parse(string(text), types.TimestampType, UTC)
			got, ok := parser.Parse(string(text), types.TimestampType, UTC)
			require.True(t, got == want && ok == wantOK, "%s as %s", text, pattern)
		}
	}
}

func TestCastsReadTheUsualFormsAsTheyDoOthers(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		text := AppendTimestamp(nil, (r.Int64N(4e17)-1e17)/pow10[r.IntN(7)]*pow10[r.IntN(2)], UTC)
		text[r.IntN(len(text))] = "01239-: T."[r.IntN(10)]
		text = text[:min(len(text), []int{10, 19, 20, 30}[r.IntN(4)])]
		want, wantOK := ParseStamp(string(text) + " ") // No form ends in a space.
		got, ok := ParseStamp(string(text))
		require.True(t, ok == wantOK && (!ok || got == want), "%s", text)
		wantDate, wantOK := ParseDate(string(text) + " ")
		date, ok := ParseDate(string(text))
		require.True(t, ok == wantOK && (!ok || date == wantDate), "%s", text)
	}
}

func TestOffsetsAreThoseOfPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, id := range []string{"Europe/Paris", "Asia/Tokyo", "America/Sao_Paulo", "Africa/Casablanca", "Etc/GMT+5", "-03:30"} {
		zone, err := LoadZone(id)
		require.NoError(t, err)
		stamps := []int64{math.MinInt64, math.MaxInt64, 1<<62 - 1, -1 << 62}
		for range 3000 {
			stamps = append(stamps, r.Int64N(12e15)-7e15)
		}
		dates, seconds := make([]int32, len(stamps)), make([]int32, len(stamps))
		zone.Dates(dates, stamps)
		zone.SecondsOfDay(seconds, stamps)
		for i, micros := range stamps {
			want := time.UnixMicro(micros).In(zone.Location())
			require.EqualValues(t, Days(int64(want.Year()), int(want.Month()), want.Day()), dates[i], "%s at %d", id, micros)
			require.EqualValues(t, (want.Hour()*60+want.Minute())*60+want.Second(), seconds[i], "%s at %d", id, micros)
		}
	}
}
