package cluster_test

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/cluster"
	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/sqldriver"
	"github.com/gosql-engine/gosql/types"
)

func TestValuesComeBackAsTheyWent(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		got := collect[everything](t, s.CreateDataFrame([]everything{sample}))[0]
		assert.True(t, sample.Instant.Equal(got.Instant))
		got.Instant = sample.Instant
		assert.Equal(t, sample, got)

		many := make([]int64, 30_000)
		for i := range many {
			many[i] = int64(i)
		}
		assert.Equal(t, many, collect[int64](t, s.CreateDataFrame(many)))
	})
}

func TestFilesAreWrittenAndRead(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		ctx, towns, folder := t.Context(), newFixture(s).towns, t.TempDir()
		parquet, csv := filepath.Join(folder, "p"), filepath.Join(folder, "c")
		require.NoError(t, towns.Write().PartitionBy("town").Parquet(ctx, parquet))
		assert.Equal(t, "PATH_ALREADY_EXISTS", classOf(towns.Write().Parquet(ctx, parquet)))
		require.NoError(t, towns.Write().Mode(dataframe.Append).PartitionBy("town").Parquet(ctx, parquet))
		assert.Equal(t, []int32{2, 2}, collect[int32](t, s.Read().Parquet(parquet).Filter("town = 'y'").Select("id")))

		require.NoError(t, towns.Write().Option("sep", ";").CSV(ctx, csv))
		assert.ElementsMatch(t, []int8{1, 2, 3}, collect[int8](t, s.Read().Option("sep", ";").Schema("t STRING, `a b` TINYINT").CSV(csv).Select("a b")))
	})
}

func TestCatalog(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		ctx, c, database := t.Context(), s.Catalog(), "gosql_"+time.Now().Format("150405_")+"catalog"
		is := func(want bool) func(bool, error) {
			return func(got bool, err error) {
				t.Helper()
				require.NoError(t, err)
				assert.Equal(t, want, got)
			}
		}
		require.NoError(t, query(s, "CREATE DATABASE "+database).Err())
		defer func() { assert.NoError(t, query(s, "DROP DATABASE "+database+" CASCADE").Err()) }()
		require.NoError(t, c.SetCurrentDatabase(ctx, database))
		current, err := c.CurrentDatabase(ctx)
		require.NoError(t, err)
		assert.Equal(t, database, current)

		require.NoError(t, s.Range(2).Write().SaveAsTable(ctx, "t"))
		table := s.Table("t")
		assert.ElementsMatch(t, []int64{0, 1}, collect[int64](t, table))
		require.NoError(t, s.Range(5, 6).Write().InsertInto(ctx, "t"))
		assert.ElementsMatch(t, []int64{0, 1, 5}, collect[int64](t, table))
		require.NoError(t, table.CreateTempView(ctx, "`my view`"))
		assert.Equal(t, "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", classOf(table.CreateTempView(ctx, "`my view`")))
		require.NoError(t, s.Table("`my view`").Filter("id > 1").CreateOrReplaceTempView(ctx, "`my view`"))
		assert.Equal(t, []int64{5}, collect[int64](t, query(s, "FROM `my view`")))
		require.NoError(t, errors.Join(c.CacheTable(ctx, "t"), c.RefreshTable(ctx, "t"), c.UncacheTable(ctx, "t")))

		tables, err := c.ListTables(ctx, database)
		require.NoError(t, err)
		assert.Equal(t, []session.Table{{Name: "t", Database: database}, {Name: "my view", Temporary: true}}, tables)
		is(false)(s.NewSession().Catalog().TableExists(ctx, "`my view`"))
		is(true)(c.DatabaseExists(ctx, database))
		is(false)(c.FunctionExists(ctx, "absent"))
		is(true)(c.DropTempView(ctx, "`my view`"))
		is(false)(c.DropTempView(ctx, "`my view`"))
		require.NoError(t, table.CreateGlobalTempView(ctx, database))
		is(true)(c.DropGlobalTempView(ctx, database))
	})
}

