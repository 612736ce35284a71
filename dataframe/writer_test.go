package dataframe_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
)

const allTeams = "[dev,3] [law,7] [ops,1]"

func TestFormatsReadWhatTheyWrite(t *testing.T) {
	ctx, spark, dir := t.Context(), start(t), t.TempDir()
	write, read := teamsOf(spark).Write(), spark.Read()
	require.NoError(t, write.Parquet(ctx, dir+"/p"))
	require.NoError(t, write.Arrow(ctx, dir+"/a"))
	require.NoError(t, write.JSON(ctx, dir+"/j"))
	require.NoError(t, write.Option("header", true).Options(map[string]string{"sep": ";"}).CSV(ctx, dir+"/c"))
	require.NoError(t, os.WriteFile(dir+"/teams.csv", []byte("team;floor\ndev;3\nlaw;7\nops;1\n"), 0o600))
	for _, df := range []dataframe.DataFrame{
		read.Load(dir + "/p"), read.Arrow(dir + "/a"), read.JSON(dir + "/j"), read.File(dir + "/teams.csv"),
		read.Schema("team STRING, floor INT").Option("HEADER", true).Option("sep", ";").CSV(dir + "/c"),
	} {
		assert.Equal(t, allTeams, text(t, df.Select("team", "floor").OrderBy("team")))
	}
}

func TestSaveModes(t *testing.T) {
	ctx, spark, path := t.Context(), start(t), filepath.Join(t.TempDir(), "out")
	write := teamsOf(spark).Write().PartitionBy("floor")
	for _, target := range []struct {
		save func(dataframe.Writer) error
		read func() dataframe.DataFrame
	}{
		{func(w dataframe.Writer) error { return w.Save(ctx, path) }, func() dataframe.DataFrame { return spark.Read().Parquet(path) }},
		{func(w dataframe.Writer) error { return w.SaveAsTable(ctx, "t") }, func() dataframe.DataFrame { return spark.Table("t") }},
		{func(w dataframe.Writer) error { return w.Option("path", path+"2").SaveAsTable(ctx, "u") }, func() dataframe.DataFrame { return spark.Table("u") }},
	} {
		require.NoError(t, target.save(write))
		require.ErrorContains(t, target.save(write), "ALREADY_EXISTS")
		require.NoError(t, target.save(write.Mode(dataframe.Ignore)))
		assert.Equal(t, allTeams, text(t, target.read().OrderBy("team")))

		require.NoError(t, target.save(teamsOf(spark).Select("floor", "team").Write().PartitionBy("floor").Mode(dataframe.Append)))
		require.ErrorContains(t, target.save(spark.Range(1).SelectExpr("1 div id AS n").Write().Mode(dataframe.Overwrite)), "DIVIDE_BY_ZERO")
		sums := target.read().GroupBy("team").Agg(f.Sum("floor").As("total"))
		require.NoError(t, target.save(sums.Write().Mode("OverWrite")), "from itself, with other columns")
		assert.Equal(t, "[dev,6] [law,14] [ops,2]", text(t, target.read().OrderBy("team")))
	}
	assert.Equal(t, "[t] [u]", text(t, query(t, spark, "SHOW TABLES").Select("tableName")))
	assert.ErrorContains(t, write.Mode("upsert").Save(ctx, path), "the save modes are")
}

func TestInsertIntoGoesByPosition(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	query(t, spark, "CREATE TABLE t (a STRING, b BIGINT)")
	write := teamsOf(spark).Write()
	require.NoError(t, write.InsertInto(ctx, "t"))
	require.NoError(t, write.InsertInto(ctx, "default.t"))
	assert.Equal(t, "[22]", text(t, spark.Table("t").Agg(f.Sum("b"))))
	require.NoError(t, write.Mode(dataframe.Overwrite).InsertInto(ctx, "t"))
	assert.Equal(t, allTeams, text(t, spark.Read().Table("t").OrderBy("a")))
}

func TestBucketsAreForTables(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	write := teamsOf(spark).Write().BucketBy(4, "team").SortBy("floor")
	require.NoError(t, write.SaveAsTable(ctx, "t"))
	assert.Contains(t, text(t, query(t, spark, "DESCRIBE EXTENDED t")), "[Num Buckets,4,] [Bucket Columns,[`team`],] [Sort Columns,[`floor`],]")
	assert.ErrorContains(t, write.Save(ctx, t.TempDir()+"/out"), "UNSUPPORTED_FEATURE")
}
