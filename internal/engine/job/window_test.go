package job_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/exec"
	"github.com/gosql-engine/gosql/physical"
)

// inPieces are settings under which four workers cut a lopsided window into many pieces.
var inPieces = []string{
	"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes=100", "spark.sql.adaptive.advisoryPartitionSizeInBytes=200",
	"spark.sql.adaptive.coalescePartitions.minPartitionSize=1", "gosql.exec.batchSize=7",
}

// uses reports whether a job ran an operator that passes a test.
func uses[T physical.Op](o outcome, test func(T) bool) bool {
	return slices.ContainsFunc(o.Stages, func(s *exec.Figures) bool { return slices.ContainsFunc(ops[T](s), test) })
}

func isInPieces(w *physical.Window) bool { return w.InPieces }

// series has a partition of 330 rows, between small ones. Its ids have no gaps within a partition.
const series = `CREATE TABLE t AS SELECT id, CASE WHEN id BETWEEN 20 AND 349 THEN 2 ELSE id DIV 10 END AS p, id DIV 3 AS day,
	CASE WHEN pmod(hash(id), 5) > 0 THEN pmod(hash(id, 1), 90) - 30 END AS v,
	CASE WHEN pmod(hash(id, 2), 3) = 0 THEN 'a long prefix ' || pmod(hash(id, 3), 12) END AS s FROM range(370)`

func TestFramesAgreeWithAJoinAndGroupBy(t *testing.T) {
	frames := map[string]string{
		"id ROWS UNBOUNDED PRECEDING": "y.id <= x.id",
		"day":                         "y.day <= x.day",
		"id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING":   "y.id < x.id",
		"id ROWS BETWEEN UNBOUNDED PRECEDING AND 4 PRECEDING":   "y.id <= x.id - 4",
		"id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING":           "y.id - x.id BETWEEN -2 AND 1",
		"id ROWS BETWEEN 3 FOLLOWING AND 22 FOLLOWING":          "y.id - x.id BETWEEN 3 AND 22",
		"id ROWS BETWEEN 280 PRECEDING AND 280 FOLLOWING":       "y.id - x.id BETWEEN -280 AND 280",
		"id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING":   "y.id > x.id",
		"day RANGE BETWEEN 20 PRECEDING AND 2 PRECEDING":        "y.day - x.day BETWEEN -20 AND -2",
		"day RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING":         "y.day - x.day BETWEEN -2 AND 1",
		"day RANGE BETWEEN 1 FOLLOWING AND 3 FOLLOWING":         "y.day - x.day BETWEEN 1 AND 3",
		"day RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING": "y.day >= x.day",
	}
	// Each call is over the window, and then as an aggregate if that is spelled otherwise.
	small := []string{
		"count(@v, @s)#", "sum(@v)#", "avg(CAST(@v AS DECIMAL(30, 2)))#", "sum(@v / 4D)#", "round(var_pop(@v)# + 1.2345e-7, 5)",
		"bit_xor(@v)#", "min(@v)#", "max(@s)#", "max(array(@v))#|max(array(y.v)) FILTER (WHERE y.id >= 0)",
		"min_by(@id, @v)#|max_by(y.id, struct(-y.v, y.id)) FILTER (WHERE y.v IS NOT NULL)",
		"first(@s)#|min_by(y.s, y.id)", "last(@v, true)#|max_by(y.v, y.id) FILTER (WHERE y.v IS NOT NULL)",
	}
	large := []string{
		"percentile(@v, array(0.3, 1), @id % 3)#", "percentile_approx(@v, array(0, 0.4), 30)#", "mode(@v)#", "mode(@s, true)#",
		"sort_array(collect_set(@v)#)", "sort_array(collect_list(@s)#)",
	}
	for frame, condition := range frames {
		t.Run(frame, func(t *testing.T) {
			t.Parallel()
			for _, calls := range [][]string{small, large} {
				var over, grouped []string
				for _, call := range calls {
					spellings := strings.Split(call, "|")
					over = append(over, strings.NewReplacer("@", "", "#", " OVER w").Replace(spellings[0]))
					grouped = append(grouped, strings.NewReplacer("@", "y.", "#", "").Replace(last(spellings)))
				}
				want := run(t, plan(t, series, fmt.Sprintf(`SELECT id, %s FROM (SELECT /*+ REPARTITION(1) */ x.id, struct(y.*) AS y
					FROM t x LEFT JOIN t y ON x.p = y.p AND %s) GROUP BY id`, strings.Join(grouped, ", "), condition)), 1)
				p := plan(t, series, fmt.Sprintf("SELECT id, %s FROM t WINDOW w AS (PARTITION BY p ORDER BY %s)", strings.Join(over, ", "), frame))
				require.Equal(t, want.sorted(), run(t, p, 1).sorted())
				got := run(t, p, 4, inPieces...)
				require.True(t, uses(got, isInPieces))
				require.Equal(t, want.sorted(), got.sorted())
			}
		})
	}
}

