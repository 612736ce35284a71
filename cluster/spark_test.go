package cluster_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

// sparkURL returns the master of a real server, which shares this machine's files.
func sparkURL(t *testing.T) string {
	t.Helper()
	url := os.Getenv("GOSQL_TEST_SPARK")
	if url == "" {
		t.Skip("needs Spark: set GOSQL_TEST_SPARK to an sc:// URL, or run .ci/spark")
	}
	return url
}

func start(t *testing.T, master string) *session.Session {
	t.Helper()
	s, err := session.Builder().Master(master).Config("spark.sql.session.timeZone", "Europe/Paris").Config("spark.sql.shuffle.partitions", "2").Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Stop()) })
	return s
}

// query returns a DataFrame that carries any error.
func query(s *session.Session, text string, args ...any) dataframe.DataFrame {
	df, _ := s.SQL(context.Background(), text, args...)
	return df
}

func collect[T any](t *testing.T, df dataframe.DataFrame) []T {
	t.Helper()
	rows, err := dataframe.Collect[T](t.Context(), df)
	require.NoError(t, err)
	return rows
}

func classOf(err error) string {
	if failure, ok := errors.AsType[*types.Error](err); ok {
		return failure.Class
	}
	return ""
}

// onBoth runs a test locally and on Spark.
func onBoth(t *testing.T, test func(*testing.T, *session.Session)) {
	t.Run("local", func(t *testing.T) { test(t, start(t, "local[2]")) })
	t.Run("spark", func(t *testing.T) {
		t.Parallel()
		test(t, start(t, sparkURL(t)))
	})
}
