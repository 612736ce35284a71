package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// readClock gives every call that reads the clock, in subqueries too, its value at the start of the action.
//
//	Filter day = current_date() - 1  =>  Filter day = DATE '2024-03-01' - 1
//
// It must be the first rule: one that folded such a call would get the time of the analysis.
// Its result is right for one action only, so an optimized plan cannot be kept for another.
func readClock(o *optimizer, p logical.Plan) logical.Plan {
	read := func(e expr.Expr) expr.Expr {
		switch n := e.(type) {
		case *expr.Call:
			if n.Fn.At != nil {
				return n.Fn.At(o.query.Now)
			}
		case *logical.Subquery:
			if inner := readClock(o, n.Plan); inner != n.Plan {
				return n.WithPlan(inner)
			}
		}
		return e
	}
	readAll := func(e expr.Expr) expr.Expr { return expr.Rewrite(e, read) }
	return logical.Rewrite(p, func(n logical.Plan) logical.Plan {
		next := logical.MapExprs(n, readAll)
		if table, ok := next.(*logical.Expand); ok && next != n && isInlineTable(table) {
			return o.computeInlineTable(table)
		}
		return next
	})
}

// isInlineTable reports whether n makes rows of constants, as the plan of a VALUES that reads the clock does.
func isInlineTable(n *logical.Expand) bool {
	input, ok := n.Input.(*logical.Values)
	return ok && input.Rows() == 1 && all(n.Rows, func(row []expr.Expr) bool { return all(row, expr.IsConstant) })
}

// computeInlineTable returns the rows as Values, so that they do not run as a batch each.
// An error is left for run time, since nothing may ever read the table.
func (o *optimizer) computeInlineTable(n *logical.Expand) logical.Plan {
	values := &logical.Values{Columns: n.Columns}
	for rows := range slices.Chunk(n.Rows, conf.BatchSize.Get(o.query.Settings)) {
		batch := vector.NewBatch(expr.Types(n.Columns))
		batch.Len = len(rows)
		for _, row := range rows {
			for i, cell := range row {
				value, ok := o.compute(cell)
				if !ok {
					return n
				}
				batch.Cols[i].AppendRow(value, 0)
			}
		}
		values.Batches = append(values.Batches, batch)
	}
	return values
}
