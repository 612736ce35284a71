package rdd_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/rdd"
)

func TestOuterJoins(t *testing.T) {
	s := start(t, "local[2]")
	a := rdd.Parallelize(s, []pair{{Key: 1, Value: 10}, {Key: 2, Value: 20}})
	b := rdd.Parallelize(s, []pair{{Key: 2, Value: 7}, {Key: 3, Value: 8}})
	require.Equal(t, "[{1 {10 {0 false}}} {2 {20 {7 true}}}]", fmt.Sprint(collect(t, rdd.SortByKey(rdd.LeftOuterJoin(a, b)))))
	require.Equal(t, "[{2 {{20 true} 7}} {3 {{0 false} 8}}]", fmt.Sprint(collect(t, rdd.SortByKey(rdd.RightOuterJoin(a, b)))))
	require.Equal(t, "[{1 {{10 true} {0 false}}} {2 {{20 true} {7 true}}} {3 {{0 false} {8 true}}}]", fmt.Sprint(collect(t, rdd.SortByKey(rdd.FullOuterJoin(a, b)))))
}

func TestAggregateByKeyAndPartitionBy(t *testing.T) {
	squares := rdd.AggregateByKey(byParity(start(t, "local[2]"), 3), func() int { return 0 }, func(sum, i int) int { return sum + i*i }, add)
	placed := rdd.MapContext(rdd.PartitionBy(squares, rdd.NewPartitioner(2, func(key int) int { return 1 - key })),
		func(ctx context.Context, p pair) ([3]int, error) {
			return [3]int{rdd.PartitionID(ctx), p.Key, p.Value}, nil
		})
	require.Equal(t, [][3]int{{0, 1, 165}, {1, 0, 120}}, collect(t, placed))
}

func TestUnpersistComputesAgain(t *testing.T) {
	calls := 0
	r := rdd.Map(rdd.Parallelize(start(t, "local"), upTo(3)), func(i int) int { calls++; return i }).Cache()
	require.Equal(t, collect(t, r), collect(t, r))
	require.Equal(t, 3, calls)
	r.Unpersist()
	require.Equal(t, upTo(3), collect(t, r))
	require.Equal(t, 6, calls)
}

func TestBroadcastAndAccumulators(t *testing.T) {
	s := start(t, "local[2]")
	names := rdd.NewBroadcast(s, []string{"a", "b", "c"})
	halves, seen := rdd.DoubleAccumulator(s, "halves"), rdd.CollectionAccumulator[string](s, "seen")
	require.NoError(t, rdd.Parallelize(s, upTo(3), 3).Foreach(t.Context(), func(ctx context.Context, i int) error {
		halves.Add(ctx, float64(i)/2)
		seen.Add(ctx, names.Value()[i])
		return nil
	}))
	require.InDelta(t, 1.5, halves.Value(), 0)
	require.ElementsMatch(t, []string{"a", "b", "c"}, seen.Value())
}
