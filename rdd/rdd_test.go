package rdd_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
)

func start(t *testing.T, master string, settings ...string) *session.Session {
	o := session.Builder().Master(master).Logger(slog.New(slog.DiscardHandler))
	for s := range slices.Chunk(settings, 2) {
		o = o.Config(s[0], s[1])
	}
	s, err := o.Create()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Stop()) })
	return s
}

func collect[T any](t *testing.T, r rdd.RDD[T]) []T {
	t.Helper()
	all, err := r.Collect(t.Context())
	require.NoError(t, err)
	return all
}

func upTo(n int) (all []int) {
	for i := range n {
		all = append(all, i)
	}
	return all
}

func add(a, b int) int { return a + b }

type pair = rdd.Pair[int, int]

func byParity(s *session.Session, partitions int) rdd.RDD[pair] {
	return rdd.KeyBy(rdd.Parallelize(s, upTo(10), partitions), func(i int) int { return i % 2 })
}

func TestNarrowStepsAreLazyAndInterleave(t *testing.T) {
	var calls []string
	note := func(step string, i int) int { calls = append(calls, fmt.Sprint(step, i)); return i }
	kept := rdd.Parallelize(start(t, "local"), upTo(3)).Filter(func(i int) bool { return note("filter", i) != 1 })
	r := rdd.FlatMap(rdd.Map(kept, func(i int) int { return note("map", i) }), func(i int) []int { return []int{note("flat", i), 9} })
	require.Empty(t, calls)
	require.Equal(t, []int{0, 9, 2, 9}, collect(t, r))
	require.Equal(t, []string{"filter0", "map0", "flat0", "filter1", "filter2", "map2", "flat2"}, calls)
}

func TestASecondActionSkipsTheMapStage(t *testing.T) {
	s, calls := start(t, "local"), 0
	var stages []event.Status
	defer s.Listen(func(e event.Event) {
		if e.Kind == event.StageEnded {
			stages = append(stages, e.Stage.Status)
		}
	})()
	sums := rdd.ReduceByKey(rdd.MapValues(byParity(s, 3), func(i int) int { calls++; return i }), add)
	for range 2 {
		require.ElementsMatch(t, []pair{{0, 20}, {1, 25}}, collect(t, sums))
	}
	require.Equal(t, 10, calls)
	require.Equal(t, []event.Status{event.Succeeded, event.Succeeded, event.Skipped, event.Succeeded}, stages)
	text, err := sums.DebugString(t.Context())
	require.NoError(t, err)
	require.Regexp(t, `^\(3\) ReduceByKey at rdd_test.go:\d+\n.*\+-\(3\) MapValues .*\n.*KeyBy .*\n.*Parallelize `, text)
}

func TestDefaultPartitioner(t *testing.T) {
	custom := rdd.NewPartitioner(2, func(k int) int { return k })
	for _, c := range []struct {
		parallelism string
		other       int
		given       []rdd.Partitioner
		want        rdd.Partitioner
	}{{"0", 19, nil, custom}, {"0", 20, nil, rdd.Partitions(20)}, {"7", 20, nil, rdd.Partitions(7)}, {"2", 20, nil, custom}, {"7", 3, []rdd.Partitioner{rdd.Partitions(5)}, rdd.Partitions(5)}} {
		s := start(t, "local", "spark.default.parallelism", c.parallelism)
		joined := rdd.Join(rdd.ReduceByKey(byParity(s, 3), add, custom), rdd.Map(rdd.ReduceByKey(byParity(s, 1), add, rdd.Partitions(c.other)), func(p pair) pair { return p }), c.given...)
		got, err := joined.Partitioner(t.Context())
		require.NoError(t, err)
		require.True(t, got == c.want, "%v", c)
		require.ElementsMatch(t, []rdd.Both[int, int]{{20, 20}, {25, 25}}, collect(t, rdd.Values(joined)))
	}
	for parallelism, want := range map[string]int{"0": 3, "7": 7} {
		n, err := rdd.ReduceByKey(byParity(start(t, "local", "spark.default.parallelism", parallelism), 3), add).NumPartitions(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, n)
	}
}

func TestATaskThatIsTriedAgainCountsOnce(t *testing.T) {
	s := start(t, "local[2,2]")
	seen, broken := rdd.LongAccumulator(s, "seen"), errors.New("broken")
	flaky := rdd.Parallelize(s, upTo(100_000), 2).FilterContext(func(ctx context.Context, i int) (bool, error) {
		if seen.Add(ctx, 1); i == 45_000 && rdd.Attempt(ctx) == 0 {
			return false, broken
		}
		return true, nil
	})
	require.Len(t, collect(t, flaky.Repartition(3)), 100_000)
	rows, err := flaky.ToDataFrame().Count(t.Context())
	require.NoError(t, err)
	require.Equal(t, []int64{100_000, 200_000}, []int64{rows, seen.Value()})
	require.ErrorIs(t, flaky.Foreach(t.Context(), func(context.Context, int) error { return broken }), broken)
}

