package statistic

import (
	"math"
	"math/bits"
	"slices"
)

// selector finds values by their rank, with NaN last. It orders only as much as it has to.
type selector struct {
	numbers []float64 // the values that are not NaN
	// settled are ranks at which numbers has the right value, with none greater before it and none less after.
	settled []int
}

func (s *selector) at(rank int64) float64 {
	k := int(rank)
	if k >= len(s.numbers) {
		return math.NaN()
	}
	i, found := slices.BinarySearch(s.settled, k)
	if !found {
		from, to := 0, len(s.numbers)
		if i > 0 {
			from = s.settled[i-1] + 1
		}
		if i < len(s.settled) {
			to = s.settled[i]
		}
		settle(s.numbers[from:to], k-from)
		s.settled = slices.Insert(s.settled, i, k)
	}
	return s.numbers[k]
}

// settle is quickselect. It sorts what is left if that is little, or if the pivots have been unlucky.
func settle(values []float64, k int) {
	for tries := 2 * bits.Len(uint(len(values))); len(values) > 16 && tries > 0; tries-- {
		a, b, c := values[len(values)/4], values[len(values)/2], values[len(values)/4*3]
		pivot := max(min(a, b), min(max(a, b), c))
		less := moveFirst(values, pivot)
		if k < less {
			values = values[:less]
			continue
		}
		// Those equal to the pivot are set apart too, or many equal values would make no progress.
		upTo := less + moveFirst(values[less:], math.Nextafter(pivot, math.Inf(1)))
		if k < upTo || math.IsInf(pivot, 1) {
			return
		}
		values, k = values[upTo:], k-upTo
	}
	slices.Sort(values)
}

// moveFirst moves the values below a bound to the front, with no branch on them, and counts them.
func moveFirst(values []float64, bound float64) (n int) {
	for i, x := range values {
		values[i], values[n] = values[n], x
		if x < bound {
			n++
		}
	}
	return n
}
