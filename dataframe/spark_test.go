package dataframe_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/dataframe/window"
)

// recorded returns, by name, what PySpark 4.1.2 printed for the programs in testdata/record.py.
func recorded(t *testing.T) map[string]string {
	all, err := os.ReadFile("testdata/spark.txt")
	require.NoError(t, err)
	printed := map[string]string{}
	for _, part := range strings.Split(strings.ReplaceAll(string(all), "\r\n", "\n"), "== ")[1:] {
		name, text, _ := strings.Cut(part, "\n")
		printed[name] = text
	}
	return printed
}

// otherNullability lists the programs whose schemas differ from Spark's in what may be NULL, as docs/go-api.md says.
var otherNullability = []string{"fields", "describe", "summary", "summary chosen", "crosstab"}

func TestProgramsPrintWhatSparkPrints(t *testing.T) {
	type column = dataframe.Column
	spark, c := start(t), f.Col
	staff, teams := staffOf(spark), teamsOf(spark)
	nested := query(t, spark, `SELECT * FROM VALUES (array(3, 1, 2), map('k', 1), named_struct('a', 1, 'in', named_struct('b', 'x', 'c', 2))),
		(array(), map(), NULL) AS t(xs, m, s)`)
	byID, boss, older := window.OrderBy("id"), staff.As("boss"), staff.Filter("age > 35")
	frames := map[string]dataframe.DataFrame{
		"operators": staff.Select(c("id").Add(1), c("id").Div(2), c("id").Neg(), c("id").Mod(2).Ne(0), c("age").EqNullSafe(nil), c("id").Between(2, 3),
			c("id").IsIn(1, 5), c("id").BitwiseAnd(6), c("pay").IsNaN(), c("name").IsNull().Not()),
		"text": staff.Select(c("name").Like("A%"), c("name").ILike("a%"), c("name").RLike("^.o"), c("name").Contains("d"),
			c("name").StartsWith("C"), c("name").Substr(2, 1), c("id").Cast("string"), c("name").TryCast("int")),
		"when": staff.Select(f.When(c("age").Gt(40), "old").When(c("age").Gt(30), c("name")).Otherwise("young"), f.When(c("id").Eq(1), 1)),
		"literal strings": staff.Select(f.ConcatWs("-", "name", "team"), f.LPad("name", 4, "*"), f.RegexpReplace("team", "e", "name"),
			f.Split("team", "e"), f.Instr("team", "p"), f.ArrayContains(f.Array("name", "team"), "dev"),
			f.LTrim("team", f.Lit("d")), f.Lag("name", 1, "none").Over(byID).As("lag")),
		"lambdas": nested.Select(f.Transform("xs", func(x, i column) column { return x.Mul(10).Add(i) }).As("t"),
			f.Filter("xs", func(x column) column { return x.Gt(1) }).As("f"),
			f.Aggregate("xs", 0, func(sum, x column) column { return sum.Add(x) }).As("a"),
			f.Transform("xs", func(x column) column { return f.Exists("xs", func(y column) column { return y.Gt(x) }) }).As("e"), c("m").GetItem("k")),
		"fields": nested.Select(c("s").WithField("z", 9).As("w"), c("s").WithField("in.b", 0).As("n"), c("s").DropFields("a", "in.c").As("d"), c("s").GetField("a")),
		"json": staff.Limit(1).Select(f.FromJSON(f.ToJSON(f.Struct("id", "name")), "name STRING", map[string]string{"mode": "FAILFAST"}).As("j"),
			f.GetJSONObject(f.Lit(`{"id":7}`), "$.id").As("g")),
		"explode":            nested.Select("m", f.PosExplodeOuter("xs").As("at", "x")),
		"columns":            staff.WithColumns(c("id").Mul(2).As("id"), f.Lit(1).As("one")).WithColumnsRenamed("name", "who").Drop("pay", "nothing"),
		"toDF":               teams.ToDF("a", "b").SelectExpr("b + 1 AS c", "upper(a)"),
		"to":                 teams.To("floor BIGINT, extra STRING, team STRING"),
		"colRegex":           staff.Select(staff.ColRegex("`.*a.e`")),
		"sort":               staff.OrderBy(c("age").DescNullsFirst(), f.Desc("id")).Offset(1).Limit(3).Select("id"),
		"sort by dropped":    staff.Select("name").OrderBy(c("pay").AscNullsLast()),
		"dropDuplicates":     staff.DropDuplicates("age").Select("age").OrderBy("age"),
		"join using":         staff.Join(teams, "team", dataframe.Full).OrderBy("team", "id"),
		"join on":            staff.Join(teams, staff.Col("team").Eq(teams.Col("team")), "left_outer").Drop(teams.Col("team")).OrderBy("id"),
		"join anti":          teams.Join(f.Broadcast(staff), []string{"team"}, dataframe.Anti),
		"self join":          staff.As("w").Join(boss, c("w.id").Eq(c("boss.id").Add(1))).Select("w.name", "boss.name").OrderBy("w.id"),
		"self join same key": staff.Join(staff, staff.Col("id").Eq(staff.Col("id"))).GroupBy().Count(),
		"lateral":            teams.LateralJoin(spark.Range(3).Filter(c("id").Ge(c("floor").Sub(1))), nil, dataframe.Left).OrderBy("team", "id"),
		"subqueries": teams.As("t").Filter(staff.Filter(c("team").Eq(c("t.team"))).Exists()).
			Select("team", staff.Agg(f.Max("age")).Scalar().As("m"), c("floor").IsIn(older.Select("id")).As("i")).OrderBy("team"),
		"unionByName":  teams.UnionByNameAllowMissing(staff.Select("id", "team").Limit(1)),
		"intersectAll": staff.Select("team").IntersectAll(older.Select("team")).OrderBy("team"),
		"exceptAll":    staff.Select("team").ExceptAll(teams.Select("team")).OrderBy("team"),
		"subtract":     staff.Select("team").Subtract(teams.Select("team")),
		"agg":          staff.GroupBy(c("id").Mod(2).As("odd")).Agg(f.Count("*"), f.CountDistinct("age"), f.SumDistinct("age"), f.Max("name")).OrderBy("odd"),
		"sum":          staff.Drop("pay").GroupBy("team").Sum().OrderBy("team"),
		"mean":         staff.GroupBy("team").Mean("age").OrderBy("team"),
		"rollup":       staff.Rollup("team", "age").Agg(f.Count("id"), f.GroupingID().As("g")).OrderBy("g", "team", "age"),
		"cube":         teams.Cube("team", "floor").Agg(f.Grouping("team")).OrderBy("team", "floor"),
		"groupingSets": teams.GroupingSets([][]any{{"team"}, {}}, "team").Sum("floor").OrderBy("team"),
		"pivot":        staff.GroupBy("age").Pivot("team").Count().OrderBy("age"),
		"pivot values": staff.GroupBy("age").Pivot("team", "ops", "law").Agg(f.Max("id"), f.Min("name").As("n")).OrderBy("age"),
		"unpivot":      staff.Limit(2).Unpivot("name", []string{"id", "age"}, "what", "n").OrderBy("name", f.Desc("what")),
		"transpose":    staff.Select("name", "id", "age").Transpose("name"),
		"windows": staff.Select("id", f.Rank().Over(window.PartitionBy("team").OrderBy(c("age").Desc())),
			f.Sum("age").Over(byID.RowsBetween(-1, window.UnboundedFollowing)).As("rows"),
			f.Count("id").Over(window.OrderBy("age").RangeBetween(-5, 0)).As("range"),
			f.Last("age").IgnoreNulls().Over(byID).As("last")).OrderBy("id"),
		"na drop":        staff.Na().Drop(),
		"na drop all":    staff.Na().DropAll("name", "pay"),
		"na drop below":  staff.Na().DropBelow(4),
		"na fill number": staff.Na().Fill(1.5),
		"na fill map":    staff.Na().Fill(map[string]any{"name": "?", "age": 0}),
		"na replace":     staff.Na().Replace([]string{"dev", "Ada"}, []any{"R&D", nil}).Na().Replace(41, 14, "age"),
		"describe":       staff.Describe("name", "age"),
		"summary":        staff.Select("id", "team", f.Lit(true)).Summary(),
		"summary chosen": staff.Select("age").Summary("count_distinct", "10%"),
		"crosstab":       staff.Stat().Crosstab("team", "age").OrderBy("team_age"),
	}
	want := recorded(t)
	for _, name := range slices.Sorted(maps.Keys(frames)) {
		var out strings.Builder
		assert.NoError(t, frames[name].PrintSchema(t.Context(), dataframe.To(&out)), name)
		assert.NoError(t, frames[name].Show(t.Context(), dataframe.To(&out), dataframe.Truncate(0)), name)
		alike := strings.NewReplacer()
		if slices.Contains(otherNullability, name) {
			alike = strings.NewReplacer("nullable = false", "nullable = true")
		}
		assert.Equal(t, alike.Replace(want[name]), alike.Replace(out.String()), name)
	}
}

