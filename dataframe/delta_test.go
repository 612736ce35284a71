package dataframe_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
)

// The options of a write reach a Delta table by whichever call names it.
func TestOptionsOfAWriteToDelta(t *testing.T) {
	for _, call := range []string{"Save", "SaveAsTable", "InsertInto", "WriteTo"} {
		t.Run(call, func(t *testing.T) {
			ctx, spark, path := t.Context(), start(t), filepath.Join(t.TempDir(), "stock")
			row := func(id int, shop string) dataframe.DataFrame { return stockOf(spark, []any{id, 10 * id, shop}) }
			write := func(df dataframe.DataFrame, mode dataframe.SaveMode, options map[string]string) error {
				w := df.Write().Format("delta").Mode(mode).Options(options)
				switch {
				case call == "Save":
					return w.Save(ctx, path)
				case call == "SaveAsTable":
					return w.SaveAsTable(ctx, "stock")
				case call == "InsertInto":
					return w.InsertInto(ctx, "stock")
				case mode == dataframe.Overwrite:
					return df.WriteTo("stock").Overwrite(ctx, options["replaceWhere"])
				}
				return df.WriteTo("stock").Options(options).Append(ctx)
			}
			require.NoError(t, row(1, "a").Write().Format("delta").PartitionBy("shop").Option("path", path).SaveAsTable(ctx, "stock"))

			once := map[string]string{"txnAppId": "nightly", "txnVersion": "1"}
			require.NoError(t, write(row(2, "b"), dataframe.Append, once))
			require.NoError(t, write(row(2, "b"), dataframe.Append, once))
			assert.Equal(t, "[1,10,a] [2,20,b]", stock(t, spark))

			inB := map[string]string{"replaceWhere": "shop = 'b'"}
			require.ErrorContains(t, write(row(3, "c"), dataframe.Overwrite, inB), "DELTA_REPLACE_WHERE_MISMATCH")
			require.NoError(t, write(row(3, "b"), dataframe.Overwrite, inB))
			assert.Equal(t, "[1,10,a] [3,30,b]", stock(t, spark))

			wider := row(4, "a").WithColumn("note", f.Lit("x"))
			require.Error(t, write(wider, dataframe.Append, nil))
			require.NoError(t, write(wider, dataframe.Append, map[string]string{"mergeSchema": "true"}))
			assert.Equal(t, "[1,10,a,null] [3,30,b,null] [4,40,a,x]", stock(t, spark))
			assert.Equal(t, "[1,10,a] [2,20,b]", text(t, spark.Read().Option("versionAsOf", 1).Table("stock").OrderBy("id")))
		})
	}
}

func TestModesOfSaveAsTableOnDelta(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	writer := func(id int, mode dataframe.SaveMode) dataframe.Writer {
		return stockOf(spark, []any{id, 10 * id, "a"}).Write().Format("delta").Mode(mode)
	}
	for _, mode := range []dataframe.SaveMode{dataframe.ErrorIfExists, dataframe.Ignore, dataframe.Append, dataframe.Overwrite} {
		query(t, spark, "DROP TABLE IF EXISTS stock")
		require.NoError(t, writer(1, mode).SaveAsTable(ctx, "stock"), mode)
		assert.Equal(t, "[1,10,a]", stock(t, spark), mode)
	}
	assert.Equal(t, "TABLE_OR_VIEW_ALREADY_EXISTS", classOf(writer(2, dataframe.ErrorIfExists).SaveAsTable(ctx, "stock")))
	require.NoError(t, writer(3, dataframe.Ignore).SaveAsTable(ctx, "stock"))
	require.NoError(t, writer(4, dataframe.Append).SaveAsTable(ctx, "stock"))
	assert.Equal(t, "[1,10,a] [4,40,a]", stock(t, spark))
	require.NoError(t, writer(5, dataframe.Overwrite).SaveAsTable(ctx, "stock"))
	assert.Equal(t, "[5,50,a]", stock(t, spark))

	other := query(t, spark, "SELECT 6 AS id, 'x' AS note").Write().Format("delta").Mode(dataframe.Overwrite)
	require.ErrorContains(t, other.SaveAsTable(ctx, "stock"), "overwriteSchema")
	require.NoError(t, other.Option("overwriteSchema", true).SaveAsTable(ctx, "stock"))
	assert.Equal(t, "[6,x]", stock(t, spark))
	assert.Equal(t, "[5,50,a]", text(t, query(t, spark, "SELECT * FROM stock VERSION AS OF 2")))
}

func TestOtherTablesDoNotIgnoreTheOptionsOfDelta(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	rows := stockOf(spark, []any{1, 10, "a"})
	require.NoError(t, rows.WriteTo("stock").Create(ctx))
	once := rows.Write().Mode(dataframe.Append).Option("txnAppId", "nightly").Option("txnVersion", 1)
	require.ErrorContains(t, once.SaveAsTable(ctx, "stock"), "txnAppId needs a Delta table")
	require.ErrorContains(t, once.InsertInto(ctx, "stock"), "txnAppId needs a Delta table")
	inB := rows.Limit(0).Write().Mode(dataframe.Overwrite).Option("replaceWhere", "shop = 'b'")
	require.ErrorContains(t, inB.SaveAsTable(ctx, "stock"), "replaceWhere needs a Delta table")
	assert.Equal(t, "UNSUPPORTED_FEATURE.TIME_TRAVEL", failure(t, spark.Read().Option("versionAsOf", 0).Table("stock")).Class)
	assert.Equal(t, "[1,10,a]", stock(t, spark))
}
