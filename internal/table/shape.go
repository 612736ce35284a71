package table

import "github.com/gosql-engine/gosql/types"

// Shape is what a table asks of each row that is written to it.
type Shape struct {
	// Columns are those that its writers take, with NOT NULL, CHAR and VARCHAR at every depth.
	// The columns of the [Intent] are matched to them by name, and what those lack has its default, or else NULL.
	Columns types.Schema
	// Partitions has the places of the partition columns, in which the empty text is stored as NULL.
	Partitions []int
	Checks     []Check
	// Generated has the SQL expression that computes a column from the others, by the column's name.
	// A row that brings a value of its own must agree with it.
	Generated map[string]string
	// Defaults has the SQL expression of each DEFAULT, by the column's name.
	Defaults map[string]string
}

// Check is a condition that must be true, and not NULL, for each row.
type Check struct {
	Name      string // empty for an invariant of a column
	Condition string // in SQL
}

// ShapedTransaction is a Transaction on a table that has columns and rules of its own.
// Its commit fails if they have changed since it began.
type ShapedTransaction interface {
	Transaction
	Shape() *Shape
}

// ShapeOf returns the shape that a transaction's rows must have, or nil if it takes those of its intent as they are.
func ShapeOf(transaction Transaction) *Shape {
	if shaped, ok := transaction.(ShapedTransaction); ok {
		return shaped.Shape()
	}
	return nil
}

// Shape is [ShapeOf] the write's transaction.
func (w *Write) Shape() *Shape { return ShapeOf(w.transaction) }
