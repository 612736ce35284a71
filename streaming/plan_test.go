package streaming_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

type planRow struct{ Seconds, Key int }

// planFixture has a stream with the columns t and k. It is the view raw, and with a watermark of no delay the view s.
type planFixture struct {
	*testing.T
	journal[planRow]
	spark *session.Session
	raw   dataframe.DataFrame
}

func newPlanFixture(t *testing.T) *planFixture {
	f := &planFixture{T: t, spark: start(t)}
	f.raw = source.ReadReplayable(f.spark, &f.journal).SelectExpr("timestamp_seconds(Seconds) AS t", "Key AS k")
	require.NoError(t, f.raw.CreateTempView(t.Context(), "raw"))
	require.NoError(t, f.raw.WithWatermark("t", 0).CreateTempView(t.Context(), "s"))
	return f
}

func (f *planFixture) sql(text string) dataframe.DataFrame {
	f.Helper()
	df, err := f.spark.SQL(f.Context(), text)
	require.NoError(f, err)
	return df
}

// planProgress runs a query over the rows that are there, and returns the reports of its batches.
func planProgress(t *testing.T, w dataframe.StreamWriter) []streaming.Progress {
	t.Helper()
	query := run(t, w.Trigger(streaming.AvailableNow()))
	require.NoError(t, query.AwaitTermination(t.Context()))
	return query.RecentProgress()
}

func planAssertClass(t *testing.T, class string, err error, what string) {
	t.Helper()
	assert.True(t, types.HasClass(err, class), "%s: want %s, got %v", what, class, err)
}

func TestWatermarkAndInputRowsAreOfTheWholeBatch(t *testing.T) {
	f := newPlanFixture(t)
	folder := t.TempDir()
	// Each file is one row group, which a range on t or k can rule out.
	for _, rows := range []string{"range(1, 5001)", "range(5001, 10001)"} {
		df := f.sql("SELECT timestamp_seconds(id) AS t, id AS k FROM " + rows).Coalesce(1)
		require.NoError(t, df.Write().Mode("append").Parquet(t.Context(), folder))
	}
	files := f.spark.ReadStream().Schema("t TIMESTAMP, k BIGINT").Parquet(folder)
	require.NoError(t, files.WithWatermark("t", 0).CreateTempView(t.Context(), "files"))
	require.NoError(t, files.CreateTempView(t.Context(), "plain"))

	readsFirst := func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
		_, err := sortedRows(ctx, batch.Limit(1))
		return err
	}
	readsTwice := func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
		_, err := sortedRows(ctx, batch.Union(batch))
		return err
	}
	readsNothing := func(context.Context, dataframe.DataFrame, int64) error { return nil }
	for _, text := range []string{
		"SELECT * FROM files",
		"SELECT * FROM files WHERE t < TIMESTAMP '1970-01-01 00:00:05'",
		"SELECT * FROM files WHERE t IS NULL AND t IS NOT NULL OR t < NULL",
		"SELECT * FROM files LIMIT 1",
		"SELECT * FROM files JOIN range(3) ON k = id",
		"SELECT * FROM files JOIN (SELECT * FROM range(3) WHERE id * id > 100) ON k = id",
		"SELECT * FROM files WHERE CAST(t AS BIGINT) IN (SELECT id FROM range(3) WHERE id * id > 100)",
		"SELECT count(*) FROM files WHERE t < NULL GROUP BY t",
		"SELECT * FROM plain",
		"SELECT * FROM plain WHERE k < 5",
		"SELECT * FROM plain JOIN range(3) ON k = id",
		"SELECT * FROM plain UNION ALL SELECT * FROM plain",
	} {
		w := f.sql(text).WriteStream()
		for _, sink := range []dataframe.StreamWriter{
			w.Format("noop"), w.ForeachBatch(readsFirst), w.ForeachBatch(readsTwice), w.ForeachBatch(readsNothing),
		} {
			first := planProgress(t, sink)[0]
			assert.EqualValues(t, 10_000, first.NumInputRows, text)
			if strings.Contains(text, "files") {
				assert.EqualValues(t, 1, first.EventTime.Min.Unix(), text)
				assert.EqualValues(t, 10_000, first.EventTime.Max.Unix(), text)
			}
		}
	}
}

