package cluster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/sqldriver"
)

func TestWriteToAndMergeIntoOnDelta(t *testing.T) {
	onBoth(t, func(t *testing.T, s *session.Session) {
		ctx := t.Context()
		isRemote := strings.HasSuffix(t.Name(), "spark")
		if isRemote && !strings.Contains(collect[string](t, query(s, "SET spark.sql.extensions").Select("value"))[0], "Delta") {
			t.Skip("needs a server that has Delta Lake")
		}
		rows := func(values string) frame { return query(s, "SELECT * FROM VALUES "+values+" AS v (id, n, p)") }
		want := func(df frame, want string) {
			t.Helper()
			cells := df.OrderBy("id").Select(f.Expr("concat_ws(':', id, n, p)"))
			assert.Equal(t, want, strings.Join(collect[string](t, cells), " "))
		}
		define := rows("(1, 10, 'a'), (2, 20, 'b')").WriteTo("stock").Using("delta").PartitionedBy("p").Option("path", t.TempDir())
		require.Error(t, define.Replace(ctx))
		require.NoError(t, define.Create(ctx))
		require.Error(t, define.Create(ctx))
		require.NoError(t, define.TableProperty("team", "ops").CreateOrReplace(ctx))
		assert.Equal(t, []string{"ops"}, collect[string](t, query(s, "SHOW TBLPROPERTIES stock ('team')").Select("value")))

		require.NoError(t, rows("(3, 30, 'c')").Select("p", "n", "id").WriteTo("stock").Append(ctx))
		require.NoError(t, rows("(4, 40, 'b')").WriteTo("stock").OverwritePartitions(ctx))
		require.NoError(t, rows("(5, 50, 'c'), (6, 60, 'c')").WriteTo("stock").Overwrite(ctx, f.Col("p").Eq("c")))
		want(s.Table("stock"), "1:10:a 4:40:b 5:50:c 6:60:c")
		want(s.Read().Option("versionAsOf", 2).Table("stock"), "1:10:a 2:20:b 3:30:c")

		day := rows("(1, 1, 'a'), (4, 0, 'b'), (5, 5, 'c'), (7, 7, 'd'), (8, 0, 'd')").As("v")
		counts, err := day.MergeInto("stock", f.Col("stock.id").Eq(day.Col("id"))).
			WhenMatched(day.Col("n").Eq(0)).Delete().
			WhenMatched("v.n = 5").UpdateAll().
			WhenMatched().Update(map[string]dataframe.Column{"n": f.Col("stock.n").Add(day.Col("n"))}).
			WhenNotMatched(day.Col("n").Gt(0)).InsertAll().
			WhenNotMatched().Insert(map[string]dataframe.Column{"id": day.Col("id"), "p": f.Lit("e")}).
			WhenNotMatchedBySource().Update(map[string]dataframe.Column{"n": f.Lit(-1)}).
			Merge(ctx)
		require.NoError(t, err)
		assert.Equal(t, map[bool]int64{false: 6, true: -1}[isRemote], counts.Affected)
		want(s.Table("stock"), "1:11:a 5:5:c 6:-1:c 7:7:d 8:e")

		db := sqldriver.OpenDB(s)
		defer func() { assert.NoError(t, db.Close()) }()
		result, err := db.ExecContext(ctx, "UPDATE stock SET n = 0 WHERE id > 5")
		require.NoError(t, err)
		updated, err := result.RowsAffected()
		require.NoError(t, err)
		assert.Equal(t, int64(3), updated)
		result, err = db.ExecContext(ctx, "INSERT INTO stock VALUES (9, 9, 'a')")
		require.NoError(t, err)
		_, err = result.RowsAffected()
		assert.Equal(t, map[bool]string{true: "UNSUPPORTED_FEATURE.ON_CLUSTER"}[isRemote], classOf(err))
		require.NoError(t, query(s, "DROP TABLE stock").Err())
	})
}
