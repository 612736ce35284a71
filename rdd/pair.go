package rdd

import (
	"cmp"
	"context"

	"github.com/gosql-engine/gosql/rdd/internal/lineage"
)

// Pair is an element of an RDD that has keys.
//
// Keys are equal as in a Go map. One that is grouped or partitioned by may hold
// no pointer, channel or interface, since its copy would be another key. That rules out time.Time.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// Partitioner says which partition each key lies in. A step whose input has a
// Partitioner that is == to its own needs no shuffle.
type Partitioner struct{ p lineage.Partitioner }

// Partitions returns the partitioner that spreads keys over n partitions by their hash.
func Partitions(n int) Partitioner { return Partitioner{lineage.Partitioner{Count: n}} }

// NewPartitioner returns a partitioner that is equal to no other. Fn returns a number from 0 to n-1.
func NewPartitioner[K comparable](n int, fn func(key K) int) Partitioner {
	return Partitioner{lineage.Partitioner{Count: n, Func: &fn}}
}

// NumPartitions returns the number of partitions, which is 0 for the zero Partitioner.
func (p Partitioner) NumPartitions() int { return p.p.Count }

func unwrap(partitioners []Partitioner) (all []lineage.Partitioner) {
	for _, p := range partitioners {
		all = append(all, p.p)
	}
	return all
}

// MapToPair replaces each element by the key and the value that fn returns for it.
func MapToPair[T, K, V any](r RDD[T], fn func(T) (K, V)) RDD[Pair[K, V]] {
	return RDD[Pair[K, V]]{lineage.Narrow(r.data(), "MapToPair", false, func(_ context.Context, emit func(Pair[K, V]) error) func(T) error {
		return func(element T) error {
			key, value := fn(element)
			return emit(Pair[K, V]{key, value})
		}
	})}
}

// KeyBy gives each element a key.
func KeyBy[T, K any](r RDD[T], key func(T) K) RDD[Pair[K, T]] {
	return mapAs(r, "KeyBy", false, func(element T) Pair[K, T] { return Pair[K, T]{key(element), element} })
}

// Keys returns the key of each pair.
func Keys[K, V any](r RDD[Pair[K, V]]) RDD[K] {
	return mapAs(r, "Keys", false, func(p Pair[K, V]) K { return p.Key })
}

// Values returns the value of each pair.
func Values[K, V any](r RDD[Pair[K, V]]) RDD[V] {
	return mapAs(r, "Values", false, func(p Pair[K, V]) V { return p.Value })
}

// MapValues replaces the value of each pair. Unlike [Map], it keeps the partitioner.
func MapValues[K, V, U any](r RDD[Pair[K, V]], fn func(V) U) RDD[Pair[K, U]] {
	return mapAs(r, "MapValues", true, func(p Pair[K, V]) Pair[K, U] { return Pair[K, U]{p.Key, fn(p.Value)} })
}

// PartitionBy moves each pair to the partition of its key.
func PartitionBy[K comparable, V any](r RDD[Pair[K, V]], p Partitioner) RDD[Pair[K, V]] {
	return RDD[Pair[K, V]]{lineage.PartitionBy(r.data(), p.p)}
}

// SortByKey is [RDD.SortFunc] by ascending key.
func SortByKey[K cmp.Ordered, V any](r RDD[Pair[K, V]], partitions ...int) RDD[Pair[K, V]] {
	return r.SortFunc(func(a, b Pair[K, V]) int { return cmp.Compare(a.Key, b.Key) }, partitions...)
}

// ReduceByKey merges the values of each key with fn, which must be associative.
// It does so before the shuffle too. Keys come out in no set order.
//
// Give it a partitioner, a count as in Partitions(8), or neither. With neither it
// takes the partitioner of its input, or the largest among its inputs, unless that has a
// tenth or less of the largest input's partitions and fewer than the default. The
// default is spark.default.parallelism if that is set, or else the largest input's count.
func ReduceByKey[K comparable, V any](r RDD[Pair[K, V]], fn func(a, b V) V, partitioner ...Partitioner) RDD[Pair[K, V]] {
	return reduceAs(r, "ReduceByKey", fn, partitioner)
}

func reduceAs[K comparable, V any](
	r RDD[Pair[K, V]], name string, fn func(a, b V) V, partitioner []Partitioner,
) RDD[Pair[K, V]] {
	return combine(r, name, lineage.Combiner[V, V]{Create: func(v V) V { return v }, Add: fn, Merge: fn, MapSide: true}, partitioner)
}

func combine[K comparable, V, C any](
	r RDD[Pair[K, V]], name string, by lineage.Combiner[V, C], partitioner []Partitioner,
) RDD[Pair[K, C]] {
	return RDD[Pair[K, C]]{lineage.Combine[Pair[K, C]](r.data(), name, by, unwrap(partitioner))}
}

// AggregateByKey is [ReduceByKey] for a result of another type. Each partition starts a key from
// what zero returns and adds its values, and merge joins the results. Both may change their first argument.
func AggregateByKey[K comparable, V, A any](
	r RDD[Pair[K, V]], zero func() A, add func(A, V) A, merge func(a, b A) A, partitioner ...Partitioner,
) RDD[Pair[K, A]] {
	create := func(v V) A { return add(zero(), v) }
	return combine(r, "AggregateByKey", lineage.Combiner[V, A]{Create: create, Add: add, Merge: merge, MapSide: true}, partitioner)
}

// GroupByKey gathers the values of each key, in the order of r. Those of one key
// must fit in memory. The partitioner is as for [ReduceByKey], which does less work where it will do.
func GroupByKey[K comparable, V any](r RDD[Pair[K, V]], partitioner ...Partitioner) RDD[Pair[K, []V]] {
	return combine(r, "GroupByKey", lineage.Combiner[V, []V]{
		Create: func(v V) []V { return []V{v} },
		Add:    func(group []V, v V) []V { return append(group, v) },
		Merge:  func(a, b []V) []V { return append(a, b...) },
	}, partitioner)
}
