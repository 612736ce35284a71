package dataframe

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/dataframe/window"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Describe gives the count, mean, stddev, min and max of the named columns, or
// with none, of all, as [DataFrame.Summary] does.
func (df DataFrame) Describe(columns ...string) DataFrame {
	if len(columns) > 0 {
		df = df.Select(columns)
	}
	return df.Summary("count", "mean", "stddev", "min", "max")
}

// Summary gives a row for each statistic of the numeric and string columns, as
// text: "count", "count_distinct", "approx_count_distinct", "mean", "stddev", "min",
// "max", or an approximate percentile such as "75%". The default is Describe's and the quartiles.
func (df DataFrame) Summary(statistics ...string) DataFrame {
	if statistics = slices.Clone(statistics); len(statistics) == 0 {
		statistics = []string{"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"}
	}
	for _, name := range statistics {
		if _, err := statistic(name, field{}); err != nil {
			return df.fail(err)
		}
	}
	return df.derive("Summary", func(in input) DataFrame {
		var rows []Column
		for _, name := range statistics {
			cells := []Column{lit(name).As("summary")}
			for _, c := range in.columns {
				if value, _ := statistic(name, c); c.Type.IsNumeric() || c.Type.IsString() {
					cells = append(cells, value.Cast(types.StringType).As(c.Name))
				}
			}
			rows = append(rows, call("struct", cells))
		}
		return in.Agg(call("array", rows).As("rows"), call("count", 1)).Select(col("rows").call("inline"))
	})
}

func statistic(name string, c field) (Column, error) {
	number := c.Column
	if c.Type.IsString() {
		number = c.TryCast(types.DoubleType)
	}
	switch function := strings.ToLower(name); function {
	case "count", "approx_count_distinct", "min", "max":
		return c.call(function), nil
	case "count_distinct":
		return c.call("count").Distinct(), nil
	case "mean", "stddev":
		return number.call(function), nil
	}
	digits, isPercent := strings.CutSuffix(name, "%")
	if percent, err := strconv.ParseFloat(digits, 64); isPercent && err == nil && 0 <= percent && percent <= 100 {
		return number.call("approx_percentile", percent/100), nil
	}
	return Column{}, badArgument("Summary knows no statistic %q", name)
}

// StatFunctions compute statistics of columns, which they take by name.
type StatFunctions struct{ df DataFrame }

// Stat returns the methods for statistics.
func (df DataFrame) Stat() StatFunctions { return StatFunctions{df} }

// ApproxQuantile returns a value for each probability, whose rank is off by at most
// relativeError times the number of values. NULL and NaN are left out; if nothing is left, the result is nil.
func (s StatFunctions) ApproxQuantile(
	ctx context.Context, column string, probabilities []float64, relativeError float64,
) ([]float64, error) {
	if relativeError < 0 || math.IsNaN(relativeError) {
		return nil, s.df.fail(badArgument("a relative error cannot be %g", relativeError)).Err()
	}
	accuracy := int(min(max(math.Ceil(1/relativeError), 1), math.MaxInt32))
	values := s.numbers(column).Na().Drop()
	return First[[]float64](ctx, values.Agg(col("c0").call("approx_percentile", probabilities, accuracy)))
}

// numbers returns numeric columns as doubles named c0, c1 and so on.
func (s StatFunctions) numbers(columns ...string) DataFrame {
	return s.df.Select(columns).derive("Stat", func(in input) DataFrame {
		numbers := make([]Column, len(in.columns))
		for i, c := range in.columns {
			if numbers[i] = c.Cast(types.DoubleType).As("c" + strconv.Itoa(i)); !c.Type.IsNumeric() {
				return in.fail(types.Errorf("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
					"the column %s is %s, not a number", syntax.Quote(c.Name), c.Type.SQL()))
			}
		}
		return in.Select(numbers)
	})
}

// Corr returns Pearson's correlation of two columns, or NaN if it has none. As in Spark, NULL counts as 0.
func (s StatFunctions) Corr(ctx context.Context, a, b string) (float64, error) {
	x, y := call("coalesce", col("c0"), 0.0), call("coalesce", col("c1"), 0.0)
	corr := call("try_divide", call("covar_pop", x, y), x.call("stddev_pop").Mul(y.call("stddev_pop")))
	return First[float64](ctx, s.numbers(a, b).Agg(call("coalesce", corr, math.NaN())))
}

// Cov returns the sample covariance of two columns, or 0 for under two rows. As in Spark, NULL counts as 0.
func (s StatFunctions) Cov(ctx context.Context, a, b string) (float64, error) {
	x, y := call("coalesce", col("c0"), 0.0), call("coalesce", col("c1"), 0.0)
	return First[float64](ctx, s.numbers(a, b).Agg(call("coalesce", call("covar_samp", x, y), 0.0)))
}

// Crosstab counts the pairs of values: a row for each value of one column, and a column for each of the other.
func (s StatFunctions) Crosstab(rows, columns string) DataFrame {
	text := func(name string) Column { return call("coalesce", col(name).Cast(types.StringType), "null") }
	return s.df.GroupBy(text(rows).As(rows + "_" + columns)).Pivot(text(columns).call("replace", "`", "")).Count().Na().Fill(0)
}

// FreqItems gives one row that has, for each column, an array named after it with
// "_freqItems": the values that at least a share of the rows have. Unlike Spark's, it has no others.
func (s StatFunctions) FreqItems(support float64, column string, more ...string) DataFrame {
	if support <= 0 || support > 1 || math.IsNaN(support) {
		return s.df.fail(badArgument("the support is above 0 and at most 1, not %g", support))
	}
	// Each row is counted once for each column, so that df is read only once.
	which := col("_which")
	places := make([]int, 1+len(more))
	keys, items := []Column{which}, []Column(nil)
	for i, name := range append([]string{column}, more...) {
		places[i] = i
		item := "item" + strconv.Itoa(i)
		keys = append(keys, when(which.Eq(i), col(name)).As(item))
		// The struct around each item keeps collect_list from dropping a NULL.
		frequent := when(which.Eq(i), call("struct", col(item))).call("collect_list")
		items = append(items, frequent.GetField(item).As(name+"_freqItems"))
	}
	counts := s.df.WithColumn("_which", lit(places).call("explode")).GroupBy(keys).Count()
	counts = counts.WithColumn("all", col("count").call("sum").Over(window.PartitionBy(which)))
	return counts.Filter(col("count").Div(col("all")).Ge(support)).Agg(items)
}