func TestPiecesGiveTheAnswersOfOneTask(t *testing.T) {
	p := plan(t, series, `SELECT *, sum(before) OVER w, max(third) OVER (PARTITION BY p) FROM (
		SELECT id, p, day, row_number() OVER w, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w,
		ntile(7) OVER w AS third, lag(v, 9) OVER w AS before, lead(s, 2, string(id)) OVER w, sum(1 / (id + 0.7D)) OVER w,
		avg(v) OVER (PARTITION BY p ORDER BY day ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
		FROM t WINDOW w AS (PARTITION BY p ORDER BY day)) WHERE id NOT BETWEEN 100 AND 200 WINDOW w AS (PARTITION BY p ORDER BY day)`)
	want := run(t, p, 1)
	require.False(t, uses(want, isInPieces))
	for _, limit := range []string{"1", "1g"} {
		got := run(t, p, 4, append([]string{"gosql.memory.limit=" + limit}, inPieces...)...)
		require.True(t, uses(got, isInPieces))
		require.Equal(t, want.sorted(), got.sorted())
	}
}

// The first row's frame starts at 124, as -128 - 4 wraps around, and no later frame starts before that.
func TestARangeThatWrapsAroundReachesOverAllPieces(t *testing.T) {
	p := plan(t, "SET spark.sql.ansi.enabled = false",
		"CREATE TABLE t AS SELECT IF(id < 200, 0, id) AS p, tinyint(id - 128) AS y FROM range(210)",
		`SELECT p = 0, sum(n) FROM (SELECT p, count(*) OVER (PARTITION BY p ORDER BY y RANGE 4 PRECEDING) AS n FROM t) GROUP BY 1`)
	want := []string{"false 10", "true 0"}
	require.Equal(t, want, run(t, p, 1).sorted())
	got := run(t, p, 4, inPieces...)
	require.True(t, uses(got, isInPieces))
	require.Equal(t, want, got.sorted())
}

func TestASortOfManyColumns(t *testing.T) {
	columns := strings.Repeat("s, v, array(s), ", 6) + "id"
	want := run(t, plan(t, series, "SELECT "+columns+" FROM t"), 1)
	slices.Reverse(want.rows)
	wide := "CREATE TABLE wide AS SELECT * FROM (SELECT " + columns + " FROM t) AS t(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, id)"
	got := run(t, plan(t, series, wide, "SELECT * FROM wide ORDER BY id DESC"), 2, "gosql.exec.batchSize=50")
	require.Equal(t, want.rows, got.rows)
}

func TestLargeWindowsWithoutPartitions(t *testing.T) {
	const n = 120_000
	got := run(t, plan(t, fmt.Sprintf(`SELECT count_if(running = id * (id + 1) / 2 AND place = id + 1 AND everything = %[1]d
		AND sliding = (id + greatest(id - 3000, 0)) * (least(id, 3000) + 1) / 2 AND tile = id DIV 1200 + 1)
		FROM (SELECT id, sum(id) OVER w AS running, rank() OVER w AS place, count(*) OVER () AS everything, ntile(100) OVER w AS tile,
			sum(id) OVER (ORDER BY id ROWS 3000 PRECEDING) AS sliding
		FROM (SELECT id * 7919 %% %[1]d AS id FROM range(%[1]d)) WINDOW w AS (ORDER BY id))`, n)), 3)
	require.True(t, uses(got, isInPieces))
	require.Equal(t, []string{fmt.Sprint(n)}, got.rows)

	// The variance of m consecutive integers is (m * m - 1) / 12.
	got = run(t, plan(t, fmt.Sprintf(`SELECT count_if(abs(12 * spread + 1 - m * m) < 1e-9 * m * m AND middle = id + (m - 1) / 2 AND low = id)
		FROM (SELECT id, %[1]d - id AS m, var_pop(id) OVER w AS spread, percentile(id, 0.5) OVER w AS middle,
			min(id) OVER w AS low FROM range(%[1]d)
		WINDOW w AS (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING))`, n)), 3)
	require.Equal(t, []string{fmt.Sprint(n)}, got.rows)
}

