package streaming_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/types"
)

// joinRow has a time in milliseconds. A time or a key that is negative stands for NULL.
type joinRow struct {
	Millis  int64
	Key, ID int
}

// joinPair is the streams l and r, each with the columns t, k and id.
type joinPair struct {
	spark       *session.Session
	left, right journal[joinRow]
	checkpoint  string
}

const (
	joinDelay   = 3 * time.Second
	noWatermark = -1
)

func newJoinPair(t *testing.T, spark *session.Session, leftDelay, rightDelay time.Duration) *joinPair {
	p := &joinPair{spark: spark, checkpoint: t.TempDir()}
	joinView(t, "l", source.ReadReplayable(spark, &p.left), leftDelay)
	joinView(t, "r", source.ReadReplayable(spark, &p.right), rightDelay)
	return p
}

func joinView(t *testing.T, name string, rows dataframe.DataFrame, delay time.Duration) {
	rows = rows.SelectExpr("timestamp_millis(if(Millis < 0, NULL, Millis)) AS t", "if(Key < 0, NULL, Key) AS k", "ID AS id")
	if delay != noWatermark {
		rows = rows.WithWatermark("t", delay)
	}
	require.NoError(t, rows.CreateOrReplaceTempView(t.Context(), name))
}

// catchUp starts a query again from the pair's checkpoint, and returns the rows of its batches.
func (p *joinPair) catchUp(t *testing.T, sql string) (rows []string, err error) {
	df, err := p.spark.SQL(t.Context(), sql)
	require.NoError(t, err)
	collect := func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
		more, err := sortedRows(ctx, batch)
		rows = append(rows, more...)
		return err
	}
	err = runAvailable(t, df.WriteStream().Option("checkpointLocation", p.checkpoint).ForeachBatch(collect))
	return rows, err
}

func (p *joinPair) mustCatchUp(t *testing.T, sql string) []string {
	rows, err := p.catchUp(t, sql)
	require.NoError(t, err)
	return rows
}

// randomJoin returns a join whose state expires on both sides.
func randomJoin(random *rand.Rand, kind string) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	seconds := func() int { return random.IntN(4) }
	condition := []string{
		pick("l.k = r.k", "r.k <=> l.k", "l.k % 2 = r.k % 2"),
		pick("l.t = r.t",
			fmt.Sprintf("r.t BETWEEN l.t - INTERVAL %d SECONDS AND l.t + INTERVAL %d SECONDS", seconds(), seconds()),
			fmt.Sprintf("l.t + INTERVAL %d SECONDS < r.t AND l.t > r.t - INTERVAL 5 SECONDS", seconds()),
			fmt.Sprintf("bigint(r.t) - bigint(l.t) BETWEEN -%d AND %d", seconds(), seconds())),
		pick("true", "l.id % 4 > 0", "r.id % 4 > 0 AND l.k > 0", "(l.id + r.id) % 3 > 0"),
	}
	columns := "l.id, l.t, r.id, r.t"
	if kind == "LEFT SEMI" {
		columns = "l.id, l.t"
	}
	return fmt.Sprintf("SELECT %s FROM l %s JOIN r ON %s", columns, kind, strings.Join(condition, " AND "))
}

func TestJoinOfStreamsGivesTheRowsOfTheBatchJoin(t *testing.T) {
	kinds := []string{"INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI"}
	for seed := range 20 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			sql := randomJoin(random, kinds[seed%len(kinds)])
			var settings []string
			if seed%3 == 0 {
				settings = []string{conf.MemoryLimit.Name + "=1", conf.BatchSize.Name + "=5", "spark.local.dir=" + t.TempDir()}
			}
			p := newJoinPair(t, start(t, settings...), joinDelay, joinDelay)

			var got []string
			var all [2][]joinRow
			for step := range 7 {
				for side, stream := range []*journal[joinRow]{&p.left, &p.right} {
					var rows []joinRow
					for range random.IntN(14) {
						// No row is late, though some come as close to it as a quarter second.
						millis := int64(10_000 + 1500*step + 250*random.IntN(18))
						row := joinRow{millis, random.IntN(4) - 1, len(all[side]) + len(rows)}
						if random.IntN(15) == 0 {
							row.Millis = -1
						}
						rows = append(rows, row)
					}
					stream.put(rows...)
					all[side] = append(all[side], rows...)
				}
				if random.IntN(3) == 0 {
					got = append(got, p.mustCatchUp(t, sql)...)
				}
			}
			const last = 999_999 // the ID of two rows that pass every filter, and make all others expire
			p.left.put(joinRow{1e6, 1, last})
			p.right.put(joinRow{1e6, 1, last})
			got = append(got, p.mustCatchUp(t, sql)...)
			got = slices.DeleteFunc(got, func(row string) bool { return strings.Contains(row, fmt.Sprint(last)) })
			slices.Sort(got)

			joinView(t, "l", p.spark.CreateDataFrame(all[0]), noWatermark)
			joinView(t, "r", p.spark.CreateDataFrame(all[1]), noWatermark)
			batch, err := p.spark.SQL(t.Context(), sql)
			require.NoError(t, err)
			want := rowsOf(t, batch)
			require.NotEmpty(t, want, sql)
			assert.Equal(t, want, got, sql)
		})
	}
}

