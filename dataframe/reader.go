package dataframe

import (
	"maps"
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Reader makes DataFrames of files. Get one from a Session's Read. It is an
// immutable value: each setting returns a new Reader. No file is opened until the
// DataFrame's Schema or an action needs it.
type Reader dsl.Reader

func (r Reader) with(change func(*dsl.Builder, *syntax.Read)) Reader {
	return Reader(dsl.Reader(r).With(change))
}

// Format names the format that Load reads. The default is the setting spark.sql.sources.default, parquet.
func (r Reader) Format(name string) Reader {
	return r.with(func(_ *dsl.Builder, read *syntax.Read) { read.Format = name })
}

// Option sets one of the format's options. The value is text, a number or a boolean.
func (r Reader) Option(key string, value any) Reader {
	return r.with(func(b *dsl.Builder, read *syntax.Read) { read.Options = b.SetOption(read.Options, key, value) })
}

// Options sets several options.
func (r Reader) Options(options map[string]string) Reader {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		r = r.Option(key, options[key])
	}
	return r
}

// Schema gives the columns, so that none are inferred: a types.Schema, or text such as "id BIGINT, name STRING".
func (r Reader) Schema(schema any) Reader {
	return r.with(func(b *dsl.Builder, read *syntax.Read) { read.Schema = b.Schema(schema) })
}

// Load reads files, folders or globs in the Reader's format.
func (r Reader) Load(paths ...string) DataFrame { return DataFrame(dsl.Reader(r).Load(paths)) }

// Parquet reads Parquet files.
func (r Reader) Parquet(paths ...string) DataFrame { return r.Format("parquet").Load(paths...) }

// Text reads a row for each line, in the column "value", followed by any partition columns.
func (r Reader) Text(paths ...string) DataFrame { return r.Format("text").Load(paths...) }

// TextFile is Text with the column "value" alone.
func (r Reader) TextFile(paths ...string) DataFrame { return r.Text(paths...).Select("value") }

// CSV reads CSV files with Spark's defaults: no header, and every column a string. [Reader.File] finds these out itself.
func (r Reader) CSV(paths ...string) DataFrame { return r.Format("csv").Load(paths...) }

// JSON reads files that have a JSON object on each line.
func (r Reader) JSON(paths ...string) DataFrame { return r.Format("json").Load(paths...) }

// Arrow reads Arrow IPC files.
func (r Reader) Arrow(paths ...string) DataFrame { return r.Format("arrow").Load(paths...) }

// File reads files as people save them, finding their format, separator, header and types.
func (r Reader) File(paths ...string) DataFrame { return r.Format("auto").Load(paths...) }

// JDBC reads a table of a MySQL or PostgreSQL server, at a URL such as jdbc:mysql://host/database.
func (r Reader) JDBC(url, table string) DataFrame {
	return r.Format("jdbc").Option("url", url).Option("dbtable", table).Load()
}

// Table reads a table or view. Options are as in SQL's WITH (...): a Delta table takes versionAsOf, for one.
func (r Reader) Table(name string) DataFrame { return DataFrame(dsl.Reader(r).Table(name)) }