func TestSettingsFlowBothWays(t *testing.T) {
	const zone = "spark.sql.session.timeZone"
	onBoth(t, func(t *testing.T, s *session.Session) {
		current := func() string { return collect[string](t, query(s, "SELECT current_timezone()"))[0] }
		assert.Equal(t, "Europe/Paris", current())
		require.NoError(t, s.Conf().Set(zone, "Asia/Tokyo"))
		assert.Equal(t, "Asia/Tokyo", current())
		require.NoError(t, query(s, "SET TIME ZONE 'America/Lima'").Err())
		value, _ := s.Conf().Get(zone)
		assert.Equal(t, "America/Lima", value)
		s.Conf().Unset(zone)
		assert.Equal(t, "Europe/Paris", current())
		require.NoError(t, s.Conf().Set("spark.sql.ansi.enabled", "false"))
		assert.Equal(t, []*float64{nil}, collect[*float64](t, query(s, "SELECT 1 / 0")))
		s.Conf().Unset("spark.sql.ansi.enabled")
		_, err := query(s, "SELECT 1 / 0").Collect(t.Context())
		assert.Equal(t, "DIVIDE_BY_ZERO", classOf(err))
	})
}

func TestErrorsHaveTheirClassAndPlace(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		var failure *types.Error
		require.ErrorAs(t, query(s, "SELECT id,\n  idd FROM range(1)").Err(), &failure)
		assert.Equal(t, "UNRESOLVED_COLUMN.WITH_SUGGESTION", failure.Class)
		assert.Equal(t, "line 2, column 3", failure.Position.String())
		assert.Equal(t, "PARSE_SYNTAX_ERROR", classOf(query(s, "SELEC 1").Err()))
		_, err := s.Table("absent").Count(t.Context())
		assert.Equal(t, "TABLE_OR_VIEW_NOT_FOUND", classOf(err))
		assert.ErrorContains(t, err, "session_test.go")
	})
}

func TestDriverSeesTheSessionsViews(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		require.NoError(t, s.Range(4).CreateTempView(t.Context(), "v"))
		db := sqldriver.OpenDB(s)
		var n int
		require.NoError(t, db.QueryRowContext(t.Context(), "SELECT max(id) + ? FROM v", 10).Scan(&n))
		assert.Equal(t, 13, n)
		require.NoError(t, db.Close())
		assert.Len(t, collect[int64](t, s.Table("v")), 4)
	})
}

func TestOneConnectionCannotChangeTheOthers(t *testing.T) {
	db := sqldriver.OpenDB(start(t, "sc://"+closedPort(t)))
	for _, statement := range []string{
		"USE other", "SET spark.sql.ansi.enabled = false", "SET TIME ZONE 'UTC'", "RESET", "DECLARE n = 1", "SET VAR n = 2",
	} {
		_, err := db.ExecContext(t.Context(), statement)
		assert.Equal(t, "UNSUPPORTED_FEATURE.ON_CLUSTER", classOf(err), statement)
	}
	require.NoError(t, db.Close())
}

func TestAClusterCannotBeConfined(t *testing.T) {
	_, err := session.Builder().Master("sc://"+closedPort(t)).Config("gosql.files.root", t.TempDir()).Create()
	require.ErrorContains(t, err, "gosql.files.root")
}

func TestAFixedSettingIsIgnoredOnlyInABuilder(t *testing.T) {
	t.Parallel()
	const fixed = "spark.sql.sources.schemaStringLengthThreshold"
	s, err := session.Builder().Master(sparkURL(t)).Config(fixed, "5000").Create()
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Stop()) }()
	assert.Equal(t, []int64{0}, collect[int64](t, s.Range(1)))
	require.NoError(t, s.Conf().Set(fixed, "6000"))
	_, err = s.Range(1).Collect(t.Context())
	assert.Contains(t, classOf(err), "CANNOT_MODIFY")
	s.Conf().Unset(fixed)
	assert.Equal(t, []int64{0}, collect[int64](t, s.Range(1)))
}

