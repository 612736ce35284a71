// Package logic declares the comparisons, the connectives and the conditional
// functions. It is not offered to users and may change.
package logic

import (
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("predicate",
		builtin.Func{Name: "=", Aliases: []string{"=="}, Params: "a, b", Help: "Whether a equals b.", Bind: comparison(expr.Eq)},
		builtin.Func{Name: "!=", Aliases: []string{"<>"}, Params: "a, b", Help: "Whether a differs from b.", Bind: comparison(expr.Ne)},
		builtin.Func{Name: "<", Params: "a, b", Help: "Whether a is less than b.", Bind: comparison(expr.Lt)},
		builtin.Func{Name: "<=", Params: "a, b", Help: "Whether a is at most b.", Bind: comparison(expr.Le)},
		builtin.Func{Name: ">", Params: "a, b", Help: "Whether a is greater than b.", Bind: comparison(expr.Gt)},
		builtin.Func{Name: ">=", Params: "a, b", Help: "Whether a is at least b.", Bind: comparison(expr.Ge)},
		builtin.Func{Name: "<=>", Params: "a, b", Help: "Whether a equals b or both are NULL.", Bind: comparison(expr.Same)},
		builtin.Func{Name: "equal_null", Params: "a, b", Help: "The same as a <=> b.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			return c.Build("<=>", c.Args...)
		}},
		builtin.Func{Name: "in", Params: "value[, item...]", Help: "Whether the value equals one of the items.", Bind: bindIn},
		builtin.Func{Name: "between", Params: "input, lower, upper", Help: "Whether the input is at least lower and at most upper.", Bind: bindBetween},
	)
}

func comparison(op expr.CompareOp) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if op == expr.Ne {
			defer func() { c.Text = "(NOT " + c.Text + ")" }()
			c.Text = infix(c, expr.Eq.String())
		} else {
			c.Text = infix(c, op.String())
		}
		for i := range c.Args {
			if e := roundBound(c, op, i); e != nil {
				return e, nil
			}
			if err := booleanAsNumber(c, op, i); err != nil {
				return nil, err
			}
		}
		left, right := cast.OperandType(c.Args[0], c.Type(1), c.Settings), cast.OperandType(c.Args[1], c.Type(0), c.Settings)
		t, ok := cast.ForComparison(left, right, c.Settings)
		if !ok {
			return nil, c.Mismatch("BINARY_OP_DIFF_TYPES", "%s cannot be compared with %s", c.Type(0).SQL(), c.Type(1).SQL())
		}
		if err := castOperands(c, t, op); err != nil {
			return nil, err
		}
		return expr.NewCompare(op, c.Args[0], c.Args[1]), nil
	}
}

func infix(c *builtin.Call, op string) string { return "(" + strings.Join(c.Texts, " "+op+" ") + ")" }

// towardBound returns how operand i of op may be rounded to the steps of the
// other operand without changing the answer, and whether it may be.
func towardBound(op expr.CompareOp, i int) (decimal.Rounding, bool) {
	if i == 0 {
		op = op.Flip()
	}
	if op == expr.Lt || op == expr.Ge {
		return decimal.Ceiling, true
	}
	return decimal.Floor, op == expr.Gt || op == expr.Le
}

// roundBound turns n > 1.5 into n > 1 for an integer n, which Spark shows in the
// column name. If operand i lies beyond every bigint it returns the answer.
func roundBound(c *builtin.Call, op expr.CompareOp, i int) expr.Expr {
	literal, ok := c.Args[i].(*expr.Literal)
	rounding, ordered := towardBound(op, i)
	if !ok || !ordered || literal.Nullable() || !cast.IsDecimal(c.Type(i)) || !c.Type(1-i).IsIntegral() {
		return nil
	}
	bound, _ := literal.Value.Decimal(0).Rescale(-c.Type(i).Scale(), rounding)
	if !bound.IsInt64() {
		answer := (bound.Sign() > 0) == (op == expr.Lt || op == expr.Le) == (i == 1)
		c.Text = strconv.FormatBool(answer)
		return expr.Bool(answer)
	}
	c.Args[i], c.Texts[i] = expr.Long(int64(bound.Lo)), bound.Text(0)
	c.Text = infix(c, op.String())
	return nil
}

// booleanAsNumber lets a boolean operand i equal 1 or 0 while ANSI mode is off.
func booleanAsNumber(c *builtin.Call, op expr.CompareOp, i int) error {
	if _, ordered := towardBound(op, i); ordered || c.ANSI() || c.Type(i) != types.BooleanType || !c.Type(1-i).IsNumeric() {
		return nil
	}
	if literal, ok := c.Args[1-i].(*expr.Literal); ok && !literal.Nullable() {
		number := c.Texts[1-i]
		if literal.Type().IsFloating() {
			number = strings.TrimSuffix(number, ".0")
		}
		if text, known := map[string]string{"1": c.Texts[i], "0": "(NOT " + c.Texts[i] + ")"}[number]; known {
			if c.Text = text; op == expr.Same {
				c.Text = "((" + c.Texts[i] + " IS NOT NULL) AND " + text + ")"
			}
		}
	}
	return c.CastArg(i, c.Type(1-i))
}

