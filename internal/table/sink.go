package table

import (
	"context"
	"errors"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Writable is a table that INSERT can write to.
type Writable interface {
	Table
	// Sink returns where its rows go, as it is laid out now.
	Sink(ctx context.Context, insert Insert) (*Sink, error)
}

// Insert is what a statement and the catalog add to what a table knows of itself.
type Insert struct {
	PartitionBy []string          // as the table was declared
	Options     map[string]string // by key in lower case
	Settings    conf.Settings
}

// Sink is a place that takes rows: a table, or a folder or a name on a server that may become one.
type Sink struct {
	// Location names it in plans. A statement that writes to several begins them in this order, so none deadlocks.
	// Writes to one location begin, run and commit in the statement's order.
	Location string
	// PartitionBy names the columns by which its rows are partitioned.
	PartitionBy []string
	// Settings are those under which a partition's values become text.
	Settings conf.Settings
	// Dynamic makes an overwrite replace only the partitions that get rows.
	Dynamic bool
	// Ordered means that one writer must get all rows, in order.
	Ordered bool
	// Begin starts a change. The scope keeps its locks, which all the statement's changes share.
	Begin func(ctx context.Context, scope *Scope, intent Intent) (Transaction, error)
}

// Intent says what a change is going to do.
type Intent struct {
	// Schema is that of the rows, partition columns included. It is nil if no rows are written.
	Schema types.Schema
	Mode   SaveMode
	// Static has the values of the first partition columns, one row each, if all rows have those.
	// Overwrite then replaces only the partitions that start so.
	Static []*vector.Vector
	// IfNotExists skips the write if the one partition that Static names is there.
	IfNotExists bool
	// Reads lists the tables that the rows come from.
	Reads []Table
	// Exclusive keeps all other changes out from Begin on. Without it, a sink does so at least from Parts on,
	// and from Begin if it is overwritten from its own rows. A table on a server keeps out only other overwrites.
	Exclusive bool
}

// ErrSkipped is what Begin returns when the intent is to do nothing to a sink that is as this one is.
var ErrSkipped = errors.New("the write is skipped")

// Transaction is one change to a sink. Nothing of it is seen before Commit, and the end of
// its scope undoes whatever was not committed. Only NewWriter is safe for many goroutines.
type Transaction interface {
	// NewWriter returns a writer for one task, which should hold no more than budget bytes.
	NewWriter(ctx context.Context, budget int64) (Writer, error)
	// Parts returns what the sink holds now in the partitions that start with one of the prefixes. These all have
	// one length, which is 0 for the whole sink. It fails if any of that is not the sink's to remove.
	Parts(ctx context.Context, prefixes [][]string) ([]Part, error)
	// Commit makes a change, all or nothing. It fails with [Conflict] if a part to remove is no longer there.
	Commit(ctx context.Context, change Change) error
}

// Writer takes the rows of one task. If the task fails, it is dropped without Finish.
type Writer interface {
	// Write borrows a batch until it returns.
	Write(*vector.Batch) error
	// Buffered returns the bytes of memory that it holds and has not charged to a pool itself.
	Buffered() int64
	// Finish returns what it wrote, in order, for a commit to add.
	Finish() ([]Part, error)
}

// Part is the unit that a commit adds or removes, such as a file. Only the sink that made it knows more of it.
type Part interface {
	// Partition returns the values of its partition columns, as [PartitionValue] spells them.
	Partition() []string
}

// EmptyPartition is a part with no rows, which any sink can add. It makes its partition exist.
type EmptyPartition []string

// Partition returns p.
func (p EmptyPartition) Partition() []string { return p }

// Change is one commit. Append, overwrite, edits, TRUNCATE and the commands on partitions are all made of it.
type Change struct {
	Add, Remove []Part
	// Operation may be left empty by a plain append or overwrite.
	Operation Operation
}

// Everything is the prefixes that select all of a sink.
func Everything() [][]string { return [][]string{nil} }

// Conflict returns the error of a commit whose table is no longer what the statement took it to be.
func Conflict(table, what string) error {
	return types.Errorf("CONCURRENT_WRITE", "%s %s while the statement ran, so it was not written; run the statement again",
		table, what)
}
