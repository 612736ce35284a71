// Package gosql is Apache Spark's SQL and DataFrames as a pure-Go library.
//
// Start with package session, which makes a Session. Packages dataframe and
// dataframe/functions build queries, types describes their data, and arrowv17
// exchanges Arrow records. The shell is cmd/gosql-shell.
package gosql
