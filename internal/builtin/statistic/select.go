package statistic

import (
	"math"
	"math/bits"
	"slices"
)

// selector finds values by their rank, with NaN last. It orders only as much as it has to.
type selector struct {
	numbers []float64 // the values that are not NaN
	// fences are places, in order, before which no value is greater than any from there on.
	fences []int
}

// at is quickselect. It sorts what is left if that is little, or if the pivots have been unlucky.
func (s *selector) at(rank int64) float64 {
	k := int(rank)
	if k >= len(s.numbers) {
		return math.NaN()
	}
	from, to := 0, len(s.numbers)
	next, _ := slices.BinarySearch(s.fences, k+1)
	if next > 0 {
		from = s.fences[next-1]
	}
	if next < len(s.fences) {
		to = s.fences[next]
	}
	for tries := 2 * bits.Len(uint(to-from)); to-from > 16 && tries > 0; tries-- {
		values := s.numbers[from:to]
		pivot := pivotNear(values, k-from)
		split := from + moveFirst(values, pivot)
		if split == from { // The values that equal the pivot are set apart, or there would be no progress.
			if math.IsInf(pivot, 1) {
				return pivot
			}
			split += moveFirst(values, math.Nextafter(pivot, math.Inf(1)))
			if k < split {
				s.fences = slices.Insert(s.fences, next, k, k+1, split)
				return s.numbers[k]
			}
		}
		s.fences = slices.Insert(s.fences, next, split)
		if k < split {
			to = split
		} else {
			from, next = split, next+1
		}
	}
	slices.Sort(s.numbers[from:to])
	return s.numbers[k]
}

// pivotNear returns one of the values. Among many, it is likely a little nearer the middle than rank k is,
// so that two rounds leave few values around k.
func pivotNear(values []float64, k int) float64 {
	const many, sampled, margin = 32 << 10, 512, 24
	if len(values) < many {
		a, b, c := values[len(values)/4], values[len(values)/2], values[len(values)/4*3]
		return max(min(a, b), min(max(a, b), c))
	}
	var sample [sampled]float64
	for i := range sample {
		sample[i] = values[i*(len(values)/sampled)]
	}
	slices.Sort(sample[:])
	place := k * sampled / len(values)
	if place < sampled/2 {
		return sample[place+margin]
	}
	return sample[place-margin]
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
