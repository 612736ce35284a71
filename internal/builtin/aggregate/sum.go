package aggregate

import (
	"fmt"
	"math"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register(family,
		builtin.Func{Name: "sum", Params: "expr", Kind: builtin.Aggregate, Bind: summary{}.bind,
			Help: "Adds up the numbers or intervals that are not NULL."},
		builtin.Func{Name: "try_sum", Params: "expr", Kind: builtin.Aggregate, Bind: summary{try: true}.bind,
			Help: "Is sum, but gives NULL on overflow."},
		builtin.Func{Name: "avg", Aliases: []string{"mean"}, Params: "expr", Kind: builtin.Aggregate, Bind: summary{mean: true}.bind,
			Help: "Returns the mean of the numbers or intervals that are not NULL."},
		builtin.Func{Name: "try_avg", Params: "expr", Kind: builtin.Aggregate, Bind: summary{mean: true, try: true}.bind,
			Help: "Is avg, but gives NULL on overflow."},
	)
}

// summary is a sum or a mean, and how it gets from a total to its result.
type summary struct {
	mean, try bool
	ansi      bool
	total     types.DataType // the type that Spark adds in, which the total must fit
	pos       types.Position
}

func (s summary) bind(c *builtin.Call) (expr.Expr, error) {
	if c.Type(0) == types.TimestampType && !s.try {
		if err := c.CastArg(0, types.DoubleType); err != nil {
			return nil, err
		}
	}
	if err := c.Expect(builtin.Numeric.Or(builtin.YearMonth).Or(builtin.DayTime)); err != nil {
		return nil, err
	}
	s.ansi, s.pos = c.ANSI(), c.Pos
	result := s.resultType(c.Type(0))
	fn := &expr.AggregateFunction{Name: c.Func.Name, Key: fmt.Sprint(s.ansi), State: exactState, New: func() expr.Accumulator { return &exactSum{summary: s} }}
	if c.Type(0).IsFloating() {
		fn.State, fn.New = floatState, func() expr.Accumulator { return &floatSum{mean: s.mean} }
	}
	return &expr.Aggregate{Fn: fn, Args: c.Args, T: result, Null: true}, nil
}

// resultType also sets s.total.
func (s *summary) resultType(arg types.DataType) types.DataType {
	bounded := func(precision, scale int) types.DataType {
		return types.DecimalType(min(precision, types.MaxPrecision), min(scale, types.MaxPrecision))
	}
	mean := types.DoubleType
	switch s.total = arg; {
	case arg.Kind() == types.KindDecimal:
		s.total, mean = bounded(arg.Precision()+10, arg.Scale()), bounded(arg.Precision()+4, arg.Scale()+4)
	case arg.Kind() == types.KindYearMonthInterval:
		mean = types.YearMonthIntervalType(types.Year, types.Month)
	case arg.Kind() == types.KindDayTimeInterval:
		mean = types.DayTimeIntervalType(types.Day, types.Second)
	case arg.IsIntegral() && !s.mean:
		s.total = types.LongType
	default:
		s.total = types.DoubleType
	}
	if s.mean {
		return mean
	}
	return s.total
}

// fits reports whether a total is a value of s.total, or may be wrapped into one.
func (s *summary) fits(total decimal.Int128) bool {
	switch s.total.Kind() {
	case types.KindDecimal:
		return total.Fits(s.total.Precision())
	case types.KindYearMonthInterval:
		return total == decimal.FromInt64(int64(int32(total.Lo)))
	case types.KindDayTimeInterval:
		return total.IsInt64()
	case types.KindLong:
		return total.IsInt64() || !s.ansi && !s.try
	default:
		return true
	}
}

