package dataframe

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// GroupedData is a DataFrame with the keys that it is to be aggregated by. It is an immutable value.
type GroupedData struct {
	df    DataFrame
	keys  []dsl.Column // those that the result has
	extra []dsl.Column // further keys, which follow keys in the indexes of sets
	sets  [][]int
	pivot *pivot
}

type pivot struct {
	column dsl.Column
	values []dsl.Column
}

// GroupBy starts an aggregation that gives a row for each distinct value of the keys.
func (df DataFrame) GroupBy(keys ...any) GroupedData {
	var b dsl.Builder
	g := GroupedData{df: df, keys: keyColumns(&b, keys)}
	if b.Err != nil {
		g.df = df.fail(b.Err)
	}
	return g
}

// Rollup is GroupBy that also gives the totals of each leading part of the keys, with NULL for the others.
func (df DataFrame) Rollup(keys ...any) GroupedData {
	g := df.GroupBy(keys...)
	g.sets = syntax.RollupSets(len(g.keys))
	return g
}

// Cube is GroupBy that also gives the totals of each subset of the keys, with NULL for the others.
func (df DataFrame) Cube(keys ...any) GroupedData {
	g := df.GroupBy(keys...)
	if len(g.keys) > syntax.MaxCubeKeys {
		return GroupedData{df: g.df.fail(badArgument("Cube takes at most %d keys, but got %d",
			syntax.MaxCubeKeys, len(g.keys)))}
	}
	g.sets = syntax.CubeSets(len(g.keys))
	return g
}

// GroupingSets aggregates by each of the sets in turn. The result has the keys, with NULL for those outside a row's set.
func (df DataFrame) GroupingSets(sets [][]any, keys ...any) GroupedData {
	g := df.GroupBy(keys...)
	if len(sets) == 0 || len(sets) > syntax.MaxGroupingSets {
		return GroupedData{df: g.df.fail(badArgument("GroupingSets takes from 1 to %d sets, but got %d",
			syntax.MaxGroupingSets, len(sets)))}
	}
	g.sets = make([][]int, len(sets))
	for i, set := range sets {
		for _, key := range dsl.References(set) {
			g.sets[i], g.extra = append(g.sets[i], len(g.keys)+len(g.extra)), append(g.extra, key)
		}
	}
	return g
}

// Agg aggregates all rows into one.
func (df DataFrame) Agg(aggregates ...any) DataFrame { return df.GroupBy().Agg(aggregates...) }

// Pivot makes the aggregation give its columns once for each of the values of a
// column, which are literals. With none, finding the distinct ones takes a job, even for Schema.
func (g GroupedData) Pivot(column any, values ...any) GroupedData {
	if g.sets != nil || g.pivot != nil {
		g.df = g.df.fail(types.Errorf("UNSUPPORTED_FEATURE.PIVOT_AFTER_GROUP_BY",
			"Pivot comes once, and straight after GroupBy"))
	}
	g.pivot = &pivot{dsl.Reference(column), dsl.Operands(values)}
	return g
}

// Agg gives the keys and then the aggregates.
func (g GroupedData) Agg(aggregates ...any) DataFrame {
	return g.df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		results := b.Exprs(dsl.References(aggregates))
		if len(results) == 0 {
			b.Fail(badArgument("Agg needs an aggregate"))
		}
		if g.pivot != nil {
			n := &syntax.Pivot{At: b.At, Input: in, Aggregates: results, Column: b.Expr(g.pivot.column), GroupBy: b.Exprs(g.keys), Grouped: true}
			if len(g.pivot.values) > 0 {
				n.Values = b.Exprs(g.pivot.values)
			}
			return n
		}
		keys := selected(b, g.keys) // Both lists share these nodes, so that a key such as Rand is drawn once.
		n := &syntax.Aggregate{At: b.At, Input: in, Sets: g.sets, Exprs: slices.Concat(keys, results)}
		for _, key := range slices.Concat(keys, b.Exprs(g.extra)) {
			n.GroupBy = append(n.GroupBy, unnamed(key))
		}
		return n
	})
}

