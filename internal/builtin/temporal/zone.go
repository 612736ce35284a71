package temporal

import (
	"cmp"
	"slices"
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
		{Name: "from_utc_timestamp", Params: "timestamp, timezone", Help: "The timestamp moved ahead by the zone's offset from UTC.",
			Bind: rezone(func(zone *calendar.Zone, micros int64) (int64, bool) { return zone.Local(micros).Join() })},
		{Name: "to_utc_timestamp", Params: "timestamp, timezone", Help: "The timestamp moved back by the zone's offset from UTC.",
			Bind: rezone(func(zone *calendar.Zone, micros int64) (int64, bool) { return zone.Instant(calendar.Split(micros)) })},
		{Name: "convert_timezone", Params: "sourceTz, targetTz[, sourceTs]",
			Help: "What clocks show in targetTz when they show sourceTs in sourceTz; with two arguments sourceTz is left out, and is the session's zone.",
			Bind: convertTimezone},
	}...)
}

func rezone(move func(*calendar.Zone, int64) (int64, bool)) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		err := c.Expect(builtin.Timestamp, builtin.String)
		return applyCompiled(c, types.TimestampType, 1, calendar.LoadZone, func(zone *calendar.Zone, out *vector.Vector, args []*vector.Vector, i int) (err error) {
			vector.Values[int64](out)[i], err = timestampOr(move(zone, args[0].Int(i)))
			return err
		}), err
	}
}

func convertTimezone(c *builtin.Call) (expr.Expr, error) {
	if len(c.Args) == 2 {
		c.Args = slices.Insert(c.Args, 0, expr.Expr(expr.Str(conf.TimeZone.Get(c.Settings).ID())))
		c.Texts = slices.Insert(c.Texts, 0, "current_timezone()")
	}
	err := c.Expect(builtin.String, builtin.String, builtin.TimestampNTZ)
	return c.Apply(types.TimestampNTZType, expr.Function{Strict: true, New: converting}), err
}

func converting(*expr.Env) expr.Kernel {
	var source, target *calendar.Zone
	var sourceID, targetID string
	return builtin.Lift3(func(from, to string, micros int64) (int64, error) {
		if source == nil || target == nil || from != sourceID || to != targetID {
			var sourceErr, targetErr error
			source, sourceErr = calendar.LoadZone(from)
			target, targetErr = calendar.LoadZone(to)
			if err := cmp.Or(sourceErr, targetErr); err != nil {
				return 0, err
			}
			sourceID, targetID = strings.Clone(from), strings.Clone(to)
		}
		instant, fits := source.Instant(calendar.Split(micros))
		micros, ok := target.Local(instant).Join()
		return timestampOr(micros, fits && ok)
	})
}
