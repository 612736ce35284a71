package statistic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/vector"
)

func TestPickedRankIsThatOfASummary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		n, tolerance := 1+r.IntN(mostPending-1)>>r.IntN(15), 1/float64(1+r.IntN(20000)>>r.IntN(15))
		q := quantiles{tolerance: tolerance}
		for rank := range n {
			q.add(float64(rank + 1))
		}
		settled := q.settled()
		for range 20 {
			fraction := r.Float64()
			require.EqualValues(t, settled.at(fraction), pickedRank(tolerance, fraction, int64(n)), "%v of %d within %v", fraction, n, tolerance)
		}
	}
}

func TestRankingAgreesWithASort(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var numbers ranking
	var held []float64
	for step := range 12000 {
		if len(held) == 0 || r.IntN(12000) > step {
			held = append(held, [...]float64{r.NormFloat64(), float64(-step), 7, math.NaN()}[r.IntN(4)])
			numbers.add(held[len(held)-1], 1)
		} else {
			numbers.add(held[0], -1)
			held = held[1:]
		}
		if step%500 > 0 {
			continue
		}
		for rank, want := range slices.SortedFunc(slices.Values(held), vector.CompareFloats) {
			require.Zero(t, vector.CompareFloats(want, numbers.at(int64(rank))))
		}
	}
}
