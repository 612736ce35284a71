package stages

import (
	"slices"

	"github.com/gosql-engine/gosql/physical"
)

// lookahead is how many nodes beyond the first unfinished stage a search sees.
const lookahead = 1024

// search finds the stages that should start.
//
// The first unfinished stage of the agenda starts as soon as it is the first. Any other whose inputs
// are written starts early, unless waiting could spare work or too much is under way already.
type search struct {
	*Planner
	running int     // the stages that have been handed out and have not finished
	held    float64 // the bytes that wait for a reader, with estimates for the broadcasts that are running
	// joins are those whose probe input the search is in, and whose build side has not finished.
	joins []*physical.Node
}

// startStages hands out the stages that should start. The agenda's first entry that is not done is pending.
func (p *Planner) startStages(a *agenda) (ready []*physical.Stage) {
	s := &search{Planner: p, running: len(a.running), held: float64(a.waiting)}
	for _, c := range a.running {
		s.held += estimatedTable(c.stage.Exchange)
	}
	lastPending := -1
	for i := a.done; i < min(a.done+lookahead, len(a.entries)) && (i == a.done || s.hasWorker()); i++ {
		e := a.entries[i]
		if last := len(s.joins) - 1; last >= 0 && s.joins[last] == e.Node {
			s.joins = s.joins[:last]
		}
		x, ok := e.Op.(*physical.Exchange)
		if ok && !e.follower && lastPending < e.first && (i == a.done || s.hasRoom(x) && !s.holdBack(e.Node, x)) {
			s.running++
			s.held += estimatedTable(x)
			ready = append(ready, s.start(a, e))
		}
		if p.isPending(e.Node) {
			lastPending = i
		}
		if is[*physical.Join](e.parent) && e.parent.Inputs[build] == e.Node && lastPending >= e.first {
			s.joins = append(s.joins, e.parent)
		}
	}
	return ready
}

// start cuts the stage that ends in an entry's exchange, and brings the agenda up to date.
func (s *search) start(a *agenda, e entry) *physical.Stage {
	stage := s.cutAt(e.Node)
	for _, r := range stage.Reads() {
		c := s.cuts[r.Stage]
		if c.readers = slices.DeleteFunc(c.readers, func(other *physical.Read) bool { return other == r }); len(c.readers) == 0 {
			a.waiting -= c.written.Bytes()
		}
	}
	c := s.cuts[stage.ID]
	a.addReader(c, e.Op.(*physical.Read))
	c.joined = is[*physical.Join](e.parent) || is[*physical.Exchange](e.parent)
	if stage.Exchange.Shared != nil {
		s.agenda = nil // It has other readers.
	}
	return stage
}

// is reports whether n, which may be nil, has such an operator.
func is[O physical.Op](n *physical.Node) bool {
	if n == nil {
		return false
	}
	_, ok := n.Op.(O)
	return ok
}

// estimatedTable returns the size that a broadcast is expected to have. Any other exchange can spill, and gives 0.
func estimatedTable(x *physical.Exchange) float64 {
	if x.Join == nil {
		return 0
	}
	return x.Join.Sides[build].Bytes
}

// holdBack reports whether the stage that ends in an exchange should wait for a build side, which could make it
// needless by being empty, spare its shuffle by being small, or filter its scans. A broadcast starts
// even if it may be pruned: it is small, and often one task, beside which workers would stand idle.
func (s *search) holdBack(n *physical.Node, x *physical.Exchange) (hold bool) {
	var filters []*physical.KeyFilter
	for _, join := range s.joins {
		j := join.Op.(*physical.Join)
		replaceable := join.Inputs[probe] == n && !x.Asked
		prunable := j.Sides[probe].NeedsMatch() && x.To.Scheme != physical.Broadcast
		if s.adaptive && (replaceable || prunable) {
			return true
		}
		filters = append(filters, j.Filters...)
	}
	n.Walk(func(n *physical.Node) {
		if scan, ok := n.Op.(*physical.Scan); ok {
			for _, f := range scan.Filters {
				hold = hold || slices.Contains(filters, f.Source)
			}
		}
	})
	return hold
}

func (s *search) hasWorker() bool { return s.running < 2*s.Workers-1 }

// hasRoom reports whether one more stage may start early. What such a stage writes waits
// longer for its reader, so under a tight limit, as with one worker, stages run one at a time.
func (s *search) hasRoom(x *physical.Exchange) bool {
	const memoryShare = 16 // a table is charged about four times its rows, so this keeps to a quarter of the pool
	return s.hasWorker() && s.held+estimatedTable(x) < float64(s.Memory/memoryShare)
}
