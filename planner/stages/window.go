package stages

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/physical"
)

// window gives each of a window's partitions to one task or, if its input is sorted across tasks, computes it in pieces.
func (p placer) window(op *physical.Window, in *placed) (unknown physical.Partitioning) {
	read, isRead := in.Op.(*physical.Read)
	if isRead && !op.Sorted && len(op.OrderBy) > 0 && p.isLopsided(p.cuts[read.Stage]) {
		p.readByMapTask(read)
		// The sort stays in the plan, whatever becomes known later.
		op.Sorted, *in = true, p.place(in.Then(&physical.Sort{Keys: op.SortKeys(), Global: true}))
	}
	if !op.Sorted {
		*in = p.cluster(*in, op.PartitionBy)
		return in.Partitioning
	}
	if !in.clusters(op.PartitionBy) {
		*in = p.cluster(*in, nil)
		op.InPieces = true
	} else if !isRead || read.Exchange.Asked || !in.isSingle() {
		op.InPieces = false
	}
	if op.InPieces {
		return unknown
	}
	return in.Partitioning
}

// readByMapTask has each task read all that one map task wrote, so that no partition holds the next stage up.
func (p *Planner) readByMapTask(r *physical.Read) {
	fixed := *r.Exchange
	fixed.Fixed = true
	r.Exchange = &fixed
	for task := range p.cuts[r.Stage].written.TaskSizes(0) {
		r.Spans = append(r.Spans, physical.Span{To: r.Partitions, FirstTask: task, EndTask: task + 1})
	}
}

// isLopsided reports whether a stage has written a hash partition that would keep one worker busy long after the others.
func (p *Planner) isLopsided(c *cut) bool {
	if x := c.stage.Exchange; !p.adaptive || !c.finished || x.Asked || x.To.Scheme != physical.Hash {
		return false
	}
	// To sort the rows into pieces takes about three quarters more work.
	largest := slices.Max(c.written.Sizes)
	return largest > conf.SkewThreshold.Get(p.Settings)/4 && 4*largest*int64(p.Workers) > 7*c.written.Bytes()
}