func TestACheckpointKeepsItsRows(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		ctx, folder := t.Context(), filepath.Join(t.TempDir(), "ids")
		require.NoError(t, s.Range(3).Write().Parquet(ctx, folder))
		cached := s.Read().Parquet(folder).Cache()
		kept, err := cached.LocalCheckpoint(ctx)
		require.NoError(t, err)
		cached.Unpersist()
		require.NoError(t, s.Range(7, 8).Write().Mode(dataframe.Overwrite).Parquet(ctx, folder))
		_, err = s.Range(1).LocalCheckpoint(ctx)
		require.NoError(t, err)
		runtime.GC() // The second checkpoint goes, and the first must not.
		assert.ElementsMatch(t, []int64{0, 1, 2}, collect[int64](t, kept))
		assert.ElementsMatch(t, []int64{1, 2}, collect[int64](t, kept.Filter(kept.Col("id").Gt(0))))
	})
}

func TestIntoRefusesCollatedStrings(t *testing.T) {
	t.Parallel()
	df, local := query(start(t, sparkURL(t)), "SELECT array('a' COLLATE UTF8_LCASE) AS names"), start(t, "local[1]")
	assert.Equal(t, [][]string{{"a"}}, collect[[]string](t, df))
	_, err := cluster.Into(local, df).Collect(t.Context())
	require.ErrorContains(t, err, "collations")
	assert.Equal(t, []string{"a"}, collect[string](t, cluster.Into(local, df.SelectExpr("names[0] COLLATE UTF8_BINARY"))))
}

func TestCacheIsTheServers(t *testing.T) {
	t.Parallel()
	cached := start(t, sparkURL(t)).Range(31).Filter("id % 2 = 0").Cache()
	plan := func() string {
		var out strings.Builder
		require.NoError(t, cached.Select(id.Add(1)).Explain(t.Context(), dataframe.To(&out)))
		return out.String()
	}
	assert.Contains(t, plan(), "InMemoryRelation")
	cached.Unpersist()
	assert.NotContains(t, plan(), "InMemoryRelation")
}

func TestIntoFinishesLocally(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		here := cluster.Into(start(t, "local[1]"), s.Range(5000).Filter("id % 1000 = 0"))
		assert.Equal(t, []int64{0, 1, 2, 3, 4}, collect[int64](t, dataframe.Map(here, func(n int64) int64 { return n / 1000 })))
	})
}

func TestSparkResumesACutStream(t *testing.T) {
	t.Parallel()
	const rows = 1_500_000 // 12 MB
	server, parameters, _ := strings.Cut(strings.TrimPrefix(sparkURL(t), "sc://"), "/")
	p := newProxy(t, server, 3<<20)
	next := int64(0)
	for n, err := range dataframe.Rows[int64](t.Context(), start(t, "sc://"+p.address+"/"+parameters).Range(rows)) {
		if err != nil || n != next {
			require.Failf(t, "wrong row", "got %d, %v for %d", n, err, next)
		}
		next++
	}
	assert.EqualValues(t, rows, next)
	assert.GreaterOrEqual(t, p.cuts.Load(), int32(3))
}

// Spark keeps the last 10 MB that it sent, which is less than one of these batches.
func TestAStreamOfLargeBatchesResumes(t *testing.T) {
	t.Parallel()
	const rows, bytes = 4, 12 << 20
	server, parameters, _ := strings.Cut(strings.TrimPrefix(sparkURL(t), "sc://"), "/")
	p := newProxy(t, server, 7<<20)
	s := start(t, "sc://"+p.address+"/"+parameters)
	values := collect[string](t, s.Range(0, rows, 1, rows).SelectExpr("repeat(string(id), "+strconv.Itoa(bytes)+")"))
	require.Len(t, values, rows)
	for id, value := range values {
		assert.Len(t, value, bytes)
		assert.Equal(t, bytes, strings.Count(value, strconv.Itoa(id)))
	}
	assert.GreaterOrEqual(t, p.cuts.Load(), int32(6))
}

// It has the server to itself: its job takes every core, and would run for days.
func TestCancelEndsTheJobOnSpark(t *testing.T) {
	s := start(t, sparkURL(t))
	require.Equal(t, []int64{0}, collect[int64](t, s.Range(1)))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	_, err := s.Range(0, 1<<60, 1, 1000).Filter("hash(id) = id + 0.5").Collect(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	// Spark runs jobs in order, so this one gets a core only if the first is gone.
	ctx, cancel = context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	n, err := s.Range(10).Count(ctx)
	require.NoError(t, err)
	assert.EqualValues(t, 10, n)
}
