// Package numeric declares the arithmetic operators and the math, bitwise, hash,
// random, conversion and miscellaneous functions. It is not offered to users and may change.
package numeric

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// operator is an arithmetic operator, by its name.
type operator string

const (
	plus    operator = "+"
	minus   operator = "-"
	times   operator = "*"
	over    operator = "/"
	intoInt operator = "div"
	modulo  operator = "%"
	pmod    operator = "pmod"
)

func init() {
	builtin.Register("math",
		builtin.Func{Name: "+", Params: "a[, b]", Help: "The sum of a and b.", Bind: signOr("positive", plus)},
		builtin.Func{Name: "-", Params: "a[, b]", Help: "A minus b.", Bind: signOr("negative", minus)},
		builtin.Func{Name: "*", Params: "a, b", Help: "The product of a and b.", Bind: times.bind},
		builtin.Func{Name: "/", Params: "a, b", Help: "A divided by b, as a double unless they are decimals.", Bind: over.bind},
		builtin.Func{Name: "div", Params: "a, b", Help: "A divided by b, cut to a bigint.", Bind: intoInt.bind},
		builtin.Func{Name: "%", Aliases: []string{"mod"}, Params: "a, b", Help: "The remainder of a / b, with the sign of a.", Bind: modulo.bind},
		builtin.Func{Name: "pmod", Params: "a, b", Help: "The remainder of a / b, not negative if b is positive.", Bind: pmod.bind},
		builtin.Func{Name: "try_add", Params: "a, b", Help: "A + b, or NULL on overflow.", Bind: plus.bindTry},
		builtin.Func{Name: "try_subtract", Params: "a, b", Help: "A - b, or NULL on overflow.", Bind: minus.bindTry},
		builtin.Func{Name: "try_multiply", Params: "a, b", Help: "A * b, or NULL on overflow.", Bind: times.bindTry},
		builtin.Func{Name: "try_divide", Params: "a, b", Help: "A / b, or NULL on overflow or if b is 0.", Bind: over.bindTry},
		builtin.Func{Name: "try_mod", Params: "a, b", Help: "A % b, or NULL if b is 0.", Bind: modulo.bindTry},
	)
}

// signOr binds an operator that is a sign when it has one operand.
func signOr(sign string, op operator) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if len(c.Args) == 2 {
			return op.bind(c)
		}
		c.Text = "(" + c.Name + " " + c.Texts[0] + ")"
		return c.Build(sign, c.Args[0])
	}
}

func (op operator) divides() bool { return op != plus && op != minus && op != times }

func (op operator) takesTemporals() bool { return op != modulo && op != pmod }

func infix(c *builtin.Call, op string) string {
	return "(" + c.Texts[0] + " " + op + " " + c.Texts[1] + ")"
}

func (op operator) bind(c *builtin.Call) (expr.Expr, error) {
	if op.takesTemporals() {
		if e, handled, err := temporal.Arithmetic(c, string(op)); handled {
			return e, err
		}
	}
	if c.Name != "mod" && op != pmod {
		c.Text = infix(c, string(op))
	}
	return op.onNumbers(c, cast.ModeOf(c.Settings))
}

// bindTry binds a try_ form. On numbers it hides only the operator's own errors; on other types, as in Spark, the operands' too.
func (op operator) bindTry(c *builtin.Call) (expr.Expr, error) {
	if c.Type(0).IsNumeric() && c.Type(1).IsNumeric() {
		return op.onNumbers(c, cast.Try)
	}
	if op.takesTemporals() {
		strict, query := *c, *c.QueryContext
		var err error
		if query.Settings, err = c.Settings.With(conf.ANSI.Name, "true"); err != nil {
			return nil, err
		}
		strict.QueryContext = &query
		if e, handled, err := temporal.Arithmetic(&strict, string(op)); handled {
			return &expr.Try{Arg: e}, err
		}
	}
	e, err := op.onNumbers(c, cast.Try)
	return &expr.Try{Arg: e}, err
}

