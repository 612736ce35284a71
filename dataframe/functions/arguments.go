package functions

import (
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// call calls a SQL function on the fixed arguments and then the rest. Kinds has a letter for each
// parameter, the last for any further ones: l if a string is a literal, and c if it names a column.
func call(name, kinds string, rest []any, fixed ...any) dataframe.Column {
	var columns []dsl.Column
	for i, arg := range slices.Concat(fixed, rest) {
		columns = append(columns, argument(arg, kinds != "" && kinds[min(i, len(kinds)-1)] == 'l'))
	}
	return dataframe.Column(dsl.Call(name, columns...))
}

// callSpread is call for a parameter that repeats, where a slice stands for its elements.
func callSpread(name, kinds string, rest []any, fixed ...any) dataframe.Column {
	return call(name, kinds, dsl.Spread(rest), fixed...)
}

func argument(value any, literal bool) dsl.Column {
	type column = dataframe.Column
	switch value := value.(type) {
	case func(column) column:
		return lambda(1, func(p []column) column { return value(p[0]) })
	case func(column, column) column:
		return lambda(2, func(p []column) column { return value(p[0], p[1]) })
	case func(column, column, column) column:
		return lambda(3, func(p []column) column { return value(p[0], p[1], p[2]) })
	case types.DataType:
		return dsl.Operand(value.SQL())
	case types.Schema:
		return dsl.Operand(types.StructType(value...).SQL())
	}
	if literal {
		return dsl.Operand(value)
	}
	return dsl.Reference(value)
}

var lastParameter atomic.Int64

// lambda gives each parameter a name of its own, so that an inner one never hides an outer one.
func lambda(arity int, build func([]dataframe.Column) dataframe.Column) dsl.Column {
	names, params := make([]string, arity), make([]dataframe.Column, arity)
	for i := range arity {
		names[i] = "lambda#" + strconv.FormatInt(lastParameter.Add(1), 10)
		params[i] = Col(names[i])
	}
	body := dsl.Column(build(params))
	return dsl.New(func(b *dsl.Builder) syntax.Expr { return &syntax.Lambda{Params: names, Body: b.Expr(body)} })
}