// castOperands casts the arguments to t. Where all but one are constants that
// the one's own type can hold, it leaves that one alone and narrows the others.
func castOperands(c *builtin.Call, t types.DataType, op expr.CompareOp) error {
	if !cast.IsOrderable(t) {
		return c.Mismatch("INVALID_ORDERING_TYPE", "values of type %s cannot be compared", t.SQL())
	}
	column := 0
	if len(c.Args) == 2 && expr.IsConstant(c.Args[0]) {
		column = 1
	}
	original := c.Args[column]
	for i := range c.Args {
		if err := c.CastArg(i, t); err != nil {
			return err
		}
	}
	own := original.Type()
	if own == t || !isExact(own) || !isExact(t) || !cast.IsLossless(own, t) || expr.IsConstant(original) {
		return nil
	}
	narrowed := make([]expr.Expr, len(c.Args))
	for i := range narrowed {
		if i == column {
			narrowed[i] = original
		} else if narrowed[i] = narrow(c, i, own, op); narrowed[i] == nil {
			return nil
		}
	}
	c.Args = narrowed
	return nil
}

func isExact(t types.DataType) bool { return t.IsIntegral() || cast.IsDecimal(t) }

// narrow returns argument i as a literal of type t that gives op the same answers, or nil if there is none.
func narrow(c *builtin.Call, i int, t types.DataType, op expr.CompareOp) expr.Expr {
	if expr.ReadsClock(c.Args[i]) {
		return nil // the optimizer narrows it, once it has read the clock
	}
	value, err := c.Constant(i)
	if err != nil || value == nil {
		return nil // an error is raised only if a row reaches it
	}
	if value.IsNull(0) {
		return expr.Null(t)
	}
	rounding, ordered := towardBound(op, i)
	shift := value.Type.Scale() - t.Scale()
	x, _ := value.Decimal(0).Rescale(-shift, rounding)
	if back, _ := x.Rescale(shift, rounding); !ordered && back != value.Decimal(0) || !x.Fits(cast.DecimalFor(t).Precision()) {
		return nil
	}
	literal := vector.Make(t, 1)
	if literal.SetDecimal(0, x); literal.Decimal(0) != x {
		return nil
	}
	return &expr.Literal{Value: literal}
}

func bindIn(c *builtin.Call) (expr.Expr, error) {
	c.Text = "(" + c.Texts[0] + " IN (" + strings.Join(c.Texts[1:], ", ") + "))"
	if len(c.Args) == 1 {
		return expr.Bool(false), nil
	}
	t, ok := cast.Common(expr.Types(c.Args), c.Settings)
	if !ok {
		t = c.Type(0)
		for i := range c.Args {
			if !cast.SameShape(t, c.Type(i)) {
				return nil, c.Mismatch("DATA_DIFF_TYPES", "%s cannot be compared with %s", t.SQL(), c.Type(i).SQL())
			}
			t, _ = cast.ForComparison(t, c.Type(i), c.Settings)
		}
	}
	if err := castOperands(c, t, expr.Eq); err != nil {
		return nil, err
	}
	return &expr.In{Args: c.Args}, nil
}

func bindBetween(c *builtin.Call) (expr.Expr, error) {
	return once(c.Args[0], func(input expr.Expr) (expr.Expr, error) {
		above, err := c.Build(">=", input, c.Args[1])
		if err != nil {
			return nil, err
		}
		below, err := c.Build("<=", input, c.Args[2])
		return expr.AllOf(above, below), err
	})
}

// once returns what build makes of value, which it may use several times:
// a volatile or large value is computed once for each row and passed in as a lambda's parameter.
func once(value expr.Expr, build func(expr.Expr) (expr.Expr, error)) (expr.Expr, error) {
	const large = 1000 // parts; copies of copies would grow exponentially
	parts := 0
	expr.Walk(value, func(expr.Expr) bool { parts++; return parts < large })
	if parts < large && !expr.IsVolatile(value) {
		return build(value)
	}
	param := expr.NewColumn("value", value.Type(), value.Nullable())
	body, err := build(param)
	if err != nil {
		return nil, err
	}
	with := &expr.Function{Name: "with", Total: true, New: func(env *expr.Env) expr.Kernel {
		return func(out *vector.Vector, args []*vector.Vector) error {
			result, err := env.Lambdas[1](args[:1], vector.Sequence(out.Len))
			if err == nil {
				out.Gather(result, nil)
			}
			return err
		}
	}}
	return expr.NewCall(with, body.Type(), value, &expr.Lambda{Params: []*expr.Column{param}, Body: body}), nil
}
