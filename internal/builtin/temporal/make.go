package temporal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	for _, f := range []builtin.Func{
		{Name: "make_timestamp", Params: "year[, month, day, hour, min, sec[, timezone]]",
			Help: "The timestamp with these fields, or with the arguments date[, time[, timezone]].", Bind: makeTimestamp(defaultTimestamp)},
		{Name: "make_timestamp_ltz", Params: "year, month[, day, hour, min, sec[, timezone]]",
			Help: "The timestamp with these fields, or with the arguments date, time[, timezone].", Bind: makeTimestamp(always(types.TimestampType))},
		{Name: "make_timestamp_ntz", Params: "year, month[, day, hour, min, sec]",
			Help: "The timestamp without a zone with these fields, or with the arguments date, time.", Bind: makeTimestamp(always(types.TimestampNTZType))},
		{Name: "make_interval", Params: "[years[, months[, weeks[, days[, hours[, mins[, secs]]]]]]]",
			Help: "The calendar interval with these fields.", Bind: makeInterval},
	} {
		builtin.Register(family, f, tryForm(f))
	}
	builtin.Register(family, []builtin.Func{
		{Name: "make_date", Params: "year, month, day", Help: "The date with these fields.", Bind: makeDate},
		{Name: "make_time", Params: "hour, minute, second", Help: "The time with these fields.", Bind: makeTime},
		{Name: "make_ym_interval", Params: "[years[, months]]", Help: "The year-month interval with these fields.", Bind: makeYearMonth},
		{Name: "make_dt_interval", Params: "[days[, hours[, mins[, secs]]]]", Help: "The day-time interval with these fields.", Bind: makeDayTime},
	}...)
}

// Seconds arrive as decimals whose unscaled value is in microseconds.
var (
	clockSeconds    = builtin.Is(types.DecimalType(16, 6))
	intervalSeconds = builtin.Is(types.DecimalType(18, 6))
)

func dateOf(year, month, day int64) (int64, error) {
	if !calendar.ValidDate(year, int(month), int(day)) {
		return 0, types.Errorf("DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION",
			"there is no day %d in month %d of the year %d", day, month, year)
	}
	return calendar.Days(year, int(month), int(day)), nil
}

func clockOf(hour, minute, micros int64) (int64, error) {
	if hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros >= calendar.MicrosPerMinute {
		return 0, types.Errorf("DATETIME_FIELD_OUT_OF_BOUNDS.WITHOUT_SUGGESTION",
			"hour %d, minute %d and second %s are no time of day", hour, minute, decimal.FromInt64(micros).Text(6))
	}
	return calendar.Clock(int(hour), int(minute), 0) + micros, nil
}

// orNull marks a call as nullable unless its failures are errors.
func orNull(c *builtin.Call, call *expr.Call) *expr.Call {
	call.Null = call.Null || !fails(c)
	return call
}

func makeDate(c *builtin.Call) (expr.Expr, error) {
	err, failing := c.Expect(builtin.Int), fails(c)
	return orNull(c, apply(c, "", types.DateType, builtin.Lift3(func(year, month, day int32) (int32, error) {
		days, err := dateOf(int64(year), int64(month), int64(day))
		if !calendar.FitsInt32(days) {
			return 0, errIntegerOverflow
		}
		return int32(days), refuse(failing, err)
	}))), err
}

func makeTime(c *builtin.Call) (expr.Expr, error) {
	err := c.Expect(builtin.Int, builtin.Int, clockSeconds)
	return c.Strict(microTime, builtin.Lift3(func(hour, minute int32, seconds int64) (int64, error) {
		micros, err := clockOf(int64(hour), int64(minute), seconds)
		return micros * calendar.NanosPerMicro, err
	})), err
}

func makeTimestamp(typeOf func(conf.Settings) types.DataType) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		t, failing := typeOf(c.Settings), fails(c)
		local, zoneAt := localOfFields, 6
		var err error
		switch n := len(c.Args); {
		case n >= 6:
			err = c.Expect(builtin.Int, builtin.Int, builtin.Int, builtin.Int, builtin.Int, clockSeconds, builtin.String)
			if c.Name == "try_make_timestamp" {
				c.Text = c.Name + "(" + strings.Join(c.Texts[:6], ", ") + ")"
			}
		case n > 3 || n == 3 && strings.HasSuffix(c.Name, "_ntz"):
			err = types.Errorf("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
				"%s takes a date and a time, or six fields, but got %d arguments", c.Name, n)
		default:
			local, zoneAt = localOfDateAndTime, 2
			t, err = expectDateAndTime(c)
		}
		if err != nil {
			return nil, err
		}
		row := func(zone *calendar.Zone, out *vector.Vector, args []*vector.Vector, i int) error {
			l, err := local(args, i)
			if err != nil {
				return refuse(failing, err)
			}
			if t == types.TimestampNTZType {
				zone = calendar.UTC
			}
			vector.Values[int64](out)[i], err = timestampOr(zone.Instant(l))
			return err
		}
		if zoneAt < len(c.Args) {
			return orNull(c, applyCompiled(c, t, zoneAt, calendar.LoadZone, row)), nil
		}
		zone := conf.TimeZone.Get(c.Settings)
		return orNull(c, apply(c, "", t, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			return row(zone, out, args, i)
		}))), nil
	}
}

