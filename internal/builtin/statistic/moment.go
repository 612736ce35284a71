package statistic

import (
	"cmp"
	"math"
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	register([]builtin.Func{
		{Name: "var_pop", Params: "expr", Help: "The variance of a population.", Bind: ofSpread(moments.population)},
		{Name: "var_samp", Aliases: []string{"variance"}, Params: "expr", Help: "The variance of a sample.", Bind: ofSpread(moments.sample)},
		{Name: "stddev_pop", Params: "expr", Help: "The standard deviation of a population.", Bind: ofSpread(root(moments.population))},
		{Name: "stddev_samp", Aliases: []string{"stddev", "std"}, Params: "expr", Help: "The standard deviation of a sample.", Bind: ofSpread(root(moments.sample))},
		{Name: "skewness", Params: "expr", Help: "The skewness of a population.",
			Bind: ofMoments(func(m moments) (float64, bool) { return math.Sqrt(m.n) * m.m3 / math.Sqrt(m.m2*m.m2*m.m2), m.m2 != 0 })},
		{Name: "kurtosis", Params: "expr", Help: "The excess kurtosis of a population.",
			Bind: ofMoments(func(m moments) (float64, bool) { return m.n*m.m4/(m.m2*m.m2) - 3, m.m2 != 0 })},

		{Name: "covar_pop", Params: "expr1, expr2", Help: "The covariance of a population of pairs.",
			Bind: ofPairs(func(p pairs) (float64, bool) { return p.xy / p.n, true })},
		{Name: "covar_samp", Params: "expr1, expr2", Help: "The covariance of a sample of pairs.",
			Bind: ofPairs(func(p pairs) (float64, bool) { return p.xy / (p.n - 1), p.n > 1 })},
		{Name: "corr", Params: "expr1, expr2", Help: "Pearson's correlation coefficient.", Bind: correlation},
		{Name: "regr_slope", Params: "y, x", Help: "The slope of the least-squares line.",
			Bind: ofPairs(func(p pairs) (float64, bool) { return p.xy / p.xx, p.xx != 0 })},
		{Name: "regr_intercept", Params: "y, x", Help: "Where the least-squares line meets the y axis.",
			Bind: ofPairs(func(p pairs) (float64, bool) { return p.meanY - p.xy/p.xx*p.meanX, p.xx != 0 })},
		{Name: "regr_r2", Params: "y, x", Help: "The coefficient of determination of the least-squares line.", Bind: ofPairs(pairs.determination)},
		{Name: "regr_sxx", Params: "y, x", Help: "The sum of the squared deviations of x, over whole pairs.",
			Bind: ofPairs(func(p pairs) (float64, bool) { return p.xx, true })},
		{Name: "regr_syy", Params: "y, x", Help: "The sum of the squared deviations of y, over whole pairs.",
			Bind: ofPairs(func(p pairs) (float64, bool) { return p.yy, true })},
		{Name: "regr_sxy", Params: "y, x", Help: "The sum of the products of the deviations of y and x.",
			Bind: ofPairs(func(p pairs) (float64, bool) { return p.xy, true })},
		{Name: "regr_count", Params: "y, x", Help: "The number of pairs without a NULL.", Bind: overWholePairs("count", 0)},
		{Name: "regr_avgy", Params: "y, x", Help: "The mean of y, over whole pairs.", Bind: overWholePairs("avg", 0)},
		{Name: "regr_avgx", Params: "y, x", Help: "The mean of x, over whole pairs.", Bind: overWholePairs("avg", 1)},
	}...)
}

// moments are a count, a mean, and the sums of the second to fourth powers of the deviations from it.
// They are kept by the one-pass formulas of Welford and Pébay, which do not cancel as sums of powers would.
type moments struct{ n, mean, m2, m3, m4 float64 }

// addSpread leaves out m3 and m4, which the variance does not need. It returns the deviation and the mean's step.
func (m *moments) addSpread(x float64) (d, step float64) {
	m.n++
	d = x - m.mean
	step = d / m.n
	m.mean += step
	m.m2 += d * (d - step)
	return d, step
}

func (m *moments) add(x float64) {
	d, step := m.addSpread(x)
	m.m3 = m.m3 - 3*step*m.m2 + d*(d*d-step*step)
	m.m4 = m.m4 - 4*step*m.m3 - 6*(step*step)*m.m2 + d*(d*(d*d)-step*(step*step))
}

func (m *moments) merge(b moments) {
	a := *m
	if a.n == 0 || b.n == 0 {
		*m = cmp.Or(a, b)
		return
	}
	d := b.mean - a.mean
	m.n += b.n
	step := d / m.n
	m.mean += step * b.n
	m.m2 = a.m2 + b.m2 + d*step*a.n*b.n
	m.m3 = a.m3 + b.m3 + step*step*d*a.n*b.n*(a.n-b.n) + 3*step*(a.n*b.m2-b.n*a.m2)
	m.m4 = a.m4 + b.m4 + step*step*step*d*a.n*b.n*(a.n*a.n-a.n*b.n+b.n*b.n) +
		6*step*step*(a.n*a.n*b.m2+b.n*b.n*a.m2) + 4*step*(a.n*b.m3-b.n*a.m3)
}

func (m moments) population() (float64, bool) { return m.m2 / m.n, m.n > 0 }
func (m moments) sample() (float64, bool)     { return m.m2 / (m.n - 1), m.n > 1 }

