package logic

import (
	"math"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("predicate",
		builtin.Func{Name: "and", Params: "a, b", Help: "Whether both are true.", Bind: connective(expr.AllOf)},
		builtin.Func{Name: "or", Params: "a, b", Help: "Whether either is true.", Bind: connective(expr.AnyOf)},
		builtin.Func{Name: "not", Aliases: []string{"!"}, Params: "a", Help: "The opposite of a.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			c.Text = "(NOT " + c.Texts[0] + ")"
			err := c.Expect(builtin.Boolean)
			return &expr.Not{Arg: c.Args[0]}, err
		}},
		builtin.Func{Name: "isnull", Params: "value", Help: "Whether the value is NULL.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			c.Text = "(" + c.Texts[0] + " IS NULL)"
			return &expr.IsNull{Arg: c.Args[0]}, nil
		}},
		builtin.Func{Name: "isnotnull", Params: "value", Help: "Whether the value is not NULL.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			c.Text = "(" + c.Texts[0] + " IS NOT NULL)"
			return expr.IsNotNull(c.Args[0]), nil
		}},
		builtin.Func{Name: "isnan", Params: "x", Help: "Whether x is NaN; false for NULL.", Bind: bindIsNaN},
	)
}

func connective(join func(...expr.Expr) expr.Expr) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		c.Text = infix(c, strings.ToUpper(c.Func.Name))
		if left, right := c.Type(0), c.Type(1); left.IsString() && right != types.BooleanType || right.IsString() && left != types.BooleanType {
			return nil, c.Mismatch("BINARY_OP_WRONG_TYPE", "it takes booleans, not %s and %s", left.SQL(), right.SQL())
		}
		err := c.Expect(builtin.Boolean)
		return join(c.Args...), err
	}
}

var floating = builtin.Double.Or(builtin.Float)

func bindIsNaN(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(floating); err != nil {
		return nil, err
	}
	kernel := isNaN[float64]
	if c.Type(0) == types.FloatType {
		kernel = isNaN[float32]
	}
	call := c.Apply(types.BooleanType, expr.Function{Total: true, New: expr.Stateless(kernel)})
	call.Null = false
	return call, nil
}

func isNaN[T vector.Float](out *vector.Vector, args []*vector.Vector) error {
	results := vector.Values[bool](out)
	for i, x := range vector.Values[T](args[0]) {
		results[i] = math.IsNaN(float64(x)) && !args[0].IsNull(i)
	}
	return nil
}
