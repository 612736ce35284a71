package session_test

import (
	"database/sql"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

func start(t *testing.T) *session.Session {
	spark, err := session.Builder().Master("local[2]").Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	return spark
}

// outcome prints a value, or else the error.
func outcome[T any](value T, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(value)
}

func TestGetOrCreateSharesOneSession(t *testing.T) {
	builder := session.Builder().Master("local[2]")
	first, err := builder.GetOrCreate()
	require.NoError(t, err)
	second, err := builder.Config("spark.sql.shuffle.partitions", "8").GetOrCreate()
	require.NoError(t, err)
	assert.Same(t, first, second)
	partitions, _ := first.Conf().Get("spark.sql.shuffle.partitions")
	assert.Equal(t, "8", partitions)
	assert.Contains(t, outcome(builder.Master("local[3]").GetOrCreate()), "CANNOT_MODIFY_STATIC_CONFIG")
	assert.Contains(t, outcome(builder.Config("gosql.nothing", "1").Create()), "gosql.nothing")

	df := first.Range(1)
	assert.Same(t, first, session.Of(df))
	require.NoError(t, first.Stop())
	assert.Contains(t, outcome(df.Count(t.Context())), "SESSION_CLOSED")
	third, err := builder.GetOrCreate()
	require.NoError(t, err)
	assert.NotSame(t, first, third)
	assert.NoError(t, third.Stop())
}

func TestArguments(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	df, _ := spark.SQL(ctx, "SELECT typeof(?), typeof(?), typeof(?), ?, ?", 1, 1<<40, types.NewDecimal(150, 2), nil, f.Lit(1).Add(1))
	assert.Equal(t, "[[int,bigint,decimal(3,2),null,2]]", outcome(df.Collect(ctx)))
	df, _ = spark.SQL(ctx, "SELECT :m['a'], :s", sql.Named("m", map[string]int{"a": 4}), sql.Named("s", "it's"))
	assert.Equal(t, "[[4,it's]]", outcome(df.Collect(ctx)))
	assert.Contains(t, outcome(spark.SQL(ctx, "SELECT ?", func() {})), "ENCODER_NOT_FOUND")
}

func TestCreateDataFrameCopies(t *testing.T) {
	numbers := []int{1, 2}
	df := start(t).CreateDataFrame(numbers)
	numbers[0] = 9
	assert.Equal(t, "[1 2]", outcome(dataframe.Collect[int](t.Context(), df)))
	empty := session.Of(df).CreateDataFrame([]struct{ A *string }(nil))
	assert.Equal(t, "struct<A:string>", outcome(empty.Schema(t.Context())))
	assert.Equal(t, "0", outcome(empty.Count(t.Context())))
}

func TestIterators(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	stopped := make(chan bool, 1)
	endless := session.FromSeq(spark, func(yield func(int) bool) {
		for n := 0; yield(n); n++ {
		}
		stopped <- true
	})
	assert.Equal(t, "[4000 4001]", outcome(dataframe.Collect[int](ctx, endless.Filter("value >= 4000").Limit(2))))
	assert.True(t, <-stopped)

	letters := session.FromSeq(spark, slices.Values([]string{"a", "b"}))
	assert.Equal(t, "4", outcome(letters.CrossJoin(letters).Count(ctx)))
	assert.Equal(t, "5000", outcome(session.FromSeq2(spark, dataframe.Rows[int](ctx, start(t).Range(5000))).Count(ctx)))
	_, err := session.FromSeq2(spark, func(yield func(int, error) bool) { _ = yield(1, nil) && yield(0, io.ErrUnexpectedEOF) }).Count(ctx)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestTableFunctionSeesTheLeftSide(t *testing.T) {
	spark := start(t)
	df := spark.Range(1, 3).LateralJoin(spark.TableFunction("explode", f.Sequence(1, "id")), nil).OrderBy("id", "col")
	assert.Equal(t, "[[1,1] [2,1] [2,2]]", outcome(df.Collect(t.Context())))
}

func TestCatalog(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	c, df := spark.Catalog(), spark.Range(2)
	_, err := spark.SQL(ctx, "CREATE DATABASE sales")
	require.NoError(t, err)
	require.NoError(t, df.Write().SaveAsTable(ctx, "sales.orders"))
	require.NoError(t, df.CreateTempView(ctx, "`My View`"))
	require.NoError(t, df.CreateGlobalTempView(ctx, "g"))

	assert.Equal(t, "[default sales]", outcome(c.ListDatabases(ctx)))
	tables, err := c.ListTables(ctx, "sales")
	require.NoError(t, err)
	assert.Equal(t, []session.Table{{Name: "orders", Database: "sales"}, {Name: "my view", Temporary: true}}, tables)
	assert.Equal(t, "struct<id:bigint>", outcome(c.ListColumns(ctx, "global_temp.g")))
	assert.Contains(t, outcome(c.ListFunctions(ctx, "")), " upper ")
	assert.Contains(t, outcome(c.ListTables(ctx, "nothing")), "SCHEMA_NOT_FOUND")
	for name, want := range map[string]string{"orders": "false", "sales.orders": "true", "nothing.orders": "false", "`my view`": "true"} {
		assert.Equal(t, want, outcome(c.TableExists(ctx, name)), name)
	}
	assert.Contains(t, outcome(c.TableExists(ctx, "t; DROP TABLE sales.orders")), "PARSE_SYNTAX_ERROR")
	assert.Equal(t, "true false", outcome(c.DatabaseExists(ctx, "sales"))+" "+outcome(c.DatabaseExists(ctx, "nothing")))
	assert.Equal(t, "true false", outcome(c.FunctionExists(ctx, "upper"))+" "+outcome(c.FunctionExists(ctx, "nothing")))

	require.NoError(t, c.SetCurrentDatabase(ctx, "sales"))
	assert.Equal(t, "sales", outcome(c.CurrentDatabase(ctx)))
	assert.Equal(t, "false", outcome(c.DropTempView(ctx, "orders")))
	assert.Equal(t, "true false", outcome(c.DropTempView(ctx, "`MY VIEW`"))+" "+outcome(c.TableExists(ctx, "`my view`")))
	assert.Equal(t, "true", outcome(spark.NewSession().Catalog().DropGlobalTempView(ctx, "g")))
}

func TestCacheTable(t *testing.T) {
	ctx, spark, reads := t.Context(), start(t), 0
	require.NoError(t, session.FromSeq(spark, func(yield func(int) bool) { reads++; yield(reads) }).CreateTempView(ctx, "v"))
	c, read := spark.Catalog(), func() string { return outcome(dataframe.First[int](ctx, spark.Table("v"))) }
	require.NoError(t, c.CacheTable(ctx, "v"))
	assert.Equal(t, "1 1", read()+" "+read())
	require.NoError(t, c.RefreshTable(ctx, "v"))
	assert.Equal(t, "2 2", read()+" "+read())
	require.NoError(t, c.UncacheTable(ctx, "v"))
	assert.Equal(t, "3 4", read()+" "+read())
}
