package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// joinTable is a join's build rows, indexed by key. Probing does not change it.
type joinTable struct {
	rows   *vector.Batch
	dicts  []*vector.Vector // the columns without their NULLs, to serve as dictionaries
	keys   []*vector.Vector
	index  *hashtable.Index // nil for a nested loop
	next   []int32          // the next row that matches what a row matches, or Missing; nil if none has one
	memory *memory.Reservation
	// nullKey tells a null-aware join that a key is NULL.
	nullKey bool

	mu sync.Mutex
	// matched has each prober's flags for the rows that it matched, if the join needs them.
	matched [][]bool
}

// tableSize estimates the memory of a joinTable before it is built.
func tableSize(bytes, rows int64) int64 { return bytes + 24*rows }

func newJoinTable(task *expr.Task, op *physical.Join, rows *vector.Batch, columns []*expr.Column, r *memory.Reservation) (*joinTable, error) {
	t := &joinTable{rows: rows, memory: r}
	if err := t.indexKeys(task, op, columns); err != nil {
		return nil, err
	}
	return t, t.finish()
}

// gatherTable is newJoinTable for the rows of a broadcast. While the keys are indexed, another goroutine copies the other columns.
func (j *Job) gatherTable(ctx context.Context, op *physical.Join, output *shuffle.Output, columns []*expr.Column, r *memory.Reservation) (*joinTable, error) {
	t := &joinTable{rows: newBatch(columns), memory: r}
	t.rows.Len = int(output.Rows())
	var keys, others []int
	read := expr.Free(op.Sides[physical.Build].Keys...)
	for i, c := range columns {
		if read.Has(c.ID) {
			keys = append(keys, i)
		} else {
			others = append(others, i)
		}
	}
	var copying sync.WaitGroup
	var copyErr error
	copyOthers := func() { copyErr = parallel.Guard(func() error { return output.Concat(ctx, t.rows, others) }) }
	if len(others) > 0 && j.scheduler.Workers() > 1 && t.rows.Len > j.batchSize {
		copying.Go(copyOthers)
	} else if len(others) > 0 {
		copyOthers()
	}
	defer copying.Wait() // The output may not be released under it, even by a panic.
	err := output.Concat(ctx, t.rows, keys)
	if err == nil {
		err = t.indexKeys(&expr.Task{Context: ctx}, op, columns)
	}
	if copying.Wait(); cmp.Or(err, copyErr) != nil {
		return nil, cmp.Or(err, copyErr)
	}
	return t, t.finish()
}

// indexKeys reads only the columns that the keys do.
func (t *joinTable) indexKeys(task *expr.Task, op *physical.Join, columns []*expr.Column) (err error) {
	if len(op.NullSafe) == 0 {
		if t.rows.Len > 1 {
			t.next = append(slices.Clone(vector.Sequence(t.rows.Len)[1:]), hashtable.Missing)
		}
		return nil
	}
	if t.keys, err = eval.New(op.Sides[physical.Build].Keys, columns, task).Run(t.rows); err != nil {
		return err
	}
	if t.index, err = hashtable.NewIndex(task.Context, t.keys, op.NullSafe); err != nil {
		return err
	}
	t.next, t.nullKey = t.index.Next, op.NullAware && slices.Contains(t.keys[0].Nulls, true)
	return nil
}

// finish readies a table whose rows and index are there, and reserves its true size.
func (t *joinTable) finish() error {
	for _, col := range t.rows.Cols {
		dict := *col
		dict.Nulls, t.dicts = nil, append(t.dicts, &dict)
	}
	size := t.rows.Size()
	if t.index != nil {
		size += t.index.Size()
	}
	return t.memory.Hold(size)
}

// recycle gives up the index's memory, once nothing probes it.
func (t *joinTable) recycle() {
	if t.index != nil {
		t.index.Recycle()
	}
}

// keySet returns the values of one integer key.
func (t *joinTable) keySet(key int) *hashtable.IntSet {
	if t.index.Set != nil {
		return t.index.Set
	}
	return hashtable.NewIntSet(kernel.Int64s(t.keys[key], new([]int64)), t.keys[key].Nulls)
}

// newFlags returns flags in which one prober marks the rows that it matches.
func (t *joinTable) newFlags() []bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.matched = append(t.matched, make([]bool, t.rows.Len))
	return t.matched[len(t.matched)-1]
}
