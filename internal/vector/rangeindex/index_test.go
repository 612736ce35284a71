package rangeindex_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/rangeindex"
	"github.com/gosql-engine/gosql/types"
)

func column(n int, value func(i int) int64) *vector.Vector {
	v := vector.Make(types.LongType, n)
	for i := range n {
		vector.Values[int64](v)[i] = value(i)
	}
	return v
}

// The sizes reach past those at which groups are cut and sorted by several workers.
func TestSearchFindsTheOverlapsThatAScanDoes(t *testing.T) {
	const queries, span = 24, 1_000_000
	for seed, n := range []int{1, 7, 8, 64, 513, 5000, 70_000, 150_000} {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		keys := column(n, func(int) int64 { return max(r.Int64N(40)-30, 0) })
		starts := column(n, func(int) int64 { return r.Int64N(span) })
		ends := column(n, func(i int) int64 { return starts.Int(i) + span>>min(r.IntN(400), 12) })
		hash, err := hashtable.NewIndex(t.Context(), []*vector.Vector{keys}, []bool{false})
		require.NoError(t, err)
		bounds := []rangeindex.Bound{{Values: starts}, {Values: ends, Above: true, Strict: true}}
		x, err := rangeindex.New(t.Context(), rangeindex.Rows{Len: n, Next: hash.Next}, bounds)
		require.NoError(t, err)
		x.Locate(n)

		wanted := column(queries, func(int) int64 { return r.Int64N(3) })
		from := column(queries, func(int) int64 { return r.Int64N(span) })
		to := column(queries, func(q int) int64 { return from.Int(q) + r.Int64N(1000) })
		s, retired := x.NewSearch(), make([]bool, n)
		if seed%2 == 1 {
			s.Retire(retired)
		}
		found, groups := hash.Lookup(new(hashtable.Probe), []*vector.Vector{wanted})
		s.Start(queries, found, groups, []*vector.Vector{to, from})
		for q := range queries {
			var want, got []int32
			for i := range n {
				overlaps := keys.Int(i) == wanted.Int(q) && starts.Int(i) <= to.Int(q) && ends.Int(i) > from.Int(q)
				if overlaps != s.Has(q, int32(i)) {
					t.Fatalf("%d rows: query %d is wrong about row %d", n, q, i)
				}
				if overlaps && !retired[i] {
					want = append(want, int32(i))
				}
			}
			for out := make([]int32, 5); !s.Done(q); {
				got = append(got, out[:s.Take(q, out)]...)
			}
			slices.Sort(got)
			require.Equal(t, want, got, "%d rows, query %d", n, q)
			for _, row := range got {
				retired[row] = seed%2 == 1
			}
		}
	}
}