func unnamed(e syntax.Expr) syntax.Expr {
	if named, ok := e.(*syntax.Named); ok {
		return named.Expr
	}
	return e
}

// Count gives the keys and each group's number of rows, as the column "count".
func (g GroupedData) Count() DataFrame { return g.Agg(call("count", 1).As("count")) }

// Sum gives the keys and the sum of each named column, or with none, of each numeric one.
func (g GroupedData) Sum(columns ...string) DataFrame { return g.each("sum", columns) }

// Avg is [GroupedData.Sum] for the mean.
func (g GroupedData) Avg(columns ...string) DataFrame { return g.each("avg", columns) }

// Mean is [GroupedData.Avg].
func (g GroupedData) Mean(columns ...string) DataFrame { return g.Avg(columns...) }

// Min is [GroupedData.Sum] for the least value.
func (g GroupedData) Min(columns ...string) DataFrame { return g.each("min", columns) }

// Max is [GroupedData.Sum] for the greatest value.
func (g GroupedData) Max(columns ...string) DataFrame { return g.each("max", columns) }

func (g GroupedData) each(function string, names []string) DataFrame {
	var aggregates []Column
	for _, name := range names {
		aggregates = append(aggregates, call(function, col(name)))
	}
	if aggregates != nil {
		return g.Agg(aggregates)
	}
	return g.df.derive(function, func(in input) DataFrame {
		var aggregates []Column
		for _, c := range in.columns {
			if c.Type.IsNumeric() {
				aggregates = append(aggregates, call(function, c.Column))
			}
		}
		if aggregates == nil {
			return in.fail(badArgument("%s has no numeric column to take the %s of", in.schema, function))
		}
		g := g
		g.df = in.DataFrame
		return g.Agg(aggregates)
	})
}

// Unpivot makes a row of each of the value columns, or if values is nil, of each
// column that is not among ids. The result has the ids, that column's name and its value.
// Ids and values are each a Column, a name, or a slice of either.
func (df DataFrame) Unpivot(ids, values any, nameColumn, valueColumn string) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		n := &syntax.Unpivot{At: b.At, Input: in, HasIDs: true, NameColumn: nameColumn, ValueColumns: []string{valueColumn}, IncludeNulls: true}
		if ids != nil {
			n.IDs = b.Exprs(dsl.References([]any{ids}))
		}
		if values == nil {
			return n
		}
		for _, value := range b.Exprs(dsl.References([]any{values})) {
			n.Groups = append(n.Groups, syntax.UnpivotGroup{Columns: []syntax.Expr{value}})
		}
		if n.Groups == nil {
			b.Fail(types.Errorf("UNPIVOT_REQUIRES_VALUE_COLUMNS", "Unpivot needs a value column, or nil for all"))
		}
		return n
	})
}

// Melt is [DataFrame.Unpivot].
func (df DataFrame) Melt(ids, values any, nameColumn, valueColumn string) DataFrame {
	return df.Unpivot(ids, values, nameColumn, valueColumn)
}

// Transpose swaps rows and columns. The values of the index column name the new
// columns, in order, after the column "key", which has the old names. A row whose
// index is NULL is left out, and a repeated index is an error. Even Schema takes a job.
func (df DataFrame) Transpose(index string) DataFrame {
	return df.derive("Transpose", func(in input) DataFrame {
		rest := slices.DeleteFunc(in.schema.Names(), func(name string) bool { return in.same(name, index) })
		cells := in.Filter(col(syntax.Quote(index)).IsNotNull()).Unpivot(syntax.Quote(index), nil, "name of the column", "value of the column")
		only := when(call("count", 1).Gt(1), call("raise_error", "Transpose needs each index to be in one row")).
			Otherwise(call("first", col("value of the column")))
		return cells.GroupBy("name of the column").Pivot(syntax.Quote(index)).Agg(only).
			OrderBy(call("array_position", lit(rest), col("name of the column"))).WithColumnRenamed("name of the column", "key")
	})
}
