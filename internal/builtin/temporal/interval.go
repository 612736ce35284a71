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

// Year-month and day-time intervals never wrap around, whatever the mode.
var (
	errIntervalOverflow = types.Errorf("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION",
		"the interval is too long for its type")
	errIntegerOverflow = types.Errorf("ARITHMETIC_OVERFLOW", "the result is too large for its type")
	errIntervalByZero  = types.Errorf("INTERVAL_DIVIDED_BY_ZERO",
		"an interval was divided by zero; try_divide gives NULL instead")
)

func intervalOr(micros int64, ok bool) (int64, error) {
	if !ok {
		return 0, errIntervalOverflow
	}
	return micros, nil
}

// intervalKernel lifts a function that computes row i's months or microseconds, and whether they fit an int64.
func intervalKernel(overflow error, f func(args []*vector.Vector, i int) (int64, bool)) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len {
			n, ok := f(args, i)
			if !ok || out.Layout == vector.Int32 && !calendar.FitsInt32(n) {
				return overflow
			}
			out.SetInt(i, n)
		}
		return nil
	}
}

func subtract(a, b int64) (int64, bool) {
	difference := a - b
	return difference, (a^b)&(a^difference) >= 0
}

// combine applies an operator to each part of two calendar intervals. They wrap around unless ansi is set.
func combine(a, b vector.Interval, op func(a, b int64) (int64, bool), ansi bool) (vector.Interval, error) {
	months, _ := op(int64(a.Months), int64(b.Months))
	days, _ := op(int64(a.Days), int64(b.Days))
	micros, ok := op(a.Micros, b.Micros)
	if ansi && (!ok || !calendar.FitsInt32(months) || !calendar.FitsInt32(days)) {
		return a, errIntegerOverflow
	}
	return vector.Interval{Months: int32(months), Days: int32(days), Micros: micros}, nil
}

func addIntervals(c *builtin.Call, op string) expr.Expr {
	c.Text = "(" + infix(c, op) + ")"
	f, ansi := calendar.Add, c.ANSI()
	if op == "-" {
		f = subtract
	}
	t := c.Type(0)
	start, end := t.Units()
	otherStart, otherEnd := c.Type(1).Units()
	switch start, end = min(start, otherStart), max(end, otherEnd); t.Kind() {
	case types.KindYearMonthInterval:
		t = types.YearMonthIntervalType(start, end)
	case types.KindDayTimeInterval:
		t = types.DayTimeIntervalType(start, end)
	default:
		return apply(c, op, t, builtin.Lift2(func(a, b vector.Interval) (vector.Interval, error) { return combine(a, b, f, ansi) }))
	}
	return apply(c, op, t, intervalKernel(errIntervalOverflow, func(args []*vector.Vector, i int) (int64, bool) {
		return f(args[0].Int(i), args[1].Int(i))
	}))
}

// signInterval binds negative, positive and abs.
func signInterval(c *builtin.Call, op string) (expr.Expr, error) {
	t, ansi, overflow := c.Type(0), c.ANSI(), errIntervalOverflow
	switch {
	case !isInterval(t) || op == "abs" && t == types.CalendarIntervalType:
		return nil, c.WrongType(0, "a number or an interval")
	case op == "positive":
		c.Text = "(+ " + c.Texts[0] + ")"
		return c.Args[0], nil
	case op == "abs":
		overflow = errIntegerOverflow
	default:
		c.Text = "(- " + c.Texts[0] + ")"
	}
	if t == types.CalendarIntervalType {
		return apply(c, op, t, builtin.Lift1(func(v vector.Interval) (vector.Interval, error) {
			return combine(vector.Interval{}, v, subtract, ansi)
		})), nil
	}
	return apply(c, op, t, intervalKernel(overflow, func(args []*vector.Vector, i int) (int64, bool) {
		if n := args[0].Int(i); op == "abs" && n >= 0 {
			return n, true
		}
		return subtract(0, args[0].Int(i))
	})), nil
}

