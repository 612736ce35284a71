package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/streaming"
)

func TestEachRunBringsTheCountsUpToDate(t *testing.T) {
	dsn := os.Getenv("GOSQL_TEST_MYSQL")
	if dsn == "" {
		t.Skip("GOSQL_TEST_MYSQL holds no DSN; .ci/mysql starts a server")
	}
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	db, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	exec := func(statement string) {
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
	exec("CREATE DATABASE gosql_logwindows")
	defer exec("DROP DATABASE gosql_logwindows")

	logs, checkpoint := t.TempDir(), t.TempDir()
	server := map[string]string{"url": "jdbc:mysql://" + config.Addr + "/gosql_logwindows", "user": config.User, "password": config.Passwd}
	countsAfter := func(name, lines string) (counts string) {
		require.NoError(t, os.WriteFile(filepath.Join(logs, name), []byte(lines), 0o600))
		require.NoError(t, run(t.Context(), logs, checkpoint, server, streaming.AvailableNow()))
		const query = "SELECT group_concat(minute(minute), ' ', status, '=', requests ORDER BY minute, status) FROM gosql_logwindows.requests"
		require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&counts))
		return counts
	}
	require.Equal(t, "0 200=2,1 404=1", countsAfter("a.log",
		"2024-05-01T10:00:07Z 200 /shop\nrestarted\n2024-05-01T10:00:59Z 200 /\n2024-05-01T10:01:00Z 404 /old\n"))
	require.Equal(t, "0 200=3,1 404=1,30 200=1", countsAfter("b.log",
		"2024-05-01T10:00:30Z 200 /slow\n2024-05-01T10:30:00Z 200 /\n"))
	require.Equal(t, "0 200=3,1 404=1,30 200=2", countsAfter("c.log",
		"2024-05-01T10:00:31Z 200 /too-late\n2024-05-01T10:30:01Z 200 /\n"))
}
