package parallel_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/parallel"
)

// The tests that count goroutines run on synctest's clock, where a sleep ends only
// once every other goroutine is blocked, and where a deadlock fails the test.

// gauge counts the pieces of work that are under way.
type gauge struct {
	mu               sync.Mutex
	now, most, ended int
}

func (g *gauge) work() {
	g.mu.Lock()
	g.now++
	g.most = max(g.most, g.now)
	g.mu.Unlock()
	time.Sleep(time.Millisecond)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now--
	g.ended++
}

func (g *gauge) each(ctx context.Context, n int) error {
	return parallel.Each(ctx, n, func(context.Context, int) error {
		g.work()
		return nil
	})
}

// runTasks calls task once for each task of a set.
func runTasks(ctx context.Context, set *parallel.TaskSet, task func(*parallel.Worker) error) error {
	return set.Run(ctx, func(w *parallel.Worker) error {
		for w.Next() {
			if err := task(w); err != nil {
				return err
			}
		}
		return nil
	})
}

// runJob runs n tasks as a job of their own.
func runJob(ctx context.Context, s *parallel.Scheduler, n int, task func(*parallel.Worker) error) error {
	return runTasks(ctx, s.NewQueue(ctx).Add(n, parallel.OnDemand), task)
}

func TestEachUsesTheSlotsOfItsSchedulerAndNoMore(t *testing.T) {
	for _, workers := range []int{1, 3, 16} {
		synctest.Test(t, func(t *testing.T) {
			ctx := parallel.WithScheduler(t.Context(), parallel.NewScheduler(workers))
			var g gauge
			require.NoError(t, g.each(ctx, 50))
			assert.Equal(t, workers, parallel.Workers(ctx))
			assert.Equal(t, workers, g.most)
			assert.Equal(t, 50, g.ended)
		})
	}
}

func TestWorkInsideTasksEndsAndStaysWithinTheSlots(t *testing.T) {
	for _, workers := range []int{1, 4} {
		synctest.Test(t, func(t *testing.T) {
			s := parallel.NewScheduler(workers)
			var g gauge
			require.NoError(t, runJob(t.Context(), s, 6, func(w *parallel.Worker) error {
				return parallel.Each(w.Context, 3, func(ctx context.Context, _ int) error {
					return runJob(ctx, s, 2, func(w *parallel.Worker) error { return g.each(w.Context, 5) })
				})
			}))
			assert.Equal(t, workers, g.most)
			assert.Equal(t, 6*3*2*5, g.ended)
		})
	}
}

func TestJobsShareTheSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := parallel.NewScheduler(3)
		var g gauge
		var jobs sync.WaitGroup
		for range 4 {
			jobs.Go(func() {
				assert.NoError(t, runJob(t.Context(), s, 10, func(w *parallel.Worker) error { return g.each(w.Context, 2) }))
			})
		}
		jobs.Wait()
		assert.Equal(t, 3, g.most)
		assert.Equal(t, 80, g.ended)
	})
}

func TestAFailureIsTheErrorCancelsTheRestAndFreesTheSlots(t *testing.T) {
	failures := map[string]func() error{
		"refused": func() error { return errors.New("refused") },
		"broken":  func() error { panic("broken") },
		"Goexit": func() error {
			runtime.Goexit()
			return nil
		},
	}
	for message, fail := range failures {
		synctest.Test(t, func(t *testing.T) {
			s := parallel.NewScheduler(2)
			ctx := parallel.WithScheduler(t.Context(), s)
			var calls atomic.Int32
			call := func(ctx context.Context, fails bool) error {
				calls.Add(1)
				if fails {
					synctest.Wait()
					return fail()
				}
				<-ctx.Done()
				return ctx.Err()
			}
			// The first call of Each, and worker 0, are on the test's goroutine, which Goexit would end.
			err := parallel.Each(ctx, 8, func(ctx context.Context, i int) error { return call(ctx, i == 1) })
			require.ErrorContains(t, err, message)
			err = runJob(ctx, s, 8, func(w *parallel.Worker) error { return call(w.Context, w.Number == 1) })
			require.ErrorContains(t, err, message)
			assert.EqualValues(t, 4, calls.Load())

			var g gauge
			require.NoError(t, g.each(ctx, 4))
			assert.Equal(t, 2, g.most)
		})
	}
}

