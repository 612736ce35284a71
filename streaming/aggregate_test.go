package streaming_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

// aggregateRig runs queries on a stream of numbers, each time in a new session and on the same checkpoint.
type aggregateRig struct {
	t          *testing.T
	columns    string // of the view s: computed from id, and separated by semicolons
	settings   []string
	checkpoint string
	ids        journal[int64]

	rows     []string // of the last batch
	progress *event.Progress
}

func newAggregateRig(t *testing.T, columns string, settings ...string) *aggregateRig {
	return &aggregateRig{t: t, columns: columns, settings: settings, checkpoint: t.TempDir()}
}

// put adds a batch of the IDs from up to to.
func (r *aggregateRig) put(from, to int64) {
	var ids []int64
	for id := from; id < to; id++ {
		ids = append(ids, id)
	}
	r.ids.put(ids...)
}

// query returns SQL on the view s of some IDs. A column t gets a watermark, ten seconds behind.
func (r *aggregateRig) query(sql string, ids func(*session.Session) dataframe.DataFrame) dataframe.DataFrame {
	spark := start(r.t, r.settings...)
	require.NoError(r.t, spark.Register("gather", udf.Aggregate(
		func(s *[]string, v string) error { *s = append(*s, v); return nil },
		func(s *[]string, more []string) error { *s = append(*s, more...); return nil },
		func(s []string) (string, error) { return strings.Join(s, "+"), nil })))
	view := ids(spark).ToDF("id").SelectExpr(strings.Split(r.columns, ";")...)
	if strings.Contains(r.columns+";", " AS t;") {
		view = view.WithWatermark("t", 10*time.Second)
	}
	require.NoError(r.t, view.CreateOrReplaceTempView(r.t.Context(), "s"))
	df, err := spark.SQL(r.t.Context(), sql)
	require.NoError(r.t, err)
	return df
}

// resume runs the batches that are waiting.
func (r *aggregateRig) resume(sql string, mode streaming.OutputMode) error {
	df := r.query(sql, func(spark *session.Session) dataframe.DataFrame { return source.ReadReplayable(spark, &r.ids) })
	query, err := df.WriteStream().OutputMode(mode).Option("checkpointLocation", r.checkpoint).
		ForeachBatch(func(ctx context.Context, batch dataframe.DataFrame, _ int64) (err error) {
			r.rows, err = sortedRows(ctx, batch)
			return err
		}).Trigger(streaming.AvailableNow()).Start(r.t.Context())
	if err != nil {
		return err
	}
	err = query.AwaitTermination(r.t.Context())
	r.progress = query.LastProgress()
	return err
}

// atOnce returns the rows of an ordinary query on the IDs up to end.
func (r *aggregateRig) atOnce(sql string, end int64) []string {
	return rowsOf(r.t, r.query(sql, func(spark *session.Session) dataframe.DataFrame {
		df, err := spark.SQL(r.t.Context(), fmt.Sprintf("SELECT id FROM range(0, %d, 1, 1)", end))
		require.NoError(r.t, err)
		return df
	}))
}

