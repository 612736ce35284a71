package lower

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// addThreshold lets the scans below a top-N drop the rows that it has ruled out.
func addThreshold(op *physical.Sort, input *physical.Node) {
	if op.Top <= 0 || !op.Global || len(op.Keys) == 0 || !vector.LayoutOf(op.Keys[0].Expr.Type()).IsInteger() {
		return
	}
	if f := (&physical.KeyFilter{TopN: true}); pushFilter(input, op.Keys[0].Expr, f, maxJoinsPassed) {
		op.Threshold = f
	}
}

// maxKeyFilters bounds the filters of one join and those of one scan. Thousands of them would cost more than they spare.
const maxKeyFilters = 32

// maxJoinsPassed bounds the way of a filter, since each join of a long chain would walk all those below it.
const maxJoinsPassed = 32

// addKeyFilters sends a join's integer build keys to the scans that its probe keys come from.
func addKeyFilters(n *physical.Node) {
	j := n.Op.(*physical.Join)
	if !j.Sides[physical.Probe].NeedsMatch() {
		return
	}
	keys := j.Sides[physical.Probe].Keys
	for k, key := range keys[:min(len(keys), maxKeyFilters)] {
		f := &physical.KeyFilter{Key: k}
		if vector.LayoutOf(key.Type()).IsInteger() && pushFilter(n.Inputs[physical.Probe], key, f, maxJoinsPassed) {
			j.Filters = append(j.Filters, f)
		}
	}
	if j.Search != nil && len(j.Search.Paths) == 1 {
		addRangeFilters(n, j)
	}
}

// addRangeFilters sends the limits that a join's bounds put on integer columns to the scans that those come from.
func addRangeFilters(n *physical.Node, j *physical.Join) {
	var columns []expr.Expr
	var filters []*physical.KeyFilter
	for _, c := range j.Search.Paths[0].Bounds {
		column := c.Sides[physical.Probe]
		if !vector.LayoutOf(column.Type()).IsInteger() || len(columns) == maxKeyFilters {
			continue
		}
		at := expr.Index(columns, column)
		if at < 0 {
			at, columns, filters = len(columns), append(columns, column), append(filters, &physical.KeyFilter{})
		}
		filters[at].Bounds = append(filters[at].Bounds, c)
	}
	for i, f := range filters {
		if pushFilter(n.Inputs[physical.Probe], columns[i], f, maxJoinsPassed) {
			j.Filters = append(j.Filters, f)
		}
	}
}

// pushFilter applies f to the scans that give n's output its value of key, and
// reports whether there are any. It passes only operators where dropping an
// input row drops just the output rows that have its key, and at most so many joins.
func pushFilter(n *physical.Node, key expr.Expr, f *physical.KeyFilter, joins int) bool {
	c, ok := key.(*expr.Column)
	if !ok {
		return false
	}
	isKey := func(other *expr.Column) bool { return other.ID == c.ID }
	at := slices.IndexFunc(n.Columns, isKey)
	if at < 0 {
		return false
	}
	switch op := n.Op.(type) {
	case *physical.Scan:
		if len(op.Filters) == maxKeyFilters {
			return false
		}
		op.Filters = append(op.Filters, physical.ScanFilter{Source: f, Column: slices.IndexFunc(op.Columns, isKey)})
		return true
	case *physical.Filter:
		return !expr.IsVolatile(op.Condition) && pushFilter(n.Inputs[0], c, f, joins)
	case *physical.Project:
		isVolatile := slices.ContainsFunc(expr.Exprs(op.Computed()), expr.IsVolatile)
		return !isVolatile && pushFilter(n.Inputs[0], op.Items[at].Expr, f, joins)
	case *physical.Aggregate:
		return at < len(op.Keys) && pushFilter(n.Inputs[0], op.Keys[at].Expr, f, joins)
	case *physical.Generate:
		return pushFilter(n.Inputs[0], c, f, joins)
	case *physical.Window:
		return expr.Index(op.PartitionBy, c) >= 0 && pushFilter(n.Inputs[0], c, f, joins)
	case *physical.Contenders:
		return expr.Index(op.PartitionBy, c) >= 0 && pushFilter(n.Inputs[0], c, f, joins)
	case *physical.Union:
		pushed := false
		for _, input := range n.Inputs {
			pushed = pushFilter(input, input.Columns[at], f, joins) || pushed
		}
		return pushed
	case *physical.Join:
		return joins > 0 && pushThroughJoin(n, op, c, f, joins-1)
	}
	return false
}

func pushThroughJoin(n *physical.Node, j *physical.Join, c *expr.Column, f *physical.KeyFilter, joins int) bool {
	pushed := false
	for side, in := range j.Sides {
		other := j.Sides[1-side]
		if !other.NeedsMatch() || other.AtMostOne {
			continue
		}
		pushed = pushFilter(n.Inputs[side], c, f, joins) || pushed
		// What equals the key on the other side is bound by the filter too.
		if k := expr.Index(in.Keys, c); k >= 0 && !j.NullAware {
			pushed = pushFilter(n.Inputs[1-side], other.Keys[k], f, joins) || pushed
		}
	}
	return pushed
}
