package dataframe

import (
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// seeded returns the seed that was given, or else a new one, so that all actions on the result agree.
func (df DataFrame) seeded(seeds []int64) (DataFrame, int64) {
	switch len(seeds) {
	case 0:
		return df, rand.Int64()
	case 1:
		return df, seeds[0]
	}
	return df.fail(badArgument("a sample takes one seed, but got %d", len(seeds))), 0
}

func (df DataFrame) sample(lower, upper float64, replace bool, seed int64) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Sample{At: b.At, Input: in, Lower: lower, Upper: upper, WithReplacement: replace, Seed: seed, HasSeed: true}
	})
}

// Sample keeps each row with a probability. A seed gives the same rows again while the partitions stay the same.
func (df DataFrame) Sample(fraction float64, seed ...int64) DataFrame {
	df, s := df.seeded(seed)
	return df.sample(0, fraction, false, s)
}

// SampleWithReplacement is Sample that may repeat a row: fraction is the mean number of its copies.
func (df DataFrame) SampleWithReplacement(fraction float64, seed ...int64) DataFrame {
	df, s := df.seeded(seed)
	return df.sample(0, fraction, true, s)
}

// RandomSplit deals each row to one of several DataFrames, in proportion to the weights.
func (df DataFrame) RandomSplit(weights []float64, seed ...int64) []DataFrame {
	df, s := df.seeded(seed)
	total := 0.0
	for _, weight := range weights {
		if total += weight; weight < 0 {
			total = math.NaN()
		}
	}
	if total == 0 || math.IsNaN(total) || math.IsInf(total, 0) {
		df = df.fail(badArgument("RandomSplit needs weights that are not negative, and not all 0, but got %v", weights))
	}
	// Each part reads the input anew, and must meet its rows in the same order.
	df = df.derive("RandomSplit", func(in input) DataFrame {
		var keys []Column
		for _, c := range in.columns {
			if cast.IsOrderable(c.Type) {
				keys = append(keys, c.Column)
			}
		}
		if keys == nil {
			return in.DataFrame
		}
		return in.SortWithinPartitions(keys)
	})
	parts, sum := make([]DataFrame, len(weights)), 0.0
	for i, weight := range weights {
		parts[i] = df.sample(sum/total, (sum+weight)/total, false, s)
		sum += weight
	}
	return parts
}

// SampleBy is Sample with a fraction for each value of a column. Fractions is a
// map from such values to float64; the rows of any other value are dropped.
func (s StatFunctions) SampleBy(column, fractions any, seed ...int64) DataFrame {
	df, from := s.df.seeded(seed)
	m := reflect.ValueOf(fractions)
	if m.Kind() != reflect.Map || m.Type().Elem().Kind() != reflect.Float64 {
		return df.fail(badArgument("SampleBy takes a map from values to float64, but got a %T", fractions))
	}
	key, fraction := Column(dsl.Reference(column)), when(lit(false), 0.0)
	for value, share := range m.Seq2() {
		if f := share.Float(); f < 0 || f > 1 || math.IsNaN(f) {
			return df.fail(badArgument("a fraction is from 0 to 1, not %g", f))
		}
		fraction = fraction.When(key.EqNullSafe(value.Interface()), share.Float())
	}
	return df.Filter(call("rand", from).Lt(fraction.Otherwise(0.0)))
}
