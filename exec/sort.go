package exec

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

func ordersOf(keys []expr.SortKey) []kernel.Order {
	orders := make([]kernel.Order, len(keys))
	for k, key := range keys {
		orders[k] = kernel.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return orders
}

func (w *worker) sort(n *physical.Node, op *physical.Sort, input operator) operator {
	s := w.newSorter(n.Columns, op.Keys)
	var bound *threshold
	if op.Threshold != nil {
		bound = w.filters.threshold(op.Threshold)
	}
	sorted := func(partition int, emit emitFunc) error {
		defer s.clear()
		if op.Top <= 0 {
			return s.run(func(each emitFunc) error { return input(partition, each) }, emit)
		}
		if err := input(partition, (&topRows{sorter: s, top: int(op.Top), threshold: bound}).add); err != nil {
			return err
		}
		return s.flush(emit)
	}
	if op.Top > 0 {
		return limit(&physical.Limit{Count: op.Top}, sorted)
	}
	return sorted
}

// sorter orders rows by some of their columns. Ties keep their order.
type sorter struct {
	*worker
	columns   []*expr.Column
	keys      []int
	orders    []kernel.Order
	repeating int // how many of the first keys are expected to have few distinct values together
	most      int // if positive, only so many of the rows that agree on those are wanted
	rows, out *vector.Batch
	memory    *memory.Reservation
}

func (w *worker) newSorter(columns []*expr.Column, keys []expr.SortKey) *sorter {
	s := &sorter{
		worker: w, columns: columns, keys: placesOf(expr.KeyExprs(keys), columns), orders: ordersOf(keys),
		rows: vector.NewRecycled(expr.Types(columns)), out: newBatch(columns), memory: w.memory.Reserve("a sort"),
	}
	w.recycleLater(s.rows.Recycle)
	return s
}

func (s *sorter) size() int64 { return s.rows.Size() + kernel.SortBytes*int64(s.rows.Len) }

func (s *sorter) clear() {
	s.rows.Reset()
	s.memory.Release()
}

func (s *sorter) order() ([]int32, error) {
	keys, orders, n := pick(nil, s.rows.Cols, s.keys), s.orders, s.repeating
	if n > 1 || n == 1 && !keys[0].Layout.IsFixed() && !hasShortStrings(keys[0]) {
		ranks, err := hashtable.Ranks(s.task.Context, keys[:n], orders[:n])
		if err != nil {
			return nil, err
		}
		keys, orders = append([]*vector.Vector{ranks}, keys[n:]...), append([]kernel.Order{{}}, orders[n:]...)
	}
	order, err := kernel.Sort(s.task.Context, keys, orders, s.rows.Len)
	if err != nil || s.most == 0 || s.most >= len(order) {
		return order, err
	}
	return firstOfEach(order, keys[:min(n, 1)], s.most), nil
}

// hasShortStrings reports whether v's values mostly fit a sort word, and so are sorted sooner than hashed.
func hasShortStrings(v *vector.Vector) bool {
	return v.Layout == vector.Bytes && len(v.Bytes) <= 7*v.Len
}

// firstOfEach returns the first rows of each run of the order that agrees on the keys.
func firstOfEach(order []int32, keys []*vector.Vector, most int) []int32 {
	all := vector.Sequence(len(order))
	later, earlier := all[most:], make([]int32, len(order))
	copy(earlier[most:], all)
	for _, key := range keys {
		sorted := vector.New(key.Type)
		sorted.Gather(key, order)
		later = kernel.SelectSame(sorted, sorted, earlier, later, make([]int32, len(later)))
	}
	kept := kernel.Except(all, later, earlier)
	for k, place := range kept {
		kept[k] = order[place]
	}
	return kept
}

// flush emits the rows held, in order.
func (s *sorter) flush(emit emitFunc) error {
	defer s.rows.Reset()
	order, err := s.order()
	rows := s.rowsWithin(s.batchBytes/4, s.rows.Used(), s.rows.Len)
	if err == nil && len(s.rows.Cols) >= manyColumns && len(order) > rows && s.memory.Fits(2*s.size()) {
		return s.flushByColumn(order, rows, emit)
	}
	for ; err == nil && len(order) > 0; order = order[s.out.Len:] {
		s.out.Len = min(rows, len(order))
		for i, col := range s.out.Cols {
			col.Gather(s.rows.Cols[i], order[:s.out.Len])
		}
		err = emit(s.out)
	}
	return err
}

// manyColumns is the count from which the rows of a batch, picked from all columns in turn, are seldom in the cache.
const manyColumns = 16

// flushByColumn is flush that puts one whole column in order after the other.
func (s *sorter) flushByColumn(order []int32, batchRows int, emit emitFunc) error {
	sorted := vector.NewRecycled(s.rows.Types())
	defer sorted.Recycle()
	for i, col := range sorted.Cols {
		if err := s.checkpoint(); err != nil {
			return err
		}
		col.AppendRows(s.rows.Cols[i], order)
	}
	sorted.Len = len(order)
	return sorted.Chunks(new(vector.Batch), 0, sorted.Len, batchRows, emit)
}

// longestSort bounds the bytes that are sorted at once. Ranges of them are quicker, and can be cancelled sooner.
const longestSort = 64 << 20

// run emits the rows in order. If they are too many for that or for memory, it cuts them into
// ranges by a sample, and sorts those in turn.
func (s *sorter) run(rows source, emit emitFunc) error {
	if len(s.keys) == 0 {
		return rows(emit)
	}
	var all *shuffle.Output
	var writer *shuffle.Writer
	defer func() {
		if all != nil {
			all.Release()
		}
	}()
	setAside := func(b *vector.Batch) error { return writer.Write(b, nil) }
	if err := rows(func(b *vector.Batch) error {
		if all != nil {
			return setAside(b)
		}
		if s.rows.Append(b); s.isOneBatch(s.rows, b) || s.size() <= longestSort && s.memory.Fits(s.size()) {
			return nil
		}
		all = s.newOutput(s.columns, 1, 1)
		writer = all.NewWriter()
		defer s.rows.Recycle()
		return s.rows.Chunks(new(vector.Batch), 0, s.rows.Len, s.batchSize, setAside)
	}); err != nil {
		return err
	}
	if all == nil {
		return s.flush(emit)
	}
	if err := writer.End(); err != nil {
		return err
	}
	writer = nil
	return s.byRanges(all, emit)
}

func (s *sorter) byRanges(all *shuffle.Output, emit emitFunc) error {
	bounds, err := all.Sample(s.task.Context, s.keys, s.orders, fanOut)
	if err != nil {
		return err
	}
	bounds.Ties = true
	all.Recut(2*fanOut - 1)
	err = bounds.Spread(s.task.Context, 0, all.NewWriter())
	for p := 0; p < 2*fanOut-1 && err == nil; p++ {
		if rows := s.partitionOf(all, p); p%2 == 1 {
			err = rows(emit) // They all tie.
		} else {
			err = s.run(rows, emit)
		}
	}
	return err
}
