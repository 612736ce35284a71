package exec

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// batchRows returns the rows in a batch of a stage. They are few if its rows
// are wide, or if it has so many operators that their batches are large together.
func (j *Job) batchRows(body *physical.Node) int {
	const batchesHeld = 8
	widest, together := rowWidths(body)
	rows := min(min(vector.BatchBytes, j.batchBytes/2)/(widest+1), batchesHeld*j.batchBytes/(together+1))
	return int(min(rows+1, int64(conf.BatchSize.Get(j.settings))))
}

// rowWidths returns about the bytes of the widest row that n or an operator below
// it handles, and those of a row of each of the operators that run together.
func rowWidths(n *physical.Node) (widest, together int64) {
	own := rowWidth(n.Columns)
	switch op := n.Op.(type) {
	case *physical.Scan:
		own = rowWidth(op.Columns)
	case *physical.Aggregate:
		for _, item := range op.Aggregates {
			if len(op.Keys) > 0 {
				own += item.Expr.(*expr.Aggregate).Fn.GroupBytes
			}
		}
	}
	for _, input := range n.Inputs {
		inputWidest, inputTogether := rowWidths(input)
		widest, together = max(widest, inputWidest), max(together, inputTogether)
	}
	return max(widest, own), together + own + computedWidth(n)
}

func rowWidth(columns []*expr.Column) (bytes int64) {
	for _, c := range columns {
		bytes += vector.RowWidth([]types.DataType{c.T})
	}
	return bytes
}

// computedWidth returns about the bytes for each row that the parts of n's expressions take.
func computedWidth(n *physical.Node) (bytes int64) {
	count := func(expr.Expr) bool {
		bytes += 8
		return true
	}
	switch op := n.Op.(type) {
	case *physical.Filter:
		expr.Walk(op.Condition, count)
	case *physical.Project:
		for _, item := range op.Computed() {
			expr.Walk(item.Expr, count)
		}
	}
	return bytes
}

// rowsWithin returns the rows of a batch that is to take about limit bytes, out of so many rows that take total.
func (s *stageRun) rowsWithin(limit, total int64, rows int) int {
	return int(min(int64(s.batchSize), limit*int64(rows)/(total+1)+1))
}

// isOneBatch reports whether rows, which end with those of last, are so few that an operator holds them whatever the limit.
func (w *worker) isOneBatch(rows, last *vector.Batch) bool {
	return rows.Len == last.Rows() || rows.Len <= w.batchSize && rows.Used() <= w.batchBytes
}
