// Package lower turns an optimized logical plan into physical operators. It
// adds only the exchanges that the query asks for; package stages places the
// rest. It is not offered to users and may change.
package lower

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/estimate"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
	"github.com/gosql-engine/gosql/types"
)

// Lower returns the operators for p, which output exactly p's columns.
func Lower(ctx context.Context, p logical.Plan, settings conf.Settings, workers int) (*physical.Node, error) {
	l := &lowering{
		settings: settings, workers: workers, estimates: estimate.New(ctx),
		shared: map[logical.Plan]*physical.Shared{}, rankLimits: map[*logical.Window]rankLimit{},
	}
	for _, group := range optimizer.Repeated(ctx, p) {
		shared := &physical.Shared{}
		for _, member := range group {
			l.shared[member] = shared
		}
	}
	n := l.exactly(p, p.Output())
	return n, l.err
}

type lowering struct {
	settings   conf.Settings
	workers    int
	estimates  *estimate.Estimator
	shared     map[logical.Plan]*physical.Shared // the subplans that run once for several readers
	rankLimits map[*logical.Window]rankLimit
	err        error
}

// exactly lowers p to output the given columns of it, in that order.
func (l *lowering) exactly(p logical.Plan, columns []*expr.Column) *physical.Node {
	n := l.node(p, expr.SetOf(columns))
	if slices.EqualFunc(n.Columns, columns, func(a, b *expr.Column) bool { return a.ID == b.ID }) {
		return n
	}
	return project(n, expr.Keep(columns...))
}

func project(input *physical.Node, items []expr.Named) *physical.Node {
	return physical.NewNode(&physical.Project{Items: items}, expr.Columns(items), input)
}

// needed returns the columns that are in need, each once.
func needed(columns []*expr.Column, need expr.Set) []*expr.Column {
	most := min(len(columns), len(need))
	kept, seen := make([]*expr.Column, 0, most), make(expr.Set, most)
	for _, c := range columns {
		if need.Has(c.ID) && !seen.Has(c.ID) {
			kept = append(kept, c)
			seen.Add(c.ID)
		}
	}
	return kept
}

// plus returns need with the columns that the expressions read.
func plus(need expr.Set, exprs ...expr.Expr) expr.Set {
	all := expr.Free(exprs...)
	maps.Copy(all, need)
	return all
}

// reading lowers p for a node that passes on the columns in need and evaluates the expressions. It widens need
// for the while, since a copy at each node of a long chain would be quadratic.
func (l *lowering) reading(p logical.Plan, need expr.Set, exprs ...expr.Expr) *physical.Node {
	added := expr.Free(exprs...)
	maps.DeleteFunc(added, func(id expr.ID, _ struct{}) bool { return need.Has(id) })
	need.AddAll(added)
	n := l.node(p, need)
	for id := range added {
		delete(need, id)
	}
	return n
}

// node lowers p to output at least those of its columns that are in need.
func (l *lowering) node(p logical.Plan, need expr.Set) *physical.Node {
	if shared := l.shared[p]; shared != nil {
		delete(l.shared, p)
		x := &physical.Exchange{To: physical.Partitioning{Scheme: physical.AsIs, Count: 1}, Asked: true, Shared: shared}
		shared.Readers = append(shared.Readers, x)
		return l.exactly(p, p.Output()).Then(x)
	}
	switch p := p.(type) {
	case *logical.Scan:
		return scan(p, nil, need)
	case *logical.Values:
		return physical.NewNode(&physical.Values{Batches: p.Batches, Partitions: l.partitions(uint64(p.Rows()))}, p.Columns)
	case *logical.Range:
		op := &physical.Range{Start: p.Start, Step: p.Step, Count: p.Rows(), Partitions: p.Partitions}
		if op.Partitions == 0 {
			op.Partitions = l.partitions(op.Count)
		}
		return physical.NewNode(op, p.Output())
	case *logical.Filter:
		if s, ok := p.Input.(*logical.Scan); ok && !expr.IsVolatile(p.Condition) {
			return scan(s, p.Condition, need)
		}
		l.noteRankLimit(p)
		input := l.reading(p.Input, need, p.Condition)
		return physical.NewNode(&physical.Filter{Condition: p.Condition}, needed(input.Columns, need), input)
	case *logical.Project:
		items := slices.DeleteFunc(slices.Clone(p.Items), func(item expr.Named) bool { return !need.Has(item.Column.ID) })
		if !slices.ContainsFunc(items, func(item expr.Named) bool { return !item.IsKept() }) {
			return l.exactly(p.Input, expr.Columns(items))
		}
		return project(l.node(p.Input, expr.Free(expr.Exprs(items)...)), items)
	case *logical.Extend:
		below := maps.Clone(need)
		steps := p.Needed(below)
		input := l.node(p.Input, below)
		columns := needed(slices.Concat(input.Columns, expr.Columns(steps)), need)
		return physical.NewNode(&physical.Project{Steps: steps, Items: expr.Keep(columns...)}, columns, input)
	case *logical.Aggregate:
		return l.aggregate(p)
	case *logical.Expand:
		return physical.NewNode(&physical.Expand{Rows: p.Rows}, p.Columns, l.input(p))
	case *logical.Generate:
		input := l.reading(p.Input, need, p.Generator)
		return physical.NewNode(&physical.Generate{Generator: p.Generator}, append(needed(input.Columns, need), p.Columns...), input)
	case *logical.MapPartitions:
		return physical.NewNode(&physical.MapPartitions{Name: p.Name, Fn: p.Fn, Args: p.Args}, p.Columns, l.input(p))
	case *logical.Join:
		return l.join(p, need)
	case *logical.Window:
		return l.window(p, need)
	case *logical.Sort:
		return l.sort(p, need)
	case *logical.Limit:
		input := l.node(p.Input, need)
		offerLimit(input, p)
		return input.Then(&physical.Limit{Offset: p.Offset, Count: p.Count, Global: true})
	case *logical.Write:
		return l.write(p)
	case *logical.Repartition:
		return l.repartition(p, need)
	case *logical.Union:
		return l.byPosition(&physical.Union{}, p)
	case *logical.Recursive:
		return l.byPosition(&physical.Recursion{}, p)
	case *logical.WorkTable:
		return physical.NewNode(&physical.Recursion{LastRound: true}, p.Columns)
	}
	l.err = types.Errorf("INTERNAL_ERROR", "no operator runs %s", p)
	return physical.NewNode(&physical.Values{}, p.Output())
}

