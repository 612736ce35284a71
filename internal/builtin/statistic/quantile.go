package statistic

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	register(builtin.Func{
		Name: "percentile_approx", Aliases: []string{"approx_percentile"}, Params: "col, percentage[, accuracy]",
		Help: "A value whose rank is within 1/accuracy of a fraction from 0 to 1, or of each in an array.", Bind: approximatePercentile,
	})
}

// measurable is what a summary can take as numbers.
var measurable = builtin.Numeric.Or(builtin.Date).Or(builtin.Timestamp).Or(builtin.TimestampNTZ).Or(builtin.YearMonth).Or(builtin.DayTime)

func approximatePercentile(c *builtin.Call) (expr.Expr, error) {
	c.Default(2, expr.Int(10000), "10000")
	if err := c.Expect(measurable, nil, builtin.Integral); err != nil {
		return nil, err
	}
	f, fractionErr := fractionsAt(c, 1)
	accuracy, accuracyErr := countSetting(c, 2, 1)
	fn := summarizing(fmt.Sprint(f, accuracy), func() *quantiles { return &quantiles{tolerance: 1 / float64(accuracy)} },
		func(q *quantiles, out *vector.Vector, i int) { f.write(out, i, q.settled().at) })
	fn.NewSliding = func() expr.SlidingAccumulator {
		return &slidingQuantiles{fractions: f, tolerance: 1 / float64(accuracy)}
	}
	return aggregate(c, f.resultType(c.Type(0)), fn, c.Args[0]), cmp.Or(fractionErr, accuracyErr)
}

// quantiles is the summary of Greenwald and Khanna, with the buffer sizes that give Spark's answers.
type quantiles struct {
	tolerance float64 // of a rank, as a fraction of count
	samples   []sample
	count     int64 // of the values that samples stand for
	pending   []float64
}

// sample is a value whose least possible rank is gap above that of the sample before, and whose greatest is slack above its least.
type sample struct {
	value      float64
	gap, slack int64
}

func (q *quantiles) size() int     { return 64 + 24*cap(q.samples) + 8*cap(q.pending) }
func (q *quantiles) state() []byte { return asBytes(q.settled().samples) }

func (q *quantiles) allowance(count int64) float64 { return 2 * q.tolerance * float64(count) }

const mostPending, mostSamples = 50000, 10000

func (q *quantiles) add(x float64) {
	if q.pending = append(q.pending, x); len(q.pending) >= mostPending {
		if q.absorb(); len(q.samples) >= mostSamples {
			q.compress()
		}
	}
}

// settled returns a copy of q with nothing pending.
func (q *quantiles) settled() *quantiles {
	settled := *q
	if len(q.pending) > 0 {
		settled.absorb()
		settled.compress()
	}
	return &settled
}

// absorb makes new samples that include the pending values.
func (q *quantiles) absorb() {
	q.pending = sorted(q.pending)
	old, all := q.samples, make([]sample, 0, len(q.samples)+len(q.pending))
	for k, x := range q.pending {
		for len(old) > 0 && old[0].value <= x {
			all, old = append(all, old[0]), old[1:]
		}
		q.count++
		next := sample{value: x, gap: 1}
		if len(all) > 0 && (len(old) > 0 || k < len(q.pending)-1) { // The ranks of both ends are exact.
			next.slack = int64(q.allowance(q.count))
		}
		all = append(all, next)
	}
	all = append(all, old...)
	q.samples, q.pending = all, q.pending[:0]
}

// sorted returns the values in order, with NaN last. It may reuse their memory.
func sorted(values []float64) []float64 {
	const radixFrom = 256
	if len(values) < radixFrom {
		slices.SortFunc(values, vector.CompareFloats)
		return values
	}
	column := vector.Of(types.DoubleType, values...)
	// The buffer is small, so there is nothing to cancel, and no other error.
	rows, _ := kernel.Sort(context.Background(), []*vector.Vector{column}, []kernel.Order{{}}, len(values))
	unsorted := vector.Values[float64](column)
	for i, row := range rows {
		values[i] = unsorted[row]
	}
	return values
}

// compress folds each sample but the first into the next, wherever the tolerance allows.
func (q *quantiles) compress() {
	s, kept := q.samples, len(q.samples)-1
	if kept < 1 {
		return
	}
	for k := kept - 1; k >= 0; k-- {
		if k > 0 && float64(s[k].gap+s[kept].gap+s[kept].slack) < q.allowance(q.count) {
			s[kept].gap += s[k].gap
		} else {
			kept--
			s[kept] = s[k]
		}
	}
	q.samples = slices.Clone(s[kept:])
}

func (q *quantiles) merge(state []byte) {
	*q = *q.settled()
	sides, counts := [2][]sample{q.samples, fromBytes[sample](nil, state)}, [2]int64{q.count}
	for _, s := range sides[1] {
		counts[1] += s.gap
	}
	if q.count += counts[1]; counts[0] == 0 {
		q.samples = sides[1]
		return
	}
	all := make([]sample, 0, len(sides[0])+len(sides[1]))
	var begun [2]bool
	for len(sides[0]) > 0 && len(sides[1]) > 0 {
		side := 1 - kernel.Bit(sides[0][0].value < sides[1][0].value)
		next := sides[side][0]
		if begun[1-side] { // Its rank among the other side's values is as unsure as theirs.
			next.slack += int64(q.allowance(counts[1-side]))
		}
		all, sides[side], begun[side] = append(all, next), sides[side][1:], true
	}
	q.samples = append(append(all, sides[0]...), sides[1]...)
	q.compress()
}

func (q *quantiles) at(fraction float64) float64 {
	last := q.samples[len(q.samples)-1]
	if fraction <= q.tolerance {
		return q.samples[0].value
	}
	if fraction >= 1-q.tolerance {
		return last.value
	}
	var margin, least int64
	for _, s := range q.samples {
		margin = max(margin, (s.gap+s.slack)/2)
	}
	rank := int64(math.Ceil(fraction * float64(q.count)))
	for _, s := range q.samples {
		if least += s.gap; least+s.slack-margin <= rank && rank <= least+margin {
			return s.value
		}
	}
	return last.value
}
