package rdd

import (
	"cmp"
	"context"
	"iter"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/rdd/internal/lineage"
)

// Map replaces each element by what fn returns for it.
func Map[T, U any](r RDD[T], fn func(T) U) RDD[U] { return mapAs(r, "Map", false, fn) }

func mapAs[T, U any](r RDD[T], name string, keepsKeys bool, fn func(T) U) RDD[U] {
	return RDD[U]{lineage.Narrow(r.data(), name, keepsKeys, func(_ context.Context, emit func(U) error) func(T) error {
		return func(element T) error { return emit(fn(element)) }
	})}
}

// MapErr is [Map] for a function whose error fails the task.
func MapErr[T, U any](r RDD[T], fn func(T) (U, error)) RDD[U] {
	return MapContext(r, func(_ context.Context, element T) (U, error) { return fn(element) })
}

// MapContext is [MapErr] for a function that needs the task's context, as for an accumulator.
func MapContext[T, U any](r RDD[T], fn func(context.Context, T) (U, error)) RDD[U] {
	return RDD[U]{lineage.Narrow(r.data(), "Map", false, func(ctx context.Context, emit func(U) error) func(T) error {
		return func(element T) error {
			result, err := fn(ctx, element)
			if err != nil {
				return dsl.Failed("Map", err)
			}
			return emit(result)
		}
	})}
}

// FlatMap replaces each element by those that fn returns for it.
func FlatMap[T, U any](r RDD[T], fn func(T) []U) RDD[U] {
	return FlatMapContext(r, func(_ context.Context, element T) ([]U, error) { return fn(element), nil })
}

// FlatMapErr is [FlatMap] for a function whose error fails the task.
func FlatMapErr[T, U any](r RDD[T], fn func(T) ([]U, error)) RDD[U] {
	return FlatMapContext(r, func(_ context.Context, element T) ([]U, error) { return fn(element) })
}

// FlatMapContext is [FlatMapErr] for a function that needs the task's context, as for an accumulator.
func FlatMapContext[T, U any](r RDD[T], fn func(context.Context, T) ([]U, error)) RDD[U] {
	return RDD[U]{lineage.Expand(r.data(), "FlatMap", false, func(ctx context.Context, emit func(U) error) func(T) error {
		return func(element T) error {
			results, err := fn(ctx, element)
			err = dsl.Failed("FlatMap", err)
			for i := 0; i < len(results) && err == nil; i++ {
				err = emit(results[i])
			}
			return err
		}
	})}
}

// FlatMapSeq is [FlatMap] for a function that returns an iterator, such as strings.FieldsSeq.
func FlatMapSeq[T, U any](r RDD[T], fn func(T) iter.Seq[U]) RDD[U] {
	return RDD[U]{lineage.Expand(r.data(), "FlatMap", false, func(_ context.Context, emit func(U) error) func(T) error {
		var err error
		yield := func(result U) bool {
			if err == nil {
				err = emit(result)
			}
			return err == nil
		}
		return func(element T) error {
			fn(element)(yield)
			return err
		}
	})}
}

// Filter keeps the elements for which fn is true.
func (r RDD[T]) Filter(fn func(T) bool) RDD[T] {
	return r.FilterContext(func(_ context.Context, element T) (bool, error) { return fn(element), nil })
}

// FilterErr is Filter for a function whose error fails the task.
func (r RDD[T]) FilterErr(fn func(T) (bool, error)) RDD[T] {
	return r.FilterContext(func(_ context.Context, element T) (bool, error) { return fn(element) })
}

// FilterContext is FilterErr for a function that needs the task's context, as for an accumulator.
func (r RDD[T]) FilterContext(fn func(context.Context, T) (bool, error)) RDD[T] {
	return RDD[T]{lineage.Narrow(r.data(), "Filter", true, func(ctx context.Context, emit func(T) error) func(T) error {
		return func(element T) error {
			if keep, err := fn(ctx, element); err != nil || !keep {
				return dsl.Failed("Filter", err)
			}
			return emit(element)
		}
	})}
}

// MapPartitions calls fn once for each partition, which suits work that needs setting up, such as a connection.
//
// Fn ranges over elements at most once, and passes its results to yield until that
// returns false, both on its own goroutine. If elements ends with an error the task
// fails whatever fn returns, so fn should undo its work. Ctx ends with the attempt.
func MapPartitions[T, U any](
	r RDD[T], fn func(ctx context.Context, elements iter.Seq2[T, error], yield func(U) bool) error,
) RDD[U] {
	return RDD[U]{lineage.MapPartitions(r.data(), "MapPartitions", fn)}
}

// PartitionID returns the number, from 0, of the partition for which a function got ctx. For any other context it is -1.
func PartitionID(ctx context.Context) int {
	partition, _ := lineage.Place(ctx)
	return partition
}

// Attempt returns how often the task of ctx has failed before. For any other context it is -1.
func Attempt(ctx context.Context) int {
	_, attempt := lineage.Place(ctx)
	return attempt
}

// Union returns the elements of r and then those of the others, with duplicates.
// If all have one partitioner it keeps that, and joins the partitions of each number.
func (r RDD[T]) Union(others ...RDD[T]) RDD[T] {
	all := []*lineage.Dataset[T]{r.data()}
	for _, other := range others {
		all = append(all, other.data())
	}
	return RDD[T]{lineage.Union(all)}
}

// Coalesce joins neighbouring partitions into at most n, without a shuffle.
func (r RDD[T]) Coalesce(n int) RDD[T] { return RDD[T]{lineage.Coalesce(r.data(), n)} }

// Repartition shuffles the elements evenly into n partitions.
func (r RDD[T]) Repartition(n int) RDD[T] { return RDD[T]{lineage.Repartition(r.data(), n)} }

// Distinct returns each element once. T must do as a key: see [Pair]. The partitioner is as for [ReduceByKey].
func Distinct[T comparable](r RDD[T], partitioner ...Partitioner) RDD[T] {
	keys := MapToPair(r, func(element T) (T, struct{}) { return element, struct{}{} })
	return Keys(reduceAs(keys, "Distinct", func(a, _ struct{}) struct{} { return a }, partitioner))
}

// SortFunc orders the elements as slices.SortStableFunc does, into ranges: as many as r has partitions, unless a count is given.
func (r RDD[T]) SortFunc(compare func(a, b T) int, partitions ...int) RDD[T] {
	return RDD[T]{lineage.Sort(r.data(), "Sort", compare, partitions)}
}

// SortBy is [RDD.SortFunc] by ascending key.
func SortBy[T any, K cmp.Ordered](r RDD[T], key func(T) K, partitions ...int) RDD[T] {
	return Values(SortByKey(KeyBy(r, key), partitions...))
}

// SortByDesc is [RDD.SortFunc] by descending key.
func SortByDesc[T any, K cmp.Ordered](r RDD[T], key func(T) K, partitions ...int) RDD[T] {
	return Values(KeyBy(r, key).SortFunc(func(a, b Pair[K, T]) int { return cmp.Compare(b.Key, a.Key) }, partitions...))
}
