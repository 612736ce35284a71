package cluster_test

import (
	"database/sql"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/dataframe/window"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

type frame = dataframe.DataFrame

type inner struct {
	A int32
	B *string
}

type everything struct {
	Bool     bool
	Byte     int8
	Short    int16
	Int      int32
	Long     int64
	Float    float32
	Double   float64
	Price    types.Decimal `gosql:"price,decimal(10,2)"`
	Wide     types.Decimal
	Text     string
	Bytes    []byte
	Date     types.Date
	Instant  time.Time
	Wall     types.TimestampNTZ
	Duration time.Duration
	Months   types.YearMonthInterval
	Calendar types.CalendarInterval
	List     []*int64
	Map      map[string][]int32
	Struct   inner
	Structs  []inner
}

var sample = everything{
	true, -128, 32767, math.MinInt32, math.MaxInt64, 1.5, math.Inf(-1), types.NewDecimal(-1205, 2), types.NewDecimal(1, 18), "żółć 'x' `y`", []byte{0, 255},
	types.Date{Year: 1500, Month: 2, Day: 28}, time.Date(2024, 3, 31, 1, 2, 3, 4000, time.UTC), types.TimestampNTZOf(time.Date(1969, 12, 31, 23, 0, 0, 0, time.UTC)),
	-90 * time.Minute, 14, types.CalendarInterval{Months: 1, Days: -2, Microseconds: 3}, []*int64{new(int64(1)), nil}, map[string][]int32{"k": {1, 2}},
	inner{1, nil}, []inner{{2, new("b")}},
}

// fixture is what the programs are built from.
type fixture struct {
	*session.Session
	people, towns frame
}

func newFixture(s *session.Session) fixture {
	return fixture{
		s, s.CreateDataFrame([][]any{
			{1, "Ann", "x", 10.5}, {2, "Bob", "x", nil}, {3, "Cy", "y", 7.0}, {4, nil, "z", 7.0}, {5, "Ann", nil, 2.0},
		}, "id INT, name STRING, town STRING, pay DOUBLE"),
		s.CreateDataFrame([][]any{{"x", 1}, {"y", 2}, {"w", 3}}, "town STRING, id INT"),
	}
}

var id, name, town, pay = f.Col("id"), f.Col("name"), f.Col("town"), f.Col("pay")

// programs cover every type and every method that travels. Rows are compared in order if the name starts with "ordered".
var programs = map[string]func(fixture) frame{
	"upload": func(x fixture) frame {
		return x.CreateDataFrame([]everything{sample, {Date: sample.Date, Wall: sample.Wall}})
	},
	"upload of NULLs": func(x fixture) frame {
		return x.CreateDataFrame([][]any{make([]any, 6)}, "v VOID, d INTERVAL DAY, a ARRAY<DATE>, m MAP<INT, INT>, s STRUCT<`a b`: INT>, n DECIMAL(30, 2)")
	},
	"upload of nothing": func(x fixture) frame { return x.CreateDataFrame([]inner{}) },
	"literals": func(x fixture) frame {
		v := sample
		return x.Range(1).Select(f.Lit(nil), f.Lit(v.Bool), f.Lit(v.Byte), f.Lit(v.Short), f.Lit(v.Int), f.Lit(v.Long), f.Lit(v.Float), f.Lit(v.Double), f.Lit(v.Price),
			f.Lit(v.Text), f.Lit(v.Bytes), f.Lit([]byte{}), f.Lit(v.Date), f.Lit(v.Instant), f.Lit(v.Wall), f.Lit(v.Duration), f.Lit(v.Months), f.Lit(v.Calendar),
			f.Lit(v.List).As("list"), f.Lit(v.Map).As("map"), f.Lit(v.Struct).As("struct"), f.Lit([]string{}).As("empty"), f.Lit(0), f.Lit(""), f.Lit(false))
	},
	"SQL types": func(x fixture) frame {
		return query(x.Session, `SELECT NULL v, INTERVAL 2 YEAR y, INTERVAL '1 2' DAY TO HOUR h, CAST('a' AS CHAR(3)) c, named_struct('a', 1, 'a', 'x') s,
			map(array(1), struct(1.5)) m, array(NULL) n, TIMESTAMP '2024-07-01 12:00:00' t, 99999999999999999999999999999999999999 big, double('NaN') nan`)
	},
	"variants": func(x fixture) frame {
		return query(x.Session, `SELECT v, array(v) a, map(1, struct(v)) m FROM (SELECT parse_json(col1) v FROM VALUES ('{"a": [1, 2.5, null]}'), (NULL))`)
	},
	"lambdas": func(x fixture) frame {
		return x.people.Select(f.Transform(f.Array(id, 2), func(v dataframe.Column) dataframe.Column { return v.Add(id) }).As("sums"))
	},
	"SQL arguments": func(x fixture) frame {
		return query(x.Session, "SELECT ?a, /* ? */ ? b, '?' q, ? c, ? d, ? e", "'; --", sample.Price, nil, sample.Instant, []int32{1, 2})
	},
	"SQL with four arguments": func(x fixture) frame { return query(x.Session, "SELECT ? a, ? b, ? c, ? d", 1, 2, 3, 4) },
	"SQL named arguments": func(x fixture) frame {
		return query(x.Session, "SELECT id FROM range(9) WHERE id > :least", sql.Named("least", 6)).Filter("id < 8")
	},
	"no columns": func(x fixture) frame { return x.Range(2, 9, 3, 2).Select() },
	"operators": func(x fixture) frame {
		return x.people.Select(id.Add(1).Mul(2).Sub(id.Neg()), id.Div(2), id.Mod(2), id.BitwiseAnd(3).BitwiseOr(8).BitwiseXor(1), id.Eq(1).Or(id.Ne(2)).And(id.Lt(4)).And(id.Le(3)),
			id.Gt(1).Not(), id.Between(2, 3), name.EqNullSafe(nil), id.IsIn(1, 3), name.IsNull(), name.IsNotNull(), pay.IsNaN(), name.Like("A%"), name.ILike("a%"), name.RLike("^.o"),
			name.Contains("n"), name.StartsWith("B"), name.EndsWith("y"), name.Substr(1, 2), id.Cast("decimal(5,1)"), name.TryCast("int"),
			f.When(id.Eq(1), "a").When(id.Eq(2), "b").Otherwise("c"))
	},
	"SQL text": func(x fixture) frame {
		return x.people.SelectExpr("id + 1 AS next", "upper(name)", "transform(array(id), v -> v * 2) twice", "posexplode(array(1, 2)) AS (p, v)", "*").
			WithColumns(f.Expr("id AS again")).WithColumn("total", f.Expr("sum(id)").Over(window.PartitionBy("town")))
	},
	"fields": func(x fixture) frame {
		s := f.Col("s")
		return query(x.Session, "SELECT named_struct('a', 1, 'b c', named_struct('d', 2)) s, array(5, NULL) l, map('k', 1) m").
			Select(s.GetField("a"), f.Col("l").GetItem(0), f.Col("m").GetItem("k"), "s.*", s.WithField("`b c`.e", 3).DropFields("a").As("edited"))
	},
	"columns": func(x fixture) frame {
		return x.people.WithColumn("pay", pay.Mul(2)).WithColumnRenamed("name", "a.b").Drop("town", "absent").Drop(id).ToDF("n", "p").To("p STRING, extra INT, n STRING").ToJSON()
	},
	"ColRegex": func(x fixture) frame { return x.people.Select(x.people.ColRegex(".*n.*"), x.people.Col("*")) },
	"ordered": func(x fixture) frame {
		return x.people.OrderBy(pay.DescNullsFirst(), name.AscNullsLast()).Offset(1).Limit(3)
	},
	"ordered within partitions": func(x fixture) frame {
		return x.people.Repartition(3).Repartition(2, "town").RepartitionByRange(2, id.Desc()).Repartition(0).Hint("repartition", 2).Coalesce(1).SortWithinPartitions(id.Desc())
	},
	"distinct": func(x fixture) frame {
		return x.people.Select("name", "pay").Distinct().DropDuplicates("name").Select("name")
	},
	"joins": func(x fixture) frame {
		all := x.people.CrossJoin(x.towns.Select(id.As("t"))).Select("id", "town")
		for _, how := range []dataframe.JoinType{dataframe.Inner, dataframe.Left, dataframe.Right, dataframe.Full, dataframe.Semi, dataframe.Anti} {
			all = all.Union(x.people.Join(x.towns.Drop("id").Hint("broadcast"), "town", how).Select("id", "town"))
		}
		return all
	},
	"join on a condition": func(x fixture) frame {
		return x.people.Join(x.towns, x.people.Col("town").Eq(x.towns.Col("town")), dataframe.Left).Drop(x.towns.Col("town")).Na().Fill(0)
	},
	"self join": func(x fixture) frame {
		return x.people.As("a").Join(x.people.As("b"), f.Col("a.id").Eq(f.Col("b.id").Add(1))).Select("a.*", "b.name")
	},
	"lateral join": func(x fixture) frame {
		return x.towns.LateralJoin(x.TableFunction("explode", f.Expr("sequence(1, id)")), f.Col("col").Gt(1), dataframe.Left)
	},
	"subqueries": func(x fixture) frame {
		return x.people.As("p").Filter(town.IsIn(x.towns.Select("town")).Or(x.towns.As("t").Filter("t.id + 2 = p.id").Exists())).
			Select(id, x.towns.Agg(f.Expr("max(id)")).Scalar().As("most"))
	},
	"set operations": func(x fixture) frame {
		a, b := x.people.Select("town"), x.towns.Select("town")
		return a.Intersect(b).Union(a.IntersectAll(b)).Union(a.Except(b)).UnionByName(a.ExceptAll(b)).UnionByNameAllowMissing(x.towns)
	},
	"aggregates": func(x fixture) frame {
		return x.people.GroupBy(id.Mod(2).As("odd")).Agg(f.Count("*"), f.Count("name").Distinct(), f.Sum("pay").As("total"))
	},
	"sums":   func(x fixture) frame { return x.people.GroupBy("town").Sum() },
	"rollup": func(x fixture) frame { return x.people.Rollup("town", "name").Count() },
	"cube":   func(x fixture) frame { return x.people.Cube("town", "name").Max("id") },
	"sets": func(x fixture) frame {
		return x.people.GroupingSets([][]any{{"town"}, {"name"}, {}}, "town", "name").Avg("id")
	},
	"pivot":        func(x fixture) frame { return x.people.GroupBy("name").Pivot("town", "x", "q").Min("id") },
	"pivot by all": func(x fixture) frame { return x.people.GroupBy("name").Pivot("town").Count() },
	"unpivot":      func(x fixture) frame { return x.people.Unpivot("id", []string{"name", "town"}, "k", "v") },
	"transpose":    func(x fixture) frame { return x.towns.Transpose("town") },
	"windows": func(x fixture) frame {
		w := window.OrderBy("id")
		return x.people.Select(id, f.Sum("id").Over(w.RowsBetween(-1, 1)).As("a"), f.Sum("id").Over(w.RangeBetween(window.UnboundedPreceding, -2)).As("b"),
			f.Call("lag", pay).IgnoreNulls().Over(w).As("c"), f.Call("last", pay).IgnoreNulls().Over(w).As("d"), f.Call("rank").Over(window.PartitionBy("town").OrderBy(id.Desc())).As("e"))
	},
	"missing values": func(x fixture) frame {
		return x.people.Na().DropBelow(3).Na().Fill("?").Na().Replace("Ann", "Anne").Na().Drop()
	},
	"summary":  func(x fixture) frame { return x.people.Summary("count", "min", "50%", "mean") },
	"crosstab": func(x fixture) frame { return x.people.Stat().Crosstab("name", "town") },
	"frequent": func(x fixture) frame { return x.people.Stat().FreqItems(0.4, "name") },
	"samples": func(x fixture) frame {
		parts := x.people.RandomSplit([]float64{1, 1}, 7)
		return parts[0].Union(parts[1]).Sample(1).Union(x.people.SampleWithReplacement(0)).Stat().SampleBy("town", map[string]float64{"x": 1})
	},
	"word count": func(x fixture) frame {
		lines := x.CreateDataFrame([]string{"to be or", "not to be"})
		return lines.Select(f.Explode(f.Split(f.Col("value"), `\s+`)).As("value")).GroupBy("value").Count()
	},
}

// shown returns a DataFrame's schema, and the lines of its table.
func shown(t *testing.T, df frame, ordered bool) (string, []string) {
	t.Helper()
	schema, err := df.Schema(t.Context())
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, df.Show(t.Context(), dataframe.To(&out), dataframe.Truncate(0), dataframe.MaxRows(1000)))
	lines := strings.Split(out.String(), "\n")
	if !ordered {
		slices.Sort(lines)
	}
	return schema.TreeString(), lines
}

func TestProgramsAgreeWithSpark(t *testing.T) {
	t.Parallel()
	there, here := newFixture(start(t, sparkURL(t))), newFixture(start(t, "local[2]"))
	for title, program := range programs {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			wantSchema, wantRows := shown(t, program(there), strings.HasPrefix(title, "ordered"))
			schema, rows := shown(t, program(here), strings.HasPrefix(title, "ordered"))
			assert.Equal(t, wantSchema, schema)
			assert.Equal(t, wantRows, rows)
		})
	}
}