// divideIntervals binds div.
func divideIntervals(c *builtin.Call) (expr.Expr, error) {
	for i := range 2 {
		if c.Type(i) == types.NullType {
			c.Args[i] = expr.Null(c.Type(1 - i))
		}
	}
	if t := c.Type(0); t.Kind() != c.Type(1).Kind() || !isInterval(t) || t == types.CalendarIntervalType {
		return nil, operandMismatch(c, "div")
	}
	c.Text = "(" + infix(c, "div") + ")"
	ansi := c.ANSI()
	return nullable(apply(c, "div", types.LongType, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		divisor := args[1].Int(i)
		if divisor == 0 {
			return refuse(ansi, types.Errorf("DIVIDE_BY_ZERO", "an interval was divided by an empty one"))
		}
		out.SetInt(i, args[0].Int(i)/divisor)
		return nil
	}))), nil
}

// scaleInterval binds an interval times or over a number.
func scaleInterval(c *builtin.Call, op string) (expr.Expr, error) {
	if op == "*" && !isInterval(c.Type(0)) {
		swapOperands(c)
	}
	t, number := dayToSecond, builtin.Numeric
	switch c.Type(0).Kind() {
	case types.KindDayTimeInterval:
	case types.KindYearMonthInterval:
		t = yearToMonth
	case types.KindCalendarInterval:
		return scaleCalendarInterval(c, op)
	default:
		return nil, operandMismatch(c, op)
	}
	if c.Type(1) == types.FloatType {
		number = builtin.Double
	}
	if err := c.Expect(nil, number); err != nil {
		return nil, err
	}
	c.Text = "(" + infix(c, op) + ")"
	scale := intervalKernel(errIntervalOverflow, scaler(c.Type(1), op == "/"))
	return apply(c, op, t, func(out *vector.Vector, args []*vector.Vector) error {
		for i := 0; op == "/" && i < out.Len; i++ {
			if by := args[1]; by.Layout == vector.Float64 && vector.Values[float64](by)[i] == 0 || by.Layout != vector.Float64 && by.Decimal(i).IsZero() {
				return errIntervalByZero
			}
		}
		return scale(out, args)
	}), nil
}

// scaler returns the product or quotient of an interval and a number of type t, rounded half up.
func scaler(t types.DataType, divide bool) func(args []*vector.Vector, i int) (int64, bool) {
	if t == types.DoubleType {
		return func(args []*vector.Vector, i int) (int64, bool) {
			n, by := float64(args[0].Int(i)), vector.Values[float64](args[1])[i]
			if divide {
				n = math.Round(n / by)
			} else {
				n = math.Round(n * by)
			}
			return int64(n), -0x1p63 <= n && n < 0x1p63
		}
	}
	f := decimal.Mul
	if divide {
		f = decimal.Div
	}
	return func(args []*vector.Vector, i int) (int64, bool) {
		n, ok := f(args[0].Decimal(i), args[1].Decimal(i), t.Scale())
		return int64(n.Lo), ok && n.IsInt64()
	}
}

func scaleCalendarInterval(c *builtin.Call, op string) (expr.Expr, error) {
	if err := c.Expect(nil, builtin.Double); err != nil {
		return nil, err
	}
	name, ansi := "multiply_interval", c.ANSI()
	if op == "/" {
		name = "divide_interval"
	}
	c.Text = name + "(" + c.Texts[0] + ", " + c.Texts[1] + ")"
	return nullable(apply(c, op, types.CalendarIntervalType, builtin.Lift2(func(v vector.Interval, by float64) (vector.Interval, error) {
		months, days, micros := float64(v.Months)*by, float64(v.Days)*by, float64(v.Micros)*by
		if op == "/" {
			if by == 0 {
				return v, refuse(ansi, errIntervalByZero)
			}
			months, days, micros = float64(v.Months)/by, float64(v.Days)/by, float64(v.Micros)/by
		}
		if ansi && (math.Abs(months) >= 0x1p31 || math.Abs(days) >= 0x1p31) {
			return v, errIntegerOverflow
		}
		// The fraction of a month is dropped, and that of a day becomes time.
		wholeDays := calendar.Saturate(days, math.MaxInt32)
		micros += calendar.MicrosPerDay * (days - float64(wholeDays))
		return vector.Interval{
			Months: int32(calendar.Saturate(months, math.MaxInt32)), Days: int32(wholeDays), Micros: calendar.Saturate(math.Floor(micros+0.5), math.MaxInt64),
		}, nil
	}))), nil
}
