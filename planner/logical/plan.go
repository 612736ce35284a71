// Package logical is the resolved query plan: immutable trees whose columns
// are known by ID. One node of a plan defines each ID, so a subplan that is
// needed twice is copied with [Clone]. It is not offered to users and may change.
package logical

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Plan is a node of a logical plan. Slices that it returns must not be written.
type Plan interface {
	// Output returns the columns in order. The same column may appear twice.
	Output() []*expr.Column
	Children() []Plan
	// String describes this node alone.
	String() string
	// remake returns a copy with each part passed through m.
	remake(m *mapper) Plan
}

type leaf struct{}

func (leaf) Children() []Plan { return nil }

// Values is rows held in memory. With no batches it is the empty relation.
type Values struct {
	leaf
	Columns []*expr.Column
	Batches []*vector.Batch // flat, with no selection, and never written again
}

// OneRow returns what a SELECT without FROM reads: one row of no columns.
func OneRow() *Values { return &Values{Batches: []*vector.Batch{{Len: 1}}} }

// Rows returns the number of rows.
func (v *Values) Rows() int64 {
	var rows int64
	for _, b := range v.Batches {
		rows += int64(b.Len)
	}
	return rows
}

// Range is the bigints from Start up to End, in steps of Step, which is not 0.
type Range struct {
	leaf
	Column           *expr.Column
	Start, End, Step int64
	Partitions       int // 0 leaves the choice to the engine
}

// Rows returns the number of rows.
func (r *Range) Rows() uint64 {
	switch {
	case r.Step > 0 && r.Start < r.End:
		return (uint64(r.End-r.Start)-1)/uint64(r.Step) + 1
	case r.Step < 0 && r.Start > r.End:
		return (uint64(r.Start-r.End)-1)/uint64(-r.Step) + 1
	}
	return 0
}

// Project computes Items for each row.
type Project struct {
	Input Plan
	Items []expr.Named
}

// Extend adds Items to the input's columns. Each item may read those before it, and none holds a subquery.
// It stands for a stack of projections so deep that passing every column through each would be quadratic.
type Extend struct {
	Input Plan
	Items []expr.Named
}

// Needed returns the items that are among the columns in need, or that those read. It adds what they read to need.
func (n *Extend) Needed(need expr.Set) (items []expr.Named) {
	for _, item := range slices.Backward(n.Items) {
		if need.Has(item.Column.ID) {
			items = append(items, item)
			need.AddAll(expr.Free(item.Expr))
		}
	}
	slices.Reverse(items)
	return items
}

// Filter keeps the rows for which Condition is true. Its conjuncts are tested in order.
type Filter struct {
	Input     Plan
	Condition expr.Expr
}

// Aggregate gives a row for each distinct value of Keys, or exactly one if
// there are none. It outputs Keys, then Aggregates, each an *expr.Aggregate.
// With no Aggregates it is DISTINCT.
type Aggregate struct {
	Input      Plan
	Keys       []expr.Named
	Aggregates []expr.Named
}

// Expand gives a row for each input row and each of Rows, as grouping sets and UNPIVOT need.
type Expand struct {
	Input   Plan
	Columns []*expr.Column // all defined here
	Rows    [][]expr.Expr
}

// Window adds Functions, each an *expr.Window, to the input's columns.
type Window struct {
	Input       Plan
	PartitionBy []expr.Expr
	OrderBy     []expr.SortKey
	Functions   []expr.Named
}

// Generate repeats each input row for each row of Generator, adding Columns.
type Generate struct {
	Input     Plan
	Generator *expr.Generator
	Columns   []*expr.Column
}

// Union is UNION ALL, by position. The inputs have the types of Columns, which it defines.
type Union struct {
	Inputs  []Plan
	Columns []*expr.Column
}

// Sort orders all rows or, if Local, those of each partition.
type Sort struct {
	Input Plan
	Keys  []expr.SortKey
	Local bool
	// Top, if positive, means that only the first Top rows are wanted.
	Top int64
}

// NoLimit is the Count of a Limit that only skips rows.
const NoLimit = -1

// Limit skips Offset rows and keeps the next Count.
type Limit struct {
	Input         Plan
	Offset, Count int64
}

// Repartition moves rows between partitions: by the hash of Hash, by ranges of
// Order, or else round-robin.
type Repartition struct {
	Input Plan
	Hash  []expr.Expr
	Order []expr.SortKey
	// Partitions is kept exactly; 0 leaves the count to the engine.
	Partitions int
	// Narrow merges neighbouring partitions without a shuffle, as coalesce does.
	Narrow bool
}

// Recursive is a recursive CTE: Anchor's rows, then Step's on the rows of the
// round before, until a round gives none. Both have the types of Columns.
type Recursive struct {
	Anchor, Step Plan
	Columns      []*expr.Column
	// Table is matched by the WorkTable in Step. It is not the ID of any column.
	Table expr.ID
	// MaxRounds and MaxRows make a longer recursion an error; negative means no limit.
	MaxRounds, MaxRows int64
	// Enough, if positive, ends the recursion once that many rows are there, as a LIMIT above allows.
	Enough int64
}

// WorkTable is the rows of the last round of the nearest Recursive above that has the same Table.
type WorkTable struct {
	leaf
	Table   expr.ID
	Columns []*expr.Column // one for each of the Recursive's
}

func (n *Scan) Output() []*expr.Column        { return n.Columns }
func (n *Values) Output() []*expr.Column      { return n.Columns }
func (n *Range) Output() []*expr.Column       { return []*expr.Column{n.Column} }
func (n *Project) Output() []*expr.Column     { return expr.Columns(n.Items) }
func (n *Extend) Output() []*expr.Column      { return appendOutput(nil, n, false) }
func (n *Filter) Output() []*expr.Column      { return n.Input.Output() }
func (n *Aggregate) Output() []*expr.Column   { return expr.Columns(slices.Concat(n.Keys, n.Aggregates)) }
func (n *Expand) Output() []*expr.Column      { return n.Columns }
func (n *Window) Output() []*expr.Column      { return appendOutput(nil, n, false) }
func (n *Generate) Output() []*expr.Column    { return appendOutput(nil, n, false) }
func (n *Union) Output() []*expr.Column       { return n.Columns }
func (n *Sort) Output() []*expr.Column        { return n.Input.Output() }
func (n *Limit) Output() []*expr.Column       { return n.Input.Output() }
func (n *Repartition) Output() []*expr.Column { return n.Input.Output() }
func (n *Recursive) Output() []*expr.Column   { return n.Columns }
func (n *WorkTable) Output() []*expr.Column   { return n.Columns }

func (n *Project) Children() []Plan     { return []Plan{n.Input} }
func (n *Extend) Children() []Plan      { return []Plan{n.Input} }
func (n *Filter) Children() []Plan      { return []Plan{n.Input} }
func (n *Aggregate) Children() []Plan   { return []Plan{n.Input} }
func (n *Expand) Children() []Plan      { return []Plan{n.Input} }
func (n *Window) Children() []Plan      { return []Plan{n.Input} }
func (n *Generate) Children() []Plan    { return []Plan{n.Input} }
func (n *Union) Children() []Plan       { return n.Inputs }
func (n *Sort) Children() []Plan        { return []Plan{n.Input} }
func (n *Limit) Children() []Plan       { return []Plan{n.Input} }
func (n *Repartition) Children() []Plan { return []Plan{n.Input} }
func (n *Recursive) Children() []Plan   { return []Plan{n.Anchor, n.Step} }
