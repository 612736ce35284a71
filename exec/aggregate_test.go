package exec_test

import (
	"fmt"
	"math/big"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// Each kind of key makes a partial aggregation choose another size for its table, or none.
func TestGroupsAreWholeHoweverTheKeysAreSpread(t *testing.T) {
	const rows = 400_000
	s := enginetest.Start(t)
	for sql, key := range map[string]func(id int) int{
		"id * 7919":                          func(id int) int { return id * 7919 },
		"id DIV 4 * 7919":                    func(id int) int { return id / 4 * 7919 },
		"id * id % 150001":                   func(id int) int { return id * id % 150001 },
		"id * id % 150001 * 1000003":         func(id int) int { return id * id % 150001 * 1000003 },
		"IF(id % 2 = 0, id % 100, id * 101)": func(id int) int { return []int{id % 100, id * 101}[id%2] },
	} {
		type group struct{ count, total int }
		groups := map[int]group{}
		for id := range rows {
			g := groups[key(id)]
			groups[key(id)] = group{g.count + 1, g.total + id}
		}
		checksum := 0
		for k, g := range groups {
			checksum += (k + g.total) % 1009 * g.count
		}
		s.Want(fmt.Sprintf(`SELECT count(*), sum((k + total) %% 1009 * n) FROM (
			SELECT %s AS k, count(*) AS n, sum(id) AS total FROM range(0, %d, 1, 2) GROUP BY 1)`, sql, rows),
			fmt.Sprintf("%d|%d", len(groups), checksum))
	}
}

func TestSumsOfFewGroupsPassWhatFitsAWord(t *testing.T) {
	const rows, groups, step = 10_000, 3, -900_000_000_000_000
	var want []string
	for g := range groups {
		count, small, large := 0, 0, new(big.Int)
		for id := g; id < rows; id += groups {
			large.Add(large, big.NewInt(int64(id)*step))
			if id%5 != 0 {
				count, small = count+1, small+id
			}
		}
		want = append(want, fmt.Sprintf("%d|%d|%d|%d|%v|true", g, count, small, small, large))
	}
	enginetest.Start(t).Want(fmt.Sprintf(`SELECT g, count(n), sum(n), bigint(sum(double(n))), sum(wide), abs(avg(long) / avg(double(long)) - 1) < 1e-9
		FROM (SELECT id %% %d AS g, IF(id %% 5 = 0, NULL, int(id)) AS n, id * %d AS long, CAST(id * %[2]d AS DECIMAL(25)) AS wide FROM range(%d))
		GROUP BY g ORDER BY g`, groups, step, rows), want...)
}

func TestBoundsAndListsOfStringsByGroup(t *testing.T) {
	const rows, groups = 9000, 7
	var want []string
	for g := range groups {
		var words []string
		for id := g; id < rows; id += groups {
			if id%11 != 0 {
				words = append(words, strings.Repeat("x", id%12)+strconv.Itoa(id*id%503))
			}
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(words)))
		want = append(want, strings.Join([]string{
			distinct[0], distinct[len(distinct)-1], words[0], strings.Join(words, ","), strings.Join(distinct, ","),
		}, "|"))
	}
	enginetest.Start(t).Want(fmt.Sprintf(`SELECT min(w), max(w), first(w, true), array_join(collect_list(w), ','), array_join(sort_array(collect_set(w)), ',')
		FROM (SELECT id %% %d AS g, IF(id %% 11 = 0, NULL, repeat('x', int(id %% 12)) || id * id %% 503) AS w FROM range(%d))
		GROUP BY g ORDER BY g`, groups, rows), want...)
}

func TestDistinctAggregatesWithAScanEach(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE facts AS SELECT nullif(id % 3, 0) AS g, id % 30 AS a, string(id % 600) AS b FROM range(30000)")
	const query = "SELECT g, count(DISTINCT a), count(*), count(DISTINCT b), sum(DISTINCT a), count(DISTINCT b) FILTER (WHERE a = 1) FROM facts GROUP BY g ORDER BY g"
	assert.Equal(t, 4, strings.Count(strings.Join(s.Do("EXPLAIN "+query), "\n"), "Scan "))
	s.Want(query, "NULL|10|10000|200|135|0", "1|10|10000|200|145|20", "2|10|10000|200|155|0")
	s.Want("SELECT count(DISTINCT a), count(DISTINCT b), max(a) FROM facts WHERE a + g < 0", "0|0|NULL")
}

func TestGroupingSetsBuiltOnEachOther(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE facts AS SELECT nullif(id % 3, 0) AS a, string(id % 50) AS b, id % 60001 AS c, nullif(id % 9, 4) AS x FROM range(70000)")
	for _, sets := range []string{"ROLLUP(a, b, c)", "CUBE(a, c)", "CUBE(a, c) HAVING a = 1 OR a IS NULL", "GROUPING SETS ((a, c), (b), (b), (), ())"} {
		for _, where := range []string{"", "WHERE x + c < 0 OR x * c >= 0", "WHERE NOT string(c) LIKE '%'"} {
			query := `SELECT count(*), sum(hash(*)) FROM (SELECT a, c, grouping_id(), count(*), sum(x), round(avg(x), 6), max(string(x)), count(x)
				FROM facts ` + where + " GROUP BY " + sets + ")"
			s.Do("SET spark.sql.optimizer.excludedRules = AggregateBeforeExpand")
			want := s.Do(query)
			s.Do("RESET spark.sql.optimizer.excludedRules")
			s.Want(query, want...)
			if where == "" && !strings.Contains(sets, "HAVING") {
				assert.Contains(t, strings.Join(s.Do("EXPLAIN "+query), "\n"), "finish_sum", sets)
			}
		}
	}
}

