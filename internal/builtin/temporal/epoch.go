package temporal

import (
	"math"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register(family, []builtin.Func{
		{Name: "unix_date", Params: "date", Help: "The days since 1970-01-01.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			err := expectExactly(c, 0, types.DateType)
			return total(c.Strict(types.IntegerType, sameDays)), err
		}},
		{Name: "date_from_unix_date", Params: "days", Help: "The date some days after 1970-01-01.",
			Bind: builtin.Overloads(builtin.Sig{Args: builtin.Takes(builtin.Int), Returns: types.DateType, Total: true, Kernel: sameDays})},
		{Name: "unix_seconds", Params: "timestamp", Help: "The whole seconds since 1970-01-01 00:00:00 UTC.", Bind: sinceEpoch(calendar.MicrosPerSecond)},
		{Name: "unix_millis", Params: "timestamp", Help: "The whole milliseconds since 1970-01-01 00:00:00 UTC.", Bind: sinceEpoch(calendar.MicrosPerMilli)},
		{Name: "unix_micros", Params: "timestamp", Help: "The microseconds since 1970-01-01 00:00:00 UTC.", Bind: sinceEpoch(1)},
		{Name: "timestamp_seconds", Params: "seconds", Help: "The timestamp some seconds, perhaps with a fraction, after 1970-01-01 00:00:00 UTC.", Bind: timestampSeconds},
		{Name: "timestamp_millis", Params: "milliseconds", Help: "The timestamp some milliseconds after 1970-01-01 00:00:00 UTC.", Bind: afterEpoch(calendar.MicrosPerMilli)},
		{Name: "timestamp_micros", Params: "microseconds", Help: "The timestamp some microseconds after 1970-01-01 00:00:00 UTC.", Bind: afterEpoch(1)},
	}...)
}

var sameDays = builtin.Map1(func(days int32) int32 { return days })

func sinceEpoch(unit int64) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		err := expectExactly(c, 0, types.TimestampType)
		return total(c.Strict(types.LongType, builtin.Map1(func(micros int64) int64 { return calendar.FloorDiv(micros, unit) }))), err
	}
}

func afterEpoch(unit int64) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		if t := c.Type(0); !t.IsIntegral() && t != types.NullType {
			return nil, c.WrongType(0, "an integer")
		}
		err := c.CastArg(0, types.LongType)
		return c.Strict(types.TimestampType, builtin.Lift1(func(n int64) (int64, error) { return timestampOr(calendar.MulAdd(n, unit, 0)) })), err
	}
}

func timestampSeconds(c *builtin.Call) (expr.Expr, error) {
	switch t := c.Type(0); {
	case t.IsIntegral() || t == types.NullType:
		return afterEpoch(calendar.MicrosPerSecond)(c)
	case t.IsFloating():
		err := c.CastArg(0, types.DoubleType)
		return nullable(c.Strict(types.TimestampType, builtin.Lift1(func(seconds float64) (int64, error) {
			if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
				return 0, builtin.ErrNull
			}
			return calendar.Saturate(seconds*calendar.MicrosPerSecond, math.MaxInt64), nil
		}))), err
	case t.IsNumeric():
		return c.Strict(types.TimestampType, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			seconds := args[0].Decimal(i)
			micros, ok := seconds.Rescale(6-t.Scale(), decimal.Floor)
			if above, _ := seconds.Rescale(6-t.Scale(), decimal.Ceiling); !ok || !micros.IsInt64() || above != micros {
				return types.Errorf("DATETIME_OVERFLOW",
					"%s seconds is too large or too precise for a timestamp", seconds.Text(t.Scale()))
			}
			out.SetInt(i, int64(micros.Lo))
			return nil
		})), nil
	}
	return nil, c.WrongType(0, "a number")
}