// everyAggregate calls each function on the columns of everyAggregateColumns. Sums of doubles are exact there,
// and the other doubles are rounded, so that it does not matter where the rows are cut.
var everyAggregate = []string{
	"any_value(name, true)", "approx_count_distinct(name)", "avg(x)", "avg(d)", "avg(money)", "bit_and(x)", "bit_or(x)",
	"bit_xor(x)", "sha(bitmap_and_agg(unhex(hex(x + 64))))", "sha(bitmap_construct_agg(x))",
	"sha(bitmap_or_agg(unhex(hex(x))))", "bool_and(x > 2)", "bool_or(x > 20)", "collect_list(name)",
	"collect_list(struct(x, array(name)))", "collect_set(x % 5)", "round(corr(x, d), 8)", "count(*)", "count(x, name)",
	"count_if(x > 9)", "sha(count_min_sketch(x, 0.1d, 0.9d, 1))", "round(covar_pop(x, d), 8)",
	"round(covar_samp(x, d), 8)", "first(x)", "first(map(1, name))", "gather(name)", "histogram_numeric(d, 100)",
	"round(kurtosis(d), 8)", "last(name)", "last(x, true)", "listagg(name, ',')",
	"listagg(name) WITHIN GROUP (ORDER BY d DESC)", "max(x)", "max(name)", "max(array(d))", "max_by(name, x)",
	"median(x)", "min(d)", "min(money)", "min(name) FILTER (WHERE x > 20)", "min_by(x, name)", "mode(x % 3, true)",
	"percentile(d, array(0.1, 0.9), x)", "percentile_approx(d, array(0.25, 0.5))",
	"percentile_cont(0.3) WITHIN GROUP (ORDER BY d)", "percentile_disc(0.3) WITHIN GROUP (ORDER BY d DESC)",
	"round(regr_avgx(x, d), 8)", "round(regr_avgy(x, d), 8)", "regr_count(x, d)", "round(regr_intercept(x, d), 8)",
	"round(regr_r2(x, d), 8)", "round(regr_slope(x, d), 8)", "round(regr_sxx(x, d), 8)", "round(regr_sxy(x, d), 8)",
	"round(regr_syy(x, d), 8)", "schema_of_variant_agg(parse_json(concat('{\"f', x % 4, '\": ', d, '}')))",
	"round(skewness(d), 8)", "round(stddev_pop(d), 8)", "round(stddev_samp(d), 8)", "sum(x)", "sum(d)", "sum(money)",
	"sum(make_dt_interval(x))", "try_avg(x)", "try_sum(x * 300000000000000000)", "round(var_pop(d), 8)",
	"round(var_samp(d), 8)",
}

// Key 3 has only NULLs in x and name.
const everyAggregateColumns = "id % 4 AS k; timestamp_seconds(id) AS at; id / 4 AS d;" +
	"CAST(id / 8 AS DECIMAL(9, 3)) AS money; IF(id % 4 = 3 OR id % 7 = 0, NULL, id * 11 % 29) AS x;" +
	"IF(id % 4 = 3 OR id % 5 = 0, NULL, concat('n', id % 13)) AS name"

func TestEveryAggregateIsCalled(t *testing.T) {
	calls := strings.Join(everyAggregate, " ")
	for _, name := range builtin.Names() {
		if f := builtin.Lookup(name); f.Kind == builtin.Aggregate && f.Name == name && f.Help != "Not supported." {
			assert.Regexp(t, regexp.MustCompile(`\b`+name+`\(`), calls)
		}
	}
}

func TestEveryAggregateGivesWhatItWouldAtOnce(t *testing.T) {
	for _, c := range []struct {
		groupBy string
		mode    streaming.OutputMode
	}{
		{"", streaming.Update},
		{"GROUP BY k", streaming.Update},
		{"GROUP BY k, window(at, '40 seconds', '20 seconds')", streaming.Complete},
		{"GROUP BY k, session_window(at, '4 seconds')", streaming.Complete},
	} {
		t.Run(c.groupBy, func(t *testing.T) {
			t.Parallel()
			sql := "SELECT " + strings.Join(everyAggregate, ", ") + " FROM s " + c.groupBy
			r := newAggregateRig(t, everyAggregateColumns)
			r.put(0, 9)
			r.put(9, 30)
			require.NoError(t, r.resume(sql, c.mode))
			r.put(30, 31)
			r.put(31, 70)
			require.NoError(t, r.resume(sql, c.mode))
			assert.Equal(t, r.atOnce(sql, 70), r.rows)
		})
	}
}

func TestSessionsOfRandomRowsAreThoseOfOneQuery(t *testing.T) {
	const columns = "id; pmod(hash(id), 7) AS k; timestamp_seconds(pmod(hash(id, 1), 3000)) AS at;" +
		"concat(pmod(hash(id, 2), 9) - 1, ' seconds') AS gap"
	const sql = "SELECT k, session_window, count(*), sum(id) FROM s GROUP BY k, session_window(at, gap)"
	r, random, end := newAggregateRig(t, columns), rand.New(rand.NewPCG(1, 2)), int64(0)
	for _, most := range []int64{3, 300, 30, 3000, 1, 300, 6000} {
		from := end
		end += 1 + most/2 + random.Int64N(most)/2
		r.put(from, end)
	}
	require.NoError(t, r.resume(sql, streaming.Complete))
	assert.Equal(t, r.atOnce(sql, end), r.rows)
}

