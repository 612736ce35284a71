package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/vector"
)

// Selecting among all rows takes the vector instructions. Among all but the last, it takes the portable loops.
func checkBlocks(t *testing.T, n int, pass func(i int) bool, selects func(sel, out []int32) []int32) {
	for _, rows := range []int{n, n - 1} {
		want := []int32{}
		for i := range rows {
			if pass(i) {
				want = append(want, int32(i))
			}
		}
		require.Equal(t, want, selects(vector.Sequence(rows), make([]int32, rows)))
	}
}

func checkIntegerBlocks[T vector.Integer](t *testing.T, random *rand.Rand) {
	edges := []int64{0, -40, math.MinInt32, math.MaxInt32 - 100, 1 << 32, math.MinInt64, math.MaxInt64 - 200}
	near := func() int64 { return edges[random.IntN(len(edges))] + random.Int64N(128) }
	values, words := make([]T, 1+random.IntN(100)), []uint64{random.Uint64(), random.Uint64(), 0}
	for i := range values {
		values[i] = T(near())
	}
	a, b := near(), near()
	lo, hi := min(a, b), max(a, b)
	checkBlocks(t, len(values), func(i int) bool { return lo <= int64(values[i]) && int64(values[i]) <= hi },
		func(sel, out []int32) []int32 { return selectRange(values, lo, hi, sel, out) })
	lo = edges[random.IntN(len(edges))]
	checkBlocks(t, len(values), func(i int) bool {
		x := int64(values[i])
		return lo <= x && x <= lo+127 && words[(x-lo)/64]>>((x-lo)%64)&1 == 1
	}, func(sel, out []int32) []int32 { return SelectMembers(values, lo, lo+127, words, sel, out) })
}

func TestBlocksAgreeWithPortableLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		checkIntegerBlocks[int32](t, random)
		checkIntegerBlocks[int64](t, random)
		flags, want := make([]bool, 1+random.IntN(100)), random.IntN(2) == 0
		for i := range flags {
			flags[i] = random.IntN(2) == 0
		}
		checkBlocks(t, len(flags), func(i int) bool { return flags[i] == want }, func(sel, out []int32) []int32 { return SelectFlags(flags, want, sel, out) })
	}
}

// Run it with and without -tags purego to see the gain.
func BenchmarkSelect(b *testing.B) {
	const n = 2048
	values, flags, words, all, out := make([]int64, n), make([]bool, n), make([]uint64, 1025), vector.Sequence(n), make([]int32, n)
	for i := range values {
		values[i], flags[i], words[i/2] = rand.Int64N(1<<16), rand.IntN(2) == 0, rand.Uint64()
	}
	for name, run := range map[string]func(){
		"range":   func() { selectRange(values, 1000, 30000, all, out) },
		"members": func() { SelectMembers(values, 0, 1<<16-1, words, all, out) },
		"flags":   func() { SelectFlags(flags, true, all, out) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
