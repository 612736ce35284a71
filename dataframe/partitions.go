package dataframe

import (
	"cmp"
	"context"
	"iter"
	"reflect"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// MapPartitions calls fn once for each partition, several at a time, which suits
// work that needs setting up, such as a connection. T and U are as for [Map].
//
// Fn ranges over rows at most once, and passes its results to yield until that
// returns false, both on its own goroutine. If rows ends with an error the query
// fails whatever fn returns, so fn should undo its work. Ctx ends with the job.
func MapPartitions[T, U any](
	df DataFrame, fn func(ctx context.Context, rows iter.Seq2[T, error], yield func(U) bool) error,
) DataFrame {
	return df.over(partitionFunc[T, U]{"MapPartitions", fn})
}

// ForeachPartition runs df and calls fn for each partition, as [MapPartitions] does.
func ForeachPartition[T any](
	ctx context.Context, df DataFrame, fn func(ctx context.Context, rows iter.Seq2[T, error]) error,
) error {
	_, err := Collect[bool](ctx, df.over(partitionFunc[T, bool]{"ForeachPartition", func(ctx context.Context, rows iter.Seq2[T, error], _ func(bool) bool) error {
		return fn(ctx, rows)
	}}))
	return err
}

// Foreach runs df and calls fn for each row, from many goroutines at once. [Rows] gives them in order on one.
func Foreach[T any](ctx context.Context, df DataFrame, fn func(T) error) error {
	return ForeachPartition(ctx, df, func(_ context.Context, rows iter.Seq2[T, error]) error {
		for row, err := range rows {
			if err == nil {
				err = fn(row)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// PartitionID returns the number, from 0, of the partition for which
// [MapPartitions] or [ForeachPartition] made a context. For any other it is -1.
func PartitionID(ctx context.Context) int {
	if id, ok := ctx.Value(dsl.PartitionKey{}).(int); ok {
		return id
	}
	return -1
}

// partitionFunc is the payload of a Go function on partitions.
type partitionFunc[T, U any] struct {
	name string
	fn   func(context.Context, iter.Seq2[T, error], func(U) bool) error
}

func (f partitionFunc[T, U]) String() string { return f.name }

func (f partitionFunc[T, U]) Plan(q *builtin.QueryContext, inputs []logical.Plan) (logical.Plan, error) {
	reader, args, readErr := rowReader[T](logical.Schema(inputs[0]), expr.List(inputs[0].Output()), q.Settings)
	writer, writeErr := gotype.NewRowWriter(reflect.TypeFor[U](), nil)
	if err := cmp.Or(readErr, writeErr); err != nil {
		return nil, err
	}
	run := dsl.Partitions(f.name, f.fn, func(b *vector.Batch, yield func(T, error) bool) (bool, error) {
		return yieldRows(reader, gotype.AsStruct(b), yield)
	}, func(emit func(*vector.Batch) error) (func(U) error, func() error) {
		sink := gotype.NewSink[U](writer, emit)
		return sink.Add, sink.Flush
	})
	return &logical.MapPartitions{Input: inputs[0], Name: f.name, Fn: run, Args: args, Columns: dsl.NewColumns(writer.Schema)}, nil
}

// Repartition shuffles the rows into n partitions: by the hash of the keys, or
// with none, evenly. With n = 0 the count adapts to the data.
func (df DataFrame) Repartition(n int, keys ...any) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		node := &syntax.Repartition{At: b.At, Input: in, Count: n}
		if by := dsl.References(keys); len(by) > 0 {
			node.By = b.Exprs(by)
		}
		return node
	})
}

// RepartitionByRange shuffles the rows into n partitions that each hold a range
// of the sort keys. With n = 0 the count adapts to the data.
func (df DataFrame) RepartitionByRange(n int, key any, more ...any) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Repartition{At: b.At, Input: in, Count: n, ByRange: sortKeys(b, append([]any{key}, more...))}
	})
}

// Coalesce merges neighbouring partitions until there are at most n, without a shuffle.
func (df DataFrame) Coalesce(n int) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		if n < 1 {
			b.Fail(badArgument("cannot make %d partitions", n))
		}
		return &syntax.Repartition{At: b.At, Input: in, Count: n, Coalesce: true}
	})
}

// SortWithinPartitions is [DataFrame.OrderBy] within each partition, without a shuffle.
func (df DataFrame) SortWithinPartitions(keys ...any) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Sort{At: b.At, Input: in, Keys: sortKeys(b, keys), WithinPartitions: true}
	})
}
