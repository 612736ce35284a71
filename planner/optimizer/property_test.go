package optimizer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
)

// generator writes random queries. Each has the int columns a, b and c.
type generator struct {
	*rand.Rand
	aliases int
}

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) alias() string {
	g.aliases++
	return "q" + strconv.Itoa(g.aliases)
}

func (g *generator) column(scope []string) string {
	return g.pick(scope...) + "." + g.pick("a", "b", "c")
}

func (g *generator) number() string { return strconv.Itoa(g.IntN(4)) }

func (g *generator) table() string {
	cell := func() string { return g.pick("0", "1", "2", "3", "1", "2", "CAST(NULL AS INT)") }
	var rows []string
	for range 3 + g.IntN(5) {
		rows = append(rows, fmt.Sprintf("(%s, %s, %s)", cell(), cell(), g.number()))
	}
	return "SELECT * FROM VALUES " + strings.Join(rows, ", ") + " AS t(a, b, c)"
}

func (g *generator) value(scope []string, depth int) string {
	switch choice := g.IntN(12); {
	case choice == 0:
		return g.number()
	case choice == 1:
		return fmt.Sprintf("(%s + %s)", g.column(scope), g.column(scope))
	case choice == 2:
		return fmt.Sprintf("coalesce(%s, %s)", g.column(scope), g.number())
	case choice == 3:
		divisor := g.column(scope)
		return fmt.Sprintf("if(%s <> 0, 7 %% %s, 0)", divisor, divisor)
	case choice == 4 && depth > 0:
		return fmt.Sprintf("if(%s, %s, %s)", g.condition(scope, depth-1), g.column(scope), g.number())
	case choice == 5 && depth > 0:
		return g.scalar(scope, depth-1)
	}
	return g.column(scope)
}

// correlated returns a FROM and a WHERE that may read the outer tables.
func (g *generator) correlated(outer []string, depth int) (clauses string, own []string) {
	own = []string{g.alias()}
	clauses = fmt.Sprintf("FROM (%s) %s WHERE %s", g.query(outer, depth), own[0], g.condition(own, depth))
	for range g.IntN(3) {
		clauses += fmt.Sprintf(" AND %s %s %s", g.column(own), g.pick("=", "=", "<=>", "<", "<>"), g.value([]string{g.pick(outer...)}, 0))
	}
	return clauses, own
}

func (g *generator) aggregate(scope []string) string {
	x := g.column(scope)
	return "int(" + g.pick("count(*)", "count("+x+")", "sum("+x+")", "max("+x+")", "count(DISTINCT "+x+")") + ")"
}

func (g *generator) scalar(outer []string, depth int) string {
	clauses, own := g.correlated(outer, depth)
	if g.IntN(4) == 0 {
		return fmt.Sprintf("(SELECT %s %s ORDER BY 1 DESC LIMIT 1)", g.column(own), clauses)
	}
	return fmt.Sprintf("(SELECT %s %s %s)", g.aggregate(own), clauses, g.pick("", "", "HAVING count(*) <> 1"))
}

func (g *generator) condition(scope []string, depth int) string {
	switch choice := g.IntN(14); {
	case choice < 3:
		return fmt.Sprintf("(%s %s %s)", g.condition(scope, depth), g.pick("AND", "OR"), g.condition(scope, 0))
	case choice == 3:
		return "(NOT " + g.condition(scope, depth) + ")"
	case choice == 4:
		return "(" + g.value(scope, depth) + g.pick(" IS NULL)", " IS NOT NULL)", " IN (1, 2))", " NOT IN (0L, 3L))", " < 1.5)")
	case choice == 5:
		return g.pick("TRUE", "TRUE", "(1 = 2)", "(1 = NULL)")
	case choice == 6 && depth > 0:
		clauses, _ := g.correlated(scope, depth-1)
		return fmt.Sprintf("(%s (SELECT 1 %s))", g.pick("EXISTS", "NOT EXISTS"), clauses)
	case choice == 7 && depth > 0:
		clauses, own := g.correlated(scope, depth-1)
		return fmt.Sprintf("(%s %s (SELECT %s %s))", g.column(scope), g.pick("IN", "NOT IN"), g.pick(g.column(own), g.column(own), g.aggregate(own)), clauses)
	}
	return fmt.Sprintf("(%s %s %s)", g.column(scope), g.pick("=", "<", ">=", "<>", "<=", "<=>"), g.value(scope, depth))
}

