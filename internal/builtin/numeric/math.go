package numeric

import (
	"math"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("math",
		constant("e", "Euler's number.", math.E),
		constant("pi", "The number pi.", math.Pi),
		builtin.Func{Name: "sqrt", Params: "x", Help: "The square root of x.", Bind: onDoubles(overDoubles(squareRoots))},
		unary("cbrt", "The cube root of x.", math.Cbrt),
		builtin.Func{Name: "exp", Params: "x", Help: "E to the power x.", Bind: onDoubles(overDoubles(exponentials))},
		unary("expm1", "E to the power x, minus 1.", math.Expm1),
		unary("sin", "The sine of x radians.", math.Sin),
		unary("cos", "The cosine of x radians.", math.Cos),
		unary("tan", "The tangent of x radians.", math.Tan),
		unary("csc", "The cosecant of x radians.", func(x float64) float64 { return 1 / math.Sin(x) }),
		unary("sec", "The secant of x radians.", func(x float64) float64 { return 1 / math.Cos(x) }),
		unary("cot", "The cotangent of x radians.", func(x float64) float64 { return 1 / math.Tan(x) }),
		unary("asin", "The angle whose sine is x.", asin),
		unary("acos", "The angle whose cosine is x.", acos),
		unary("atan", "The angle whose tangent is x.", math.Atan),
		unary("sinh", "The hyperbolic sine of x.", math.Sinh),
		unary("cosh", "The hyperbolic cosine of x.", math.Cosh),
		unary("tanh", "The hyperbolic tangent of x.", math.Tanh),
		unary("asinh", "The inverse hyperbolic sine of x.", asinh),
		unary("acosh", "The inverse hyperbolic cosine of x.", acosh),
		unary("atanh", "The inverse hyperbolic tangent of x.", func(x float64) float64 { return (math.Log1p(x) - math.Log1p(-x)) / 2 }),
		builtin.Func{Name: "degrees", Params: "x", Help: "X radians in degrees.", Bind: onDoubles(scaling(180 / math.Pi))},
		builtin.Func{Name: "radians", Params: "x", Help: "X degrees in radians.", Bind: onDoubles(scaling(math.Pi / 180))},
		unary("rint", "The whole number nearest to x, as a double; a tie goes to the even one.", math.RoundToEven),
		logarithm("ln", "The natural logarithm of x; NULL unless x is positive.", 0, naturalLogarithms),
		logarithm("log10", "The logarithm of x to base 10; NULL unless x is positive.", 0, commonLogarithms),
		logarithm("log2", "The logarithm of x to base 2; NULL unless x is positive.", 0, binaryLogarithms),
		logarithm("log1p", "The natural logarithm of 1 + x; NULL unless that is positive.", -1, logarithmsOfOneMore),
		builtin.Func{Name: "log", Params: "base[, x]", Help: "The logarithm of x to the base; with one argument, its natural logarithm.", Bind: bindLog},
		builtin.Func{Name: "power", Aliases: []string{"pow"}, Params: "x, y", Help: "X to the power y.", Bind: onDoubles(powerKernel)},
		builtin.Func{Name: "hypot", Params: "x, y", Help: "The distance of the point (x, y) from the origin.", Bind: onDoubles(builtin.Map2(hypot))},
		builtin.Func{
			Name: "atan2", Params: "y, x", Help: "The angle of the point (x, y), in radians.",
			Bind: onDoubles(builtin.Map2(func(y, x float64) float64 { return math.Atan2(withoutNegativeZero(y), withoutNegativeZero(x)) })),
		},
		builtin.Func{Name: "signum", Aliases: []string{"sign"}, Params: "x", Help: "-1, 0 or 1, by the sign of a number or an interval.", Bind: bindSignum},
		builtin.Func{Name: "factorial", Params: "n", Help: "The factorial of n; NULL unless n is from 0 to 20.", Bind: builtin.Overloads(
			builtin.Sig{Args: builtin.Takes(builtin.Int), Returns: types.LongType, Kernel: builtin.Lift1(factorial), Nullable: true, Total: true},
		)},
		builtin.Func{
			Name: "width_bucket", Params: "value, min, max, buckets", Bind: bindWidthBucket,
			Help: "Which of the equal buckets from min to max holds the value: from 1, with 0 and buckets + 1 for those outside.",
		},
	)
}

// capitalize gives the call the name that Spark gives most math functions: in capitals, unless it is an alias.
func capitalize(c *builtin.Call) {
	if c.Name == c.Func.Name && c.Name != "ln" && c.Name != "rint" {
		c.Text = strings.ToUpper(c.Name) + "(" + strings.Join(c.Texts, ", ") + ")"
	}
}

// total returns a call of a kernel that cannot fail, and gives NULL for NULL.
func total(c *builtin.Call, t types.DataType, k expr.Kernel) *expr.Call {
	return c.Apply(t, expr.Function{Strict: true, Total: true, New: expr.Stateless(k)})
}

func orNull(call *expr.Call) *expr.Call {
	call.Null = true
	return call
}

func onDoubles(k expr.Kernel) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		capitalize(c)
		err := c.Expect(builtin.Double)
		call := total(c, types.DoubleType, k)
		call.Null = call.Null || len(c.Args) == 1 || c.Name == "log"
		return call, err
	}
}

func constant(name, help string, value float64) builtin.Func {
	return builtin.Func{Name: name, Help: help, Bind: func(c *builtin.Call) (expr.Expr, error) {
		capitalize(c)
		return expr.Value(types.DoubleType, value), nil
	}}
}

// overDoubles returns the kernel of a loop over two slices of one length.
func overDoubles(loop func(results, xs []float64)) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		loop(vector.Values[float64](out), vector.Values[float64](args[0]))
		return nil
	}
}

