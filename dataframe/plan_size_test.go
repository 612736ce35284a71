package dataframe_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
)

// planner runs queries with large plans under a small memory limit.
type planner struct {
	*session.Session
	t *testing.T
}

func newPlanner(t *testing.T) planner {
	spark, err := session.Builder().Master("local[1]").Config("gosql.memory.limit", "256m").Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	return planner{spark, t}
}

// series joins n copies of a text, in which @ counts from 1 and $ from 0.
func series(n int, text, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(text, "@", strconv.Itoa(i+1)), "$", strconv.Itoa(i))
	}
	return strings.Join(parts, separator)
}

func (p planner) sql(text string) dataframe.DataFrame {
	df, _ := p.SQL(p.t.Context(), text) // The error travels with df.
	return df
}

// chain returns the last of n CTEs, of which each reads the one before.
func (p planner) chain(first string, n int, step string) dataframe.DataFrame {
	return p.sql("WITH c0 AS (" + first + "), " + series(n, "c@ AS ("+step+")", ", ") + " FROM c" + strconv.Itoa(n))
}

const threeRows = "SELECT id x, id k FROM range(3)"

func wide(n int) string { return "SELECT " + series(n, "id + @ c@", ", ") + " FROM range(3)" }

// sum returns the sum of a query's first column, and the bytes that the whole query allocated.
func (p planner) sum(query func() dataframe.DataFrame) (sum int64, bytes uint64, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	rows, err := query().Collect(p.t.Context())
	runtime.ReadMemStats(&after)
	for _, row := range rows {
		cell, _, _ := strings.Cut(strings.Trim(row.String(), "[]"), ",")
		first, _ := strconv.ParseInt(cell, 10, 64)
		sum += first
	}
	return sum, after.TotalAlloc - before.TotalAlloc, err
}

func TestLongAndWidePlansTakeMemoryInProportion(t *testing.T) {
	p := newPlanner(t)
	const n = 1000
	chain := func(step string) func() dataframe.DataFrame {
		return func() dataframe.DataFrame { return p.chain(threeRows, n, step) }
	}
	steps := func(count int, step func(dataframe.DataFrame, int) dataframe.DataFrame) func() dataframe.DataFrame {
		return func() dataframe.DataFrame {
			df := p.sql(threeRows)
			for i := range count {
				df = step(df, i)
			}
			return df
		}
	}
	sql := func(text string) func() dataframe.DataFrame { return func() dataframe.DataFrame { return p.sql(text) } }
	for name, c := range map[string]struct {
		query func() dataframe.DataFrame
		want  int64
	}{
		"filters that grow": {chain("SELECT x + 1 x FROM c$ WHERE x > -@"), 3 + 3*n},
		"filters that stay": {chain("SELECT x + 1 x, k FROM c$ WHERE k > -@ AND k <> 1"), 2 + 2*n},
		"WithColumn and Filter": {steps(400, func(df dataframe.DataFrame, i int) dataframe.DataFrame {
			return df.WithColumn("x", f.Col("x").Add(1)).Filter(f.Col("x").Gt(i + 1))
		}), 3 + 2*400},
		"windows": {chain("SELECT max(x) OVER (PARTITION BY k) x, k FROM c$"), 3},
		"an unpivot of many columns": {
			sql("SELECT v FROM (" + wide(3*n) + ") UNPIVOT (v FOR name IN (" + series(3*n, "c@", ", ") + "))"),
			3*n*(3*n+1)/2*3 + 3*n*3,
		},
		"filters alone": {steps(5*n, func(df dataframe.DataFrame, i int) dataframe.DataFrame {
			return df.Filter(f.Col("x").Gt(-i))
		}), 3},
		"columns that each read the one before": {steps(5*n, func(df dataframe.DataFrame, i int) dataframe.DataFrame {
			from, to := "c"+strconv.Itoa(i), "c"+strconv.Itoa(i+1)
			if i == 0 {
				from = "x"
			}
			return df.WithColumn(to, df.Col(from).Add(1))
		}), 3},
		"a chain of EXCEPT":    {sql("SELECT id FROM range(3000) EXCEPT " + series(2*n, "SELECT 999 + @", " EXCEPT ")), 999 * 500},
		"a chain of INTERSECT": {sql(series(n, "SELECT id FROM range(3 + $ % 5)", " INTERSECT ")), 3},
		"filters above a union": {
			sql("SELECT * FROM (" + series(n, "SELECT id + @ x FROM range(1)", " UNION ALL ") + ") WHERE " +
				series(n, "x <> 1 + @", " AND ")),
			1,
		},
		"the fields of a wide struct": {sql("SELECT s.* FROM (SELECT struct(*) s FROM (" + wide(3*n) + "))"), 6},
		"a DISTINCT of many columns":  {sql("SELECT DISTINCT * FROM (" + wide(3*n) + " UNION ALL " + wide(3*n) + ")"), 6},
	} {
		sum, bytes, err := p.sum(c.query)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, sum, name)
		assert.Less(t, bytes, uint64(300<<20), name) // garbage included
	}
}

