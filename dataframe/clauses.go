package dataframe

import (
	"github.com/gosql-engine/gosql/dataframe/window"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// amend returns c with a change to its node, which must be an N. A name stays outside.
func amend[N syntax.Expr](c Column, misuse string, change func(*dsl.Builder, N) bool) Column {
	return newColumn(func(b *dsl.Builder) syntax.Expr {
		e := c.expr(b)
		if node, ok := unnamed(e).(N); !ok || !change(b, node) {
			b.Fail(badArgument("%s", misuse))
		}
		return e
	})
}

// When adds a branch to a Column from package functions' When. The result is a Column or a literal.
func (c Column) When(condition Column, result any) Column {
	value := dsl.Operand(result)
	return amend(c, "When follows When, and comes before Otherwise", func(b *dsl.Builder, n *syntax.Case) bool {
		n.Whens = append(n.Whens, syntax.When{Condition: condition.expr(b), Result: b.Expr(value)})
		return n.Else == nil && n.Operand == nil
	})
}

// Otherwise gives the result for the rows that no When takes, in place of NULL.
func (c Column) Otherwise(result any) Column {
	value := dsl.Operand(result)
	return amend(c, "Otherwise comes once, after When", func(b *dsl.Builder, n *syntax.Case) bool {
		open := n.Else == nil
		n.Else = b.Expr(value)
		return open
	})
}

// Over computes an aggregate or a window function for each row, on the rows of its window.
func (c Column) Over(w window.Spec) Column {
	return amend(c, "Over comes once, straight after an aggregate or a window function", func(b *dsl.Builder, n *syntax.Call) bool {
		open := n.Over == nil
		n.Over = b.Window(dsl.Window(w))
		return open
	})
}

// Distinct makes an aggregate take each value once.
func (c Column) Distinct() Column {
	return amend(c, "Distinct comes straight after an aggregate", func(_ *dsl.Builder, n *syntax.Call) bool {
		n.Distinct = true
		return true
	})
}

// IgnoreNulls makes First, Last, AnyValue, Lag, Lead or NthValue pass over NULLs.
func (c Column) IgnoreNulls() Column {
	return amend(c, "IgnoreNulls comes straight after a function", func(_ *dsl.Builder, n *syntax.Call) bool {
		n.Nulls = syntax.IgnoreNulls
		return true
	})
}

// WithinGroup gives the order in which Listagg, Mode, PercentileCont or PercentileDisc takes its rows.
func (c Column) WithinGroup(keys ...any) Column {
	keys = dsl.Spread(keys)
	return amend(c, "WithinGroup comes straight after an aggregate", func(b *dsl.Builder, n *syntax.Call) bool {
		n.WithinGroup = sortKeys(b, keys)
		return true
	})
}
