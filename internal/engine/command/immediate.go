package command

import (
	"errors"
	"strings"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// maxImmediateDepth stops a statement that executes itself.
const maxImmediateDepth = 100

func (x *execution) executeImmediate(s *syntax.ExecuteImmediate) (Result, error) {
	if x.depth >= maxImmediateDepth {
		return Result{}, types.Errorf("NESTED_EXECUTE_IMMEDIATE",
			"EXECUTE IMMEDIATE is nested more than %d deep", maxImmediateDepth)
	}
	text, err := x.statementText(s.SQL)
	if err != nil {
		return Result{}, err
	}
	inner := *x
	inner.depth++
	use := &markerUse{}
	if inner.args, err = x.arguments(s.Args, use); err != nil {
		return Result{}, err
	}
	var into assignment
	if into, err = x.assignment(s.Into); types.HasClass(err, "UNRESOLVED_VARIABLE") {
		return Result{}, types.Errorf("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "INTO takes variables: %w", err)
	} else if err != nil {
		return Result{}, err
	}
	// As in Spark, USING may have values to spare, so they are not given here.
	if err := x.Source(text, catalog.Args{}).Admit(); err != nil {
		return Result{}, err
	}
	statement, err := inner.parse(text)
	if err != nil {
		return Result{}, err
	}
	if _, isQuery := statement.(*syntax.Query); s.Into != nil && !isQuery {
		return Result{}, types.Errorf("INVALID_STATEMENT_FOR_EXECUTE_INTO", "INTO needs a query, not a command")
	}
	result, err := inner.execute(statement)
	if use.unnamed && isUnboundName(err) {
		err = errUnnamedArguments
	}
	if err != nil || s.Into == nil {
		return result, err
	}
	return nothing(), x.assign(into, result.Plan)
}

func (x *execution) statementText(e syntax.Expr) (string, error) {
	text, err := x.parameter(e)
	switch {
	case err != nil:
		return "", err
	case !text.Type().IsString():
		return "", types.Errorf("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE",
			"EXECUTE IMMEDIATE takes a string, not %s", text.Type().SQL())
	case text.Value.IsNull(0):
		return "", types.Errorf("NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "EXECUTE IMMEDIATE takes a statement, not NULL")
	}
	return strings.Clone(text.Value.Str(0)), nil
}

// arguments evaluates USING. Each value has its place, and also a name if it has an alias or is a variable.
func (x *execution) arguments(using []syntax.Expr, use *markerUse) (catalog.Args, error) {
	args := catalog.Args{Named: map[string]syntax.Expr{}}
	for _, arg := range using {
		name := ""
		switch e := arg.(type) {
		case *syntax.Named:
			name, arg = e.Names[0], e.Expr
			if args.Named[name] != nil {
				return args, types.Errorf("EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES",
					"USING has two values named %s", syntax.Quote(name))
			}
		case *syntax.Name:
			name = e.Parts[len(e.Parts)-1]
		}
		value, err := x.parameter(arg)
		if err != nil {
			return args, err
		}
		args.Positional = append(args.Positional, &syntax.Opaque{Payload: argument{literal{value.Value}, false, use}})
		if name == "" {
			use.unnamed = true
		} else {
			args.Named[name] = &syntax.Opaque{Payload: argument{literal{value.Value}, true, use}}
		}
	}
	return args, nil
}

// markerUse has the kinds of marker that a statement was seen to use. A view keeps it, so goroutines share it.
type markerUse struct {
	unnamed         bool // some value of USING has no name
	byName, byPlace atomic.Bool
}

// argument is a value of USING, as one kind of marker takes it.
type argument struct {
	literal
	named bool
	use   *markerUse
}

var errUnnamedArguments = types.Errorf("ALL_PARAMETERS_MUST_BE_NAMED",
	"the statement has :name markers, so each value of USING needs a name: add AS")

func (a argument) Bind(c *builtin.Call) (expr.Expr, error) {
	if a.named {
		a.use.byName.Store(true)
	} else {
		a.use.byPlace.Store(true)
	}
	switch {
	case a.use.byName.Load() && a.use.byPlace.Load():
		return nil, types.Errorf("INVALID_QUERY_MIXED_QUERY_PARAMETERS",
			"a statement takes ? markers or :name markers, not both")
	case a.named && a.use.unnamed:
		return nil, errUnnamedArguments
	}
	return a.literal.Bind(c)
}

// isUnboundName reports whether err is about a :name marker that has no value.
func isUnboundName(err error) bool {
	e, ok := errors.AsType[*types.Error](err)
	if !ok || e.Class != "UNBOUND_SQL_PARAMETER" {
		return false
	}
	line, at := []rune(e.Position.Text), e.Position.Column-1
	return 0 <= at && at < len(line) && line[at] == ':'
}

func (x *execution) parameter(e syntax.Expr) (*expr.Literal, error) {
	bound, err := x.analyzer().Expr(e)
	if err != nil {
		return nil, err
	}
	if hasSubquery(e) || !expr.IsConstant(bound) {
		return nil, e.Pos().Locate(types.Errorf("UNSUPPORTED_EXPR_FOR_PARAMETER",
			"EXECUTE IMMEDIATE takes constants and variables, with no subquery"))
	}
	value, err := eval.Constant(x.q.Context, bound)
	return &expr.Literal{Value: value}, err
}
