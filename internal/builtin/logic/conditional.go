package logic

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("conditional",
		builtin.Func{
			Name: "when", Params: "condition, result[, more...]", Bind: bindCase,
			Help: "CASE: the result after the first condition that is true, or else a last argument that stands alone.",
		},
		builtin.Func{Name: "if", Params: "condition, yes, no", Help: "Yes if the condition is true, otherwise no.", Bind: bindIf},
		builtin.Func{Name: "coalesce", Params: "value...", Help: "The first value that is not NULL.", Bind: bindCoalesce},
		builtin.Func{Name: "nvl", Aliases: []string{"ifnull"}, Params: "value, fallback", Help: "The value, or the fallback if it is NULL.", Bind: bindCoalesce},
		builtin.Func{Name: "nvl2", Params: "value, present, absent", Help: "Absent if the value is NULL, otherwise present.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			return c.Build("if", expr.IsNotNull(c.Args[0]), c.Args[1], c.Args[2])
		}},
		builtin.Func{Name: "zeroifnull", Params: "value", Help: "The value, or 0 if it is NULL.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			return c.Build("coalesce", c.Args[0], expr.Int(0))
		}},
		builtin.Func{Name: "nullif", Params: "value, other", Help: "The value, or NULL if it equals the other.", Bind: bindNullIf},
		builtin.Func{Name: "nullifzero", Params: "value", Help: "The value, or NULL if it is 0.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			return c.Build("nullif", c.Args[0], expr.Int(0))
		}},
		builtin.Func{Name: "nanvl", Params: "x, fallback", Help: "X, or the fallback if it is NaN.", Bind: bindNaNValue},
	)
	builtin.Register("math",
		builtin.Func{Name: "greatest", Params: "a, b...", Help: "The greatest value, skipping NULLs.", Bind: extreme(1)},
		builtin.Func{Name: "least", Params: "a, b...", Help: "The least value, skipping NULLs.", Bind: extreme(-1)},
	)
}

func bindCase(c *builtin.Call) (expr.Expr, error) {
	var text strings.Builder
	var results []int
	for i := 0; i+1 < len(c.Args); i += 2 {
		if c.Type(i) != types.BooleanType {
			return nil, c.Mismatch("UNEXPECTED_INPUT_TYPE", "condition %d must be BOOLEAN, but is %s", i/2+1, c.Type(i).SQL())
		}
		text.WriteString(" WHEN " + c.Texts[i] + " THEN " + c.Texts[i+1])
		results = append(results, i+1)
	}
	if len(c.Args)%2 == 0 {
		c.Args = append(c.Args, expr.Null(types.NullType))
	} else {
		text.WriteString(" ELSE " + c.Texts[len(c.Args)-1])
	}
	c.Text = "CASE" + text.String() + " END"
	_, err := c.Unify(append(results, len(c.Args)-1)...)
	return &expr.Case{Args: c.Args}, err
}

func bindIf(c *builtin.Call) (expr.Expr, error) {
	if c.Type(0) == types.NullType {
		c.Args[0] = expr.Null(types.BooleanType)
	}
	e, err := bindCase(c)
	c.Text = "(IF(" + strings.Join(c.Texts, ", ") + "))"
	return e, err
}

func bindCoalesce(c *builtin.Call) (expr.Expr, error) {
	_, err := c.Unify()
	return &expr.Coalesce{Args: c.Args}, err
}

func bindNullIf(c *builtin.Call) (expr.Expr, error) {
	return once(c.Args[0], func(value expr.Expr) (expr.Expr, error) {
		equal, err := c.Build("=", value, c.Args[1])
		return expr.If(equal, expr.Null(value.Type()), value), err
	})
}

func bindNaNValue(c *builtin.Call) (expr.Expr, error) {
	if c.Type(0) == types.FloatType && c.Type(1) == types.NullType {
		c.Args[1] = expr.Null(types.FloatType)
	}
	if err := c.Expect(floating); err != nil {
		return nil, err
	}
	if _, err := c.Unify(); err != nil {
		return nil, err
	}
	return once(c.Args[0], func(x expr.Expr) (expr.Expr, error) {
		missing, err := c.Build("isnan", x)
		return expr.If(missing, c.Args[1], x), err
	})
}

// extreme binds the function that picks the value that compares with the others as sign does with 0.
func extreme(sign int) func(*builtin.Call) (expr.Expr, error) {
	pick := func(out *vector.Vector, args []*vector.Vector) error {
		switch out.Layout {
		case vector.Int32:
			return extremeNumbers[int32](out, args, sign)
		case vector.Int64:
			return extremeNumbers[int64](out, args, sign)
		case vector.Float64:
			return extremeNumbers[float64](out, args, sign)
		default:
		}
		for i := range out.Len {
			best := args[0]
			for _, v := range args[1:] {
				if !v.IsNull(i) && (best.IsNull(i) || sign*vector.Compare(v, i, best, i) > 0) {
					best = v
				}
			}
			out.CopyRow(i, best, i)
		}
		return nil
	}
	return func(c *builtin.Call) (expr.Expr, error) {
		t, ok := cast.CommonWithoutStrings(expr.Types(c.Args), c.Settings)
		if !ok {
			return nil, c.Mismatch("DATA_DIFF_TYPES", "%s have no common type", expr.Join(expr.Types(c.Args), ", "))
		}
		if !cast.IsOrderable(t) {
			return nil, c.Mismatch("INVALID_ORDERING_TYPE", "values of type %s cannot be compared", t.SQL())
		}
		for i := range c.Args {
			if err := c.CastArg(i, t); err != nil {
				return nil, err
			}
		}
		call := c.Apply(t, expr.Function{Total: true, New: expr.Stateless(pick)})
		call.Null = (&expr.Coalesce{Args: c.Args}).Nullable()
		return call, nil
	}
}

// extremeNumbers chooses without a branch, as which argument wins is as good as random.
func extremeNumbers[T vector.Number](out *vector.Vector, args []*vector.Vector, sign int) error {
	best := vector.Values[T](out)
	copy(best, vector.Values[T](args[0]))
	if args[0].Nulls != nil {
		copy(out.NullMask(), args[0].Nulls)
	}
	for _, v := range args[1:] {
		for i, x := range vector.Values[T](v)[:len(best)] {
			both := [2]T{best[i], x}
			low, high := both[0], both[1]
			if sign < 0 {
				low, high = high, low
			}
			wins := kernel.Bit(low < high) | kernel.Bit(vector.IsNaN(high))&kernel.Bit(!vector.IsNaN(low))
			wins = (wins | kernel.Bit(out.IsNull(i))) &^ kernel.Bit(v.IsNull(i))
			if best[i] = both[wins&1]; out.Nulls != nil {
				out.Nulls[i] = kernel.Bit(out.Nulls[i])&^wins != 0
			}
		}
	}
	return nil
}