func TestSumsOfAColumnPlusConstants(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t AS SELECT * FROM VALUES (1, 5), (1, NULL), (1, -2), (2, NULL), (3, 2147483643) AS t(g, x)")
	const query = "SELECT g, sum(x + 1), sum(x + 2), count(*), sum(x - 3), sum(x + 4), sum(x + %d) FROM t GROUP BY g ORDER BY g"
	assert.Contains(t, strings.Join(s.Do("EXPLAIN "+fmt.Sprintf(query, -7)), ""), "min(x")
	s.Want(fmt.Sprintf(query, -7), "1|5|7|3|-3|11|-11", "2|NULL|NULL|1|NULL|NULL|NULL",
		"3|2147483644|2147483645|1|2147483640|2147483647|2147483636")
	s.Refuse(fmt.Sprintf(query, 5), "ARITHMETIC_OVERFLOW")
	s.Do("SET spark.sql.ansi.enabled = false")
	assert.Equal(t, "3|2147483644|2147483645|1|2147483640|2147483647|-2147483648", s.Do(fmt.Sprintf(query, 5))[2])
}

func TestRowsOfAGroupKeepTheirOrderAcrossTasks(t *testing.T) {
	enginetest.Start(t).Want(`SELECT first(id), last(id), max_by(id, id DIV 100), min_by(id, double(id DIV 100)), max_by(id, string(id % 4)),
			collect_list(id) = sequence(g, 999, 2)
		FROM (SELECT id, id % 2 AS g FROM range(0, 1000, 1, 37)) GROUP BY g ORDER BY g`, "0|998|998|98|998|true", "1|999|999|99|999|true")
}

func TestDistinctUnderALimitStopsOnceItHasEnough(t *testing.T) {
	s := enginetest.Start(t)
	const counted = "SELECT count(*), count(DISTINCT k) FROM (SELECT DISTINCT %s AS k FROM range(0, %d, 1, 50) LIMIT %s)"
	s.Want(fmt.Sprintf(counted, "id % 1000", int64(1)<<50, "10 OFFSET 5"), "10|10")
	// No run of tasks has enough by itself here, and together they have many rows but few groups.
	s.Want(fmt.Sprintf(counted, "id DIV 1000 % 30", 50_000, "25"), "25|25")
	s.Want(fmt.Sprintf(counted, "id % 7", 50_000, "10"), "7|7")
	s.Want(fmt.Sprintf(counted, "IF(id < 45000, 0, id)", 50_000, "100"), "100|100")
}

func TestStructsAsKeys(t *testing.T) {
	// There are 3 values of a and 4 of b, one of each being NULL, and the NULL struct.
	enginetest.Start(t).Want(`SELECT count(*), sum(n), count(k) FROM (SELECT k, count(*) AS n FROM (
		SELECT IF(id % 5 = 0, NULL, struct(nullif(id % 3, 0) AS a, struct(nullif(string(id % 4), '1')) AS b)) AS k FROM range(0, 9000, 1, 4))
		GROUP BY k)`, "13|9000|12")
}

// Groups come late, stay NULL or have only weak values, and each file has a dictionary of its own.
func TestExtremesOfDictionariesMissNoRow(t *testing.T) {
	const rows, files = 120_000, 3
	group := func(id int) int { return id % (3 + id/20_000) }
	value := func(id int) int { return id * id % (40 + 25*group(id) + id/9_000) }
	texts := map[int][]string{}
	for id := range rows {
		if group(id) != 2 && id%7 != 0 {
			texts[group(id)] = append(texts[group(id)], strconv.Itoa(value(id)))
		}
	}
	var want []string
	for g := range 8 {
		extremes := "NULL|NULL"
		if texts[g] != nil {
			extremes = slices.Min(texts[g]) + "|" + slices.Max(texts[g])
		}
		want = append(want, fmt.Sprintf("%d|%s", g, extremes))
	}
	s, folder := enginetest.Start(t, "spark.sql.files.maxRecordsPerFile="+strconv.Itoa(rows/files)), filepath.ToSlash(t.TempDir())
	s.Do(fmt.Sprintf(`INSERT OVERWRITE DIRECTORY '%s' USING parquet
		SELECT g, if(g != 2 AND id %% 7 != 0, string(id * id %% (40 + 25 * g + id DIV 9000)), NULL) AS text
		FROM (SELECT id, id %% (3 + id DIV 20000) AS g FROM range(%d))`, folder, rows))
	s.Want("SELECT g, min(text), max(text) FROM parquet.`"+folder+"` GROUP BY g ORDER BY g", want...)
}
