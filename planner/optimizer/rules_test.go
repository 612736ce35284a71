package optimizer_test

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
)

func small() catalog {
	return catalog{}.table("l", 1000, "k:1000 a:100 b:100").table("r", 1000, "j:1000 x:100 y:100")
}

func TestConditions(t *testing.T) {
	for condition, want := range map[string]string{
		"a < 1 + 2":                   "(a < 3)",
		"3 > a":                       "(a < 3)",
		"NOT (a < 3 OR b = 2)":        "((a >= 3) AND (b <> 2))",
		"a = 1 AND TRUE AND a = 1":    "(a = 1)",
		"a = 1 OR b + NULL > 2":       "(a = 1)",
		"a <=> NULL":                  "(a IS NULL)",
		"coalesce(NULL, a, 1, b) = 2": "(coalesce(a, 1) = 2)",
		"CASE WHEN 1 = 2 THEN 1 div 0 ELSE a END > 1": "(a > 1)",
		"a > 1 div 0":                        "(cast(a AS bigint) > div(1, 0))",
		"a = 5L":                             "(a = 5)",
		"a IN (5L, 6L)":                      "(a IN (5, 6))",
		"a < 2.5D":                           "(a <= 2)",
		"a >= -2.5D":                         "(a > -3)",
		"a >= 2.5D":                          "(a > 2)",
		"a = 3000000000":                     "(cast(a AS bigint) = 3000000000)",
		"cast(a AS SMALLINT) = 5S":           "(cast(a AS smallint) = 5)",
		"a = 1 OR b = 2 OR a IN (3, 4)":      "((a IN (1, 3, 4)) OR (b = 2))",
		"k = 1 AND a > 2 OR b > 3 AND k = 1": "((k = 1) AND ((a > 2) OR (b > 3)))",
		"k = 1 OR k = 1 AND a > 2":           "(k = 1)",
		"a > 0 AND k % a = 1 OR a < 0 AND k % a = 1": "(((a > 0) AND ((k % a) = 1)) OR ((a < 0) AND ((k % a) = 1)))",
		"a > 5 AND k = 7":      "((k = 7) AND (a > 5))",
		"a <> 0 AND k % a = 1": "((a <> 0) AND ((k % a) = 1))",
	} {
		p := small().optimize(t, "SELECT * FROM l WHERE "+condition, "")
		assert.Equal(t, "Filter "+want+" {l}", sketch(p), condition)
	}
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ name, sql, want string }{
		{
			"filters go to each side of a join",
			"SELECT k FROM l, r WHERE k = j AND a > 1 AND x < 5",
			"Join inner on (k = j) {Filter (a > 1) {l}; Filter (x < 5) {r}}",
		}, {
			"a filter crosses an equality",
			"SELECT k FROM l LEFT JOIN r ON k = j WHERE k < 10",
			"Join left outer on (k = j) {Filter (k < 10) {l}; Filter (j < 10) {r}}",
		}, {
			"a filter that can fail does not",
			"SELECT k FROM l JOIN r ON k = j WHERE 10 % k = 1",
			"Join inner on (k = j) {Filter ((10 % k) = 1) {l}; r}",
		}, {
			"an outer join keeps its own side's condition",
			"SELECT k FROM l LEFT JOIN r ON k = j AND a > 1 AND x > 2",
			"Join left outer on ((k = j) AND (a > 1)) {l; Filter (x > 2) {r}}",
		}, {
			"a filter on the padded side makes a join inner",
			"SELECT k FROM l FULL JOIN r ON k = j WHERE a < x",
			"Join inner on ((k = j) AND (a < x)) {l; r}",
		}, {
			"a filter that NULL passes does not",
			"SELECT k FROM l LEFT JOIN r ON k = j WHERE coalesce(x, 1) = 1",
			"Filter (coalesce(x, 1) = 1) {Join left outer on (k = j) {l; r}}",
		}, {
			"an OR gives each side a filter",
			"SELECT k FROM l, r WHERE a = 1 AND x = 2 OR a = 3 AND x = 4",
			"Join inner on (((a = 1) AND (x = 2)) OR ((a = 3) AND (x = 4))) {Filter (a IN (1, 3)) {l}; Filter (x IN (2, 4)) {r}}",
		}, {
			"a filter on keys passes an aggregate",
			"SELECT * FROM (SELECT a, count(*) n FROM l GROUP BY a) WHERE n > 1 AND a = 2",
			"Filter (count > 1) {Aggregate by [a] [count() AS count] {Filter (a = 2) {l}}}",
		}, {
			"a filter passes no volatile projection",
			"SELECT * FROM (SELECT a, rand(1) v FROM l) WHERE a = 2",
			"Filter (a = 2) {Project [a, rand() AS v] {l}}",
		}, {
			"a filter passes no limit",
			"SELECT * FROM (SELECT a FROM l LIMIT 5) WHERE a = 2",
			"Filter (a = 2) {Limit 5 offset=0 {l}}",
		}, {
			"a branch of a union that cannot match goes",
			"SELECT v FROM (SELECT 1 tag, a v FROM l UNION ALL SELECT 2, x FROM r) WHERE tag = 2",
			"r",
		}, {
			"a join with no rows on one side has none",
			"SELECT k FROM l, r WHERE 1 = 0",
			"Values [k] rows=0",
		}, {
			"projections merge",
			"SELECT v * 2 w FROM (SELECT a + 1 v FROM l)",
			"Project [((a + 1) * 2) AS w] {l}",
		}, {
			"a repeated expression is computed once",
			"SELECT a * b + 1 v, a * b + 2 w FROM l",
			"Project [(shared + 1) AS v, (shared + 2) AS w] {Project [(a * b) AS shared] {l}}",
		}, {
			"but not if only branches need it",
			"SELECT if(b > 0, a % b, 0) v, if(b < 0, a % b, 0) w FROM l",
			"Project [CASE WHEN (b > 0) THEN (a % b) ELSE 0 END AS v, CASE WHEN (b < 0) THEN (a % b) ELSE 0 END AS w] {l}",
		}, {
			"a sort under a limit keeps only the top",
			"SELECT a FROM l ORDER BY b LIMIT 3 OFFSET 2",
			"Limit 3 offset=2 {Sort [b] top=5 {l}}",
		}, {
			"a sort under an aggregate goes",
			"SELECT max(a) FROM (SELECT * FROM l ORDER BY b)",
			"Aggregate by [] [max(a) AS max] {l}",
		}, {
			"unless the aggregate sees the order",
			"SELECT first(a) FROM (SELECT * FROM l ORDER BY b)",
			"Aggregate by [] [first(a) AS first] {Sort [b] {l}}",
		}, {
			"a distinct aggregate becomes two",
			"SELECT k, count(DISTINCT a), max(b) FROM l GROUP BY k",
			"Aggregate by [k] [count(a) AS count, merge_max(max) AS max] {Aggregate by [k, a] [partial_max(b) AS max] {l}}",
		}, {
			"a join that adds unused columns goes",
			"SELECT k FROM l LEFT JOIN (SELECT j, max(x) FROM r GROUP BY j) ON k = j",
			"l",
		}, {
			"EXISTS is a semi join",
			"SELECT k FROM l WHERE EXISTS (SELECT * FROM r WHERE j = k AND x <> a AND y > 1)",
			"Join semi on ((j = k) AND (x <> a)) {l; Filter (y > 1) {r}}",
		}, {
			"NOT IN minds NULL",
			"SELECT k FROM l WHERE k NOT IN (SELECT j FROM r)",
			"Filter NOT exists {Join mark in test (k = j) as exists {l; r}}",
		}, {
			"unless there can be none",
			"SELECT id FROM range(9) WHERE id NOT IN (SELECT id FROM range(5))",
			"Join anti on (id = id) {Range id (0, 9, 1); Range id (0, 5, 1)}",
		}, {
			"a correlated aggregate is grouped, with no domain",
			"SELECT k FROM l WHERE a < (SELECT max(x) FROM r WHERE j = k)",
			"Join inner on ((k = j) AND (a < max)) {l; Aggregate by [j] [max(x) AS max] {r}}",
		}, {
			"a scalar subquery is joined to the table that it filters",
			"SELECT k FROM l, r WHERE k = j AND a > (SELECT max(y) FROM r)",
			"Join inner on (j = k) {r; Join inner on (a > max) {l; Aggregate by [] [max(y) AS max] {r}}}",
		},
	} {
		t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, sketch(small().optimize(t, c.sql, ""))) })
	}
}

