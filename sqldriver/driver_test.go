package sqldriver_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/sqldriver"
	"github.com/gosql-engine/gosql/types"
)

func Example() {
	db, err := sql.Open("gosql", "spark.master=local[2]")
	if err != nil {
		log.Fatal(err)
	}
	var total int64
	err = db.QueryRowContext(context.Background(), "SELECT sum(id) FROM range(?)", 101).Scan(&total)
	fmt.Println(total, errors.Join(err, db.Close()))
	// Output: 5050 <nil>
}

func open(t *testing.T) *sql.DB {
	db, err := sql.Open("gosql", "spark.master=local[2]&spark.sql.session.timeZone=UTC")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func TestArgumentsAndValues(t *testing.T) {
	ctx, db := t.Context(), open(t)
	_, err := db.ExecContext(ctx, "CREATE TABLE t (n TINYINT, s STRING, price DECIMAL(30,2), seen TIMESTAMP, day DATE, xs ARRAY<BIGINT>)")
	require.NoError(t, err)
	price, err := types.ParseDecimal("1234567890123456789012345.67")
	require.NoError(t, err)
	seen := time.Date(2024, 3, 9, 17, 5, 0, 1000, time.UTC)
	insert, err := db.PrepareContext(ctx, "INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)")
	require.NoError(t, err)
	_, err = insert.ExecContext(ctx, 7, sql.NullString{}, price, seen, types.DateOf(seen), []int{1, 2})
	require.NoError(t, errors.Join(err, insert.Close()))

	rows, err := db.QueryContext(ctx, "SELECT *, :text AS text FROM t WHERE n = :n", sql.Named("n", 7), sql.Named("text", "'; --"))
	require.NoError(t, err)
	var got struct {
		n         int
		s         *string
		price     types.Decimal
		seen, day time.Time
		xs        []any
		text      string
	}
	require.True(t, rows.Next())
	require.NoError(t, rows.Scan(&got.n, &got.s, &got.price, &got.seen, &got.day, &got.xs, &got.text))
	assert.Equal(t, "{7 <nil> 1234567890123456789012345.67 2024-03-09 17:05:00.000001 +0000 UTC 2024-03-09 00:00:00 +0000 UTC [1 2] '; --}",
		fmt.Sprint("{", got.n, " ", got.s, " ", got.price, " ", got.seen.UTC(), " ", got.day, " ", got.xs, " ", got.text, "}"))

	columns, err := rows.ColumnTypes()
	require.NoError(t, err)
	var described []string
	for _, c := range columns {
		described = append(described, c.DatabaseTypeName()+" "+c.ScanType().String())
	}
	assert.Equal(t, []string{
		"TINYINT sql.Null[int64]", "STRING sql.Null[string]", "DECIMAL sql.Null[string]", "TIMESTAMP sql.Null[time.Time]",
		"DATE sql.Null[time.Time]", "ARRAY interface {}", "STRING string",
	}, described)
	precision, scale, _ := columns[2].DecimalSize()
	assert.Equal(t, [2]int64{30, 2}, [2]int64{precision, scale})
	assert.False(t, rows.Next())
	assert.NoError(t, rows.Err())
}

func TestRowsStreamAndCancel(t *testing.T) {
	db := open(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows, err := db.QueryContext(ctx, "SELECT id FROM range(1000000000000000)")
	require.NoError(t, err)
	for want, id := 0, 0; want < 5000; want++ {
		require.True(t, rows.Next())
		require.NoError(t, rows.Scan(&id))
		require.Equal(t, want, id)
	}
	require.NoError(t, rows.Close())

	time.AfterFunc(10*time.Millisecond, cancel)
	err = db.QueryRowContext(ctx, "SELECT max(hash(id)) FROM range(1000000000000000)").Scan(new(int))
	require.ErrorIs(t, err, context.Canceled)
	assert.NoError(t, db.PingContext(t.Context()))
}

func TestErrorsKeepTheirClass(t *testing.T) {
	db := open(t)
	_, err := db.ExecContext(t.Context(), "SELECT 1 div (id - 9999) FROM range(10000)")
	failure, ok := errors.AsType[*types.Error](err)
	require.True(t, ok)
	assert.Equal(t, "DIVIDE_BY_ZERO", failure.Class)
	_, err = db.BeginTx(t.Context(), nil)
	require.ErrorIs(t, err, errors.ErrUnsupported)
	for _, name := range []string{"data.db", "gosql.nothing=1", "spark.master=yarn", "a=%"} {
		_, err = sql.Open("gosql", name)
		assert.Error(t, err, name)
	}
}

func TestConnectionsShareViewsButNotSettings(t *testing.T) {
	ctx := t.Context()
	spark, err := session.Builder().Master("local").Create()
	require.NoError(t, err)
	db := sqldriver.OpenDB(spark)
	first, err := db.Conn(ctx)
	require.NoError(t, err)
	second, err := db.Conn(ctx)
	require.NoError(t, err)
	require.NoError(t, spark.CreateDataFrame([]string{"a"}).CreateTempView(ctx, "letters"))
	require.NoError(t, spark.Register("shout", udf.Func1(strings.ToUpper)))
	for _, text := range []string{"SET spark.sql.ansi.enabled=false", "CREATE DATABASE other", "USE other", "CREATE TEMP VIEW loud AS SELECT shout(value) AS s FROM letters"} {
		_, err := first.ExecContext(ctx, text)
		require.NoError(t, err)
	}
	var s string
	require.NoError(t, first.QueryRowContext(ctx, "SELECT concat_ws(' ', current_database(), 1 / 0, s) FROM loud").Scan(&s))
	assert.Equal(t, "other A", s)
	require.NoError(t, second.QueryRowContext(ctx, "SELECT concat_ws(' ', current_database(), s) FROM loud").Scan(&s))
	assert.Equal(t, "default A", s)
	require.ErrorContains(t, second.QueryRowContext(ctx, "SELECT 1 / 0").Scan(&s), "DIVIDE_BY_ZERO")

	require.NoError(t, errors.Join(first.Close(), second.Close(), db.Close()))
	_, err = spark.Table("loud").Count(ctx)
	assert.NoError(t, errors.Join(err, spark.Stop()), "the Session outlives the database")
}

func TestAPreparedStatementReadsTheClockAtEachUse(t *testing.T) {
	statement, err := open(t).PrepareContext(t.Context(), "SELECT current_timestamp()")
	require.NoError(t, err)
	defer func() { assert.NoError(t, statement.Close()) }()
	for range 2 {
		time.Sleep(time.Millisecond)
		before := time.Now().Truncate(time.Microsecond)
		var got time.Time
		require.NoError(t, statement.QueryRowContext(t.Context()).Scan(&got))
		assert.WithinRange(t, got, before, time.Now())
	}
}

func TestRowsAffected(t *testing.T) {
	db := open(t)
	for _, c := range []struct {
		text string
		args []any
		want int64
	}{
		{"CREATE TABLE t AS SELECT id, 0 AS n FROM range(0, 5000, 1, 3)", nil, 5000},
		{"CREATE TABLE IF NOT EXISTS t AS SELECT 1 AS id", nil, 0},
		{"CREATE TABLE u (id BIGINT) USING parquet LOCATION '" + t.TempDir() + "'", nil, 0},
		{"INSERT INTO u SELECT id FROM t WHERE id % 10 = ?", []any{3}, 500},
		{"INSERT OVERWRITE u VALUES (1), (2)", nil, 2},
		{"FROM range(3) INSERT INTO u SELECT id + 5000 INSERT INTO t SELECT -1, 0 WHERE id = 0", nil, 4},
		{"EXECUTE IMMEDIATE 'INSERT INTO u VALUES (?)' USING 3", nil, 1},
		{"UPDATE t SET n = :n WHERE id < :id", []any{sql.Named("n", 7), sql.Named("id", 10)}, 11},
		{"DELETE FROM t WHERE id >= ?", []any{100}, 4900},
		{"DELETE FROM t WHERE id >= ?", []any{100}, 0},
		{"MERGE INTO t USING u ON t.id = u.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (u.id)", nil, 6},
		{"EXECUTE IMMEDIATE 'DELETE FROM t WHERE n = 7'", nil, 8},
		{"SELECT 9L AS num_affected_rows", nil, 0},
	} {
		result, err := db.ExecContext(t.Context(), c.text, c.args...)
		require.NoError(t, err, c.text)
		got, err := result.RowsAffected()
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, got, c.text)
	}
}
