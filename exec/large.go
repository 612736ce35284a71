package exec

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// This file charges large values, and keeps a batch from holding too many.

const (
	unchargedValueBytes = 1 << 20  // So few computed values are not worth a reservation.
	sureValueBytes      = 32 << 20 // A worker gets so many even from a full pool.
)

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

// repeatsValues reports whether an operator can give a very large row, or put one large value
// in many rows. That costs nothing until the next operator copies them.
func repeatsValues(n *physical.Node) bool {
	switch n.Op.(type) {
	case *physical.Project, *physical.Expand, *physical.Generate, *physical.Join, *physical.Window,
		*physical.Values, *physical.Aggregate, *physical.Read, *physical.Scan:
		return slices.ContainsFunc(n.Columns, func(c *expr.Column) bool { return !vector.LayoutOf(c.T).IsFixed() })
	}
	return false
}

// inPieces passes a batch on in several if a copy of it would be too large.
func (w *worker) inPieces(input operator) operator {
	var piece vector.Batch
	return eachBatch(input, func(b *vector.Batch, emit emitFunc) error {
		// A scan reads no columns for a batch that has no rows left.
		if b.Rows() == 0 || !vector.ReachesOver(b.Cols, b.Len, w.batchBytes) {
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
	w.largestRow, bytes = bytes, w.copiesOfARow()*bytes
	if bytes <= sureValueBytes {
		return w.copies.Hold(bytes)
	}
	return w.copies.Need(bytes)
}

// copiesOfARow returns how many copies of one row a task may hold without asking. One that
// can spill stages, encodes and compresses it, reads it back the same way, and samples it.
func (s *stageRun) copiesOfARow() int64 {
	if s.plan.Exchange != nil || maySpill(s.plan.Body) {
		return 8
	}
	return 1
}

func maySpill(n *physical.Node) bool {
	switch n.Op.(type) {
	case *physical.Read, *physical.Sort, *physical.Aggregate, *physical.Join, *physical.Window, *physical.Write:
		return true
	}
	return slices.ContainsFunc(n.Inputs, maySpill)
}

// releaseValues gives back what was reserved for a task's values.
func (w *worker) releaseValues() {
	w.task.Budget.Forget()
	if w.copies != nil {
		w.copies.Release()
		w.largestRow = 0
	}
}
