package lower

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// joinShapes says what each join type outputs, with its left input as the probe.
var joinShapes = [...]struct {
	pairs       bool
	left, right physical.Keep
}{
	logical.Inner:      {pairs: true},
	logical.LeftOuter:  {pairs: true, left: physical.KeepUnmatched},
	logical.RightOuter: {pairs: true, right: physical.KeepUnmatched},
	logical.FullOuter:  {pairs: true, left: physical.KeepUnmatched, right: physical.KeepUnmatched},
	logical.Single:     {pairs: true, left: physical.KeepUnmatched},
	logical.Semi:       {left: physical.KeepMatched},
	logical.Anti:       {left: physical.KeepUnmatched},
	logical.Mark:       {left: physical.KeepAll},
	logical.MarkIn:     {left: physical.KeepAll},
}

func (l *lowering) join(p *logical.Join, need expr.Set) *physical.Node {
	if p.Lateral {
		l.err = types.Errorf("INTERNAL_ERROR", "a lateral join was not decorrelated")
	}
	left, right := l.reading(p.Left, need, p.Condition, p.Test), l.reading(p.Right, need, p.Condition, p.Test)
	shape := joinShapes[p.Type]
	j := &physical.Join{Name: p.Type.String(), Pairs: shape.pairs, Mark: p.Mark, Test: p.Test}
	j.Sides[physical.Probe] = physical.JoinInput{Keep: shape.left, AtMostOne: p.Type == logical.Single, Bytes: l.bytes(p.Left, left)}
	j.Sides[physical.Build] = physical.JoinInput{Keep: shape.right, Bytes: l.bytes(p.Right, right)}
	j.Sides[physical.Probe].Rows, j.Sides[physical.Build].Rows = l.estimates.Rows(p.Left), l.estimates.Rows(p.Right)

	read := expr.Free(p.Condition, p.Test)
	inputs := sides{read.Among(left.Columns), read.Among(right.Columns)}
	j.Residual = takeKeys(j, p.Condition, inputs)
	if c, ok := j.Test.(*expr.Compare); ok && p.Condition == nil && c.Op == expr.Eq {
		j.Test = takeKeys(j, j.Test, inputs)
		j.NullAware = j.Test == nil
	}
	if len(j.NullSafe) == 1 {
		const bitmapSpacing = 256 // up to which a table of integer keys is a bitmap
		for side, input := range p.Children() {
			j.Sides[side].Sparse = l.estimates.Spacing(j.Sides[side].Keys[0], input) > bitmapSpacing
		}
	}
	j.Search = planSearch(j, inputs)
	j.Hinted = p.Broadcast != logical.Neither

	// The output follows from the columns that are left. Asking p would walk the whole chain below it.
	pruned := *p
	pruned.Left, pruned.Right = &logical.Values{Columns: left.Columns}, &logical.Values{Columns: right.Columns}
	columns := slices.DeleteFunc(pruned.Output(), func(c *expr.Column) bool { return !need.Has(c.ID) })
	n := physical.NewNode(j, columns, left, right)
	if j.CanSwap() && l.buildsLeft(p, j) {
		n.SwapInputs()
	}
	addKeyFilters(n)
	return n
}

// bytes estimates the memory that a plan's rows take in a join's table.
func (l *lowering) bytes(p logical.Plan, n *physical.Node) float64 {
	const indexBytes = 12 // for each row, in the hash table
	share := float64(len(n.Columns)) / float64(max(l.estimates.Columns(p), 1))
	return l.estimates.Bytes(p)*min(share, 1) + l.estimates.Rows(p)*indexBytes
}

// buildsLeft reports whether the left input is the one to hold in memory.
func (l *lowering) buildsLeft(p *logical.Join, j *physical.Join) bool {
	if p.Broadcast != logical.Neither {
		return p.Broadcast == logical.Left
	}
	left, right := j.Sides[physical.Probe], j.Sides[physical.Build]
	// Streaming the left keeps its order, so a right input that costs next to nothing is always the table.
	if right.Rows <= min(float64(conf.BatchSize.Get(l.settings)), 100) {
		return false
	}
	// A table whose rows are kept needs flags for each worker, and a last pass.
	cost := func(in physical.JoinInput) float64 {
		if in.Keep != physical.KeepNone {
			return 2 * in.Bytes
		}
		return in.Bytes
	}
	return cost(left) < cost(right) && left.Rows < 2*right.Rows
}

// takeKeys moves the equalities between the sides into j's keys, and returns the rest of the condition.
func takeKeys(j *physical.Join, condition expr.Expr, inputs sides) expr.Expr {
	var rest []expr.Expr
	for _, term := range expr.Conjuncts(condition) {
		var key physical.Comparison
		c, ok := term.(*expr.Compare)
		if ok {
			key, ok = inputs.across(c.Op, c.Left, c.Right)
		}
		if !ok || c.Op != expr.Eq && c.Op != expr.Same || expr.IsVolatile(c) {
			rest = append(rest, term)
			continue
		}
		for side, e := range key.Sides {
			j.Sides[side].Keys = append(j.Sides[side].Keys, e)
		}
		j.NullSafe = append(j.NullSafe, c.Op == expr.Same)
	}
	return expr.AllOf(rest...)
}