func TestABatchIsTheSameInEachActionAndEndsWithItsCall(t *testing.T) {
	f := newPlanFixture(t)
	f.put(planRow{1, 1})
	f.put(planRow{2, 2})
	var kept []dataframe.DataFrame
	var cells [][]string
	df := f.sql("SELECT uuid(), rand(7), unix_millis(current_timestamp()) FROM raw")
	readTwice := func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
		first, err := sortedRows(ctx, batch)
		if err != nil {
			return err
		}
		second, err := sortedRows(ctx, batch)
		assert.Equal(t, first, second)
		kept, cells = append(kept, batch), append(cells, strings.Split(first[0], "|"))
		return err
	}
	reports := planProgress(t, df.WriteStream().ForeachBatch(readTwice))
	require.Len(t, cells, 2)
	assert.NotEqual(t, cells[0][0], cells[1][0])
	assert.NotEqual(t, cells[0][1], cells[1][1])
	for i, report := range reports {
		assert.Equal(t, strconv.FormatInt(report.Timestamp.UnixMilli(), 10), cells[i][2])
		_, err := kept[i].Count(t.Context())
		planAssertClass(t, "STREAM_BATCH_ENDED", err, "a batch that has ended")
	}
}

func TestEachBatchSeesATableAsItIsThen(t *testing.T) {
	f := newPlanFixture(t)
	f.sql("CREATE TABLE names (k BIGINT, name STRING)")
	var got batches
	query := run(t, f.sql("SELECT k, name FROM raw LEFT JOIN names USING (k)").WriteStream().ForeachBatch(got.add))
	f.put(planRow{1, 1})
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	f.sql("INSERT INTO names VALUES (1, 'one')")
	f.put(planRow{2, 1})
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	assert.Equal(t, []string{"0: 1|NULL", "1: 1|one"}, got.take())
}

// Spark takes the count for an aggregation of the stream, and fails.
func TestALateralSubqueryMayAggregateATable(t *testing.T) {
	f := newPlanFixture(t)
	f.put(planRow{1, 1}, planRow{1, 7})
	var got batches
	df := f.sql(`SELECT k, n FROM raw, LATERAL (SELECT count(*) AS n FROM range(9) WHERE id = k AND id < 5)
		JOIN range(9) AS other ON other.id = k`)
	require.NoError(t, runAvailable(t, df.WriteStream().ForeachBatch(got.add)))
	assert.Equal(t, []string{"0: 1|1 7|0"}, got.take())
}

func TestOneReadIsOneStream(t *testing.T) {
	f := newPlanFixture(t)
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.txt"), []byte("x\n"), 0o600))
	lines := f.spark.ReadStream().Text(folder)
	require.NoError(t, lines.CreateTempView(t.Context(), "lines"))
	other := f.spark.ReadStream().Text(folder)
	df := lines.Union(lines).Union(f.sql("SELECT * FROM lines UNION ALL SELECT * FROM STREAM lines")).Union(other)
	var got batches
	report := planProgress(t, df.WriteStream().ForeachBatch(got.add))[0]
	assert.Len(t, report.Sources, 2)
	assert.Equal(t, []string{"0: x x x x x"}, got.take())
}

// Spark starts some of these, and then fails, or loses rows.
func TestPlansThatAreRefusedAtTheStart(t *testing.T) {
	f := newPlanFixture(t)
	closed := f.sql("SELECT window.end AS e FROM s GROUP BY window(t, '5 seconds')")
	for what, c := range map[string]struct {
		df    dataframe.DataFrame
		class string
	}{
		"a second watermark":   {f.sql("SELECT * FROM s").WithWatermark("t", time.Second), "_LEGACY_ERROR_TEMP_3076"},
		"one above a window":   {closed.WithWatermark("e", 0), "_LEGACY_ERROR_TEMP_3076"},
		"two times":            {f.sql("SELECT t, t AS u FROM s").Distinct(), "_LEGACY_ERROR_TEMP_3077"},
		"a field as the time":  {f.sql("SELECT struct(t) AS x FROM raw").WithWatermark("x.t", 0), "UNSUPPORTED_FEATURE"},
		"a pivot's own values": {f.raw.GroupBy("t").Pivot("k").Count(), "_LEGACY_ERROR_TEMP_3063"},
		"a lateral stream": {
			f.sql("SELECT * FROM range(2), LATERAL (SELECT * FROM raw WHERE k = id)"), "_LEGACY_ERROR_TEMP_3102",
		},
		"a recursion": {
			f.sql("WITH RECURSIVE r AS (SELECT k FROM raw UNION ALL SELECT k + 1 FROM r WHERE k < 3) SELECT * FROM r"),
			"_LEGACY_ERROR_TEMP_3102",
		},
	} {
		_, err := c.df.WriteStream().Format("noop").Start(t.Context())
		planAssertClass(t, c.class, err, what)
	}
}

