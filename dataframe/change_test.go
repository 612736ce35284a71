package dataframe_test

import (
	"context"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
)

func stockOf(spark *session.Session, rows ...[]any) dataframe.DataFrame {
	return spark.CreateDataFrame(rows, "id INT, n INT, shop STRING")
}

// onEveryKind runs a test on the table stock, which has (1, 10, a), (2, 20, a) and (3, 30, b), and is partitioned by shop.
func onEveryKind(t *testing.T, test func(*testing.T, *session.Session)) {
	for _, kind := range []struct {
		name, format        string
		warehouse, hasPlace bool
	}{
		{name: "memory", format: "parquet"},
		{name: "warehouse", format: "parquet", warehouse: true},
		{name: "folder", format: "parquet", hasPlace: true},
		{name: "delta", format: "delta", hasPlace: true},
	} {
		t.Run(kind.name, func(t *testing.T) {
			builder := session.Builder().Master("local[2]")
			if kind.warehouse {
				builder = builder.Config("spark.sql.warehouse.dir", t.TempDir())
			}
			spark, err := builder.Create()
			require.NoError(t, err)
			defer func() { assert.NoError(t, spark.Stop()) }()
			rows := stockOf(spark, []any{1, 10, "a"}, []any{2, 20, "a"}, []any{3, 30, "b"})
			create := rows.WriteTo("stock").Using(kind.format).PartitionedBy("shop")
			if kind.hasPlace {
				create = create.Option("path", filepath.Join(t.TempDir(), "stock"))
			}
			require.NoError(t, create.Create(t.Context()))
			test(t, spark)
		})
	}
}

func stock(t *testing.T, spark *session.Session) string {
	t.Helper()
	return text(t, spark.Table("stock").OrderBy("id"))
}

func TestWriteToChangesRowsByName(t *testing.T) {
	onEveryKind(t, func(t *testing.T, spark *session.Session) {
		ctx := t.Context()
		row := func(id int, shop string) dataframe.TableWriter {
			return stockOf(spark, []any{id, 10 * id, shop}).Select("shop", "n", "id").WriteTo("stock")
		}
		require.NoError(t, row(4, "c").Append(ctx))
		require.NoError(t, row(5, "b").OverwritePartitions(ctx))
		assert.Equal(t, "[1,10,a] [2,20,a] [4,40,c] [5,50,b]", stock(t, spark))
		require.NoError(t, row(6, "a").Overwrite(ctx, f.Col("shop").Eq("a").And(f.Col("id").Gt(1))))
		require.NoError(t, row(7, "c").Overwrite(ctx, "shop = 'c'"))
		assert.Equal(t, "[1,10,a] [5,50,b] [6,60,a] [7,70,c]", stock(t, spark))

		assert.Equal(t, "TABLE_OR_VIEW_ALREADY_EXISTS", classOf(row(8, "a").Create(ctx)))
		require.ErrorContains(t, row(8, "a").PartitionedBy("n").Append(ctx), "PartitionedBy")
		require.ErrorContains(t, row(8, "a").Overwrite(ctx, nil), "not nil")
		require.NoError(t, row(8, "a").Overwrite(ctx, f.Lit(true)))
		assert.Equal(t, "[8,80,a]", stock(t, spark))
	})
}

func TestWriteToReplacesATable(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	assert.Equal(t, "TABLE_OR_VIEW_NOT_FOUND", classOf(spark.Range(1).WriteTo("t").Replace(ctx)))
	require.NoError(t, spark.Range(2).WriteTo("t").CreateOrReplace(ctx))
	doubled := spark.Table("t").Select(f.Col("id").Mul(2).As("n")).WriteTo("t")
	require.NoError(t, doubled.TableProperty("team", "old").TableProperty("team", "ops").Replace(ctx))
	assert.Equal(t, "[0] [2]", text(t, spark.Table("t").OrderBy("n")))
	assert.Equal(t, "[team,ops]", text(t, query(t, spark, "SHOW TBLPROPERTIES t ('team')")))
}

