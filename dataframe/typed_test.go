package dataframe_test

import (
	"context"
	"database/sql"
	"io"
	"iter"
	"math"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/types"
)

type place struct {
	City string
	Zip  *int32
}

type audit struct{ Seen time.Time }

type everything struct {
	audit
	ID      uint64
	Small   int8
	Ratio   float32
	Name    string `gosql:"full name"`
	Note    sql.NullString
	Rank    sql.Null[int16]
	Raw     []byte
	Price   types.Decimal `gosql:",decimal(10,2)"`
	Day     types.Date
	Clock   types.Time
	Local   types.TimestampNTZ
	Wait    time.Duration
	Months  types.YearMonthInterval
	Home    *place
	Visited []place
	Scores  map[string][]*float64
	Skipped chan int `gosql:"-"`
}

func TestGoValuesMakeTheRoundTrip(t *testing.T) {
	day, clock := types.Date{Year: 1500, Month: 2, Day: 28}, types.Time{Hour: 23, Minute: 59, Second: 58, Nanosecond: 1000}
	var rows []everything
	for i := range 5000 {
		row := everything{audit: audit{time.UnixMicro(int64(-i) * 1e12).UTC()}, Price: types.NewDecimal(int64(i), 2), Day: day, Local: types.TimestampNTZ{Date: day, Time: clock}}
		if i%3 > 0 {
			row.ID, row.Small, row.Ratio, row.Name, row.Raw = math.MaxUint64-uint64(i), int8(i), 0.1, "né"+strconv.Itoa(i), []byte{}
			row.Note, row.Rank = sql.NullString{Valid: true}, sql.Null[int16]{V: int16(i), Valid: true}
			row.Clock, row.Wait, row.Months = clock, -time.Hour, 14
			row.Home, row.Visited = &place{"Oslo", new(int32(i))}, make([]place, i%4)
			row.Scores = map[string][]*float64{"b": {nil, new(1.5)}, "a": nil}
		}
		rows = append(rows, row)
	}
	spark := start(t)
	df := spark.CreateDataFrame(rows)
	same := func(df dataframe.DataFrame) {
		t.Helper()
		back := collect[everything](t, df)
		require.Len(t, back, len(rows))
		for i := range back {
			back[i].Seen = back[i].Seen.UTC()
			require.Equal(t, rows[i], back[i])
		}
	}
	same(df)
	same(dataframe.Map(df, func(row everything) everything { return row }))
	same(dataframe.FlatMap(df, func(row *everything) []*everything { return []*everything{row} }))
	same(spark.CreateDataFrame(collect[dataframe.Row](t, df.Repartition(3).OrderBy("Price"))))
	same(dataframe.MapPartitions(df, func(_ context.Context, rows iter.Seq2[everything, error], yield func(everything) bool) error {
		for row, err := range rows {
			if err != nil || !yield(row) {
				return err
			}
		}
		return nil
	}))
}

func TestVariantKeepsItsTypes(t *testing.T) {
	spark := start(t)
	dated := collect[types.Variant](t, query(t, spark, "SELECT to_variant_object(named_struct('day', DATE '2024-03-09', 'n', 1.50))"))[0]
	var got struct{ Day types.Date }
	require.NoError(t, dated.Unmarshal(&got))
	assert.Equal(t, types.Date{Year: 2024, Month: 3, Day: 9}, got.Day)
	parsed, err := types.ParseVariant(`{"day": [1, 2]}`)
	require.NoError(t, err)
	df := spark.CreateDataFrame([]*types.Variant{&dated, &parsed, {}, nil})
	assert.Equal(t, `[{"day":"2024-03-09","n":1.5},OBJECT<day: DATE, n: DECIMAL(2,1)>] [{"day":[1,2]},OBJECT<day: ARRAY<BIGINT>>] [null,VOID] [null,null]`,
		text(t, df.Select("value", f.SchemaOfVariant("value"))))
	_, err = types.ParseVariant("{")
	assert.ErrorContains(t, err, "needs JSON")
}

