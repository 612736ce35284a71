package exec

import (
	"context"
	"math/bits"
	"sort"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// share returns the part of n items that falls to a partition.
func share(n uint64, partition, partitions int) (from, to uint64) {
	at := func(p int) uint64 {
		hi, lo := bits.Mul64(n, uint64(p))
		quotient, _ := bits.Div64(hi, lo, uint64(partitions))
		return quotient
	}
	return at(partition), at(partition + 1)
}

func values(op *physical.Values) pipeline {
	total := 0
	for _, b := range op.Batches {
		total += b.Len
	}
	return pipeline{op.Partitions, func(w *worker) operator {
		var view vector.Batch
		return func(partition int, emit emitFunc) error {
			from, to := share(uint64(total), partition, op.Partitions)
			at := 0
			for _, b := range op.Batches {
				if err := b.Chunks(&view, max(int(from)-at, 0), min(int(to)-at, b.Len), w.batchSize, emit); err != nil {
					return err
				}
				at += b.Len
			}
			return nil
		}
	}}
}

func numbers(op *physical.Range) pipeline {
	return pipeline{op.Partitions, func(w *worker) operator {
		out := vector.NewBatch([]types.DataType{types.LongType})
		return func(partition int, emit emitFunc) error {
			for from, to := share(op.Count, partition, op.Partitions); from < to; from += uint64(out.Len) {
				out.Len = int(min(to-from, uint64(w.batchSize)))
				out.Cols[0].Reset(out.Len)
				ids, next := vector.Values[int64](out.Cols[0]), op.Start+int64(from)*op.Step
				for i := range ids {
					ids[i], next = next, next+op.Step
				}
				if err := emit(out); err != nil {
					return err
				}
			}
			return nil
		}
	}}
}

func (s *stageRun) union(ctx context.Context, n *physical.Node) (_ pipeline, err error) {
	inputs, ends, total := make([]pipeline, len(n.Inputs)), make([]int, len(n.Inputs)), 0
	for i, input := range n.Inputs {
		if inputs[i], err = s.prepare(ctx, input); err != nil {
			return pipeline{}, err
		}
		total += inputs[i].partitions
		ends[i] = total
	}
	return pipeline{total, func(w *worker) operator {
		// Partitions come in order, so only one input is open at a time.
		current, run := -1, operator(nil)
		return func(partition int, emit emitFunc) error {
			if i := sort.SearchInts(ends, partition+1); i != current {
				w.task.Budget.Forget()
				current, run = i, inputs[i].open(w)
			}
			// Below a union, functions such as rand see the partition's number within its own input.
			inner, outer := partition-ends[current]+inputs[current].partitions, w.task.Partition
			w.task.Partition = inner
			defer func() { w.task.Partition = outer }()
			return run(inner, func(b *vector.Batch) error {
				w.task.Partition = outer
				defer func() { w.task.Partition = inner }()
				return emit(b)
			})
		}
	}}, nil
}

// merge runs neighbouring partitions of its input as one.
func merge(input pipeline, most int) pipeline {
	partitions := max(min(input.partitions, most), 1)
	return pipeline{partitions, func(w *worker) operator {
		run := input.open(w)
		return func(partition int, emit emitFunc) error {
			for from, to := share(uint64(input.partitions), partition, partitions); from < to; from++ {
				if err := run(int(from), emit); err != nil {
					return err
				}
			}
			return nil
		}
	}}
}
