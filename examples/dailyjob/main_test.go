package main

import (
	"database/sql"
	"os"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
)

func TestTotals(t *testing.T) {
	spark, err := session.Builder().Master("local[2]").Create()
	require.NoError(t, err)
	defer func() { require.NoError(t, spark.Stop()) }()
	bad := rdd.LongAccumulator(spark, "bad lines")
	got, err := totals(rdd.TextFile(spark, "testdata/raw.txt"), bad).Collect(t.Context())
	require.NoError(t, err)
	require.ElementsMatch(t, []total{{Key: key{"2024-05-01", "/shop"}, Value: 2}, {Key: key{"2024-05-02", "/shop"}, Value: 1}}, got)
	require.EqualValues(t, 2, bad.Value())
}

func TestARerunRestoresTheTotals(t *testing.T) {
	dsn := os.Getenv("GOSQL_TEST_MYSQL")
	if dsn == "" {
		t.Skip("GOSQL_TEST_MYSQL holds no DSN; .ci/mysql starts a server")
	}
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	config.DBName = "gosql_dailyjob"
	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	exec := func(statement string) {
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
	exec("CREATE DATABASE gosql_dailyjob")
	defer exec("DROP DATABASE gosql_dailyjob")
	for range 2 {
		require.NoError(t, run(t.Context(), "testdata/raw.txt", config.FormatDSN()))
		var got string
		require.NoError(t, db.QueryRowContext(t.Context(), "SELECT group_concat(day, page, '=', hits ORDER BY day) FROM gosql_dailyjob.page_hits").Scan(&got))
		require.Equal(t, "2024-05-01/shop=2,2024-05-02/shop=1", got)
		exec("UPDATE gosql_dailyjob.page_hits SET hits = 99")
	}
}
