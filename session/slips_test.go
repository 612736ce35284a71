package session_test

import (
	"database/sql"
	"encoding/json"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
)

// withDays returns a session with the table days, which has two partitions, and a check that it still has both rows.
func withDays(t *testing.T) (spark *session.Session, checkIntact func()) {
	spark, err := session.Builder().Master("local").Logger(slog.New(slog.DiscardHandler)).Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	_, err = spark.SQL(t.Context(), "CREATE TABLE days PARTITIONED BY (day) AS FROM VALUES (1, 'mon'), (2, 'tue') AS t(n, day)")
	require.NoError(t, err)
	return spark, func() {
		n, err := spark.Table("days").Count(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, 2, n)
	}
}

func TestAMisspelledSettingIsRefused(t *testing.T) {
	spark, _ := withDays(t)
	const key = "spark.sql.sources.partitionOverwiteMode"
	_, bySet := spark.SQL(t.Context(), "SET "+key+"=dynamic")
	_, byReset := spark.SQL(t.Context(), "RESET "+key)
	_, byBuilder := session.Builder().Config(key, "dynamic").Create()
	for _, err := range []error{bySet, byReset, byBuilder, spark.Conf().Set(key, "dynamic")} {
		assert.ErrorContains(t, err, "did you mean `spark.sql.sources.partitionOverwriteMode`?")
	}
}

func TestAWriteNeedsEverySettingThatItRefersTo(t *testing.T) {
	spark, checkIntact := withDays(t)
	for statement, says := range map[string]string{
		"INSERT OVERWRITE days SELECT * FROM days WHERE day = '${day}'":     "${day} is not set",
		"INSERT OVERWRITE days SELECT * FROM days /**/${filter}":            "${filter} is not set",
		"INSERT OVERWRITE days SELECT * FROM days WHERE day = '${env:DAY}'": "cannot read the environment",
		"DROP TABLE days${hivevar:suffix}":                                  "${hivevar:suffix} is not set",
		"CREATE TEMP VIEW today AS SELECT * FROM days WHERE day = '${day}'": "${day} is not set",
		"SET today=${day}": "${day} is not set",
		"EXECUTE IMMEDIATE 'DROP TABLE days$' || '{suffix}'":                    "${suffix} is not set",
		"INSERT OVERWRITE days /* ${day} */ SELECT * FROM days -- until ${day}": "",
		"SELECT * FROM days WHERE day = '${day}'":                               "",
	} {
		if _, err := spark.SQL(t.Context(), statement); says == "" {
			require.NoError(t, err, statement)
		} else {
			require.ErrorContains(t, err, says, statement)
		}
		checkIntact()
	}
	none, err := spark.SQL(t.Context(), "SELECT * FROM days WHERE day = '${day}'")
	require.NoError(t, err)
	writer := none.Limit(5).Write().Mode(dataframe.Overwrite)
	for _, err := range []error{
		writer.InsertInto(t.Context(), "days"), writer.SaveAsTable(t.Context(), "days"),
		writer.Parquet(t.Context(), filepath.Join(t.TempDir(), "out")),
	} {
		require.ErrorContains(t, err, "${day} is not set")
	}
	checkIntact()
}

func TestASurplusArgumentIsRefused(t *testing.T) {
	spark, checkIntact := withDays(t)
	day := sql.Named("day", "mon")
	for _, dialect := range []string{"spark", "mysql"} {
		require.NoError(t, spark.Conf().Set("gosql.sql.dialect", dialect))
		for _, c := range []struct {
			statement string
			args      []any
			says      string
		}{
			{"TRUNCATE TABLE days", []any{"mon"}, "0 marker(s) ?, but 1 argument(s)"},
			{"SELECT ?, '?' /* ? */", []any{1, 2}, "1 marker(s) ?, but 2 argument(s)"},
			{"SELECT ?, ':day'", []any{1, day}, "no marker :day"},
			{"SELECT :day", []any{day, day}, "two arguments are named day"},
		} {
			_, err := spark.SQL(t.Context(), c.statement, c.args...)
			require.ErrorContains(t, err, c.says, dialect)
		}
	}
	checkIntact()
	require.NoError(t, spark.Conf().Set("gosql.sql.dialect", "spark"))
	_, err := spark.SQL(t.Context(), "SELECT :day, :day, CAST(1 AS DECIMAL(:p, 2))", day, sql.Named("p", 5))
	assert.NoError(t, err)
}

func TestCollectedRowsMarshalAsJSON(t *testing.T) {
	spark, _ := withDays(t)
	df, err := spark.SQL(t.Context(), "SELECT day, map(n, struct(NULL AS x, array(1.5D) AS y)) AS m FROM days WHERE n = 1")
	require.NoError(t, err)
	rows, err := df.Collect(t.Context())
	require.NoError(t, err)
	text, err := json.Marshal(rows)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"day":"mon","m":{"1":{"x":null,"y":[1.5]}}}]`, string(text))
}

func TestAMissingFormatAdvisesOnlyFormatsThatWork(t *testing.T) {
	spark, _ := withDays(t)
	for _, rest := range []string{"(a INT) USING iceberg", "USING iceberg AS SELECT 1", "USING iceberg LOCATION '" + filepath.ToSlash(t.TempDir()) + "'"} {
		_, err := spark.SQL(t.Context(), "CREATE TABLE t "+rest)
		require.ErrorContains(t, err, "[DATA_SOURCE_NOT_FOUND] iceberg tables are not supported")
		assert.NotRegexp(t, `(?i)\borc\b`, err.Error())
	}
}