func TestNothingIsCutShortInSilence(t *testing.T) {
	spark := start(t)
	type narrow struct{ N int8 }
	for text, want := range map[string]string{
		"SELECT 300 AS n":              "the column n for the field narrow.N has the value 300, which the Go type int8 cannot hold",
		"SELECT 1.5 AS n":              "the field narrow.N has the SQL type DECIMAL(2,1), which the Go type int8 cannot hold exactly",
		"SELECT int(NULL) AS n":        "is NULL, which the Go type int8 cannot hold; use *int8",
		"SELECT 1 AS m":                "the field narrow.N needs a column named N, but there are only m",
		"SELECT 1 AS n, 2 AS n":        "matches several columns",
		"SELECT array(1) AS n LIMIT 0": "has the SQL type ARRAY<INT>",
	} {
		_, err := dataframe.Collect[narrow](t.Context(), query(t, spark, text))
		assert.ErrorContains(t, err, want)
	}
	for want, df := range map[string]dataframe.DataFrame{
		"n has the SQL type TINYINT, which cannot hold the Go int 300": spark.CreateDataFrame([][]any{{300}}, "n TINYINT"),
		"cannot hold the Go float64 1.5":                               spark.CreateDataFrame([][]any{{1.5}}, "n INT"),
		"cannot hold the Go string 1":                                  spark.CreateDataFrame([][]any{{[]string{"1"}}}, "n ARRAY<INT>"),
		"n is nil, but may not be NULL":                                spark.CreateDataFrame([][]any{{nil}}, "n INT NOT NULL"),
		"2 values were given for the 1 fields":                         spark.CreateDataFrame([][]any{{1, 2}}, "n INT"),
		"need a schema":                                                spark.CreateDataFrame([][]any{{1}}),
		"takes a slice":                                                spark.CreateDataFrame(nil),
		"a row is a nil":                                               spark.CreateDataFrame([]*place{nil}),
		"is no date":                                                   spark.CreateDataFrame([]types.Date{{Year: 2023, Month: 2, Day: 29}}),
		"which DECIMAL(38,18) cannot hold":                             spark.CreateDataFrame([]types.Decimal{types.NewDecimal(1, 19)}),
	} {
		assert.ErrorContains(t, failure(t, df), want)
	}
}

func TestTypedFunctionsReportErrorsAndPanics(t *testing.T) {
	df := start(t).Range(10)
	for _, failing := range []dataframe.DataFrame{
		dataframe.MapErr(df, func(int) (int, error) { return 0, io.ErrNoProgress }),
		dataframe.FlatMapErr(df, func(int) ([]int, error) { return nil, io.ErrNoProgress }),
		dataframe.FilterErr(df, func(int) (bool, error) { return true, io.ErrNoProgress }),
		dataframe.FlatMapGroups(df.GroupBy("id"), func([]int) ([]int, error) { return nil, io.ErrNoProgress }),
		dataframe.MapPartitions(df, func(context.Context, iter.Seq2[int, error], func(int) bool) error { return io.ErrNoProgress }),
	} {
		assert.ErrorIs(t, failure(t, failing), io.ErrNoProgress)
	}
	assert.ErrorContains(t, failure(t, dataframe.Map(df, func(n int) int { return 1 / n })), "Map panicked: runtime error: integer divide by zero")
}

func TestMapReadsOnlyTheColumnsOfItsType(t *testing.T) {
	df := start(t).Range(2).WithColumn("broken", f.Col("id").Div(0))
	assert.Equal(t, "[1] [2]", text(t, dataframe.Map(df, func(row struct{ ID int }) int { return row.ID + 1 })))
}

func TestFlatMapGroups(t *testing.T) {
	type member struct {
		Team *string
		ID   int
	}
	staff := staffOf(start(t))
	sums := dataframe.FlatMapGroups(staff.GroupBy("team"), func(rows []member) ([]member, error) {
		for _, row := range rows[1:] {
			rows[0].ID += row.ID
		}
		return rows[:1], nil
	})
	assert.Equal(t, "[null,5] [dev,3] [ops,7]", text(t, sums.OrderBy("team")))
	sizes := dataframe.FlatMapGroups(staff.Select("age").GroupBy(), func(ages []*int) ([]int, error) { return []int{len(ages)}, nil })
	assert.Equal(t, "[5]", text(t, sizes))
}

func TestMapPartitions(t *testing.T) {
	type total struct{ Partition, Sum int }
	df := start(t).Range(0, 9000, 1, 3)
	totals := dataframe.MapPartitions(df, func(ctx context.Context, rows iter.Seq2[int, error], yield func(total) bool) error {
		sum := 0
		for n, err := range rows {
			if sum += n; err != nil {
				return err
			}
		}
		yield(total{dataframe.PartitionID(ctx), sum})
		return nil
	})
	assert.Equal(t, "[0,4498500] [1,13498500] [2,22498500]", text(t, totals))
	assert.Equal(t, "[2]", text(t, totals.Filter("sum > 2e7").Select("partition")))
	assert.Equal(t, "[3]", text(t, totals.Join(totals, "sum").GroupBy().Count()))

	endless := dataframe.MapPartitions(df, func(_ context.Context, rows iter.Seq2[int, error], yield func(int) bool) error {
		for n, err := range rows {
			for err == nil && yield(n) {
				n++
			}
			return err
		}
		return nil
	})
	assert.Equal(t, "[0] [1] [2]", text(t, endless.Limit(3)))
}

func TestForeachPartitionSeesAFailureOfItsInput(t *testing.T) {
	var told, sum atomic.Int64
	df := start(t).Range(0, 9000, 1, 3)
	err := dataframe.ForeachPartition(t.Context(), df.SelectExpr("1 div (id - 8999)"), func(_ context.Context, rows iter.Seq2[int, error]) error {
		for _, err := range rows {
			if err != nil {
				told.Add(1)
			}
		}
		return nil
	})
	require.ErrorContains(t, err, "DIVIDE_BY_ZERO")
	assert.Positive(t, told.Load())
	require.NoError(t, dataframe.Foreach(t.Context(), df, func(n int64) error { sum.Add(n); return nil }))
	assert.Equal(t, int64(8999*9000/2), sum.Load())
}
