package statistic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSelectorAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		values, spread := make([]float64, 1+random.IntN(500)+round%30/29*40_000), 1+random.IntN(200)
		for i := range values {
			values[i] = []float64{math.Inf(1), math.Inf(-1), float64(random.IntN(spread))}[min(random.IntN(3+spread%9), 2)]
		}
		s, sorted := selector{numbers: slices.Clone(values)}, slices.Sorted(slices.Values(values))
		for range 10 {
			rank := random.IntN(len(values))
			require.Equal(t, sorted[rank], s.at(int64(rank)))
		}
		require.True(t, math.IsNaN(s.at(int64(len(values)))))
	}
}
