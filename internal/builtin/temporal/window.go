package temporal

import (
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register(family, []builtin.Func{
		{Name: "window", Params: "time_column, window_duration[, slide_duration[, start_time]]", Kind: builtin.Generator, Bind: timeWindows,
			Help: "A row for each window (start, end) that holds the timestamp. One starts every slide_duration, counted from start_time after 1970 UTC."},
		{Name: "window_time", Params: "window_column", Help: "The last microsecond of a window.", Bind: windowTime},
		{Name: "session_window", Params: "time_column, gap_duration", Kind: builtin.Generator, Bind: sessionWindow,
			Help: "In GROUP BY, the session (start, end) of the row: a run of rows of one group, each within the gap of an earlier one."},
	}...)
}

// mostWindows limits how many windows may hold one timestamp.
const mostWindows = 10_000

func windowType(time types.DataType) types.DataType {
	return types.StructType(types.Field{Name: "start", Type: time, Nullable: true}, types.Field{Name: "end", Type: time, Nullable: true})
}

func isWindow(t types.DataType) bool {
	return t.Kind() == types.KindStruct && slices.Equal(t.Fields().Names(), []string{"start", "end"}) && isTimestamp(t.Field(1).Type)
}

func windowTime(c *builtin.Call) (expr.Expr, error) {
	if !isWindow(c.Type(0)) {
		return nil, c.WrongType(0, "a result of the function window")
	}
	return nullable(apply(c, "window_time", c.Type(0).Field(1).Type, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		end := args[0].Kids[1]
		out.SetInt(i, end.Int(i)-1)
		if end.IsNull(i) {
			return builtin.ErrNull
		}
		return nil
	}))), nil
}

// duration returns the microseconds in argument i: a constant number of them, or a string such as '5 minutes'.
func duration(c *builtin.Call, i int) (int64, error) {
	v, err := c.MustConstant(i)
	switch {
	case err != nil:
		return 0, err
	case v.IsNull(0) || !v.Type.IsIntegral() && !v.Type.IsString():
		return 0, c.WrongType(i, "a string such as '5 minutes'")
	case v.Type.IsIntegral():
		return v.Int(0), nil
	}
	length, _, _, err := calendar.ParseCalendarInterval(v.Str(0))
	if err != nil || length.Months != 0 {
		return 0, types.Errorf("CANNOT_PARSE_INTERVAL", "%q is no duration in weeks, days or smaller units", v.Str(0))
	}
	return intervalOr(calendar.MulAdd(int64(length.Days), calendar.MicrosPerDay, length.Micros))
}

func windowShape(c *builtin.Call) (length, slide, offset int64, err error) {
	c.Default(2, c.Args[1], "")
	c.Default(3, expr.Int(0), "")
	for i, micros := range []*int64{&length, &slide, &offset} {
		if *micros, err = duration(c, i+1); err != nil {
			return 0, 0, 0, err
		}
	}
	switch {
	case length <= 0 || slide <= 0 || length/slide > mostWindows:
		err = c.Mismatch("VALUE_OUT_OF_RANGE", "the durations must be positive, and the window at most %d slides long", mostWindows)
	case slide > length || offset >= slide || offset <= -slide:
		err = c.Mismatch("PARAMETER_CONSTRAINT_VIOLATION", "the slide must be no longer than the window, and the start time shorter than the slide")
	}
	return length, slide, offset, err
}

func timeWindows(c *builtin.Call) (expr.Expr, error) {
	length, slide, offset, err := windowShape(c)
	if err != nil {
		return nil, err
	}
	if isWindow(c.Type(0)) {
		if c.Args[0], err = c.Build("window_time", c.Args[0]); err != nil {
			return nil, err
		}
	}
	c.Args = c.Args[:1]
	if err := c.Expect(builtin.AnyTimestamp); err != nil {
		return nil, err
	}
	t := windowType(c.Type(0))
	windows := c.Strict(types.ArrayType(t, false), builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		micros, list := args[0].Int(i), out.Kids[0]
		first := list.Len
		for into := calendar.FloorMod(calendar.FloorMod(micros, slide)-offset, slide); 0 <= into && into < length; into += slide {
			start, fits := subtract(micros, into)
			end, ok := calendar.Add(start, length)
			if !fits || !ok {
				return errTimestampOverflow
			}
			k := list.Grow(1)
			list.Kids[0].SetInt(k, start)
			list.Kids[1].SetInt(k, end)
		}
		out.EndList(i, first)
		return nil
	}))
	windows.Fn.Key = fmt.Sprint(length, slide, offset)
	return &expr.Generator{Arg: windows, Fields: types.Schema{{Name: "window", Type: t}}}, nil
}

// sessionWindow gives the session that a row has alone. The analyzer merges those that touch.
func sessionWindow(c *builtin.Call) (expr.Expr, error) {
	var err error
	if isWindow(c.Type(0)) {
		if c.Args[0], err = c.Build("window_time", c.Args[0]); err != nil {
			return nil, err
		}
	}
	gap := c.Args[1]
	if gap.Type().IsString() {
		if gap, err = cast.Explicit(gap, types.CalendarIntervalType, false, c.Settings, c.Pos); err != nil {
			return nil, err
		}
	} else if gap.Type() != types.CalendarIntervalType {
		return nil, c.WrongType(1, "a string such as '5 minutes'")
	}
	c.Args = c.Args[:1]
	if err := c.Expect(builtin.AnyTimestamp); err != nil {
		return nil, err
	}
	end, err := c.Build("+", c.Args[0], gap)
	if err != nil {
		return nil, err
	}
	session, err := c.Build("named_struct", expr.Str("start"), c.Args[0], expr.Str("end"), end)
	if err != nil {
		return nil, err
	}
	if session, err = cast.To(session, windowType(c.Type(0)), c.Settings, c.Pos); err != nil {
		return nil, err
	}
	alone, err := c.Build("array", session)
	return &expr.Generator{Arg: alone, Fields: types.Schema{{Name: "session_window", Type: session.Type()}}}, err
}