// write sets row i of out from a group that has rows.
func (s *summary) write(out *vector.Vector, i int, g exactGroup) error {
	value, ok := g.total, g.count > 0 && s.fits(g.total)
	class := "ARITHMETIC_OVERFLOW"
	switch {
	case ok && s.total == types.DoubleType:
		vector.Values[float64](out)[i] = value.Float64(0) / float64(g.count)
		return nil
	case ok && s.mean && s.total.Kind() == types.KindDecimal:
		value, ok = decimal.Div(value, decimal.FromInt64(g.count), out.Type.Scale()-s.total.Scale())
		ok, class = ok && value.Fits(out.Type.Precision()), "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"
	case ok && s.mean:
		value, ok = decimal.Div(value, decimal.FromInt64(g.count), 0)
	}
	switch {
	case ok:
		out.SetDecimal(i, value)
		return nil
	case s.try || !s.ansi && s.total.IsNumeric():
		out.SetNull(i)
		return nil
	case !s.total.IsNumeric():
		class = "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"
	}
	return s.pos.Locate(types.Errorf(class,
		"a sum or mean does not fit %s; try_sum and try_avg give NULL instead", out.Type.SQL()))
}

func totalAndCount(total types.DataType) types.DataType {
	return types.StructType(types.Field{Name: "total", Type: total}, types.Field{Name: "count", Type: types.LongType})
}

var (
	exactState = totalAndCount(types.DecimalType(types.MaxPrecision, 0))
	floatState = totalAndCount(types.DoubleType)
)

// exactSum adds integers, decimals and intervals in 128 bits and checks the
// range at the end, so that its answer does not depend on the order of the rows.
type exactSum struct {
	summary
	groups []exactGroup
	rows   []int32
}

type exactGroup struct {
	total decimal.Int128
	count int64 // negative once the total has overflowed
}

// overflowed is a count that stays negative whatever is added to it.
const overflowed = math.MinInt64

func (g *exactGroup) add(x decimal.Int128, count int64) {
	total := g.total.Add(x)
	g.count += count
	if (total.Hi^x.Hi)&(total.Hi^g.total.Hi) < 0 {
		g.count = overflowed
	}
	g.total = total
}

func (s *exactSum) Recycle()          { recycle.Put(&s.groups) }
func (s *exactSum) Resize(groups int) { s.groups = resized(s.groups, groups) }
func (s *exactSum) Size() int64       { return int64(24 * cap(s.groups)) }

func (s *exactSum) Update(groups []int32, args []*vector.Vector) error {
	switch v := args[0]; v.Layout {
	case vector.Int8:
		addInts(s.groups, groups, vector.Values[int8](v), v.Nulls)
	case vector.Int16:
		addInts(s.groups, groups, vector.Values[int16](v), v.Nulls)
	case vector.Int32:
		addInts(s.groups, groups, vector.Values[int32](v), v.Nulls)
	case vector.Int64:
		addInts(s.groups, groups, vector.Values[int64](v), v.Nulls)
	default:
		all, nulls := s.groups, v.Nulls
		for i, x := range vector.Values[decimal.Int128](v)[:len(groups)] {
			if nulls == nil || !nulls[i] {
				all[groups[i]].add(x, 1)
			}
		}
	}
	return nil
}

// addInts needs no check: 128 bits hold the sum of more int64s than there can be.
func addInts[T vector.Integer](all []exactGroup, groups []int32, values []T, nulls []bool) {
	for i, x := range values[:len(groups)] {
		if nulls == nil || !nulls[i] {
			g := &all[groups[i]]
			g.total, g.count = g.total.Add(decimal.FromInt64(int64(x))), g.count+1
		}
	}
}

func (s *exactSum) UpdateAll(n int, args []*vector.Vector) error {
	switch v, g := args[0], &s.groups[0]; v.Layout {
	case vector.Int8:
		g.add(totalOf(vector.Values[int8](v), v.Nulls))
	case vector.Int16:
		g.add(totalOf(vector.Values[int16](v), v.Nulls))
	case vector.Int32:
		g.add(totalOf(vector.Values[int32](v), v.Nulls))
	case vector.Int64:
		g.add(totalOf(vector.Values[int64](v), v.Nulls))
	default:
		s.UpdateGroup(0, vector.Sequence(n), args)
	}
	return nil
}

