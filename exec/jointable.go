package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// joinTable is a join's build rows, indexed by key. Probing does not change it.
type joinTable struct {
	rows   *vector.Batch
	dicts  []*vector.Vector // the string columns without their NULLs, to serve as dictionaries
	keys   []*vector.Vector
	index  *hashtable.Index // nil for a nested loop
	next   []int32          // the next row that matches what a row matches, or Missing; nil if none has one
	paths  []*pathIndex     // for each path of the join's search; nil to follow next instead
	memory *memory.Reservation
	// loopParts has the build input's parts of the join's loopPlan, if that is to be used.
	loopParts *vector.Batch
	// filters has the values that pass each of the join's filters, or nil where any may.
	filters []*hashtable.IntSet
	// shared lets all free workers fill a hash table.
	shared bool
	// nullKey tells a null-aware join that a key is NULL.
	nullKey bool

	mu sync.Mutex
	// matched has each prober's flags for the rows that it matched, if the join needs them.
	matched [][]bool
	// flagBytes is what is reserved for those.
	flagBytes int64
}

// tableSize estimates the memory of a joinTable before it is built.
func tableSize(bytes, rows int64) int64 { return bytes + 24*rows }

// flagSize returns the bytes in which so many probers mark the build rows that they match.
func flagSize(op *physical.Join, rows int64, probers int) int64 {
	if op.Sides[physical.Build].Keep == physical.KeepNone {
		return 0
	}
	return rows * int64(probers)
}

func newJoinTable(
	task *expr.Task, op *physical.Join, rows *vector.Batch, columns []*expr.Column, r *memory.Reservation,
) (*joinTable, error) {
	t := &joinTable{rows: rows, memory: r, flagBytes: flagSize(op, int64(rows.Len), 1)}
	if err := t.indexKeys(task, op, columns); err != nil {
		return nil, err
	}
	return t, t.finish(task, op, columns)
}

// These are the rows from which several workers copy a table's columns, and from which they index its keys.
// For fewer, one worker is as quick.
const (
	shareCopyFrom  = 2048
	shareIndexFrom = 64 << 10
)

// gatherTable is newJoinTable for the rows of a broadcast, on all the workers that are free.
// They first copy the columns, and each joins in indexing the keys when it has none left.
func gatherTable(
	ctx context.Context, op *physical.Join, output *shuffle.Output, columns []*expr.Column,
	r *memory.Reservation, keys *expr.Budget,
) (*joinTable, error) {
	defer keys.Forget() // The table reserves for its keys when it is finished.
	t := &joinTable{rows: newBatch(columns), memory: r}
	t.rows.Len, t.flagBytes = int(output.Rows()), flagSize(op, output.Rows(), parallel.Workers(ctx))
	// Part 0 is the columns that the keys read. Each part reads all blocks, so there is at most one for each worker.
	parts := make([][]int, 1)
	if t.rows.Len > shareCopyFrom && len(columns) > 1 {
		parts = make([][]int, min(parallel.Workers(ctx), len(columns)))
	}
	read := expr.Free(op.Sides[physical.Build].Keys...)
	for i, c := range columns {
		part := 0
		if len(parts) > 1 && !read.Has(c.ID) {
			part = 1 + i%(len(parts)-1)
		}
		parts[part] = append(parts[part], i)
	}
	t.shared = t.rows.Len > shareIndexFrom && parallel.Workers(ctx) > 1 &&
		r.FitsShared(output.Written().Bytes()+hashtable.SharedSize(t.rows.Len))
	err := parallel.Each(ctx, len(parts), func(ctx context.Context, part int) error {
		if err := output.Concat(ctx, t.rows, parts[part]); err != nil || part > 0 {
			return err
		}
		return t.indexKeys(&expr.Task{Context: ctx, Budget: keys}, op, columns)
	})
	if err != nil {
		return nil, err
	}
	task := &expr.Task{Context: ctx, Budget: keys}
	if err := t.fillFilters(task, op, columns); err != nil {
		return nil, err
	}
	return t, t.finish(task, op, columns)
}

// indexKeys reads only the columns that the keys do.
func (t *joinTable) indexKeys(task *expr.Task, op *physical.Join, columns []*expr.Column) (err error) {
	if len(op.NullSafe) == 0 {
		if t.rows.Len > 1 {
			t.next = append(slices.Clone(vector.Sequence(t.rows.Len)[1:]), hashtable.Missing)
		}
		return nil
	}
	program := eval.New(op.Sides[physical.Build].Keys, columns, task)
	defer program.Close()
	if t.keys, err = program.Run(t.rows); err != nil {
		return err
	}
	if t.index, err = t.newIndex(task.Context, t.keys, op.NullSafe); err != nil {
		return err
	}
	t.next, t.nullKey = t.index.Next, op.NullAware && slices.Contains(t.keys[0].Nulls, true)
	return nil
}

func (t *joinTable) newIndex(ctx context.Context, keys []*vector.Vector, nullSafe []bool) (*hashtable.Index, error) {
	if t.shared {
		return hashtable.NewSharedIndex(ctx, keys, nullSafe)
	}
	return hashtable.NewIndex(ctx, keys, nullSafe)
}

// finish readies a table whose rows and index are there, and reserves its true size.
func (t *joinTable) finish(task *expr.Task, op *physical.Join, columns []*expr.Column) error {
	t.dicts = make([]*vector.Vector, len(t.rows.Cols))
	for i, col := range t.rows.Cols {
		if col.Layout == vector.Bytes {
			t.dicts[i] = asDictionary(*col)
		}
	}
	if err := t.memory.Hold(t.size()); err != nil {
		return err
	}
	if err := t.indexPaths(task, op, columns); err != nil {
		return err
	}
	t.computeLoopParts(task, op, columns)
	return nil
}

func asDictionary(strings vector.Vector) *vector.Vector {
	longest := uint32(1)
	for _, s := range vector.Values[vector.Span](&strings) {
		longest = max(longest, s.Len)
	}
	strings.Nulls, strings.Longest = nil, longest
	return &strings
}

func (t *joinTable) size() int64 {
	size := t.rows.Size() + t.sizeBeside(t.keys) + t.flagBytes
	if t.index != nil {
		size += t.index.Size()
	}
	for _, set := range t.filters {
		if set != nil && (t.index == nil || set != t.index.Set) {
			size += set.Size()
		}
	}
	for _, path := range t.paths {
		if path.ranges != nil {
			size += path.size + path.ranges.Size()
		}
	}
	return size
}

// recycle gives up the memory of the hash tables, once nothing probes them.
func (t *joinTable) recycle() {
	for _, path := range t.paths {
		if path.keys != nil && path.keys != t.index {
			path.keys.Recycle()
		}
	}
	if t.index != nil {
		t.index.Recycle()
	}
}

// newFlags returns flags in which one prober marks the rows that it matches.
func (t *joinTable) newFlags() []bool {
	flags := make([]bool, t.rows.Len)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.matched = append(t.matched, flags)
	return flags
}
