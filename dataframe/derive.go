package dataframe

import (
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// input is a DataFrame whose columns are known.
type input struct {
	DataFrame
	schema  types.Schema
	columns []field
	same    func(a, b string) bool
}

// field is a column of an input, which it tells apart from others of its name.
type field struct {
	types.Field
	Column
}

// derive returns a DataFrame that depends on df's columns. Build is called each time it is analyzed, and uses its input once.
func (df DataFrame) derive(name string, build func(in input) DataFrame) DataFrame {
	return df.over(derived{name, df, build})
}

// over returns a DataFrame that a payload makes of df.
func (df DataFrame) over(payload syntax.Payload) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Resolved{At: b.At, Payload: payload, Inputs: []syntax.Relation{in}}
	})
}

type derived struct {
	name  string
	df    DataFrame
	build func(input) DataFrame
}

func (d derived) String() string { return d.name }

func (d derived) Derive(from analyzer.Input) (syntax.Relation, error) {
	in := input{DataFrame: DataFrame(d.df.frame().With(from.Relation)), schema: from.Schema, same: from.Same}
	for i, f := range from.Schema {
		in.columns = append(in.columns, field{f, newColumn(func(*dsl.Builder) syntax.Expr { return from.Column(i) })})
	}
	result := d.build(in).frame()
	return result.Relation(), result.Err()
}

// pick reports, for each column, whether it has one of the names, or if there are none, true.
func (in input) pick(names []string) ([]bool, error) {
	picked := make([]bool, len(in.columns))
	for i := range picked {
		picked[i] = len(names) == 0
	}
	for _, name := range names {
		found := false
		for i, c := range in.columns {
			if in.same(c.Name, name) || in.same(syntax.Quote(c.Name), name) {
				picked[i], found = true, true
			}
		}
		if !found {
			return nil, types.Errorf("UNRESOLVED_COLUMN.WITH_SUGGESTION",
				"there is no column %s%s", syntax.Quote(name), suggest.Phrase(suggest.Closest(name, in.schema.Names())))
		}
	}
	return picked, nil
}

// col, lit and call are those of package functions, which imports this one.
func col(name string) Column { return Column(dsl.Named(name)) }
func lit(value any) Column   { return Column(dsl.Operand(value)) }

func call(name string, args ...any) Column { return Column(dsl.Call(name, dsl.Operands(args)...)) }

func when(condition Column, result any) Column {
	return Column(dsl.When(dsl.Column(condition), result))
}

// fail returns df with an error placed at the user's call, unless err is nil.
func (df DataFrame) fail(err error) DataFrame {
	return DataFrame(df.frame().Fail(dsl.Caller().Locate(err)))
}

func badArgument(format string, args ...any) error {
	return types.Errorf("INVALID_PARAMETER_VALUE", format, args...)
}

func unsupported(what string) error {
	return types.Errorf("UNSUPPORTED_FEATURE", "%s is not supported", what)
}
