// Package rdd is Spark's RDD: a lazy collection of Go values, cut into
// partitions, that Go functions transform. It shares a Session's workers,
// memory limit and spill files with its queries.
//
//	words := rdd.FlatMap(rdd.TextFile(spark, "words.txt"), strings.Fields)
//	ones := rdd.MapToPair(words, func(word string) (string, int) { return word, 1 })
//	counts, err := rdd.ReduceByKey(ones, func(a, b int) int { return a + b }).Collect(ctx)
//
// A step that keeps the element type is a method, and any other is a function.
// Steps return no error: the first one comes out of the action. Nothing runs before that.
//
// Many goroutines call your functions at once. A panic in one, or an error from
// it, fails its task, which the master local[N,F] tries up to F times. A function
// must not run an action or a query of the same Session, nor change an element
// after passing it on.
package rdd

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/rdd/internal/codec"
	"github.com/gosql-engine/gosql/rdd/internal/lineage"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

// RDD is a collection of T that an action computes from its lineage. It is a
// small value that is safe for many goroutines, and its copies are the same RDD.
type RDD[T any] struct{ d *lineage.Dataset[T] }

func (r RDD[T]) data() *lineage.Dataset[T] {
	if r.d == nil {
		return lineage.Failed[T](types.Errorf("INVALID_PARAMETER_VALUE", "the zero RDD belongs to no Session"))
	}
	return r.d
}

// Parallelize returns a shallow copy of items, in order, in the given number of
// partitions. The default is spark.default.parallelism, or else the number of workers.
func Parallelize[T any](s *session.Session, items []T, partitions ...int) RDD[T] {
	return RDD[T]{lineage.Parallelize((*engine.Engine)(s), slices.Clone(items), partitions)}
}

// TextFile returns the lines of files, folders or globs, which may be compressed.
// The first action lists the files, and cuts them into partitions as a DataFrame's reader does.
func TextFile(s *session.Session, paths ...string) RDD[string] {
	return RDD[string]{lineage.TextFile((*engine.Engine)(s), slices.Clone(paths))}
}

// FromDataFrame returns the rows of df in order, with T as for [dataframe.Collect]
// and partitions as for [Parallelize]. The first action runs df's query, and later ones reuse its rows.
func FromDataFrame[T any](df dataframe.DataFrame, partitions ...int) RDD[T] {
	return RDD[T]{lineage.FromFrame[T](engine.Frame(df), partitions)}
}

// ToDataFrame returns the elements as rows, with columns as from [session.Session.CreateDataFrame].
func (r RDD[T]) ToDataFrame() dataframe.DataFrame {
	return dataframe.DataFrame(lineage.ToFrame(r.data()))
}

// Cache makes actions keep the partitions of r that they compute, in memory
// while there is room and otherwise on disk, and returns r. They are freed by
// Unpersist, when the Session stops, or once r and what is built on it are unreachable.
func (r RDD[T]) Cache() RDD[T] {
	r.data().SetCached(true)
	return r
}

// Unpersist undoes Cache.
func (r RDD[T]) Unpersist() { r.data().SetCached(false) }

// NumPartitions returns the number of partitions. It may list files, but runs no job.
func (r RDD[T]) NumPartitions(ctx context.Context) (int, error) {
	n, _, err := r.data().Layout(ctx)
	return n, err
}

// Partitioner returns what has placed r's keys, or the zero Partitioner if nothing has. It runs no job.
func (r RDD[T]) Partitioner(ctx context.Context) (Partitioner, error) {
	_, p, err := r.data().Layout(ctx)
	return Partitioner{p}, err
}

// DebugString draws r's lineage, last step first. Each stage starts with its number
// of partitions, and is indented under the step that reads it. It runs no job. The layout may change.
func (r RDD[T]) DebugString(ctx context.Context) (string, error) { return r.data().DebugString(ctx) }

// RegisterCodec says how a T is shuffled and cached, alone or inside another
// type, in every Session. Call it before the first action, as from init.
//
// Most types need none: numbers, strings, time.Time, netip.Addr, and the structs,
// arrays, slices, maps and pointers made of them, with unexported fields too. An
// interface, a function or a channel does, or the action fails before its job starts.
func RegisterCodec[T any](encode func(T) ([]byte, error), decode func([]byte) (T, error)) {
	codec.Register(encode, decode)
}
