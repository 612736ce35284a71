package job

import (
	"slices"

	"github.com/gosql-engine/gosql/exec"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/stages"
	"github.com/gosql-engine/gosql/shuffle"
)

// chooseReads decides, from the sizes that were written, which partitions each task of a stage reads.
func (r *run) chooseReads(job *exec.Job, stage *physical.Stage) {
	pieces := map[*physical.Exchange]map[int][]physical.Span{}
	if conf.SkewJoin.Get(r.Settings) {
		for _, n := range stages.SplittableJoins(stage.Body()) {
			for side, input := range n.Inputs {
				// Cutting one input repeats the other, whose rows must then not be output on their own.
				if x := input.Op.(*physical.Exchange); n.Op.(*physical.Join).Sides[1-side].Keep == physical.KeepNone {
					pieces[x] = shuffle.CutSkewed(x.Done.Sizes, func(p int) []int64 { return job.TaskSizes(x, p) }, r.Settings)
				}
			}
		}
	}
	for _, group := range stages.Shuffles(stage.Body()) {
		if len(group) > 0 && !slices.ContainsFunc(group, func(x *physical.Exchange) bool {
			return x.Fixed || x.Reads != nil || x.To.Scheme == physical.Ranges || len(x.Done.Sizes) != len(group[0].Done.Sizes)
		}) {
			r.chooseGroupReads(group, pieces)
		}
	}
}

// chooseGroupReads handles exchanges that are read side by side: each skewed
// partition is cut, and the runs of partitions between those are merged.
func (r *run) chooseGroupReads(group []*physical.Exchange, pieces map[*physical.Exchange]map[int][]physical.Span) {
	sizes := make([]int64, len(group[0].Done.Sizes))
	var total int64
	for _, x := range group {
		for p, size := range x.Done.Sizes {
			sizes[p], total = sizes[p]+size, total+size
		}
	}
	merge := func(from, to int) {
		var spans []physical.Span
		if from < to && conf.Coalesce.Get(r.Settings) {
			spans = shuffle.Coalesce(sizes[from:to], shuffle.TargetSize(total, r.Workers(), r.Settings), conf.MinPartitionSize.Get(r.Settings))
		} else {
			spans = shuffle.OneEach(to - from)
		}
		for _, x := range group {
			for _, s := range spans {
				x.Reads = append(x.Reads, physical.Span{From: from + s.From, To: from + s.To})
			}
		}
	}
	from := 0
	for p := range sizes {
		if !slices.ContainsFunc(group, func(x *physical.Exchange) bool { return pieces[x][p] != nil }) {
			continue
		}
		merge(from, p)
		from = p + 1
		cut := func(x *physical.Exchange) []physical.Span {
			if pieces[x][p] == nil {
				return []physical.Span{{From: p, To: p + 1}}
			}
			return pieces[x][p]
		}
		for _, a := range cut(group[0]) {
			for _, b := range cut(group[1]) {
				group[0].Reads, group[1].Reads = append(group[0].Reads, a), append(group[1].Reads, b)
			}
		}
	}
	merge(from, len(sizes))
}
