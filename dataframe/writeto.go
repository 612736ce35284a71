package dataframe

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// TableWriter saves a DataFrame's rows to a table, as Spark's DataFrameWriterV2 does. It is an immutable value:
// each setting returns a new TableWriter. Columns match by name, and a write is all or nothing.
type TableWriter struct{ w Writer }

// WriteTo returns a writer of df's rows to a table, such as "sales.orders" or "delta.`/data/orders`".
func (df DataFrame) WriteTo(table string) TableWriter {
	name, err := df.objectName(table)
	return TableWriter{Writer{df: df.fail(err), table: syntax.CreateTable{Name: name}}}
}

// Using names the format of a new table. The default is the setting spark.sql.sources.default, parquet.
func (t TableWriter) Using(format string) TableWriter { return TableWriter{t.w.Format(format)} }

// Option sets an option of the write, such as mergeSchema. The value is text, a number or a boolean.
// The option "path" says where a new table lies.
func (t TableWriter) Option(key string, value any) TableWriter {
	return TableWriter{t.w.Option(key, value)}
}

// Options sets several options.
func (t TableWriter) Options(options map[string]string) TableWriter {
	return TableWriter{t.w.Options(options)}
}

// TableProperty gives a new table a property, as TBLPROPERTIES does.
func (t TableWriter) TableProperty(key, value string) TableWriter {
	others := slices.DeleteFunc(slices.Clone(t.w.table.Properties), func(o syntax.Option) bool { return o.Key == key })
	t.w.table.Properties = slices.Concat(others, []syntax.Option{{Key: key, Value: value}})
	return t
}

// PartitionedBy names the columns by which a new table is partitioned.
func (t TableWriter) PartitionedBy(columns ...string) TableWriter {
	return TableWriter{t.w.PartitionBy(columns...)}
}

// Create makes the table, which must not exist.
func (t TableWriter) Create(ctx context.Context) error { return t.define(ctx, false, false) }

// Replace gives a table that exists df's columns and rows, and this writer's layout and properties.
func (t TableWriter) Replace(ctx context.Context) error { return t.define(ctx, true, true) }

// CreateOrReplace is Replace if the table exists, and otherwise Create.
func (t TableWriter) CreateOrReplace(ctx context.Context) error { return t.define(ctx, true, false) }

func (t TableWriter) define(ctx context.Context, replace, mustExist bool) error {
	create := t.w.table
	create.At, create.Query = syntax.At{Position: dsl.Caller()}, t.w.df.frame().Relation()
	create.Replace, create.MustExist = replace, mustExist
	_, err := t.w.df.frame().Store(ctx, &create)
	return err
}

// Append adds the rows to a table that exists.
func (t TableWriter) Append(ctx context.Context) error { return t.insert(ctx, syntax.Insert{}) }

// Overwrite puts df's rows in the place of those that meet a condition, a Column or SQL text about the table's
// columns. It is INSERT INTO ... REPLACE WHERE.
func (t TableWriter) Overwrite(ctx context.Context, condition any) error {
	var insert syntax.Insert
	t.w.df = t.w.df.using(func(b *dsl.Builder) { insert.ReplaceWhere = changeCondition(b, condition) })
	return t.insert(ctx, insert)
}

// OverwritePartitions replaces the partitions that df has rows for, and leaves the others.
// It replaces the whole of a table that is not partitioned.
func (t TableWriter) OverwritePartitions(ctx context.Context) error {
	return t.Option("partitionOverwriteMode", "dynamic").insert(ctx, syntax.Insert{Overwrite: true})
}

func (t TableWriter) insert(ctx context.Context, insert syntax.Insert) error {
	df, table := t.w.df, t.w.table
	if table.Format != "" || table.Properties != nil || table.PartitionBy != nil {
		df = df.fail(badArgument("Using, TableProperty and PartitionedBy are for Create and Replace: the table has its own layout"))
	}
	insert.At, insert.Query = syntax.At{Position: dsl.Caller()}, df.frame().Relation()
	insert.Table, insert.Options, insert.ByName = table.Name, table.Options, true
	_, err := df.frame().Store(ctx, &insert)
	return err
}