func TestBatchActionsOnAStreamChangeNothing(t *testing.T) {
	f, ctx := newPlanFixture(t), t.Context()
	folder := filepath.Join(t.TempDir(), "out")
	f.sql("CREATE TABLE kept AS SELECT TIMESTAMP '2020-01-01' AS t, 1L AS k")
	for _, statement := range []string{
		"INSERT OVERWRITE kept SELECT * FROM s",
		"INSERT OVERWRITE DIRECTORY '" + folder + "' USING json SELECT * FROM s",
		"CREATE TABLE made AS SELECT * FROM s",
		"CREATE TABLE made USING parquet LOCATION '" + folder + "' AS SELECT * FROM s",
		"CREATE TABLE made USING delta LOCATION '" + folder + "' AS SELECT * FROM s",
		"CREATE OR REPLACE TABLE kept AS SELECT * FROM s",
		"MERGE INTO kept USING s ON kept.k = s.k WHEN NOT MATCHED BY SOURCE THEN DELETE",
		"CACHE LAZY TABLE s",
		"CACHE TABLE made AS SELECT * FROM s",
		"EXPLAIN ANALYZE SELECT * FROM s",
	} {
		_, err := f.spark.SQL(ctx, statement)
		planAssertClass(t, "_LEGACY_ERROR_TEMP_3102", err, statement)
	}
	_, err := f.spark.SQL(ctx, "CREATE VIEW made AS SELECT * FROM s")
	planAssertClass(t, "INVALID_TEMP_OBJ_REFERENCE", err, "a permanent view")

	_, counted := f.raw.Limit(0).Count(ctx)
	_, cached := f.raw.Cache().Schema(ctx)
	_, collected := rdd.FromDataFrame[dataframe.Row](f.raw).Collect(ctx)
	for what, err := range map[string]error{"Count": counted, "Cache": cached, "an RDD": collected} {
		planAssertClass(t, "_LEGACY_ERROR_TEMP_3102", err, what)
	}
	w := f.raw.Write().Mode("overwrite")
	for what, err := range map[string]error{
		"Save":        w.Parquet(ctx, folder),
		"SaveAsTable": w.SaveAsTable(ctx, "kept"),
		"InsertInto":  w.InsertInto(ctx, "kept"),
	} {
		planAssertClass(t, "CALL_ON_STREAMING_DATASET_UNSUPPORTED", err, what)
	}

	assert.NoDirExists(t, folder)
	assert.Equal(t, []string{"1"}, rowsOf(t, f.sql("SELECT k FROM kept")))
	assert.Equal(t, []string{"kept", "raw", "s"}, rowsOf(t, f.sql("SHOW TABLES").Select("tableName")))
	isStreaming, err := f.sql("SELECT * FROM s").IsStreaming(ctx)
	require.NoError(t, err)
	assert.True(t, isStreaming)
}

func TestExplainShowsWhatAStreamReadsAndKeeps(t *testing.T) {
	f := newPlanFixture(t)
	df := f.spark.ReadStream().Schema("t TIMESTAMP, k INT, v INT, unused STRING").JSON(t.TempDir()).
		WithWatermark("t", time.Minute).Where("v > 0").DropDuplicatesWithinWatermark("k").Select("k")
	var text strings.Builder
	require.NoError(t, df.Explain(t.Context(), dataframe.To(&text)))
	const want = `(?s)Deduplicate within the watermark by \[k#.*Watermark t#\d+ delay=1m0s.*Filter \(v#.*Scan json`
	assert.Regexp(t, want, text.String())
	assert.NotContains(t, text.String(), "unused")
}

func TestDeduplicationResumesOnlyIfItsKeysAreTheSame(t *testing.T) {
	f, checkpoint := newPlanFixture(t), t.TempDir()
	var got batches
	catchUp := func(df dataframe.DataFrame) error {
		return runAvailable(t, df.WriteStream().Option("checkpointLocation", checkpoint).ForeachBatch(got.add))
	}
	f.put(planRow{1, 1})
	require.NoError(t, catchUp(f.sql("SELECT concat(k, 'hunter2') AS a FROM raw").Distinct()))
	f.put(planRow{2, 1}, planRow{2, 2}, planRow{2, 3})
	for _, other := range []string{"concat(k + 1, 'hunter2')", "concat(k, 'other')"} {
		err := catchUp(f.sql("SELECT " + other + " AS a FROM raw").Distinct())
		require.ErrorContains(t, err, "the values so far")
		assert.NotContains(t, err.Error(), "hunter2")
	}
	renamed := f.sql("SELECT concat(j, 'hunter2') AS b FROM (SELECT k AS j FROM s) WHERE j < 3")
	require.NoError(t, catchUp(renamed.Distinct()))
	assert.Equal(t, []string{"0: 1hunter2", "1: 2hunter2"}, got.take()[:2])
}

