package lineage

import (
	"context"
	"errors"
	"slices"
)

// Fold is how an attempt makes a result of a partition. It gives each element to add.
type Fold[T, R any] func(result *R) (add func(T) error)

// foldRange runs a result stage on the partitions from first up to end.
func foldRange[T, R any](ctx context.Context, j *job, d *Dataset[T], first, end int, fold Fold[T, R]) ([]R, error) {
	results, s := make([]R, end-first), j.newStage(d.Step, end-first)
	return results, s.report(func() error {
		return s.run(ctx, first, func(t *Task, partition int) error {
			var result R
			if err := d.each(t, partition, fold(&result)); err != nil && !errors.Is(err, errLeft) {
				return err
			}
			results[partition-first] = result
			return nil
		})
	})
}

// Run runs a job, and gives finish the result of each partition. A panic in finish is the job's error too.
func Run[T, R any](ctx context.Context, d *Dataset[T], fold Fold[T, R], finish func([]R)) error {
	return d.runJob(ctx, func(ctx context.Context, j *job) error {
		results, err := foldRange(ctx, j, d, 0, d.partitions, fold)
		if err == nil {
			finish(results)
		}
		return err
	})
}

// Gather is the fold that keeps the first elements of a partition, or with a limit of -1 all.
func Gather[T any](limit int) Fold[T, []T] {
	return func(result *[]T) func(T) error {
		return func(value T) error {
			if *result = append(*result, value); len(*result) == limit {
				return errLeft
			}
			return nil
		}
	}
}

// Take returns the first n elements. It tries one partition, and then four times as many each round.
func Take[T any](ctx context.Context, d *Dataset[T], n int) (taken []T, err error) {
	if n < 0 {
		return nil, invalid("Take needs a count of 0 or more, but got %d", n)
	}
	err = d.runJob(ctx, func(ctx context.Context, j *job) error {
		for first, end := 0, 1; first < d.partitions && len(taken) < n; first, end = end, min(4*end, d.partitions) {
			parts, err := foldRange(ctx, j, d, first, end, Gather[T](n-len(taken)))
			if err != nil {
				return err
			}
			taken = append(taken, slices.Concat(parts...)...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return taken[:min(n, len(taken))], nil
}

// Partition returns the elements of one partition, by a job of its own.
func Partition[T any](ctx context.Context, d *Dataset[T], partition int) (elements []T, err error) {
	err = d.runJob(ctx, func(ctx context.Context, j *job) error {
		parts, err := foldRange(ctx, j, d, partition, partition+1, Gather[T](-1))
		elements = parts[0]
		return err
	})
	return elements, err
}
