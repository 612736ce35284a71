package cluster_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
)

// It is not parallel, so the heap is its own.
func TestTenMillionRowsStreamInLittleMemory(t *testing.T) {
	type row struct {
		ID   int64
		Text string
	}
	const rows = 10_000_000
	var memory runtime.MemStats
	next, peak := int64(0), uint64(0)
	for r, err := range dataframe.Rows[row](t.Context(), start(t, sparkURL(t)).Range(0, rows, 1, 20).SelectExpr("id", "'twenty bytes of text' AS text")) {
		if err != nil || r.ID != next {
			require.Failf(t, "wrong row", "got %v, %v for %d", r, err, next)
		}
		if next++; next%100_000 == 0 {
			runtime.ReadMemStats(&memory)
			peak = max(peak, memory.HeapInuse)
		}
	}
	assert.EqualValues(t, rows, next)
	assert.Less(t, peak, uint64(200e6))
	t.Logf("the heap peaked at %d MB", peak/1e6)
}
