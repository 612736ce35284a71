package statistic

import (
	"fmt"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	register([]builtin.Func{
		{Name: "median", Params: "col", Help: "The middle value, or the mean of the two middle ones.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			return exactPercentile(c, fractions{list: []float64{0.5}}, false, interpolated)
		}},
		{Name: "percentile", Params: "col, percentage[, frequency]",
			Help: "The exact percentile, interpolated, at a fraction from 0 to 1 or at each in an array; a row counts frequency times.", Bind: percentile},
		{Name: "percentile_cont", Params: "percentage", Takes: builtin.WithinGroup,
			Help: "The percentile of the WITHIN GROUP key, interpolated.", Bind: orderedPercentile},
		{Name: "percentile_disc", Params: "percentage", Takes: builtin.WithinGroup,
			Help: "The first value of the WITHIN GROUP key by which the fraction of rows is reached.", Bind: orderedPercentile},
	}...)
}

// fractions are the percentiles that a call asks for.
type fractions struct {
	list    []float64
	isArray bool
}

// fractionsAt reads them from argument i.
func fractionsAt(c *builtin.Call, i int) (f fractions, err error) {
	want := builtin.Double
	if f.isArray = c.Type(i).Kind() == types.KindArray; f.isArray {
		want = builtin.Is(types.ArrayType(types.DoubleType, c.Type(i).ContainsNull()))
	}
	wants := make([]builtin.Want, i+2)
	wants[i] = want
	if err := c.Expect(wants...); err != nil {
		return f, err
	}
	v, err := setting(c, i)
	if err != nil {
		return f, err
	}
	from, to := 0, 1
	if f.isArray {
		from, to = v.Range(0)
		v = v.Kids[0]
	}
	for k, fraction := range vector.Values[float64](v)[from:to] {
		if v.IsNull(from + k) {
			return f, c.WrongType(i, "an array without NULL")
		}
		if fraction < 0 || fraction > 1 || math.IsNaN(fraction) {
			return f, c.Mismatch("VALUE_OUT_OF_RANGE", "a percentage must be from 0 to 1, but is %v", fraction)
		}
		f.list = append(f.list, fraction)
	}
	return f, nil
}

func (f fractions) resultType(element types.DataType) types.DataType {
	if f.isArray {
		return types.ArrayType(element, false)
	}
	return element
}

// write sets row i to the value at each fraction.
func (f fractions) write(out *vector.Vector, i int, at func(fraction float64) float64) {
	switch {
	case len(f.list) == 0:
		out.SetNull(i)
	case f.isArray:
		start := out.Kids[0].Grow(len(f.list))
		for k, fraction := range f.list {
			setFloat(out.Kids[0], start+k, at(fraction))
		}
		out.EndList(i, start)
	default:
		setFloat(out, i, at(f.list[0]))
	}
}

// A picker finds a percentile among n sorted values.
type picker func(fraction float64, n int64, value func(rank int64) float64) float64

func interpolated(fraction float64, n int64, value func(int64) float64) float64 {
	place := float64(n-1) * fraction
	below, above := math.Floor(place), math.Ceil(place)
	low, high := value(int64(below)), value(int64(above))
	if low == high || below == above {
		return low
	}
	return float64((above-place)*low) + float64((place-below)*high)
}

func discrete(fraction float64, n int64, value func(int64) float64) float64 {
	return value(max(int64(math.Ceil(float64(n)*fraction))-1, 0))
}

func legacyDiscrete(fraction float64, n int64, value func(int64) float64) float64 {
	return value(int64(float64(n-1) * fraction))
}

func percentile(c *builtin.Call) (expr.Expr, error) {
	f, err := fractionsAt(c, 1)
	if err != nil {
		return nil, err
	}
	if len(c.Args) == 2 {
		c.Text = callText(c, c.Name, append(c.Texts, "1")...)
	} else if err := c.Expect(nil, nil, builtin.Integral); err != nil {
		return nil, err
	}
	c.Args = slices.Delete(c.Args, 1, 2)
	return exactPercentile(c, f, false, interpolated)
}

