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
	// Columnar means that a column costs nothing unless it is read.
	Columnar bool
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
	// Parts is nil, or says for each of Columns how much of it is needed. A column may be named several times.
	Parts []Part
	// Ranges let a format leave out rows, by its statistics. It need not.
	Ranges []Range
	// Late is nil, or says for each of Columns whether it is read only for rows that have passed a test on others.
	Late []bool
	// Unbroken forbids it to leave out rows from within a split, since their places are counted.
	Unbroken  bool
	BatchSize int
	Workers   int
	Settings  conf.Settings
	Memory    *memory.Account // the query's, for [Request.NewBudget]; it may be nil
}

// Part returns what is needed of Columns[i].
func (r Request) Part(i int) Part {
	if r.Parts == nil {
		return Part{}
	}
	return r.Parts[i]
}

// Facts are what is known for certain of a column in one split. Unlike [ColumnStats], they may decide an answer.
type Facts struct {
	// Min and Max are what the aggregates of those names give, as one row that may be NULL. Either is nil if unknown.
	Min, Max *vector.Vector
	// Nulls counts the NULLs, if Counted.
	Nulls   int64
	Counted bool
}

// ConstantFacts describes so many rows that all hold one value, which may be NULL.
func ConstantFacts(value *vector.Vector, rows int64) Facts {
	facts := Facts{Min: value, Max: value, Counted: true}
	if value.IsNull(0) {
		facts.Nulls = rows
	}
	return facts
}

// Range says that no row is wanted whose value in a column is NULL or outside [Min, Max].
type Range struct {
	Column   int            // an index into the schema
	Path     []int          // to a field of the column, as in a [Part]
	Min, Max *vector.Vector // one row each, of the column's type; nil for no bound
	// Values, if not nil, are the only ones that are wanted between the bounds: one row each, in ascending order.
	Values []*vector.Vector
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
