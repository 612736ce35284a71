package physical

import "github.com/gosql-engine/gosql/internal/expr"

// Keep says which rows of one input a join outputs on their own, with NULL for the other's columns.
type Keep uint8

// The choices for an input.
const (
	KeepNone Keep = iota
	KeepUnmatched
	KeepMatched // each once
	KeepAll     // each once, with Join.Mark
)

// The inputs of a Join's node.
const (
	Probe = 0 // streams through
	Build = 1 // is held in memory
)

// JoinInput is what a join asks of one input.
type JoinInput struct {
	Keys []expr.Expr
	Keep Keep
	// AtMostOne makes a row's second match an error, as in a scalar subquery.
	AtMostOne bool
	// Bytes and Rows are the input's estimated size.
	Bytes, Rows float64
	// Sparse means that the only key is known to spread over far more values than there are rows.
	Sparse bool
}

// Join matches the rows of its inputs that have equal keys and pass Residual.
// With no keys and no Search it is a nested loop. It outputs any of their columns, and Mark.
type Join struct {
	Name  string       // the SQL join type
	Sides [2]JoinInput // by Probe and Build
	// Pairs means that matches are output.
	Pairs bool
	// NullSafe marks the keys in which NULL equals NULL.
	NullSafe []bool
	Residual expr.Expr // or nil
	Search   *Search   // or nil

	Mark *expr.Column
	// Test, if set, gives Mark the logic of IN: true if it is true for a match, else NULL if it is NULL for one.
	Test expr.Expr
	// NullAware gives Mark that logic for the only key. There is no Residual or Test.
	NullAware bool

	// Broadcast means that all tasks share one table of the whole build input.
	// Otherwise both inputs are partitioned by the keys.
	Broadcast bool
	// Hinted means that the query asks for Broadcast, which it gets if the table fits in memory.
	Hinted  bool
	Filters []*KeyFilter
}

// MustBroadcast reports whether every probe row has to see the whole build input.
func (j *Join) MustBroadcast() bool { return len(j.NullSafe) == 0 || j.NullAware }

// CanSwap reports whether the inputs may trade places.
func (j *Join) CanSwap() bool { return j.Test == nil && !j.NullAware }

// SwapInputs makes the build input of a join's node the probe input.
func (n *Node) SwapInputs() {
	j := n.Op.(*Join)
	j.Sides[Probe], j.Sides[Build], j.Filters = j.Sides[Build], j.Sides[Probe], nil
	j.Search = j.Search.swapped()
	n.Inputs[Probe], n.Inputs[Build] = n.Inputs[Build], n.Inputs[Probe]
}

// NeedsMatch reports whether rows of this input that have no match play no part in the output.
func (in JoinInput) NeedsMatch() bool { return in.Keep == KeepNone || in.Keep == KeepMatched }
