package exec

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// A batch is bounded in rows. This file bounds it in bytes as well.

const (
	unchargedValueBytes = 1 << 20  // So few computed values are not worth a reservation.
	sureValueBytes      = 32 << 20 // A worker gets so many even from a full pool.
)

// widestRow returns about the bytes of the widest row that n or an operator below it handles.
func widestRow(n *physical.Node) int64 {
	columns := n.Columns
	if scan, ok := n.Op.(*physical.Scan); ok {
		columns = scan.Columns
	}
	widest := vector.RowWidth(expr.Types(columns))
	if aggregate, ok := n.Op.(*physical.Aggregate); ok && len(aggregate.Keys) > 0 {
		for _, item := range aggregate.Aggregates {
			widest += item.Expr.(*expr.Aggregate).Fn.GroupBytes
		}
	}
	for _, input := range n.Inputs {
		widest = max(widest, widestRow(input))
	}
	return widest
}

// rowsWithin returns the rows of a batch that is to take about limit bytes, out of so many rows that take total.
func (s *stageRun) rowsWithin(limit, total int64, rows int) int {
	return int(min(int64(s.batchSize), limit*int64(rows)/(total+1)+1))
}

// isOneBatch reports whether rows, which end with those of last, are so few that an operator holds them whatever the limit.
func (w *worker) isOneBatch(rows, last *vector.Batch) bool {
	return rows.Len == last.Rows() || rows.Len <= w.batchSize && rows.Used() <= w.batchBytes
}

// newBudget returns a budget that charges the values that expressions compute. Forget releases it.
func (j *Job) newBudget() *expr.Budget {
	reserved := j.memory.Reserve("computing a row's values")
	return &expr.Budget{Piece: 2 * j.batchBytes, Reserve: func(total int64) error {
		switch {
		case total <= unchargedValueBytes:
			return reserved.Hold(0)
		case total <= sureValueBytes:
			return reserved.Hold(total)
		}
		return reserved.Need(total)
	}}
}

// repeatsValues reports whether an operator can put one large value in many
// rows. That costs nothing until the next operator copies them.
func repeatsValues(n *physical.Node) bool {
	switch n.Op.(type) {
	case *physical.Project, *physical.Expand, *physical.Generate, *physical.Join, *physical.Window,
		*physical.Values, *physical.Aggregate:
		return slices.ContainsFunc(expr.Types(n.Columns), func(t types.DataType) bool { return !vector.LayoutOf(t).IsFixed() })
	}
	return false
}

// inPieces passes a batch on in several if a copy of it would be too large.
func (w *worker) inPieces(input operator) operator {
	var piece vector.Batch
	return eachBatch(input, func(b *vector.Batch, emit emitFunc) error {
		var total int64
		for _, col := range b.Cols {
			if col.MayReach(w.batchBytes / int64(len(b.Cols))) {
				total += col.Reach(0, b.Len)
			}
		}
		if total <= w.batchBytes {
			return emit(b)
		}
		for rows := b.Live(); len(rows) > 0; rows = rows[len(piece.Sel):] {
			n, bytes := vector.FirstWithin(b.Cols, rows, w.batchBytes)
			piece = vector.Batch{Cols: b.Cols, Len: b.Len, Sel: rows[:n]}
			if err := w.expectCopy(bytes); err != nil {
				return err
			}
			if err := emit(&piece); err != nil {
				return err
			}
		}
		return nil
	})
}

// expectCopy makes room for the copies of a row that is larger than a batch should be, until the task ends.
// A shuffle and the queue of a result make those without asking.
func (w *worker) expectCopy(bytes int64) error {
	if bytes <= max(w.batchBytes, w.largestRow) {
		return nil
	}
	if w.copies == nil {
		w.copies = w.memory.Reserve("passing on a large row")
	}
	w.largestRow = bytes
	if bytes <= sureValueBytes {
		return w.copies.Hold(bytes)
	}
	return w.copies.Need(bytes)
}

// releaseValues gives back what was reserved for a task's values.
func (w *worker) releaseValues() {
	w.task.Budget.Forget()
	if w.copies != nil {
		w.copies.Release()
		w.largestRow = 0
	}
}
