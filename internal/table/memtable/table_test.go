package memtable

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// counting returns a table of 0, 1, ... inserted the given number of rows at a time.
func counting(t *testing.T, rows, step int) *Table {
	counted := New(memory.NewPool(1<<30), "counting", types.Schema{{Name: "n", Type: types.LongType}}, nil)
	sink, err := counted.Sink(t.Context(), table.Insert{})
	require.NoError(t, err)
	for from := 0; from < rows; from += step {
		column := vector.New(types.LongType)
		for n := range step {
			vector.Append(column, int64(from+n))
		}
		batch := &vector.Batch{Cols: []*vector.Vector{column}, Len: step}
		require.NoError(t, tabletest.Write(t.Context(), sink, table.Intent{Mode: table.Append}, batch))
	}
	return counted
}

func TestSmallInsertsShareChunks(t *testing.T) {
	assert.Len(t, counting(t, 2*smallChunk, 1).content.Load().partitions[0].chunks, 2)
}

func TestStats(t *testing.T) {
	table := counting(t, 50000, 1000)
	stats, err := tabletest.Stats(t, table)
	require.NoError(t, err)
	c := stats.Columns[0]
	assert.Equal(t, []int64{50000, 0, 49999, 0}, []int64{stats.Rows, c.Min.Int(0), c.Max.Int(0), c.Nulls})
	assert.InEpsilon(t, 50000, c.Distinct, 0.25)
}

func TestScanSkipsChunksOutsideARange(t *testing.T) {
	table := counting(t, 5000, 1000)
	bounds := format.Range{Min: vector.Of(types.LongType, int64(1999)), Max: vector.Of(types.LongType, int64(2000))}
	splits, err := tabletest.Splits(t, table, format.Request{Columns: []int{0}, Ranges: []format.Range{bounds}, BatchSize: 300})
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

func TestACommitConflictsWithAChangeToTheColumns(t *testing.T) {
	counted := counting(t, 10, 10)
	sink, err := counted.Sink(t.Context(), table.Insert{})
	require.NoError(t, err)
	transaction, err := sink.Begin(t.Context(), tabletest.Scope(t), table.Intent{Mode: table.Append})
	require.NoError(t, err)
	parts, err := transaction.Parts(t.Context(), table.Everything())
	require.NoError(t, err)

	added := types.Schema{{Name: "m", Type: types.LongType}}
	wider := counted.AddColumns(added, []*vector.Vector{vector.Of[int64](types.LongType, 7)})
	require.ErrorContains(t, transaction.Commit(t.Context(), table.Change{Remove: parts}), "CONCURRENT_WRITE")
	for of, last := range map[*Table]string{counted: "9", wider: "9|7"} {
		rows, err := tabletest.Rows(t.Context(), of, tabletest.Everything(of))
		require.NoError(t, err)
		assert.Equal(t, last, rows[9])
	}
}
