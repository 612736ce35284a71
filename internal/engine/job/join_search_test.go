package job_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// orderedValues has, for each type, values that are close together or at the ends of its range.
var orderedValues = map[string]string{
	"int":           "0, 1, 2, 3, 5, 8, 9, 13, 20, -1, -7",
	"bigint":        "0, 1, 2, 7, -3, 9223372036854775807, 9223372036854775806, -9223372036854775808, -9223372036854775807",
	"double":        "'0.0', '-0.0', '0.1', '0.3', '0.4', '-2.5', '3', '1e300', '-1e300', 'NaN', 'Infinity', '-Infinity'",
	"float":         "'0.0', '-0.0', '0.1', '0.3', '0.4', '-2.5', '3', '16777216', '16777218', 'NaN', 'Infinity', '-Infinity'",
	"decimal(8,2)":  "0, 0.01, -0.01, 1.5, 2.99, 3, 3.01, 999999.99",
	"decimal(30,2)": "0, 0.01, -0.01, 1.5, 184467440737095516.16, -184467440737095516.16, 99999999999999999999999.99",
	"string":        "'', 'a', 'ab', 'abc', 'abcdefgh', 'abcdefghi', 'b', 'B', 'é', 'z'",
	"boolean":       "true, false",
	"date":          "'2024-01-01', '2024-01-02', '2024-01-03', '2024-01-04', '2024-01-09', '1969-12-31'",
	"timestamp": "'2024-11-03 05:30:00Z', '2024-11-03 05:59:00Z', '2024-11-03 06:01:00Z', '2024-11-03 06:31:00Z', " +
		"'2024-11-03 06:33:00Z', '2024-11-04 06:33:00Z'",
	"array<int>": "array(), array(1), array(1, NULL), array(1, 2), array(2), array(NULL)",
}

// orderedTable returns a query for rows with an id, small keys j and k, and values x, y and z of a type.
func orderedTable(r *rand.Rand, rows int, typ string) string {
	pick := func(values string) string {
		list := "array(NULL, " + values + ")"
		return fmt.Sprintf("element_at(%s, 1 + pmod(hash(id, %d), size(%s)))", list, r.Int32(), list)
	}
	value := func() string { return fmt.Sprintf("CAST(%s AS %s)", pick(orderedValues[typ]), typ) }
	return fmt.Sprintf("(SELECT /*+ REPARTITION(2) */ id, %s AS j, %s AS k, %s AS x, %s AS y, %s AS z FROM range(%d))",
		pick("1, 2, 3, 4, 5, 6"), pick("1, 2"), value(), value(), value(), rows)
}

// bands has conditions on differences and prefixes, for the types that have them.
var bands = map[string][]string{
	"string": {
		"startswith(a.x, nullif(b.y, ''))", "b.x LIKE nullif(a.y, '') || '%'", "a.x LIKE b.y || '_'", "contains(upper(a.x), b.y)",
		"a.x LIKE replace(b.y, 'b', '_') || '%'", "exists(split(a.x, 'b'), s -> s = b.x)",
	},
	"int": {"abs(a.x - b.x) < 3", "a.x - b.x >= b.j", "b.x - a.x BETWEEN -1 AND a.j", "2 > a.x - b.y", "abs(a.x - b.x) <= a.y"},
	"double": {
		"abs(a.x - b.x) <= 0.3", "a.x - b.x BETWEEN 0.1 AND 0.30000000000000004", "a.x - b.x > 0.1", "abs(a.x - b.x) <= b.y",
		"abs(a.x - b.x) < 5 AND a.x - b.x <= b.y", "abs(a.x - b.x) < 5 AND a.x - b.x > a.y",
	},
	"float":        {"abs(a.x - b.x) <= 0.3F", "a.x - b.x BETWEEN 0.1F AND 16777216F"},
	"decimal(8,2)": {"abs(a.x - b.x) <= 0.01", "a.x - b.x > 1.5", "a.x - b.x < b.j"},
	"date":         {"datediff(a.x, b.x) BETWEEN 0 AND 2", "a.x - b.x <= INTERVAL 1 DAY", "b.x - a.x > INTERVAL -2 DAYS"},
	"timestamp": {
		"a.x BETWEEN b.x - INTERVAL 5 MINUTES AND b.x", "abs(a.x - b.x) <= INTERVAL 2 MINUTES", "a.x - b.x > INTERVAL 1 MINUTE",
	},
}

