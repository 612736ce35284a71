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

// IsWindow reports whether t is the type of a time window or a session.
func IsWindow(t types.DataType) bool {
	return t.Kind() == types.KindStruct && slices.Equal(t.Fields().Names(), []string{"start", "end"}) && isTimestamp(t.Field(1).Type)
}

func windowTime(c *builtin.Call) (expr.Expr, error) {
	if !IsWindow(c.Type(0)) {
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

func windowShape(c *builtin.Call) (w Windows, err error) {
	c.Default(2, c.Args[1], "")
	c.Default(3, expr.Int(0), "")
	for i, micros := range []*int64{&w.Length, &w.Slide, &w.Offset} {
		if *micros, err = duration(c, i+1); err != nil {
			return w, err
		}
	}
	switch {
	case w.Length <= 0 || w.Slide <= 0 || w.Length/w.Slide > mostWindows:
		return w, c.Mismatch("VALUE_OUT_OF_RANGE",
			"the durations must be positive, and the window at most %d slides long", mostWindows)
	case w.Slide > w.Length || w.Offset >= w.Slide || w.Offset <= -w.Slide:
		return w, c.Mismatch("PARAMETER_CONSTRAINT_VIOLATION",
			"the slide must be no longer than the window, and the start time shorter than the slide")
	}
	w.Offset = calendar.FloorMod(w.Offset, w.Slide)
	return w, nil
}

func timeWindows(c *builtin.Call) (expr.Expr, error) {
	w, err := windowShape(c)
	if err != nil {
		return nil, err
	}
	if IsWindow(c.Type(0)) {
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
		last, count := w.holding(args[0].Int(i))
		list := out.Kids[0]
		first := list.Grow(count)
		for k := range count {
			start, end, ok := w.bounds(last - int64(k))
			if !ok {
				return errTimestampOverflow
			}
			list.Kids[0].SetInt(first+k, start)
			list.Kids[1].SetInt(first+k, end)
		}
		out.EndList(i, first)
		return nil
	}))
	windows.Fn.Key = w.key()
	return &expr.Generator{Arg: windows, Fields: types.Schema{{Name: "window", Type: t}}}, nil
}

// WindowsOf returns the windows and the time of a generator that is a call of window.
func WindowsOf(g *expr.Generator) (w Windows, time expr.Expr, ok bool) {
	call, ok := g.Arg.(*expr.Call)
	if !ok || call.Fn.Name != "window" || g.Outer {
		return w, nil, false
	}
	if _, err := fmt.Sscan(call.Fn.Key, &w.Length, &w.Slide, &w.Offset); err != nil { // It is a user's function.
		return w, nil, false
	}
	return w, call.Args[0], true
}

// sessionWindow gives the session that a row has alone. The analyzer merges those that touch.
func sessionWindow(c *builtin.Call) (expr.Expr, error) {
	var err error
	if IsWindow(c.Type(0)) {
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
	t := windowType(c.Type(0))
	session := c.Strict(types.ArrayType(t, false), func(out *vector.Vector, args []*vector.Vector) error {
		list := out.Kids[0]
		list.Reset(out.Len)
		for k, bound := range args {
			copy(list.Kids[k].Data, bound.Data)
		}
		spans := vector.Values[vector.Span](out)
		for i := range spans {
			spans[i] = vector.Span{Off: uint32(i), Len: 1}
		}
		return nil
	})
	session.Args, session.Null = []expr.Expr{c.Args[0], end}, expr.AnyNullable(c.Args[0], end)
	return &expr.Generator{Arg: session, Fields: types.Schema{{Name: "session_window", Type: t}}}, nil
}

// SessionOf returns the time of a generator that is a call of session_window.
func SessionOf(g *expr.Generator) (time expr.Expr, ok bool) {
	call, ok := g.Arg.(*expr.Call)
	if !ok || call.Fn.Name != "session_window" || call.Fn.Key != "" { // A user's function has a key.
		return nil, false
	}
	return call.Args[0], true
}

var mergedSession = &expr.Function{Name: "merged_session", Total: true, Borrows: true, New: expr.Stateless(
	func(out *vector.Vector, args []*vector.Vector) error {
		out.Gather(args[0], nil)
		return nil
	})}

// MergedSession marks the key of an aggregation whose groups merge where their sessions touch. It changes no value.
// In a query on a stream its argument is each row's own session, and the operator that keeps the state merges those.
func MergedSession(session expr.Expr) expr.Expr {
	return expr.NewCall(mergedSession, session.Type(), session)
}

// IsMergedSession reports whether e is a result of [MergedSession].
func IsMergedSession(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	return ok && call.Fn == mergedSession
}
