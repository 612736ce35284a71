package kernel_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/internal/vector/vectortest"
	"github.com/gosql-engine/gosql/types"
)

func TestSortsClusteredNumbersAndLongPrefixes(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, n := range []int{30, 300, 9000} {
		numbers, texts := vector.Make(types.LongType, n), vector.Make(types.StringType, n)
		for i := range n {
			numbers.SetInt(i, int64(r.Uint64())>>r.IntN(64))
			texts.SetStr(i, strings.Repeat("ab\x00", 30+r.IntN(4)*r.IntN(40))+"\x00\x00xyz"[:r.IntN(6)])
		}
		for _, keys := range [][]*vector.Vector{{numbers}, {texts}, {texts, numbers}} {
			orders := []kernel.Order{{Descending: r.IntN(2) == 0}, {}}[:len(keys)]
			compare := func(a, b int32) int { return kernel.CompareRows(orders, keys, int(a), keys, int(b)) }
			got, err := kernel.Sort(t.Context(), keys, orders, n)
			require.NoError(t, err)
			require.Equal(t, slices.SortedStableFunc(slices.Values(vector.Sequence(n)), compare), got)
		}
	}
}

func TestALesserWordComesFirst(t *testing.T) {
	r, n := rand.New(rand.NewPCG(6, 6)), 60
	for _, typ := range slices.Repeat(vectortest.Types, 4) {
		keys, words := []*vector.Vector{vectortest.Draw(r, typ, n)}, make([]uint64, n)
		order := kernel.Order{Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}
		kernel.Words(keys[0], order, vector.Sequence(n), words)
		for pair := range n * n {
			i, j := pair/n, pair%n
			c := kernel.CompareRows([]kernel.Order{order}, keys, i, keys, j)
			exact := kernel.FitsWord(keys[0].Layout) && !keys[0].IsNull(i) && !keys[0].IsNull(j)
			if words[i] < words[j] && c >= 0 || exact && words[i] == words[j] && c != 0 {
				t.Fatalf("rows %d and %d of %s have the words %x and %x", i, j, typ, words[i], words[j])
			}
		}
	}
}
