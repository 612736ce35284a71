package rdd

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/rdd/internal/lineage"
	"github.com/gosql-engine/gosql/types"
)

// Count returns the number of elements.
func (r RDD[T]) Count(ctx context.Context) (int64, error) {
	return Aggregate(ctx, r, func() int64 { return 0 }, func(n int64, _ T) int64 { return n + 1 }, func(a, b int64) int64 { return a + b })
}

// Collect returns all elements, partition by partition.
func (r RDD[T]) Collect(ctx context.Context) (all []T, err error) {
	err = lineage.Run(ctx, r.data(), lineage.Gather[T](-1), func(parts [][]T) { all = slices.Concat(parts...) })
	return all, err
}

// All gives the elements that Collect would, and holds one partition at a time:
// it is Spark's toLocalIterator. An error comes last, with a zero T.
func (r RDD[T]) All(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		n, err := r.NumPartitions(ctx)
		for partition := 0; partition < n && err == nil; partition++ {
			var elements []T
			elements, err = lineage.Partition(ctx, r.d, partition)
			for i := 0; i < len(elements) && err == nil; i++ {
				if !yield(elements[i], nil) {
					return
				}
				err = ctx.Err()
			}
		}
		if err != nil {
			yield(*new(T), err)
		}
	}
}

// Take returns the first n elements, and computes few partitions beyond those that hold them.
func (r RDD[T]) Take(ctx context.Context, n int) ([]T, error) { return lineage.Take(ctx, r.data(), n) }

// First returns the first element. If there is none, the error has the class EMPTY_COLLECTION.
func (r RDD[T]) First(ctx context.Context) (first T, err error) {
	taken, err := r.Take(ctx, 1)
	return only(taken, err, "First")
}

func only[T any](values []T, err error, action string) (value T, _ error) {
	switch {
	case err != nil:
		return value, err
	case len(values) == 0:
		return value, dsl.Caller().Locate(types.Errorf("EMPTY_COLLECTION",
			"%s needs an element, and the RDD has none", action))
	}
	return values[0], nil
}

// Reduce merges the elements, in order, with fn, which must be associative. If
// there are none, the error has the class EMPTY_COLLECTION.
func (r RDD[T]) Reduce(ctx context.Context, fn func(a, b T) T) (T, error) {
	add := func(total []T, element T) []T {
		if total == nil {
			return []T{element}
		}
		total[0] = fn(total[0], element)
		return total
	}
	total, err := Aggregate(ctx, r, func() []T { return nil }, add, func(a, b []T) []T {
		if b == nil {
			return a
		}
		return add(a, b[0])
	})
	return only(total, err, "Reduce")
}

// Aggregate is Reduce for a result of another type. Each partition starts from what zero returns and
// adds its elements, and merge joins the results in order, to one more zero. Both may change their first argument.
func Aggregate[T, A any](
	ctx context.Context, r RDD[T], zero func() A, add func(A, T) A, merge func(a, b A) A,
) (total A, err error) {
	err = lineage.Run(ctx, r.data(), func(part *A) func(T) error {
		*part = zero()
		return func(element T) error {
			*part = add(*part, element)
			return nil
		}
	}, func(parts []A) {
		total = zero()
		for _, part := range parts {
			total = merge(total, part)
		}
	})
	return total, err
}

// ForeachPartition calls fn for each partition, as [MapPartitions] does. Under
// local[N,F] it may get a partition again, so its effects should be safe to repeat.
func (r RDD[T]) ForeachPartition(
	ctx context.Context, fn func(ctx context.Context, elements iter.Seq2[T, error]) error,
) error {
	_, err := RDD[struct{}]{lineage.MapPartitions(r.data(), "ForeachPartition", func(ctx context.Context, elements iter.Seq2[T, error], _ func(struct{}) bool) error {
		return fn(ctx, elements)
	})}.Count(ctx)
	return err
}

// Foreach calls fn for each element, from many goroutines at once, with the context of its task.
func (r RDD[T]) Foreach(ctx context.Context, fn func(ctx context.Context, element T) error) error {
	_, err := RDD[T]{lineage.Narrow(r.data(), "Foreach", false, func(ctx context.Context, _ func(T) error) func(T) error {
		return func(element T) error { return dsl.Failed("Foreach", fn(ctx, element)) }
	})}.Count(ctx)
	return err
}

// SaveAsTextFile writes each element as fmt.Println would, in order, into a new
// folder: all or nothing. For other formats and modes, use ToDataFrame's Write.
func (r RDD[T]) SaveAsTextFile(ctx context.Context, folder string) error {
	lines, ok := any(r).(RDD[string])
	if !ok {
		lines = Map(r, func(element T) string { return fmt.Sprint(element) })
	}
	return lines.ToDataFrame().Write().Text(ctx, folder)
}
