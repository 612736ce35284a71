package rate

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/vector"
)

// With 6 rows a second and a ramp of 2 seconds, the seconds have 2, 4, 6 and 6 rows, spread evenly over each batch.
func TestRowsFollowTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rate, err := Open(table.Spec{Options: map[string]string{"rowsPerSecond": "6", "rampUpTime": "2s"}})
		require.NoError(t, err)
		source, err := rate.NewSource(stream.Host{})
		require.NoError(t, err)
		position, err := source.Begin(t.Context())
		require.NoError(t, err)
		began := time.Now().UnixMilli()
		after := func(wait time.Duration) (rows [][2]int64) {
			time.Sleep(wait)
			r, err := source.Next(t.Context(), position)
			require.NoError(t, err)
			position = r.End
			snapshot, err := source.Read(t.Context(), nil, r)
			require.NoError(t, err)
			scan, err := snapshot.Scan(t.Context(), table.Request{Request: format.Request{BatchSize: 100, Workers: 2}})
			require.NoError(t, err)
			for _, split := range scan.Splits {
				opened, err := split.Open(t.Context())
				require.NoError(t, err)
				n, err := opened.Next()
				require.NoError(t, err)
				for i, read := 0, opened.(*reader); i < n; i++ {
					rows = append(rows, [2]int64{read.values.Int(i), vector.Values[int64](read.times)[i]/1000 - began})
				}
			}
			return rows
		}
		assert.Empty(t, after(999*time.Millisecond))
		assert.Equal(t, [][2]int64{{0, 0}, {1, 500}}, after(500*time.Millisecond))
		assert.Equal(t, [][2]int64{{2, 1000}, {3, 1250}, {4, 1500}, {5, 1750}}, after(501*time.Millisecond))
		two := after(2 * time.Second)
		require.Len(t, two, 12)
		assert.Equal(t, [][2]int64{{6, 2000}, {7, 2167}, {17, 3833}}, [][2]int64{two[0], two[1], two[11]})
	})
}
