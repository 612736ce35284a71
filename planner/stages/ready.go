package stages

import (
	"slices"

	"github.com/gosql-engine/gosql/physical"
)

// search finds the stages that should start.
//
// Stages have an order in which they could run one at a time, with a join's build input before its probe
// input. The first unfinished stage in that order starts as soon as it is the first. Any other whose inputs
// are written starts early, unless waiting could spare work or too much is under way already.
type search struct {
	*Planner
	ready   []*physical.Stage
	early   bool               // the search has passed a stage that has not finished
	entered []*physical.Shared // of the exchanges that share a stage, only the first runs its input
	running int                // the stages that have been handed out and have not finished
	held    float64            // the bytes that wait for a reader, with estimates for the broadcasts that are running
}

// obstacles are the reasons to wait that hold for a part of the plan.
type obstacles struct {
	// filters are the key filters whose build side has not finished.
	filters []*physical.KeyFilter
	// prunable means that a build side which has not finished would make this part needless by being empty.
	prunable bool
	// replaceable is the shuffle of a probe input, which is needless if the build side turns out small.
	replaceable *physical.Node
}

func (p *Planner) newSearch() *search {
	s := &search{Planner: p}
	seen := map[int]bool{}
	p.root.Walk(func(n *physical.Node) {
		r, ok := n.Op.(*physical.Read)
		if !ok || seen[r.Stage] {
			return
		}
		seen[r.Stage] = true
		if c := p.cuts[r.Stage]; c.finished {
			s.held += float64(c.written.Bytes())
		} else {
			s.running++
			s.held += estimatedTable(c.stage.Exchange)
		}
	})
	return s
}

// estimatedTable returns the size that a broadcast is expected to have. Any other exchange can spill, and gives 0.
func estimatedTable(x *physical.Exchange) float64 {
	if x.Join == nil {
		return 0
	}
	return x.Join.Sides[build].Bytes
}

// visit hands out the stages at and below n that should start, and reports whether all there have finished.
func (s *search) visit(n *physical.Node, o obstacles) (finished bool) {
	switch op := n.Op.(type) {
	case *physical.Read:
		finished = s.cuts[op.Stage].finished
		s.early = s.early || !finished
		return finished
	case *physical.Exchange:
		s.visitExchange(n, op, o)
		s.early = true
		return false
	case *physical.Join:
		finished = s.visit(n.Inputs[build], o)
		if !finished {
			o.filters = append(o.filters, op.Filters...) // The list is a stack, so nothing that is written over is needed.
			o.prunable = o.prunable || s.adaptive && op.Sides[probe].NeedsMatch()
			if x, ok := n.Inputs[probe].Op.(*physical.Exchange); ok && s.adaptive && !x.Asked {
				o.replaceable = n.Inputs[probe]
			}
		}
		return s.visit(n.Inputs[probe], o) && finished
	}
	finished = true
	for _, input := range n.Inputs {
		finished = s.visit(input, o) && finished
	}
	return finished
}

func (s *search) visitExchange(n *physical.Node, x *physical.Exchange, o obstacles) {
	if x.Shared != nil {
		if slices.Contains(s.entered, x.Shared) {
			return
		}
		s.entered = append(s.entered, x.Shared)
	}
	if !s.visit(n.Inputs[0], o) || s.early && (o.holdBack(n, x) || !s.hasRoom(x)) {
		return
	}
	s.running++
	s.held += estimatedTable(x)
	s.ready = append(s.ready, s.cutAt(n))
}

// holdBack reports whether the stage that ends in an exchange should wait for a build side. A broadcast
// starts even if it may be pruned: it is small, and often one task, beside which workers would stand idle.
func (o obstacles) holdBack(n *physical.Node, x *physical.Exchange) (hold bool) {
	if n == o.replaceable || o.prunable && x.To.Scheme != physical.Broadcast {
		return true
	}
	n.Walk(func(n *physical.Node) {
		if scan, ok := n.Op.(*physical.Scan); ok {
			for _, f := range scan.Filters {
				hold = hold || slices.Contains(o.filters, f.Source)
			}
		}
	})
	return hold
}

// hasRoom reports whether one more stage may start early. What such a stage writes waits
// longer for its reader, so under a tight limit, as with one worker, stages run one at a time.
func (s *search) hasRoom(x *physical.Exchange) bool {
	const memoryShare = 16 // a table is charged about four times its rows, so this keeps to a quarter of the pool
	return s.running < 2*s.Workers-1 && s.held+estimatedTable(x) < float64(s.Memory/memoryShare)
}
