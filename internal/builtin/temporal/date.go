package temporal

import (
	"math"
	"strconv"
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
		{Name: "date_add", Aliases: []string{"dateadd"}, Params: "start_date, num_days", Help: "The date some days later.", Bind: dateAdd},
		{Name: "date_sub", Params: "start_date, num_days", Help: "The date some days earlier.", Bind: dateAdd},
		{Name: "datediff", Aliases: []string{"date_diff"}, Params: "endDate, startDate", Help: "The days from startDate to endDate.",
			Bind: builtin.Overloads(builtin.Sig{
				Args: builtin.Takes(builtin.Date, builtin.Date), Returns: types.IntegerType, Total: true,
				Kernel: daysBetween,
			})},
		{Name: "add_months", Params: "start_date, num_months", Help: "The date some months later, or that month's last day if it is shorter.",
			Bind: builtin.Overloads(builtin.Sig{
				Args: builtin.Takes(builtin.Date, builtin.Int), Returns: types.DateType,
				Kernel: builtin.Lift2(func(date, n int32) (int32, error) { return dateOr(calendar.AddMonths(int64(date), int64(n))) }),
			})},
		{Name: "last_day", Params: "date", Help: "The last day of the date's month.",
			Bind: builtin.Overloads(builtin.Sig{
				Args: builtin.Takes(builtin.Date), Returns: types.DateType, Total: true,
				Kernel: builtin.Map1(func(date int32) int32 {
					year, month, day := calendar.Civil(int64(date))
					return date + int32(calendar.MonthLength(year, month)-day)
				}),
			})},
		{Name: "next_day", Params: "start_date, day_of_week", Help: "The first later date that falls on a day of the week, such as 'Mon'.", Bind: nextDay},
		{Name: "months_between", Params: "timestamp1, timestamp2[, roundOff]",
			Help: "The months from timestamp2 to timestamp1, counting 31 days to a part of a month, and rounded to 8 digits unless roundOff is false.",
			Bind: monthsBetween},
	}...)
}

func daysBetween(out *vector.Vector, args []*vector.Vector) error {
	days, starts := vector.Values[int32](out), vector.Values[int32](args[1])
	for i, end := range vector.Values[int32](args[0]) {
		days[i] = end - starts[i]
	}
	return nil
}

func dateAdd(c *builtin.Call) (expr.Expr, error) {
	c.Name = c.Func.Name
	switch {
	case !c.Type(1).IsString():
	case c.ANSI():
		if err := c.CastArg(1, types.IntegerType); err != nil {
			return nil, err
		}
	case expr.IsConstant(c.Args[1]): // Without ANSI mode a string must be a constant, and a whole number.
		text, err := c.Constant(1)
		if err != nil {
			return nil, err
		}
		c.Args[1] = expr.Null(types.IntegerType)
		if !text.IsNull(0) {
			days, err := strconv.ParseInt(strings.TrimSpace(text.Str(0)), 10, 32)
			if err != nil {
				return nil, types.Errorf("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER",
					"%s needs a whole number of days, not %q", c.Name, text.Str(0))
			}
			c.Args[1], c.Texts[1] = expr.Int(int32(days)), strconv.FormatInt(days, 10)
		}
	}
	return addDays(c, c.Name)
}

func nextDay(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Date, builtin.String); err != nil {
		return nil, err
	}
	ansi := c.ANSI()
	weekday := func(text string) (int, error) {
		for day := range 7 {
			if name := calendar.DayName(day); strings.EqualFold(text, name) || strings.EqualFold(text, name[:3]) || strings.EqualFold(text, name[:2]) {
				return day, nil
			}
		}
		return 0, refuse(ansi, types.Errorf("ILLEGAL_DAY_OF_WEEK", "%q is no day of the week", text))
	}
	return nullable(applyCompiled(c, types.DateType, 1, weekday, func(day int, out *vector.Vector, args []*vector.Vector, i int) error {
		next := args[0].Int(i) + 1
		out.SetInt(i, next+int64(day-calendar.Weekday(next)+7)%7)
		return nil
	})), nil
}

func monthsBetween(c *builtin.Call) (expr.Expr, error) {
	c.Default(2, expr.Bool(true), "true")
	if err := c.Expect(builtin.Timestamp, builtin.Timestamp, builtin.Boolean); err != nil {
		return nil, err
	}
	zone := conf.TimeZone.Get(c.Settings)
	place := func(micros int64) (months, day, second int64, last bool) {
		days := zone.Local(micros).Days
		year, month, monthDay := calendar.Civil(days)
		midnight, _ := zone.Instant(calendar.Local{Days: days}) // Only the range's first day overflows, and wraps back below.
		return year*12 + int64(month), int64(monthDay), (micros - midnight) / calendar.MicrosPerSecond, monthDay == calendar.MonthLength(year, month)
	}
	return total(apply(c, "", types.DoubleType, builtin.Map3(func(a, b int64, round bool) float64 {
		monthA, dayA, secondA, lastA := place(a)
		monthB, dayB, secondB, lastB := place(b)
		between := float64(monthA - monthB)
		if dayA == dayB || lastA && lastB {
			return between
		}
		between += float64((dayA-dayB)*calendar.SecondsPerDay+secondA-secondB) / (31 * calendar.SecondsPerDay)
		if round {
			return math.Floor(float64(between*1e8)+0.5) / 1e8
		}
		return between
	}))), nil
}
