package dataframe_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/dataframe/window"
)

const wordsFile = "../testdata/wordcount.txt"

func TestWordCount(t *testing.T) {
	type wordCount struct {
		Word  string `gosql:"word"`
		Count int64
	}
	spark := start(t)
	lines := spark.Read().TextFile(wordsFile)
	n, err := lines.Count(t.Context())
	require.NoError(t, err)
	assert.Equal(t, int64(5), n)
	for _, words := range []dataframe.DataFrame{
		dataframe.FlatMap(lines, strings.Fields),
		lines.Select(f.Explode(f.Split(f.Col("value"), `\s+`)).As("value")),
	} {
		counts := words.GroupBy("value").Count().OrderBy(f.Col("count").Desc(), "value")
		assert.Equal(t, "[spark,11] [hive,6] [mapreduce,4] [hadoop,3] [hdfs,2] [sql,2]", text(t, counts))
		require.NoError(t, words.CreateOrReplaceTempView(t.Context(), "tmp_view_word"))
		counts = query(t, spark, "SELECT value AS word, COUNT(1) AS count FROM tmp_view_word WHERE value <> ? GROUP BY value", "sql")
		assert.ElementsMatch(t, []wordCount{{"spark", 11}, {"hive", 6}, {"mapreduce", 4}, {"hadoop", 3}, {"hdfs", 2}}, collect[wordCount](t, counts))
	}
}

func TestNarrowStepsShareAStage(t *testing.T) {
	lines := dataframe.Filter(start(t).Read().TextFile(wordsFile), func(line string) bool { return strings.Contains(line, "hdfs") })
	words := dataframe.FlatMap(dataframe.Map(lines, strings.ToUpper), strings.Fields).Filter("value <> 'HIVE'")
	stages := func(df dataframe.DataFrame) int {
		return len(regexp.MustCompile(`(?m)^Stage \d`).FindAllString(explained(t, df, dataframe.Analyze()), -1))
	}
	assert.Equal(t, "[HDFS] [HDFS] [MAPREDUCE] [MAPREDUCE] [SPARK]", text(t, words))
	assert.Equal(t, 1, stages(words))
	assert.Equal(t, 2, stages(words.Union(words).GroupBy("value").Count()))
}

func TestNothingRunsBeforeAnAction(t *testing.T) {
	var calls atomic.Int64
	path := filepath.Join(t.TempDir(), "later.txt")
	lengths := dataframe.Map(start(t).Read().TextFile(path), func(line string) int { calls.Add(1); return len(line) })
	df := lengths.Cache().Na().Fill(0).GroupBy("value").Sum().OrderBy("value")
	require.NoError(t, df.Err(), "the file need not exist yet")
	require.NoError(t, os.WriteFile(path, []byte("ab\ncd\n"), 0o600))
	require.NoError(t, df.CreateTempView(t.Context(), "v"))
	explained(t, df)
	assert.Zero(t, calls.Load())
	assert.Equal(t, "[2,4]", text(t, df))
	assert.Equal(t, int64(2), calls.Load())
}

func line() int {
	_, _, n, _ := runtime.Caller(1)
	return n
}

func TestErrorsNameTheGoCall(t *testing.T) {
	spark := start(t)
	staff := staffOf(spark)
	for _, c := range []struct {
		class string
		line  int
		df    dataframe.DataFrame
	}{
		{"UNRESOLVED_COLUMN.WITH_SUGGESTION", line(), staff.Select("surname").Limit(1)},
		{"UNRESOLVED_COLUMN.WITH_SUGGESTION", line(), staff.Na().Drop("surname").Limit(1)},
		{"UNRESOLVED_COLUMN.WITH_SUGGESTION", line(), dataframe.Map(staff, func(struct{ Surname string }) int { return 0 })},
		{"DIVIDE_BY_ZERO", line(), staff.Select(f.Col("id").Div(0))},
		{"CAST_INVALID_INPUT", line(), staff.Select(f.Col("name").Cast("int"))},
		{"TABLE_OR_VIEW_NOT_FOUND", line(), spark.Table("nothing")},
		{"PATH_NOT_FOUND", line(), spark.Read().Text("nothing")},
		{"UNSUPPORTED_JOIN_TYPE", line(), staff.Join(staff, "id", "sideways").Distinct()},
		{"UNSUPPORTED_EXPR_FOR_OPERATOR", line(), staff.Select(f.Desc("id"))},
		{"UNPIVOT_VALUE_DATA_TYPE_MISMATCH", line(), staff.WithColumn("xs", f.Array()).Transpose("name")},
		{"INVALID_PARAMETER_VALUE", line(), staff.OrderBy(1)},
		{"INVALID_PARAMETER_VALUE", line(), staff.GroupBy(1).Count()},
		{"INVALID_PARAMETER_VALUE", line(), staff.Repartition(-1)},
		{"INVALID_PARAMETER_VALUE", line(), staff.Summary("median")},
		{"INVALID_PARAMETER_VALUE", line(), staff.Select(f.Col("id").Otherwise(1))},
		{"INVALID_PARAMETER_VALUE", line(), staff.Select(f.Col("id").Over(window.Spec{}))},
		{"INVALID_PARAMETER_VALUE", line(), staff.Select(staff.ColRegex("("))},
		{"INVALID_PARAMETER_VALUE.NULL", line(), staff.Select(dataframe.Column{})},
		{"ASSIGNMENT_ARITY_MISMATCH", line(), staff.ToDF("a")},
		{"ENCODER_NOT_FOUND", line(), staff.Select(f.Lit(make(chan int)))},
		{"NO_ACTIVE_SESSION", line(), staff.Union(dataframe.DataFrame{})},
	} {
		err := failure(t, c.df)
		assert.Equal(t, c.class, err.Class, "line %d", c.line)
		assert.Contains(t, err.Error(), "dataframe_test.go:"+strconv.Itoa(c.line)+")")
	}
	assert.Equal(t, "NO_ACTIVE_SESSION", failure(t, dataframe.DataFrame{}.Na().Drop().Cache().Describe()).Class)
}

