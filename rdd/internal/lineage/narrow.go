package lineage

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
)

// Link is a narrow step within one task: it returns what takes an element, given what takes its results.
type Link[T, U any] func(ctx context.Context, emit func(U) error) func(T) error

// Narrow returns a step that handles an element at a time. If it keeps keys as they are, it keeps the partitioner.
func Narrow[T, U any](d *Dataset[T], name string, keepsKeys bool, link Link[T, U]) *Dataset[U] {
	return derive(name, []*Step{d.Step}, func(s *Step) (compute[U], error) {
		if keepsKeys {
			s.partitioner = d.partitioner
		}
		return func(t *Task, partition int, emit func(U) error) error {
			return d.each(t, partition, link(t.contextFor(partition), emit))
		}, nil
	})
}

// Expand is Narrow for a step that makes any number of elements of one, and so must notice cancellation itself.
func Expand[T, U any](d *Dataset[T], name string, keepsKeys bool, link Link[T, U]) *Dataset[U] {
	return Narrow(d, name, keepsKeys, func(ctx context.Context, emit func(U) error) func(T) error {
		t := taskOf(ctx)
		return link(ctx, func(value U) error {
			if err := t.check(); err != nil {
				return err
			}
			return emit(value)
		})
	})
}

var errLeft = errors.New("no more elements are wanted")

// MapPartitions returns a step that gives each partition to fn as an iterator.
func MapPartitions[T, U any](
	d *Dataset[T], name string, fn func(context.Context, iter.Seq2[T, error], func(U) bool) error,
) *Dataset[U] {
	return derive(name, []*Step{d.Step}, func(*Step) (compute[U], error) {
		return func(t *Task, partition int, emit func(U) error) error {
			var inputErr, outputErr error
			var ranged, left bool
			elements := func(yield func(T, error) bool) {
				err := invalid("the elements of a partition can be ranged over only once")
				if left = false; !ranged {
					ranged = true
					err = d.each(t, partition, func(value T) error {
						if left = !yield(value, nil); left {
							return errLeft
						}
						return nil
					})
				}
				if err != nil && !left {
					inputErr = cmp.Or(inputErr, err)
					yield(*new(T), err)
				}
			}
			err := fn(t.contextFor(partition), elements, func(value U) bool {
				if outputErr == nil {
					if outputErr = t.check(); outputErr == nil {
						outputErr = emit(value)
					}
				}
				return outputErr == nil
			})
			return cmp.Or(inputErr, outputErr, context.Cause(t.Context), dsl.Failed(name, err))
		}, nil
	})
}

// Union returns the partitions of all datasets in turn or, if they share a partitioner, joined number by number.
func Union[T any](all []*Dataset[T]) *Dataset[T] {
	parents := make([]*Step, len(all))
	for i, d := range all {
		parents[i] = d.Step
	}
	return derive("Union", parents, func(s *Step) (compute[T], error) {
		if p := all[0].partitioner; p.Count > 0 && !slices.ContainsFunc(parents, func(s *Step) bool { return s.partitioner != p }) {
			s.partitioner = p
			return func(t *Task, partition int, emit func(T) error) (err error) {
				for i := 0; i < len(all) && err == nil; i++ {
					err = all[i].each(t, partition, emit)
				}
				return err
			}, nil
		}
		for _, d := range all[1:] {
			s.partitions += d.partitions
		}
		return func(t *Task, partition int, emit func(T) error) error {
			i := 0
			for ; partition >= all[i].partitions; i++ {
				partition -= all[i].partitions
			}
			return all[i].each(t, partition, emit)
		}, nil
	})
}

// Coalesce joins neighbouring partitions into at most n.
func Coalesce[T any](d *Dataset[T], n int) *Dataset[T] {
	return derive("Coalesce", []*Step{d.Step}, func(s *Step) (compute[T], error) {
		return func(t *Task, partition int, emit func(T) error) (err error) {
			end := share(d.partitions, partition+1, s.partitions)
			for p := share(d.partitions, partition, s.partitions); p < end && err == nil; p++ {
				err = d.each(t, p, emit)
			}
			return err
		}, s.count([]int{min(n, d.partitions)}, 0)
	})
}
