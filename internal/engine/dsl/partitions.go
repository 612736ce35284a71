package dsl

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// PartitionKey is the key of the partition's number in the context of a user's function.
type PartitionKey struct{}

var errLeft = errors.New("the loop was left")

// Partitions runs a user's function on each partition. Read yields a batch's values
// and says whether more are wanted; open returns what takes the results of one partition.
func Partitions[T, U any](
	name string,
	fn func(context.Context, iter.Seq2[T, error], func(U) bool) error,
	read func(b *vector.Batch, yield func(T, error) bool) (more bool, err error),
	open func(emit func(*vector.Batch) error) (add func(U) error, flush func() error),
) expr.PartitionFunc {
	return func(task *expr.Task, input func(func(*vector.Batch) error) error, emit func(*vector.Batch) error) (err error) {
		defer Recover(name, &err)
		var inputErr, outputErr error
		ranged := false
		rows := func(yield func(T, error) bool) {
			if ranged {
				inputErr = types.Errorf("INVALID_PARAMETER_VALUE", "the rows of a partition can be ranged over only once")
				yield(*new(T), inputErr)
				return
			}
			ranged = true
			left := false
			err := input(func(b *vector.Batch) error {
				var ended error
				more, err := read(b, func(row T, _ error) bool {
					ended = task.Checkpoint()
					return ended == nil && yield(row, nil)
				})
				err = cmp.Or(ended, err)
				if left = !more && err == nil; left {
					return errLeft
				}
				return err
			})
			if err != nil && !left {
				inputErr = err
				yield(*new(T), err)
			}
		}
		add, flush := open(emit)
		err = fn(context.WithValue(task.Context, PartitionKey{}, task.Partition), rows, func(row U) bool {
			if outputErr == nil {
				outputErr = task.Checkpoint()
			}
			if outputErr == nil {
				outputErr = add(row)
			}
			return outputErr == nil
		})
		if err := cmp.Or(inputErr, outputErr, context.Cause(task.Context), Failed(name, err)); err != nil {
			return err
		}
		return flush()
	}
}
