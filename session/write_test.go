package session_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/session"
)

func TestAWriteMakesAFileForEachPartitionThatWasAskedFor(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	const many = 3_000_000 // rows that are too many for one writer
	for name, c := range map[string]struct {
		df    dataframe.DataFrame
		files int
	}{
		"Repartition":          {spark.Range(100).Repartition(4), 4},
		"Repartition by a key": {spark.Range(100).Repartition(3, "id").Filter("id > 1").SortWithinPartitions("id"), 3},
		"a hint":               {mustSQL(t, spark, "SELECT /*+ REPARTITION(5) */ * FROM range(100)"), 5},
		"Coalesce":             {spark.Range(many).Coalesce(1), 1},
		"few rows":             {spark.Range(100_000), 1},
		"no rows":              {spark.Range(100).Repartition(4).Filter("id < 0"), 1},
		"many rows":            {spark.Range(many), 4},
	} {
		folder := filepath.Join(t.TempDir(), "out")
		require.NoError(t, c.df.Write().Parquet(ctx, folder), name)
		files, err := filepath.Glob(filepath.Join(folder, "part-*"))
		require.NoError(t, err)
		assert.Len(t, files, c.files, name)
		want, err := c.df.Agg(f.Count("*"), f.Sum("id")).First(ctx)
		require.NoError(t, err)
		got, err := spark.Read().Parquet(folder).Agg(f.Count("*"), f.Sum("id")).First(ctx)
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
}

func TestSeveralWritersKeepTheOrderOfTheRows(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	folder := filepath.Join(t.TempDir(), "out")
	sorted := spark.Range(0, 10_000, 1, 12)
	require.NoError(t, sorted.Write().Option("maxRecordsPerFile", 500).Parquet(ctx, folder))
	require.NoError(t, sorted.Write().SaveAsTable(ctx, "held"))
	for _, df := range []dataframe.DataFrame{spark.Read().Parquet(folder), spark.Table("held")} {
		ids, err := dataframe.Collect[int64](ctx, df)
		require.NoError(t, err)
		assert.Len(t, ids, 10_000)
		assert.True(t, slices.IsSorted(ids))
	}
}

func TestAWriteWhoseCommitFailsIsAFailedJob(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "k=0"), nil, 0o600)) // The partition's folder cannot be made.
	ended := make(chan event.Job, 2)
	defer spark.Listen(func(e event.Event) {
		if e.Kind == event.JobEnded {
			ended <- e.Job
		}
	})()
	write := func(k int) error {
		return spark.Range(3).WithColumn("k", f.Lit(k)).Write().Mode(dataframe.Append).PartitionBy("k").JSON(ctx, folder)
	}
	err := write(0)
	require.ErrorContains(t, err, "k=0")
	job := <-ended
	assert.Equal(t, event.Failed, job.Status)
	assert.Contains(t, job.Error, "k=0")
	require.NoError(t, write(1))
	assert.Equal(t, event.Succeeded, (<-ended).Status)
}

func TestSeveralInsertsIntoOneTableAllCount(t *testing.T) {
	for name, c := range map[string]struct {
		options  session.Options
		location string
	}{
		"in memory":      {session.Builder(), ""},
		"in a warehouse": {session.Builder().Config("spark.sql.warehouse.dir", t.TempDir()), ""},
		"in a folder":    {session.Builder(), "LOCATION '" + filepath.ToSlash(t.TempDir()) + "'"},
	} {
		spark, err := c.options.Master("local[2]").Create()
		require.NoError(t, err)
		mustSQL(t, spark, "CREATE TABLE t USING parquet PARTITIONED BY (k) "+c.location+" AS SELECT 1L AS n, 0 AS k")
		mustSQL(t, spark, "FROM t INSERT OVERWRITE t PARTITION (k = 0) SELECT n + 1 INSERT INTO t PARTITION (k = 1) SELECT n + 10")
		_, err = spark.SQL(t.Context(), "FROM t INSERT INTO t SELECT n, 2 INSERT INTO t SELECT n div (k - k), 3")
		require.ErrorContains(t, err, "DIVIDE_BY_ZERO", name)
		ns, err := dataframe.Collect[int64](t.Context(), mustSQL(t, spark, "SELECT n FROM t ORDER BY k"))
		require.NoError(t, err)
		assert.Equal(t, []int64{2, 11}, ns, name)
		assert.NoError(t, spark.Stop())
	}
}