func TestDeduplicationThatHasForgottenKeysNeedsItsWatermark(t *testing.T) {
	f, checkpoint := newPlanFixture(t), t.TempDir()
	catchUp := func(view string) error {
		writer := f.sql("SELECT t, k FROM " + view).Distinct().WriteStream()
		return runAvailable(t, writer.Option("checkpointLocation", checkpoint).Format("noop"))
	}
	f.put(planRow{1, 1})
	require.NoError(t, catchUp("s"))
	assert.ErrorContains(t, catchUp("raw"), "until the watermark passes")
}

func TestDeduplicationReportsItsRows(t *testing.T) {
	f := newPlanFixture(t)
	f.put(planRow{1, 1}, planRow{1, 1}, planRow{10, 1})
	f.put(planRow{20, 1})
	f.put(planRow{10, 2}, planRow{3, 1}, planRow{21, 1})
	var got [][4]int64
	for _, report := range planProgress(t, f.sql("SELECT * FROM s").Distinct().WriteStream().Format("noop")) {
		op := report.StateOperators[0]
		got = append(got, [4]int64{op.NumRowsUpdated, op.NumRowsDroppedByWatermark, op.NumRowsRemoved, op.NumRowsTotal})
	}
	assert.Equal(t, [][4]int64{{2, 0, 0, 2}, {1, 0, 2, 1}, {1, 2, 1, 1}, {0, 0, 1, 0}}, got)
}

func TestStreamAndWatermarkAreStillNames(t *testing.T) {
	f := newPlanFixture(t)
	f.sql("CREATE TEMP VIEW stream AS SELECT 1 AS watermark, 2 AS delay, TIMESTAMP '2020-01-01' AS t")
	for _, text := range []string{
		"SELECT watermark FROM stream",
		"SELECT watermark FROM stream WHERE delay = 2",
		"SELECT x.watermark FROM stream AS x",
		"SELECT a FROM stream x (a, b, c)",
		"SELECT watermark.watermark FROM stream AS watermark JOIN range(1) watermark2",
		"SELECT watermark.id + 1 FROM range(1) watermark JOIN stream WATERMARK t DELAY OF INTERVAL 1 MONTH",
		"SELECT watermark FROM stream TABLESAMPLE (100 PERCENT) LIMIT 1",
	} {
		assert.Equal(t, []string{"1"}, rowsOf(t, f.sql(text)), text)
	}
	added := f.sql("SELECT * FROM range(1) WATERMARK timestamp_seconds(id) e DELAY OF INTERVAL '1' MINUTE")
	assert.Equal(t, []string{"1970-01-01 00:00:00|0"}, rowsOf(t, added))
	assert.Equal(t, []string{"0"}, rowsOf(t, f.sql("SELECT 0").WithWatermark("missing", 0)))
	for clause, class := range map[string]string{
		"t DELAY OF INTERVAL -1 SECOND": "INVALID_PARAMETER_VALUE",
		"t DELAY OF INTERVAL 300 YEARS": "INVALID_PARAMETER_VALUE",
		"t DELAY OF '1 second'":         "PARSE_SYNTAX_ERROR",
	} {
		_, err := f.spark.SQL(t.Context(), "SELECT * FROM raw WATERMARK "+clause)
		planAssertClass(t, class, err, clause)
	}
}

// Spark's applyInArrow gets its groups so too.
func TestFlatMapGroupsGetsTheGroupsOfEachBatch(t *testing.T) {
	_, stream := wordsOf(start(t), []string{"a", "b", "a"}, []string{"a"})
	join := func(words []string) ([]string, error) { return []string{strings.Join(words, "")}, nil }
	joined := dataframe.FlatMapGroups(stream.GroupBy("value"), join)
	counted := stream.GroupBy("value").Count().Select("value")
	for _, c := range []struct {
		df   dataframe.DataFrame
		mode streaming.OutputMode
		want []string
	}{
		{joined, streaming.Append, []string{"0: aa b", "1: a"}},
		{joined, streaming.Update, []string{"0: aa b", "1: a"}},
		{joined.GroupBy("value").Count(), streaming.Complete, []string{"0: aa|1 b|1", "1: aa|1 a|1 b|1"}},
		{dataframe.FlatMapGroups(counted.GroupBy("value"), join), streaming.Complete, []string{"0: a b", "1: a b"}},
	} {
		var got batches
		require.NoError(t, runAvailable(t, c.df.WriteStream().OutputMode(c.mode).ForeachBatch(got.add)))
		assert.Equal(t, c.want, got.take())
	}
}
