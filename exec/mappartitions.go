package exec

import (
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

func (w *worker) mapPartitions(n *physical.Node, op *physical.MapPartitions, input operator) operator {
	program := eval.New(op.Args, n.Inputs[0].Columns, &w.task)
	var view vector.Batch
	return func(partition int, emit emitFunc) error {
		rows := func(yield emitFunc) error {
			return input(partition, func(b *vector.Batch) error {
				args, err := program.Run(b)
				if err != nil {
					return err
				}
				return yield(&vector.Batch{Cols: args, Len: b.Rows()})
			})
		}
		return op.Fn(&w.task, rows, func(b *vector.Batch) error { return b.Chunks(&view, 0, b.Len, w.batchSize, emit) })
	}
}
