// Package dataframe builds and runs queries as Spark's DataFrames do.
//
// [DataFrame] and [Column] are small immutable values. Transformations take no
// context and return no error, so they chain; the first error travels with the
// DataFrame and comes out of the next action. Nothing runs before an action.
//
// Where a method takes columns, each argument is a Column, a name, or a slice of
// either. In a Column's operators, a plain Go value is always a literal.
//
// What needs a type parameter is a function rather than a method: [Collect],
// [Rows], [Map], [FlatMap], [Filter], [MapPartitions] and their kin.
package dataframe

import (
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// DataFrame is a query that has not run. Get one from a Session. It is safe for many goroutines.
type DataFrame engine.Frame

// Row is a row whose shape is known only at run time.
type Row = types.Row

func (df DataFrame) frame() engine.Frame { return engine.Frame(df) }

func (df DataFrame) then(build func(b *dsl.Builder, input syntax.Relation) syntax.Relation) DataFrame {
	return DataFrame(dsl.Then(df.frame(), build))
}

// using builds trees that are not df's own, with the settings of its Session. It returns df with any error.
func (df DataFrame) using(build func(*dsl.Builder)) DataFrame {
	return df.then(func(b *dsl.Builder, input syntax.Relation) syntax.Relation {
		build(b)
		return input
	})
}

// Err returns the first error met in building df. Names and types are checked later, by Schema or an action.
func (df DataFrame) Err() error { return df.frame().Err() }

// As names df, so that its columns can be called name.column.
func (df DataFrame) As(name string) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Alias{At: b.At, Input: in, Name: name}
	})
}

// Alias is [DataFrame.As].
func (df DataFrame) Alias(name string) DataFrame { return df.As(name) }

// Transform returns fn(df), so that your own steps fit into a chain.
func (df DataFrame) Transform(fn func(DataFrame) DataFrame) DataFrame { return fn(df) }

// Filter keeps the rows for which a condition, a Column or SQL text, is true.
func (df DataFrame) Filter(condition any) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Filter{At: b.At, Input: in, Condition: conditionOf(b, condition)}
	})
}

// conditionOf returns the tree of a Column or of SQL text.
func conditionOf(b *dsl.Builder, condition any) syntax.Expr {
	if text, ok := condition.(string); ok {
		return b.Expr(dsl.Parsed(text))
	}
	return b.Expr(dsl.Operand(condition))
}

// Where is [DataFrame.Filter].
func (df DataFrame) Where(condition any) DataFrame { return df.Filter(condition) }

// OrderBy sorts the rows. Keys ascend, unless they are as from [Column.Desc].
func (df DataFrame) OrderBy(keys ...any) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Sort{At: b.At, Input: in, Keys: sortKeys(b, keys)}
	})
}

func sortKeys(b *dsl.Builder, keys []any) []syntax.SortKey {
	columns := keyColumns(b, keys)
	if len(columns) == 0 {
		b.Fail(badArgument("a sort needs a key"))
	}
	return b.Keys(columns)
}

// keyColumns refuses a plain number, which PySpark takes as a position and would here be a constant.
func keyColumns(b *dsl.Builder, keys []any) []dsl.Column {
	for _, key := range dsl.Spread(keys) {
		if n, ok := key.(int); ok {
			b.Fail(badArgument("a key is a Column or a name, not a position such as %d", n))
		}
	}
	return dsl.References(keys)
}

// Sort is [DataFrame.OrderBy].
func (df DataFrame) Sort(keys ...any) DataFrame { return df.OrderBy(keys...) }

// Limit keeps the first n rows.
func (df DataFrame) Limit(n int) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Limit{At: b.At, Input: in, Count: b.Expr(dsl.Operand(n))}
	})
}

// Offset skips the first n rows.
func (df DataFrame) Offset(n int) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Offset{At: b.At, Input: in, Count: b.Expr(dsl.Operand(n))}
	})
}

// Distinct drops repeated rows.
func (df DataFrame) Distinct() DataFrame { return df.DropDuplicates() }

// DropDuplicates keeps one row for each distinct value of the columns, or with none, of all columns.
func (df DataFrame) DropDuplicates(columns ...string) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Distinct{At: b.At, Input: in, Columns: slices.Concat(columns), Deduplicates: true}
	})
}

// Hint advises the planner as SQL's /*+ name(args) */ does: "broadcast",
// "coalesce", "repartition", "repartition_by_range" or "rebalance". As in Spark, any other is ignored.
func (df DataFrame) Hint(name string, args ...any) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		n := &syntax.Hint{At: b.At, Input: in, Name: name}
		for _, arg := range dsl.Spread(args) {
			if count, ok := arg.(int); ok {
				n.Args = append(n.Args, &syntax.Literal{At: b.At, Kind: syntax.IntegerLiteral, Text: strconv.Itoa(count)})
			} else {
				n.Args = append(n.Args, b.Expr(dsl.Reference(arg)))
			}
		}
		return n
	})
}

// Scalar returns df, which has one column and at most one row, as a value in
// another query. Like [DataFrame.Exists] and [Column.IsIn], it may name that query's columns.
func (df DataFrame) Scalar() Column {
	return newColumn(func(b *dsl.Builder) syntax.Expr { return &syntax.Subquery{Query: b.Input(df.frame())} })
}

// Exists returns whether df has a row, as a condition in another query.
func (df DataFrame) Exists() Column {
	return newColumn(func(b *dsl.Builder) syntax.Expr { return &syntax.Exists{Query: b.Input(df.frame())} })
}
