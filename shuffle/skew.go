package shuffle

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/physical"
)

// CutSkewed returns, for each partition that is far larger than the rest, the
// pieces that it is cut into between map tasks. taskSizes gives what each task wrote to a partition.
func CutSkewed(sizes []int64, taskSizes func(partition int) []int64, s conf.Settings) map[int][]physical.Span {
	median := slices.Sorted(slices.Values(sizes))[len(sizes)/2]
	threshold := max(conf.SkewThreshold.Get(s), int64(conf.SkewFactor.Get(s)*float64(median)))
	var total, count int64
	for _, size := range sizes {
		if size <= threshold {
			total, count = total+size, count+1
		}
	}
	// A piece should be like the partitions that are not skewed.
	target := max(conf.AdvisoryPartitionSize.Get(s), total/max(count, 1))
	pieces := map[int][]physical.Span{}
	for p, size := range sizes {
		if size <= threshold {
			continue
		}
		if runs := Coalesce(taskSizes(p), target, target/5); len(runs) > 1 {
			for _, run := range runs {
				pieces[p] = append(pieces[p], physical.Span{From: p, To: p + 1, FirstTask: run.From, EndTask: run.To})
			}
		}
	}
	return pieces
}