func randomCondition(r *rand.Rand, typ string, depth int) string {
	one := func(list ...string) string { return list[r.IntN(len(list))] }
	column := func(table string) string { return table + "." + one("x", "y", "z") }
	switch choice := r.IntN(12); {
	case depth > 0 && choice < 7:
		terms := make([]string, 2+r.IntN(2))
		for i := range terms {
			terms[i] = randomCondition(r, typ, depth-1)
		}
		return "(" + strings.Join(terms, one(" AND ", " AND ", " OR ")) + ")"
	case choice%4 == 0 && bands[typ] != nil:
		return one(bands[typ]...)
	case choice%4 == 1:
		return one("a.k = b.k", "a.j = b.j", "a.j <=> b.j", "a.x = b.y", "b.x IS NULL", "a.j > 3", "a.j <> b.j", "a.j IN (b.j, b.k)")
	case choice%4 == 2:
		return one("a.x BETWEEN b.y AND b.z", "b.x BETWEEN a.y AND a.z", "a.y < b.z AND b.y <= a.z")
	}
	return column("a") + one(" < ", " <= ", " > ", " >= ") + column("b")
}

// joinForms take the two tables and a condition.
var joinForms = []string{
	"SELECT HINT a.id, b.id FROM %s a JOIN %s b ON %s",
	"SELECT HINT a.id, b.id FROM %s a LEFT JOIN %s b ON %s",
	"SELECT HINT a.id, b.id FROM %s a RIGHT JOIN %s b ON %s",
	"SELECT HINT a.id, b.id FROM %s a FULL JOIN %s b ON %s",
	"SELECT HINT a.id FROM %s a SEMI JOIN %s b ON %s",
	"SELECT HINT a.id FROM %s a ANTI JOIN %s b ON %s",
	"SELECT a.id FROM %s a WHERE a.j = 1 OR EXISTS (SELECT 1 FROM %s b WHERE %s)",
	"SELECT a.id FROM %s a WHERE (a.j, a.x) NOT IN (SELECT b.j, b.x FROM %s b WHERE %s)",
}

// opaque returns a condition with the same meaning, in which the planner finds no key and no bound.
func opaque(condition string) string { return "array_contains(array(" + condition + "), true)" }

// onEachPair returns a condition that is tested whole on each pair, under a key that all rows share.
func onEachPair(condition string) string { return "a.id % 1 = b.id % 1 AND " + opaque(condition) }

func TestSearchingJoinsAgreeWithNestedLoops(t *testing.T) {
	kinds := []string{
		"int", "bigint", "double", "float", "decimal(8,2)", "decimal(30,2)", "string", "boolean", "date", "timestamp", "array<int>",
	}
	searched := 0
	const cases = 132
	for seed := range cases {
		r := rand.New(rand.NewPCG(uint64(seed), 14))
		typ, form := kinds[seed%len(kinds)], joinForms[r.IntN(len(joinForms))]
		form = strings.Replace(form, "HINT", []string{"", "/*+ BROADCAST(a) */", "/*+ BROADCAST(b) */"}[r.IntN(3)], 1)
		a, b := orderedTable(r, 20+r.IntN(130), typ), orderedTable(r, 20+r.IntN(130), typ)
		condition, zone := randomCondition(r, typ, 2), "SET TIME ZONE "+[]string{"'UTC'", "'America/New_York'"}[r.IntN(2)]
		settings := [][]string{nil, {noBroadcast}, {"gosql.exec.batchSize=7"}}[r.IntN(3)]
		want := run(t, plan(t, zone, fmt.Sprintf(form, a, b, onEachPair(condition))), 1)
		got := run(t, plan(t, zone, fmt.Sprintf(form, a, b, condition)), 2, settings...)
		require.Equal(t, want.sorted(), got.sorted(), "seed %d: %s on %s of %s", seed, form, condition, typ)
		looped := run(t, plan(t, zone, fmt.Sprintf(form, a, b, opaque(condition))), 2, settings...)
		require.Equal(t, want.sorted(), looped.sorted(), "seed %d, as a loop: %s on %s of %s", seed, form, condition, typ)
		if text := got.String(); strings.Contains(text, " by range [") || strings.Contains(text, " by hash [") {
			searched++
		}
	}
	assert.Greater(t, searched, cases/2)
}

