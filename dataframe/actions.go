package dataframe

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// Schema returns df's columns. It may open files, but runs no job.
func (df DataFrame) Schema(ctx context.Context) (types.Schema, error) { return df.frame().Schema(ctx) }

// Columns returns the names in df's Schema.
func (df DataFrame) Columns(ctx context.Context) ([]string, error) {
	schema, err := df.Schema(ctx)
	return schema.Names(), err
}

// Count returns the number of rows.
func (df DataFrame) Count(ctx context.Context) (int64, error) {
	counts, err := Collect[int64](ctx, df.GroupBy().Count())
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// Collect returns all rows. T is a struct, whose exported fields take the
// columns named by their `gosql:"name"` tags or else by their own names, in any
// letter case; or a [Row]; or, for a single column, the type of its values.
//
// [types.Row] lists the Go type of each SQL type. Any other integer type will do
// for values that fit, and a slice, map or struct for a nested type. NULL needs a
// pointer, a sql.Null, a slice, a map or an interface. A value that T cannot hold is an error.
func Collect[T any](ctx context.Context, df DataFrame) ([]T, error) {
	// Batches wait until their number is known, as growing a slice of T costs more than filling it.
	var batches []*vector.Vector
	var reader gotype.Reader[T]
	total := 0
	err := read(ctx, df, func(r gotype.Reader[T], rows *vector.Vector) error {
		reader, batches, total = r, append(batches, rows), total+rows.Len
		return nil
	})
	if err != nil || total == 0 {
		return nil, err
	}
	all, at := make([]T, total), 0
	for k, rows := range batches {
		if batches[k] = nil; ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		for i := range rows.Len {
			if err := reader.Read(rows, i, &all[at+i]); err != nil {
				return nil, dsl.Caller().Locate(err)
			}
		}
		at += rows.Len
	}
	return all, nil
}

var errLeft = errors.New("the loop was left")

// Rows streams the rows that [Collect] would return. An error comes last, with a
// zero T. A slow loop holds the job back, and leaving it stops the job.
func Rows[T any](ctx context.Context, df DataFrame) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		left := false
		err := read(ctx, df, func(reader gotype.Reader[T], rows *vector.Vector) error {
			more, err := yieldRows(reader, rows, yield)
			if left = !more && err == nil; left {
				return errLeft
			}
			return err
		})
		if err != nil && !left {
			yield(*new(T), err)
		}
	}
}

func yieldRows[T any](reader gotype.Reader[T], rows *vector.Vector, yield func(T, error) bool) (more bool, err error) {
	var row T
	for i := range rows.Len {
		if err := reader.Read(rows, i, &row); err != nil || !yield(row, nil) {
			return false, err
		}
	}
	return true, nil
}

// First returns the first row as [Collect] would. If there is none, errors.Is finds [sql.ErrNoRows] in the error.
func First[T any](ctx context.Context, df DataFrame) (first T, err error) {
	rows, err := Collect[T](ctx, df.Limit(1))
	if len(rows) > 0 {
		return rows[0], nil
	}
	return first, cmp.Or(err, dsl.Caller().Locate(types.Errorf("ROW_NOT_FOUND",
		"the DataFrame is empty: %w", sql.ErrNoRows)))
}

// Collect returns all rows. The function [Collect] gives them as your own type.
func (df DataFrame) Collect(ctx context.Context) ([]Row, error) { return Collect[Row](ctx, df) }

// First returns the first row, as the function [First] does.
func (df DataFrame) First(ctx context.Context) (Row, error) { return First[Row](ctx, df) }

// Take returns the first n rows.
func (df DataFrame) Take(ctx context.Context, n int) ([]Row, error) { return df.Limit(n).Collect(ctx) }

// Head is [DataFrame.Take].
func (df DataFrame) Head(ctx context.Context, n int) ([]Row, error) { return df.Take(ctx, n) }

// Tail returns the last n rows. It reads them all.
func (df DataFrame) Tail(ctx context.Context, n int) ([]Row, error) {
	if n < 0 {
		return nil, df.fail(badArgument("Tail cannot return %d rows", n)).Err()
	}
	var last []Row
	for row, err := range Rows[Row](ctx, df) {
		if err != nil {
			return nil, err
		}
		last = append(last, row)
		last = last[max(len(last)-n, 0):]
	}
	return last, nil
}

// IsEmpty reports whether df has no rows.
func (df DataFrame) IsEmpty(ctx context.Context) (bool, error) {
	n, err := df.Limit(1).Count(ctx)
	return n == 0 && err == nil, err
}

// read runs df, and gives each batch to f as a struct vector, with its reader.
func read[T any](ctx context.Context, df DataFrame, f func(gotype.Reader[T], *vector.Vector) error) error {
	var reader gotype.Reader[T]
	frame := df.frame()
	start := func(schema types.Schema) (err error) {
		reader, err = gotype.NewRowReader[T](schema, zoneOf(frame.Engine().Settings().Current()))
		return err
	}
	return dsl.Caller().Locate(frame.Stream(ctx, start, func(b *vector.Batch) error { return f(reader, gotype.AsStruct(b)) }))
}