// totalOf adds up in 64 bits, keeping the high halves apart so that nothing is lost.
func totalOf[T vector.Integer](values []T, nulls []bool) (total decimal.Int128, count int64) {
	var high, wrapped int64
	rest := values
	for ; len(rest) >= 4; rest = rest[4:] {
		a, b, c, d := int64(rest[0]), int64(rest[1]), int64(rest[2]), int64(rest[3])
		high, wrapped = high+(a>>32+b>>32)+(c>>32+d>>32), wrapped+(a+b)+(c+d)
	}
	for _, x := range rest {
		high, wrapped = high+int64(x)>>32, wrapped+int64(x)
	}
	count = int64(len(values))
	for i, null := range nulls {
		mask := -int64(kernel.Bit(null))
		x := int64(values[i]) & mask
		high, wrapped, count = high-x>>32, wrapped-x, count+mask
	}
	return fromHalves(high, wrapped), count
}

// fromHalves returns a sum of int64s from the sum of their high halves and their sum as it has wrapped around.
func fromHalves(high, wrapped int64) decimal.Int128 {
	return decimal.Mul64(high, 1<<32).Add(decimal.FromInt64(wrapped - high<<32))
}

func (s *exactSum) Merge(groups []int32, state *vector.Vector) error {
	totals, counts := vector.Values[decimal.Int128](state.Kids[0]), vector.Values[int64](state.Kids[1])
	for i, group := range groups {
		if counts[i] < 0 {
			s.groups[group].count = overflowed
		} else {
			s.groups[group].add(totals[i], counts[i])
		}
	}
	return nil
}

func (s *exactSum) State(out *vector.Vector, first int) error {
	totals, counts := vector.Values[decimal.Int128](out.Kids[0]), vector.Values[int64](out.Kids[1])
	for i, g := range s.groups[first : first+out.Len] {
		totals[i], counts[i] = g.total, g.count
	}
	return nil
}

func (s *exactSum) Final(out *vector.Vector, first int) error {
	for i, g := range s.groups[first : first+out.Len] {
		if g.count == 0 {
			out.SetNull(i)
		} else if err := s.write(out, i, g); err != nil {
			return err
		}
	}
	return nil
}

type floatSum struct {
	mean   bool
	groups []floatGroup
	rows   []int32
}

type floatGroup struct {
	total float64
	count int64
}

func (s *floatSum) Recycle()          { recycle.Put(&s.groups) }
func (s *floatSum) Resize(groups int) { s.groups = resized(s.groups, groups) }
func (s *floatSum) Size() int64       { return int64(16 * cap(s.groups)) }

func (s *floatSum) Update(groups []int32, args []*vector.Vector) error {
	if v := args[0]; v.Layout == vector.Float32 {
		addFloats(s.groups, groups, vector.Values[float32](v), v.Nulls)
	} else {
		addFloats(s.groups, groups, vector.Values[float64](v), v.Nulls)
	}
	return nil
}

func addFloats[T vector.Float](all []floatGroup, groups []int32, values []T, nulls []bool) {
	for i, x := range values[:len(groups)] {
		if nulls == nil || !nulls[i] {
			g := &all[groups[i]]
			g.total, g.count = g.total+float64(x), g.count+1
		}
	}
}

func (s *floatSum) Merge(groups []int32, state *vector.Vector) error {
	totals, counts := vector.Values[float64](state.Kids[0]), vector.Values[int64](state.Kids[1])
	for i, group := range groups {
		g := &s.groups[group]
		g.total, g.count = g.total+totals[i], g.count+counts[i]
	}
	return nil
}

func (s *floatSum) State(out *vector.Vector, first int) error {
	totals, counts := vector.Values[float64](out.Kids[0]), vector.Values[int64](out.Kids[1])
	for i, g := range s.groups[first : first+out.Len] {
		totals[i], counts[i] = g.total, g.count
	}
	return nil
}

func (s *floatSum) Final(out *vector.Vector, first int) error {
	results := vector.Values[float64](out)
	for i, g := range s.groups[first : first+out.Len] {
		if results[i] = g.total; g.count == 0 {
			out.SetNull(i)
		} else if s.mean {
			results[i] /= float64(g.count)
		}
	}
	return nil
}
