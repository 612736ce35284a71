package exec

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// generator unnests an array or a map.
type generator struct {
	*expr.Generator
	batchSize int
	kept      []int // the input columns that are repeated
	out       *vector.Batch
	record    *vector.Vector // the elements, when they are spread

	// For each output row: its input row, its element (or absent), and its position.
	rows, elements, positions []int32
	padding                   padding
}

func (w *worker) generate(n *physical.Node, op *physical.Generate, input operator) operator {
	columns := n.Inputs[0].Columns
	g := &generator{Generator: op.Generator, batchSize: w.batchSize, out: newBatch(n.Columns)}
	g.kept = placesOf(n.Columns[:len(n.Columns)-len(g.Fields)], columns)
	if g.Spread {
		g.record = vector.New(g.Arg.Type().Element())
	}
	program := eval.New([]expr.Expr{g.Arg}, columns, &w.task)
	var flat *vector.Vector
	return eachBatch(input, func(b *vector.Batch, emit emitFunc) error {
		return program.Each(b, func(piece *vector.Batch, values []*vector.Vector) error {
			return g.unnest(piece, values[0].Flat(&flat), emit)
		})
	})
}

// unnest emits the elements of a list that has a row for each live row of b.
func (g *generator) unnest(b *vector.Batch, list *vector.Vector, emit emitFunc) error {
	g.rows, g.elements, g.positions = g.rows[:0], g.elements[:0], g.positions[:0]
	for k, row := range b.Live() {
		first, end := list.Range(k)
		if list.IsNull(k) || first == end {
			if first, end = absent, absent+1; !g.Outer {
				continue
			}
		}
		for e := first; e < end; e++ {
			g.rows, g.elements = append(g.rows, row), append(g.elements, int32(e))
			g.positions = append(g.positions, int32(e-first))
			if len(g.rows) == g.batchSize {
				if err := g.flush(b, list, emit); err != nil {
					return err
				}
			}
		}
	}
	return g.flush(b, list, emit)
}

func (g *generator) flush(in *vector.Batch, list *vector.Vector, emit emitFunc) error {
	if len(g.rows) == 0 {
		return nil
	}
	g.out.Len = len(g.rows)
	for k, i := range g.kept {
		g.out.Cols[k].Pick(in.Cols[i], g.rows)
	}
	g.padding.set(g.elements)
	out := g.out.Cols[len(g.kept):]
	if g.Position {
		out[0].Reset(len(g.rows))
		copy(vector.Values[int32](out[0]), g.positions)
		g.padding.mark(out[0])
		out = out[1:]
	}
	if g.Spread {
		g.padding.gather(g.record, list.Kids[0])
		for k, field := range g.record.Kids {
			out[k].Gather(field, nil)
			for i, null := range g.record.Nulls {
				if null {
					out[k].SetNull(i)
				}
			}
		}
	} else {
		for k, kid := range list.Kids {
			g.padding.gather(out[k], kid)
		}
	}
	g.rows, g.elements, g.positions = g.rows[:0], g.elements[:0], g.positions[:0]
	return emit(g.out)
}
