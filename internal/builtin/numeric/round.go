package numeric

import (
	"math"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("math",
		builtin.Func{Name: "round", Params: "x[, scale]", Help: "X rounded to scale digits after the point; a tie goes away from zero.", Bind: nearest(decimal.HalfUp)},
		builtin.Func{Name: "bround", Params: "x[, scale]", Help: "X rounded to scale digits after the point; a tie goes to the even digit.", Bind: nearest(decimal.HalfEven)},
		builtin.Func{Name: "floor", Params: "x[, scale]", Help: "X rounded down, to scale digits after the point.", Bind: directed(decimal.Floor)},
		builtin.Func{
			Name: "ceil", Aliases: []string{"ceiling"}, Params: "x[, scale]",
			Help: "X rounded up, to scale digits after the point.", Bind: directed(decimal.Ceiling),
		},
	)
}

func nearest(rounding decimal.Rounding) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		c.Default(1, expr.Int(0), "0")
		if err := c.Expect(builtin.Numeric, builtin.Int); err != nil {
			return nil, err
		}
		return roundToScale(c, rounding)
	}
}

func directed(rounding decimal.Rounding) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if len(c.Args) == 2 {
			if scale, err := c.Constant(1); err != nil || scale == nil || scale.Type != types.IntegerType || scale.IsNull(0) {
				return nil, types.Errorf("NON_FOLDABLE_ARGUMENT",
					"the scale of %s must be a constant INT that is not NULL", c.Name)
			}
			if err := c.Expect(builtin.Decimal, builtin.Int); err != nil {
				return nil, err
			}
			return roundToScale(c, rounding)
		}
		capitalize(c)
		switch t := c.Type(0); {
		case t.IsIntegral():
			return cast.Explicit(c.Args[0], types.LongType, false, c.Settings, c.Pos)
		case cast.IsDecimal(t) && t.Scale() == 0:
			return c.Args[0], nil
		case cast.IsDecimal(t):
			return total(c, roundedType(t, 0), roundExact(0, rounding, false)), nil
		}
		err := c.Expect(builtin.Double)
		return total(c, types.LongType, wholeDoubles(rounding)), err
	}
}

// wholeDoubles rounds doubles down or up to bigints.
func wholeDoubles(rounding decimal.Rounding) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		results := vector.Values[int64](out)
		for i, x := range vector.Values[float64](args[0])[:len(results)] {
			if rounding == decimal.Floor {
				x = math.Floor(x)
			} else {
				x = math.Ceil(x)
			}
			results[i] = cast.Truncate(x, math.MaxInt64)
		}
		return nil
	}
}

// roundToScale rounds a number to the constant scale in argument 1.
func roundToScale(c *builtin.Call, rounding decimal.Rounding) (expr.Expr, error) {
	value, err := c.MustConstant(1)
	if err != nil {
		return nil, err
	}
	const beyondAny = 1000 // no double has a digit this far from the point
	t, scale := c.Type(0), 0
	if !value.IsNull(0) {
		scale = int(min(max(value.Int(0), -beyondAny), beyondAny))
	}
	switch {
	case t == types.FloatType:
		return orNull(total(c, t, builtin.Map1(func(x float32) float32 { return roundFloat(x, scale, rounding, decimal.Int128.Float32) }))), nil
	case t == types.DoubleType:
		return orNull(total(c, t, roundDoubles(scale, rounding))), nil
	case cast.IsDecimal(t):
		t = roundedType(t, scale)
	}
	call := orNull(c.Strict(t, roundExact(scale, rounding, c.ANSI())))
	call.Fn.Total, call.Fn.Key = scale >= 0, modeKey(cast.ModeOf(c.Settings))
	return call, nil
}

// roundedType has one more digit before the point than t, for the carry.
func roundedType(t types.DataType, scale int) types.DataType {
	whole, kept := max(t.Precision()-t.Scale(), -scale)+1, min(t.Scale(), max(scale, 0))
	return types.DecimalType(min(whole+kept, types.MaxPrecision), kept)
}

func roundDoubles(scale int, rounding decimal.Rounding) expr.Kernel {
	unit, tens := math.Pow10(max(scale, 0)), math.Pow10(max(-scale, 0))
	return overDoubles(func(results, xs []float64) {
		for i, x := range xs {
			if n, ok := decimal.FarFromTie(x * unit); ok && uint(scale) <= decimal.MaxShort {
				results[i] = n / unit
			} else if n, ok := decimal.RoundFloat(x, scale, rounding); ok {
				results[i] = float64(n) * tens / unit
			} else {
				results[i] = roundFloat(x, scale, rounding, decimal.Int128.Float64)
			}
		}
	})
}

// roundFloat rounds the numeral that x prints as when it is a double, so that 1.005 goes up to 1.01.
func roundFloat[T vector.Float](x T, scale int, rounding decimal.Rounding, convert func(decimal.Int128, int) T) T {
	if n, ok := decimal.RoundFloat(float64(x), scale, rounding); ok {
		return convert(decimal.FromInt64(n), scale)
	}
	size := math.Abs(float64(x))
	if !isOrdinary(size) {
		return withoutNegativeZero(x)
	}
	digits, exponent := decimal.FloatDigits(size, 64)
	if exponent+scale >= 0 {
		return x
	}
	rounded, _ := decimal.Int128{Lo: digits}.Rescale(exponent+scale, rounding)
	if x < 0 {
		rounded = rounded.Neg()
	}
	return convert(rounded, scale)
}

// roundExact rounds integers and decimals. Unless checked, an integer wraps around.
func roundExact(scale int, rounding decimal.Rounding, checked bool) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		in, t := args[0], out.Type
		kept := min(scale, in.Type.Scale())
		if t.Kind() == types.KindDecimal && in.Layout == vector.Int64 && out.Layout == vector.Int64 &&
			kept == t.Scale() && t.Precision()-kept > in.Type.Precision()-in.Type.Scale() {
			decimal.DropDigits(vector.Values[int64](out), vector.Values[int64](in), in.Type.Scale()-kept, rounding)
			return nil
		}
		for i := range out.Len {
			x, _ := in.Decimal(i).Rescale(kept-in.Type.Scale(), rounding)
			x, ok := x.Rescale(t.Scale()-kept, rounding)
			out.SetDecimal(i, x)
			switch {
			case !t.IsIntegral() && (!ok || !x.Fits(t.Precision())):
				return cast.OutOfRange(in.Decimal(i).Text(in.Type.Scale())+", rounded,", t)
			case checked && out.Decimal(i) != x:
				return overflow(t, "%s", x.Text(0))
			}
		}
		return nil
	}
}
