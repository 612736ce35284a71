package stages

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/physical"
)

// placeAll adds the exchanges that the operators of a plan need, and
// chooses each join's strategy. It rewrites the tree and returns its root.
func (p *Planner) placeAll(root *physical.Node) *physical.Node {
	partitions, broadcast := conf.ShufflePartitions.Get(p.Settings), conf.BroadcastThreshold.Get(p.Settings)
	return placer{Planner: p, partitions: partitions, broadcast: float64(broadcast)}.place(root).Node
}

type placer struct {
	*Planner
	partitions int
	broadcast  float64
}

// placed is a node whose needs are met, and where its output lies.
type placed struct {
	*physical.Node
	physical.Partitioning
}

var single = physical.Partitioning{Scheme: physical.Single, Count: 1}

func (in placed) isSingle() bool { return in.Scheme == physical.Single }

// clusters reports whether rows that agree on the keys are in one partition.
func (in placed) clusters(keys []expr.Expr) bool {
	return in.isSingle() || in.Scheme == physical.Hash && !slices.Contains(placesIn(keys, in.Keys), -1)
}

// placesIn returns the first place of each key in list, or -1. Columns are looked up by ID, as there may be thousands.
func placesIn(list, keys []expr.Expr) []int {
	columns := map[expr.ID]int{}
	for i, e := range slices.Backward(list) {
		if c, ok := e.(*expr.Column); ok {
			columns[c.ID] = i
		}
	}
	places := make([]int, len(keys))
	for k, key := range keys {
		if c, ok := key.(*expr.Column); !ok {
			places[k] = expr.Index(list, key)
		} else if places[k], ok = columns[c.ID]; !ok {
			places[k] = -1
		}
	}
	return places
}

func (in placed) exchange(x *physical.Exchange) placed { return placed{in.Then(x), x.To} }

// cluster returns in, with an exchange unless it is clustered by the keys.
func (p placer) cluster(in placed, keys []expr.Expr) placed {
	switch {
	case in.clusters(keys):
		return in
	case len(keys) == 0:
		return in.exchange(&physical.Exchange{To: single})
	}
	return in.exchange(&physical.Exchange{To: physical.Partitioning{Scheme: physical.Hash, Keys: keys, Count: p.partitions}})
}

func (p placer) place(n *physical.Node) placed {
	if r, ok := n.Op.(*physical.Read); ok {
		return placed{n, r.Exchange.To}
	}
	inputs := make([]placed, len(n.Inputs))
	for i, input := range n.Inputs {
		inputs[i] = p.place(input)
	}
	out := p.meet(n, inputs)
	for i, input := range inputs {
		n.Inputs[i] = input.Node
	}
	return placed{n, out}
}

// meet replaces inputs by what n's operator needs, and returns where its output lies.
func (p placer) meet(n *physical.Node, in []placed) (unknown physical.Partitioning) {
	switch op := n.Op.(type) {
	case *physical.Values:
		return oneOrMany(op.Partitions)
	case *physical.Range:
		return oneOrMany(op.Partitions)
	case *physical.Merge:
		return oneOrMany(op.Partitions)
	case *physical.Exchange:
		return op.To
	case *physical.Filter, *physical.Generate, *physical.Contenders:
		return in[0].Partitioning
	case *physical.Project:
		return renamed(in[0].Partitioning, op.Items)
	case *physical.Expand:
		return renamed(in[0].Partitioning, nil)
	case *physical.Window:
		return p.window(op, &in[0])
	case *physical.Aggregate:
		return p.aggregate(op, &in[0])
	case *physical.Join:
		return p.join(n, op, in)
	case *physical.Sort:
		inRanges := is[*physical.Read](in[0].Node) && in[0].Scheme == physical.Ranges && slices.Equal(in[0].Order, op.Keys)
		switch {
		case !op.Global || in[0].isSingle() || inRanges:
		case op.Top > 0:
			in[0] = p.cluster(placed{Node: in[0].Then(&physical.Sort{Keys: op.Keys, Top: op.Top, Threshold: op.Threshold})}, nil)
		default:
			in[0] = in[0].exchange(&physical.Exchange{To: physical.Partitioning{Scheme: physical.Ranges, Order: op.Keys, Count: p.partitions}})
		}
		return in[0].Partitioning
	case *physical.Limit:
		if op.Global && !in[0].isSingle() {
			x := &physical.Exchange{To: single}
			if op.Count >= 0 && op.Count <= math.MaxInt64-op.Offset {
				x.Enough = op.Offset + op.Count
				in[0].Node = in[0].Then(&physical.Limit{Count: x.Enough})
			}
			in[0] = in[0].exchange(x)
		}
		return in[0].Partitioning
	}
	return unknown
}

func oneOrMany(partitions int) (unknown physical.Partitioning) {
	if partitions == 1 {
		return single
	}
	return unknown
}

// renamed returns a partitioning in terms of the columns that items define.
func renamed(in physical.Partitioning, items []expr.Named) (unknown physical.Partitioning) {
	if in.Scheme == physical.Single {
		return in
	}
	if in.Scheme != physical.Hash {
		return unknown
	}
	in.Keys = slices.Clone(in.Keys)
	for k, i := range placesIn(expr.Exprs(items), in.Keys) {
		if i < 0 {
			return unknown
		}
		in.Keys[k] = items[i].Column
	}
	return in
}

// aggregate splits an aggregation around an exchange, unless its input has each group in one place.
func (p placer) aggregate(op *physical.Aggregate, in *placed) physical.Partitioning {
	keys, columns := expr.Exprs(op.Keys), expr.Columns(op.Keys)
	// The values seen by a DISTINCT aggregate are no state that could be merged.
	distinct := slices.ContainsFunc(op.Aggregates, func(a expr.Named) bool { return a.Expr.(*expr.Aggregate).Distinct })
	if op.Phase == physical.Whole && (in.clusters(keys) || distinct) {
		*in = p.cluster(*in, keys)
		return renamed(in.Partitioning, op.Keys)
	}
	if op.Phase == physical.Whole {
		states := slices.Clone(columns)
		for _, a := range op.Aggregates {
			states = append(states, expr.NewColumn(a.Column.Name, a.Expr.(*expr.Aggregate).Fn.State, true))
		}
		partial := &physical.Aggregate{Phase: physical.Partial, Keys: op.Keys, Aggregates: op.Aggregates, Enough: op.Enough}
		op.Phase, *in = physical.Final, p.cluster(placed{Node: physical.NewNode(partial, states, in.Node)}, expr.List(columns))
	}
	return in.Partitioning
}
