package exec

import (
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// eachBatch returns an operator that hands every batch of its input to step.
func eachBatch(input operator, step func(b *vector.Batch, emit emitFunc) error) operator {
	return func(partition int, emit emitFunc) error {
		return input(partition, func(b *vector.Batch) error { return step(b, emit) })
	}
}

func (w *worker) filter(n *physical.Node, op *physical.Filter, input operator) operator {
	columns := n.Inputs[0].Columns
	predicate, places := eval.NewPredicate(op.Condition, columns, &w.task), placesOf(n.Columns, columns)
	var out vector.Batch
	return eachBatch(input, func(b *vector.Batch, emit emitFunc) error {
		rows, err := predicate.Select(b)
		if err != nil {
			return err
		}
		if len(rows) == b.Len {
			rows = nil
		}
		out = vector.Batch{Cols: pick(out.Cols, b.Cols, places), Len: b.Len, Sel: rows}
		return emit(&out)
	})
}

func (w *worker) project(n *physical.Node, op *physical.Project, input operator) operator {
	return eachBatch(input, w.projection(op.Steps, expr.Exprs(op.Items), n.Inputs[0].Columns))
}

// projection returns the function that emits the values of expressions, which may read those of steps.
func (w *worker) projection(
	steps []expr.Named, exprs []expr.Expr, columns []*expr.Column,
) func(*vector.Batch, emitFunc) error {
	var out vector.Batch
	known := expr.SetOf(columns)
	if !slices.ContainsFunc(exprs, func(e expr.Expr) bool { c, ok := e.(*expr.Column); return !ok || !known.Has(c.ID) }) {
		places := placesOf(exprs, columns)
		return func(b *vector.Batch, emit emitFunc) error {
			out = vector.Batch{Cols: pick(out.Cols, b.Cols, places), Len: b.Len, Sel: b.Sel}
			return emit(&out)
		}
	}
	program := eval.NewStepwise(steps, exprs, columns, &w.task)
	return func(b *vector.Batch, emit emitFunc) error {
		return program.Each(b, func(piece *vector.Batch, values []*vector.Vector) error {
			out.Cols, out.Len = values, piece.Rows()
			return emit(&out)
		})
	}
}

func (w *worker) expand(n *physical.Node, op *physical.Expand, input operator) operator {
	var steps []func(*vector.Batch, emitFunc) error
	columns := n.Inputs[0].Columns
	placeOfID := indexOf(columns)
	for _, row := range op.Rows {
		// Each row is compiled over its own columns alone, since an UNPIVOT may have thousands of both.
		var own []*expr.Column
		var places []int
		for id := range expr.Free(row...) {
			if i, ok := placeOfID[id]; ok {
				own, places = append(own, columns[i]), append(places, i)
			}
		}
		var in vector.Batch
		project := w.projection(nil, row, own)
		steps = append(steps, func(b *vector.Batch, emit emitFunc) error {
			in = vector.Batch{Cols: pick(in.Cols, b.Cols, places), Len: b.Len, Sel: b.Sel}
			return project(&in, emit)
		})
	}
	return eachBatch(input, func(b *vector.Batch, emit emitFunc) error {
		for _, step := range steps {
			if err := step(b, emit); err != nil {
				return err
			}
		}
		return nil
	})
}

func limit(op *physical.Limit, input operator) operator {
	full := errors.New("the limit is reached") // this operator's own, since limits nest
	var out vector.Batch
	return func(partition int, emit emitFunc) error {
		skip, left := op.Offset, op.Count
		if left == 0 {
			return nil
		}
		err := input(partition, func(b *vector.Batch) error {
			rows := b.Live()
			skipped := min(skip, int64(len(rows)))
			rows, skip = rows[skipped:], skip-skipped
			if left > 0 {
				rows = rows[:min(left, int64(len(rows)))]
				left -= int64(len(rows))
			}
			if out = *b; len(rows) < b.Len {
				out.Sel = rows
			}
			if err := emit(&out); err != nil || left != 0 {
				return err
			}
			return full
		})
		if errors.Is(err, full) {
			return nil
		}
		return err
	}
}