func TestShowPrintsWhatSparkPrints(t *testing.T) {
	spark, want := start(t), recorded(t)
	wide := query(t, spark, `SELECT id, repeat('数据 x', id * 3) AS text, 'a\tb' AS tab, array(id, NULL) AS xs FROM range(3)`)
	check := func(name string, df dataframe.DataFrame, options ...dataframe.PrintOption) {
		var out strings.Builder
		require.NoError(t, df.Show(t.Context(), append(options, dataframe.To(&out))...))
		assert.Equal(t, want["show "+name], out.String(), name)
	}
	check("default", wide)
	check("one row", wide, dataframe.MaxRows(1))
	check("two rows", wide, dataframe.MaxRows(2), dataframe.Truncate(3))
	check("no rows", wide, dataframe.MaxRows(0))
	check("whole", wide, dataframe.Truncate(0))
	check("empty", wide.Limit(0))
	check("twenty", spark.Range(21))
	check("vertical", wide, dataframe.Vertical())
	check("vertical top", wide, dataframe.Vertical(), dataframe.MaxRows(2))
	check("vertical empty", wide.Limit(0), dataframe.Vertical())
	check("no columns", wide.Select())
}

func TestStatisticsAreSparks(t *testing.T) {
	stat := staffOf(start(t)).Stat()
	corr, err := stat.Corr(t.Context(), "id", "age")
	require.NoError(t, err)
	cov, err := stat.Cov(t.Context(), "id", "age")
	require.NoError(t, err)
	q, err := stat.ApproxQuantile(t.Context(), "pay", []float64{0, 0.5, 1}, 0)
	require.NoError(t, err)
	require.Len(t, q, 3)
	assert.Equal(t, recorded(t)["stat"], fmt.Sprintf("%.9f %.9f [%.1f, %v, %v]\n", corr, cov, q[0], q[1], q[2]))
}
