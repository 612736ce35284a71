package state

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func newStore(t *testing.T, pool *memory.Pool, keys int, columns ...types.DataType) *Store {
	s := New(pool, spill.Dir{Path: t.TempDir(), Limit: -1}, Layout{Columns: columns, Keys: keys})
	t.Cleanup(s.Close)
	return s
}

func numbers(from, to int) (values []int64) {
	for i := from; i < to; i++ {
		values = append(values, int64(i))
	}
	return values
}

func batchOf(values ...int64) *vector.Batch {
	return &vector.Batch{Cols: []*vector.Vector{vector.Of(types.LongType, values...)}, Len: len(values)}
}

// find returns the rows of a store of one column that have some keys, in order.
func find(t *testing.T, s *Store, keys ...int64) (found []int64) {
	require.NoError(t, s.Find(t.Context(), batchOf(keys...), func(rows Rows, _ []int32) error {
		assert.LessOrEqual(t, rows.Len, 2*lentRows)
		found = append(found, vector.Values[int64](rows.Cols[0])...)
		return nil
	}))
	slices.Sort(found)
	return found
}

func TestRemovedRowsGiveBackMemoryAndDisk(t *testing.T) {
	const n, kept = 60_000, 600
	for name, limit := range map[string]int64{"in memory": 1 << 30, "in part": 1 << 20, "on disk": 1} {
		for _, keys := range []int{0, 1} {
			t.Run(name, func(t *testing.T) {
				s := newStore(t, memory.NewPool(limit), keys, types.LongType)
				values := numbers(0, n)
				rand.New(rand.NewPCG(1, 2)).Shuffle(n, func(i, j int) { values[i], values[j] = values[j], values[i] })
				for part := range slices.Chunk(values, 5000) {
					require.NoError(t, s.Add(t.Context(), batchOf(part...), part))
				}
				require.NoError(t, s.ForgetChanges(t.Context()))
				full := s.Size()
				assert.Equal(t, limit < 1<<30, full.Spilled > 0)
				for _, upTo := range []int64{n / 10, n / 2, n - kept - 1} {
					require.NoError(t, s.Expire(t.Context(), upTo, nil))
					require.NoError(t, s.ForgetChanges(t.Context()))
				}
				assert.Equal(t, numbers(n-kept, n), find(t, s, numbers(0, max(keys*n, 1))...))
				thin := s.Size()
				assert.Less(t, thin.Memory-s.scratchBytes()+thin.Spilled, (full.Memory+full.Spilled)/8)
				assert.Less(t, thin.Whole, full.Whole/50)

				require.NoError(t, s.Expire(t.Context(), n, nil))
				require.NoError(t, s.ForgetChanges(t.Context()))
				assert.Equal(t, Size{Memory: s.heapBytes}, s.Size())
			})
		}
	}
}

func TestTinyBatchesShareChunks(t *testing.T) {
	const n = 3000
	s := newStore(t, memory.NewPool(1<<30), 1, types.LongType)
	for part := range slices.Chunk(numbers(0, n), 3) {
		require.NoError(t, s.Add(t.Context(), batchOf(part...), nil))
		assert.Less(t, len(changesOf(t, s)), 40)
	}
	assert.LessOrEqual(t, s.chunks.len(), n/chunkRows+1)
	assert.Equal(t, numbers(0, n), find(t, s, numbers(0, n)...))
}

func TestKeysWithOneHashStayApart(t *testing.T) {
	keys := batchOf(numbers(0, 1<<18)...)
	hashes := make([]uint64, keys.Len)
	kernel.Hash(keys.Cols, hashes)
	seen := map[uint64]int64{}
	for key, hash := range hashes {
		if other, ok := seen[hash>>32]; ok {
			s := newStore(t, memory.NewPool(1<<30), 1, types.LongType)
			require.NoError(t, s.Add(t.Context(), batchOf(other), nil))
			assert.Empty(t, find(t, s, int64(key)))
			require.NoError(t, s.Add(t.Context(), batchOf(int64(key)), nil))
			assert.Equal(t, []int64{int64(key)}, find(t, s, int64(key)))
			return
		}
		seen[hash>>32] = int64(key)
	}
	t.Fatal("no two keys share a hash")
}

func TestStoresShareHalfOfThePool(t *testing.T) {
	pool := memory.NewPool(4 << 20)
	stores := []*Store{newStore(t, pool, 0, types.StringType), newStore(t, pool, 0, types.StringType)}
	text := vector.OfStrings(types.StringType, slices.Repeat([]string{strings.Repeat("x", 1000)}, 100)...)
	grow := func(s *Store) {
		require.NoError(t, s.Add(t.Context(), &vector.Batch{Cols: []*vector.Vector{text}, Len: text.Len}, nil))
		require.NoError(t, s.ForgetChanges(t.Context()))
	}
	for range 25 {
		grow(stores[0])
	}
	assert.InDelta(t, 0.45, float64(pool.Used())/float64(pool.Limit()), 0.05)
	for range 25 {
		grow(stores[1])
		grow(stores[0])
	}
	assert.LessOrEqual(t, pool.Used(), pool.Limit()/2)
	assert.Greater(t, stores[1].pages.held, stores[0].pages.held/3)
}

func TestWideRowsAreLentAFewAtATime(t *testing.T) {
	s := newStore(t, memory.NewPool(1), 0, types.StringType)
	wide := strings.Repeat("x", 1<<20)
	text := vector.OfStrings(types.StringType, "a", wide, "b")
	require.NoError(t, s.Add(t.Context(), &vector.Batch{Cols: []*vector.Vector{text}, Len: 3}, nil))
	var bytes int
	require.NoError(t, s.Find(t.Context(), &vector.Batch{Len: 12}, func(rows Rows, _ []int32) error {
		assert.Less(t, rows.Used(), int64(2*vector.BatchBytes))
		bytes += len(rows.Cols[0].Bytes)
		return nil
	}))
	assert.Equal(t, 12*(len(wide)+2), bytes)
}

func TestTheLimitsOfDiskAndMemoryAreErrors(t *testing.T) {
	layout := Layout{Columns: []types.DataType{types.LongType}, Keys: 1}
	s := New(memory.NewPool(1), spill.Dir{Path: t.TempDir(), Limit: 1000}, layout)
	defer s.Close()
	assert.ErrorContains(t, s.Add(t.Context(), batchOf(numbers(0, 1000)...), nil), "gosql.spill.limit")

	s = newStore(t, memory.NewPool(1), 0, types.StringType)
	huge := vector.OfStrings(types.StringType, strings.Repeat("x", 9<<20), "")
	err := s.Add(t.Context(), &vector.Batch{Cols: []*vector.Vector{huge}, Len: 2}, nil)
	assert.ErrorContains(t, err, "gosql.memory.limit")
}

func TestRemovingARowTwiceIsAnError(t *testing.T) {
	s := newStore(t, memory.NewPool(1<<30), 1, types.LongType)
	require.NoError(t, s.Add(t.Context(), batchOf(1, 2), nil))
	var id RowID
	require.NoError(t, s.All(t.Context(), func(rows Rows) error {
		id = rows.IDs[0]
		return nil
	}))
	assert.ErrorContains(t, s.Remove(t.Context(), []RowID{id, id}), "not in")
}
