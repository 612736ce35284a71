// Package functions makes Columns: [Col], [Lit] and [Expr], and a Go function for
// each of SQL's, with its name in Go's case. It is usually imported as f.
//
// An argument is a Column or a Go value. As in PySpark, a string is the name of a
// column, except where the function's comment says that it is a literal; any
// other value is a literal. Col and Lit say outright which is meant.
//
// A lambda is a Go function of one to three Columns that returns a Column. A
// schema is text, a types.Schema or a types.DataType, and options are a
// map[string]string. Where a parameter repeats, a slice stands for its elements.
package functions

import (
	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
)

//go:generate go run ../../internal/tools/funcgen generated.go

// Col returns the column of a name such as "a", "t.a", "s.field" or "*". Backticks keep a dot inside a name.
func Col(name string) dataframe.Column { return dataframe.Column(dsl.Named(name)) }

// Lit returns a Go value as a constant, and nil as NULL.
func Lit(value any) dataframe.Column { return dataframe.Column(dsl.Operand(value)) }

// Expr returns the column that SQL text describes, such as "price * 1.2 AS gross".
func Expr(text string) dataframe.Column { return dataframe.Column(dsl.Parsed(text)) }

// Call calls a built-in or registered function by name. Its arguments are as for any function here.
func Call(name string, args ...any) dataframe.Column { return call(name, "c", args) }

// When starts SQL's CASE; the Column's When and Otherwise go on with it. A string is a literal for result.
func When(condition dataframe.Column, result any) dataframe.Column {
	return dataframe.Column(dsl.When(dsl.Column(condition), result))
}

// Broadcast asks a join to share df as one hash table rather than shuffle it.
func Broadcast(df dataframe.DataFrame) dataframe.DataFrame { return df.Hint("broadcast") }

func column(value any) dataframe.Column { return dataframe.Column(dsl.Reference(value)) }

// Asc is [dataframe.Column.Asc].
func Asc(col any) dataframe.Column { return column(col).Asc() }

// AscNullsFirst is [dataframe.Column.AscNullsFirst].
func AscNullsFirst(col any) dataframe.Column { return column(col).AscNullsFirst() }

// AscNullsLast is [dataframe.Column.AscNullsLast].
func AscNullsLast(col any) dataframe.Column { return column(col).AscNullsLast() }

// Desc is [dataframe.Column.Desc].
func Desc(col any) dataframe.Column { return column(col).Desc() }

// DescNullsFirst is [dataframe.Column.DescNullsFirst].
func DescNullsFirst(col any) dataframe.Column { return column(col).DescNullsFirst() }

// DescNullsLast is [dataframe.Column.DescNullsLast].
func DescNullsLast(col any) dataframe.Column { return column(col).DescNullsLast() }

// CountDistinct counts the distinct values of the columns, among the rows where none is NULL.
func CountDistinct(col any, more ...any) dataframe.Column {
	return callSpread("count", "c", more, col).Distinct()
}

// SumDistinct adds up the distinct values.
func SumDistinct(col any) dataframe.Column { return Sum(col).Distinct() }

// ListaggDistinct is [Listagg] of the distinct values.
func ListaggDistinct(col any, delimiter ...any) dataframe.Column {
	return Listagg(col, delimiter...).Distinct()
}

// StringAggDistinct is [StringAgg] of the distinct values.
func StringAggDistinct(col any, delimiter ...any) dataframe.Column {
	return StringAgg(col, delimiter...).Distinct()
}

// CreateMap is [Map].
func CreateMap(keysAndValues ...any) dataframe.Column { return Map(keysAndValues...) }

// BitwiseNot is ~col.
func BitwiseNot(col any) dataframe.Column { return Call("~", col) }

// Trim removes spaces, or else the given characters, from both ends of str.
func Trim(str any, chars ...any) dataframe.Column { return call("trim", "c", []any{str}, chars...) }

// LTrim is [Trim] at the start only.
func LTrim(str any, chars ...any) dataframe.Column { return call("ltrim", "c", []any{str}, chars...) }

// RTrim is [Trim] at the end only.
func RTrim(str any, chars ...any) dataframe.Column { return call("rtrim", "c", []any{str}, chars...) }
