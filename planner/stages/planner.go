// Package stages places exchanges in a physical plan, cuts it at them into stages, and plans again
// as their real sizes become known. It is not offered to users and may change.
package stages

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// Options say what a plan runs on.
type Options struct {
	Settings conf.Settings
	Workers  int
	Memory   int64 // the limit, in bytes
	// NextID returns the ID for a new stage.
	NextID func() int
}

// Planner hands out the stages of one plan. It reads no clock and no gauge: the stages,
// and their IDs, depend only on what Finish is told and on the order of the calls.
type Planner struct {
	Options
	adaptive bool
	// root is what has not been handed out. A Read stands for each stage that has.
	root     *physical.Node
	agenda   *agenda                 // of root; nil if that has changed
	cuts     map[int]*cut            // by ID
	tooLarge map[*physical.Join]bool // the joins whose broadcast did not fit in memory
}

// cut is a shuffle-map stage that has been handed out.
type cut struct {
	stage    *physical.Stage
	join     *physical.Join   // the operator in root that a broadcast is for
	readers  []*physical.Read // those in root
	joined   bool             // a join may come to read it directly
	finished bool
	written  shuffle.Written
}

// NewPlanner places the exchanges of a lowered plan, which it takes over.
func NewPlanner(root *physical.Node, o Options) *Planner {
	p := &Planner{
		Options: o, adaptive: conf.Adaptive.Get(o.Settings),
		cuts: map[int]*cut{}, tooLarge: map[*physical.Join]bool{},
	}
	p.root = p.placeAll(root)
	return p
}

// Plan returns what has not been handed out, with its exchanges. It is good until the next call.
func (p *Planner) Plan() *physical.Node { return p.root }

// Ready hands out the stages that should start now, beside those that are running. If none is running there
// is at least one. The result stage comes last and alone, once all that it reads has finished.
func (p *Planner) Ready() []*physical.Stage {
	a := p.current()
	for a.done < len(a.entries) && !p.isPending(a.entries[a.done].Node) {
		a.done++
	}
	if a.done == len(a.entries) {
		return []*physical.Stage{p.newStage(p.root, nil)}
	}
	return p.startStages(a)
}

// Finish takes what a stage wrote, and plans the rest again: a join input that turned out
// small is broadcast, one that did not fit is shuffled, and an empty one prunes the plan.
func (p *Planner) Finish(stage *physical.Stage, written shuffle.Written) {
	a, c := p.current(), p.cuts[stage.ID]
	c.finished, c.written = true, written
	a.running = slices.DeleteFunc(a.running, func(other *cut) bool { return other == c })
	a.waiting += written.Bytes()
	for _, r := range c.readers {
		r.Partitions = len(written.Sizes)
		if written.TooLarge {
			r.Exchange = &physical.Exchange{To: physical.Partitioning{Scheme: physical.AsIs, Count: 1}}
			p.tooLarge[c.join] = true
		}
	}
	if written.TooLarge || p.adaptive && c.mayChangePlan() || p.isLopsided(c) {
		p.root, p.agenda = p.placeAll(p.reopen(p.root)), nil
	}
}

// Needs reports whether a stage that is running still has a reader. An empty input may have pruned that.
func (p *Planner) Needs(stage *physical.Stage) bool {
	return slices.Contains(p.current().running, p.cuts[stage.ID])
}

// All hands out every stage as it is planned now, each after those that it reads. They are for EXPLAIN, not for running.
func (p *Planner) All() (all []*physical.Stage) {
	var visit func(*physical.Node)
	visit = func(n *physical.Node) {
		for _, input := range buildFirst(n) {
			visit(input)
		}
		if _, ok := n.Op.(*physical.Exchange); ok {
			all = append(all, p.cutAt(n))
		}
	}
	visit(p.root)
	return append(all, p.newStage(p.root, nil))
}

// buildFirst returns the inputs of n in the order that their stages should run.
func buildFirst(n *physical.Node) []*physical.Node {
	if _, ok := n.Op.(*physical.Join); ok {
		return []*physical.Node{n.Inputs[build], n.Inputs[probe]}
	}
	return n.Inputs
}

func (p *Planner) newStage(body *physical.Node, x *physical.Exchange) *physical.Stage {
	if p.adaptive && p.isWritten(body) {
		p.chooseSpans(body)
	}
	return &physical.Stage{ID: p.NextID(), Body: body, Exchange: x}
}

// cutAt makes a stage of an exchange's node, and leaves a Read in its place and in that of each exchange that shares it.
func (p *Planner) cutAt(n *physical.Node) *physical.Stage {
	x := n.Op.(*physical.Exchange)
	c := &cut{join: x.Join}
	if x.Join != nil {
		join := *x.Join // The stage gets a copy, since the join is still being planned.
		x.Join = &join
	}
	c.stage = p.newStage(n.Inputs[0], x)
	p.cuts[c.stage.ID] = c
	becomeRead := func(n *physical.Node) { n.Op, n.Inputs = &physical.Read{Stage: c.stage.ID, Exchange: x}, nil }
	becomeRead(n)
	if x.Shared != nil {
		p.root.Walk(func(n *physical.Node) {
			if other, ok := n.Op.(*physical.Exchange); ok && other.Shared == x.Shared {
				becomeRead(n)
			}
		})
	}
	return c.stage
}

// written returns what n reads, if it is a Read of a stage that has finished.
func (p *Planner) written(n *physical.Node) (_ shuffle.Written, ok bool) {
	r, ok := n.Op.(*physical.Read)
	if !ok {
		return shuffle.Written{}, false
	}
	return p.cuts[r.Stage].written, p.cuts[r.Stage].finished
}

// isWritten reports whether every stage below n has finished.
func (p *Planner) isWritten(n *physical.Node) bool {
	switch op := n.Op.(type) {
	case *physical.Exchange:
		return false
	case *physical.Read:
		return p.cuts[op.Stage].finished
	}
	return !slices.ContainsFunc(n.Inputs, func(input *physical.Node) bool { return !p.isWritten(input) })
}
