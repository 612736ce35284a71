package table

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/types"
)

// Editable is a table whose commit can remove parts, so that single rows can be changed.
//
// Parts are never changed in place. An edit notes the positions of the rows that go, writes the rows that come, copies
// what is left of the parts that lost a row, and commits all that in place of those parts.
type Editable interface {
	Table
	// Edit takes the state that an edit starts from, which is the scope's snapshot of the table too.
	// A table with locks keeps other writes out until the scope ends. Any other finds conflicts at the commit.
	Edit(ctx context.Context, scope *Scope, insert Insert) (Editor, error)
}

// Editor is a table at the start of one edit. It is safe for many goroutines.
type Editor interface {
	// Snapshot has the columns of Schema, and then _metadata if the table is [Described]. Its splits are all
	// [PlacedSplit], and hold even the rows that Deleted names. No split leaves out a row from within itself.
	// A table without locks takes the ranges of these scans for what the statement has read.
	Snapshot
	// Schema returns the table's columns, followed by any that its parts have and it lacks, which an edit carries over.
	Schema() types.Schema
	// Only returns the Snapshot of some parts, given by their numbers in ascending order.
	Only(parts []int) Snapshot
	// Part returns what a commit removes for the part with a number.
	Part(number int) Part
	// Deleted returns the positions of the rows that are in a part but no longer in the table, or nil. It is not to be written.
	Deleted(ctx context.Context, part int) (*roaring64.Bitmap, error)
	// Sink returns where the new rows and the copied ones go. Its Begin is given the same scope, the mode Append, and
	// the columns of Schema. Schema evolution adds columns after those, and fields at the end of their structs.
	Sink() *Sink
}

// PlacedSplit is a Split that is a run of the rows of one part.
type PlacedSplit interface {
	Split
	Place() Place
}

// Place says where the rows of a split lie.
type Place struct {
	Part           int // its number in the snapshot
	FirstRow, Rows int64
	PartRows       int64 // how many rows the whole part holds
}

// FeedTransaction is a Transaction on a table that may keep a record of each changed row.
type FeedTransaction interface {
	Transaction
	// KeepsFeed reports whether an edit must hand its changes to NewFeedWriter.
	KeepsFeed() bool
	// NewFeedWriter is NewWriter for rows that have one more column at their end, with one of the change types.
	// The commit adds its parts too.
	NewFeedWriter(ctx context.Context, budget int64) (Writer, error)
}

// The change types of a feed.
const (
	Inserted     = "insert"
	Deleted      = "delete"
	BeforeUpdate = "update_preimage"
	AfterUpdate  = "update_postimage"
)