func TestSpillingKeepsAnswersAndStopFreesMemory(t *testing.T) {
	type key struct {
		name string
		id   int
	}
	type value struct{ ids []int }
	const n, keys = 60_000, 20_000
	s, spilled := start(t, "local[2]", "gosql.memory.limit", "1m"), int64(0)
	defer s.Listen(func(e event.Event) {
		if e.Kind == event.StageEnded && e.Stage.Write == nil {
			spilled = e.Stage.SpilledBytes
		}
	})()
	pairs := rdd.MapToPair(rdd.Parallelize(s, upTo(n)), func(i int) (key, value) { return key{fmt.Sprint(i % keys), i % keys}, value{[]int{i}} }).Cache()
	join := func(all ...value) (v value) {
		for _, part := range all {
			v.ids = append(v.ids, part.ids...)
		}
		return v
	}
	for _, r := range []rdd.RDD[rdd.Pair[key, value]]{
		rdd.ReduceByKey(pairs, func(a, b value) value { return join(a, b) }),
		rdd.MapValues(rdd.GroupByKey(pairs), func(all []value) value { return join(all...) }),
	} {
		require.Len(t, collect(t, r), keys)
		require.Positive(t, spilled)
		for i, p := range collect(t, rdd.SortBy(r, func(p rdd.Pair[key, value]) int { return p.Key.id })) {
			require.Equal(t, rdd.Pair[key, value]{key{fmt.Sprint(i), i}, value{[]int{i, i + keys, i + 2*keys}}}, p)
		}
	}
	want := upTo(4 * n)
	sorted := rdd.SortBy(rdd.Parallelize(s, want), func(i int) int { return i % 5 })
	slices.SortStableFunc(want, func(a, b int) int { return a%5 - b%5 })
	require.True(t, slices.Equal(want, collect(t, sorted)))
	require.NoError(t, s.Stop())
	require.Eventually(t, func() bool { runtime.GC(); return (*engine.Engine)(s).Runtime().Memory.Used() == 0 }, 20*time.Second, time.Millisecond)
	runtime.KeepAlive([]any{pairs, sorted})
}

func TestElementsMakeTheRoundTripOrAreRefused(t *testing.T) {
	type tree struct {
		at       time.Time
		kids     []*tree
		counts   map[string][]byte
		pair     [2]string
		nothings []int
	}
	s := start(t, "local")
	want := []tree{{}, {time.Unix(5, 6).In(time.FixedZone("x", 60)), []*tree{nil, {pair: [2]string{"a", "词"}}}, map[string][]byte{"k": {1}, "": nil}, [2]string{}, []int{}}}
	require.Equal(t, want, collect(t, rdd.Parallelize(s, want).Repartition(1)))
	_, err := rdd.Parallelize(s, []struct{ f func() }{{}}).Cache().Count(t.Context())
	require.ErrorContains(t, err, "its f is a func()")
	_, err = rdd.Distinct(rdd.Parallelize(s, []*int{nil})).Count(t.Context())
	require.ErrorContains(t, err, "cannot be a key")
	rdd.RegisterCodec(func(e error) ([]byte, error) { return []byte(e.Error()), nil }, func(b []byte) (error, error) { return errors.New(string(b)), nil })
	require.EqualError(t, collect(t, rdd.Parallelize(s, []error{errors.New("kept")}).Repartition(1))[0], "kept")
}

func TestPanicsAndCancellationEndTheJob(t *testing.T) {
	r := rdd.Parallelize(start(t, "local[2]"), upTo(2))
	_, err := rdd.Map(r, func(i int) int { return 1 / i }).Count(t.Context())
	require.Regexp(t, `(?s)divide by zero.*rdd_test.go`, err)
	ctx, cancel := context.WithCancel(t.Context())
	endless := rdd.FlatMapSeq(r, func(i int) iter.Seq[int] {
		return func(yield func(int) bool) {
			for yield(i) {
				cancel()
			}
		}
	})
	_, err = endless.Count(ctx)
	require.ErrorIs(t, err, context.Canceled)
	taken, err := endless.Take(t.Context(), 2)
	require.NoError(t, err)
	require.Equal(t, []int{0, 0}, taken)
}

func TestDataFramesAndFiles(t *testing.T) {
	s, folder := start(t, "local[2]"), filepath.Join(t.TempDir(), "out")
	r := rdd.FromDataFrame[int](s.Range(5000))
	rows, err := dataframe.Collect[int](t.Context(), r.Union(r).Coalesce(3).ToDataFrame())
	require.NoError(t, err)
	require.Equal(t, append(upTo(5000), upTo(5000)...), rows)
	sum, err := rdd.Distinct(r.Union(r)).Reduce(t.Context(), add)
	require.NoError(t, err)
	require.Equal(t, 4999*2500, sum)
	require.NoError(t, rdd.Parallelize(s, upTo(3)).SaveAsTextFile(t.Context(), folder))
	require.Equal(t, []string{"0", "1", "2"}, collect(t, rdd.TextFile(s, folder)))
	require.NoError(t, os.RemoveAll(folder))
	_, err = rdd.TextFile(s, folder).Count(t.Context())
	require.ErrorContains(t, err, folder)
}
