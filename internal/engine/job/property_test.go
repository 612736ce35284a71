package job_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// table makes rows with a unique id, keys that repeat and are sometimes NULL, and one key that holds a third of the rows.
func table(name string, rows, seed int) string {
	return regexp.MustCompile(`h\((\d+)\)`).ReplaceAllString(fmt.Sprintf(`CREATE TABLE %s USING parquet AS SELECT id,
		CASE WHEN h(1) %% 9 = 0 THEN NULL WHEN h(2) %% 3 = 0 THEN 7 ELSE CAST(h(3) %% 60 AS INT) END AS k,
		h(4) %% 200 * 100000000007 AS sparse,
		CASE WHEN h(5) %% 11 > 0 THEN repeat('ab', CAST(h(6) %% 12 AS INT)) || h(7) %% 3 END AS s,
		CAST(h(8) %% 10000 / 100 AS DECIMAL(9, 2)) AS m,
		CASE WHEN h(9) %% 7 > 0 THEN array_repeat(h(10) %% 4, CAST(h(11) %% 3 AS INT)) END AS list
		FROM range(%d)`, name, rows), fmt.Sprintf("pmod(hash(id, %d, $1), 1000003L)", seed))
}

// queries returns statements that between them use every operator. An ORDER BY outside a window fixes the order of all rows.
func queries() []string {
	all := []string{
		"SELECT k, s, count(*), sum(m), avg(m), min(s), max(list) FROM a GROUP BY k, s",
		"SELECT sparse, count(DISTINCT s), count(DISTINCT k), sum(m) FILTER (WHERE k > 9) FROM a GROUP BY sparse",
		"SELECT count(*), sum(m), max(s), count(DISTINCT list) FROM a",
		"SELECT k, s, sum(id) FROM a GROUP BY CUBE (k, s)",
		"SELECT k, sort_array(collect_list(id)), median(id) FROM a GROUP BY k",
		"SELECT DISTINCT list, s FROM a",
		"SELECT s, k, id FROM a ORDER BY s DESC NULLS FIRST, k, id",
		"SELECT k FROM a ORDER BY k",
		"SELECT * FROM (SELECT id, m FROM a ORDER BY m DESC, id LIMIT 25 OFFSET 3) ORDER BY id",
		"SELECT id FROM (SELECT id FROM a WHERE k > 20 LIMIT 40) ORDER BY id",
		"SELECT id, p, x FROM a LATERAL VIEW OUTER posexplode(list) v AS p, x",
		"SELECT id, rank() OVER w, lag(s) OVER w, sum(m) OVER w FROM a WINDOW w AS (PARTITION BY k ORDER BY m, id)",
		"SELECT id, sum(id) OVER (ORDER BY m RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING) FROM a",
		"SELECT k FROM a UNION SELECT k + 30 FROM b",
		"SELECT k, s FROM a EXCEPT ALL SELECT k, s FROM b",
		"SELECT k, s FROM a INTERSECT SELECT k, s FROM b",
		"SELECT id, k IN (SELECT k FROM b), k NOT IN (SELECT k FROM b WHERE k > 8), k IN (SELECT k FROM b WHERE b.s = a.s) FROM a",
		"SELECT id, EXISTS (SELECT 1 FROM a WHERE a.k = b.k AND a.m > b.m + 80) FROM b",
		"SELECT id, (SELECT s FROM a WHERE a.id = b.k), (SELECT count(*) FROM a WHERE a.sparse = b.sparse) FROM b",
		"SELECT a.k, count(*), max(b.s) FROM a JOIN b ON a.k = b.k JOIN b c ON c.id = a.k WHERE c.m < 70 GROUP BY a.k",
		"WITH t AS (SELECT id % 9 AS k, sum(id) AS total FROM range(10000) GROUP BY 1) SELECT * FROM t x, t y WHERE x.total > y.total",
		"SELECT id, rank() OVER w, dense_rank() OVER w, sum(m) OVER w, max(s) OVER w FROM a WINDOW w AS (PARTITION BY k = 7 ORDER BY sparse % 40)",
		"SELECT id, row_number() OVER w, lag(s, 3, 'x') OVER w, lead(k, 2) OVER w, count(s) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 4 PRECEDING), sum(k) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 5 FOLLOWING) FROM a WINDOW w AS (ORDER BY id)",
		"SELECT id, nth_value(s, 30) OVER w, rank() OVER w, sum(id) OVER w FROM a WINDOW w AS (ORDER BY id DESC)",
		"SELECT id, ntile(7) OVER w, cume_dist() OVER w, lag(s) IGNORE NULLS OVER w, sum(m) OVER () FROM a WINDOW w AS (ORDER BY id)",
		"SELECT a.s, b.s, a.k, count(*) FROM a JOIN b ON a.k = b.k GROUP BY 1, 2, 3",
		"SELECT id, row_number() OVER (PARTITION BY s, k ORDER BY id DESC) FROM a",
		"SELECT /*+ REPARTITION(3, k) */ k, id FROM a",
		"SELECT k, count(*) FROM (SELECT /*+ REPARTITION_BY_RANGE(4, m) */ * FROM a) GROUP BY k",
		"SELECT * FROM (SELECT /*+ REPARTITION(5, k) */ k, id FROM b) x FULL JOIN (SELECT k, sum(m) FROM a GROUP BY k) y ON x.k = y.k",
	}
	for _, kind := range []string{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"} {
		for i, on := range []string{"x.k = y.k", "x.k = y.k AND x.m > y.m + 50", "x.s <=> y.s AND x.k = y.k", "x.sparse = y.sparse", "x.m > y.m + 97"} {
			sides := [...]string{"a x %s JOIN b y", "b x %s JOIN a y"}[(i+len(kind))%2]
			columns := "x.id, x.s, y.id, y.list"
			if kind == "SEMI" || kind == "ANTI" {
				columns = "x.id, x.s"
			}
			all = append(all, fmt.Sprintf("SELECT %s FROM "+sides+" ON %s", columns, kind, on))
		}
	}
	return all
}

func TestAnswersDoNotDependOnHowTheyAreRun(t *testing.T) {
	for i, query := range queries() {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(8, uint64(i)))
			one := func(key string, values ...string) string { return key + "=" + values[r.IntN(len(values))] }
			p := plan(t, table("a", 400, 2*i), table("b", 130, 2*i+1), query)
			want := run(t, p, 1)
			require.NotEmpty(t, want.rows, query)
			for range 8 {
				workers, settings := 1+r.IntN(4), []string{
					one("gosql.exec.batchSize", "3", "16", "100", "2048"),
					one("spark.sql.shuffle.partitions", "1", "2", "7", "200"),
					one("spark.sql.autoBroadcastJoinThreshold", "-1", "2k", "256m"),
					one("spark.sql.adaptive.enabled", "true", "true", "false"),
					one("spark.sql.adaptive.advisoryPartitionSizeInBytes", "200", "1m"),
					one("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1", "128k"),
					one("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "100", "16m"),
					one("gosql.memory.limit", "1", "60k", "1g", "1g"),
				}
				got := run(t, p, workers, settings...)
				if strings.Contains(query, " ORDER BY ") && !strings.Contains(query, " OVER ") {
					require.Equal(t, want.rows, got.rows, "%s\n%d workers, %v", query, workers, settings)
				}
				require.Equal(t, want.sorted(), got.sorted(), "%s\n%d workers, %v", query, workers, settings)
			}
		})
	}
}
