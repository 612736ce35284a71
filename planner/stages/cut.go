package stages

import "github.com/gosql-engine/gosql/physical"

// Next returns the stage to run next: one whose inputs have all been written.
// A join's build input comes first, so that the scans of its probe input can
// use its keys, and so that the probe need not be shuffled if it proves small.
func Next(root *physical.Node, id int) *physical.Stage {
	stage := &physical.Stage{ID: id, Root: root, Result: true}
	for {
		var waiting *physical.Node
		stage.Body().Walk(func(n *physical.Node) {
			if _, ok := n.Op.(*physical.Exchange); ok && waiting == nil && !hasRun(n) {
				waiting = n
			}
		})
		if waiting == nil {
			return stage
		}
		stage.Root, stage.Result = waiting, false
	}
}

// Cut returns every stage of a plan, in the order that they would run if none were planned again.
func Cut(root *physical.Node) []*physical.Stage {
	var all []*physical.Stage
	written := map[*physical.Exchange]bool{}
	var add func(*physical.Stage)
	add = func(s *physical.Stage) {
		s.Body().Walk(func(n *physical.Node) {
			if x, ok := n.Op.(*physical.Exchange); ok && !written[x.Readers()[0]] {
				written[x.Readers()[0]] = true
				add(&physical.Stage{Root: n})
			}
		})
		s.ID, all = len(all), append(all, s)
	}
	add(&physical.Stage{Root: root, Result: true})
	return all
}

// Shuffles returns the exchanges whose partitions a stage reads, in groups that
// must be merged alike because a shuffled join pairs their partitions.
func Shuffles(n *physical.Node) [][]*physical.Exchange {
	switch op := n.Op.(type) {
	case *physical.Exchange:
		return [][]*physical.Exchange{{op}}
	case *physical.Join:
		if op.Broadcast {
			return Shuffles(n.Inputs[probe])
		}
		var together []*physical.Exchange
		for _, input := range n.Inputs {
			for _, group := range Shuffles(input) {
				together = append(together, group...)
			}
		}
		return [][]*physical.Exchange{together}
	case *physical.Merge:
		return nil // It sets the count itself.
	}
	var groups [][]*physical.Exchange
	for _, input := range n.Inputs {
		groups = append(groups, Shuffles(input)...)
	}
	return groups
}

// SplittableJoins returns the shuffled joins of a stage that read two exchanges
// of the planner's own, and above which no operator counts on where a row is.
func SplittableJoins(n *physical.Node) []*physical.Node {
	switch op := n.Op.(type) {
	case *physical.Join:
		if op.Broadcast {
			return SplittableJoins(n.Inputs[probe])
		}
		for _, input := range n.Inputs {
			if x, ok := input.Op.(*physical.Exchange); !ok || x.Asked || x.To.Scheme != physical.Hash {
				return nil
			}
		}
		return []*physical.Node{n}
	case *physical.Aggregate:
		if op.Phase != physical.Partial {
			return nil
		}
	case *physical.Filter, *physical.Project, *physical.Expand, *physical.Generate, *physical.Sort, *physical.Limit, *physical.Union:
	default:
		return nil
	}
	var joins []*physical.Node
	for _, input := range n.Inputs {
		joins = append(joins, SplittableJoins(input)...)
	}
	return joins
}