func TestScansReadOnlyWhatIsUsed(t *testing.T) {
	var indexes [][]int
	logical.Walk(small().optimize(t, "SELECT b FROM (SELECT *, x + 1 FROM l JOIN r ON k = j)", ""), func(p logical.Plan) bool {
		if s, ok := p.(*logical.Scan); ok {
			indexes = append(indexes, s.Indexes)
		}
		return true
	})
	assert.Equal(t, [][]int{{0, 2}, {0}}, indexes)
}

func TestExcludedRules(t *testing.T) {
	const sql = "SELECT * FROM l JOIN r ON k = j WHERE a < 1 + 2"
	for excluded, want := range map[string]string{
		"some.other.Rule":             "Join inner on (k = j) {Filter (a < 3) {l}; r}",
		"FoldConstants":               "Join inner on (k = j) {Filter (a < (1 + 2)) {l}; r}",
		"Decorrelate, PushPredicates": "Filter (a < 3) {Join inner on (k = j) {l; r}}",
		"*":                           "Filter (a < (1 + 2)) {Join inner on (k = j) {l; r}}",
	} {
		assert.Equal(t, want, sketch(small().optimize(t, sql, excluded)), excluded)
	}
}

func TestCancelledContext(t *testing.T) {
	q := newQuery(t, "")
	p, err := small().analyze(q, "SELECT * FROM l")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	q.Context = ctx
	_, err = optimizer.Optimize(q, p)
	require.ErrorIs(t, err, context.Canceled)
}

