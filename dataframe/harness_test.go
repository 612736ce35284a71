package dataframe_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

func start(t *testing.T) *session.Session {
	spark, err := session.Builder().Master("local[2]").Config("spark.sql.session.timeZone", "UTC").Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	return spark
}

func staffOf(spark *session.Session) dataframe.DataFrame {
	return spark.CreateDataFrame([][]any{
		{1, "Ada", "dev", 120.5, 36}, {2, "Bo", "dev", math.NaN(), nil}, {3, "Cy", "ops", 80.0, 41},
		{4, nil, "ops", nil, 29}, {5, "Ed", nil, 95.25, 41},
	}, "id INT, name STRING, team STRING, pay DOUBLE, age INT")
}

func teamsOf(spark *session.Session) dataframe.DataFrame {
	return spark.CreateDataFrame([][]any{{"dev", 3}, {"ops", 1}, {"law", 7}}, "team STRING, floor INT")
}

func query(t *testing.T, spark *session.Session, text string, args ...any) dataframe.DataFrame {
	t.Helper()
	df, err := spark.SQL(t.Context(), text, args...)
	require.NoError(t, err)
	return df
}

func collect[T any](t *testing.T, df dataframe.DataFrame) []T {
	t.Helper()
	rows, err := dataframe.Collect[T](t.Context(), df)
	require.NoError(t, err)
	return rows
}

// text returns the rows as in "[1,a] [2,b]".
func text(t *testing.T, df dataframe.DataFrame) string {
	t.Helper()
	var rows []string
	for _, row := range collect[dataframe.Row](t, df) {
		rows = append(rows, row.String())
	}
	return strings.Join(rows, " ")
}

func explained(t *testing.T, df dataframe.DataFrame, options ...dataframe.PrintOption) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, df.Explain(t.Context(), append(options, dataframe.To(&out))...))
	return out.String()
}

// failure runs df, which must fail with an error of ours.
func failure(t *testing.T, df dataframe.DataFrame) *types.Error {
	t.Helper()
	_, err := df.Collect(t.Context())
	ours, ok := errors.AsType[*types.Error](err)
	require.True(t, ok, "the error is %v", err)
	return ours
}
