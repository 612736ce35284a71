package udf_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
)

func oneWorker(t *testing.T) *session.Session {
	spark, err := session.Builder().Master("local[1]").Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	return spark
}

// use runs a job that calls fn for each of the ids from 0 up to rows.
type use func(ctx context.Context, spark *session.Session, rows int64, fn func(int64) int64) error

func inSQL(query string, function func(fn func(int64) int64) udf.Function) use {
	return func(ctx context.Context, spark *session.Session, rows int64, fn func(int64) int64) error {
		if err := spark.Register("fn", function(fn)); err != nil {
			return err
		}
		df, _ := spark.SQL(ctx, fmt.Sprintf(query, rows)) // The error travels with df.
		_, err := df.Collect(ctx)
		return err
	}
}

func summing(fn func(int64) int64) udf.Function {
	return udf.Aggregate(
		func(sum *int64, id int64) error { *sum += fn(id); return nil },
		func(sum *int64, other int64) error { *sum += other; return nil },
		func(sum int64) (int64, error) { return sum, nil })
}

var uses = map[string]use{
	"scalar": inSQL("SELECT fn(id) FROM range(%d)", udf.Func1[int64, int64]),
	"lambda": inSQL("SELECT transform(sequence(id, id + %d - 1), x -> fn(x)) FROM range(1)", udf.Func1[int64, int64]),
	"table": inSQL("SELECT fn(id) FROM range(%d)", func(fn func(int64) int64) udf.Function {
		return udf.Table(udf.Func1(func(id int64) []int64 { return []int64{fn(id)} }))
	}),
	"aggregate":    inSQL("SELECT fn(id) FROM range(%d)", summing),
	"whole window": inSQL("SELECT fn(id) OVER () FROM range(%d)", summing),
	"Map": func(ctx context.Context, spark *session.Session, rows int64, fn func(int64) int64) error {
		_, err := dataframe.Map(spark.Range(rows), fn).Collect(ctx)
		return err
	},
	"Foreach": func(ctx context.Context, spark *session.Session, rows int64, fn func(int64) int64) error {
		return dataframe.Foreach(ctx, spark.Range(rows), func(id int64) error { fn(id); return nil })
	},
	"RDD": func(ctx context.Context, spark *session.Session, rows int64, fn func(int64) int64) error {
		_, err := rdd.Map(rdd.FromDataFrame[int64](spark.Range(rows), 1), fn).Collect(ctx)
		return err
	},
}

func TestACancelledQueryMakesNoFurtherCall(t *testing.T) {
	for name, run := range uses {
		ctx, cancel := context.WithCancel(t.Context())
		var calls atomic.Int64
		err := run(ctx, oneWorker(t), 2000, func(id int64) int64 {
			if calls.Add(1) == 3 {
				cancel()
			}
			return id
		})
		cancel()
		require.ErrorIs(t, err, context.Canceled, name)
		assert.EqualValues(t, 3, calls.Load(), name)
	}
}

func TestAFunctionMayQueryItsSessionUnderAnotherContext(t *testing.T) {
	for name, run := range uses {
		spark := oneWorker(t)
		var sum atomic.Int64
		require.NoError(t, run(t.Context(), spark, 4, func(id int64) int64 {
			count, err := spark.Range(id).Distinct().Repartition(2).Count(context.Background())
			assert.NoError(t, err, name)
			return sum.Add(count)
		}), name)
		assert.EqualValues(t, 0+1+2+3, sum.Load(), name)
	}
}

func TestAFunctionMayQueryItsSessionUnderItsOwnContext(t *testing.T) {
	spark := oneWorker(t)
	count := func(ctx context.Context, rows int64) (int64, error) {
		return spark.Range(rows).Repartition(2).Count(ctx)
	}
	require.NoError(t, spark.Register("scalar", udf.Func1Context(count)))
	require.NoError(t, spark.Register("batch", udf.Batch1Context(func(ctx context.Context, rows, out []int64) (err error) {
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = count(ctx, rows[i])
		}
		return err
	})))
	df, err := spark.SQL(t.Context(), "SELECT scalar(id), batch(id), scalar(n) FROM range(3), VALUES (scalar(7)) t(n)")
	require.NoError(t, err)
	got, err := text(t, df)
	require.NoError(t, err)
	assert.Equal(t, "[[0,0,7] [1,1,7] [2,2,7]]", got)
}

func TestWhatAFunctionReturnsAfterItsContextEndsIsDropped(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	waits := udf.Batch1Context(func(ctx context.Context, _, _ []int64) error {
		cancel()
		<-ctx.Done()
		return nil
	})
	_, err := oneWorker(t).Range(3).Select(waits.Call("id")).Collect(ctx)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAFunctionThatWaitsHoldsNoOtherQueryUp(t *testing.T) {
	spark := oneWorker(t)
	entered, answered, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		ended <- uses["scalar"](t.Context(), spark, 1, func(id int64) int64 {
			close(entered)
			<-answered
			return id
		})
	}()
	<-entered
	count, err := spark.Range(5).Repartition(2).Count(t.Context())
	close(answered)
	require.NoError(t, err)
	assert.EqualValues(t, 5, count)
	require.NoError(t, <-ended)
}
