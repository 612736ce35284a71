package shuffle

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/physical"
)

// TargetSize returns the bytes that a task should read of a shuffle of the given total.
func TargetSize(total int64, workers int, s conf.Settings) int64 {
	share := (total + int64(workers) - 1) / int64(workers)
	return max(conf.MinPartitionSize.Get(s), min(conf.AdvisoryPartitionSize.Get(s), share), 1)
}

// Coalesce packs neighbouring partitions until the next would pass the target.
// A run below the minimum joins a neighbour: the smaller one, if it has two.
func Coalesce(sizes []int64, target, minimum int64) []physical.Span {
	var spans []physical.Span
	var previous, current int64 // the sizes of the last finished run and of the open one
	from := 0
	for p, size := range sizes {
		if p > from && current+size > target {
			switch {
			case current >= minimum:
				spans = append(spans, physical.Span{From: from, To: p})
				from, previous, current = p, current, 0
			case len(spans) > 0 && previous < size:
				spans[len(spans)-1].To = p
				from, previous, current = p, previous+current, 0
			}
		}
		current += size
	}
	if current < minimum && len(spans) > 0 {
		spans[len(spans)-1].To = len(sizes)
		return spans
	}
	return append(spans, physical.Span{From: from, To: len(sizes)})
}

// OneEach returns a span for each of n partitions.
func OneEach(n int) []physical.Span {
	spans := make([]physical.Span, n)
	for p := range spans {
		spans[p] = physical.Span{From: p, To: p + 1}
	}
	return spans
}
