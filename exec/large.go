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
	freeValueBytes = 32 << 20 // what the values that a task computes may take without reserving
	mostBatchBytes = 16 << 20 // the strings and elements in a batch of more than one row
)

// widestRow returns about the bytes of the widest row that n or an operator below it handles.
func widestRow(n *physical.Node) int64 {
	columns := n.Columns
	if scan, ok := n.Op.(*physical.Scan); ok {
		columns = scan.Columns
	}
	widest := vector.RowWidth(expr.Types(columns))
	for _, input := range n.Inputs {
		widest = max(widest, widestRow(input))
	}
	return widest
}

// isOneBatch reports whether rows, which end with those of last, are so few that an operator holds them whatever the limit.
func (w *worker) isOneBatch(rows, last *vector.Batch) bool {
	return rows.Len == last.Rows() || rows.Len <= w.batchSize && rows.Used() <= mostBatchBytes
}

// meterValues makes the large values that w's expressions compute reserve their memory. Call end after each task.
func (w *worker) meterValues() (end func()) {
	reserved := w.memory.Reserve("a batch of large values (gosql.exec.batchSize sets its rows)")
	w.task.Meter = &vector.Meter{Allow: func(total int64) error {
		if total <= freeValueBytes {
			return nil
		}
		return reserved.Need(total)
	}}
	return func() {
		w.task.Meter.Forget()
		reserved.Release()
	}
}

// repeatsValues reports whether an operator can put one large value in many
// rows. That costs nothing until the next operator copies them.
func repeatsValues(n *physical.Node) bool {
	switch n.Op.(type) {
	case *physical.Project, *physical.Expand, *physical.Generate, *physical.Join, *physical.Window:
		return slices.ContainsFunc(expr.Types(n.Columns), func(t types.DataType) bool { return !vector.LayoutOf(t).IsFixed() })
	}
	return false
}

// inPieces passes a batch on in several if a copy of it would be too large.
func inPieces(input operator) operator {
	var piece vector.Batch
	return eachBatch(input, func(b *vector.Batch, emit emitFunc) error {
		var total int64
		for _, col := range b.Cols {
			if col.MayReach(mostBatchBytes) {
				total += col.Reach(0, b.Len)
			}
		}
		if total <= mostBatchBytes {
			return emit(b)
		}
		for rows := b.Live(); len(rows) > 0; rows = rows[len(piece.Sel):] {
			n, bytes := 0, int64(0)
			for ; n < len(rows) && bytes < mostBatchBytes; n++ {
				for _, col := range b.Cols {
					bytes += col.Reach(int(rows[n]), int(rows[n])+1)
				}
			}
			piece = vector.Batch{Cols: b.Cols, Len: b.Len, Sel: rows[:n]}
			if err := emit(&piece); err != nil {
				return err
			}
		}
		return nil
	})
}
