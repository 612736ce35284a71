package udf_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
)

func TestAFunctionSeesEachRowOnceWhenALateRowChangesAType(t *testing.T) {
	const rows = 500
	path := filepath.Join(t.TempDir(), "f.csv")
	content := "n,pad\n" + strings.Repeat("1,"+strings.Repeat("x", 1000)+"\n", rows) + "2.5,x\n"
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	var calls atomic.Int64
	spark := oneWorker(t)
	require.NoError(t, spark.Register("counted", udf.Func1(func(n float64) float64 {
		calls.Add(1)
		return n
	})))
	df, err := spark.SQL(t.Context(), "SELECT sum(counted(n)) FROM '"+filepath.ToSlash(path)+"'")
	require.NoError(t, err)
	sums, err := dataframe.Collect[float64](t.Context(), df)
	require.NoError(t, err)
	assert.Equal(t, []float64{rows + 2.5}, sums)
	assert.EqualValues(t, rows+1, calls.Load())
}