// Spark 4.1.2 loses or invents a row in each of these. What is expected is the batch join's answer.
func TestJoinIsRightWhereSparkIsNot(t *testing.T) {
	const within = " AND r.t BETWEEN l.t AND l.t + INTERVAL 5 SECONDS"
	type step struct {
		left, right []joinRow
		want        []string
	}
	for name, c := range map[string]struct {
		from      string
		leftDelay time.Duration
		steps     []step
	}{
		"NULL keys do not match": {from: "l FULL JOIN r ON l.k = r.k" + within, steps: []step{
			{left: []joinRow{{10_000, -1, 1}}, right: []joinRow{{11_000, -1, 2}}},
			{[]joinRow{{50_000, 1, 3}}, []joinRow{{50_000, 2, 4}}, []string{"1|NULL", "NULL|2"}},
		}},
		"a row without a time is output": {from: "l LEFT JOIN r ON l.k = r.k" + within, steps: []step{
			{left: []joinRow{{-1, 1, 1}}, want: []string{"1|NULL"}},
		}},
		"the outer side needs no watermark": {from: "l LEFT JOIN r ON l.k = r.k" + within, leftDelay: noWatermark, steps: []step{
			{left: []joinRow{{10_000, 1, 1}}, right: []joinRow{{15_000, 2, 2}}},
			{right: []joinRow{{15_001, 2, 3}}, want: []string{"1|NULL"}},
		}},
		"a row waits until the time that the range names": {
			from: "(SELECT *, t + INTERVAL 100 SECONDS AS until FROM l) l LEFT JOIN r ON l.k = r.k AND r.t < until AND l.t <> r.t",
			steps: []step{
				{left: []joinRow{{10_000, 1, 1}, {20_000, 2, 2}}, right: []joinRow{{20_000, 3, 3}}},
				{right: []joinRow{{30_000, 1, 4}}, want: []string{"1|4"}},
				{[]joinRow{{120_000, 4, 5}}, []joinRow{{120_000, 5, 6}}, []string{"2|NULL"}},
			},
		},
		"a range of whole seconds holds for the whole second": {
			from: "l JOIN r ON l.k = r.k AND bigint(r.t) <= bigint(l.t) + 5",
			steps: []step{
				{left: []joinRow{{5_200, 1, 1}, {10_500, 2, 2}}, right: []joinRow{{10_500, 3, 3}}},
				{right: []joinRow{{10_700, 1, 4}}, want: []string{"1|4"}},
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newJoinPair(t, start(t), c.leftDelay, 0)
			for _, step := range c.steps {
				p.left.put(step.left...)
				p.right.put(step.right...)
				assert.Equal(t, step.want, p.mustCatchUp(t, "SELECT l.id, r.id FROM "+c.from))
			}
		})
	}
}

func TestJoinWaitsForADayOf25Hours(t *testing.T) {
	const query = "SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k AND r.t BETWEEN l.t AND l.t + INTERVAL 1 DAY"
	p := newJoinPair(t, start(t, "spark.sql.session.timeZone=Europe/Paris"), 0, 0)
	eve := time.Date(2026, time.October, 24, 10, 0, 0, 0, time.UTC)
	step := func(minutes int64, leftKey, rightKey int) []string {
		millis := eve.UnixMilli() + minutes*60_000
		p.left.put(joinRow{millis, leftKey, leftKey})
		p.right.put(joinRow{millis, rightKey, rightKey})
		return p.mustCatchUp(t, query)
	}
	assert.Empty(t, step(0, 1, 90))
	assert.Empty(t, step(24*60+30, 2, 91))
	assert.Equal(t, []string{"1|1"}, step(25*60, 3, 1))
	assert.Equal(t, []string{"2|NULL", "3|NULL"}, step(100*60, 4, 92))
	assert.Equal(t, []string{"4|NULL"}, step(124*60+1, 5, 93), "days later, a day has 24 hours again")
}

func TestJoinComputesNoKeyOfARowThatFailsItsFilter(t *testing.T) {
	p := newJoinPair(t, start(t), 0, 0)
	p.left.put(joinRow{1000, 0, 1}, joinRow{1000, 3, 2})
	p.right.put(joinRow{1000, 4, 3})
	rows := p.mustCatchUp(t, "SELECT l.id, r.id FROM l LEFT JOIN r ON l.t = r.t AND l.k <> 0 AND 12 DIV l.k = r.k")
	assert.Equal(t, []string{"1|NULL", "2|3"}, rows)
}