// HAVING must see whole sessions. Spark tests each row's own before it merges them, which cuts sessions short.
func TestAFilterOnASessionComesAfterTheMerge(t *testing.T) {
	const sql = "SELECT unix_seconds(session_window.start), count(*) FROM s GROUP BY k, session_window(at, '6 seconds') " +
		"HAVING session_window.start > timestamp_seconds(0)"
	r := newAggregateRig(t, "1 AS k; timestamp_seconds(id * 5) AS at")
	r.ids.put(0, 1, 8, 9)
	require.NoError(t, r.resume(sql, streaming.Complete))
	assert.Equal(t, []string{"40|2"}, r.rows)
}

// The groups' lists take more than the pool has, so they can only be merged a few at a time.
func TestLargeStatesAreMergedInPieces(t *testing.T) {
	const columns = "id % 200 AS k; timestamp_seconds(id) AS at; repeat(CAST(id % 10 AS STRING), 20000) AS text"
	for _, groupBy := range []string{"k", "k, session_window(at, '1 hour')"} {
		r := newAggregateRig(t, columns, conf.MemoryLimit.Name+"=8m", "spark.local.dir="+t.TempDir())
		sql := "SELECT size(collect_list(text)), count(*) FROM s GROUP BY " + groupBy
		r.put(0, 600)
		r.put(600, 800)
		require.NoError(t, r.resume(sql, streaming.Complete), groupBy)
		assert.Equal(t, slices.Repeat([]string{"4|4"}, 200), r.rows, groupBy)
	}
}

func TestAGroupThatOutgrowsThePoolIsAnError(t *testing.T) {
	r := newAggregateRig(t, "repeat('x', 500000) AS text", conf.MemoryLimit.Name+"=8m", "spark.local.dir="+t.TempDir())
	for id := range int64(20) {
		r.put(id, id+1)
	}
	err := r.resume("SELECT size(collect_list(text)) FROM s", streaming.Update)
	require.ErrorContains(t, err, "UNABLE_TO_ACQUIRE_MEMORY")
	assert.NotEmpty(t, r.rows, "the first batches fit")
}

func TestTheStateOfASketchStaysSmall(t *testing.T) {
	const sql = "SELECT approx_count_distinct(id), percentile_approx(id, 0.5, 100), histogram_numeric(id, 8) FROM s"
	r := newAggregateRig(t, "id")
	for from := int64(0); from < 40_000; from += 2000 {
		r.put(from, from+2000)
	}
	require.NoError(t, r.resume(sql, streaming.Update))
	var stored int64
	require.NoError(t, filepath.WalkDir(r.checkpoint, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		stored += info.Size()
		return err
	}))
	assert.Less(t, stored, int64(40_000), "that is less than a byte a row")
}

func TestAnAggregationReportsWhatABatchDid(t *testing.T) {
	const sql = "SELECT count(*) FROM s GROUP BY window(t, '10 seconds')"
	r := newAggregateRig(t, "timestamp_seconds(id) AS t", conf.NoDataBatches.Name+"=false")
	r.ids.put(5, 15, 25, 35) // The watermark goes to 25,
	r.ids.put(26, 45)        // and then to 35.
	r.ids.put(1, 2, 19, 27, 36, 55)
	require.NoError(t, r.resume(sql, streaming.Append))
	assert.Equal(t, []string{"3"}, r.rows)
	got := r.progress.StateOperators[0]
	// As in Spark, the late rows of one group count once.
	assert.Equal(t, []int64{3, 3, 1, 2},
		[]int64{got.NumRowsTotal, got.NumRowsUpdated, got.NumRowsRemoved, got.NumRowsDroppedByWatermark})
}

