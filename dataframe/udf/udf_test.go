package udf_test

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/dataframe/window"
	"github.com/gosql-engine/gosql/session"
)

type point struct{ X, Y int32 }

type mean struct {
	Sum   float64
	Count int64
}

var average = udf.Aggregate(
	func(m *mean, x float64) error { m.Sum, m.Count = m.Sum+x, m.Count+1; return nil },
	func(m *mean, other mean) error { m.Sum, m.Count = m.Sum+other.Sum, m.Count+other.Count; return nil },
	func(m mean) (*float64, error) {
		if m.Count == 0 {
			return nil, nil
		}
		return new(m.Sum / float64(m.Count)), nil
	})

func start(t *testing.T) *session.Session {
	spark, err := session.Builder().Master("local[2]").Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	type hidden struct{ Count, sum int }
	var ticks atomic.Int64
	for name, fn := range map[string]udf.Function{
		"shout":    udf.Func1(strings.ToUpper),
		"atoi":     udf.Func1Err(strconv.Atoi),
		"upper":    udf.Func1(strings.ToLower),
		"cast":     udf.Func1(func(n int32) int64 { return int64(n) + 1 }),
		"again":    udf.Func2(strings.Repeat),
		"swap":     udf.Func3(strings.ReplaceAll),
		"some":     udf.Func4(strings.Replace),
		"tick":     udf.Func0(func() int64 { return ticks.Add(1) }),
		"missing":  udf.Func1(func(n *int) bool { return n == nil }),
		"describe": udf.Func1(func(v any) string { return fmt.Sprintf("%T", v) }),
		"flip":     udf.Func1(func(p point) point { return point{p.Y, p.X} }),
		"explodes": udf.Func1(func(n int) int { return []int{}[n] }),
		"words":    udf.Table(udf.Func1(strings.Fields)),
		"diagonal": udf.Table(udf.Func1(func(n int32) []point { return []point{{n, n}, {-n, n}} })),
		"no_table": udf.Table(udf.Func1(strings.ToUpper)),
		"average":  average,
		"gather": udf.Aggregate(func(s *[]string, v string) error { *s = append(*s, v); return nil },
			func(s *[]string, more []string) error { *s = append(*s, more...); return nil }, func(s []string) (int, error) { return len(s), nil }),
		"lossy": udf.Aggregate(func(h *hidden, n int) error { h.sum += n; return nil }, func(*hidden, hidden) error { return nil }, func(hidden) (int, error) { return 0, nil }),
	} {
		require.NoError(t, spark.Register(name, fn))
	}
	return spark
}

func text(t *testing.T, df dataframe.DataFrame) (string, error) {
	rows, err := df.Collect(t.Context())
	return fmt.Sprint(rows), err
}

func TestSQLCallsGoFunctions(t *testing.T) {
	spark := start(t)
	for query, want := range map[string]string{
		"SELECT SHOUT(s), atoi(n) FROM VALUES ('a', '1'), (NULL, NULL), ('b', '2') t(s, n)":    "[[A,1] [null,null] [B,2]]",
		"SELECT upper('A'), shout(12), again('ab', '2'), shout(NULL)":                          "[[a,12,abab,null]]",
		"SELECT id FROM range(3) WHERE `cast`(int(id)) = 2L":                                   "[[1]]",
		"SELECT swap('aa', 'a', 'b'), some('aa', 'a', 'b', 1)":                                 "[[bb,ba]]",
		"SELECT count(DISTINCT t) FROM (SELECT tick() AS t FROM range(5000))":                  "[[5000]]",
		"SELECT missing(n) FROM VALUES (1), (NULL) t(n)":                                       "[[false] [true]]",
		"SELECT describe(1Y), describe(array(1)), describe(NULL)":                              "[[int8,[]interface {},<nil>]]",
		"SELECT flip(p) FROM VALUES (named_struct('y', 2, 'x', 1)), (NULL) t(p)":               "[[[2,1]] [null]]",
		"SELECT transform(array('a', NULL), s -> shout(s))":                                    "[[[A <nil>]]]",
		"SELECT col FROM words('a b')":                                                         "[[a] [b]]",
		"SELECT id, d.x FROM range(1, 3), LATERAL diagonal(id) d ORDER BY x":                   "[[2,-2] [1,-1] [1,1] [2,2]]",
		"SELECT w FROM VALUES ('a b'), (NULL) t(s) LATERAL VIEW OUTER words(s) AS w":           "[[a] [b] [null]]",
		"SELECT average(id), gather(id) FROM range(0, 10000, 1, 4) GROUP BY id % 2 ORDER BY 1": "[[4999,5000] [5000,5000]]",
		"SELECT average(n), average(DISTINCT n) FROM VALUES (1), (1), (4), (NULL) t(n)":        "[[2,2.5]]",
		"SELECT average(id), gather(id) FROM range(0)":                                         "[[null,0]]",
		"SELECT average(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM range(3)":                 "[[0] [0.5] [1.5]]",
		"SELECT gather(id) OVER (ORDER BY id) FROM range(3)":                                   "[[1] [2] [3]]",
	} {
		df, _ := spark.SQL(t.Context(), query)
		got, err := text(t, df)
		assert.NoError(t, err, query)
		assert.Equal(t, want, got, query)
	}
}

