package temporal

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Arithmetic binds the operator op, one of + - * / div negative positive abs, if an
// operand is a date, time, timestamp or interval, and sets c.Text. Otherwise it leaves c alone.
func Arithmetic(c *builtin.Call, op string) (e expr.Expr, handled bool, err error) {
	if !slices.ContainsFunc(c.Args, func(arg expr.Expr) bool { return isPoint(arg.Type()) || isInterval(arg.Type()) }) {
		return nil, false, nil
	}
	// Operands change places below, but not in the column name of a try_ function.
	own := *c
	own.Args, own.Texts = slices.Clone(c.Args), slices.Clone(c.Texts)
	switch op {
	case "+", "-":
		e, err = addOrSubtract(&own, op)
	case "*", "/":
		e, err = scaleInterval(&own, op)
	case "div":
		e, err = divideIntervals(&own)
	default:
		e, err = signInterval(&own, op)
	}
	c.Text = own.Text
	return e, true, err
}

func isPoint(t types.DataType) bool {
	return t == types.DateType || isTimestamp(t) || t.Kind() == types.KindTime
}

func isInterval(t types.DataType) bool {
	return t.Kind() == types.KindYearMonthInterval || t.Kind() == types.KindDayTimeInterval || t == types.CalendarIntervalType
}

func swapOperands(c *builtin.Call) {
	slices.Reverse(c.Args)
	slices.Reverse(c.Texts)
}

func infix(c *builtin.Call, op string) string { return c.Texts[0] + " " + op + " " + c.Texts[1] }

func operandMismatch(c *builtin.Call, op string) error {
	return c.Mismatch("BINARY_OP_DIFF_TYPES", "there is no %s %s %s", c.Type(0).SQL(), op, c.Type(1).SQL())
}

func addOrSubtract(c *builtin.Call, op string) (expr.Expr, error) {
	for i := range 2 {
		switch other := c.Type(1 - i); {
		case c.Type(i) != types.NullType:
		case isInterval(other) && (i == 1 && op == "-" || other != types.CalendarIntervalType):
			c.Args[i] = expr.Null(other)
		case isPoint(other) && op == "+":
			c.Args[i] = expr.Null(dayToSecond)
		}
	}
	if left, right := c.Type(0), c.Type(1); op == "+" && !isInterval(right) && (isInterval(left) || right == types.DateType) {
		swapOperands(c)
	}
	left, right := c.Type(0), c.Type(1)
	switch {
	case isInterval(left) && left.Kind() == right.Kind():
		return addIntervals(c, op), nil
	case isInterval(left):
		return nil, operandMismatch(c, op)
	case isInterval(right):
		c.Text = infix(c, op)
		return movePoint(c, op)
	case op == "-" && (left != types.DateType || isPoint(right) || right == types.NullType || right.IsString()):
		c.Text = "(" + infix(c, op) + ")"
		return subtractPoints(c)
	case left != types.DateType || right.IsString():
		return nil, operandMismatch(c, op)
	}
	name := "date_add"
	if op == "-" {
		name = "date_sub"
	}
	c.Text = name + "(" + c.Texts[0] + ", " + c.Texts[1] + ")"
	return addDays(c, name)
}

// addDays binds date_add or date_sub, which wrap around as in Spark.
func addDays(c *builtin.Call, name string) (expr.Expr, error) {
	if t := c.Type(1); t != types.NullType && (!t.IsIntegral() || t == types.LongType) {
		return nil, c.WrongType(1, "INT, SMALLINT or TINYINT")
	}
	if err := c.Expect(builtin.Date, builtin.Int); err != nil {
		return nil, err
	}
	sign := int32(1)
	if name == "date_sub" {
		sign = -1
	}
	return total(apply(c, name, types.DateType, func(out *vector.Vector, args []*vector.Vector) error {
		dates, days, sums := vector.Values[int32](args[0]), vector.Values[int32](args[1]), vector.Values[int32](out)
		for i, date := range dates {
			sums[i] = date + sign*days[i]
		}
		return nil
	})), nil
}

// movePoint binds a date, time, timestamp or string plus or minus an interval.
func movePoint(c *builtin.Call, op string) (expr.Expr, error) {
	point, interval := c.Type(0), c.Type(1)
	read := intervalReader(interval, op)
	switch {
	case point == types.DateType && interval == types.DayTimeIntervalType(types.Day, types.Day):
		days := "extractansiintervaldays(" + c.Texts[1] + ")"
		if op == "-" {
			days = "(- " + days + ")"
		}
		c.Text = "date_add(" + c.Texts[0] + ", " + days + ")"
		return moveDate(c, op, read), nil
	case point == types.DateType && interval.Kind() != types.KindDayTimeInterval:
		return moveDate(c, op, read), nil
	case point.Kind() == types.KindTime && interval.Kind() == types.KindDayTimeInterval:
		return moveTime(c, op, read), nil
	case point.IsString() && interval.Kind() != types.KindYearMonthInterval, point == types.DateType:
		if err := c.CastArg(0, types.TimestampType); err != nil {
			return nil, err
		}
	case !isTimestamp(point):
		return nil, operandMismatch(c, op)
	}
	zone := zoneOf(c.Settings, c.Type(0))
	moved := apply(c, op, c.Type(0), func(out *vector.Vector, args []*vector.Vector) error {
		stamps := vector.Values[int64](out)
		for i, micros := range vector.Values[int64](args[0]) {
			months, days, elapsed := read(args[1], i)
			var ok bool
			if stamps[i], ok = zone.Shift(micros, months, days, elapsed); !ok {
				return errTimestampOverflow
			}
		}
		return nil
	})
	if point.IsString() {
		return cast.To(moved, types.StringType, c.Settings, c.Pos)
	}
	return moved, nil
}