func TestALaterSetGetsTheWorkersThatAnEarlierOneLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := parallel.NewScheduler(3).NewQueue(t.Context())
		var running [3]atomic.Int32
		var ends [3]chan struct{}
		var sets sync.WaitGroup
		for i, tasks := range []int{2, 5, 5} {
			set := queue.Add(tasks, parallel.OnDemand)
			ends[i] = make(chan struct{})
			sets.Go(func() {
				assert.NoError(t, runTasks(t.Context(), set, func(*parallel.Worker) error {
					running[i].Add(1)
					defer running[i].Add(-1)
					<-ends[i]
					return nil
				}))
			})
		}
		for i, want := range [][]int32{{2, 1, 0}, {0, 3, 0}, {0, 0, 3}} {
			synctest.Wait()
			assert.Equal(t, want, []int32{running[0].Load(), running[1].Load(), running[2].Load()})
			close(ends[i])
		}
		sets.Wait()
	})
}

func TestASetThatIsCancelledInLineHoldsNoOtherUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := parallel.NewScheduler(1).NewQueue(t.Context())
		first := queue.Add(1, parallel.OnDemand)
		second := queue.Add(1, parallel.OnDemand)
		third := queue.Add(1, parallel.OnDemand)
		ran := 0
		task := func(*parallel.Worker) error {
			ran++
			return nil
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		require.ErrorIs(t, runTasks(cancelled, second, task), context.Canceled)
		require.NoError(t, runTasks(t.Context(), first, task))
		require.NoError(t, runTasks(t.Context(), third, task))
		assert.Equal(t, 2, ran)
	})
}

func TestRunsAreTheSameWhicheverWorkerTakesThem(t *testing.T) {
	var mu sync.Mutex
	var open [2][]int
	var runs [][]int
	set := parallel.NewScheduler(2).NewQueue(t.Context()).Add(13, parallel.InRuns)
	require.NoError(t, runTasks(t.Context(), set, func(w *parallel.Worker) error {
		mu.Lock()
		defer mu.Unlock()
		if open[w.Number] = append(open[w.Number], w.Task); w.Last {
			runs, open[w.Number] = append(runs, open[w.Number]), nil
		}
		return nil
	}))
	assert.ElementsMatch(t, [][]int{{0, 1, 2, 3}, {4, 5, 6, 7}, {8}, {9}, {10}, {11}, {12}}, runs)
}

func TestATaskMayWaitForAJobThatKnowsNothingOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := parallel.NewScheduler(1)
		var nest func(depth int) error
		nest = func(depth int) error {
			return runJob(t.Context(), s, 2, func(*parallel.Worker) error {
				if depth == 0 {
					return nil
				}
				return nest(depth - 1)
			})
		}
		require.NoError(t, nest(3))

		var g gauge
		require.NoError(t, g.each(parallel.WithScheduler(t.Context(), s), 4))
		assert.Equal(t, 1, g.most, "the slots that were taken away have become more")
	})
}

func TestADeafTaskLosesItsSlotAndLinesUpAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := parallel.NewScheduler(1), time.Now()
		var other sync.WaitGroup
		require.NoError(t, runJob(t.Context(), s, 1, func(w *parallel.Worker) error {
			other.Go(func() {
				assert.NoError(t, runJob(t.Context(), s, 1, func(*parallel.Worker) error {
					assert.Less(t, time.Since(start), 100*time.Millisecond)
					return nil
				}))
			})
			time.Sleep(time.Hour)
			assert.False(t, w.ShouldYield())
			time.Sleep(time.Second)
			assert.True(t, w.ShouldYield())
			require.NoError(t, w.Yield())
			assert.False(t, w.ShouldYield())
			return nil
		}))
		other.Wait()
	})
}

func TestALongTaskLetsAShortJobThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := parallel.NewScheduler(1)
		var steps, seen atomic.Int32
		var short sync.WaitGroup
		require.NoError(t, runJob(t.Context(), s, 1, func(w *parallel.Worker) error {
			short.Go(func() {
				assert.NoError(t, runJob(t.Context(), s, 1, func(*parallel.Worker) error {
					seen.Store(steps.Load())
					return nil
				}))
			})
			for range 100 {
				steps.Add(1)
				time.Sleep(time.Millisecond)
				if w.ShouldYield() {
					require.NoError(t, w.Await(func() {}))
				}
			}
			return nil
		}))
		short.Wait()
		assert.Less(t, seen.Load(), int32(10))
	})
}

func TestOccupancyCountsTheTimeByBusySlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := parallel.NewScheduler(2)
		time.Sleep(7 * time.Millisecond)
		lengths := []time.Duration{2 * time.Millisecond, 5 * time.Millisecond}
		err := runTasks(t.Context(), s.NewQueue(t.Context()).Add(2, parallel.OnDemand), func(w *parallel.Worker) error {
			time.Sleep(lengths[w.Task])
			return nil
		})
		require.NoError(t, err)
		assert.Equal(t, []time.Duration{7 * time.Millisecond, 3 * time.Millisecond, 2 * time.Millisecond}, s.Occupancy())
	})
}