func TestMergeInto(t *testing.T) {
	onEveryKind(t, func(t *testing.T, spark *session.Session) {
		day := stockOf(spark, []any{1, 5, "a"}, []any{2, 0, "a"}, []any{4, 40, "c"}, []any{5, 0, "c"})
		counts, err := day.MergeInto("stock", f.Col("stock.id").Eq(day.Col("id"))).
			WhenMatched(day.Col("n").Eq(0)).Delete().
			WhenMatched().Update(map[string]dataframe.Column{"n": f.Col("stock.n").Add(day.Col("n"))}).
			WhenNotMatched(day.Col("n").Gt(0)).InsertAll().
			WhenNotMatched().Insert(map[string]dataframe.Column{"id": day.Col("id"), "shop": f.Lit("new")}).
			WhenNotMatchedBySource("n > 20").Update(map[string]dataframe.Column{"stock.n": f.Lit(-1)}).
			Merge(t.Context())
		require.NoError(t, err)
		assert.Equal(t, dataframe.MergeCounts{Affected: 5, Updated: 2, Deleted: 1, Inserted: 2}, counts)
		assert.Equal(t, "[1,15,a] [3,-1,b] [4,40,c] [5,null,new]", stock(t, spark))

		// The source is the table itself, and its columns stay apart from the target's.
		next := spark.Table("stock").WithColumn("id", f.Col("id").Add(1)).WithColumn("note", f.Lit("x")).As("s")
		counts, err = next.MergeInto("stock", "t.id = s.id").TargetAs("t").WithSchemaEvolution().
			WhenMatched().UpdateAll().WhenNotMatchedBySource().Delete().Merge(t.Context())
		require.NoError(t, err)
		assert.Equal(t, dataframe.MergeCounts{Affected: 4, Updated: 2, Deleted: 2}, counts)
		assert.Equal(t, "[4,-1,b,x] [5,40,c,x]", text(t, spark.Table("stock").Select("id", "n", "shop", "note").OrderBy("id")))
	})
}

func TestAMergeWriterIsImmutable(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	require.NoError(t, stockOf(spark, []any{1, 10, "a"}).WriteTo("stock").Create(ctx))
	common := stockOf(spark, []any{1, 11, "a"}).As("s").MergeInto("stock", "stock.id = s.id")
	for range 3 { // A list of three has room for a fourth.
		common = common.WhenMatched("false").Delete()
	}
	update, _ := common.WhenMatched().UpdateAll(), common.WhenMatched().Delete()
	_, err := update.Merge(ctx)
	require.NoError(t, err)
	assert.Equal(t, "[1,11,a]", stock(t, spark))
}

func TestErrorsOfAMergeNameTheGoCall(t *testing.T) {
	spark := start(t)
	rows := stockOf(spark, []any{1, 10, "a"})
	require.NoError(t, rows.WriteTo("stock").Create(t.Context()))
	m := rows.As("s").MergeInto("stock", "stock.id = s.id")
	for _, c := range []struct {
		class string
		line  int
		merge dataframe.MergeWriter
	}{
		{"MERGE_WITHOUT_WHEN", line(), rows.MergeInto("stock", "true")},
		{"NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION", line(), m.WhenMatched().Delete().WhenMatched().UpdateAll()},
		{"TABLE_OR_VIEW_NOT_FOUND", line(), rows.MergeInto("nothing", "true").WhenMatched().Delete()},
		{"INVALID_PARAMETER_VALUE", line(), m.WhenMatched("true", "true").Delete()},
		{"INVALID_PARAMETER_VALUE", line(), m.WhenMatched(nil).Delete()},
		{"INVALID_PARAMETER_VALUE", line(), m.WhenMatched().Update(nil)},
		{"INVALID_PARAMETER_VALUE.NULL", line(), m.WhenNotMatched().Insert(map[string]dataframe.Column{"id": {}})},
	} {
		_, err := c.merge.Merge(t.Context())
		assert.Equal(t, c.class, classOf(err), "line %d: %v", c.line, err)
		assert.ErrorContains(t, err, "change_test.go:"+strconv.Itoa(c.line)+")")
	}
	_, err := dataframe.DataFrame{}.MergeInto("stock", "true").WhenMatched().Delete().Merge(t.Context())
	assert.Equal(t, "NO_ACTIVE_SESSION", classOf(err))
	assert.Equal(t, "NO_ACTIVE_SESSION", classOf(dataframe.DataFrame{}.WriteTo("stock").Append(t.Context())))
}

func TestACancelledMergeChangesNothing(t *testing.T) {
	onEveryKind(t, func(t *testing.T, spark *session.Session) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		source := dataframe.Map(spark.Range(1<<40), func(id int64) struct{ ID int64 } {
			if id == 10_000 {
				cancel()
			}
			return struct{ ID int64 }{id}
		})
		_, err := source.As("s").MergeInto("stock", "stock.id = s.id").WhenMatched().Delete().
			WhenNotMatched("s.id < 100").Insert(map[string]dataframe.Column{"id": f.Col("s.id")}).Merge(ctx)
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, "[1,10,a] [2,20,a] [3,30,b]", stock(t, spark))
	})
}
