package temporal

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register(family, []builtin.Func{
		{Name: "year", Params: "date", Help: "The year of a date.", Bind: dateField(years)},
		{Name: "quarter", Params: "date", Help: "The quarter of a date, from 1 to 4.", Bind: dateField(quarters)},
		{Name: "month", Params: "date", Help: "The month of a date, from 1 to 12.", Bind: dateField(months)},
		{Name: "weekofyear", Params: "date", Help: "The ISO 8601 week of a date.", Bind: dateField(weeks)},
		{Name: "dayofmonth", Aliases: []string{"day"}, Params: "date", Help: "The day of the month.", Bind: dateField(monthDays)},
		{Name: "dayofyear", Params: "date", Help: "The day of the year, from 1.", Bind: dateField(yearDays)},
		{Name: "dayofweek", Params: "date", Help: "The day of the week, from 1 for Sunday to 7 for Saturday.", Bind: dateField(daysFromSunday)},
		{Name: "weekday", Params: "date", Help: "The day of the week, from 0 for Monday to 6 for Sunday.", Bind: dateField(eachDate(calendar.Weekday))},
		{Name: "dayname", Params: "date", Help: "The first three letters of the English name of the day of the week.",
			Bind: dateName(func(days int64) string { return calendar.DayName(calendar.Weekday(days)) })},
		{Name: "monthname", Params: "date", Help: "The first three letters of the English name of the month.",
			Bind: dateName(func(days int64) string { _, month, _ := calendar.Civil(days); return calendar.MonthName(month) })},
		{Name: "hour", Params: "timestamp", Help: "The hour of a timestamp or a time.", Bind: hours},
		{Name: "minute", Params: "timestamp", Help: "The minute of a timestamp or a time.", Bind: minutes},
		{Name: "second", Params: "timestamp", Help: "The whole second of a timestamp or a time.", Bind: clockField(types.IntegerType, calendar.MicrosPerSecond, 60)},
		{Name: "extract", Aliases: []string{"date_part", "datepart"}, Params: "field, source",
			Help: "A field, such as YEAR or SECOND, of a date, time, timestamp or interval.", Bind: extract},
	}...)
}

type binder = func(*builtin.Call) (expr.Expr, error)

// Grouping by year, month and day is common enough for loops of their own.

func years(out, dates []int32) {
	for i, date := range dates {
		out[i] = int32(calendar.Year(int64(date)))
	}
}

func months(out, dates []int32) {
	for i, date := range dates {
		out[i] = int32(calendar.Month(int64(date)))
	}
}

func monthDays(out, dates []int32) {
	for i, date := range dates {
		out[i] = int32(calendar.MonthDay(int64(date)))
	}
}

func eachDate(f func(days int64) int) func(out, dates []int32) {
	return func(out, dates []int32) {
		for i, date := range dates {
			out[i] = int32(f(int64(date)))
		}
	}
}

var (
	quarters       = eachDate(func(days int64) int { return (calendar.Month(days) + 2) / 3 })
	weeks          = eachDate(func(days int64) int { _, week := calendar.ISOWeek(days); return week })
	weekYears      = eachDate(func(days int64) int { year, _ := calendar.ISOWeek(days); return int(year) })
	yearDays       = eachDate(calendar.YearDay)
	daysFromSunday = eachDate(func(days int64) int { return calendar.Weekday(days+1) + 1 })
	daysFromMonday = eachDate(func(days int64) int { return calendar.Weekday(days) + 1 })

	secondsType = types.DecimalType(8, 6)
	hours       = clockField(types.IntegerType, calendar.MicrosPerHour, 24)
	minutes     = clockField(types.IntegerType, calendar.MicrosPerMinute, 60)
)

func dateField(loop func(out, dates []int32)) binder {
	return builtin.Overloads(builtin.Sig{
		Args: builtin.Takes(builtin.Date), Returns: types.IntegerType, Total: true,
		Kernel: func(out *vector.Vector, args []*vector.Vector) error {
			loop(vector.Values[int32](out), vector.Values[int32](args[0]))
			return nil
		},
	})
}

func dateName(name func(days int64) string) binder {
	return builtin.Overloads(builtin.Sig{
		Args: builtin.Takes(builtin.Date), Returns: types.StringType, Total: true,
		Kernel: builtin.Map1(func(date int32) string { return name(int64(date))[:3] }),
	})
}

