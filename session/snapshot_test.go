package session_test

import (
	"fmt"
	"iter"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/session"
)

type wide struct {
	ID      int64
	A, B, C string
}

// queue returns the rows 0 to 99, from a channel that gives each only once.
func queue() iter.Seq[wide] {
	rows := make(chan wide, 100)
	for id := range int64(100) {
		rows <- wide{id, fmt.Sprint("a", id%2), "b", "c"}
	}
	close(rows)
	return func(yield func(wide) bool) {
		for row := range rows {
			if !yield(row) {
				return
			}
		}
	}
}

func TestAChannelLosesNoRows(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	for want, build := range map[string]func(dataframe.DataFrame) dataframe.DataFrame{
		"[[99 a1 b c] [98 a0 b c] [97 a1 b c]]": func(df dataframe.DataFrame) dataframe.DataFrame {
			return df.OrderBy(f.Col("ID").Desc()).Limit(3)
		},
		"[[b 50 50]]": func(df dataframe.DataFrame) dataframe.DataFrame { return df.GroupBy("B").Pivot("A").Count() },
		"[[c 50 50]]": func(df dataframe.DataFrame) dataframe.DataFrame { return df.Stat().Crosstab("C", "A") },
		"[[[] [b] [c]]]": func(df dataframe.DataFrame) dataframe.DataFrame {
			return df.Stat().FreqItems(0.9, "A", "B", "C")
		},
	} {
		rows, err := build(session.FromSeq(spark, queue())).Collect(ctx)
		require.NoError(t, err, want)
		var cells [][]any
		for _, row := range rows {
			cells = append(cells, row.Values())
		}
		assert.Equal(t, want, fmt.Sprint(cells))
	}
}

func TestOneMentionOfAChannelIsReadOnce(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	for query, want := range map[string]int64{
		"WITH c AS (SELECT * FROM q) SELECT count(*) FROM c x JOIN c y ON x.ID = y.ID + 1 AND x.B = y.B":             99,
		"WITH c AS (SELECT * FROM q) SELECT ID FROM c WHERE ID = (SELECT max(ID) FROM c)":                            99,
		"SELECT sum((SELECT count(*) FROM range(10) WHERE id > q.ID)) FROM q":                                        45,
		"SELECT count(*) FROM q WHERE EXISTS (SELECT 1 FROM (SELECT id FROM range(9) WHERE id > q.ID LIMIT 1))":      8,
		"SELECT sum(n) FROM q, LATERAL (SELECT count(*) AS n FROM range(10) WHERE id < q.ID)":                        945,
		"SELECT count(*) FROM range(200) WHERE (SELECT max(ID) FROM q) BETWEEN id AND id + 1":                        2,
		"SELECT count(DISTINCT ID) + count(DISTINCT A) + count(*) FROM q":                                            202,
		"WITH RECURSIVE r AS (SELECT 0L AS n UNION ALL SELECT ID FROM r JOIN q ON ID = n + 10) SELECT max(n) FROM r": 90,
	} {
		require.NoError(t, session.FromSeq(spark, queue()).CreateOrReplaceTempView(ctx, "q"))
		got, err := dataframe.Collect[int64](ctx, mustSQL(t, spark, query))
		require.NoError(t, err, query)
		assert.Equal(t, []int64{want}, got, query)
	}
}

func TestOneFromFeedsSeveralInsertsFromAChannel(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	require.NoError(t, session.FromSeq(spark, queue()).CreateTempView(ctx, "q"))
	mustSQL(t, spark, "CREATE TABLE low (n BIGINT)")
	mustSQL(t, spark, "CREATE TABLE high (n BIGINT)")
	mustSQL(t, spark, "FROM q INSERT INTO low SELECT ID WHERE ID < 30 INSERT INTO high SELECT ID WHERE ID >= 30")
	counts, err := dataframe.Collect[int64](ctx, mustSQL(t, spark, "SELECT count(*) FROM low UNION ALL SELECT count(*) FROM high"))
	require.NoError(t, err)
	assert.Equal(t, []int64{30, 70}, counts)
}

func TestALimitEndsAnEndlessSourceThatIsReplayed(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	var running atomic.Int64
	endless := session.FromSeq(spark, func(yield func(int64) bool) {
		running.Add(1)
		defer running.Add(-1)
		for n := int64(0); yield(n); n++ {
		}
	})
	require.NoError(t, endless.CreateTempView(ctx, "q"))
	query := "WITH c AS (SELECT value FROM q LIMIT 5) SELECT count(*) FROM c x JOIN c y USING (value)"
	count, err := dataframe.First[int64](ctx, mustSQL(t, spark, query))
	require.NoError(t, err)
	assert.Equal(t, int64(5), count)
	assert.Zero(t, running.Load())
}