func orderedPercentile(c *builtin.Call) (expr.Expr, error) {
	if err := oneOrdering(c); err != nil {
		return nil, err
	}
	f, err := fractionsAt(c, 0)
	if err != nil {
		return nil, err
	}
	key, pick := c.WithinGroup[0], interpolated
	if c.Name == "percentile_disc" {
		if pick = discrete; conf.LegacyPercentileDisc.Get(c.Settings) {
			pick = legacyDiscrete
		}
	}
	c.Text, c.Args = callText(c, c.Name, c.Texts...)+withinGroupText(c.OrderTexts[0], key.Descending), []expr.Expr{key.Expr}
	return exactPercentile(c, f, key.Descending, pick)
}

// exactPercentile binds a percentile of argument 0, where each row counts as often as argument 1 says, if there is one.
func exactPercentile(c *builtin.Call, f fractions, descending bool, pick picker) (expr.Expr, error) {
	if err := c.Expect(builtin.Numeric.Or(builtin.YearMonth).Or(builtin.DayTime), nil); err != nil {
		return nil, err
	}
	t := types.DoubleType
	if kind := c.Type(0).Kind(); kind == types.KindYearMonthInterval {
		t = types.YearMonthIntervalType(types.Year, types.Month)
	} else if kind == types.KindDayTimeInterval {
		t = types.DayTimeIntervalType(types.Day, types.Second)
	}
	write := func(out *vector.Vector, i int, n int64, value func(rank int64) float64) {
		if n == 0 {
			out.SetNull(i)
			return
		}
		if ascending := value; descending {
			value = func(rank int64) float64 { return ascending(n - 1 - rank) }
		}
		f.write(out, i, func(fraction float64) float64 { return pick(fraction, n, value) })
	}
	fn := keeping{final: func(out *vector.Vector, i int, columns []*vector.Vector, rows []int32) error {
		n, value, err := ranked(columns, rows)
		write(out, i, n, value)
		return err
	}}.function(fmt.Sprint(f, descending, conf.LegacyPercentileDisc.Get(c.Settings)), c.Args...)
	fn.NewSliding = func() expr.SlidingAccumulator { return &slidingPercentile{write: write} }
	return aggregate(c, f.resultType(t), fn, c.Args...), nil
}

// ranked returns how many values a group has, and the one at each rank from 0.
func ranked(columns []*vector.Vector, rows []int32) (n int64, value func(rank int64) float64, err error) {
	if len(columns) == 1 {
		s := selector{numbers: numbersAt(columns[0], rows)}
		return int64(len(rows)), s.at, nil
	}
	slices.SortFunc(rows, func(a, b int32) int { return vector.Compare(columns[0], int(a), columns[0], int(b)) })
	ends := make([]int64, len(rows))
	for k, row := range rows {
		if n, err = addFrequency(n, frequencyAt(columns, int(row))); err != nil {
			return 0, nil, err
		}
		ends[k] = n
	}
	return n, func(rank int64) float64 {
		k, _ := slices.BinarySearch(ends, rank+1)
		return floatAt(columns[0], int(rows[k]))
	}, nil
}

// numbersAt returns the values in some rows that are not NaN.
func numbersAt(v *vector.Vector, rows []int32) []float64 {
	numbers := make([]float64, len(rows))
	switch {
	case v.Layout == vector.Float64:
		return gatherNumbers(numbers, vector.Values[float64](v), rows)
	case v.Layout == vector.Int32:
		return gatherNumbers(numbers, vector.Values[int32](v), rows)
	case v.Layout == vector.Int64 && v.Type.Kind() != types.KindDecimal:
		return gatherNumbers(numbers, vector.Values[int64](v), rows)
	}
	for k, row := range rows {
		numbers[k] = floatAt(v, int(row))
	}
	return slices.DeleteFunc(numbers, math.IsNaN)
}

func gatherNumbers[T vector.Number](numbers []float64, values []T, rows []int32) []float64 {
	n := 0
	for _, row := range rows {
		numbers[n] = float64(values[row])
		n += kernel.Bit(!vector.IsNaN(values[row]))
	}
	return numbers[:n]
}

func addFrequency(n, frequency int64) (int64, error) {
	if frequency < 0 {
		return 0, types.Errorf("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "the frequency %d is negative", frequency)
	}
	if n += frequency; n < 0 || n > 1<<53 {
		return 0, types.Errorf("ARITHMETIC_OVERFLOW", "the frequencies add up to over 2^53")
	}
	return n, nil
}
