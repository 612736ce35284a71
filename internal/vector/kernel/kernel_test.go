package kernel_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/internal/vector/vectortest"
)

func TestSortAgreesWithAComparisonSort(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 150 {
		n := r.IntN(1500)
		var keys []*vector.Vector
		var orders []kernel.Order
		for range 1 + r.IntN(3) {
			keys = append(keys, vectortest.Draw(r, vectortest.Types[r.IntN(len(vectortest.Types))], n))
			orders = append(orders, kernel.Order{Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0})
		}
		want := slices.Clone(vector.Sequence(n))
		slices.SortStableFunc(want, func(a, b int32) int { return kernel.CompareRows(orders, keys, int(a), keys, int(b)) })
		got, err := kernel.Sort(t.Context(), keys, orders, n)
		require.NoError(t, err)
		require.Equal(t, want, got, "%s %v", keys[0].Type, orders)
	}
}

func TestSelectionsAgreeWithCompare(t *testing.T) {
	r, n := rand.New(rand.NewPCG(4, 4)), 400
	all := vector.Sequence(n)
	where := func(keep func(i int) bool) []int32 {
		return slices.DeleteFunc(slices.Clone(all), func(i int32) bool { return !keep(int(i)) })
	}
	for _, typ := range slices.Repeat(vectortest.Types, 4) {
		a, b, out := vectortest.Draw(r, typ, n), vectortest.Draw(r, typ, n), make([]int32, n)
		valid := where(func(i int) bool { return !a.IsNull(i) && !b.IsNull(i) })
		for _, want := range []bool{true, false} {
			holds := func(test func(int) bool) []int32 {
				return where(func(i int) bool { return !a.IsNull(i) && !b.IsNull(i) && test(vector.Compare(a, i, b, i)) == want })
			}
			require.Equal(t, holds(func(c int) bool { return c == 0 }), kernel.SelectEqual(a, b, all, want, valid, out), typ)
			require.Equal(t, holds(func(c int) bool { return c < 0 }), kernel.SelectLess(a, b, want, valid, out), typ)
		}
		same := where(func(i int) bool { return vector.Compare(a, i, b, i) == 0 })
		require.Equal(t, same, kernel.SelectSame(a, b, all, all, out), typ)

		hashesA, hashesB := make([]uint64, n), make([]uint64, n)
		kernel.Hash([]*vector.Vector{a}, hashesA)
		kernel.Hash([]*vector.Vector{b}, hashesB)
		require.Equal(t, same, where(func(i int) bool { return hashesA[i] == hashesB[i] }), "hashes of %s", typ)

		if a.Layout.IsInteger() {
			inside := where(func(i int) bool { return !a.IsNull(i) && -1 <= a.Int(i) && a.Int(i) <= 40 })
			require.Equal(t, inside, kernel.SelectRange(a, -1, 40, nil, out), typ)
		}
	}
}

func TestLadderPlacesAsComparingDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	for _, typ := range slices.Repeat(vectortest.Types, 20) {
		keys := []*vector.Vector{vectortest.Draw(r, typ, 200), vectortest.Draw(r, vectortest.Types[0], 200)}
		orders := []kernel.Order{{Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}, {}}
		order, err := kernel.Sort(t.Context(), keys, orders, 200)
		require.NoError(t, err)
		from := r.IntN(180)
		rungs := (&vector.Batch{Cols: keys, Len: 200, Sel: order[from : from+1+r.IntN(20)]}).Clone()
		places := make([]int32, 200)
		kernel.NewLadder(rungs.Cols, orders).Place(keys, places)
		for i := range 200 {
			below, ties := 0, false
			for k := range rungs.Len {
				c := kernel.CompareRows(orders, keys, i, rungs.Cols, k)
				below, ties = below+kernel.Bit(c > 0), ties || c == 0
			}
			require.EqualValues(t, 2*below+kernel.Bit(ties), places[i], typ)
		}
	}
}
