package stages

import "github.com/gosql-engine/gosql/physical"

// agenda is the nodes of a placed plan in an order in which its stages could run one at a time: each node after its
// inputs, and a join's build input before its probe input. With it, handing out a stage does not walk the whole plan.
type agenda struct {
	entries []entry
	done    int    // the entries before this wait for no stage
	running []*cut // the stages that have been handed out, have a reader and have not finished
	waiting int64  // the bytes that finished stages hold for a reader
}

type entry struct {
	*physical.Node
	parent *physical.Node // nil for the root
	first  int            // the first of the entries that lie below it, or its own place
	// follower marks an exchange that shares the stage of an earlier one. Its input has no entries.
	follower bool
}

// current returns the agenda, which it draws up anew if the plan has changed.
func (p *Planner) current() *agenda {
	if p.agenda != nil {
		return p.agenda
	}
	a := &agenda{}
	for _, c := range p.cuts {
		c.readers = nil
	}
	p.root.Walk(func(n *physical.Node) {
		if r, ok := n.Op.(*physical.Read); ok {
			a.addReader(p.cuts[r.Stage], r)
		}
	})
	entered := map[*physical.Shared]bool{}
	var visit func(n, parent *physical.Node)
	visit = func(n, parent *physical.Node) {
		e := entry{Node: n, parent: parent, first: len(a.entries)}
		if x, ok := n.Op.(*physical.Exchange); ok && x.Shared != nil {
			e.follower, entered[x.Shared] = entered[x.Shared], true
		}
		for _, input := range buildFirst(n) {
			if !e.follower {
				visit(input, n)
			}
		}
		a.entries = append(a.entries, e)
	}
	visit(p.root, nil)
	p.agenda = a
	return a
}

func (a *agenda) addReader(c *cut, r *physical.Read) {
	switch c.readers = append(c.readers, r); {
	case len(c.readers) > 1:
	case c.finished:
		a.waiting += c.written.Bytes()
	default:
		a.running = append(a.running, c)
	}
}

// isPending reports whether n stands for a stage that has not finished.
func (p *Planner) isPending(n *physical.Node) bool {
	switch op := n.Op.(type) {
	case *physical.Exchange:
		return true
	case *physical.Read:
		return !p.cuts[op.Stage].finished
	}
	return false
}
