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
		{Name: "current_date", Aliases: []string{"curdate"}, Help: "The date when the statement started.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			c.Name = c.Func.Name
			return intLiteral(types.DateType, localNow(c).Days), nil
		}},
		{Name: "current_timestamp", Aliases: []string{"now"}, Help: "The timestamp when the statement started.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			return currentTimestamp(c), nil
		}},
		{Name: "localtimestamp", Help: "The date and time in the session's zone when the statement started.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			micros, err := timestampOr(localNow(c).Join())
			return intLiteral(types.TimestampNTZType, micros), err
		}},
		{Name: "current_time", Params: "[precision]", Help: "The time of day when the statement started, with 0 to 6 digits after the second.", Bind: currentTime},
		{Name: "current_timezone", Help: "The id of the session's time zone.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			id, _ := c.Settings.Lookup(conf.TimeZone.Name) // as it was written; it always has a default
			return expr.Str(id), nil
		}},
	}...)
}

func currentTimestamp(c *builtin.Call) expr.Expr {
	return intLiteral(types.TimestampType, c.Now.UnixMicro())
}

func localNow(c *builtin.Call) calendar.Local {
	return conf.TimeZone.Get(c.Settings).Local(c.Now.UnixMicro())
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
	return intLiteral(types.TimeType(precision), calendar.TruncateTime(localNow(c).Micros*calendar.NanosPerMicro, precision)), nil
}