func TestStateFitsOnlyAnAggregationThatMeansTheSame(t *testing.T) {
	const (
		columns = "timestamp_seconds(id) AS t; id % 2 AS k; id % 3 AS j; CAST(id AS DECIMAL(9, 2)) AS x"
		sql     = "SELECT k, sum(x) FROM s GROUP BY k, window(t, '1 minute')"
		misfit  = "does not fit the checkpoint"
	)
	r := newAggregateRig(t, columns)
	r.ids.put(1, 3)
	require.NoError(t, r.resume(sql, streaming.Update))
	r.ids.put(5)
	for _, change := range [][2]string{
		{"sum(x)", "avg(x)"}, {"sum(x)", "sum(-x)"}, {"sum(x)", "sum(x) FILTER (WHERE j > 0)"}, {"k,", "j,"},
		{"'1 minute'", "'2 minutes'"}, {"'1 minute'", "'1 minute', '30 seconds'"}, {"9, 2", "9, 3"},
	} {
		r.columns = strings.ReplaceAll(columns, change[0], change[1])
		changed := strings.ReplaceAll(sql, change[0], change[1])
		require.ErrorContains(t, r.resume(changed, streaming.Update), misfit, change[1])
	}
	r.columns = columns
	require.ErrorContains(t, r.resume(sql, streaming.Complete), misfit, "it would miss the windows that were dropped")
	const same = "SELECT key, sum(y) + 1 AS total FROM (SELECT t, k AS key, x AS y FROM s WHERE j < 9) " +
		"GROUP BY key, window(t, '60 seconds')"
	r.settings = []string{conf.NoDataBatches.Name + "=false"}
	require.NoError(t, r.resume(same, streaming.Update))
	assert.Equal(t, []string{"1|10.00"}, r.rows)
}

func TestStateKnowsWhatItsFunctionsHaveBound(t *testing.T) {
	const (
		columns = "id; timestamp_seconds(id) AS t; string(id) AS v"
		zone    = "spark.sql.session.timeZone="
	)
	for _, c := range []struct {
		list, from, to, setting string
		fits                    bool
	}{
		{list: "v LIKE '1%' ESCAPE '!', count(*)", from: "!", to: "?"},
		{list: "mask(v, 'X', 'x', 'n'), count(*)", from: "'n'", to: "'m'"},
		{list: "to_json(struct(t), map('timestampFormat', 'HH')), count(*)", from: "HH", to: "mm"},
		{list: "sum(from_json(v, 'a DECIMAL(9, 2)').a)", from: "9, 2", to: "9, 3"},
		{list: "approx_percentile(id, 0.5, 100)", from: "100", to: "10"},
		{list: "first(v, true)", from: "true", to: "false"},
		{list: "to_date(t), count(*)", setting: zone + "Asia/Tokyo"},
		{list: "max(hour(t))", setting: zone + "Europe/London"},
		{list: "to_date(t), count(*)", setting: zone + "Etc/UTC", fits: true},
		{list: "t, max(bigint(t))", setting: zone + "Asia/Tokyo", fits: true},
		{list: "hour(t), max(CAST(v AS INT) + 1)", setting: "spark.sql.ansi.enabled=false", fits: true},
		{list: "sum(CAST(v AS INT))", from: "CAST", to: "TRY_CAST", fits: true},
	} {
		r := newAggregateRig(t, columns)
		sql := "SELECT " + c.list + " FROM s GROUP BY ALL"
		r.ids.put(1)
		require.NoError(t, r.resume(sql, streaming.Complete), sql)
		r.settings = strings.Fields(c.setting)
		if err := r.resume(strings.Replace(sql, c.from, c.to, 1), streaming.Complete); c.fits {
			assert.NoError(t, err, c)
		} else {
			assert.ErrorContains(t, err, "does not fit the checkpoint", c)
		}
	}
}

// Spark has these classes too, but fails only in its first batch.
func TestAggregationsThatAreRefusedAtTheStart(t *testing.T) {
	for groupBy, class := range map[string]string{
		"session_window(t, '5 seconds')": "_LEGACY_ERROR_TEMP_3068",
		"window(t, '5 seconds'), t":      "_LEGACY_ERROR_TEMP_3077",
	} {
		r := newAggregateRig(t, "timestamp_seconds(id) AS t")
		var refusal *types.Error
		require.ErrorAs(t, r.resume("SELECT count(*) FROM s GROUP BY "+groupBy, streaming.Append), &refusal)
		assert.Equal(t, class, refusal.Class)
	}
}
