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
	const short = 4
	g.rows, g.elements = vector.Resize(g.rows, g.batchSize+short), vector.Resize(g.elements, g.batchSize+short)
	g.positions = vector.Resize(g.positions, g.batchSize+short)
	spans, n := vector.Values[vector.Span](list), 0
	for k, row := range b.Live() {
		first, length := int32(spans[k].Off), int(spans[k].Len)
		if list.IsNull(k) {
			length = 0
		}
		if g.Outer && length == 0 {
			first, length = absent, 1
		}
		for done := int32(0); ; {
			// A few rows are written whatever the length, which spares a branch that is hard to predict.
			*(*[short]int32)(g.rows[n:]) = [short]int32{row, row, row, row}
			*(*[short]int32)(g.elements[n:]) = [short]int32{first, first + 1, first + 2, first + 3}
			if g.Position {
				*(*[short]int32)(g.positions[n:]) = [short]int32{done, done + 1, done + 2, done + 3}
			}
			step := min(length, short, g.batchSize-n)
			n, length, first, done = n+step, length-step, first+int32(step), done+int32(step)
			if n == g.batchSize {
				if err := g.flush(b, list, n, emit); err != nil {
					return err
				}
				n = 0
			}
			if length == 0 {
				break
			}
		}
	}
	return g.flush(b, list, n, emit)
}

// flush emits the first n rows.
func (g *generator) flush(in *vector.Batch, list *vector.Vector, n int, emit emitFunc) error {
	if n == 0 {
		return nil
	}
	g.out.Len = n
	for k, i := range g.kept {
		g.out.Cols[k].Pick(in.Cols[i], g.rows[:n])
	}
	g.padding.set(g.elements[:n])
	out := g.out.Cols[len(g.kept):]
	if g.Position {
		out[0].Reset(n)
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
	return emit(g.out)
}
