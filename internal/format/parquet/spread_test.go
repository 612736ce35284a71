package parquet

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// withNulls returns flags, and the codes 1, 2, ... of the other rows followed by rubbish.
func withNulls(random *rand.Rand, rows int, share float64) (nulls []bool, codes []int32, valid int) {
	nulls, codes = make([]bool, rows), slices.Repeat([]int32{-1}, rows)
	for i := range nulls {
		if nulls[i] = random.Float64() < share; !nulls[i] {
			codes[valid] = int32(valid + 1)
			valid++
		}
	}
	return nulls, codes, valid
}

func TestSpreadingAgreesWithItsPortableTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		nulls, codes, valid := withNulls(random, random.IntN(70), random.Float64())
		twin := slices.Clone(codes)
		spreadOf(twin, nulls, valid)
		spread32(codes, nulls, valid)
		for i, null := range nulls {
			require.True(t, codes[i] >= 0 && (null || codes[i] == twin[i]), "row %d of %v", i, nulls)
		}
	}
}

// Run it with and without -tags purego to see the gain.
func BenchmarkSpread(b *testing.B) {
	nulls, codes, valid := withNulls(rand.New(rand.NewPCG(5, 6)), 2048, 0.05)
	for b.Loop() {
		spread32(codes, nulls, valid)
	}
}
