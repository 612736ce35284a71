package dataframe

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// SaveMode says what a write does when its folder or table exists.
type SaveMode string

// The save modes.
const (
	ErrorIfExists SaveMode = "errorifexists" // the default
	Append        SaveMode = "append"
	Overwrite     SaveMode = "overwrite"
	Ignore        SaveMode = "ignore" // write nothing
)

var saveModes = map[SaveMode]table.SaveMode{
	ErrorIfExists: table.ErrorIfExists, "error": table.ErrorIfExists, "default": table.ErrorIfExists,
	Append: table.Append, Overwrite: table.Overwrite, Ignore: table.Ignore,
}

// Writer saves a DataFrame's rows. It is an immutable value: each setting returns
// a new Writer. A write to files or a table is all or nothing.
type Writer struct {
	df    DataFrame
	mode  table.SaveMode
	table syntax.CreateTable // the format, options and layout
}

// Write returns a writer of df's rows.
func (df DataFrame) Write() Writer { return Writer{df: df} }

// Format names the format that Save and SaveAsTable write. The default is the setting spark.sql.sources.default, parquet.
func (w Writer) Format(name string) Writer {
	w.table.Format = name
	return w
}

// Mode says what happens if the folder or table exists.
func (w Writer) Mode(mode SaveMode) Writer {
	var ok bool
	if w.mode, ok = saveModes[SaveMode(strings.ToLower(string(mode)))]; !ok {
		w.df = w.df.fail(badArgument("the save modes are errorifexists, append, overwrite and ignore, not %q", mode))
	}
	return w
}

// Option sets one of the format's options. The value is text, a number or a boolean.
func (w Writer) Option(key string, value any) Writer {
	var b dsl.Builder
	w.table.Options = b.SetOption(w.table.Options, key, value)
	w.df = w.df.fail(b.Err)
	return w
}

// Options sets several options.
func (w Writer) Options(options map[string]string) Writer {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		w = w.Option(key, options[key])
	}
	return w
}

// PartitionBy puts the rows into a folder named column=value for each value of the columns.
func (w Writer) PartitionBy(columns ...string) Writer {
	w.table.PartitionBy = slices.Concat(columns)
	return w
}

// BucketBy records n buckets by the columns in the definition that SaveAsTable makes, as SQL's CLUSTERED BY does.
func (w Writer) BucketBy(n int, column string, more ...string) Writer {
	if n < 1 {
		w.df = w.df.fail(badArgument("cannot make %d buckets", n))
	}
	w.table.Buckets = &syntax.Buckets{Count: n, Columns: append([]string{column}, more...)}
	return w
}

// SortBy follows BucketBy, and records the order within each bucket.
func (w Writer) SortBy(column string, more ...string) Writer {
	if b := w.table.Buckets; b != nil {
		w.table.Buckets = &syntax.Buckets{Count: b.Count, Columns: b.Columns, SortBy: append([]string{column}, more...)}
	} else {
		w.df = w.df.fail(badArgument("SortBy follows BucketBy"))
	}
	return w
}

// ClusterBy records clustering columns in the definition that SaveAsTable makes, as SQL's CLUSTER BY does.
func (w Writer) ClusterBy(columns ...string) Writer {
	w.table.ClusterBy = slices.Concat(columns)
	return w
}

// Save writes files into a folder. For a format that has no files, the path is empty.
func (w Writer) Save(ctx context.Context, path string) error {
	w.df = w.df.fail(engine.CheckFileLayout(w.table))
	target := engine.TargetOf(w.table, w.mode)
	target.Path = path
	return dsl.Caller().Locate(w.df.frame().Save(ctx, target))
}

// Parquet saves Parquet files.
func (w Writer) Parquet(ctx context.Context, path string) error {
	return w.Format("parquet").Save(ctx, path)
}

// CSV saves CSV files.
func (w Writer) CSV(ctx context.Context, path string) error { return w.Format("csv").Save(ctx, path) }

// JSON saves files that have a JSON object on each line.
func (w Writer) JSON(ctx context.Context, path string) error { return w.Format("json").Save(ctx, path) }

// Text saves a single string column as lines.
func (w Writer) Text(ctx context.Context, path string) error { return w.Format("text").Save(ctx, path) }

// Arrow saves Arrow IPC files.
func (w Writer) Arrow(ctx context.Context, path string) error {
	return w.Format("arrow").Save(ctx, path)
}

// JDBC saves to a table of a MySQL or PostgreSQL server, at a URL such as jdbc:mysql://host/database.
// With the mode Append and the option upsert, a row replaces the one that has its primary key.
func (w Writer) JDBC(ctx context.Context, url, table string) error {
	return w.Format("jdbc").Option("url", url).Option("dbtable", table).Save(ctx, "")
}

// InsertInto adds the rows to a table that exists, or with the mode Overwrite replaces its rows. Columns match by position.
func (w Writer) InsertInto(ctx context.Context, tableName string) error {
	if w.table.PartitionBy != nil || w.table.Buckets != nil || w.table.ClusterBy != nil {
		w.df = w.df.fail(badArgument("InsertInto takes no PartitionBy, BucketBy or ClusterBy: the table has its own layout"))
	}
	name, err := w.df.objectName(tableName)
	if err != nil {
		return err
	}
	frame := w.df.frame()
	_, err = frame.Store(ctx, &syntax.Insert{
		At: name.At, Table: name, Options: w.table.Options, Overwrite: w.mode == table.Overwrite, Query: frame.Relation(),
	})
	return err
}

// SaveAsTable makes a table of the rows, in the folder that the option "path"
// names, if any. With the mode Append, columns match those of an existing table by name.
// With Overwrite the table gets df's columns, and stays as it was if df fails.
func (w Writer) SaveAsTable(ctx context.Context, table string) error {
	name, err := w.df.objectName(table)
	if err != nil {
		return err
	}
	w.table.At, w.table.Name = name.At, name
	return name.Position.Locate(w.df.frame().SaveAsTable(ctx, w.table, w.mode))
}
