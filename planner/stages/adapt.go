package stages

import (
	"slices"

	"github.com/gosql-engine/gosql/physical"
)

// reopen undoes the placing of the exchanges that have not been cut, and applies what finished stages showed.
func (p *Planner) reopen(n *physical.Node) *physical.Node {
	for i, input := range n.Inputs {
		if x, ok := input.Op.(*physical.Exchange); ok && !x.Asked {
			input = unsplit(n, x, input.Inputs[0])
		}
		n.Inputs[i] = p.reopen(input)
	}
	if j, ok := n.Op.(*physical.Join); ok {
		for side, input := range n.Inputs {
			if written, ok := p.written(input); ok {
				j.Sides[side].Bytes = float64(written.Bytes())
			}
		}
	}
	if p.mustBeEmpty(n) {
		return physical.NewNode(&physical.Values{Partitions: 1}, n.Columns)
	}
	return n
}

// unsplit returns what n read before x, and perhaps a first half of n, was placed below it.
func unsplit(n *physical.Node, x *physical.Exchange, below *physical.Node) *physical.Node {
	halved := x.Enough > 0
	switch op := n.Op.(type) {
	case *physical.Aggregate:
		halved, op.Phase = op.Phase == physical.Final, physical.Whole
	case *physical.Sort:
		halved = op.Top > 0
	}
	if halved {
		return below.Inputs[0]
	}
	return below
}

func (p *Planner) isEmpty(n *physical.Node) bool {
	if values, ok := n.Op.(*physical.Values); ok {
		return len(values.Batches) == 0
	}
	written, ok := p.written(n)
	return ok && written.Rows == 0
}

// mustBeEmpty reports whether n outputs nothing because of empty inputs.
func (p *Planner) mustBeEmpty(n *physical.Node) bool {
	switch op := n.Op.(type) {
	case *physical.Aggregate:
		if len(op.Keys) == 0 {
			return false
		}
	case *physical.Join:
		for side, input := range n.Inputs {
			if p.isEmpty(input) && op.Sides[1-side].NeedsMatch() {
				return true
			}
		}
	case *physical.Exchange:
		return false
	}
	return len(n.Inputs) > 0 && !slices.ContainsFunc(n.Inputs, func(input *physical.Node) bool { return !p.isEmpty(input) })
}

// mayChangePlan reports whether planning again could make use of what a stage wrote. That takes a walk of the whole
// plan, which after each of thousands of stages would be quadratic.
func (c *cut) mayChangePlan() bool {
	switch {
	case c.stage.Exchange.Shared != nil:
		return true
	case c.join != nil: // An empty table prunes nothing if the probe rows are kept without a match.
		return c.written.Rows == 0 && c.join.Sides[probe].NeedsMatch()
	}
	return c.written.Rows == 0 || c.joined
}