func TestTotalsOfFewPartitionsAreJoinedToTheirRows(t *testing.T) {
	isAny := func(*physical.Window) bool { return true }
	const rows = "SELECT id, nullif(id % 3, 2) AS k FROM range(120000)"
	for _, from := range []string{"t", "(SELECT id + floor(rand()) AS id, k FROM t)"} {
		got := run(t, plan(t, "CREATE TABLE t AS "+rows, `SELECT k, total, n, count(*), sum(id) FROM
			(SELECT *, sum(id) OVER w AS total, count(k) OVER w AS n FROM `+from+` WINDOW w AS (PARTITION BY k)) GROUP BY ALL`), 3)
		require.False(t, uses(got, isAny), from)
		require.Equal(t, []string{
			"0 2399940000 40000 40000 2399940000", "1 2399980000 40000 40000 2399980000", "NULL 2400020000 0 40000 2400020000",
		}, got.sorted())
	}
}

func TestAnAggregateBelowSharedWindowsRunsOnce(t *testing.T) {
	got := run(t, plan(t, `WITH t AS (SELECT k, sum(n) OVER () AS total, rank() OVER (ORDER BY n, k) AS place
			FROM (SELECT id % 50 AS k, count(*) AS n FROM range(200000) GROUP BY 1))
		SELECT sum(x.total), sum(y.k), sum(z.k) FROM t x
		LEFT JOIN t y ON x.place = y.place + 1 LEFT JOIN t z ON x.place = z.place - 1`), 2)
	require.Equal(t, []string{"10000000 1176 1225"}, got.rows)
	scans := 0
	for _, stage := range got.Stages {
		scans += len(ops[*physical.Range](stage))
	}
	require.Equal(t, 1, scans)
}

// scores has many rows for each of a few keys. Scores tie, and some are NULL.
const scores = `CREATE TABLE t AS SELECT id, nullif(id % 5, 4) AS k, nullif(pmod(hash(id), 5000), 7) AS score FROM range(40000)`

func TestRowsThatCannotBeFirstAreDroppedEarly(t *testing.T) {
	isAny := func(*physical.Contenders) bool { return true }
	for _, rank := range []string{
		"row_number() OVER (PARTITION BY k ORDER BY score DESC)", "rank() OVER (PARTITION BY k ORDER BY score, id DESC)",
		"dense_rank() OVER (PARTITION BY string(k), id % 2 ORDER BY score / 3 DESC NULLS FIRST)", "row_number() OVER (ORDER BY string(score))",
	} {
		ranked := "SELECT * FROM (SELECT id, " + rank + " AS place FROM t) WHERE "
		got, want := run(t, plan(t, scores, ranked+"place < 12"), 3), run(t, plan(t, scores, ranked+"place DIV 12 = 0"), 3)
		require.True(t, uses(got, isAny) && !uses(want, isAny), rank)
		require.Equal(t, want.sorted(), got.sorted(), rank)
	}
	for _, order := range []string{"score DESC", "score, id DESC"} {
		all := run(t, plan(t, scores, "SELECT id FROM t ORDER BY "+order), 3)
		for _, offset := range []int{0, 9000} {
			got := run(t, plan(t, scores, fmt.Sprintf("SELECT id FROM t ORDER BY %s LIMIT 30 OFFSET %d", order, offset)), 3)
			require.True(t, uses(got, isAny), order)
			require.Equal(t, all.rows[offset:][:30], got.rows, order)
		}
	}
}
