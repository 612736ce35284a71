package temporal

import (
	"cmp"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register(family, []builtin.Func{
		{Name: "trunc", Params: "date, fmt", Help: "The first day of the date's YEAR, QUARTER, MONTH or WEEK; NULL for any other unit.", Bind: truncDate},
		{Name: "date_trunc", Params: "fmt, ts", Help: "The start of the timestamp's unit, from YEAR to MICROSECOND; NULL for an unknown one.", Bind: truncTimestamp},
		{Name: "time_trunc", Params: "unit, time", Help: "The start of the time's unit, from HOUR to MICROSECOND.", Bind: truncTime},
		{Name: "timestampadd", Params: "unit, quantity, timestamp", Help: "The timestamp moved by a number of units, from YEAR to MICROSECOND.", Bind: timestampAdd},
		{Name: "timestampdiff", Params: "unit, start, end", Help: "The whole units from start to end, by the clock on the wall.", Bind: timestampDiff},
		{Name: "time_diff", Params: "unit, start, end", Help: "The whole units, from HOUR to MICROSECOND, between two times.", Bind: timeDiff},
	}...)
}

// unit is a length of time in one of the three measures.
type unit struct{ months, days, micros int64 }

var units = map[string]unit{
	"YEAR": {months: 12}, "QUARTER": {months: 3}, "MONTH": {months: 1}, "WEEK": {days: 7}, "DAY": {days: 1},
	"HOUR": {micros: calendar.MicrosPerHour}, "MINUTE": {micros: calendar.MicrosPerMinute}, "SECOND": {micros: calendar.MicrosPerSecond},
	"MILLISECOND": {micros: calendar.MicrosPerMilli}, "MICROSECOND": {micros: 1},
}

var truncAliases = map[string]string{"YYYY": "YEAR", "YY": "YEAR", "MON": "MONTH", "MM": "MONTH", "DD": "DAY"}

// truncUnit returns the zero unit for a name that it does not know.
func truncUnit(name string) (unit, error) {
	name = builtin.Keyword(name)
	return units[cmp.Or(truncAliases[name], name)], nil
}

// firstDay returns the date on which the unit around a date starts.
func (u unit) firstDay(days int64) int64 {
	if u.months == 0 {
		return days - int64(calendar.Weekday(days))%u.days
	}
	if u.months == 1 {
		return days - int64(calendar.MonthDay(days)-1)
	}
	year, month, _ := calendar.Civil(days)
	return calendar.Days(year, month-(month-1)%int(u.months), 1)
}

func truncDate(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Date, builtin.String); err != nil {
		return nil, err
	}
	return nullable(total(applyCompiled(c, types.DateType, 1, truncUnit, func(u unit, out *vector.Vector, args []*vector.Vector, i int) error {
		if u.months == 0 && u.days < 7 {
			return builtin.ErrNull
		}
		vector.Values[int32](out)[i] = int32(u.firstDay(int64(vector.Values[int32](args[0])[i])))
		return nil
	}))), nil
}

func truncTimestamp(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.String, builtin.Timestamp); err != nil {
		return nil, err
	}
	zone := conf.TimeZone.Get(c.Settings)
	row := func(u unit, out *vector.Vector, args []*vector.Vector, i int) (err error) {
		micros, start := vector.Values[int64](args[1])[i], &vector.Values[int64](out)[i]
		switch l := zone.Local(micros); {
		case u.micros > 0:
			*start, err = timestampOr(zone.InstantNear(calendar.Local{Days: l.Days, Micros: l.Micros - l.Micros%u.micros}, micros))
		case u.days == 1:
			*start, err = timestampOr(zone.InstantNear(calendar.Local{Days: l.Days}, micros))
		case u == unit{}:
			err = builtin.ErrNull
		default:
			*start, err = timestampOr(zone.Instant(calendar.Local{Days: u.firstDay(l.Days)}))
		}
		return err
	}
	offset, fixed := zone.FixedOffset()
	loop := func(u unit, out *vector.Vector, args []*vector.Vector) bool {
		return fixed && u != unit{} && u.truncate(vector.Values[int64](out), vector.Values[int64](args[1]), offset)
	}
	return nullable(applyCompiledOrLoop(c, types.TimestampType, 0, truncUnit, row, loop)), nil
}

// truncate finds the start of the unit around each timestamp, in a zone with a fixed offset. It gives up on one that may overflow.
func (u unit) truncate(starts, stamps []int64, offset int64) bool {
	const monday = 4 * calendar.MicrosPerDay // the first after 1970 began
	length := u.days*calendar.MicrosPerDay + u.micros
	for i, micros := range stamps[:len(starts)] {
		switch {
		case !calendar.IsModerate(micros):
			return false
		case length > 0:
			starts[i] = micros - calendar.FloorMod(micros+offset-monday, length)
		default:
			starts[i] = u.firstDay(calendar.FloorDiv(micros+offset, calendar.MicrosPerDay))*calendar.MicrosPerDay - offset
		}
	}
	return true
}

