// Package format is the interface between the engine and whatever holds rows.
// Each file format is a subfolder. It is not offered to users and may change.
package format

import (
	"context"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Table is something that can be scanned. It is safe for many goroutines.
type Table interface {
	// String names the table in plans, such as "parquet data/orders".
	String() string
	Schema() types.Schema
	// Stats describes the table for the optimizer. It never decides an answer.
	Stats(ctx context.Context) (Stats, error)
	// Splits cuts the rows, in order, into pieces that one task each reads.
	Splits(ctx context.Context, request Request) ([]Split, error)
}

// Stats are estimates of a table's content.
type Stats struct {
	Rows    int64
	Columns []ColumnStats // nil, or one for each column of the schema
}

// ColumnStats are estimates of a column's content. Zero and nil mean unknown.
type ColumnStats struct {
	Min, Max *vector.Vector // one row each
	Distinct int64
	Nulls    int64
	Width    float64 // the mean bytes of a value in memory
}

// Request says what a scan needs.
type Request struct {
	Columns []int // indexes into the schema; none when only rows are counted
	// Ranges let the table leave out rows, by partition or statistics. The
	// engine still filters whatever comes back.
	Ranges    []Range
	BatchSize int
	Workers   int
	Settings  conf.Settings
}

// Range says that no row is wanted whose value in a column is NULL or outside [Min, Max].
type Range struct {
	Column   int            // an index into the schema
	Min, Max *vector.Vector // one row each, of the column's type; nil for no bound
}

// Split is one task's share of a table.
type Split interface {
	Open(ctx context.Context) (Reader, error)
}

// Reader reads a split a batch at a time, and a column only when asked. The
// engine asks first for the columns that filters test, and for the others only
// if rows survive. Errors name the file.
type Reader interface {
	// Next moves to the next batch and returns its row count, at most BatchSize, or 0 at the end.
	Next() (rows int, err error)
	// Column returns Request.Columns[i] for the current batch, with a row for
	// each of the batch's. Only the rows in sel (all, if nil) need their real
	// values; the others need only be safe to follow. It is called at most once
	// for each column and batch. The vector may be dictionary-encoded, and is
	// good until Next or Close.
	Column(i int, sel []int32) (*vector.Vector, error)
	Close() error
}

// Buffered is a Reader that holds much more than a batch, such as whole pages of a file.
type Buffered interface {
	// BufferedBytes returns how much it holds now.
	BufferedBytes() int64
}

// BufferedBytes returns what r holds, if it says.
func BufferedBytes(r Reader) int64 {
	if b, ok := r.(Buffered); ok {
		return b.BufferedBytes()
	}
	return 0
}

// Described is a table of files, which can say where each row came from.
type Described interface {
	Table
	// WithMetadata returns the table with one more column at its end, Spark's
	// hidden _metadata struct.
	WithMetadata() Table
}

// Writable is a table of files to which rows can be written.
type Writable interface {
	Table
	// Target returns the table's folder, format and options, and the partition
	// columns of the files there now. It fails unless the table is one folder.
	Target(ctx context.Context) (Target, error)
}