// A stepReader returns row i of an interval vector in its three parts.
type stepReader func(v *vector.Vector, i int) (months, days, micros int64)

// intervalReader returns the reader for intervals of type t, which negates them if op is "-".
func intervalReader(t types.DataType, op string) stepReader {
	sign := int64(1)
	if op == "-" {
		sign = -1
	}
	switch t.Kind() {
	case types.KindYearMonthInterval:
		return func(v *vector.Vector, i int) (_, _, _ int64) { return sign * int64(vector.Values[int32](v)[i]), 0, 0 }
	case types.KindDayTimeInterval:
		return func(v *vector.Vector, i int) (_, _, _ int64) {
			micros := vector.Values[int64](v)[i]
			return 0, sign * (micros / calendar.MicrosPerDay), sign * (micros % calendar.MicrosPerDay)
		}
	default:
		return func(v *vector.Vector, i int) (_, _, _ int64) {
			step := vector.Values[vector.Interval](v)[i]
			return sign * int64(step.Months), sign * int64(step.Days), sign * step.Micros
		}
	}
}

func moveDate(c *builtin.Call, op string, read stepReader) expr.Expr {
	ansi, step := c.ANSI(), Stepper(c.Settings, types.DateType)
	return apply(c, op, types.DateType, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		months, days, micros := read(args[1], i)
		if micros != 0 && ansi {
			return types.Errorf("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
				"an interval with hours, minutes or seconds cannot be added to a date; cast the date to a timestamp")
		}
		date, err := step(args[0].Int(i), months, days, micros)
		out.SetInt(i, date)
		return err
	}))
}

func moveTime(c *builtin.Call, op string, read stepReader) expr.Expr {
	t := c.Type(0)
	if _, end := c.Type(1).Units(); end == types.Second {
		t = microTime
	}
	return apply(c, op, t, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		_, days, micros := read(args[1], i)
		micros += args[0].Int(i) / calendar.NanosPerMicro
		if days != 0 || micros < 0 || micros >= calendar.MicrosPerDay {
			return types.Errorf("DATETIME_OVERFLOW",
				"moving the time %s by this interval leaves the day", calendar.AppendTime(nil, args[0].Int(i)))
		}
		out.SetInt(i, micros*calendar.NanosPerMicro)
		return nil
	}))
}

// subtractPoints binds the difference of two dates, times or timestamps.
func subtractPoints(c *builtin.Call) (expr.Expr, error) {
	t, other := c.Type(0), c.Type(1)
	if !isPoint(t) || t == types.DateType && isTimestamp(other) || isTimestamp(t) && other == types.TimestampNTZType {
		t, other = other, t
	}
	switch {
	case other == types.NullType, other.Kind() == t.Kind():
	case other.IsString() && (c.ANSI() || c.Type(1) == types.DateType):
	case isTimestamp(t) && (isTimestamp(other) || other == types.DateType):
	default:
		return nil, operandMismatch(c, "-")
	}
	if t.Kind() == types.KindTime {
		t = microTime
	}
	for i := range 2 {
		if err := c.CastArg(i, t); err != nil {
			return nil, err
		}
	}
	switch t {
	case microTime:
		c.Text = infix(c, "-")
		return total(apply(c, "-", types.DayTimeIntervalType(types.Hour, types.Second),
			builtin.Map2(func(a, b int64) int64 { return (a - b) / calendar.NanosPerMicro }))), nil
	case types.DateType:
		return apply(c, "-", types.DayTimeIntervalType(types.Day, types.Day), builtin.Lift2(func(a, b int32) (int64, error) {
			return intervalOr(calendar.MulAdd(int64(a)-int64(b), calendar.MicrosPerDay, 0))
		})), nil
	}
	zone := zoneOf(c.Settings, t)
	return apply(c, "-", dayToSecond, builtin.Lift2(func(a, b int64) (int64, error) {
		x, y := zone.Local(a), zone.Local(b)
		return intervalOr(calendar.MulAdd(x.Days-y.Days, calendar.MicrosPerDay, x.Micros-y.Micros))
	})), nil
}

// Stepper returns what sequence needs to step dates or timestamps of type t: the function
// that moves a value by months and days on the calendar, and then by elapsed microseconds.
// A date is moved from its midnight in the session's zone.
func Stepper(s conf.Settings, t types.DataType) func(value, months, days, micros int64) (int64, error) {
	zone := zoneOf(s, t)
	if t != types.DateType {
		return func(value, months, days, micros int64) (int64, error) {
			return timestampOr(zone.Shift(value, months, days, micros))
		}
	}
	return func(value, months, days, micros int64) (int64, error) {
		if micros == 0 {
			date, err := dateOr(calendar.AddMonths(value, months) + days)
			return int64(date), err
		}
		start, fits := zone.Instant(calendar.Local{Days: value})
		end, ok := zone.Shift(start, months, days, micros)
		return timestampOr(zone.Local(end).Days, fits && ok)
	}
}
