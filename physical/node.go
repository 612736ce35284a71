// Package physical is the plan that runs: operators, partitionings and stages, as plain
// data. The executor only reads it. It is not offered to users and may change.
package physical

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Node is an operator with its inputs. The stage planner rewrites a tree, until it cuts
// a part off as a Stage. Nothing changes that part afterwards.
type Node struct {
	Op      Op
	Inputs  []*Node
	Columns []*expr.Column // what it outputs
}

// Op is what a Node does. Unless it says otherwise, it has one input, outputs
// that input's columns, and works on each partition alone, in order.
type Op interface{ String() string }

// NewNode returns a node.
func NewNode(op Op, columns []*expr.Column, inputs ...*Node) *Node {
	return &Node{Op: op, Columns: columns, Inputs: inputs}
}

// Then returns a node that passes n's columns through op.
func (n *Node) Then(op Op) *Node { return NewNode(op, n.Columns, n) }

// Walk calls visit on n and the nodes below it. A join's build input comes before its probe input.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	if _, ok := n.Op.(*Join); ok {
		n.Inputs[Build].Walk(visit)
		n.Inputs[Probe].Walk(visit)
		return
	}
	for _, input := range n.Inputs {
		input.Walk(visit)
	}
}

// Scan reads a table, a split for each partition, and outputs some of Columns.
type Scan struct {
	Table     table.Table
	Snapshot  table.Snapshot
	Columns   []*expr.Column // those that are output or tested
	Indexes   []int          // their places in the table's schema
	Condition expr.Expr      // or nil
	Filters   []ScanFilter
	// Limit, if positive, says that no rows are wanted beyond so many. The scan may still output them.
	Limit int64
}

// Write hands its input's rows to a write, and outputs none. It is only ever the body of the result stage.
type Write struct {
	To *table.Write
	// Writers is the most tasks that share the rows, each taking neighbouring partitions. With 1, the
	// partitions are still computed in parallel. With 0, each partition has a writer of its own.
	Writers int
}

// KeyFilter stands for the values of one key of a join's build side. Once these
// are known, scans on the probe side drop the rows that cannot match.
type KeyFilter struct {
	Key int
	// Bounds, if set, makes it stand instead for the values that meet these bounds of some build row.
	// They all have one integer column as their probe side.
	Bounds []Comparison
	// TopN makes it stand instead for the values of a Sort's first key with which a row can still be among the first.
	TopN bool
}

// ScanFilter applies a KeyFilter to Scan.Columns[Column].
type ScanFilter struct {
	Source *KeyFilter
	Column int
}

// Values outputs rows held in memory, cut evenly into partitions.
type Values struct {
	Batches    []*vector.Batch
	Partitions int
}

// Range outputs Count bigints from Start, cut evenly into partitions.
type Range struct {
	Start, Step int64
	Count       uint64
	Partitions  int
}

// Filter keeps the rows for which Condition is true, and outputs some of the input's columns.
type Filter struct{ Condition expr.Expr }

// Project outputs Items.
type Project struct {
	// Steps are computed first, in order. Each can be read by those after it, and by Items.
	Steps []expr.Named
	Items []expr.Named
}

// Computed returns Steps and then Items. The slice must not be written.
func (p *Project) Computed() []expr.Named {
	if len(p.Steps) == 0 {
		return p.Items
	}
	return slices.Concat(p.Steps, p.Items)
}

// Expand outputs each of Rows for every input row.
type Expand struct{ Rows [][]expr.Expr }

// Generate outputs some of the input's columns, repeated, and then those of Generator.
type Generate struct{ Generator *expr.Generator }

// Phase says which part of an aggregation an Aggregate does.
type Phase uint8

// The phases.
const (
	Whole   Phase = iota // rows to results, on input that has each group in one partition
	Partial              // rows to states; a group may come out more than once
	Final                // Partial's output to results
)

// Aggregate outputs Keys and then a result, or a state, for each of Aggregates.
type Aggregate struct {
	Phase      Phase
	Keys       []expr.Named
	Aggregates []expr.Named
	// Enough, if positive, says that any so many groups will do. There are then no Aggregates.
	Enough int64
}

// Sort orders rows by keys that are columns, and keeps the first Top if that is positive.
type Sort struct {
	Keys []expr.SortKey
	Top  int64
	// Global asks for the order to hold across partitions too.
	Global bool
	// Threshold, if set, tells the scans below what a top-N has ruled out.
	Threshold *KeyFilter
}

// Limit skips Offset rows and keeps Count, or the rest if Count is negative.
type Limit struct {
	Offset, Count int64
	// Global asks for one partition as input.
	Global bool
}

// Window sorts its input and adds a column for each of Functions. Its keys are columns.
type Window struct {
	PartitionBy []expr.Expr
	OrderBy     []expr.SortKey
	Functions   []expr.Named
	Sorted      bool // the input comes in order
	// InPieces means that the input is sorted, and reads a Single exchange. What each of its map tasks wrote
	// is then output by a task of its own. Rows that tie on OrderBy, if there is one, are from one map task.
	InPieces bool
	// Top, if positive, means that only the first Top rows of each window partition are wanted.
	Top int64
}

// SortKeys returns the order in which w takes its rows.
func (w *Window) SortKeys() []expr.SortKey {
	var keys []expr.SortKey
	for _, key := range w.PartitionBy {
		keys = append(keys, expr.SortKey{Expr: key, NullsFirst: true})
	}
	return append(keys, w.OrderBy...)
}

// Union outputs the partitions of each input in turn. Columns correspond by position.
type Union struct{}

// Merge joins neighbouring partitions, so that there are at most Partitions.
type Merge struct{ Partitions int }

// Recursion stands in EXPLAIN for a recursive CTE or the rows of its last round.
// Before a query runs, the engine runs each recursion and puts its rows in its place.
type Recursion struct{ LastRound bool }