func TestAPlanThatOutgrowsTheMemoryLimitIsRefused(t *testing.T) {
	p := newPlanner(t)
	_, err := p.SQL(t.Context(), "CREATE TEMPORARY FUNCTION twice(x BIGINT) RETURN x + x")
	require.NoError(t, err)
	for name, query := range map[string]func() dataframe.DataFrame{
		"copies of a wide CTE": func() dataframe.DataFrame { return p.chain(wide(1000), 15, "FROM c$ UNION ALL FROM c$") },
		"a name that doubles": func() dataframe.DataFrame {
			return p.chain("FROM range(1)", 40, "SELECT greatest(*, *) FROM c$")
		},
		"a domain that doubles": func() dataframe.DataFrame {
			return p.chain(threeRows, 30, "SELECT (SELECT count(*) FROM range(10) WHERE id < x) x FROM c$")
		},
		"an argument that doubles": func() dataframe.DataFrame {
			return p.sql("SELECT " + strings.Repeat("twice(", 40) + "id" + strings.Repeat(")", 40) + " FROM range(1)")
		},
		"edits of a struct that another function hides": func() dataframe.DataFrame {
			s := f.Struct("x", "k")
			for range 40 {
				s = f.Array(s.WithField("z", 1)).GetItem(0)
			}
			return p.sql(threeRows).Select(s)
		},
		"an unpivot that keeps many columns": func() dataframe.DataFrame {
			return p.sql("FROM (" + wide(5000) + ") UNPIVOT (v FOR name IN (" + series(2500, "c@", ", ") + "))")
		},
	} {
		_, bytes, err := p.sum(query)
		require.ErrorContains(t, err, "gosql.memory.limit", name)
		assert.Less(t, bytes, uint64(600<<20), name) // garbage included
	}
}

func TestALongChainOfFiltersRepeatsLittleWork(t *testing.T) {
	const n = 1000
	var plan strings.Builder
	df := newPlanner(t).chain(threeRows, n, "SELECT x + 1 x FROM c$ WHERE x > -@")
	require.NoError(t, df.Explain(t.Context(), dataframe.To(&plan)))
	additions := strings.Count(plan.String(), "+ 1")
	assert.GreaterOrEqual(t, additions, n)
	assert.Less(t, additions, 4*n)
}

func TestAChainOfFieldEditsDoesNotGrow(t *testing.T) {
	df := newPlanner(t).sql("SELECT if(id = 1, NULL, struct(id, struct(id AS a) AS in)) s FROM range(3)")
	s := f.Col("s")
	for i := range 50 {
		s = s.WithField("f"+strconv.Itoa(i), i).WithField("in.g"+strconv.Itoa(i), -i).DropFields("f" + strconv.Itoa(i-2))
	}
	edited := df.Select(s.As("s")).SelectExpr("s IS NULL", "s.id", "s.f48", "s.f49", "s.in.a", "s.in.g7")
	assert.Equal(t, "[false,0,48,49,0,-7] [true,null,null,null,null,null] [false,2,48,49,2,-7]", text(t, edited))
}

func TestTypesAreBoundedUnderAnyMemoryLimit(t *testing.T) {
	spark, err := session.Builder().Config("gosql.memory.limit", "1t").Create()
	require.NoError(t, err)
	defer func() { assert.NoError(t, spark.Stop()) }()
	for _, wrapped := range []string{"struct(x, x AS y)", strings.Repeat("array(", 100) + "x" + strings.Repeat(")", 100)} {
		require.ErrorContains(t, planner{spark, t}.chain(threeRows, 30, "SELECT "+wrapped+" x FROM c$").Err(), "a type may")
	}
}

func TestAChainOfExceptsTakesOnePass(t *testing.T) {
	p := newPlanner(t)
	const rows = "FROM VALUES 1, 1, 2, 3, 4, 5, 5, NULL, NULL"
	chain := p.sql("SELECT * " + rows + " EXCEPT SELECT 2 EXCEPT SELECT int(NULL) EXCEPT SELECT 3 EXCEPT SELECT 9").OrderBy("col1")
	assert.Equal(t, "[1] [4] [5]", text(t, chain))
	assert.Equal(t, 2, strings.Count(explained(t, chain), "anti"))

	// As a double, 2^53 + 1 is 2^53.
	const large = "SELECT * FROM VALUES 9007199254740992, 9007199254740993, 1 EXCEPT SELECT 7 EXCEPT SELECT 8"
	assert.Equal(t, "[1]", text(t, p.sql(large+" EXCEPT SELECT 1D").Agg(f.Count("*"))))
	assert.Equal(t, "[2]", text(t, p.sql(large+" EXCEPT SELECT 1").Agg(f.Count("*"))))
}
