package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
)

func TestDataFramesReadAndWriteByJDBC(t *testing.T) {
	d := start(t)
	spark, err := session.Builder().GetOrCreate()
	require.NoError(t, err)
	defer func() { require.NoError(t, spark.Stop()) }()
	url := d.options()["url"] + "?user=" + d.config.User + "&password=" + d.config.Password

	d.ask("CREATE TABLE t AS SELECT generate_series(1, 4) AS id")
	rows := spark.Read().JDBC(url, "t")
	require.ErrorContains(t, rows.Write().JDBC(t.Context(), url, "t"), "TABLE_OR_VIEW_ALREADY_EXISTS")
	require.NoError(t, rows.Write().Mode(dataframe.Append).JDBC(t.Context(), url, "t"))
	counts := rows.Where("id > 2").GroupBy("id").Count()
	require.NoError(t, counts.Write().Mode(dataframe.Overwrite).JDBC(t.Context(), url, "t"))
	require.Equal(t, "3:2,4:2", d.ask("TABLE t ORDER BY id"))

	err = rows.Write().Mode(dataframe.Append).JDBC(t.Context(), url+"x", "t")
	require.ErrorContains(t, err, "password authentication failed")
	require.NotContains(t, err.Error(), d.config.Password)
}