// trimmed is node for the input of an operator that keeps every column that it is given. Along a chain
// of windows or sorts, the columns that are no longer needed would otherwise pile up.
func (l *lowering) trimmed(p logical.Plan, need expr.Set) *physical.Node {
	const worthDropping = 4
	n := l.node(p, need)
	if kept := needed(n.Columns, need); len(n.Columns)-len(kept) >= worthDropping {
		return project(n, expr.Keep(kept...))
	}
	return n
}

// input lowers the input of a node that passes none of its columns on.
func (l *lowering) input(p logical.Plan) *physical.Node {
	return l.node(p.Children()[0], expr.Free(logical.Exprs(p)...))
}

func (l *lowering) byPosition(op physical.Op, p logical.Plan) *physical.Node {
	n := physical.NewNode(op, p.Output())
	for _, input := range p.Children() {
		n.Inputs = append(n.Inputs, l.exactly(input, input.Output()))
	}
	return n
}

// partitions returns how many tasks share rows that cost nothing to read: a few
// for each worker, so that none idles at the end, but a batch at least for each.
func (l *lowering) partitions(rows uint64) int {
	batches := math.Ceil(float64(rows) / float64(conf.BatchSize.Get(l.settings)))
	return int(max(1, min(batches, float64(4*l.workers))))
}

func scan(s *logical.Scan, condition expr.Expr, need expr.Set) *physical.Node {
	op, read := &physical.Scan{Table: s.Table, Snapshot: s.Snapshot, Condition: condition}, expr.Free(condition)
	for i, c := range s.Columns {
		if need.Has(c.ID) || read.Has(c.ID) {
			op.Columns, op.Indexes = append(op.Columns, c), append(op.Indexes, s.Indexes[i])
		}
	}
	return physical.NewNode(op, needed(op.Columns, need))
}

// offerLimit tells a scan or a DISTINCT that only some of its rows are wanted, if each of them reaches the limit.
func offerLimit(input *physical.Node, limit *logical.Limit) {
	if limit.Count <= 0 || limit.Count > math.MaxInt64-limit.Offset {
		return
	}
	switch op := input.Op.(type) {
	case *physical.Project:
		offerLimit(input.Inputs[0], limit)
	case *physical.Scan:
		if op.Condition == nil {
			op.Limit = limit.Offset + limit.Count
		}
	case *physical.Aggregate:
		if len(op.Keys) > 0 && len(op.Aggregates) == 0 {
			op.Enough = limit.Offset + limit.Count
		}
	}
}

// keyColumns computes the keys that are not columns yet, so that each is evaluated once.
func keyColumns(input *physical.Node, keys []expr.SortKey) (*physical.Node, []expr.SortKey) {
	items, keys := expr.Keep(input.Columns...), slices.Clone(keys)
	for i, key := range keys {
		if _, ok := key.Expr.(*expr.Column); !ok {
			item := expr.As(key.Expr, "key")
			items, keys[i].Expr = append(items, item), item.Column
		}
	}
	if len(items) > len(input.Columns) {
		input = project(input, items)
	}
	return input, keys
}

func (l *lowering) aggregate(p *logical.Aggregate) *physical.Node {
	input, keys := l.input(p), slices.Clone(p.Keys)
	// A key may be evaluated again after a shuffle or a spill, so a volatile one becomes a column first.
	for i, key := range keys {
		if expr.IsVolatile(key.Expr) {
			item := expr.As(key.Expr, key.Column.Name)
			input, keys[i].Expr = project(input, append(expr.Keep(input.Columns...), item)), item.Column
		}
	}
	return physical.NewNode(&physical.Aggregate{Keys: keys, Aggregates: p.Aggregates}, p.Output(), input)
}

func (l *lowering) repartition(p *logical.Repartition, need expr.Set) *physical.Node {
	input := l.reading(p.Input, need, logical.Exprs(p)...)
	if p.Narrow {
		return input.Then(&physical.Merge{Partitions: max(p.Partitions, 1)})
	}
	const most = 1 << 16 // as for spark.sql.shuffle.partitions
	if p.Partitions > most {
		l.err = types.Errorf("INVALID_PARAMETER_VALUE", "cannot make %d partitions: the limit is %d", p.Partitions, most)
	}
	to := physical.Partitioning{Count: p.Partitions}
	if to.Count == 0 {
		to.Count = conf.ShufflePartitions.Get(l.settings)
	}
	switch {
	case to.Count == 1:
		to.Scheme = physical.Single
	case len(p.Hash) > 0:
		to.Scheme, to.Keys = physical.Hash, p.Hash
	case len(p.Order) > 0:
		to.Scheme = physical.Ranges
		input, to.Order = keyColumns(input, p.Order)
	}
	return input.Then(&physical.Exchange{To: to, Asked: true, Fixed: p.Partitions > 0})
}
