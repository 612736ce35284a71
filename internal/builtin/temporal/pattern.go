package temporal

import (
	"errors"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	for _, to := range []struct {
		name, what string
		t          func(conf.Settings) types.DataType
		hasTry     bool
	}{
		{"to_date", "date", always(types.DateType), true},
		{"to_timestamp", "timestamp", defaultTimestamp, true},
		{"to_timestamp_ltz", "timestamp in the session's zone", always(types.TimestampType), false},
		{"to_timestamp_ntz", "timestamp without a zone", always(types.TimestampNTZType), false},
	} {
		f := builtin.Func{
			Name: to.name, Params: "str[, fmt]", Help: "Reads a " + to.what + " by a datetime pattern, or else as a cast does.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return parseTo(c, to.t(c.Settings)) },
		}
		if builtin.Register(family, f); to.hasTry {
			builtin.Register(family, tryForm(f))
		}
	}
	toTime := builtin.Func{Name: "to_time", Params: "str[, format]", Help: "Reads a time by a datetime pattern, or else as a cast does.", Bind: parseTime}
	builtin.Register(family, []builtin.Func{
		toTime, tryForm(toTime),
		{Name: "to_unix_timestamp", Params: "timeExp[, fmt]", Help: "The seconds since 1970 of a date, a timestamp, or a string read by a datetime pattern.", Bind: unixTimestamp},
		{Name: "unix_timestamp", Params: "[timeExp[, fmt]]", Help: "Like to_unix_timestamp, and the present without arguments.", Bind: unixTimestamp},
		{Name: "date_format", Params: "timestamp, fmt", Help: "Prints a timestamp by a datetime pattern.", Bind: printer(builtin.Timestamp, 1)},
		{Name: "from_unixtime", Params: "unix_time[, fmt]", Help: "Prints seconds since 1970 by a datetime pattern.", Bind: printer(builtin.Long, calendar.MicrosPerSecond)},
	}...)
}

const defaultPattern = "yyyy-MM-dd HH:mm:ss"

func always(t types.DataType) func(conf.Settings) types.DataType {
	return func(conf.Settings) types.DataType { return t }
}

// tryForm declares the twin of a function whose Bind asks [fails].
func tryForm(f builtin.Func) builtin.Func {
	f.Name, f.Help = "try_"+f.Name, "Like "+f.Name+", but NULL for input that is not valid."
	return f
}

// printer binds a function that prints a count of units since 1970.
func printer(value builtin.Want, unit int64) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		c.Default(1, expr.Str(defaultPattern), defaultPattern)
		err := c.Expect(value, builtin.String)
		zone := conf.TimeZone.Get(c.Settings)
		compile := func(pattern string) (*calendar.Printer, error) {
			return calendar.NewPrinter(pattern, types.TimestampType, zone)
		}
		row := func(p *calendar.Printer, out *vector.Vector, args []*vector.Vector, i int) error {
			micros, err := timestampOr(calendar.MulAdd(args[0].Int(i), unit, 0))
			out.EndBytes(i, p.Append(out.Bytes, micros))
			return err
		}
		loop := func(p *calendar.Printer, out *vector.Vector, args []*vector.Vector) bool {
			const shortPattern = 64 // Its results are small enough to be charged afterwards.
			if unit != 1 || len(args[1].Str(0)) > shortPattern {
				return false
			}
			for i, micros := range vector.Values[int64](args[0]) {
				out.EndBytes(i, p.Append(out.Bytes, micros))
			}
			return true
		}
		return applyCompiledOrLoop(c, types.StringType, 1, compile, row, loop), err
	}
}

// parseTo binds to_date and the forms of to_timestamp.
func parseTo(c *builtin.Call, t types.DataType) (expr.Expr, error) {
	source := builtin.String
	if from := c.Type(0); from == types.DateType || isTimestamp(from) || from.IsNumeric() && t == types.TimestampType && len(c.Args) == 1 {
		source = nil
	}
	if err := c.Expect(source, builtin.String); err != nil {
		return nil, err
	}
	if len(c.Args) == 1 {
		return cast.Explicit(c.Args[0], t, !fails(c), c.Settings, c.Pos)
	}
	if t != types.DateType {
		return parse(c, t, t, 1)
	}
	e, err := parse(c, types.TimestampType, types.TimestampType, 1)
	if err != nil {
		return nil, err
	}
	return cast.To(e, t, c.Settings, c.Pos)
}

func unixTimestamp(c *builtin.Call) (expr.Expr, error) {
	c.Default(0, currentTimestamp(c), "current_timestamp()")
	c.Default(1, expr.Str(defaultPattern), defaultPattern)
	if c.Type(0) != types.DateType && !isTimestamp(c.Type(0)) && !c.Type(0).IsString() {
		if err := expectExactly(c, 0, types.StringType); err != nil {
			return nil, err
		}
	}
	if err := c.Expect(nil, builtin.String); err != nil {
		return nil, err
	}
	return parse(c, types.TimestampType, types.LongType, calendar.MicrosPerSecond)
}

// parse reads argument 0 as a timestamp of type t by the pattern in argument 1, and gives it in whole units.
// As in Spark, an argument that is a date or a timestamp already is taken as its instant, whatever the pattern.
func parse(c *builtin.Call, t, result types.DataType, unit int64) (expr.Expr, error) {
	if c.Type(0) == types.DateType {
		if err := c.CastArg(0, types.TimestampType); err != nil {
			return nil, err
		}
	}
	if isTimestamp(c.Type(0)) {
		c.Args = c.Args[:1]
		return total(apply(c, "", result, builtin.Map1(func(micros int64) int64 { return micros / unit }))), nil
	}
	class, failing := "CANNOT_PARSE_TIMESTAMP", fails(c)
	if t == microTime {
		class, failing = "CANNOT_PARSE_TIME", c.Func.Name == "to_time"
	}
	zone := conf.TimeZone.Get(c.Settings)
	compile := func(pattern string) (*calendar.Parser, error) {
		p, err := calendar.NewParser(pattern)
		if bad, ok := errors.AsType[*types.Error](err); ok && t != types.TimestampType && strings.HasSuffix(bad.Class, ".DATETIME_PATTERN_RECOGNITION") {
			bad.Class = "INVALID_DATETIME_PATTERN.WITH_SUGGESTION" // Spark 2 had no such type to differ on.
		}
		return p, err
	}
	return nullable(applyCompiled(c, result, 1, compile, func(p *calendar.Parser, out *vector.Vector, args []*vector.Vector, i int) error {
		value, ok := p.Parse(args[0].Str(i), t, zone)
		switch {
		case ok:
			out.SetInt(i, value/unit)
			return nil
		case failing:
			return types.Errorf(class, "%q is no %s of the pattern %q", args[0].Str(i), t.Kind(), args[1].Str(i))
		}
		return builtin.ErrNull
	})), nil
}

// parseTime binds to_time, which fails on bad input in either mode, and try_to_time.
func parseTime(c *builtin.Call) (expr.Expr, error) {
	failing := c.Func.Name == "to_time"
	if !failing {
		c.Text = "try_to_time(to_time(" + strings.Join(c.Texts, ", ") + "))"
	}
	if err := c.Expect(builtin.String); err != nil {
		return nil, err
	}
	if len(c.Args) == 2 {
		return parse(c, microTime, microTime, 1)
	}
	return nullable(c.Strict(microTime, builtin.Lift1(func(text string) (int64, error) {
		if nanos, ok := calendar.ParseTime(text); ok {
			return nanos, nil
		}
		return 0, refuse(failing, types.Errorf("CANNOT_PARSE_TIME", "%q is no time", text))
	}))), nil
}