func squareRoots(results, xs []float64) {
	for i, x := range xs {
		results[i] = math.Sqrt(x)
	}
}

func scaling(factor float64) expr.Kernel {
	return overDoubles(func(results, xs []float64) {
		for i, x := range xs {
			results[i] = x * factor
		}
	})
}

func powerKernel(out *vector.Vector, args []*vector.Vector) error {
	powers(operands[float64](out, args))
	return nil
}

func unary(name, help string, f func(float64) float64) builtin.Func {
	return builtin.Func{Name: name, Params: "x", Help: help, Bind: onDoubles(builtin.Map1(f))}
}

func exponentials(results, xs []float64)        { expDraft.complete(results, xs, exp) }
func naturalLogarithms(results, xs []float64)   { lnDraft.complete(results, xs, ln) }
func commonLogarithms(results, xs []float64)    { log10Draft.complete(results, xs, log10) }
func logarithmsOfOneMore(results, xs []float64) { draft(noDraft).complete(results, xs, math.Log1p) }

func binaryLogarithms(results, xs []float64) {
	naturalLogarithms(results, xs)
	for i := range results {
		results[i] /= math.Ln2
	}
}

func logarithm(name, help string, asymptote float64, loop func(results, xs []float64)) builtin.Func {
	return builtin.Func{Name: name, Params: "x", Help: help, Bind: onDoubles(func(out *vector.Vector, args []*vector.Vector) error {
		xs := vector.Values[float64](args[0])
		loop(vector.Values[float64](out), xs)
		for i, x := range xs {
			if x <= asymptote {
				out.SetNull(i)
			}
		}
		return nil
	})}
}

func bindLog(c *builtin.Call) (expr.Expr, error) {
	if len(c.Args) == 1 {
		c.Text = "LOG(E(), " + c.Texts[0] + ")"
		return c.Build("ln", c.Args[0])
	}
	return onDoubles(logarithmsToBase)(c)
}

func logarithmsToBase(out *vector.Vector, args []*vector.Vector) error {
	results, bases, xs := operands[float64](out, args)
	naturalLogarithms(results, xs)
	var base, divisor float64
	for i, x := range xs {
		if bases[i] != base {
			base, divisor = bases[i], ln(bases[i])
		}
		if base <= 0 || x <= 0 {
			out.SetNull(i)
		} else {
			results[i] /= divisor
		}
	}
	return nil
}

// squareLimit is a bound below which squaring a double does not overflow.
const squareLimit = 1.34e154

// asinh uses Spark's formula, which loses digits for negative x.
func asinh(x float64) float64 {
	if math.Abs(x) < squareLimit {
		return ln(x + math.Sqrt(float64(x*x)+1))
	}
	return math.Asinh(x)
}

func acosh(x float64) float64 {
	if 1 <= x && x < squareLimit {
		return ln(x + math.Sqrt(float64(x*x)-1))
	}
	return math.Acosh(x)
}

// hypot is exact on Pythagorean triples, as math.Hypot is not.
func hypot(x, y float64) float64 {
	if size := max(math.Abs(x), math.Abs(y)); 1e-140 < size && size < 1e140 {
		return math.Sqrt(math.FMA(x, x, y*y))
	}
	return math.Hypot(x, y)
}

func withoutNegativeZero[T vector.Float](x T) T {
	if x == 0 {
		return 0
	}
	return x
}

func factorial(n int32) (int64, error) {
	if n < 0 || n > 20 {
		return 0, builtin.ErrNull
	}
	product := int64(1)
	for k := range int64(n) {
		product *= k + 1
	}
	return product, nil
}

var magnitude = builtin.Double.Or(builtin.YearMonth).Or(builtin.DayTime)

// magnitudeAt returns row i of a double or interval vector.
func magnitudeAt(v *vector.Vector, i int) float64 {
	if v.Layout == vector.Float64 {
		return vector.Values[float64](v)[i]
	}
	return float64(v.Int(i))
}

func bindSignum(c *builtin.Call) (expr.Expr, error) {
	capitalize(c)
	err := c.Expect(magnitude)
	return orNull(total(c, types.DoubleType, func(out *vector.Vector, args []*vector.Vector) error {
		results := vector.Values[float64](out)
		if args[0].Layout == vector.Float64 {
			copy(results, vector.Values[float64](args[0]))
		} else {
			for i := range results {
				results[i] = float64(args[0].Int(i))
			}
		}
		for i, x := range results {
			if math.Abs(x) > 0 {
				results[i] = math.Copysign(1, x)
			}
		}
		return nil
	})), err
}

func bindWidthBucket(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(magnitude, magnitude, magnitude, builtin.Long); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(c.Args[1:3], func(e expr.Expr) bool { return e.Type().Kind() != c.Type(0).Kind() }) {
		return nil, c.Mismatch("DATA_DIFF_TYPES", "the value, min and max must all be numbers or intervals of one kind")
	}
	return orNull(total(c, types.LongType, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		bucket, err := widthBucket(magnitudeAt(args[0], i), magnitudeAt(args[1], i), magnitudeAt(args[2], i), args[3].Int(i))
		out.SetInt(i, bucket)
		return err
	}))), nil
}

func widthBucket(x, start, end float64, buckets int64) (int64, error) {
	if start > end {
		x, start, end = -x, -start, -end
	}
	switch {
	case buckets <= 0 || buckets == math.MaxInt64 || math.IsNaN(x) || !(start < end) || math.IsInf(start, 0) || math.IsInf(end, 0):
		return 0, builtin.ErrNull
	case x < start:
		return 0, nil
	case x >= end:
		return buckets + 1, nil
	}
	return cast.Truncate(float64(buckets)*(x-start)/(end-start), math.MaxInt64) + 1, nil
}
