package dsl

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Function is the type behind udf.Function.
type Function struct {
	kind     builtin.Kind
	params   string
	bind     Bind
	identity expr.Function
}

// Bind is as in [builtin.Func]. Identity has the name, key and volatility that the result must carry.
type Bind func(c *builtin.Call, identity expr.Function) (expr.Expr, error)

var lastFunction atomic.Int64

// AnyArity is the arity of a function that takes one argument or more.
const AnyArity = -1

// NewFunction returns a function that no other equals.
func NewFunction(kind builtin.Kind, arity int, bind Bind) Function {
	params := "arg..."
	if arity != AnyArity {
		params = strings.Join([]string{"a", "b", "c", "d"}[:arity], ", ")
	}
	return Function{kind, params, bind, expr.Function{Name: "UDF", Key: "go " + strconv.FormatInt(lastFunction.Add(1), 10)}}
}

// Named returns f under another name.
func (f Function) Named(name string) Function {
	f.identity.Name = name
	return f
}

// Volatile returns f marked as not a function of its arguments.
func (f Function) Volatile() Function {
	f.identity.Volatile = true
	return f
}

// Unnested returns the generator that gives a row for each element of f's result.
func (f Function) Unnested() Function {
	scalar := f
	f.kind, f.bind = builtin.Generator, func(c *builtin.Call, identity expr.Function) (expr.Expr, error) {
		if scalar.kind != builtin.Scalar || scalar.bind == nil {
			return nil, types.Errorf("INVALID_PARAMETER_VALUE", "a table function is made from a scalar one")
		}
		list, err := scalar.bind(c, identity)
		switch {
		case err != nil:
			return nil, err
		case list.Type().Kind() != types.KindArray:
			return nil, types.Errorf("INVALID_PARAMETER_VALUE",
				"a table function returns a slice, but %s returns %s", c.Name, list.Type().SQL())
		case list.Type().Element().Kind() == types.KindStruct:
			return c.Build("inline", list)
		}
		return c.Build("explode", list)
	}
	return f
}

// Declaration returns f as the analyzer calls it.
func (f Function) Declaration() (*builtin.Func, error) {
	if f.bind == nil {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.NULL", "this Function is a zero value; get one from package udf")
	}
	identity := f.identity
	identity.Name = "go:" + identity.Name // The optimizer knows our own functions by their names.
	return &builtin.Func{Name: f.identity.Name, Params: f.params, Kind: f.kind, Help: "A Go function.", Bind: func(c *builtin.Call) (expr.Expr, error) {
		c.Name = f.identity.Name
		return f.bind(c, identity)
	}}, nil
}

// Call returns a call of f.
func (f Function) Call(args []Column) Column {
	return New(func(b *Builder) syntax.Expr {
		declared, err := f.Declaration()
		b.Fail(err)
		return &syntax.Call{Name: syntax.NameOf(f.identity.Name), Function: analyzer.GoFunction{Func: declared}, Args: b.Exprs(args)}
	})
}

// Failed returns an error of a user's function as one of ours that wraps it, and nil for nil.
func Failed(name string, err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf("FAILED_EXECUTE_UDF", "%s failed: %w", name, err)
}

// Recover, when deferred, makes a panic in a user's function its error.
func Recover(name string, err *error) {
	if r := recover(); r != nil {
		ours, _ := r.(*types.Error) // a limit met deep inside a vector
		*err = cmp.Or(ours, &types.Error{Class: "FAILED_EXECUTE_UDF", Message: fmt.Sprintf("%s panicked: %v\n%s",
			name, r, debug.Stack())})
	}
}