func TestBadCallsSayWhy(t *testing.T) {
	spark := start(t)
	for query, want := range map[string]string{
		"SELECT atoi('x')":                  `[FAILED_EXECUTE_UDF] atoi failed: strconv.Atoi: parsing "x"`,
		"SELECT explodes(id) FROM range(1)": "[FAILED_EXECUTE_UDF] explodes panicked: runtime error: index out of range",
		"SELECT again('a', 1.5)":            "argument 2 of again has the SQL type DECIMAL(2,1), which the Go type int cannot hold",
		"SELECT diagonal(1e10BD)":           "which the Go type int32 cannot hold",
		"SELECT flip(named_struct('x', 1))": "needs a column named Y",
		"SELECT shout('a', 'b')":            "[WRONG_NUM_ARGS",
		"SELECT * FROM no_table('a')":       "a table function returns a slice",
		"SELECT lossy(1)":                   "the field hidden.sum would be lost",
	} {
		df, _ := spark.SQL(t.Context(), query)
		_, err := text(t, df)
		assert.ErrorContains(t, err, want, query)
	}
	assert.ErrorContains(t, spark.Register("none", udf.Function{}), "zero value")
}

func TestDataFramesCallGoFunctions(t *testing.T) {
	df := start(t).Range(4)
	plus := func(n int) udf.Function { return udf.Func1(func(id int) int { return id + n }) }
	odd := udf.Func1(func(id int) bool { return id%2 == 1 }).Named("odd")
	sums := df.Select(plus(1).Call("id"), plus(2).Call("id"), odd.Call("id"), average.Call("id").Over(window.PartitionBy(odd.Call("id"))).As("mean"))
	got, err := text(t, sums.OrderBy("id").Limit(2))
	require.NoError(t, err)
	assert.Equal(t, "[[1,2,false,1] [2,3,true,2]]", got)
	names, err := sums.Columns(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"UDF(id)", "UDF(id)", "odd(id)", "mean"}, names)

	got, err = text(t, df.GroupBy(odd.Call("id")).Agg(average.Call("id").As("mean")).OrderBy("mean"))
	require.NoError(t, err)
	assert.Equal(t, "[[false,1] [true,2]]", got)
	_, err = text(t, df.Select(udf.Batch1(func([]int, []int) error { return io.ErrNoProgress }).Call("id")))
	assert.ErrorIs(t, err, io.ErrNoProgress)
}

func TestBatchIsCalledForManyRows(t *testing.T) {
	var calls atomic.Int64
	add := udf.Batch2(func(a, b, out []int64) error {
		calls.Add(1)
		for i := range out {
			out[i] += a[i] + b[i]
		}
		return nil
	})
	got, err := text(t, start(t).Range(10000).Select(add.Call("id", 1)).GroupBy().Sum())
	require.NoError(t, err)
	assert.Equal(t, "[[50005000]]", got)
	assert.Less(t, calls.Load(), int64(100))
}
