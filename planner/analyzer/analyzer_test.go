package analyzer_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

func TestErrorsSuggestNamesAndHaveAPosition(t *testing.T) {
	for _, c := range []struct{ sql, class, at, mentions string }{
		{"SELECT 1 FROM odrers", "TABLE_OR_VIEW_NOT_FOUND", "odrers", "did you mean `orders`?"},
		{"WITH totals AS (SELECT 1) SELECT * FROM total x", "TABLE_OR_VIEW_NOT_FOUND", "total x", "`totals`"},
		{"SELECT 1 + amont FROM orders", "UNRESOLVED_COLUMN.WITH_SUGGESTION", "amont", "`amount`"},
		{"SELECT o.amont FROM orders o", "UNRESOLVED_COLUMN.WITH_SUGGESTION", "o.amont", "`o`.`amount`"},
		{"SELECT `a``c` FROM (SELECT 1 AS `a``b`)", "UNRESOLVED_COLUMN.WITH_SUGGESTION", "`a``c`", "`a``c`; did you mean `a``b`?"},
		{"SELECT s.`a``c` FROM (SELECT struct(1 AS `a``b`) s)", "FIELD_NOT_FOUND", "s.`", "`a``c`; did you mean `a``b`?"},
		{"SELECT 1, uper('a')", "UNRESOLVED_ROUTINE", "uper", "`upper`"},
		{"SELECT * FROM rnage(1)", "UNRESOLVABLE_TABLE_VALUED_FUNCTION", "rnage", "`range`"},
		{"SELECT s.nmae FROM (SELECT struct(1 AS name) s)", "FIELD_NOT_FOUND", "s.nmae", "`name`"},
		{"SELECT count(*), amount FROM orders", "MISSING_GROUP_BY", "amount", "`amount`"},
		{"SELECT transform(array(1), x -> x + y)", "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "y)", "`y`"},
		{"SELECT * FROM orders a, orders b ORDER BY amount", "UNRESOLVED_COLUMN.WITH_SUGGESTION", "amount", "a.amount, b.amount"},
	} {
		message, at := requireRefused(t, query(t, c.sql), c.class)
		assert.Contains(t, message, c.mentions, c.sql)
		assert.Equal(t, strings.Index(c.sql, c.at)+1, at.Column, c.sql)
	}
}

func TestNullability(t *testing.T) {
	for sql, want := range map[string][]bool{
		"SELECT id, amount, id + 1, coalesce(amount, 0) FROM range(1), orders": {false, true, false, false},
		"SELECT * FROM range(1) a LEFT JOIN range(1) b ON true":                {false, true},
		"SELECT id, a.id FROM range(1) a RIGHT JOIN range(1) b USING (id)":     {false, true},
		"SELECT id, count(*), sum(id) FROM range(1) GROUP BY id":               {false, false, true},
		"SELECT id, id + 1, grouping(id) FROM range(1) GROUP BY ROLLUP (id)":   {true, true, false},
		"SELECT 1, 1 UNION ALL SELECT 2, NULL":                                 {false, true},
		"SELECT (SELECT 1), EXISTS (SELECT 1)":                                 {true, false},
	} {
		p, err := newAnalyzer(t).Plan(query(t, sql))
		require.NoError(t, err)
		var got []bool
		for _, f := range logical.Schema(p) {
			got = append(got, f.Nullable)
		}
		assert.Equal(t, want, got, sql)
	}
}

func TestParameters(t *testing.T) {
	a := newAnalyzer(t)
	a.Positional, a.Named = exprs(t, "1", "'x'"), map[string]syntax.Expr{"table": exprs(t, "'orders'")[0]}
	p, err := a.Plan(query(t, "SELECT ? + 1 AS a, ? AS b"))
	require.NoError(t, err)
	assert.Equal(t, "struct<a:int,b:string>", logical.Schema(p).String())
	p, err = a.Plan(query(t, "SELECT * FROM IDENTIFIER(:table)"))
	require.NoError(t, err)
	assert.Equal(t, "struct<amount:bigint>", logical.Schema(p).String())
	for _, sql := range []string{"SELECT ?, ?, ?", "SELECT :other"} {
		_, err = a.Plan(query(t, sql))
		assert.ErrorContains(t, err, "UNBOUND_SQL_PARAMETER")
	}
}

func repeat(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(format, "#", fmt.Sprint(i+1)), "@", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

// The memory that analysis allocates stands in for its time, which a test cannot measure.
func TestLongFlatInputIsNotQuadratic(t *testing.T) {
	for name, sql := range map[string]func(n int) string{
		"or": func(n int) string { return "SELECT * FROM orders WHERE " + repeat(n, "amount = #", " OR ") },
		"in": func(n int) string { return "SELECT * FROM orders WHERE amount IN (" + repeat(n, "#", ", ") + ")" },
		"case": func(n int) string {
			return "SELECT CASE " + repeat(n, "WHEN amount = # THEN #", " ") + " END FROM orders"
		},
		"union":    func(n int) string { return repeat(n, "SELECT #", " UNION ALL ") },
		"distinct": func(n int) string { return repeat(n, "SELECT #", " UNION ") },
		"values":   func(n int) string { return "VALUES " + repeat(n, "(#, 'x')", ", ") },
		"columns": func(n int) string {
			return "SELECT " + repeat(n, "c# + 1", ", ") + " FROM (SELECT " + repeat(n, "# AS c#", ", ") + ")"
		},
		"windows": func(n int) string { return "SELECT " + repeat(n, "sum(amount + #) OVER ()", ", ") + " FROM orders" },
		"ctes": func(n int) string {
			return "WITH c0 AS (SELECT 1), " + repeat(n, "c# AS (SELECT * FROM c@)", ", ") + " SELECT * FROM c" + fmt.Sprint(n)
		},
		"groups": func(n int) string {
			return "SELECT " + repeat(n, "amount + #, sum(amount * #)", ", ") + " FROM orders GROUP BY " + repeat(n, "# + amount", ", ") +
				" ORDER BY " + repeat(n, "max(amount - #)", ", ")
		},
	} {
		allocated := func(n int) uint64 {
			r, a := query(t, sql(n)), newAnalyzer(t)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := a.Plan(r)
			runtime.ReadMemStats(&after)
			require.NoError(t, err, name)
			return after.TotalAlloc - before.TotalAlloc
		}
		assert.Less(t, allocated(2000), 16*allocated(250), name)
	}
}

func TestCTEsThatDoubleAreRefused(t *testing.T) {
	sql := "WITH c0 AS (SELECT 1), " + repeat(60, "c# AS (SELECT * FROM c@ UNION ALL SELECT * FROM c@)", ", ") + " SELECT * FROM c60"
	requireRefused(t, query(t, sql), "QUERY_TOO_COMPLEX")
}

func TestOperandsThatDoubleAreRefused(t *testing.T) {
	requireRefused(t, query(t, "SELECT "+strings.Repeat("(", 40)+"true"+strings.Repeat(" BETWEEN false AND true)", 40)), "QUERY_TOO_COMPLEX")
	requireRefused(t, query(t, "SELECT "+strings.Repeat("CASE ", 40)+"1"+strings.Repeat(" WHEN 0 THEN 1 WHEN 1 THEN 0 END", 40)), "QUERY_TOO_COMPLEX")
}

func TestCancelledContextStopsAnalysis(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a := newAnalyzer(t)
	a.Query.Context = ctx
	_, err := a.Plan(query(t, "SELECT 1"))
	require.ErrorIs(t, err, context.Canceled)
}