// clockField binds the count of whole units in the time of day, modulo wrap.
func clockField(t types.DataType, unit, wrap int64) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		// A cast from a string leaves digits beyond the type's precision, as in Spark.
		precision := c.Type(0).Precision()
		clock := func(nanos int64) int64 { return calendar.TruncateTime(nanos, precision) / calendar.NanosPerMicro }
		if c.Type(0).Kind() != types.KindTime {
			if err := c.Expect(builtin.AnyTimestamp); err != nil {
				return nil, err
			}
			zone := zoneOf(c.Settings, c.Type(0))
			if t == types.IntegerType {
				return total(apply(c, "", t, wholeClockField(zone, unit))), nil
			}
			clock = func(micros int64) int64 { return zone.Local(micros).Micros }
		}
		return total(apply(c, "", t, func(out *vector.Vector, args []*vector.Vector) error {
			for i, value := range vector.Values[int64](args[0]) {
				out.SetInt(i, clock(value)/unit%wrap)
			}
			return nil
		})), nil
	}
}

// wholeClockField returns the kernel for the hour, the minute or the second of timestamps.
// Each has its own loop, as dividing by a constant is several times as fast.
func wholeClockField(zone *calendar.Zone, unit int64) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		results := vector.Values[int32](out)
		zone.SecondsOfDay(results, vector.Values[int64](args[0]))
		switch unit {
		case calendar.MicrosPerHour:
			for i, second := range results {
				results[i] = int32(uint32(second) / 3600)
			}
		case calendar.MicrosPerMinute:
			for i, second := range results {
				results[i] = int32(uint32(second) / 60 % 60)
			}
		default:
			for i, second := range results {
				results[i] = int32(uint32(second) % 60)
			}
		}
		return nil
	}
}

// field is something that extract takes out of a value.
type field struct {
	names string // the main one first
	bind  binder // for dates and timestamps
	// unit is the interval unit of that name. Times have those from Hour on.
	unit   types.IntervalUnit
	isUnit bool
}

var fields = []field{
	{"year y years yr yrs", dateField(years), types.Year, true},
	{"month mon mons months", dateField(months), types.Month, true},
	{"day d days", dateField(monthDays), types.Day, true},
	{"hour h hours hr hrs", hours, types.Hour, true},
	{"minute m min mins minutes", minutes, types.Minute, true},
	{"seconds s sec second secs", clockField(secondsType, 1, calendar.MicrosPerMinute), types.Second, true},
	{names: "yearofweek", bind: dateField(weekYears)},
	{names: "quarter qtr", bind: dateField(quarters)},
	{names: "week w weeks", bind: dateField(weeks)},
	{names: "dayofweek dow", bind: dateField(daysFromSunday)},
	{names: "dayofweek_iso dow_iso", bind: dateField(daysFromMonday)},
	{names: "doy", bind: dateField(yearDays)},
}

func extract(c *builtin.Call) (expr.Expr, error) {
	if c.Name != "date_part" {
		c.Text = c.Name + "(" + c.Texts[0] + " FROM " + c.Texts[1] + ")"
	}
	if c.Type(0) == types.NullType {
		return expr.Null(types.DoubleType), nil
	}
	if !c.Type(0).IsString() || !expr.IsConstant(c.Args[0]) {
		return nil, types.Errorf("NON_FOLDABLE_ARGUMENT", "the field of %s must be a constant string", c.Name)
	}
	name, err := c.Constant(0)
	if err != nil || name.IsNull(0) {
		return expr.Null(types.DoubleType), err
	}
	t := c.Type(1)
	for _, f := range fields {
		names := strings.Fields(f.names)
		if !slices.Contains(names, strings.ToLower(name.Str(0))) || !f.appliesTo(t) {
			continue
		}
		own := *c
		own.Args, own.Func = c.Args[1:], &builtin.Func{Name: names[0]}
		if isInterval(t) {
			return intervalField(&own, f.unit), nil
		}
		return f.bind(&own)
	}
	return nil, types.Errorf("INVALID_EXTRACT_FIELD", "%s has no field %q", t.SQL(), name.Str(0))
}

func (f field) appliesTo(t types.DataType) bool {
	switch start, end := t.Units(); t.Kind() {
	case types.KindTime:
		return f.unit >= types.Hour
	case types.KindYearMonthInterval, types.KindDayTimeInterval:
		return f.isUnit && start <= f.unit && f.unit <= end
	case types.KindCalendarInterval:
		return f.isUnit
	default:
		return true
	}
}

func intervalField(c *builtin.Call, unit types.IntervalUnit) expr.Expr {
	t, size, read := types.ByteType, calendar.UnitSize(unit), intervalReader(c.Type(0), "+")
	switch unit {
	case types.Year, types.Day:
		t = types.IntegerType
	case types.Second:
		t, size = secondsType, 1
	default:
	}
	return total(apply(c, "", t, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		switch months, days, micros := read(args[0], i); unit {
		case types.Year:
			out.SetInt(i, months/12)
		case types.Month:
			out.SetInt(i, months%12)
		case types.Day:
			out.SetInt(i, days+micros/size)
		default:
			out.SetInt(i, micros%calendar.UnitSize(unit-1)/size)
		}
		return nil
	})))
}
