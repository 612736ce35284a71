package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// Shorthands for making plans and expressions.

// filter returns p with only the rows that pass the conditions, of which any may be nil.
func filter(p logical.Plan, conditions ...expr.Expr) logical.Plan {
	condition := expr.AllOf(conditions...)
	if condition == nil {
		return p
	}
	return &logical.Filter{Input: p, Condition: condition}
}

// project returns p with exactly the given output columns.
func project(p logical.Plan, columns []*expr.Column) logical.Plan {
	if slices.EqualFunc(p.Output(), columns, sameColumn) {
		return p
	}
	return &logical.Project{Input: p, Items: expr.Keep(columns...)}
}

// extend returns p with further columns.
func extend(p logical.Plan, items ...expr.Named) logical.Plan {
	if len(items) == 0 {
		return p
	}
	return &logical.Project{Input: p, Items: append(expr.Keep(p.Output()...), items...)}
}

// materialize returns p extended so that each expression is a column, and those columns.
func materialize(p logical.Plan, list ...expr.Expr) (logical.Plan, []*expr.Column) {
	var items []expr.Named
	own, columns := outputs(p), make([]*expr.Column, len(list))
	for i, e := range list {
		if c, ok := e.(*expr.Column); ok && own.Has(c.ID) {
			columns[i] = c
			continue
		}
		items = append(items, expr.As(e, "key"))
		columns[i] = items[len(items)-1].Column
	}
	return extend(p, items...), columns
}

// keeping returns the items followed by those of the columns that they do not yet pass on.
func keeping(items []expr.Named, columns ...*expr.Column) []expr.Named {
	items, present := slices.Clip(items), expr.SetOf(expr.Columns(items))
	for _, c := range columns {
		if !present.Has(c.ID) {
			present.Add(c.ID)
			items = append(items, expr.Named{Column: c, Expr: c})
		}
	}
	return items
}

func newJoin(t logical.JoinType, left, right logical.Plan, conditions ...expr.Expr) *logical.Join {
	return &logical.Join{Type: t, Left: left, Right: right, Condition: expr.AllOf(conditions...)}
}

// rejoin returns j with other inputs and conditions.
func rejoin(j *logical.Join, left, right logical.Plan, conditions ...expr.Expr) *logical.Join {
	c := *j
	c.Left, c.Right, c.Condition = left, right, expr.AllOf(conditions...)
	return &c
}

// withInput returns a node that has one input, with another.
func withInput(p, input logical.Plan) logical.Plan {
	return logical.MapChildren(p, func(logical.Plan) logical.Plan { return input })
}

// definitions maps each item that is not merely passed on to its expression.
func definitions(items []expr.Named) map[expr.ID]expr.Expr {
	by := map[expr.ID]expr.Expr{}
	for _, item := range items {
		if !item.IsKept() {
			by[item.Column.ID] = item.Expr
		}
	}
	return by
}

// pairing maps each column to the expression at its position.
func pairing[E expr.Expr](columns []*expr.Column, values []E) map[expr.ID]expr.Expr {
	by := make(map[expr.ID]expr.Expr, len(columns))
	for i, c := range columns {
		by[c.ID] = values[i]
	}
	return by
}

// naming gives each column the value at its position.
func naming[E expr.Expr](columns []*expr.Column, values []E) []expr.Named {
	items := make([]expr.Named, len(columns))
	for i, c := range columns {
		items[i] = expr.Named{Column: c, Expr: values[i]}
	}
	return items
}

func substituteAll(list []expr.Expr, by map[expr.ID]expr.Expr) []expr.Expr {
	return mapped(list, func(e expr.Expr) expr.Expr { return expr.Substitute(e, by) })
}

func equals(a, b expr.Expr) expr.Expr { return expr.NewCompare(expr.Eq, a, b) }

func not(e expr.Expr) expr.Expr { return &expr.Not{Arg: e} }

// orFalse returns e with FALSE in place of NULL.
func orFalse(e expr.Expr) expr.Expr {
	return &expr.Coalesce{Args: []expr.Expr{e, expr.Bool(false)}}
}

func mapped[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for i, x := range list {
		out[i] = f(x)
	}
	return out
}

// partition splits a list into what passes the test and what does not, keeping the order.
func partition[T any](list []T, test func(T) bool) (yes, no []T) {
	for _, x := range list {
		if test(x) {
			yes = append(yes, x)
		} else {
			no = append(no, x)
		}
	}
	return yes, no
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(x T) bool { return !test(x) })
}
