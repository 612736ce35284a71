package exec

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// source pushes rows that are fixed in advance to emit.
type source func(emit emitFunc) error

// fanOut is how many parts an operator cuts its input into when that does not fit in memory.
const fanOut = 16

// overflow is rows that an operator has set aside, in parts by the hash of their
// keys. It is a shuffle of one task, and spills as any shuffle does.
type overflow struct {
	w           *worker
	output      *shuffle.Output
	writer      *shuffle.Writer
	keys        *eval.Program
	partitioner shuffle.Partitioner
}

// newOverflow returns an overflow that must be released. Each depth, from 1, hashes differently.
func (w *worker) newOverflow(columns []*expr.Column, keys []expr.Expr, depth int) *overflow {
	output := w.newOutput(columns, 1, fanOut)
	return &overflow{
		w: w, output: output, writer: output.NewWriter(), keys: eval.New(keys, columns, &w.task),
		partitioner: shuffle.Partitioner{Count: fanOut, Seed: uint64(depth)},
	}
}

func (o *overflow) add(b *vector.Batch) error {
	keys, err := o.keys.Run(b)
	if err != nil {
		return err
	}
	return o.writer.Write(b, o.partitioner.ByHash(keys))
}

// finish ends the adding, and lets go of its buffers.
func (o *overflow) finish() error {
	writer := o.writer
	o.writer = nil
	defer writer.Recycle()
	return writer.End()
}

// each finishes o, and calls f for each part.
func (o *overflow) each(f func(part int) error) error {
	err := o.finish()
	for part := 0; part < fanOut && err == nil; part++ {
		err = f(part)
	}
	return err
}

func (o *overflow) part(p int) source { return o.w.partitionOf(o.output, p) }

// release may be called on nil.
func (o *overflow) release() {
	if o != nil {
		o.output.Release()
		o.keys.Close()
	}
}

// partitionOf returns the rows of one partition of an output. They can be read many times.
func (w *worker) partitionOf(output *shuffle.Output, p int) source {
	return func(emit emitFunc) error {
		return output.NewReader(w.batchSize).Read(physical.Span{From: p, To: p + 1}, func(b *vector.Batch) error {
			if err := w.checkpoint(); err != nil {
				return err
			}
			return emit(b)
		})
	}
}