// expectDateAndTime checks the short form of make_timestamp, names its column as Spark does, and returns its type.
func expectDateAndTime(c *builtin.Call) (types.DataType, error) {
	t, args := types.TimestampType, "("+strings.Join(c.Texts, ", ")+")"
	switch c.Name {
	case "make_timestamp_ltz", "try_make_timestamp_ltz":
		c.Text = "make_timestamp" + args
	case "try_make_timestamp_ntz":
		t, c.Text = types.TimestampNTZType, c.Name+"(make_timestamp_ntz"+args+")"
	case "make_timestamp_ntz":
		t = types.TimestampNTZType
	}
	for i, want := range []types.DataType{types.DateType, microTime, types.StringType}[:len(c.Args)] {
		if err := expectExactly(c, i, want); err != nil {
			return t, err
		}
	}
	return t, nil
}

func localOfDateAndTime(args []*vector.Vector, i int) (calendar.Local, error) {
	l := calendar.Local{Days: args[0].Int(i)}
	if len(args) > 1 {
		l.Micros = args[1].Int(i) / calendar.NanosPerMicro
	}
	return l, nil
}

func localOfFields(args []*vector.Vector, i int) (calendar.Local, error) {
	seconds, leap := args[5].Int(i), int64(0)
	if seconds == calendar.MicrosPerMinute { // A leap second is the start of the next minute.
		seconds, leap = 0, seconds
	} else if seconds/calendar.MicrosPerSecond == 60 {
		return calendar.Local{}, types.Errorf("INVALID_FRACTION_OF_SECOND", "second 60 cannot have a fraction")
	}
	days, dateErr := dateOf(args[0].Int(i), args[1].Int(i), args[2].Int(i))
	micros, clockErr := clockOf(args[3].Int(i), args[4].Int(i), seconds)
	return calendar.Local{Days: days, Micros: micros}.Add(leap), cmp.Or(dateErr, clockErr)
}

// expectFields gives the call n whole numbers, and then seconds if asked, with zero for those that it lacks.
func expectFields(c *builtin.Call, n int, seconds bool) error {
	for i := range n {
		c.Default(i, expr.Int(0), "0")
	}
	if seconds {
		c.Default(n, expr.Value(intervalSeconds[0].Type, int64(0)), "0.000000")
	}
	return c.Expect(append(slices.Repeat([]builtin.Want{builtin.Int}, n), intervalSeconds)...)
}

// elapsed adds up the hours, minutes and seconds in row i.
func elapsed(args []*vector.Vector, i int) (int64, bool) {
	return calendar.MulAdd(args[0].Int(i)*60+args[1].Int(i), calendar.MicrosPerMinute, args[2].Int(i))
}

func makeInterval(c *builtin.Call) (expr.Expr, error) {
	err, failing := expectFields(c, 6, true), fails(c)
	return orNull(c, apply(c, "", types.CalendarIntervalType, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		months, days := args[0].Int(i)*12+args[1].Int(i), args[2].Int(i)*7+args[3].Int(i)
		micros, ok := elapsed(args[4:], i)
		if !ok || !calendar.FitsInt32(months) || !calendar.FitsInt32(days) {
			return refuse(failing, errIntegerOverflow)
		}
		vector.Values[vector.Interval](out)[i] = vector.Interval{Months: int32(months), Days: int32(days), Micros: micros}
		return nil
	}))), err
}

func makeYearMonth(c *builtin.Call) (expr.Expr, error) {
	err := expectFields(c, 2, false)
	return c.Strict(yearToMonth, intervalKernel(errIntervalOverflow, func(args []*vector.Vector, i int) (int64, bool) {
		return args[0].Int(i)*12 + args[1].Int(i), true
	})), err
}

func makeDayTime(c *builtin.Call) (expr.Expr, error) {
	err := expectFields(c, 3, true)
	return c.Strict(dayToSecond, intervalKernel(errIntervalOverflow, func(args []*vector.Vector, i int) (int64, bool) {
		micros, fits := elapsed(args[1:], i)
		micros, ok := calendar.MulAdd(args[0].Int(i), calendar.MicrosPerDay, micros)
		return micros, fits && ok
	})), err
}
