package collection

import (
	"cmp"
	"math"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("array", builtin.Func{
		Name: "sequence", Params: "start, stop[, step]",
		Help: "The integers, dates or timestamps from start to stop, both included; the step is 1, or one day, towards stop unless given.", Bind: bindSequence,
	})
}

func bindSequence(c *builtin.Call) (expr.Expr, error) {
	places := []int{0, 1}
	byInterval := len(c.Args) == 3 && cast.IsTemporal(c.Type(2)) && !cast.IsDatetime(c.Type(2)) && c.Type(2).Kind() != types.KindTime
	if len(c.Args) == 3 && !byInterval {
		places = append(places, 2)
	}
	t, err := c.Unify(places...)
	switch {
	case err == nil && t.IsIntegral() && !byInterval:
		return c.Strict(types.ArrayType(t, false), builtin.Rows(integerSequence)), nil
	case err == nil && cast.IsDatetime(t) && len(places) == 2:
		stepType := t
		if t == types.DateType {
			stepType = types.TimestampNTZType
		}
		return c.Strict(types.ArrayType(t, false), timeSequence(temporal.Stepper(c.Settings, stepType))), nil
	}
	return nil, c.Mismatch("SEQUENCE_WRONG_INPUT_TYPES", "it takes integers, or two dates or timestamps and an interval")
}

// steps returns how many times step fits between start and stop.
func steps(start, stop, step int64) (uint64, error) {
	switch {
	case start == stop:
		return 0, nil
	case start < stop && step > 0:
		return min(uint64(stop-start)/uint64(step), math.MaxInt64), nil
	case start > stop && step < 0:
		return min(uint64(start-stop)/uint64(-step), math.MaxInt64), nil
	}
	return 0, types.Errorf("INVALID_PARAMETER_VALUE.STEP", "the step of sequence does not lead from its start to its stop")
}

func integerSequence(out *vector.Vector, args []*vector.Vector, i int) error {
	start, stop, step := args[0].Int(i), args[1].Int(i), int64(1)
	if len(args) == 3 {
		step = args[2].Int(i)
	} else if start > stop {
		step = -1
	}
	n, err := steps(start, stop, step)
	elements := out.Kids[0]
	if err := cmp.Or(err, checkLength("sequence", out, n+1, elements.Len)); err != nil {
		return err
	}
	first := elements.Grow(int(n) + 1)
	for k := range int(n) + 1 {
		elements.SetInt(first+k, start+int64(k)*step)
	}
	out.EndList(i, first)
	return nil
}

// timeStep returns the step of row i.
func timeStep(args []*vector.Vector, i int) (months, days, micros int64) {
	switch {
	case len(args) == 2 && args[0].Int(i) > args[1].Int(i):
		return 0, -1, 0
	case len(args) == 2:
		return 0, 1, 0
	case args[2].Type.Kind() == types.KindYearMonthInterval:
		return args[2].Int(i), 0, 0
	case args[2].Type.Kind() == types.KindDayTimeInterval:
		return 0, args[2].Int(i) / calendar.MicrosPerDay, args[2].Int(i) % calendar.MicrosPerDay
	}
	step := builtin.Get[vector.Interval](args[2], i)
	return int64(step.Months), int64(step.Days), step.Micros
}

// timeSequence steps dates as their midnights. Element k is k steps from the start, so that the 31st comes back after a short month.
func timeSequence(move func(value, months, days, micros int64) (int64, error)) expr.Kernel {
	return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		const shortestMonth = 28
		elements, unit := out.Kids[0], int64(1)
		months, days, micros := timeStep(args, i)
		if elements.Type == types.DateType {
			if unit = calendar.MicrosPerDay; months == 0 && days == 0 {
				return types.Errorf("INVALID_PARAMETER_VALUE.STEP", "a sequence of dates needs a step of a day or more")
			}
		}
		start, stop, first := args[0].Int(i)*unit, args[1].Int(i)*unit, elements.Len
		least := cast.Truncate(float64(months*shortestMonth+days)*calendar.MicrosPerDay+float64(micros), math.MaxInt64)
		most, err := steps(start, stop, least)
		if err := cmp.Or(err, checkLength("sequence", out, most+1, first)); err != nil {
			return err
		}
		for k := range int64(most) + 2 { // One more may fit when a day is short by daylight saving.
			at, err := move(start, k*months, k*days, k*micros)
			if err != nil || k > 0 && (least >= 0 && at > stop || least < 0 && at < stop || start == stop) {
				break // Only a value beyond every timestamp fails, and so it is beyond stop.
			}
			elements.SetInt(elements.Grow(1), (at-(at%unit+unit)%unit)/unit)
		}
		out.EndList(i, first)
		return nil
	})
}
