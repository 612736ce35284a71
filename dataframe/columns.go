package dataframe

import (
	"regexp"
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Col returns a column of this very DataFrame, which tells the sides of a join apart.
func (df DataFrame) Col(name string) Column {
	return newColumn(func(b *dsl.Builder) syntax.Expr {
		parts, star := b.Name(name)
		if star && parts != nil {
			return &syntax.Star{Qualifier: parts}
		}
		return &syntax.Opaque{Payload: &analyzer.ColumnOf{Relation: b.Input(df.frame()), Name: parts}}
	})
}

// ColRegex stands for those of df's columns whose whole names match a pattern of package regexp, in any letter case.
func (df DataFrame) ColRegex(pattern string) Column {
	if len(pattern) > 1 && pattern[0] == '`' && pattern[len(pattern)-1] == '`' { // as Spark needs it
		pattern = pattern[1 : len(pattern)-1]
	}
	return newColumn(func(b *dsl.Builder) syntax.Expr {
		matcher, err := regexp.Compile("(?i)^(?:" + pattern + ")$")
		if err != nil {
			b.Fail(badArgument("ColRegex: %w", err))
		}
		return &syntax.Opaque{Payload: &analyzer.ColumnOf{Relation: b.Input(df.frame()), Only: matcher.MatchString}}
	})
}

// Select computes columns.
func (df DataFrame) Select(columns ...any) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Project{At: b.At, Input: in, Exprs: selected(b, dsl.References(columns))}
	})
}

// SelectExpr computes columns that SQL text describes, such as "price * 1.2 AS gross".
func (df DataFrame) SelectExpr(exprs ...string) DataFrame {
	columns := make([]dsl.Column, len(exprs))
	for i, text := range exprs {
		columns[i] = dsl.Parsed(text)
	}
	return df.Select(columns)
}

// WithColumn adds a column, or replaces the one of that name.
func (df DataFrame) WithColumn(name string, value Column) DataFrame {
	return df.WithColumns(value.As(name))
}

// WithColumns is WithColumn for several columns, each named with [Column.As].
func (df DataFrame) WithColumns(columns ...Column) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		n := &syntax.WithColumns{At: b.At, Input: in}
		for i, c := range columns {
			n.Exprs = append(n.Exprs, c.expr(b))
			if _, ok := n.Exprs[i].(*syntax.Named); !ok {
				b.Fail(badArgument("column %d of WithColumns needs a name; give it one with As", i+1))
			}
		}
		return n
	})
}

// WithColumnRenamed renames a column. As in Spark, it does nothing if there is none of that name.
func (df DataFrame) WithColumnRenamed(from, to string) DataFrame {
	return df.WithColumnsRenamed(from, to)
}

// WithColumnsRenamed is WithColumnRenamed for pairs of an old name and a new one, in turn.
func (df DataFrame) WithColumnsRenamed(fromTo ...string) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		n := &syntax.RenameColumns{At: b.At, Input: in}
		for pair := range slices.Chunk(fromTo, 2) {
			if len(pair) < 2 {
				b.Fail(badArgument("WithColumnsRenamed has no new name for %s", syntax.Quote(pair[0])))
				break
			}
			n.From, n.To = append(n.From, pair[0]), append(n.To, pair[1])
		}
		return n
	})
}

// ToDF gives every column a new name.
func (df DataFrame) ToDF(names ...string) DataFrame {
	names = slices.Clone(names)
	return df.derive("ToDF", func(in input) DataFrame {
		if len(names) != len(in.columns) {
			return in.fail(types.Errorf("ASSIGNMENT_ARITY_MISMATCH",
				"ToDF got %d names for the columns %s", len(names), in.schema))
		}
		renamed := make([]Column, len(names))
		for i, c := range in.columns {
			renamed[i] = c.As(names[i])
		}
		return in.Select(renamed)
	})
}

// Drop removes columns. As in Spark, a name is taken whole, and one that is not there is ignored.
func (df DataFrame) Drop(columns ...any) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		n := &syntax.DropColumns{At: b.At, Input: in}
		for _, column := range dsl.Spread(columns) {
			switch column := column.(type) {
			case string:
				n.Names = append(n.Names, column)
			case Column:
				n.Columns = append(n.Columns, column.expr(b))
			default:
				b.Fail(badArgument("Drop takes names and Columns, but got a %T", column))
			}
		}
		return n
	})
}

// To picks, orders and casts columns by name to fit a schema: a [types.Schema],
// or text such as "id BIGINT, name STRING". A nullable column that df lacks is
// NULL. The fields of a struct must have the schema's names and order already.
func (df DataFrame) To(schema any) DataFrame {
	var want types.Schema
	df = df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		want = b.Schema(schema)
		return in
	})
	return df.derive("To", func(in input) DataFrame {
		columns := make([]Column, len(want))
		for i, f := range want {
			at := slices.IndexFunc(in.columns, func(c field) bool { return in.same(c.Name, f.Name) })
			columns[i] = col(syntax.Quote(f.Name))
			switch {
			case at < 0 && f.Nullable:
				columns[i] = lit(nil)
			case at < 0: // The name is reported as unknown.
			case in.columns[at].Nullable && !f.Nullable:
				return in.fail(types.Errorf("NULLABLE_COLUMN_OR_FIELD",
					"the column %s may be NULL, which the schema forbids", syntax.Quote(f.Name)))
			case !in.sameNames(in.columns[at].Type, f.Type):
				return in.fail(unsupported("changing the fields of " + syntax.Quote(f.Name) + " with To"))
			}
			columns[i] = columns[i].Cast(f.Type).As(f.Name)
		}
		return in.Select(columns)
	})
}

// sameNames reports whether a cast, which goes by position, would match fields of the same names.
func (in input) sameNames(from, to types.DataType) bool {
	return !from.IsNested() || !to.IsNested() || slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool {
		return in.same(a.Name, b.Name) && in.sameNames(a.Type, b.Type)
	})
}

// ToJSON makes each row a JSON object, in the column "value".
func (df DataFrame) ToJSON() DataFrame {
	return df.Select(call("to_json", call("struct", col("*"))).As("value"))
}
