package calendar_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/types"
)

func zone(t testing.TB, id string) *calendar.Zone {
	z, err := calendar.LoadZone(id)
	require.NoError(t, err)
	return z
}

func TestCivilDatesAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	dates := []int64{math.MinInt32, math.MaxInt32}
	for i := range int64(3000) {
		dates = append(dates, 10000+i, int64(int32(random.Uint32())))
	}
	for _, days := range dates {
		want := time.Unix(days*calendar.SecondsPerDay, 0).UTC()
		isoYear, isoWeek := want.ISOWeek()
		year, month, day := calendar.Civil(days)
		weekYear, week := calendar.ISOWeek(days)
		require.Equal(t,
			[]int{want.Year(), want.Year(), int(want.Month()), int(want.Month()), want.Day(), want.YearDay(), int(want.Weekday()), isoYear, isoWeek},
			[]int{
				int(year), int(calendar.Year(days)), month, calendar.Month(days), day,
				calendar.YearDay(days), (calendar.Weekday(days) + 1) % 7, int(weekYear), week,
			}, days)
		require.Equal(t, days, calendar.Days(year, month, day))
		require.Equal(t, want.AddDate(0, 1, -day).Day(), calendar.MonthLength(year, month), days)
		parsed, ok := calendar.ParseDate(string(calendar.AppendDate(nil, int32(days))))
		require.True(t, ok, days)
		require.EqualValues(t, days, parsed)
	}
}

func TestMulAddReportsEveryOverflow(t *testing.T) {
	edges := []int64{math.MinInt64, math.MinInt64 + 1, -1 << 32, -1 << 31, -2, -1, 0, 1, 2, 1 << 31, 1 << 32, math.MaxInt64}
	for _, a := range edges {
		for _, b := range edges {
			for _, c := range edges {
				product := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
				sum := new(big.Int).Add(product, big.NewInt(c))
				got, ok := calendar.MulAdd(a, b, c)
				require.Equal(t, product.IsInt64() && sum.IsInt64(), ok, "%d*%d+%d", a, b, c)
				require.True(t, !ok || got == sum.Int64())
			}
		}
	}
}

func TestZonesAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, id := range []string{"America/Los_Angeles", "Europe/Dublin", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kathmandu"} {
		location, err := time.LoadLocation(id)
		require.NoError(t, err)
		z := zone(t, id)
		for range 2000 {
			micros := random.Int64N(12e15) - 6e15
			text := string(calendar.AppendTimestamp(nil, micros, z))
			require.Equal(t, time.UnixMicro(micros).In(location).Format("2006-01-02 15:04:05.999999"), text)
			back, ok := z.InstantNear(z.Local(micros), micros)
			require.True(t, ok)
			require.Equal(t, micros, back, text)
		}
	}
}

func TestSkippedTimesMoveForwardAndRepeatedOnesAreTheEarlier(t *testing.T) {
	for _, c := range []struct{ zone, local, utc string }{
		{"America/Los_Angeles", "2021-03-14 02:30:00", "2021-03-14 10:30:00"},
		{"America/Los_Angeles", "2021-11-07 01:30:00", "2021-11-07 08:30:00"},
		{"America/Los_Angeles", "2021-11-07 02:00:00", "2021-11-07 10:00:00"},
		{"Europe/Berlin", "2121-10-26 02:30:00", "2121-10-26 00:30:00"},
		{"Pacific/Apia", "2011-12-30 12:00:00", "2011-12-30 22:00:00"},
	} {
		micros, ok := calendar.ParseTimestamp(c.local, zone(t, c.zone))
		assert.True(t, ok)
		assert.Equal(t, c.utc, string(calendar.AppendTimestamp(nil, micros, calendar.UTC)), c)
	}
}

func TestZoneIDs(t *testing.T) {
	for id, want := range map[string]string{
		"Z": "Z", "+0": "Z", "-8": "-08:00", "+0530": "+05:30", "+5:3": "+05:03", "GMT+1": "GMT+01:00", "UTC": "UTC",
		"UT-01:02:03": "UT-01:02:03", "PST": "America/Los_Angeles", "EST": "-05:00",
	} {
		assert.Equal(t, want, zone(t, id).ID())
	}
	for _, id := range []string{"", "Local", "+19", "+530", "+05:60", "utc", "Europe/Nowhere", "Europe/../UTC", "/etc/localtime", "GMT+"} {
		_, err := calendar.LoadZone(id)
		assert.ErrorContains(t, err, "INVALID_TIMEZONE", id)
	}
}

