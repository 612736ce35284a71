package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// counting returns a table of 0, 1, ... inserted the given number of rows at a time.
func counting(t *testing.T, rows, step int) (*Rows, format.Table) {
	schema, r, all := types.Schema{{Name: "n", Type: types.LongType}}, NewRows(), &Partition{}
	shelf := spill.NewBlockStore(memory.NewPool(1<<30), "", []types.DataType{types.LongType})
	for from := 0; from < rows; from += step {
		column, added := vector.New(types.LongType), &Partition{}
		for n := range step {
			vector.Append(column, int64(from+n))
		}
		require.NoError(t, added.Appender(shelf)(&vector.Batch{Cols: []*vector.Vector{column}, Len: step}))
		all = all.Plus(added)
	}
	require.NoError(t, r.Update(func(c *Content) error {
		c.Schema, c.Partitions = schema, []*Partition{all}
		return nil
	}))
	return r, r.Table("counting", schema)
}

func TestSmallInsertsShareChunks(t *testing.T) {
	r, _ := counting(t, 2*smallChunk, 1)
	assert.Len(t, r.Content().Partitions[0].chunks, 2)
}

func TestStats(t *testing.T) {
	_, table := counting(t, 50000, 1000)
	stats, err := table.Stats(t.Context())
	require.NoError(t, err)
	c := stats.Columns[0]
	assert.Equal(t, []int64{50000, 0, 49999, 0}, []int64{stats.Rows, c.Min.Int(0), c.Max.Int(0), c.Nulls})
	assert.InEpsilon(t, 50000, c.Distinct, 0.25)
}

func TestScanSkipsChunksOutsideARange(t *testing.T) {
	_, table := counting(t, 5000, 1000)
	bounds := format.Range{Min: vector.Of(types.LongType, int64(1999)), Max: vector.Of(types.LongType, int64(2000))}
	splits, err := table.Splits(t.Context(), format.Request{Columns: []int{0}, Ranges: []format.Range{bounds}, BatchSize: 300})
	require.NoError(t, err)
	require.Len(t, splits, 1)
	r, err := splits[0].Open(t.Context())
	require.NoError(t, err)
	var got []int64
	for n, _ := r.Next(); n > 0; n, _ = r.Next() {
		column, err := r.Column(0, nil)
		require.NoError(t, err)
		got = append(got, vector.Values[int64](column)...)
	}
	require.Len(t, got, 2000)
	assert.Equal(t, []int64{1000, 2999}, []int64{got[0], got[1999]})
}