func TestJoinsThatAreRefusedAtTheStart(t *testing.T) {
	p := newJoinPair(t, start(t), 0, 0)
	for from, class := range map[string]string{
		"l CROSS JOIN r":                     "_LEGACY_ERROR_TEMP_1181",
		"l JOIN r ON l.k = r.k OR l.t = r.t": "_LEGACY_ERROR_TEMP_1181",
		"l LEFT JOIN r ON r.t < l.t":         "_LEGACY_ERROR_TEMP_1181",

		"l LEFT JOIN r ON l.k = r.k AND r.t < l.t + INTERVAL 1 MONTH":                   "_LEGACY_ERROR_TEMP_3102",
		"l LEFT JOIN r ON l.k = r.k AND -bigint(r.t) < bigint(l.t)":                     "_LEGACY_ERROR_TEMP_3102",
		"l LEFT JOIN r ON l.k = r.k AND float(r.t) <= float(l.t)":                       "_LEGACY_ERROR_TEMP_3102",
		"l LEFT JOIN r ON l.k = r.k AND decimal(r.t) <= decimal(l.t)":                   "_LEGACY_ERROR_TEMP_3102",
		"l LEFT JOIN r ON l.k = r.k AND bigint(double(r.t) + 0.5) <= bigint(l.t)":       "_LEGACY_ERROR_TEMP_3102",
		"l LEFT JOIN r ON l.t = r.t AND l.k + r.k < (SELECT max(id) FROM range(3))":     "UNSUPPORTED_FEATURE",
		"(SELECT *, t AS u FROM l) l JOIN r ON l.k = r.k AND l.t < r.t AND l.u <> r.t ": "_LEGACY_ERROR_TEMP_3077",
	} {
		_, err := p.catchUp(t, "SELECT l.id FROM "+from)
		assert.True(t, types.HasClass(err, class), "%s: %v", from, err)
	}
}

func TestJoinResumesOnlyIfItsStateFits(t *testing.T) {
	const query = "SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k AND r.t BETWEEN l.t AND l.t + INTERVAL 5 SECONDS"
	p := newJoinPair(t, start(t), 0, 0)
	p.left.put(joinRow{10_000, 1, 1})
	require.Empty(t, p.mustCatchUp(t, query))
	p.right.put(joinRow{17_000, 1, 2})
	for _, change := range [][2]string{{"LEFT", "INNER"}, {"l.k = r.k", "l.k = r.k + 1"}, {"l.id, r.id", "r.id"}} {
		_, err := p.catchUp(t, strings.Replace(query, change[0], change[1], 1))
		assert.ErrorContains(t, err, "side of left outer join", change)
	}
	assert.Equal(t, []string{"1|2"}, p.mustCatchUp(t, strings.Replace(query, "5 SECONDS", "8 SECONDS AND r.id > 0", 1)))
}

func TestJoinOnAHotKeySpills(t *testing.T) {
	const rows, bytes = 20_000, 400 // together four times the limit
	p := newJoinPair(t, start(t, conf.MemoryLimit.Name+"=2000000", "spark.local.dir="+t.TempDir()), 0, 0)
	df, err := p.spark.SQL(t.Context(), fmt.Sprintf(`SELECT length(text) AS bytes, r.id
		FROM (SELECT *, repeat(lpad(id, 8), %d) AS text FROM l) l
		LEFT JOIN r ON l.k = r.k AND r.t BETWEEN l.t AND l.t + INTERVAL 1 SECOND`, bytes/8))
	require.NoError(t, err)
	totals := map[string]bool{}
	query := run(t, df.WriteStream().ForeachBatch(func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
		sums, err := sortedRows(ctx, batch.SelectExpr("count(id)", "count(*)", "sum(bytes)"))
		totals[strings.Join(sums, "")] = true
		return err
	}))

	hot := make([]joinRow, rows)
	for i := range hot {
		hot[i] = joinRow{int64(10_000 + i%2*5000), 1, i}
	}
	p.left.put(hot...)
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	assert.Positive(t, query.LastProgress().StateOperators[0].SpilledBytes)
	p.right.put(joinRow{10_500, 1, 1}, joinRow{10_600, 1, 2})
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	p.left.put(joinRow{90_000, 2, 0})
	p.right.put(joinRow{90_000, 3, 0})
	require.NoError(t, query.ProcessAllAvailable(t.Context()))

	matched, unmatched := fmt.Sprint(rows, "|", rows, "|", rows*bytes), fmt.Sprint("0|", rows/2, "|", rows/2*bytes)
	assert.Equal(t, map[string]bool{"0|0|NULL": true, matched: true, unmatched: true}, totals)
	assert.EqualValues(t, 2, query.LastProgress().StateOperators[0].NumRowsTotal)
}