func TestExtremeValuesSurviveText(t *testing.T) {
	interval := types.DayTimeIntervalType(types.Day, types.Second)
	for _, micros := range []int64{math.MinInt64, -1, math.MaxInt64} {
		for _, z := range []*calendar.Zone{zone(t, "+18"), zone(t, "America/Los_Angeles")} {
			back, ok := calendar.ParseTimestamp(string(calendar.AppendTimestamp(nil, micros, z)), z)
			assert.True(t, ok)
			assert.Equal(t, micros, back)
		}
		back, err := calendar.ParseInterval(string(calendar.AppendInterval(nil, micros, interval)), interval)
		require.NoError(t, err)
		assert.Equal(t, micros, back)
	}
}

func TestPrinterLeavesOutSectionsThatTheTypeLacks(t *testing.T) {
	const pattern = "yyyy-MM-dd['T'HH:mm][XXX]"
	for dataType, want := range map[types.DataType]string{
		types.DateType: "1970-01-02", types.TimestampNTZType: "1970-01-01T00:00", types.TimestampType: "1970-01-01T09:00+09:00",
	} {
		p, err := calendar.NewPrinter(pattern, dataType, zone(t, "Asia/Tokyo"))
		require.NoError(t, err)
		assert.Equal(t, want, string(p.Append(nil, 1)))
	}
	_, err := calendar.NewPrinter("HH", types.DateType, calendar.UTC)
	assert.ErrorContains(t, err, "INVALID_DATETIME_PATTERN")
}

// FuzzPattern checks that no pattern or text panics, and that any value read survives a full pattern.
func FuzzPattern(f *testing.F) {
	f.Add("yyyy-MM-dd'T'HH:mm:ss[.SSSSSS][XXX]", "2024-02-29T23:59:59.5-08:00", int64(-1))
	f.Add("G y MMM d hh a zzzz", "BC 44 mar 15 12 PM Pacific Standard Time", int64(math.MinInt64))
	f.Add("yyDDDkk VV '''' O", "2436624 Europe/Paris ' GMT+1", int64(math.MaxInt64))
	f.Add("QQQQ EEEE F [[x]", "", int64(0))
	z := zone(f, "America/New_York")
	const full = "y-MM-dd HH:mm:ss.SSSSSS XXXXX"
	printer, err := calendar.NewPrinter(full, types.TimestampType, z)
	require.NoError(f, err)
	parser, err := calendar.NewParser(full)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, pattern, text string, micros int64) {
		if p, err := calendar.NewPrinter(pattern, types.TimestampType, z); err == nil {
			p.Append(nil, micros)
		}
		if p, err := calendar.NewParser(pattern); err == nil {
			if read, ok := p.Parse(text, types.TimestampType, z); ok {
				micros = read
			}
		}
		back, ok := parser.Parse(string(printer.Append(nil, micros)), types.TimestampType, calendar.UTC)
		require.True(t, ok)
		require.Equal(t, micros, back)
	})
}

// FuzzText checks that whatever a cast reads prints as text that reads the same.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"-0044-3-15 1:2:3.4 UTC+1", "T12:", "1:30 pm", "INTERVAL -'1 2:3:4.5' DAY TO SECOND", "interval 1 week - .5 seconds"} {
		f.Add(seed)
	}
	interval := types.DayTimeIntervalType(types.Day, types.Second)
	f.Fuzz(func(t *testing.T, text string) {
		if micros, ok := calendar.ParseTimestampNTZ(text); ok {
			back, _ := calendar.ParseTimestampNTZ(string(calendar.AppendTimestamp(nil, micros, calendar.UTC)))
			require.Equal(t, micros, back)
		}
		if nanos, ok := calendar.ParseTime(text); ok {
			back, _ := calendar.ParseTime(string(calendar.AppendTime(nil, nanos)))
			require.Equal(t, nanos, back)
		}
		if micros, err := calendar.ParseInterval(text, interval); err == nil {
			back, _ := calendar.ParseInterval(string(calendar.AppendInterval(nil, micros, interval)), interval)
			require.Equal(t, micros, back)
		}
		if v, _, _, err := calendar.ParseCalendarInterval(text); err == nil {
			back, _, _, _ := calendar.ParseCalendarInterval(string(calendar.AppendCalendarInterval(nil, v)))
			require.Equal(t, v, back)
		}
	})
}
