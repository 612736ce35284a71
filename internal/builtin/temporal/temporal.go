// Package temporal holds the functions, operators and literals of dates, times,
// timestamps and intervals. It is not offered to users and may change.
package temporal

import (
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const family = "datetime"

// The widest type of each parameterized kind.
var (
	yearToMonth = types.YearMonthIntervalType(types.Year, types.Month)
	dayToSecond = types.DayTimeIntervalType(types.Day, types.Second)
	microTime   = types.TimeType(6)
)

var errTimestampOverflow = types.Errorf("DATETIME_OVERFLOW", "the result is outside the range of timestamps")

// zoneOf returns the zone in which values of a timestamp type are taken apart.
func zoneOf(s conf.Settings, t types.DataType) *calendar.Zone {
	if t == types.TimestampNTZType {
		return calendar.UTC
	}
	return conf.TimeZone.Get(s)
}

// defaultTimestamp returns the type that TIMESTAMP stands for.
func defaultTimestamp(s conf.Settings) types.DataType {
	if conf.TimestampType.Get(s) == "TIMESTAMP_NTZ" {
		return types.TimestampNTZType
	}
	return types.TimestampType
}

func isTimestamp(t types.DataType) bool {
	return t == types.TimestampType || t == types.TimestampNTZType
}

// apply returns the named strict function of c's arguments. Calls under other settings are other functions.
func apply(c *builtin.Call, name string, t types.DataType, k expr.Kernel) *expr.Call {
	key := fmt.Sprint(conf.TimeZone.Get(c.Settings).ID(), c.ANSI())
	return c.Apply(t, expr.Function{Name: name, Key: key, Strict: true, New: expr.Stateless(k)})
}

// applyCompiled is apply for a function with a string argument, such as a pattern or a zone id, that is
// costly to understand. Each kernel compiles it again only when it differs from the row before.
func applyCompiled[T any](c *builtin.Call, t types.DataType, at int, compile func(string) (T, error),
	row func(compiled T, out *vector.Vector, args []*vector.Vector, i int) error,
) *expr.Call {
	return applyCompiledOrLoop(c, t, at, compile, row, nil)
}

// applyCompiledOrLoop is applyCompiled with a faster way for a batch in which the string is constant.
// That loop may give up, by returning false, before it has written a NULL or a string.
func applyCompiledOrLoop[T any](c *builtin.Call, t types.DataType, at int, compile func(string) (T, error),
	row func(compiled T, out *vector.Vector, args []*vector.Vector, i int) error,
	loop func(compiled T, out *vector.Vector, args []*vector.Vector) bool,
) *expr.Call {
	call := apply(c, "", t, nil)
	call.Fn.New = func(*expr.Env) expr.Kernel {
		var compiled T
		var last string
		var valid bool
		update := func(text string) (err error) {
			if !valid || text != last {
				last = strings.Clone(text)
				compiled, err = compile(last)
				valid = err == nil
			}
			return err
		}
		byRow := builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			if !valid || i == 0 || !args[at].Const {
				if err := update(args[at].Str(i)); err != nil {
					return err
				}
			}
			return row(compiled, out, args, i)
		})
		return func(out *vector.Vector, args []*vector.Vector) error {
			if loop != nil && out.Len > 0 && args[at].Const && update(args[at].Str(0)) == nil && loop(compiled, out, args) {
				return nil
			}
			return byRow(out, args)
		}
	}
	return call
}

// expectExactly is Expect without casts, but for those of NULL.
func expectExactly(c *builtin.Call, i int, t types.DataType) error {
	if c.Type(i) == types.NullType {
		c.Args[i] = expr.Null(t)
	} else if c.Type(i).Kind() != t.Kind() {
		return c.WrongType(i, strings.ToUpper(t.Kind().String()))
	}
	return nil
}

// fails reports whether bad input is an error in this call, rather than NULL.
func fails(c *builtin.Call) bool { return c.ANSI() && !strings.HasPrefix(c.Func.Name, "try_") }

// total marks a call whose kernel is cheap and cannot fail.
func total(call *expr.Call) *expr.Call {
	call.Fn.Total, call.Fn.Cheap = true, true
	return call
}

// nullable marks a call that may give NULL for arguments that are not.
func nullable(call *expr.Call) *expr.Call {
	call.Null = true
	return call
}

// timestampOr turns a computation that may overflow into a kernel's result.
func timestampOr(micros int64, ok bool) (int64, error) {
	if !ok {
		return 0, errTimestampOverflow
	}
	return micros, nil
}

// dateOr is timestampOr for a date.
func dateOr(days int64) (int32, error) {
	if !calendar.FitsInt32(days) {
		return 0, errIntegerOverflow
	}
	return int32(days), nil
}

// refuse returns err if failures are errors, and otherwise what makes the row NULL.
func refuse(failing bool, err error) error {
	if err != nil && !failing {
		return builtin.ErrNull
	}
	return err
}
