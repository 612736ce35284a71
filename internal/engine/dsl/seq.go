package dsl

import (
	"context"
	"iter"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// Pump lends the rows of a user's iterator, which rows returns, to emit as batches.
func Pump[T any](ctx context.Context, name string, w gotype.RowWriter, rows func() iter.Seq2[T, error], emit func(*vector.Batch) error) (err error) {
	defer Recover(name, &err)
	sink, done := gotype.NewSink[T](w, emit), ctx.Done()
	for row, err := range rows() {
		select {
		case <-done:
			return context.Cause(ctx)
		default:
		}
		if err != nil {
			return SourceFailed(name, err)
		}
		if err := sink.Add(row); err != nil {
			return err
		}
	}
	if err := context.Cause(ctx); err != nil { // The iterator may have ended early because of it.
		return err
	}
	return sink.Flush()
}

// SourceFailed returns an error of a user's source as one of ours that wraps it, and nil for nil.
func SourceFailed(name string, err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf("FAILED_READ_SOURCE", "reading %s failed: %w", name, err)
}
