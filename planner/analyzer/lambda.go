package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// lambdaScope holds the parameters of the lambdas around an expression.
type lambdaScope struct {
	outer  *lambdaScope
	params []*expr.Column
}

func (s *scope) lambdaParameter(parts []string) (value, bool) {
	for l := s.lambda; l != nil; l = l.outer {
		for _, p := range l.params {
			if s.same(p.Name, parts[0]) {
				return s.fields(value{Expr: p, text: builtin.ParamText, name: p.Name}, parts[1:]), true
			}
		}
	}
	return value{}, false
}

func openLambda(arity int, closeOver func(types.Schema) (*expr.Lambda, string, error)) *builtin.OpenLambda {
	return &builtin.OpenLambda{Literal: *expr.Null(types.NullType), Arity: arity, Close: closeOver}
}

// lambdaArgument leaves the body to be analyzed once the function has given the parameters their types.
func (s *scope) lambdaArgument(n *syntax.Lambda) value {
	for i, name := range n.Params {
		if slices.ContainsFunc(n.Params[:i], func(other string) bool { return s.same(name, other) }) {
			failAt(n, "INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES",
				"the lambda has two parameters named %s", syntax.Quote(name))
		}
	}
	return value{Expr: openLambda(len(n.Params), func(params types.Schema) (lambda *expr.Lambda, text string, err error) {
		inner := *s
		inner.lambda = &lambdaScope{outer: s.lambda}
		for i, p := range params {
			inner.lambda.params = append(inner.lambda.params, expr.NewColumn(n.Params[i], p.Type, p.Nullable))
		}
		err = s.attempt(func() {
			body := inner.expr(n.Body)
			lambda = &expr.Lambda{Params: inner.lambda.params, Body: body.Expr}
			text = builtin.LambdaText(body.text, len(params))
		})
		return lambda, text, err
	})}
}

// refuseLambdaParameters refuses an aggregate or window of values that exist only inside a lambda.
func (s *scope) refuseLambdaParameters(operands []expr.Expr) {
	for l := s.lambda; l != nil; l = l.outer {
		if expr.Free(operands...).Meets(expr.SetOf(l.params)) {
			fail("MISSING_GROUP_BY", "an aggregate or a window function cannot read a lambda's parameter")
		}
	}
}