// from returns one to four joined inputs, and the aliases of those whose columns can be read.
func (g *generator) from(outer []string, depth int) (string, []string) {
	scope := []string{g.alias()}
	text := fmt.Sprintf("(%s) %s", g.query(outer, depth-1), scope[0])
	for range g.IntN(4) {
		alias, kind := g.alias(), g.pick("", "", "", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
		input := "(" + g.query(nil, g.IntN(depth)) + ")"
		if (kind == "" || kind == "LEFT") && g.IntN(4) == 0 {
			input = "LATERAL (" + g.query(scope, depth-1) + ")"
		}
		both := append(slices.Clip(scope), alias)
		on := g.value(scope, 0) + " = " + g.column([]string{alias})
		on = g.pick(on, on, on+" AND "+g.condition(both, 0), on+" AND "+g.condition([]string{g.pick(both...)}, depth-1), g.condition(both, 0))
		if text += fmt.Sprintf(" %s JOIN %s %s ON %s", kind, input, alias, on); kind != "SEMI" && kind != "ANTI" {
			scope = both
		}
	}
	return text, scope
}

func (g *generator) query(outer []string, depth int) string {
	if depth <= 0 {
		table := "SELECT * FROM t" + g.number()
		if outer != nil && g.IntN(2) == 0 {
			table += fmt.Sprintf(" WHERE %s %s %s", g.pick("a", "b", "c"), g.pick("=", "=", ">="), g.column(outer))
		}
		return table
	}
	if g.IntN(6) == 0 {
		return fmt.Sprintf("(%s) %s (%s)", g.query(outer, depth-1), g.pick("UNION ALL", "UNION ALL", "UNION", "EXCEPT", "INTERSECT"), g.query(outer, depth-1))
	}
	from, scope := g.from(outer, depth)
	from += " WHERE " + g.pick("TRUE", g.condition(scope, depth))
	a, b, c := g.value(scope, depth), g.value(scope, 0), g.column(scope)
	switch g.IntN(9) {
	case 0:
		return fmt.Sprintf("SELECT %s a, %s b, %s c FROM %s GROUP BY %s", g.aggregate(scope), g.aggregate(scope), c, from, g.pick(c, "ROLLUP("+c+")"))
	case 1:
		return fmt.Sprintf("SELECT %s a, %s b, 1 c FROM %s", g.aggregate(scope), g.aggregate(scope), from)
	case 2:
		return fmt.Sprintf("SELECT rank() OVER (PARTITION BY %s ORDER BY %s) a, %s b, %s c FROM %s", c, g.column(scope), b, c, from)
	case 3:
		return fmt.Sprintf("SELECT %s a, %s b, %s c FROM %s ORDER BY 1, 2, 3 LIMIT %d OFFSET %d", a, b, c, from, 1+g.IntN(5), g.IntN(2))
	}
	return fmt.Sprintf("SELECT %s %s a, %s b, %s c FROM %s", g.pick("", "", "DISTINCT"), a, b, c, from)
}

// With every optional rule excluded, a plan is run as it was written, and each subquery by a domain join.
func TestOptimizedPlansGiveTheSameRows(t *testing.T) {
	const queries = 400
	optimized, plain := newQuery(t, ""), newQuery(t, "*")
	withRows, applied := 0, map[string]bool{}
	for seed := range uint64(queries) {
		g, tables := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}, catalog{}
		for _, name := range []string{"t0", "t1", "t2", "t3"} {
			p, err := tables.analyze(plain, g.table())
			require.NoError(t, err)
			tables[name] = &analyzer.Relation{Name: []string{name}, Plan: p}
		}
		sql := g.query(nil, 1+g.IntN(2))
		p, err := tables.analyze(plain, sql)
		if err != nil && strings.Contains(err.Error(), "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY") {
			continue
		}
		require.NoError(t, err, sql)
		var answers [2][]string
		for i, q := range []*builtin.QueryContext{plain, optimized} {
			_, rules, err := optimizer.OptimizeChecked(q, p)
			require.NoError(t, err, "seed %d: %s", seed, sql)
			for _, rule := range rules {
				applied[rule] = true
			}
			answers[i], err = rows(q, p)
			require.NoError(t, err, "seed %d: %s", seed, sql)
		}
		require.Equal(t, answers[0], answers[1], "seed %d: %s", seed, sql)
		withRows += min(len(answers[0]), 1)
	}
	assert.Greater(t, withRows, queries/3)
	assert.Subset(t, slices.Collect(maps.Keys(applied)), []string{"Decorrelate", "ReorderJoins", "InferFilters", "NarrowOuterJoins", "PushLimits"})
}