// TestAStatementSeesOneStateOfEachTable has another session change the table once a statement has started to run.
func TestAStatementSeesOneStateOfEachTable(t *testing.T) {
	const (
		overwrite = "INSERT OVERWRITE t SELECT id, 2 FROM range(1000)"
		add       = "INSERT INTO t VALUES (0, 2)"
	)
	for name, c := range map[string]struct {
		warehouse, folder bool
		changes           []string
	}{
		"in memory":      {false, false, []string{overwrite, add, "TRUNCATE TABLE t", "DROP TABLE t"}},
		"in a warehouse": {true, false, []string{overwrite, add, "TRUNCATE TABLE t", "DROP TABLE t"}},
		"in a folder":    {false, true, []string{add}},
	} {
		for _, change := range c.changes {
			for _, query := range []string{
				"SELECT count(*) FROM t WHERE v = (SELECT max(meanwhile(v)) FROM t)",
				"SELECT count(*) FROM t a JOIN (SELECT k, meanwhile(v) AS v FROM same) b USING (k, v)",
				"SELECT count(*) FROM t WHERE v = (SELECT max(meanwhile(v)) FROM cached)",
				"WITH RECURSIVE r AS (SELECT 0 AS round, 0L AS n UNION ALL " +
					"SELECT round + 1, m FROM r, (SELECT sum(meanwhile(v)) AS m FROM t) WHERE round < 3) SELECT n FROM r WHERE round = 3",
			} {
				options, create := session.Builder(), "CREATE TABLE t USING parquet"
				if c.warehouse {
					options = options.Config("spark.sql.warehouse.dir", t.TempDir())
				}
				if c.folder {
					create += " LOCATION '" + filepath.ToSlash(t.TempDir()) + "'"
				}
				assert.Equal(t, int64(1000), countDuring(t, options, create, query, change), "%s: %s during %s", name, change, query)
			}
		}
	}
}

// countDuring runs a query on a table t of 1,000 rows. Its first call of meanwhile waits for a change.
func countDuring(t *testing.T, options session.Options, create, query, change string) int64 {
	spark, err := options.Master("local[8]").Create() // The change needs a worker while some wait for it.
	require.NoError(t, err)
	defer func() { assert.NoError(t, spark.Stop()) }()
	mustSQL(t, spark, create+" AS SELECT id AS k, 1L AS v FROM range(1000)")
	mustSQL(t, spark, "CREATE VIEW same AS SELECT * FROM t")
	mustSQL(t, spark, "CACHE LAZY TABLE cached AS SELECT * FROM t")
	changeOnce := sync.OnceValue(func() error {
		_, err := spark.NewSession().SQL(t.Context(), change)
		return err
	})
	require.NoError(t, spark.Register("meanwhile", udf.Func1Err(func(v int64) (int64, error) { return v, changeOnce() })))
	count, err := dataframe.First[int64](t.Context(), mustSQL(t, spark, query))
	require.NoError(t, err, "%s during %s", change, query)
	return count
}

func TestATableThatIsRewrittenFromItselfLosesNoUpdate(t *testing.T) {
	for name, options := range map[string]session.Options{
		"in memory":      session.Builder(),
		"in a warehouse": session.Builder().Config("spark.sql.warehouse.dir", t.TempDir()),
	} {
		spark, err := options.Master("local[2]").Create()
		require.NoError(t, err)
		mustSQL(t, spark, "CREATE TABLE counter AS SELECT 0L AS n")
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() {
				for range 10 {
					_, err := spark.SQL(t.Context(), "INSERT OVERWRITE counter SELECT n + 1 FROM counter")
					assert.NoError(t, err, name)
				}
			})
		}
		writers.Wait()
		counts, err := dataframe.Collect[int64](t.Context(), spark.Table("counter"))
		require.NoError(t, err)
		assert.Equal(t, []int64{40}, counts, name)
		assert.NoError(t, spark.Stop())
	}
}

func TestACacheFollowsWritesToItsTables(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	folder := filepath.ToSlash(t.TempDir())
	mustSQL(t, spark, "CREATE TABLE held AS SELECT 1L AS id")
	mustSQL(t, spark, "CREATE TABLE files USING parquet LOCATION '"+folder+"' AS SELECT 1L AS id")
	var computed atomic.Int64
	require.NoError(t, spark.Register("seen", udf.Func1(func(id int64) int64 { computed.Add(1); return id })))
	mustSQL(t, spark, "CACHE TABLE both AS SELECT seen(id) AS id FROM (FROM held UNION ALL FROM parquet.`"+folder+"`)")
	total := mustSQL(t, spark, "SELECT sum(id) FROM both")
	expect := func(sum, calls int64) {
		t.Helper()
		got, err := dataframe.First[int64](ctx, total)
		require.NoError(t, err)
		assert.Equal(t, []int64{sum, calls}, []int64{got, computed.Swap(0)})
	}
	expect(2, 2)
	require.NoError(t, spark.Range(5).Write().Parquet(ctx, filepath.Join(t.TempDir(), "elsewhere")))
	expect(2, 0)
	mustSQL(t, spark, "INSERT INTO held VALUES (10)")
	expect(12, 3)
	mustSQL(t, spark, "INSERT INTO files VALUES (100)")
	expect(112, 4)
	require.NoError(t, spark.Range(7, 8).Write().Mode(dataframe.Overwrite).Parquet(ctx, folder))
	expect(18, 3)
	expect(18, 0)
}