func TestDomainOfRandomValuesIsRefused(t *testing.T) {
	q := newQuery(t, "")
	p, err := small().analyze(q, "SELECT (SELECT count(*) FROM r WHERE x < v) FROM (SELECT rand() v FROM l)")
	require.NoError(t, err)
	_, err = optimizer.Optimize(q, p)
	require.ErrorContains(t, err, "UNSUPPORTED_FEATURE")
}

func repeat(n int, pattern, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("$i", strconv.Itoa(i), "$j", strconv.Itoa(i+1)).Replace(pattern)
	}
	return strings.Join(parts, separator)
}

var largeQueries = map[string]string{
	"trivial":     "SELECT a, count(*) FROM l WHERE b > 1 GROUP BY a",
	"ors":         "SELECT * FROM l, r WHERE " + repeat(5000, "k = j AND a = $i AND x = $j", " OR "),
	"ands":        "SELECT * FROM l, r WHERE k = j AND " + repeat(5000, "k <> $i", " AND "),
	"union":       "SELECT * FROM (" + repeat(1000, "SELECT k, a + $i v FROM l", " UNION ALL ") + ") WHERE k > 5",
	"chain":       "SELECT t0.a FROM l t0 " + repeat(29, "JOIN l t$j ON t$i.a = t$j.k", " "),
	"star":        "SELECT t0.a FROM l t0 " + repeat(29, "JOIN l t$j ON t0.a + $i = t$j.k", " "),
	"clique":      "SELECT t0.a FROM l t0 " + repeat(99, "JOIN l t$j ON t$i.k = t$j.k", " "),
	"projections": repeat(60, "SELECT a + a AS a FROM (", "") + "SELECT a FROM l" + strings.Repeat(")", 60) + " WHERE a > 1",
}

func BenchmarkOptimize(b *testing.B) {
	for name, sql := range largeQueries {
		b.Run(name, func(b *testing.B) {
			q := newQuery(b, "")
			p, err := small().analyze(q, sql)
			require.NoError(b, err)
			for b.Loop() {
				_, err = optimizer.Optimize(q, p)
			}
			require.NoError(b, err)
		})
	}
}

func TestLargeQueriesStaySmall(t *testing.T) {
	for name, sql := range largeQueries {
		nodes := 0
		logical.Walk(small().optimize(t, sql, ""), func(p logical.Plan) bool {
			for _, e := range logical.Exprs(p) {
				expr.Walk(e, func(expr.Expr) bool { nodes++; return true })
			}
			if j, ok := p.(*logical.Join); ok {
				assert.NotNil(t, j.Condition, name)
			}
			return true
		})
		assert.Less(t, nodes, 2*len(sql), name)
	}
}

func TestRepeated(t *testing.T) {
	const totals = "WITH t AS (SELECT s_item k, sum(s_qty) q FROM sale WHERE s_qty > 3 GROUP BY s_item) "
	for sql, want := range map[string]int{
		totals + "SELECT k FROM t WHERE q = (SELECT max(q) FROM t)":                                         2,
		totals + "SELECT * FROM t x, t y, t z WHERE x.q = y.q AND y.q = z.q":                                3,
		totals + "SELECT * FROM t UNION ALL SELECT s_item, sum(s_qty) FROM sale WHERE s_qty > 4 GROUP BY 1": 0,
		totals + "SELECT * FROM t UNION ALL SELECT s_qty, sum(s_item) FROM sale WHERE s_qty > 3 GROUP BY 1": 0,
		"WITH t AS (SELECT sum(s_qty) q FROM sale WHERE rand(1) < 0.5) SELECT * FROM t x, t y":              0,
		"WITH t AS (SELECT max(c_size) q FROM city) SELECT * FROM t x, t y":                                 0,
	} {
		assert.Len(t, slices.Concat(optimizer.Repeated(t.Context(), shop().optimize(t, sql, ""))...), want, sql)
	}
}