func root(variance func(moments) (float64, bool)) func(moments) (float64, bool) {
	return func(m moments) (float64, bool) {
		v, ok := variance(m)
		return math.Sqrt(v), ok
	}
}

func setResult(out *vector.Vector, i int, value float64, ok bool) {
	if vector.Values[float64](out)[i] = value; !ok {
		out.SetNull(i)
	}
}

// ofSpread is ofMoments for a function that reads neither m3 nor m4.
func ofSpread(result func(moments) (float64, bool)) binder {
	b := momentsBlock(result)
	b.updateRows = func(states []moments, groups, rows []int32, args []*vector.Vector) {
		values := vector.Values[float64](args[0])
		for _, i := range rows {
			states[groups[i]].addSpread(values[i])
		}
	}
	return bindMoments(b)
}

// ofMoments binds a function of the moments, which reports false for NULL.
func ofMoments(result func(moments) (float64, bool)) binder { return bindMoments(momentsBlock(result)) }

func momentsBlock(result func(moments) (float64, bool)) block[moments] {
	return block[moments]{
		width: 1,
		update: func(m []moments, args []*vector.Vector, i int) error {
			m[0].add(vector.Values[float64](args[0])[i])
			return nil
		},
		merge: func(m, other []moments) { m[0].merge(other[0]) },
		final: func(m []moments, out *vector.Vector, i int) error {
			value, ok := result(m[0])
			setResult(out, i, value, ok)
			return nil
		},
	}
}

func bindMoments(b block[moments]) binder {
	fn := b.function("")
	return func(c *builtin.Call) (expr.Expr, error) {
		err := c.Expect(builtin.Double)
		return aggregate(c, types.DoubleType, fn, c.Args...), err
	}
}

// pairs are the count and means of pairs (y, x), and the sums of the products of their deviations.
type pairs struct{ n, meanY, meanX, yy, xx, xy float64 }

func (p *pairs) add(y, x float64) {
	p.n++
	dy, dx := y-p.meanY, x-p.meanX
	p.meanY += dy / p.n
	p.meanX += dx / p.n
	p.yy += dy * (y - p.meanY)
	p.xx += dx * (x - p.meanX)
	p.xy += dy * (x - p.meanX)
}

func (p *pairs) merge(b pairs) {
	a := *p
	if a.n == 0 || b.n == 0 {
		*p = cmp.Or(a, b)
		return
	}
	p.n += b.n
	dy, dx := b.meanY-a.meanY, b.meanX-a.meanX
	p.meanY += dy / p.n * b.n
	p.meanX += dx / p.n * b.n
	p.yy = a.yy + b.yy + dy*(dy/p.n)*a.n*b.n
	p.xx = a.xx + b.xx + dx*(dx/p.n)*a.n*b.n
	p.xy = a.xy + b.xy + dy*(dx/p.n)*a.n*b.n
}

func (p pairs) determination() (float64, bool) {
	if p.yy == 0 {
		return 1, p.xx != 0
	}
	return p.xy * p.xy / (p.xx * p.yy), p.xx != 0
}

func pairAggregate(c *builtin.Call, key string, final func(p []pairs, out *vector.Vector, i int) error) (expr.Expr, error) {
	err := c.Expect(builtin.Double)
	return aggregate(c, types.DoubleType, block[pairs]{
		width: 1,
		update: func(p []pairs, args []*vector.Vector, i int) error {
			p[0].add(vector.Values[float64](args[0])[i], vector.Values[float64](args[1])[i])
			return nil
		},
		updateRows: func(states []pairs, groups, rows []int32, args []*vector.Vector) {
			ys, xs := vector.Values[float64](args[0]), vector.Values[float64](args[1])
			for _, i := range rows {
				states[groups[i]].add(ys[i], xs[i])
			}
		},
		merge: func(p, other []pairs) { p[0].merge(other[0]) },
		final: final,
	}.function(key), c.Args...), err
}

// ofPairs binds a function of one or more pairs, which reports false for NULL.
func ofPairs(result func(pairs) (float64, bool)) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		return pairAggregate(c, "", func(p []pairs, out *vector.Vector, i int) error {
			value, ok := result(p[0])
			setResult(out, i, value, ok && p[0].n > 0)
			return nil
		})
	}
}

func correlation(c *builtin.Call) (expr.Expr, error) {
	ansi := c.ANSI()
	return pairAggregate(c, strconv.FormatBool(ansi), func(p []pairs, out *vector.Vector, i int) error {
		spread := math.Sqrt(p[0].xx * p[0].yy)
		if ansi && spread == 0 && p[0].n > 1 {
			return types.Errorf("DIVIDE_BY_ZERO", "corr is not defined where an argument has the same value in every row")
		}
		setResult(out, i, p[0].xy/spread, spread != 0 && p[0].n > 1)
		return nil
	})
}

// overWholePairs binds another aggregate to one argument, in the rows where the other is not NULL.
func overWholePairs(name string, arg int) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		if err := c.Expect(builtin.Numeric); err != nil {
			return nil, err
		}
		if name == "count" {
			return c.Build(name, c.Args...)
		}
		return c.Build(name, expr.If(expr.IsNotNull(c.Args[1-arg]), c.Args[arg], expr.Null(c.Type(arg))))
	}
}
