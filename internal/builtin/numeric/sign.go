package numeric

import (
	"math"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("math",
		builtin.Func{Name: "positive", Params: "x", Help: "X itself.", Bind: bindSign},
		builtin.Func{Name: "negative", Params: "x", Help: "X with the opposite sign.", Bind: bindSign},
		builtin.Func{Name: "abs", Params: "x", Help: "X without its sign.", Bind: bindSign},
	)
}

func bindSign(c *builtin.Call) (expr.Expr, error) {
	name := c.Func.Name
	e, handled, err := temporal.Arithmetic(c, name)
	if c.Text = ""; name == "positive" {
		c.Text = "(+ " + c.Texts[0] + ")"
	}
	if handled {
		return e, err
	}
	if err := c.Expect(builtin.Numeric); err != nil {
		return nil, err
	}
	t, mode := c.Type(0), cast.ModeOf(c.Settings)
	if name == "positive" {
		return cast.Explicit(c.Args[0], t, false, c.Settings, c.Pos)
	}
	checked := mode == cast.ANSI && t.IsIntegral()
	return c.Apply(t, expr.Function{
		Key: modeKey(mode), Strict: true, Cheap: true, Total: !checked, New: expr.Stateless(signKernel(t, name == "abs", checked)),
	}), nil
}

func signKernel(t types.DataType, abs, checked bool) expr.Kernel {
	switch vector.LayoutOf(t) {
	case vector.Int8:
		return negateIntegers[int8](abs, checked)
	case vector.Int16:
		return negateIntegers[int16](abs, checked)
	case vector.Int32:
		return negateIntegers[int32](abs, checked)
	case vector.Int64:
		return negateIntegers[int64](abs, checked)
	case vector.Float32:
		return negateFloats[float32](abs)
	case vector.Float64:
		return negateFloats[float64](abs)
	default:
		return negateWide(abs)
	}
}

func negateWide(abs bool) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		r := vector.Values[decimal.Int128](out)
		for i, x := range vector.Values[decimal.Int128](args[0])[:len(r)] {
			if !abs || x.Hi < 0 {
				x = x.Neg()
			}
			r[i] = x
		}
		return nil
	}
}

// negateIntegers negates every value, or for abs those below zero.
func negateIntegers[T vector.Integer](abs, checked bool) expr.Kernel {
	always := T(-1)
	if abs {
		always = 0
	}
	return func(out *vector.Vector, args []*vector.Vector) error {
		var signs T // only the least value is negative both before and after
		r := vector.Values[T](out)
		for i, x := range vector.Values[T](args[0])[:len(r)] {
			flip := always | T(int64(x)>>63)
			r[i] = x ^ flip - flip
			signs |= x & r[i]
		}
		if checked && signs < 0 {
			return overflow(out.Type, "the opposite of the least value")
		}
		return nil
	}
}

func negateFloats[T vector.Float](abs bool) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		r := vector.Values[T](out)
		for i, x := range vector.Values[T](args[0])[:len(r)] {
			if abs {
				r[i] = T(math.Abs(float64(x)))
			} else {
				r[i] = -x
			}
		}
		return nil
	}
}