func (op operator) onNumbers(c *builtin.Call, mode cast.Mode) (expr.Expr, error) {
	safeDivisor := isSafeDivisor(c.Args[1])
	if op == over && c.Type(0) == types.NullType && cast.IsDecimal(c.Type(1)) {
		c.Args[0] = expr.Null(types.DoubleType)
	}
	t, err := operandType(c, types.DoubleType)
	switch {
	case err != nil:
		return nil, err
	case cast.IsDecimal(t):
		return op.onDecimals(c, mode, safeDivisor)
	case op == over:
		t = types.DoubleType
	case op == intoInt && (t.IsIntegral() || c.Type(0) == types.NullType && c.Type(1) == types.NullType):
		t = types.LongType
	case op == intoInt:
		return nil, c.Mismatch("BINARY_OP_WRONG_TYPE", "it takes integers and decimals, not %s", t.SQL())
	}
	if err := castAll(c, t); err != nil {
		return nil, err
	}
	total := safeDivisor
	if !op.divides() {
		total = t.IsFloating()
	}
	return op.apply(c, t, mode, total, primitiveKernel(op, vector.LayoutOf(t), mode)), nil
}

// apply makes the call. Total says that no values of the operands' types are refused.
func (op operator) apply(c *builtin.Call, t types.DataType, mode cast.Mode, total bool, k expr.Kernel) *expr.Call {
	call := c.Apply(t, expr.Function{
		Name: string(op), Key: modeKey(mode), Strict: true, Cheap: !op.divides(), Total: total || mode != cast.ANSI, New: expr.Stateless(k),
	})
	call.Null = call.Null || op.divides() || mode == cast.Try || mode == cast.Legacy && cast.IsDecimal(t)
	return call
}

func modeKey(mode cast.Mode) string {
	return [...]string{cast.Legacy: "legacy", cast.ANSI: "", cast.Try: "try"}[mode]
}

// isSafeDivisor reports whether e is a positive exact literal, which rules out both division by zero and the least integer over -1.
func isSafeDivisor(e expr.Expr) bool {
	literal, ok := e.(*expr.Literal)
	return ok && !e.Nullable() && e.Type().IsNumeric() && !e.Type().IsFloating() && literal.Value.Decimal(0).Sign() > 0
}

// operandType casts strings to numbers, and returns the numeric type that the two operands meet in; for two NULLs that is neutral.
func operandType(c *builtin.Call, neutral types.DataType) (types.DataType, error) {
	for i := range c.Args {
		if !c.Type(i).IsString() {
			continue
		}
		number := types.DoubleType
		if c.ANSI() {
			number, _ = cast.Common(expr.Types(c.Args), c.Settings)
		}
		if number.IsNumeric() {
			if err := c.CastArg(i, number); err != nil {
				return number, err
			}
		}
	}
	t, ok := cast.CommonWithoutStrings(expr.Types(c.Args), c.Settings)
	switch {
	case !ok:
		return t, c.Mismatch("BINARY_OP_DIFF_TYPES", "%s and %s have no common numeric type", c.Type(0).SQL(), c.Type(1).SQL())
	case t == types.NullType:
		return neutral, nil
	case !t.IsNumeric():
		return t, c.Mismatch("BINARY_OP_WRONG_TYPE", "it takes numbers, not %s", t.SQL())
	}
	return t, nil
}

func castAll(c *builtin.Call, t types.DataType) error {
	for i := range c.Args {
		if err := c.CastArg(i, t); err != nil {
			return err
		}
	}
	return nil
}

// zeroDivisor deals with row i, whose divisor is 0.
func (op operator) zeroDivisor(out *vector.Vector, i int, mode cast.Mode) error {
	switch {
	case mode != cast.ANSI:
		out.SetNull(i)
		return nil
	case op == modulo || op == pmod:
		return types.Errorf("REMAINDER_BY_ZERO", "remainder of a division by zero; try_mod gives NULL instead")
	}
	return types.Errorf("DIVIDE_BY_ZERO", "division by zero; try_divide gives NULL instead")
}