// timeUnit returns the nanoseconds in a unit that times have.
func timeUnit(name string) (int64, error) {
	if u := units[builtin.Keyword(name)]; u.micros > 0 {
		return u.micros * calendar.NanosPerMicro, nil
	}
	return 0, types.Errorf("INVALID_PARAMETER_VALUE.TIME_UNIT",
		"the unit %q is not HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND", name)
}

func truncTime(c *builtin.Call) (expr.Expr, error) {
	if err := cmp.Or(c.Expect(builtin.String, nil), expectExactly(c, 1, microTime)); err != nil {
		return nil, err
	}
	return applyCompiled(c, c.Type(1), 0, timeUnit, func(nanos int64, out *vector.Vector, args []*vector.Vector, i int) error {
		out.SetInt(i, args[1].Int(i)/nanos*nanos)
		return nil
	}), nil
}

func timeDiff(c *builtin.Call) (expr.Expr, error) {
	if err := cmp.Or(c.Expect(builtin.String, nil), expectExactly(c, 1, microTime), expectExactly(c, 2, microTime)); err != nil {
		return nil, err
	}
	return applyCompiled(c, types.LongType, 0, timeUnit, func(nanos int64, out *vector.Vector, args []*vector.Vector, i int) error {
		out.SetInt(i, (args[2].Int(i)-args[1].Int(i))/nanos)
		return nil
	}), nil
}

func timestampUnit(name string) (unit, error) {
	u, ok := units[builtin.Keyword(name)]
	if !ok {
		return u, types.Errorf("INVALID_PARAMETER_VALUE.DATETIME_UNIT",
			"the unit %q is not YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND", name)
	}
	return u, nil
}

func timestampAdd(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.String, builtin.Long, builtin.AnyTimestamp); err != nil {
		return nil, err
	}
	zone := zoneOf(c.Settings, c.Type(2))
	compile := func(name string) (unit, error) {
		if strings.EqualFold(name, "DAYOFYEAR") {
			name = "DAY"
		}
		return timestampUnit(name)
	}
	return applyCompiled(c, c.Type(2), 0, compile, func(u unit, out *vector.Vector, args []*vector.Vector, i int) (err error) {
		n := args[1].Int(i)
		elapsed, ok := calendar.MulAdd(n, u.micros, 0)
		if !ok || u.micros == 0 && !calendar.FitsInt32(n) {
			return errTimestampOverflow
		}
		vector.Values[int64](out)[i], err = timestampOr(zone.Shift(args[2].Int(i), n*u.months, n*u.days, elapsed))
		return err
	}), nil
}

func timestampDiff(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.String, builtin.Timestamp); err != nil {
		return nil, err
	}
	zone := conf.TimeZone.Get(c.Settings)
	row := func(u unit, out *vector.Vector, args []*vector.Vector, i int) (err error) {
		vector.Values[int64](out)[i], err = timestampOr(u.between(zone.Local(args[1].Int(i)), zone.Local(args[2].Int(i))))
		return err
	}
	_, fixed := zone.FixedOffset()
	loop := func(u unit, out *vector.Vector, args []*vector.Vector) bool {
		starts, ends := vector.Values[int64](args[1]), vector.Values[int64](args[2])
		return fixed && u.months == 0 && u.elapsed(vector.Values[int64](out), starts, ends)
	}
	return applyCompiledOrLoop(c, types.LongType, 0, timestampUnit, row, loop), nil
}

// elapsed is between for a unit of fixed length, where clocks never change. It gives up on a difference that may overflow.
func (u unit) elapsed(counts, starts, ends []int64) bool {
	length := u.days*calendar.MicrosPerDay + u.micros
	for i := range counts {
		if !calendar.IsModerate(starts[i]) || !calendar.IsModerate(ends[i]) {
			return false
		}
		counts[i] = (ends[i] - starts[i]) / length
	}
	return true
}

// between counts the whole units from start to end.
func (u unit) between(start, end calendar.Local) (int64, bool) {
	days, micros := end.Days-start.Days, end.Micros-start.Micros
	if days > 0 && micros < 0 {
		days, micros = days-1, micros+calendar.MicrosPerDay
	} else if days < 0 && micros > 0 {
		days, micros = days+1, micros-calendar.MicrosPerDay
	}
	switch {
	case u.micros > 0:
		return calendar.MulAdd(days, calendar.MicrosPerDay/u.micros, micros/u.micros)
	case u.days > 0:
		return days / u.days, true
	}
	const monthRoom = 32 // more than any month's days, so that a part of a month never counts
	place := func(days int64) int64 {
		year, month, day := calendar.Civil(days)
		return (year*12+int64(month))*monthRoom + int64(day)
	}
	return (place(start.Days+days) - place(start.Days)) / monthRoom / u.months, true
}
