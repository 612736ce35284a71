package optimizer

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// validate checks what every rule must keep true: each ID is defined once, each
// column is in scope with its own type, and operands and inputs agree in type.
func validate(p logical.Plan) error {
	v := validator{defined: expr.Set{}}
	v.plan(p, nil)
	return errors.Join(v.faults...)
}

type validator struct {
	defined expr.Set
	faults  []error
}

func (v *validator) fault(format string, args ...any) {
	v.faults = append(v.faults, fmt.Errorf(format, args...))
}

func (v *validator) plan(p logical.Plan, outer []*expr.Column) {
	var input []*expr.Column
	for _, child := range p.Children() {
		if j, ok := p.(*logical.Join); ok && j.Lateral {
			v.plan(child, slices.Concat(outer, input))
		} else {
			v.plan(child, outer)
		}
		input = append(input, child.Output()...)
	}
	scope := slices.Concat(outer, input)
	for i, e := range logical.Exprs(p) {
		v.expr(e, scope)
		if n, ok := p.(*logical.Extend); ok {
			scope = append(scope, n.Items[i].Column)
		}
	}
	passed := expr.SetOf(input)
	for _, c := range among(p.Output(), outputs(p)) {
		if !passed.Has(c.ID) && v.defined.Has(c.ID) {
			v.fault("%s is defined again by %s", c, p)
		}
		v.defined.Add(c.ID)
	}
	var items []expr.Named
	switch n := p.(type) {
	case *logical.Project:
		items = n.Items
	case *logical.Extend:
		items = n.Items
	case *logical.Aggregate:
		items = slices.Concat(n.Keys, n.Aggregates)
	case *logical.Union, *logical.Recursive:
		for _, child := range p.Children() {
			if !slices.Equal(expr.Types(child.Output()), expr.Types(p.Output())) {
				v.fault("%s has an input of other types", p)
			}
		}
	}
	for _, item := range items {
		if item.Column.T != item.Expr.Type() || passed.Has(item.Column.ID) && !item.IsKept() {
			v.fault("%s does not fit its column", item)
		}
	}
}

func (v *validator) expr(e expr.Expr, scope []*expr.Column) {
	switch n := e.(type) {
	case *expr.Column:
		if !slices.ContainsFunc(scope, func(c *expr.Column) bool { return c.ID == n.ID && c.T == n.T }) {
			v.fault("%s is not in scope as %s", n, n.T)
		}
	case *expr.Lambda:
		scope = slices.Concat(scope, n.Params)
	case *expr.Compare, *expr.In, *expr.Coalesce, *expr.And, *expr.Or:
		if len(slices.Compact(expr.Types(e.Children()))) != 1 {
			v.fault("%s has operands of different types", e)
		}
	case *logical.Subquery:
		// One subquery may stand in several places until it is decorrelated.
		inner := validator{defined: expr.Set{}}
		inner.plan(n.Plan, n.Params)
		v.faults = append(v.faults, inner.faults...)
	}
	for _, child := range e.Children() {
		v.expr(child, scope)
	}
}

func TestValidateFindsFaults(t *testing.T) {
	a, b := expr.NewColumn("a", types.LongType, false), expr.NewColumn("b", types.LongType, false)
	input := &logical.Range{Column: a, End: 3, Step: 1}
	require.NoError(t, validate(filter(input, equals(a, expr.Long(1)))))
	require.ErrorContains(t, validate(filter(input, equals(a, b))), "not in scope")
	require.ErrorContains(t, validate(filter(input, equals(a, expr.Int(1)))), "different types")
	require.ErrorContains(t, validate(newJoin(logical.Inner, input, input)), "defined again")
	require.ErrorContains(t, validate(extend(input, expr.Named{Column: b, Expr: expr.Int(1)})), "does not fit")
}
