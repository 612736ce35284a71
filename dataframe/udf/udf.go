// Package udf makes Go functions into functions of queries.
//
//	slug := udf.Func1(func(title string) string { ... })
//	posts.Select(slug.Call("title"))  // in a DataFrame
//	err := spark.Register("slug", slug) // in SQL
//
// The SQL types follow from the Go types, as for a Session's CreateDataFrame and
// for dataframe.Collect. Pass more than four values as one struct.
//
// A parameter that can hold NULL, such as a pointer, gets it. For any other, a
// NULL argument gives a NULL result and the function is not called. An argument
// of another type is converted as for a built-in function, but a fraction never becomes an integer.
//
// Many goroutines call a function at once. Its error or panic ends the query with
// the class FAILED_EXECUTE_UDF, in which errors.Is finds the error. The optimizer
// may call it more or less often than the query says, unless it is [Function.Nondeterministic].
//
// A cancelled query makes no further call. A function that may wait long should take the query's
// context, as with [Func1Context] and [Batch1Context]. A function may query its own Session.
package udf

import (
	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
)

// Function is a Go function that queries can call. It is an immutable value.
type Function dsl.Function

// Call applies f. Each argument is a Column, the name of one, or any other value as a literal.
func (f Function) Call(args ...any) dataframe.Column {
	columns := make([]dsl.Column, len(args))
	for i, arg := range args {
		columns[i] = dsl.Reference(arg)
	}
	return dataframe.Column(dsl.Function(f).Call(columns))
}

// Named returns f with a name for columns, plans and errors, in place of "UDF".
func (f Function) Named(name string) Function { return Function(dsl.Function(f).Named(name)) }

// Nondeterministic returns f marked as having effects, or results that its
// arguments do not decide. Such a call is never repeated, moved or computed in advance.
func (f Function) Nondeterministic() Function { return Function(dsl.Function(f).Volatile()) }

// Table makes a table function of one that returns a slice: it gives a row for
// each element. A struct gives a column for each field, and any other element the
// column "col". It stands in a Select, in FROM, or after LATERAL, as explode does.
func Table(f Function) Function { return Function(dsl.Function(f).Unnested()) }
