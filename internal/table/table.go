// Package table is what a statement sees and commits: the top one of the three layers under a
// table. A statement reads one [Snapshot] of each [Table], and changes one through a single
// [Transaction.Commit]. Each kind of table is a subfolder. It is not offered to users and may change.
package table

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Table is rows that may change. It is comparable, and safe for many goroutines.
type Table interface {
	// String names the table in plans, such as "parquet data/orders".
	String() string
	Schema() types.Schema
	// Snapshot returns the rows as they are now, and keeps them readable until the scope ends, as far as it can.
	// Callers go through [Scope.Snapshot]. Tables that stand for the same rows use [Share] to agree on one state.
	Snapshot(ctx context.Context, scope *Scope) (Snapshot, error)
}

// Snapshot is a table at one moment. It gives those rows or an error, and never any others.
// It is comparable, and safe for many goroutines.
type Snapshot interface {
	// Repeatable reports whether a second scan gives the same rows in the same order as the first.
	Repeatable() bool
	// Stats describes the rows for the optimizer. It never decides an answer.
	Stats(ctx context.Context) (format.Stats, error)
	Scan(ctx context.Context, request Request) (Scan, error)
}

// Request is what the planner offers to a snapshot, which must heed the columns and may heed the rest.
type Request struct {
	format.Request
	// Limit, if positive, says that only so many rows from the start are wanted. It never comes with Ranges.
	Limit int64
}

// Scan is a snapshot's answer to a request.
type Scan struct {
	// Splits hold the rows, in order.
	Splits []Split
	// Ranges says what became of each of the request's. Nil means that all are Unsupported.
	Ranges []Support
}

// Support says how far a scan applies a range. The engine tests the rows itself unless it is Exact.
type Support uint8

// The degrees of support.
const (
	Unsupported Support = iota
	Inexact             // some rows outside the range are left out
	Exact               // all are
)

// Split is one task's share of a scan.
type Split interface {
	// Open returns a reader that reads for as long as ctx lasts.
	Open(ctx context.Context) (format.Reader, error)
}

// Aggregator is a Snapshot that knows some aggregates of all its rows without giving the rows.
type Aggregator interface {
	Snapshot
	// CanAggregate reports whether Aggregate answers exactly, which takes every scan to give the same rows, in any order.
	// It reads nothing.
	CanAggregate(Aggregate) bool
	// Aggregate returns one row: a BIGINT for Count, and otherwise a value of the column, or NULL if it has none.
	Aggregate(ctx context.Context, a Aggregate, request format.Request) (*vector.Vector, error)
}

// Aggregate is count(*), or the min or max of a column.
type Aggregate struct {
	Function Function
	Column   int // an index into the schema, except for Count
}

// Function is the kind of an [Aggregate].
type Function uint8

// The functions.
const (
	Count Function = iota
	Min
	Max
)

// Unsteady is a Snapshot that is not repeatable, although every mention of it stands for the same rows.
// A statement reads it once in all, rather than once for each mention.
type Unsteady interface {
	Snapshot
	ReadOnceInAll()
}

// Described is a table of files, which can say where each row came from.
type Described interface {
	Table
	// MetadataColumn returns Spark's hidden _metadata struct. Snapshots have it as the column after the schema's.
	MetadataColumn() types.Field
}

// Versioned is a table whose changes a cache can follow.
type Versioned interface {
	Table
	// Version returns a text that differs after each write. A table that other programs write too counts only
	// the writes of this process. Within a scope it always gives the same text, and is called before Snapshot.
	Version(ctx context.Context, scope *Scope) (string, error)
}

// Derived is a table whose rows come from those of others, as a cache's do.
type Derived interface {
	Table
	Inputs() []Table
}

// Partitioned is a Snapshot that keeps track of its partitions, empty ones included.
type Partitioned interface {
	Snapshot
	// Partitions returns the values of each, as [PartitionValue] spells them.
	Partitions() [][]string
}

// Evolving is a table whose columns other programs may change. A value of it has those of one moment.
type Evolving interface {
	Table
	// Current returns the table with the columns that it has now, which is this one if nothing about them has changed.
	Current(ctx context.Context) (Table, error)
}
