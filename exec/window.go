package exec

import (
	"sort"

	"github.com/gosql-engine/gosql/exec/window"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
)

// windower takes sorted rows, and computes window functions on as few at a time as those allow.
type windower struct {
	*sorter
	op          *physical.Window
	functions   []*expr.Window
	stream      *window.Stream
	long        *longPartition
	enough      int   // rows held at which to compute
	enoughBytes int64 // and their bytes
	held, spare *vector.Batch
	whole, view vector.Batch
	reserved    *memory.Reservation
}

func (w *worker) window(n *physical.Node, op *physical.Window, input operator) operator {
	x := w.newWindower(n, op)
	return func(partition int, emit emitFunc) error {
		defer x.clear()
		rows := func(each emitFunc) error { return input(partition, each) }
		sorted := func(each emitFunc) error { return x.sorter.run(rows, each) }
		if op.Sorted {
			sorted = rows
		}
		return x.run(window.NewStream(x.functions), sorted, emit)
	}
}

func (w *worker) newWindower(n *physical.Node, op *physical.Window) *windower {
	columns := n.Inputs[0].Columns
	x := &windower{
		sorter: w.newSorter(columns, op.SortKeys()), op: op, functions: windowFunctions(op),
		held: newBatch(columns), spare: newBatch(columns), reserved: w.memory.Reserve("a window with very long frames"),
	}
	x.repeating, x.most = len(op.PartitionBy), int(op.Top)
	return x
}

func windowFunctions(op *physical.Window) []*expr.Window {
	functions := make([]*expr.Window, len(op.Functions))
	for k, f := range op.Functions {
		functions[k] = f.Expr.(*expr.Window)
	}
	return functions
}

// run passes sorted rows through a stream.
func (x *windower) run(stream *window.Stream, sorted source, emit emitFunc) error {
	defer x.reserved.Release()
	defer func() { x.long.release() }()
	x.held.Reset()
	x.stream, x.long = stream, nil
	x.setEnough()
	if err := sorted(func(b *vector.Batch) error { return x.add(b, emit) }); err != nil {
		return err
	}
	if x.long != nil {
		return x.setAside(true, emit)
	}
	return x.compute(x.held.Len, true, emit)
}

func (x *windower) add(b *vector.Batch, emit emitFunc) error {
	const workBytes = 48 // for each row and function: its frame, its result and the like
	if x.held.Append(b); x.long != nil {
		return x.setAside(false, emit)
	}
	size := x.held.Size() + int64(workBytes*x.held.Len*len(x.functions))
	if x.stream.AwaitsTotals() && !x.isOneBatch(x.held, b) && !x.reserved.Fits(size) {
		return x.startLong(emit)
	}
	if err := x.reserved.Need(size); err != nil {
		return err
	}
	if x.stream.Started() {
		if end := x.firstOf(0, 1); end < x.held.Len {
			return x.compute(end, true, emit)
		}
	}
	if x.held.Len < x.enough && x.held.Used() < x.enoughBytes {
		return nil
	}
	// The last window partition may go on in the next batch.
	if last := x.firstOf(x.held.Len-1, 0); last > 0 {
		return x.compute(last, true, emit)
	}
	return x.compute(x.held.Len, false, emit)
}

// firstOf returns the first row held of a row's window partition or, if after is 1, of the next.
func (x *windower) firstOf(row, after int) int {
	parts := len(x.op.PartitionBy)
	keys := pick(nil, x.held.Cols, x.keys[:parts])
	return sort.Search(x.held.Len, func(i int) bool { return kernel.CompareRows(x.orders[:parts], keys, i, keys, row) >= after })
}

// compute emits what it can of the first n rows held, and drops those that are needed no longer.
func (x *windower) compute(n int, whole bool, emit emitFunc) error {
	if n == 0 {
		return nil
	}
	x.whole.View(x.held, 0, n)
	keep, err := x.stream.Next(x.describe(&x.whole), whole, emit)
	if err != nil {
		return err
	}
	if keep > 0 {
		x.whole.View(x.held, keep, x.held.Len)
		x.spare.Reset()
		x.spare.Append(&x.whole)
		x.held, x.spare = x.spare, x.held
	}
	x.setEnough()
	return nil
}

func (x *windower) describe(b *vector.Batch) *window.Rows {
	keys, parts := pick(nil, b.Cols, x.keys), len(x.op.PartitionBy)
	rows := window.NewRows(&x.task, b, x.columns, keys[:parts], keys[parts:], x.orders[parts:])
	rows.BatchSize = x.batchSize
	return rows
}

// setEnough puts the next try at twice what is held, which keeps the work linear when little can be dropped.
func (x *windower) setEnough() {
	x.enough, x.enoughBytes = max(4*x.batchSize, 2*x.held.Len), max(x.batchBytes/4, 2*x.held.Used())
}
