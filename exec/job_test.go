package exec_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

func TestTheResultComesInTheOrderOfItsPartitions(t *testing.T) {
	for _, workers := range []int{1, 4} {
		rows, figures := newJob(t, workers, roomy).collect(numbers(50_000, 1, 23))
		assert.Equal(t, multiples(50_000, 1), rows)
		assert.Equal(t, 23, figures.Tasks)
	}
}

func TestAReaderThatStopsEndsTheTasks(t *testing.T) {
	var started atomic.Int32
	endless := hooked(numbers(1<<50, 1, 1000), func(*expr.Task) error {
		started.Add(1)
		return nil
	})
	stop := errors.New("stop")
	_, err := newJob(t, 2, roomy).Run(t.Context(), &physical.Stage{Body: endless}, func(*vector.Batch) error { return stop })
	require.ErrorIs(t, err, stop)
	assert.LessOrEqual(t, started.Load(), int32(2))
}

func TestAnExchangeKeepsItsRowsUntilTheyAreRead(t *testing.T) {
	for limit, spills := range map[int64]bool{roomy: false, 1: true} {
		job, stage := newJob(t, 3, limit), hashed(0, numbers(20_000, 1, 4), 5)
		figures := job.write(stage)
		assert.EqualValues(t, 20_000, figures.Written.Rows)
		assert.Len(t, figures.Written.Sizes, 5)
		assert.Equal(t, spills, figures.Describe().SpilledBytes > 0)
		assert.Equal(t, spills, job.pool.Used() == 0)

		rows, _ := job.collect(read(stage))
		slices.Sort(rows)
		assert.Equal(t, multiples(20_000, 1), rows)
		assert.Zero(t, job.pool.Used())
	}
}

func TestASharedExchangeStaysUntilTheJobCloses(t *testing.T) {
	x := &physical.Exchange{To: physical.Partitioning{Scheme: physical.AsIs, Count: 1}, Shared: &physical.Shared{}}
	job, stage := newJob(t, 2, roomy), &physical.Stage{Body: numbers(9000, 1, 3), Exchange: x}
	job.write(stage)
	for range 2 {
		rows, figures := job.collect(read(stage))
		assert.Equal(t, multiples(9000, 1), rows)
		assert.Equal(t, 3, figures.Tasks)
	}
	job.Close()
	assert.Zero(t, job.pool.Used())
}

// A plan that held the state of a run would count rows twice here, or show the race detector a write.
func TestJobsCanRunOnePlanAtOnce(t *testing.T) {
	table, joined := broadcastJoin(numbers(3000, 2, 3), numbers(2000, 3, 2))
	for i := range 3 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			job := newJob(t, 2, roomy)
			assert.EqualValues(t, 2000, job.write(table).Describe().Plan.Rows)
			rows, figures := job.collect(joined)
			assert.Equal(t, multiples(1000, 6), rows)
			assert.EqualValues(t, 1000, figures.Describe().Plan.Rows)
		})
	}
}

func TestALargeBroadcastJoinsAlikeOnAnyWorkers(t *testing.T) {
	const n, sparse = 90_000, 1_000_003
	for _, step := range []int{1, sparse} {
		for _, workers := range []int{1, 4} {
			job := newJob(t, workers, roomy)
			table, joined := broadcastJoin(numbers(n, 3*step, 5), numbers(n, step, 7))
			job.write(table)
			rows, _ := job.collect(joined)
			assert.Equal(t, multiples(n/3, 3*step), rows)
			assert.Zero(t, job.pool.Used())
		}
	}
}

func TestABroadcastThatDoesNotFitLeavesItsRows(t *testing.T) {
	job := newJob(t, 2, 1<<20)
	table, _ := broadcastJoin(numbers(1, 1, 1), numbers(40_000, 1, 3))
	require.True(t, job.write(table).Written.TooLarge)
	asIs := &physical.Exchange{To: physical.Partitioning{Scheme: physical.AsIs, Count: 1}}
	rows, _ := job.collect(physical.NewNode(&physical.Read{Stage: table.ID, Exchange: asIs}, table.Body.Columns))
	assert.Equal(t, multiples(40_000, 1), rows)
}

func TestStartedStagesRunTogether(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	meeting := make(chan struct{})
	meet := func(task *expr.Task) error {
		select {
		case meeting <- struct{}{}:
		case <-meeting:
		case <-task.Context.Done():
		}
		return task.Context.Err()
	}
	job := newJob(t, 2, roomy)
	first := job.Start(ctx, hashed(0, hooked(numbers(10, 1, 1), meet), 2))
	second := job.Start(ctx, hashed(1, hooked(numbers(20, 1, 1), meet), 2))
	figures, err := first.Wait()
	require.NoError(t, err)
	assert.EqualValues(t, 10, figures.Written.Rows)
	figures, err = second.Wait()
	require.NoError(t, err)
	assert.EqualValues(t, 20, figures.Written.Rows)
}

func TestAnAbandonedStageGivesUpItsWorkerAndItsRows(t *testing.T) {
	job, stuck := newJob(t, 1, roomy), make(chan struct{})
	needless := job.Start(t.Context(), hashed(0, hooked(numbers(20_000, 1, 2), func(task *expr.Task) error {
		if task.Partition == 1 {
			close(stuck)
			<-task.Context.Done()
		}
		return nil
	}), 2))
	next := job.Start(t.Context(), hashed(1, numbers(0, 1, 1), 2))
	<-stuck
	assert.Positive(t, job.pool.Used())
	needless.Abandon()
	_, err := next.Wait()
	require.NoError(t, err)
	assert.Zero(t, job.pool.Used())
}

func TestCloseEndsTheStagesThatRunOrWait(t *testing.T) {
	job := newJob(t, 1, roomy)
	untilCancelled := func(task *expr.Task) error {
		<-task.Context.Done()
		return nil
	}
	running := job.Start(t.Context(), hashed(0, hooked(numbers(10, 1, 1), untilCancelled), 2))
	waiting := job.Start(t.Context(), hashed(1, hooked(numbers(10, 1, 1), untilCancelled), 2))
	job.Close()
	_, err := running.Wait()
	require.ErrorIs(t, err, context.Canceled)
	_, err = waiting.Wait()
	require.ErrorIs(t, err, context.Canceled)
}

func TestAPanicOffTheCallersGoroutineIsTheStagesError(t *testing.T) {
	job := newJob(t, 2, roomy)
	broken := hooked(numbers(10, 1, 4), func(*expr.Task) error { panic("in a task") })
	_, err := job.Start(t.Context(), hashed(0, broken, 2)).Wait()
	require.ErrorContains(t, err, "in a task")

	job.Trace = new(trace.Bus).StartJob(t.Context(), func(e event.Event) {
		if e.Kind == event.StageEnded {
			panic("in a listener")
		}
	})
	_, err = job.Start(t.Context(), hashed(1, numbers(10, 1, 4), 2)).Wait()
	require.ErrorContains(t, err, "in a listener")
}
