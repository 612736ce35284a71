package rdd

import (
	"context"
	"database/sql"

	"github.com/gosql-engine/gosql/rdd/internal/lineage"
)

// Both is what the two sides of a join have for a key.
type Both[L, R any] struct {
	Left  L
	Right R
}

// CoGroup gathers the values that each key has on either side. Those of one key
// must fit in memory, as in all joins. The partitioner is as for [ReduceByKey].
func CoGroup[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], partitioner ...Partitioner,
) RDD[Pair[K, Both[[]V, []W]]] {
	return RDD[Pair[K, Both[[]V, []W]]]{lineage.CoGroup[Pair[K, Both[[]V, []W]]](left.data(), right.data(), unwrap(partitioner))}
}

// Join pairs each value on the left with each on the right that has its key.
func Join[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], partitioner ...Partitioner,
) RDD[Pair[K, Both[V, W]]] {
	return cross(CoGroup(left, right, partitioner...), "Join", inner[V], inner[W])
}

// LeftOuterJoin is [Join] that also keeps the left values whose key is not on the right.
func LeftOuterJoin[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], partitioner ...Partitioner,
) RDD[Pair[K, Both[V, sql.Null[W]]]] {
	return cross(CoGroup(left, right, partitioner...), "LeftOuterJoin", inner[V], outer[W])
}

// RightOuterJoin is [Join] that also keeps the right values whose key is not on the left.
func RightOuterJoin[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], partitioner ...Partitioner,
) RDD[Pair[K, Both[sql.Null[V], W]]] {
	return cross(CoGroup(left, right, partitioner...), "RightOuterJoin", outer[V], inner[W])
}

// FullOuterJoin is [Join] that also keeps the values whose key is on one side only.
func FullOuterJoin[K comparable, V, W any](
	left RDD[Pair[K, V]], right RDD[Pair[K, W]], partitioner ...Partitioner,
) RDD[Pair[K, Both[sql.Null[V], sql.Null[W]]]] {
	return cross(CoGroup(left, right, partitioner...), "FullOuterJoin", outer[V], outer[W])
}

func inner[V any](values []V) []V { return values }

// outer gives one value that is not Valid in place of none.
func outer[V any](values []V) []sql.Null[V] {
	all := make([]sql.Null[V], max(len(values), 1))
	for i, value := range values {
		all[i] = sql.Null[V]{V: value, Valid: true}
	}
	return all
}

func cross[K, V, W, L, R any](
	groups RDD[Pair[K, Both[[]V, []W]]], name string, lefts func([]V) []L, rights func([]W) []R,
) RDD[Pair[K, Both[L, R]]] {
	type group = Pair[K, Both[[]V, []W]]
	type joined = Pair[K, Both[L, R]]
	return RDD[joined]{lineage.Expand(groups.data(), name, true, func(_ context.Context, emit func(joined) error) func(group) error {
		return func(g group) error {
			matches := rights(g.Value.Right)
			for _, left := range lefts(g.Value.Left) {
				for _, right := range matches {
					if err := emit(joined{g.Key, Both[L, R]{left, right}}); err != nil {
						return err
					}
				}
			}
			return nil
		}
	})}
}
