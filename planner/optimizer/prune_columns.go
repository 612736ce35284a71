package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// pruneColumns drops every column that nothing reads, and the nodes that only
// compute such columns.
//
//	Project [a] (Filter c > 1 (Scan [a, b, c]))  =>  Project [a] (Filter c > 1 (Scan [a, c]))
func pruneColumns(_ *optimizer, p logical.Plan) logical.Plan {
	return pruner{used: expr.Set{}}.exactly(p, p.Output())
}

// pruner walks down a plan. As each ID is defined once, one set serves the whole
// walk: on reaching a node it has those of the node's columns that are read above.
type pruner struct {
	used expr.Set
	// isNarrow, if set, picks the nodes whose inputs are to output no column that goes unread.
	isNarrow func(logical.Plan) bool
}

func (r pruner) read(list ...expr.Expr) {
	for _, e := range list {
		expr.Walk(e, func(e expr.Expr) bool {
			if c, ok := e.(*expr.Column); ok {
				r.used.Add(c.ID)
			}
			return true
		})
	}
}

func (r pruner) isUsed(c *expr.Column) bool { return r.used.Has(c.ID) }

// exactly prunes p to the given columns, in their order.
func (r pruner) exactly(p logical.Plan, columns []*expr.Column) logical.Plan {
	for _, c := range columns {
		r.used.Add(c.ID)
	}
	return project(r.prune(p), columns)
}

// items returns the items that are read, each once.
func (r pruner) items(list []expr.Named) []expr.Named {
	seen := expr.Set{}
	used, _ := partition(list, func(item expr.Named) bool {
		first := r.isUsed(item.Column) && !seen.Has(item.Column.ID)
		seen.Add(item.Column.ID)
		return first
	})
	return used
}

// places returns the positions of the columns that are read.
func (r pruner) places(columns []*expr.Column) []int {
	var places []int
	for i, c := range columns {
		if r.isUsed(c) {
			places = append(places, i)
		}
	}
	return places
}

func pick[T any](list []T, places []int) []T {
	return mapped(places, func(i int) T { return list[i] })
}

// prune returns a plan that outputs at least the columns of p that are read.
func (r pruner) prune(p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Scan:
		places := r.places(n.Columns)
		c := *n
		c.Columns, c.Indexes = pick(n.Columns, places), pick(n.Indexes, places)
		return &c
	case *logical.Values:
		return r.values(n)
	case *logical.Project:
		items := r.items(n.Items)
		if all(items, expr.Named.IsKept) {
			return r.prune(n.Input)
		}
		r.read(expr.Exprs(items)...)
		return &logical.Project{Input: r.prune(n.Input), Items: items}
	case *logical.Extend:
		if items := n.Needed(r.used); len(items) > 0 {
			return &logical.Extend{Input: r.prune(n.Input), Items: items}
		}
		return r.prune(n.Input)
	case *logical.Aggregate:
		aggregates := r.items(n.Aggregates)
		if len(n.Keys)+len(aggregates) == 0 {
			return logical.OneRow()
		}
		r.read(expr.Exprs(slices.Concat(n.Keys, aggregates))...)
		return &logical.Aggregate{Input: r.prune(n.Input), Keys: n.Keys, Aggregates: aggregates}
	case *logical.Window:
		c := *n
		if c.Functions = r.items(n.Functions); len(c.Functions) == 0 {
			return r.prune(n.Input)
		}
		p = &c
	case *logical.Expand:
		places := r.places(n.Columns)
		rows := mapped(n.Rows, func(row []expr.Expr) []expr.Expr { return pick(row, places) })
		r.read(slices.Concat(rows...)...)
		return &logical.Expand{Input: r.prune(n.Input), Columns: pick(n.Columns, places), Rows: rows}
	case *logical.Union:
		places := r.places(n.Columns)
		return &logical.Union{Columns: pick(n.Columns, places), Inputs: mapped(n.Inputs, func(input logical.Plan) logical.Plan {
			return r.exactly(input, pick(input.Output(), places))
		})}
	case *logical.Recursive:
		return logical.MapChildren(n, func(input logical.Plan) logical.Plan { return r.exactly(input, input.Output()) })
	case *logical.Join:
		if n.Lateral { // Only the plan of a streaming query still has such a join.
			r.read(expr.List(logical.OuterColumns(n.Right))...)
		} else if r.addsNothing(n) {
			return r.prune(n.Left)
		}
	}
	r.read(logical.Exprs(p)...)
	if r.isNarrow != nil && r.isNarrow(p) {
		return logical.MapChildren(p, r.narrowly)
	}
	return logical.MapChildren(p, r.prune)
}

// narrowly returns a plan that outputs just the columns of p that are read so far, each once.
func (r pruner) narrowly(p logical.Plan) logical.Plan {
	return r.exactly(p, expr.Columns(r.items(expr.Keep(p.Output()...))))
}

func (r pruner) values(v *logical.Values) logical.Plan {
	places := r.places(v.Columns)
	if len(places) == len(v.Columns) {
		return v
	}
	return &logical.Values{Columns: pick(v.Columns, places), Batches: mapped(v.Batches, func(b *vector.Batch) *vector.Batch {
		return &vector.Batch{Cols: pick(b.Cols, places), Len: b.Len}
	})}
}

// addsNothing reports whether j only adds columns to its left input, and none of them is read.
func (r pruner) addsNothing(j *logical.Join) bool {
	if j.Mark != nil {
		return !r.isUsed(j.Mark)
	}
	return !slices.ContainsFunc(j.Right.Output(), r.isUsed) && keepsEachLeftRowOnce(j)
}