// The generated tables are too small for the rules that aggregate early.
func TestEarlyAggregationGivesTheSameRows(t *testing.T) {
	tables, optimized, plain := catalog{}, newQuery(t, ""), newQuery(t, "*")
	for name, sql := range map[string]string{
		"fact": "SELECT nullif(k.id, 7) k, k.id % 3 g, nullif(int(v.id), 5) v FROM range(50) k, range(400) v",
		"dim":  "SELECT id j, id % 4 h FROM range(20, 70) UNION ALL SELECT 30, 9",
	} {
		p, err := tables.analyze(plain, sql)
		require.NoError(t, err)
		tables[name] = &analyzer.Relation{Name: []string{name}, Plan: p}
	}
	const aggregates = "count(v), sum(v), avg(v), min(v), max(v) FILTER (WHERE v < 9)"
	for sql, rule := range map[string]string{
		"SELECT h, count(*), " + aggregates + " FROM fact JOIN dim ON k = j GROUP BY h":                                                           "AggregateEarly",
		"SELECT j, " + aggregates + " FROM dim LEFT JOIN fact ON k = j GROUP BY j":                                                                "AggregateEarly",
		"SELECT h, g, count(*), sum(v) FROM fact LEFT JOIN dim ON k = j GROUP BY h, g":                                                            "AggregateEarly",
		"SELECT g, k, grouping(k), sum(k), " + aggregates + " FROM fact GROUP BY CUBE(g, k)":                                                      "AggregateBeforeExpand",
		"SELECT g, count(DISTINCT k), " + aggregates + " FROM fact GROUP BY g":                                                                    "SplitDistinctAggregates",
		"SELECT g, count(DISTINCT k), sum(DISTINCT g) FILTER (WHERE k > 1), max(k) FILTER (WHERE g > 0), " + aggregates + " FROM fact GROUP BY g": "ExpandDistinctAggregates",
		"SELECT count(DISTINCT k, g), count(DISTINCT g), count(DISTINCT 1) FROM fact":                                                             "ExpandDistinctAggregates",
		"SELECT h, max(j), count(DISTINCT j) FROM fact JOIN dim ON k = j GROUP BY h":                                                              "SplitDistinctAggregates",
		"SELECT h, max(j) FROM fact JOIN dim ON k = j GROUP BY h":                                                                                 "InnerToSemi",
	} {
		p, err := tables.analyze(plain, sql)
		require.NoError(t, err)
		_, applied, err := optimizer.OptimizeChecked(optimized, p)
		require.NoError(t, err)
		assert.Contains(t, applied, rule, sql)
		want, err := rows(plain, p)
		require.NoError(t, err)
		got, err := rows(optimized, p)
		require.NoError(t, err)
		assert.Equal(t, want, got, sql)
	}
}

func TestStackedDomainsStaySmall(t *testing.T) {
	sql := "SELECT id FROM range(30)"
	for i := range 16 { // each level drops the row with that many rows before it
		sql = fmt.Sprintf("SELECT id FROM (%s) t WHERE (SELECT count(*) FROM range(30) r WHERE r.id < t.id) <> %d", sql, i)
	}
	nodes := 0
	logical.Walk(catalog{}.optimize(t, sql, ""), func(logical.Plan) bool { nodes++; return true })
	assert.Less(t, nodes, 2000)
	q := newQuery(t, "")
	p, err := catalog{}.analyze(q, "SELECT min(id), count(*) FROM ("+sql+")")
	require.NoError(t, err)
	got, err := rows(q, p)
	require.NoError(t, err)
	assert.Equal(t, []string{"16 14"}, got)
}