func TestNotInOnSeveralColumnsFollowsThreeValuedLogic(t *testing.T) {
	for seed := range 24 {
		r := rand.New(rand.NewPCG(uint64(seed), 15))
		a, b := orderedTable(r, 300, "int"), orderedTable(r, 8+r.IntN(30), "int")
		columns := [][]string{{"x", "y"}, {"x", "j", "y"}, {"k", "x", "y", "z"}, {"id % 3", "x", "y"}}[seed%4]
		var equalities []string
		for _, c := range columns {
			equalities = append(equalities, "a."+c+" = b."+c)
		}
		list := strings.Join(columns, ", ")
		got := run(t, plan(t, fmt.Sprintf("SELECT id FROM %s WHERE (%s) NOT IN (SELECT %s FROM %s)", a, list, list, b)), 2)
		notFalse := opaque("(" + strings.Join(equalities, " AND ") + ") IS NOT FALSE")
		want := run(t, plan(t, fmt.Sprintf("SELECT id FROM %s a ANTI JOIN %s b ON %s", a, b, notFalse)), 2)
		require.Equal(t, want.sorted(), got.sorted(), "seed %d", seed)
		assert.Contains(t, got.String(), "Index join")
	}
}

func TestSearchRaisesOnlyTheErrorsThatTheConditionReaches(t *testing.T) {
	const from = "SELECT /*+ BROADCAST(%s) */ count(*) FROM range(50) a JOIN range(40) b ON "
	for _, build := range []string{"a", "b"} {
		// The first term keeps b.id = 0 from the division. The pairs are those with a.id from 1 to 49 below 40 div b.id.
		guarded := run(t, plan(t, fmt.Sprintf(from, build)+"a.id * b.id <> 0 AND a.id < 40 div b.id"), 2)
		want := 0
		for id := 1; id < 40; id++ {
			want += 40/id - 1
		}
		assert.Equal(t, []string{fmt.Sprint(want)}, guarded.rows)
		assert.Contains(t, guarded.String(), "Index join inner by range")
		assert.ErrorContains(t, attempt(t, plan(t, fmt.Sprintf(from, build)+"a.id < 40 div b.id"), 2).err, "DIVIDE_BY_ZERO")
	}
}

func TestFewProbeRowsWithManyPairsAreSpreadOverTheWorkers(t *testing.T) {
	o := run(t, plan(t, "SELECT count(*) FROM range(0, 4000, 1, 2) a JOIN range(3000) b ON a.id < b.id"), 3)
	assert.Equal(t, []string{"4498500"}, o.rows)
	assert.Contains(t, o.String(), "round-robin into 3 partitions")
}

func TestKeptBuildRowsComeOutOnceFromSeveralTasks(t *testing.T) {
	const query = "SELECT /*+ BROADCAST(b) */ count(*), count(a.id), sum(b.id) " +
		"FROM range(0, 200000, 2) a FULL JOIN range(131072) b ON a.id = b.id"
	// The even numbers from 131072 to 199998 have no match.
	assert.Equal(t, []string{fmt.Sprint(131072+34464, 100000, 131072*131071/2)}, run(t, plan(t, query), 3).rows)
}

func TestBoundsOfTheBuildRowsFilterTheScan(t *testing.T) {
	const create = "CREATE TABLE t AS SELECT CAST(id AS smallint) AS x FROM range(-5000, 5000)"
	for condition, want := range map[string]int{
		"x BETWEEN lo AND lo + 9S":   30,
		"x > lo":                     4989 + 4979 + 4969,
		"x <= lo":                    5011 + 5021 + 5031,
		"abs(x - lo) < 2S":           9,
		"x - lo < 32767S AND x < 0S": 15000,
		"x > lo + 10000S":            0,
	} {
		o := run(t, plan(t, create, "SELECT count(*) FROM t JOIN VALUES (10S), (20S), (30S), (NULL) AS b(lo) ON "+condition), 2)
		assert.Equal(t, []string{fmt.Sprint(want)}, o.rows, condition)
		assert.Contains(t, o.String(), "join filters on [x", condition)
	}
}

func TestSmallTableIsPairedInTheOrderOfItsRows(t *testing.T) {
	o := run(t, plan(t, "SELECT a.id, b.id FROM range(1, 3) a LEFT JOIN range(20) b ON a.id > pmod(-b.id, 10)"), 1)
	assert.Equal(t, []string{"1 0", "1 10", "2 0", "2 9", "2 10", "2 19"}, o.rows)
}