func TestDSLAndSQLOptimizeAlike(t *testing.T) {
	spark := start(t)
	require.NoError(t, staffOf(spark).Write().SaveAsTable(t.Context(), "staff"))
	require.NoError(t, teamsOf(spark).Write().SaveAsTable(t.Context(), "teams"))
	staff, teams := spark.Table("staff"), spark.Table("teams")
	optimized := func(df dataframe.DataFrame) string {
		_, plan, found := strings.Cut(explained(t, df, dataframe.Extended()), "== Optimized Logical Plan ==")
		require.True(t, found)
		var ids []string
		return regexp.MustCompile(`#\d+`).ReplaceAllStringFunc(plan, func(id string) string {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
			return "#" + strconv.Itoa(slices.Index(ids, id))
		})
	}
	for twin, df := range map[string]dataframe.DataFrame{
		"SELECT name FROM staff WHERE age > 30 AND team = 'dev'": staff.Filter(f.Col("age").Gt(30)).Select("name", "team").Filter("team = 'dev'").Drop("team"),
		"SELECT floor, sum(pay) AS total FROM staff JOIN teams USING (team) WHERE age < 40 GROUP BY floor ORDER BY total DESC LIMIT 2": staff.Join(teams, "team").
			Filter(f.Col("age").Lt(40)).GroupBy("floor").Agg(f.Sum("pay").As("total")).OrderBy(f.Desc("total")).Limit(2),
		"SELECT id, rank() OVER (PARTITION BY team ORDER BY age) AS r FROM staff": staff.Select("id", f.Rank().Over(window.PartitionBy("team").OrderBy("age")).As("r")),
		"SELECT * FROM teams WHERE team IN (SELECT team FROM staff)":              teams.Filter(f.Col("team").IsIn(staff.Select("team"))),
	} {
		assert.Equal(t, optimized(query(t, spark, twin)), optimized(df), twin)
	}
}

func TestCacheKeepsRowsUntilUnpersist(t *testing.T) {
	var calls atomic.Int64
	spark := start(t)
	doubled := dataframe.Map(spark.Range(3), func(n int64) int64 { calls.Add(1); return 2 * n }).As("d")
	cached := doubled.Cache()
	plus := cached.Select(f.Col("d.value").Add(doubled.Col("value")))
	assert.Equal(t, "[0] [4] [8]", text(t, plus))
	assert.Equal(t, "[4]", text(t, cached.Join(cached, "value").Filter("value > 2")))
	assert.Equal(t, int64(3), calls.Load())
	assert.True(t, cached.IsCached())
	assert.False(t, doubled.IsCached())
	cached.Unpersist()
	assert.False(t, cached.IsCached())
	assert.Equal(t, "[0] [4] [8]", text(t, plus))
	assert.Equal(t, int64(6), calls.Load())

	kept, err := doubled.LocalCheckpoint(t.Context())
	require.NoError(t, err)
	assert.Equal(t, int64(9), calls.Load())
	assert.Equal(t, "[0] [2] [4]", text(t, kept))
	assert.Equal(t, int64(9), calls.Load())
}

