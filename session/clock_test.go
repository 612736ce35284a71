package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
)

// tick waits until the clock shows a new microsecond, and returns that.
func tick() time.Time {
	for start := time.Now().UnixMicro(); time.Now().UnixMicro() == start; {
		time.Sleep(time.Microsecond)
	}
	return time.Now().Truncate(time.Microsecond)
}

func mustSQL(t *testing.T, spark *session.Session, text string, args ...any) dataframe.DataFrame {
	t.Helper()
	df, err := spark.SQL(t.Context(), text, args...)
	require.NoError(t, err)
	return df
}

func TestEachActionReadsTheClockOnce(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	mysql := spark.NewSession()
	require.NoError(t, mysql.Conf().Set("gosql.sql.dialect", "mysql"))
	mustSQL(t, spark, "CREATE TEMPORARY FUNCTION stamp(t TIMESTAMP DEFAULT now()) RETURNS TIMESTAMP RETURN least(t, now())")
	mustSQL(t, spark, "CREATE TEMPORARY FUNCTION stamps() RETURNS TABLE (t TIMESTAMP) RETURN SELECT now()")
	mustSQL(t, spark, "CREATE TEMPORARY VIEW of_text AS SELECT now() AS t")
	require.NoError(t, spark.Range(1).Select(f.CurrentTimestamp().As("t")).CreateTempView(ctx, "of_frame"))

	frames := map[string]dataframe.DataFrame{
		"a Column":           spark.Range(1).Select(f.CurrentTimestamp()),
		"an argument":        mustSQL(t, spark, "SELECT ?", f.CurrentTimestamp()),
		"a DataFrame's view": spark.Table("of_frame"),
		"the MySQL dialect":  mustSQL(t, mysql, "SELECT NOW(6)"),
	}
	for _, text := range []string{
		"SELECT current_timestamp()",
		"SELECT cast('now' AS TIMESTAMP)",
		"VALUES (current_timestamp())",
		"SELECT stamp()",
		"SELECT * FROM stamps()",
		"SELECT * FROM of_text",
		"SELECT * FROM of_frame",
		"EXECUTE IMMEDIATE 'SELECT now()'",
	} {
		frames[text] = mustSQL(t, spark, text)
	}
	for name, df := range frames {
		// The second row's clock is bound later than the first's.
		df = df.Union(session.Of(df).Range(1).Select(f.CurrentTimestamp()))
		for range 2 {
			before := tick()
			times, err := dataframe.Collect[time.Time](ctx, df)
			require.NoError(t, err, name)
			require.Len(t, times, 2, name)
			assert.WithinRange(t, times[0], before, time.Now(), name)
			assert.Equal(t, times[0], times[1], name)
		}
	}
}

func TestAWriteAndItsDefaultsAgreeOnTheTime(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	mustSQL(t, spark, "CREATE TABLE log (given TIMESTAMP, filled TIMESTAMP DEFAULT current_timestamp())")
	require.NoError(t, mustSQL(t, spark, "SELECT now()").CreateTempView(ctx, "entry"))
	for range 2 {
		tick()
		mustSQL(t, spark, "INSERT INTO log (given) SELECT * FROM entry")
	}
	agreeing := mustSQL(t, spark, "SELECT count(DISTINCT given) FROM log WHERE given = filled")
	assert.Equal(t, "2", outcome(dataframe.First[int](ctx, agreeing)))
}

// Spark 4.1.2 keeps the time in each of these too.
func TestWhatHoldsAValueKeepsItsTime(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	mustSQL(t, spark, "CACHE TABLE cached AS SELECT now() AS t")
	mustSQL(t, spark, "DECLARE held = now()")
	for name, df := range map[string]dataframe.DataFrame{
		"a literal":          mustSQL(t, spark, "SELECT TIMESTAMP 'now'"),
		"a variable":         mustSQL(t, spark, "SELECT held"),
		"a cached view":      spark.Table("cached"),
		"a cached DataFrame": mustSQL(t, spark, "SELECT now()").Cache(),
	} {
		first, err := dataframe.First[time.Time](ctx, df)
		require.NoError(t, err, name)
		tick()
		second, err := dataframe.First[time.Time](ctx, df)
		require.NoError(t, err, name)
		assert.Equal(t, first, second, name)
	}
}
