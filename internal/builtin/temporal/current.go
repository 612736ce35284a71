package temporal

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register(family, []builtin.Func{
		{Name: "current_date", Aliases: []string{"curdate"}, Help: "The date when the statement or action started.",
			Bind: currentDate},
		{Name: "current_timestamp", Aliases: []string{"now"}, Help: "The timestamp when the statement or action started.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return currentTimestamp(c), nil }},
		{Name: "localtimestamp", Help: "The date and time in the session's zone when the statement or action started.",
			Bind: localTimestamp},
		{Name: "current_time", Params: "[precision]",
			Help: "The time of day when the statement or action started, with 0 to 6 digits after the second.",
			Bind: currentTime},
		{Name: "current_timezone", Help: "The id of the session's time zone.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			id, _ := c.Settings.Lookup(conf.TimeZone.Name) // as it was written; it always has a default
			return expr.Str(id), nil
		}},
	}...)
}

func currentTimestamp(c *builtin.Call) expr.Expr {
	return expr.NewClockCall("current_timestamp", "", types.TimestampType, c.Now, func(now int64) int64 { return now })
}

// localClock returns a call whose value, of type t, comes from the date and time in the session's zone.
func localClock(c *builtin.Call, t types.DataType, read func(calendar.Local) int64) expr.Expr {
	zone, key := conf.TimeZone.Get(c.Settings), c.Settings.Text(conf.TimeZone.Name)
	return expr.NewClockCall(c.Func.Name, key, t, c.Now, func(now int64) int64 { return read(zone.Local(now)) })
}

func currentDate(c *builtin.Call) (expr.Expr, error) {
	c.Name = c.Func.Name
	return localClock(c, types.DateType, func(now calendar.Local) int64 { return now.Days }), nil
}

func localTimestamp(c *builtin.Call) (expr.Expr, error) {
	return localClock(c, types.TimestampNTZType, func(now calendar.Local) int64 {
		return now.Days*calendar.MicrosPerDay + now.Micros
	}), nil
}

func currentTime(c *builtin.Call) (expr.Expr, error) {
	c.Default(0, expr.Int(6), "6")
	if err := c.Expect(builtin.Int); err != nil {
		return nil, err
	}
	digits, err := c.MustConstant(0)
	switch {
	case err != nil:
		return nil, err
	case digits.IsNull(0):
		return nil, c.Mismatch("UNEXPECTED_NULL", "the precision is NULL")
	case digits.Int(0) < 0 || digits.Int(0) > 6:
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE", "the precision must be from 0 to 6")
	}
	precision := int(digits.Int(0))
	return localClock(c, types.TimeType(precision), func(now calendar.Local) int64 {
		return calendar.TruncateTime(now.Micros*calendar.NanosPerMicro, precision)
	}), nil
}