func TestActions(t *testing.T) {
	ctx, df := t.Context(), start(t).Range(5000)
	last, err := df.Tail(ctx, 2)
	require.NoError(t, err)
	assert.Equal(t, []any{int64(4998), int64(4999)}, []any{last[0].Get(0), last[1].Get(0)})
	first, err := dataframe.First[int](ctx, df.Offset(7))
	require.NoError(t, err)
	assert.Equal(t, 7, first)
	_, err = df.Limit(0).First(ctx)
	require.ErrorIs(t, err, sql.ErrNoRows)
	for filter, want := range map[string]bool{"id < 0": true, "id = 4000": false} {
		empty, err := df.Filter(filter).IsEmpty(ctx)
		require.NoError(t, err)
		assert.Equal(t, want, empty)
	}
}

func TestLeavingTheLoopOrCancellingStopsTheJob(t *testing.T) {
	endless := start(t).Range(1 << 60)
	for n, err := range dataframe.Rows[int64](t.Context(), endless) {
		if require.NoError(t, err); n == 3000 {
			break
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range dataframe.Rows[int64](ctx, endless) {
		cancel()
	}
	assert.ErrorIs(t, last, context.Canceled)
}

func TestSamples(t *testing.T) {
	const rows = 20000
	df := start(t).Range(rows)
	sample := df.Sample(0.1)
	assert.InDelta(t, 2000, len(collect[int](t, df.Sample(0.1, 1))), 200)
	assert.Equal(t, collect[int](t, sample), collect[int](t, sample), "each action has the same seed")
	assert.InDelta(t, 2*rows, len(collect[int](t, df.SampleWithReplacement(2, 1))), 1000)

	parts := df.Repartition(3).RandomSplit([]float64{3, 1}, 7)
	large, small := collect[int](t, parts[0]), collect[int](t, parts[1])
	assert.InDelta(t, rows/4, len(small), 300)
	assert.Equal(t, collect[int](t, df), slices.Sorted(slices.Values(append(large, small...))))

	strata := df.Stat().SampleBy(f.Col("id").Mod(3), map[int]float64{0: 1, 1: 0.5}, 1).GroupBy(f.Col("id").Mod(3).As("k")).Count()
	counts := collect[int](t, strata.OrderBy("k").Select("count"))
	require.Len(t, counts, 2)
	assert.Equal(t, 6667, counts[0])
	assert.InDelta(t, 3333, counts[1], 200)
}

func TestFreqItems(t *testing.T) {
	items := staffOf(start(t)).Stat().FreqItems(0.4, "team", "age")
	assert.Equal(t, "[[dev ops],[41]]", text(t, items.Select(f.SortArray("team_freqItems"), "age_freqItems")))
}

func TestPartitioning(t *testing.T) {
	df := start(t).Range(0, 900, 1, 6)
	partitions := func(df dataframe.DataFrame) dataframe.GroupedData {
		return df.WithColumn("p", f.SparkPartitionID()).GroupBy("p")
	}
	for want, df := range map[int]dataframe.DataFrame{2: df.Coalesce(2), 5: df.Repartition(5), 4: df.Hint("repartition", 4, "id"), 3: df.RepartitionByRange(3, f.Desc("id"))} {
		assert.Len(t, collect[dataframe.Row](t, partitions(df).Count()), want)
	}
	sorted := collect[int](t, df.RepartitionByRange(3, f.Desc("id")).SortWithinPartitions(f.Desc("id")))
	slices.Reverse(sorted)
	assert.Equal(t, collect[int](t, df), sorted)
}

func TestNaTellsColumnsOfOneNameApart(t *testing.T) {
	staff := staffOf(start(t))
	pairs := staff.As("a").Join(staff.As("b"), f.Expr("a.id + 1 = b.id")).Select("a.id", "a.age", "b.age")
	assert.Equal(t, "[1,36,0] [2,0,41]", text(t, pairs.Na().Fill(0, "age").OrderBy("id").Limit(2)))
	assert.Equal(t, "[29] [41]", text(t, pairs.Na().Drop().OrderBy("a.id").Select("b.age")))
}

func TestLongChains(t *testing.T) {
	one := start(t).Range(1)
	union, filled, doubling := one, one, f.Col("id")
	for range 300 {
		union, filled, doubling = union.Union(one), filled.WithColumn("id", f.Col("id").Add(1)).Na().Fill(0), doubling.Add(doubling)
	}
	assert.Equal(t, "[301]", text(t, union.GroupBy().Count()))
	assert.Equal(t, "[300]", text(t, filled))
	assert.Equal(t, "FAILED_TO_PARSE_TOO_COMPLEX", failure(t, one.Select(doubling)).Class)
}

func TestARandomKeyIsDrawnOnce(t *testing.T) {
	df, drawn := start(t).Range(10000), f.Floor(f.Rand(1).Mul(50))
	for _, key := range []dataframe.Column{drawn, drawn.As("k")} {
		keys := collect[int](t, df.GroupBy(key).Count().Drop("count"))
		assert.ElementsMatch(t, collect[int](t, start(t).Range(50)), keys)
	}
}
