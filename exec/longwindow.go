package exec

import (
	"github.com/gosql-engine/gosql/exec/window"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/shuffle"
)

// longPartition is a window partition that does not fit in memory, though its functions
// depend on all of it. Its rows wait where they can spill while their totals are taken.
type longPartition struct {
	totals *window.Totals
	rows   *shuffle.Output
	writer *shuffle.Writer
}

// release may be called on nil.
func (l *longPartition) release() {
	if l != nil {
		l.rows.Release()
		l.totals.Close()
	}
}

// startLong emits all partitions held but the last, and goes on with that one as a long one.
func (x *windower) startLong(emit emitFunc) error {
	if err := x.compute(x.firstOf(x.held.Len-1, 0), true, emit); err != nil {
		return err
	}
	rows := x.newOutput(x.columns, 1, 1)
	x.long = &longPartition{window.NewTotals(&x.task, x.functions, x.columns), rows, rows.NewWriter()}
	x.spare = newBatch(x.columns)
	return x.setAside(false, emit)
}

// setAside moves the rows held to the long partition, and emits that if it has ended.
func (x *windower) setAside(inputEnded bool, emit emitFunc) error {
	end := x.firstOf(0, 1)
	ended := inputEnded || end < x.held.Len
	if !ended {
		end-- // One row stays, to tell which partition this is.
	}
	err := x.held.Chunks(&x.view, 0, end, x.batchSize, func(b *vector.Batch) error {
		size, err := x.long.totals.Add(b)
		if err == nil {
			err = x.reserved.Need(size)
		}
		if err != nil {
			return err
		}
		return x.long.writer.Write(b, nil)
	})
	x.whole.View(x.held, end, x.held.Len)
	if x.held = x.whole.Clone(); err != nil || !ended {
		return err
	}
	return x.emitLong(emit)
}

// emitLong is the second pass.
func (x *windower) emitLong(emit emitFunc) error {
	long, rest := x.long, x.held
	defer long.release()
	x.long, x.held, x.stream.Totals = nil, newBatch(x.columns), long.totals
	x.setEnough()
	err := long.writer.End()
	if err == nil {
		err = x.partitionOf(long.rows, 0)(func(b *vector.Batch) error { return x.add(b, emit) })
	}
	if err == nil {
		err = x.compute(x.held.Len, true, emit)
	}
	x.held = rest
	return err
}
