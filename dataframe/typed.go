package dataframe

import (
	"cmp"
	"reflect"
	"time"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/engine/incremental"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Map replaces each row by what fn returns for it. T is as for [Collect], and
// columns that it does not take are not read. A struct U gives a column for each
// field, and any other U the column "value". Many goroutines call fn at once.
func Map[T, U any](df DataFrame, fn func(T) U) DataFrame {
	return MapErr(df, func(row T) (U, error) { return fn(row), nil })
}

// MapErr is [Map] for a function whose error ends the query.
func MapErr[T, U any](df DataFrame, fn func(T) (U, error)) DataFrame {
	df = df.Select(onRow("Map", fn).As("value"))
	if gotype.IsRecord(reflect.TypeFor[U]()) {
		return df.Select("value.*")
	}
	return df
}

// FlatMap is [Map] for a function that returns any number of rows.
func FlatMap[T, U any](df DataFrame, fn func(T) []U) DataFrame {
	return FlatMapErr(df, func(row T) ([]U, error) { return fn(row), nil })
}

// FlatMapErr is [FlatMap] for a function whose error ends the query.
func FlatMapErr[T, U any](df DataFrame, fn func(T) ([]U, error)) DataFrame {
	if reflect.TypeFor[U]().Kind() == reflect.Uint8 {
		return df.fail(types.Errorf("ENCODER_NOT_FOUND", "a []byte is one binary value, not rows"))
	}
	if gotype.IsRecord(reflect.TypeFor[U]()) {
		return df.Select(onRow("FlatMap", fn).call("inline"))
	}
	return df.Select(onRow("FlatMap", fn).call("explode").As("value"))
}

// Filter keeps the rows for which fn is true, with all their columns. T is as for [Map].
func Filter[T any](df DataFrame, fn func(T) bool) DataFrame {
	return FilterErr(df, func(row T) (bool, error) { return fn(row), nil })
}

// FilterErr is [Filter] for a function whose error ends the query.
func FilterErr[T any](df DataFrame, fn func(T) (bool, error)) DataFrame {
	return df.Filter(onRow("Filter", fn))
}

// FlatMapGroups replaces the rows of each group, which come in no set order, by
// those that fn returns. T and U are as for [Map]. A group must fit in memory.
// On a stream, a group has the rows of one batch.
func FlatMapGroups[T, U any](g GroupedData, fn func(rows []T) ([]U, error)) DataFrame {
	if g.sets != nil || g.pivot != nil {
		return g.df.fail(unsupported("FlatMapGroups after anything but GroupBy"))
	}
	const name = "rows of the group"
	groups := g.df.derive("FlatMapGroups", func(in input) DataFrame {
		var needed []Column
		for _, i := range gotype.Needed[T](in.schema) {
			needed = append(needed, in.columns[i].Column)
		}
		if gotype.IsRecord(reflect.TypeFor[T]()) {
			needed = []Column{call("struct", needed)}
		} else if len(needed) != 1 {
			return in.fail(types.Errorf("UNSUPPORTED_DESERIALIZER.FIELD_NUMBER_MISMATCH",
				"a %s holds one column, but the rows are %s", reflect.TypeFor[T](), in.schema))
		}
		g := g
		g.df = in.DataFrame
		// The struct around each row keeps collect_list from dropping a NULL.
		return g.Agg(call("collect_list", call("struct", needed[0].As("row"))).GetField("row").As(name)).Select(name)
	})
	return FlatMapErr(groups.over(incremental.EachBatch{}).Filter(call("size", col(name)).Gt(0)), fn)
}

func onRow[T, R any](name string, fn func(T) (R, error)) Column {
	return newColumn(func(*dsl.Builder) syntax.Expr {
		return &syntax.Opaque{Payload: rowFunc[T, R]{name, fn}, Args: []syntax.Expr{&syntax.Star{}}}
	})
}

// rowFunc is the payload of a Go function that is given all the columns.
type rowFunc[T, R any] struct {
	name string
	fn   func(T) (R, error)
}

func (f rowFunc[T, R]) String() string { return f.name }

func (f rowFunc[T, R]) Bind(c *builtin.Call) (expr.Expr, error) {
	schema := make(types.Schema, len(c.Args))
	for i, arg := range c.Args {
		schema[i] = types.Field{Name: c.Names[i], Type: arg.Type(), Nullable: arg.Nullable()}
	}
	reader, args, readErr := rowReader[T](schema, c.Args, c.Settings)
	writer, writeErr := gotype.NewWriter[R]()
	if err := cmp.Or(readErr, writeErr); err != nil {
		return nil, err
	}
	c.Args = args
	call := c.Apply(writer.Field.Type, expr.Function{Volatile: true, New: func(env *expr.Env) expr.Kernel {
		var row T
		var result R
		return func(out *vector.Vector, args []*vector.Vector) (err error) {
			defer dsl.Recover(f.name, &err)
			rows := gotype.AsStruct(&vector.Batch{Cols: args, Len: out.Len})
			for i := 0; i < out.Len && err == nil; i++ {
				if err := cmp.Or(env.Task.Checkpoint(), reader.Read(rows, i, &row)); err != nil {
					return err
				}
				if result, err = f.fn(row); err != nil {
					return dsl.Failed(f.name, err)
				}
				err = writer.Write(out, i, &result)
			}
			return err
		}
	}})
	call.Null = writer.Field.Nullable
	return call, nil
}

// rowReader returns a reader of T, and those of the columns that it reads.
func rowReader[T any](
	schema types.Schema, columns []expr.Expr, settings conf.Settings,
) (gotype.Reader[T], []expr.Expr, error) {
	var fields types.Schema
	var needed []expr.Expr
	for _, i := range gotype.Needed[T](schema) {
		fields, needed = append(fields, schema[i]), append(needed, columns[i])
	}
	reader, err := gotype.NewRowReader[T](fields, zoneOf(settings))
	return reader, needed, err
}

func zoneOf(settings conf.Settings) *time.Location { return conf.TimeZone.Get(settings).Location() }
