package stages

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// skewPieces has, for each input of a join, the pieces that its skewed partitions are cut into.
type skewPieces map[*physical.Read]map[int][]physical.Span

// chooseSpans decides, from the sizes that were written, which partitions each task of a stage reads.
func (p *Planner) chooseSpans(body *physical.Node) {
	pieces := skewPieces{}
	if conf.SkewJoin.Get(p.Settings) {
		for _, n := range splittableJoins(body) {
			for side, input := range n.Inputs {
				// Cutting one input repeats the other, whose rows must then not be output on their own.
				if n.Op.(*physical.Join).Sides[1-side].Keep == physical.KeepNone {
					written, _ := p.written(input)
					pieces[input.Op.(*physical.Read)] = shuffle.CutSkewed(written.Sizes, written.TaskSizes, p.Settings)
				}
			}
		}
	}
	for _, group := range shuffles(body) {
		mustStay := func(r *physical.Read) bool {
			scheme := r.Exchange.To.Scheme
			return r.Exchange.Fixed || scheme == physical.AsIs || scheme == physical.Ranges ||
				r.Partitions != group[0].Partitions
		}
		if len(group) > 0 && !slices.ContainsFunc(group, mustStay) {
			p.chooseGroupSpans(group, pieces)
		}
	}
}

// chooseGroupSpans handles exchanges that are read side by side: each skewed
// partition is cut, and the runs of partitions between those are merged.
func (p *Planner) chooseGroupSpans(group []*physical.Read, pieces skewPieces) {
	sizes := make([]int64, group[0].Partitions)
	var total int64
	for _, r := range group {
		for partition, size := range p.cuts[r.Stage].written.Sizes {
			sizes[partition] += size
			total += size
		}
	}
	merge := func(from, to int) {
		var spans []physical.Span
		if from < to && conf.Coalesce.Get(p.Settings) {
			target := shuffle.TargetSize(total, p.Workers, p.Settings)
			spans = shuffle.Coalesce(sizes[from:to], target, conf.MinPartitionSize.Get(p.Settings))
		} else {
			spans = shuffle.OneEach(to - from)
		}
		for _, r := range group {
			for _, s := range spans {
				r.Spans = append(r.Spans, physical.Span{From: from + s.From, To: from + s.To})
			}
		}
	}
	from := 0
	for partition := range sizes {
		if !slices.ContainsFunc(group, func(r *physical.Read) bool { return pieces[r][partition] != nil }) {
			continue
		}
		merge(from, partition)
		from = partition + 1
		piecesOf := func(r *physical.Read) []physical.Span {
			if pieces[r][partition] == nil {
				return []physical.Span{{From: partition, To: partition + 1}}
			}
			return pieces[r][partition]
		}
		for _, a := range piecesOf(group[0]) {
			for _, b := range piecesOf(group[1]) {
				group[0].Spans = append(group[0].Spans, a)
				group[1].Spans = append(group[1].Spans, b)
			}
		}
	}
	merge(from, len(sizes))
}
