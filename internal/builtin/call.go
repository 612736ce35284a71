package builtin

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// QueryContext is what functions know of the statement that calls them.
type QueryContext struct {
	Context  context.Context
	Settings conf.Settings
	Now      time.Time // when the statement or action started
	Database string
}

// Build binds a function by name, for code that writes expressions itself.
func (q *QueryContext) Build(name string, args ...expr.Expr) (expr.Expr, error) {
	return (&Call{QueryContext: q}).Build(name, args...)
}

// Call is one use of a function, as Bind sees it. Bind may change it.
type Call struct {
	*QueryContext
	Func *Func
	Name string // as the query spelled it, in lower case
	// Args has nil for an optional argument that named arguments skip, and an
	// *OpenLambda for a lambda.
	Args []expr.Expr
	// Texts has how each argument prints in a column name.
	Texts []string
	// Names has, for an argument that is a column, a field or an alias, its name; otherwise "". It may be nil.
	Names []string
	// Text is the call's column name. If Bind leaves it empty it becomes name(texts).
	Text string
	// ExactText keeps even an empty Text, as for string('').
	ExactText bool
	Pos       types.Position

	// Spend, if set, is asked for the bytes of each constant that is computed, since the plan may keep it.
	Spend func(bytes int) error

	Distinct    bool
	IgnoreNulls bool
	WithinGroup []expr.SortKey
	OrderTexts  []string // how each key of WithinGroup prints, direction aside
	OverWindow  bool
}

// ANSI reports whether ANSI mode is on.
func (c *Call) ANSI() bool { return conf.ANSI.Get(c.Settings) }

// Type returns the type of argument i.
func (c *Call) Type(i int) types.DataType { return c.Args[i].Type() }

// Default supplies argument i if the call lacks it. The text goes into the column name, as in round(x, 0).
func (c *Call) Default(i int, value expr.Expr, text string) {
	if i == len(c.Args) {
		c.Args, c.Texts = append(c.Args, nil), append(c.Texts, "")
	}
	if c.Args[i] == nil {
		c.Args[i], c.Texts[i] = value, text
	}
}

// Constant returns the value of argument i, or nil if that depends on the row.
// One that reads the clock has its value at the analysis; see [expr.ReadsClock].
func (c *Call) Constant(i int) (*vector.Vector, error) {
	if !expr.IsConstant(c.Args[i]) {
		return nil, nil
	}
	value, err := eval.Constant(c.Context, c.Args[i])
	if _, isLiteral := c.Args[i].(*expr.Literal); err != nil || isLiteral || c.Spend == nil {
		return value, err
	}
	return value, c.Spend(int(value.Used()))
}

// MustConstant is Constant for an argument that may not depend on the row.
func (c *Call) MustConstant(i int) (*vector.Vector, error) {
	if !expr.IsConstant(c.Args[i]) {
		return nil, c.Mismatch("NON_FOLDABLE_INPUT", "argument %d must be a constant", i+1)
	}
	return c.Constant(i)
}

// Mismatch returns a DATATYPE_MISMATCH error of the subclass.
func (c *Call) Mismatch(subclass, format string, args ...any) error {
	return types.Errorf("DATATYPE_MISMATCH."+subclass, "cannot call %s: %s", c.Name, fmt.Sprintf(format, args...))
}

// WrongType returns the error for argument i when it is not what is wanted, such as "an array".
func (c *Call) WrongType(i int, wanted string) error {
	return c.Mismatch("UNEXPECTED_INPUT_TYPE", "argument %d must be %s, but is %s", i+1, wanted, c.Type(i).SQL())
}

// Apply returns fn applied to Args, under the declared name unless fn has one.
// The result may be NULL only if an argument may; set Null where that is not so.
func (c *Call) Apply(t types.DataType, fn expr.Function) *expr.Call {
	if fn.Name == "" {
		fn.Name = c.Func.Name
	}
	fn.Swell = cmp.Or(c.Func.Swell, fn.Swell)
	call := expr.NewCall(&fn, t, c.Args...)
	call.Pos = c.Pos
	return call
}

// Strict is Apply for the usual function: one that gives NULL for a NULL
// argument, with a kernel that goroutines can share.
func (c *Call) Strict(t types.DataType, k expr.Kernel) *expr.Call {
	return c.Apply(t, expr.Function{Strict: true, New: expr.Stateless(k)})
}

// Build binds another function, for one that is defined in its terms.
func (c *Call) Build(name string, args ...expr.Expr) (expr.Expr, error) {
	f := Lookup(name)
	if f == nil {
		return nil, types.Errorf("UNRESOLVED_ROUTINE", "there is no function named %s", name)
	}
	args = append([]expr.Expr(nil), args...)
	return f.Resolve(&Call{QueryContext: c.QueryContext, Name: name, Args: args, Pos: c.Pos, Spend: c.Spend})
}

// OpenLambda is a lambda argument whose parameters have no types yet. The
// analyzer makes it, and refuses the call if Bind leaves it open.
type OpenLambda struct {
	expr.Literal // stands in until it is closed
	Arity        int
	// Close resolves the body, and returns the lambda and its text. It may be called more than once.
	Close func(params types.Schema) (*expr.Lambda, string, error)
}

// ParamText is how any parameter of a lambda prints in a column name.
const ParamText = "namedlambdavariable()"

// LambdaText returns how a lambda prints in a column name.
func LambdaText(body string, params int) string {
	return "lambdafunction(" + body + strings.Repeat(", "+ParamText, params) + ")"
}

// Lambda closes argument i over the first of params, of which it must take at
// least the given number, and puts the result in Args.
func (c *Call) Lambda(i, least int, params ...types.Field) (*expr.Lambda, error) {
	open, ok := c.Args[i].(*OpenLambda)
	lambda := &expr.Lambda{Body: c.Args[i]}
	switch {
	case !ok: // Spark takes any other expression as a lambda that ignores its parameters.
		for _, p := range params[:least] {
			lambda.Params = append(lambda.Params, expr.NewColumn(p.Name, p.Type, p.Nullable))
		}
		c.Texts[i] = LambdaText(c.Texts[i], least)
	case open.Arity < least || open.Arity > len(params):
		return nil, types.Errorf("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
			"the lambda of %s takes %d parameters, but should take %d", c.Name, open.Arity, least)
	default:
		var err error
		if lambda, c.Texts[i], err = open.Close(params[:open.Arity]); err != nil {
			return nil, err
		}
	}
	c.Args[i] = lambda
	return lambda, nil
}
