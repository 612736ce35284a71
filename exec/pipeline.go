package exec

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// emitFunc takes a batch, which it borrows until it returns.
type emitFunc = func(*vector.Batch) error

// operator pushes the rows of a partition to emit. It belongs to one worker,
// and keeps its buffers from one partition to the next.
type operator func(partition int, emit emitFunc) error

// pipeline is a node of a stage, with the state that its tasks share.
type pipeline struct {
	partitions int
	open       func(*worker) operator
}

// prepare returns the pipeline that ends in n.
func (s *stageRun) prepare(ctx context.Context, n *physical.Node) (pipeline, error) {
	p, err := s.prepareOperator(ctx, n)
	open, m := p.open, new(meter)
	s.figures.meters[n] = m
	p.open = func(w *worker) operator {
		if repeatsValues(n) {
			return metered(w, m, w.inPieces(open(w)))
		}
		return metered(w, m, open(w))
	}
	return p, err
}

func (s *stageRun) prepareOperator(ctx context.Context, n *physical.Node) (pipeline, error) {
	switch op := n.Op.(type) {
	case *physical.Scan:
		return s.scan(ctx, n, op)
	case *physical.Values:
		return values(op), nil
	case *physical.Range:
		return numbers(op), nil
	case *physical.Read:
		return s.read(op), nil
	case *physical.Union:
		return s.union(ctx, n)
	case *physical.Join:
		return s.join(ctx, n, op)
	case *physical.Window:
		if op.InPieces {
			return s.windowInPieces(ctx, n, op)
		}
	}
	input, err := s.prepare(ctx, n.Inputs[0])
	switch op := n.Op.(type) {
	case *physical.Merge:
		return merge(input, op.Partitions), err
	case *physical.Write:
		return s.prepareWrite(op, input), err
	}
	return pipeline{input.partitions, func(w *worker) operator { return w.narrow(n, input.open(w)) }}, err
}

// narrow returns the operator of a node that works on each partition of its one input.
func (w *worker) narrow(n *physical.Node, input operator) operator {
	switch op := n.Op.(type) {
	case *physical.Filter:
		return w.filter(n, op, input)
	case *physical.Project:
		return w.project(n, op, input)
	case *physical.Expand:
		return w.expand(n, op, input)
	case *physical.Generate:
		return w.generate(n, op, input)
	case *physical.MapPartitions:
		return w.mapPartitions(n, op, input)
	case *physical.Limit:
		return limit(op, input)
	case *physical.Aggregate:
		return w.aggregate(n, op, input)
	case *physical.Sort:
		return w.sort(n, op, input)
	case *physical.Contenders:
		return w.contenders(n, op, input)
	case *physical.Window:
		return w.window(n, op, input)
	}
	return func(int, emitFunc) error { return types.Errorf("INTERNAL_ERROR", "no operator runs %s", n.Op) }
}

// metered counts an operator's rows and time. It also holds back empty batches,
// and looks for cancellation at every batch.
func metered(w *worker, m *meter, run operator) operator {
	return func(partition int, emit emitFunc) error {
		rows, above := 0, w.enter(m)
		defer func() {
			m.rows.Add(int64(rows))
			w.enter(above)
		}()
		return run(partition, func(b *vector.Batch) error {
			if err := w.checkpoint(); err != nil || b.Rows() == 0 {
				return err
			}
			rows += b.Rows()
			w.enter(above)
			err := emit(b)
			w.enter(m)
			return err
		})
	}
}

// placeOf returns the index of a column among others, or -1.
func placeOf(column expr.Expr, among []*expr.Column) int {
	id := column.(*expr.Column).ID
	return slices.IndexFunc(among, func(c *expr.Column) bool { return c.ID == id })
}

// indexOf maps the ID of each column to its place.
func indexOf(columns []*expr.Column) map[expr.ID]int {
	index := make(map[expr.ID]int, len(columns))
	for i, c := range columns {
		index[c.ID] = i
	}
	return index
}

// placesOf returns the index of each column among others.
func placesOf[E expr.Expr](columns []E, among []*expr.Column) []int {
	index := indexOf(among)
	places := make([]int, len(columns))
	for k, c := range columns {
		places[k] = index[expr.Expr(c).(*expr.Column).ID]
	}
	return places
}

// pick sets out to the given columns.
func pick(out, columns []*vector.Vector, places []int) []*vector.Vector {
	out = out[:0]
	for _, i := range places {
		out = append(out, columns[i])
	}
	return out
}

func newBatch(columns []*expr.Column) *vector.Batch { return vector.NewBatch(expr.Types(columns)) }
