package dataframe

import (
	"maps"
	"reflect"
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// NaFunctions deal with missing values: NULL and NaN. Each method works on the
// named columns, or with none, on all.
type NaFunctions struct{ df DataFrame }

// Na returns the methods for missing values.
func (df DataFrame) Na() NaFunctions { return NaFunctions{df} }

// Drop drops the rows that miss any value.
func (na NaFunctions) Drop(columns ...string) DataFrame {
	return na.keep(columns, func(all int) int { return all })
}

// DropAll drops the rows that miss every value.
func (na NaFunctions) DropAll(columns ...string) DataFrame { return na.DropBelow(1, columns...) }

// DropBelow drops the rows that have fewer than least values.
func (na NaFunctions) DropBelow(least int, columns ...string) DataFrame {
	return na.keep(columns, func(int) int { return least })
}

func (na NaFunctions) keep(names []string, least func(all int) int) DataFrame {
	names = slices.Clone(names)
	return na.df.derive("Na.Drop", func(in input) DataFrame {
		picked, err := in.pick(names)
		if err != nil {
			return in.fail(err)
		}
		all, count, n := lit(true), lit(0), 0
		for i, c := range in.columns {
			if present := c.withoutNaN().IsNotNull(); picked[i] {
				all, count, n = all.And(present), count.Add(present.Cast(types.IntegerType)), n+1
			}
		}
		if least(n) == n {
			return in.Filter(all)
		}
		return in.Filter(count.Ge(least(n)))
	})
}

// withoutNaN returns c with NULL in place of NaN.
func (c field) withoutNaN() Column {
	if c.Type.IsFloating() {
		return call("nanvl", c.Column, lit(nil).Cast(c.Type))
	}
	return c.Column
}

// Fill replaces missing values. A number fills the numeric columns, and any other
// value those of its type. A map from column names to values fills each with its own.
func (na NaFunctions) Fill(value any, columns ...string) DataFrame {
	if m := reflect.ValueOf(value); m.Kind() == reflect.Map && m.Type().Key().Kind() == reflect.String && len(columns) == 0 {
		values := map[string]Column{}
		for name, value := range m.Seq2() {
			values[name.String()] = lit(value.Interface())
		}
		df := na.df
		for _, name := range slices.Sorted(maps.Keys(values)) {
			df = df.rewrite("Na.Fill", []string{name}, func(c field) (Column, bool) { return c.filled(values[name]), true })
		}
		return df
	}
	t, err := valueType(value)
	filler := lit(value)
	return na.df.fail(err).rewrite("Na.Fill", columns, func(c field) (Column, bool) { return c.filled(filler), suits(t, c.Type) })
}

func (c field) filled(value Column) Column {
	return call("coalesce", c.withoutNaN(), value.Cast(c.Type))
}

// valueType returns the SQL type of a value to fill or replace.
func valueType(value any) (types.DataType, error) {
	v, err := gotype.Literal(value)
	if err != nil || v.Type.IsNested() || v.IsNull(0) {
		return types.NullType, badArgument("Na needs a value such as a number, a string or a boolean, but got %#v", value)
	}
	return v.Type, nil
}

func suits(value, column types.DataType) bool {
	return value.Kind() == column.Kind() || value.IsNumeric() && column.IsNumeric() || value.IsString() && column.IsString()
}

// Replace changes each value that equals from into to, which may be nil, in the
// columns that suit from as for Fill. Two slices of one length give several pairs.
func (na NaFunctions) Replace(from, to any, columns ...string) DataFrame {
	olds, news := dsl.Spread([]any{from}), dsl.Spread([]any{to})
	if len(news) == 1 {
		news = slices.Repeat(news, len(olds))
	}
	if len(olds) != len(news) {
		return na.df.fail(badArgument("Replace got %d values to change into %d", len(olds), len(news)))
	}
	kinds := make([]types.DataType, len(olds))
	for i, old := range olds {
		var err error
		if kinds[i], err = valueType(old); err != nil {
			return na.df.fail(err)
		}
		if t, err := valueType(news[i]); news[i] != nil && (err != nil || !suits(t, kinds[i])) {
			return na.df.fail(badArgument("Replace cannot change %#v into %#v", old, news[i]))
		}
	}
	return na.df.rewrite("Na.Replace", columns, func(c field) (result Column, changed bool) {
		for i, old := range olds {
			switch condition, value := c.Eq(old), lit(news[i]).Cast(c.Type); {
			case !suits(kinds[i], c.Type):
			case changed:
				result = result.When(condition, value)
			default:
				result, changed = when(condition, value), true
			}
		}
		return result.Otherwise(c.Column), changed
	})
}

// rewrite replaces those of the named columns for which change returns true.
func (df DataFrame) rewrite(method string, names []string, change func(field) (Column, bool)) DataFrame {
	names = slices.Clone(names)
	return df.derive(method, func(in input) DataFrame {
		picked, err := in.pick(names)
		if err != nil {
			return in.fail(err)
		}
		columns := make([]Column, len(in.columns))
		for i, c := range in.columns {
			columns[i] = c.Column
			if changed, ok := change(c); ok && picked[i] {
				columns[i] = changed.As(c.Name)
			}
		}
		return in.Select(columns)
	})
}

// DropNa is [NaFunctions.Drop].
func (df DataFrame) DropNa(columns ...string) DataFrame { return df.Na().Drop(columns...) }

// FillNa is [NaFunctions.Fill].
func (df DataFrame) FillNa(value any, columns ...string) DataFrame {
	return df.Na().Fill(value, columns...)
}

// Replace is [NaFunctions.Replace].
func (df DataFrame) Replace(from, to any, columns ...string) DataFrame {
	return df.Na().Replace(from, to, columns...)
}
