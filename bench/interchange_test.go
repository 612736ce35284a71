package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// These tests are here because this module has DuckDB.

func both(t *testing.T) (*gosql, *duckDB) {
	duck, err := openDuckDB(t.Context(), nil, 2)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, duck.Close()) })
	ours, err := openGosql(t.Context(), nil, 2, map[string]string{"spark.sql.session.timeZone": "UTC"})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, ours.Close()) })
	return ours, duck
}

// The same rows in each engine's words: Spark's expression, and DuckDB's where that differs.
var everyType = [][]string{
	{"id"}, {"id % 3 = 0"}, {"CAST(id % 200 - 100 AS TINYINT)"}, {"CAST(id - 20000 AS SMALLINT)"}, {"CAST(id * -7 AS INT)"},
	{"nullif(id % 7, 0) * 1234567891011"}, {"CAST(CASE WHEN id % 9 = 0 THEN 'NaN' ELSE '0.5' END AS FLOAT)"}, {"CAST(id AS DOUBLE) / 3"},
	{"CAST(id * -0.25 AS DECIMAL(9, 2))"}, {"CAST(id * 1.001 AS DECIMAL(18, 3))"}, {"CAST(id * -1234567890123.789 AS DECIMAL(25, 3))"},
	{"nullif(concat('é', id % 50), 'é7')"}, {"concat('row ', id)"}, {"CAST(concat('b', id) AS BINARY)"}, {"DATE '1500-01-01' + CAST(id * 9 AS INT)"},
	{"timestamp_micros(id * 987654321987)", "make_timestamptz(id * 987654321987)"},
	{"TIMESTAMP_NTZ '2024-01-01 01:02:03.456789'", "TIMESTAMP '2024-01-01 01:02:03.456789'"},
	{"IF(id % 4 = 0, NULL, slice(array(id, NULL), 1, CAST(id % 3 AS INT)))", "IF(id % 4 = 0, NULL, [id, NULL][1:id % 3])"},
	{"map('k', array(named_struct('x', id, 'y', IF(id % 2 = 0, NULL, 'z'))))", "MAP {'k': [{x: id, y: IF(id % 2 = 0, NULL, 'z')}]}"},
	{"IF(id % 3 = 0, NULL, named_struct('p', nullif(id % 2, 0)))", "IF(id % 3 = 0, NULL, {p: nullif(id % 2, 0)})"},
}

func everyTypeQueries() (spark, duck string) {
	for i, spellings := range everyType {
		spark += fmt.Sprintf(", %s AS c%d", spellings[0], i)
		duck += fmt.Sprintf(", %s AS c%d", spellings[len(spellings)-1], i)
	}
	return "SELECT " + spark[1:] + " FROM range(40000)", "SELECT " + duck[1:] + " FROM range(40000) t(id)"
}

func answer(t *testing.T, e engine, format string, args ...any) string {
	r, _, err := timed(t.Context(), time.Minute, e, fmt.Sprintf(format, args...))
	require.NoError(t, err)
	return fmt.Sprint(r.rows)
}

func TestDuckDBReadsOurParquet(t *testing.T) {
	ours, duck := both(t)
	spark, rows := everyTypeQueries()
	for _, codec := range []string{"snappy", "zstd", "gzip", "lz4_raw", "brotli", "none"} {
		folder := filepath.ToSlash(t.TempDir())
		answer(t, ours, "INSERT OVERWRITE DIRECTORY '%s' USING parquet OPTIONS (compression '%s') %s", folder, codec, spark)
		require.Equal(t, "[[40000 0]]", answer(t, duck,
			"SELECT (SELECT count(*) FROM '%[1]s/*.parquet'), (SELECT count(*) FROM (%[2]s EXCEPT FROM '%[1]s/*.parquet'))", folder, rows), codec)
	}
}

func TestDuckDBReadsOurCSVAndJSON(t *testing.T) {
	ours, duck := both(t)
	spark, rows := everyTypeQueries()
	for _, c := range []struct{ format, options, reader, without string }{
		{"csv", `header 'true', escape '"', `, "read_csv", "c17, c18, c19"}, // CSV has no nested values
		{"json", "", "read_json", "c10, c13"},                               // DuckDB loses digits of a long decimal, and takes no base64
	} {
		folder := filepath.ToSlash(t.TempDir())
		// As in Spark, timestamps are written to the millisecond unless a pattern asks for more.
		answer(t, ours, `INSERT OVERWRITE DIRECTORY '%s' USING %s OPTIONS (%s timestampFormat 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX', `+
			`timestampNTZFormat 'yyyy-MM-dd HH:mm:ss.SSSSSS') SELECT * EXCEPT (%s) FROM (%s)`, folder, c.format, c.options, c.without, spark)
		want := fmt.Sprintf("SELECT * EXCLUDE (%s) FROM (%s)", c.without, rows)
		columns := strings.Trim(answer(t, duck, "SELECT string_agg(column_name || ': ''' || column_type || '''', ', ') FROM (DESCRIBE %s)", want), `[]"`)
		found := fmt.Sprintf("%s('%s/*.%s', columns = {%s})", c.reader, folder, c.format, columns)
		require.Equal(t, "[[40000 0]]", answer(t, duck, "SELECT (SELECT count(*) FROM %[1]s), (SELECT count(*) FROM (%[2]s EXCEPT FROM %[1]s))", found, want), c.format)
	}
}

func TestWeReadDuckDBsParquet(t *testing.T) {
	ours, duck := both(t)
	spark, rows := everyTypeQueries()
	const digest = "SELECT count(*), sum(crc32(CAST(struct(*) AS STRING))) FROM %s"
	want := answer(t, ours, digest, "("+spark+")")
	for _, options := range []string{"PARQUET_VERSION v1", "PARQUET_VERSION v2, COMPRESSION zstd, ROW_GROUP_SIZE 10000"} {
		path := filepath.Join(t.TempDir(), "a.parquet")
		require.NoError(t, export(t.Context(), duck.db, rows, path, "FORMAT parquet, "+options))
		require.Equal(t, want, answer(t, ours, digest, "parquet.`"+path+"`"), options)
	}
}
