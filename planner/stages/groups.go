package stages

import "github.com/gosql-engine/gosql/physical"

// shuffles returns the Reads of partitions in a stage, in groups that
// must be merged alike because a shuffled join pairs their partitions.
func shuffles(n *physical.Node) [][]*physical.Read {
	switch op := n.Op.(type) {
	case *physical.Read:
		return [][]*physical.Read{{op}}
	case *physical.Join:
		if op.Broadcast {
			return shuffles(n.Inputs[probe])
		}
		var together []*physical.Read
		for _, input := range n.Inputs {
			for _, group := range shuffles(input) {
				together = append(together, group...)
			}
		}
		return [][]*physical.Read{together}
	case *physical.Merge:
		return nil // It sets the count itself.
	}
	var groups [][]*physical.Read
	for _, input := range n.Inputs {
		groups = append(groups, shuffles(input)...)
	}
	return groups
}

// splittableJoins returns the shuffled joins of a stage that read two exchanges
// of the planner's own, and above which no operator counts on where a row is.
func splittableJoins(n *physical.Node) []*physical.Node {
	switch op := n.Op.(type) {
	case *physical.Join:
		if op.Broadcast {
			return splittableJoins(n.Inputs[probe])
		}
		for _, input := range n.Inputs {
			if r, ok := input.Op.(*physical.Read); !ok || r.Exchange.Asked || r.Exchange.To.Scheme != physical.Hash {
				return nil
			}
		}
		return []*physical.Node{n}
	case *physical.Aggregate:
		if op.Phase != physical.Partial {
			return nil
		}
	case *physical.Filter, *physical.Project, *physical.Expand, *physical.Generate,
		*physical.Sort, *physical.Contenders, *physical.Limit, *physical.Union, *physical.Write:
	default:
		return nil
	}
	var joins []*physical.Node
	for _, input := range n.Inputs {
		joins = append(joins, splittableJoins(input)...)
	}
	return joins
}
