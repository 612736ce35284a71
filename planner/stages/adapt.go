package stages

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/physical"
)

// Replan plans again what has not run, with the real sizes of what has: a join
// input that turned out small is broadcast, and an empty one prunes the plan.
func Replan(root *physical.Node, settings conf.Settings) *physical.Node {
	return Place(reopen(root), settings)
}

func hasRun(n *physical.Node) bool {
	x, ok := n.Op.(*physical.Exchange)
	return ok && x.Done != nil
}

// reopen undoes Place above the exchanges that have run, and applies what they showed.
func reopen(n *physical.Node) *physical.Node {
	if hasRun(n) {
		return n
	}
	for i, input := range n.Inputs {
		if x, ok := input.Op.(*physical.Exchange); ok && !x.Asked && x.Done == nil {
			input = unsplit(n, x, input.Inputs[0])
		}
		n.Inputs[i] = reopen(input)
	}
	if j, ok := n.Op.(*physical.Join); ok {
		for side, input := range n.Inputs {
			if hasRun(input) {
				j.Sides[side].Bytes = float64(input.Op.(*physical.Exchange).Done.Bytes())
			}
		}
	}
	if mustBeEmpty(n) {
		return physical.NewNode(&physical.Values{Partitions: 1}, n.Columns)
	}
	return n
}

// unsplit returns what n read before Place put x, and perhaps a first half of n, below it.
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

func isEmpty(n *physical.Node) bool {
	switch op := n.Op.(type) {
	case *physical.Values:
		return len(op.Batches) == 0
	case *physical.Exchange:
		return op.Done != nil && op.Done.Rows == 0
	}
	return false
}

// mustBeEmpty reports whether n outputs nothing because of empty inputs.
func mustBeEmpty(n *physical.Node) bool {
	switch op := n.Op.(type) {
	case *physical.Aggregate:
		if len(op.Keys) == 0 {
			return false
		}
	case *physical.Join:
		for side, input := range n.Inputs {
			if isEmpty(input) && op.Sides[1-side].NeedsMatch() {
				return true
			}
		}
	case *physical.Exchange:
		return false
	}
	return len(n.Inputs) > 0 && !slices.ContainsFunc(n.Inputs, func(input *physical.Node) bool { return !isEmpty(input) })
}
