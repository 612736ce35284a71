package format

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
)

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
	// Ranges let a format leave out rows, by its statistics. It need not.
	Ranges    []Range
	BatchSize int
	Workers   int
	Settings  conf.Settings
	Memory    *memory.Account // the query's, for [Request.NewBudget]; it may be nil
}

// Range says that no row is wanted whose value in a column is NULL or outside [Min, Max].
type Range struct {
	Column   int            // an index into the schema
	Min, Max *vector.Vector // one row each, of the column's type; nil for no bound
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
