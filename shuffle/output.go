// Package shuffle moves rows between the partitions of stages: it assigns rows
// to partitions, holds what map tasks write, in memory or on disk, and merges
// or cuts partitions by their size. It is not offered to users and may change.
package shuffle

import (
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// Output is what the map tasks of one exchange wrote. Each task writes only its
// own part, and it is read only once all have finished.
type Output struct {
	columns    []types.DataType
	partitions int
	tasks      [][]block
	file       spill.File
	blockBytes int64
	overhead   int64 // of the vectors that describe a block
	Storage
}

// Storage is where an Output keeps its rows.
type Storage struct {
	Memory  *memory.Reservation
	Dir     spill.Dir     // for the rows that memory has no room for
	Spilled *atomic.Int64 // counts the bytes written there
	// BatchBytes is the [memory.Account.BatchBytes] of the job. It bounds the buffers of writers and readers.
	BatchBytes int64
}

// block is rows ordered by partition, with an index, so that any run of
// partitions is one run of rows, and many small partitions cost no more than one.
type block struct {
	len    int
	bytes  int64
	starts []int32 // the first row of each partition, and then the row count; nil if all is in partition 0

	rows     *vector.Batch // nil if the block is in the file,
	offset   int64         // at this offset,
	segments []uint32      // from which each partition's segment starts this far
}

func (b block) span(from, to int) (int, int) {
	switch {
	case b.starts != nil:
		return int(b.starts[from]), int(b.starts[to])
	case from == 0:
		return 0, b.len
	}
	return 0, 0
}

// size returns the bytes in a partition, taking the block's rows to be of one size.
func (b block) size(partition int) int64 {
	from, to := b.span(partition, partition+1)
	return b.bytes * int64(to-from) / int64(b.len)
}

// NewOutput returns an empty output, which must be released.
func NewOutput(columns []types.DataType, tasks, partitions int, s Storage) *Output {
	o := &Output{columns: columns, partitions: partitions, tasks: make([][]block, tasks), Storage: s}
	o.overhead = vector.OverheadOf(columns...)
	o.blockBytes = max(min(s.BatchBytes/2, mostBlockBytes), 2*o.overhead, leastBlockBytes)
	return o
}

// Release drops the rows. No batch that was read from o may be used afterwards.
func (o *Output) Release() {
	o.tasks = nil
	o.Memory.Release()
	o.file.Close()
}

// KeepTasks drops what all but the first n tasks wrote.
func (o *Output) KeepTasks(n int) { o.tasks = o.tasks[:n] }

// TaskRows returns how many rows one map task wrote.
func (o *Output) TaskRows(task int) int64 {
	var rows int64
	for _, b := range o.tasks[task] {
		rows += int64(b.len)
	}
	return rows
}

// Rows returns how many rows were written.
func (o *Output) Rows() int64 {
	var rows int64
	for task := range o.tasks {
		rows += o.TaskRows(task)
	}
	return rows
}

// Sizes returns the bytes in each partition.
func (o *Output) Sizes() []int64 {
	sizes := make([]int64, o.partitions)
	for _, blocks := range o.tasks {
		for _, b := range blocks {
			for p := range sizes {
				sizes[p] += b.size(p)
			}
		}
	}
	return sizes
}

// Tasks returns the number of map tasks.
func (o *Output) Tasks() int { return len(o.tasks) }

// TaskSizes returns the bytes that each map task wrote to a partition.
func (o *Output) TaskSizes(partition int) []int64 {
	sizes := make([]int64, len(o.tasks))
	for task, blocks := range o.tasks {
		for _, b := range blocks {
			sizes[task] += b.size(partition)
		}
	}
	return sizes
}

// ByTask returns a span for what each map task wrote to an output of one partition.
func (o *Output) ByTask() []physical.Span {
	spans := make([]physical.Span, len(o.tasks))
	for task := range spans {
		spans[task] = physical.Span{To: 1, FirstTask: task, EndTask: task + 1}
	}
	return spans
}
