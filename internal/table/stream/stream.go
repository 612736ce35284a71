// Package stream is rows that keep arriving. A stream is a table whose snapshot is a range of offsets: a query
// asks its [Source] for the next range, notes that in its checkpoint, reads it, and gives the result to its [Sink].
// It is not offered to users and may change.
package stream

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/types"
)

// Table is a stream as a plan scans it. It holds no position, so many queries may read it. Its String has no secret.
type Table interface {
	table.Table
	// Kind names the sort of source, such as "kafka". A checkpoint's offsets mean nothing to another kind.
	Kind() string
	// NewSource returns one query's own reader. It touches no file and no network.
	NewSource(host Host) (Source, error)
	// HasNoLastRow is how the planner tells a stream. [Unbounded] provides it.
	HasNoLastRow()
}

// Unbounded gives a [Table] its Snapshot, which refuses.
type Unbounded struct{}

// HasNoLastRow does nothing.
func (Unbounded) HasNoLastRow() {}

// Snapshot fails, since only a streaming query can read a stream.
func (Unbounded) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) {
	return nil, types.Errorf("_LEGACY_ERROR_TEMP_3102",
		"this query reads a stream, so it has no last row; start it with WriteStream().Start")
}

// Host is what a query lends to its sources.
type Host struct {
	Settings conf.Settings
	Pool     *memory.Pool
	Logger   *slog.Logger
	// NewStore returns state that is committed with each batch, for what is too much for an offset.
	// It may be called only by NewSource, and the store has its rows from the first call of the Source on.
	NewStore func(state.Layout) *state.Store
}

// Offset is a place between the rows of a stream, as compact JSON in which equal places are equal bytes.
// Checkpoints store it, so its form must stay readable. Nil lies before all rows.
type Offset = json.RawMessage

// Range is the rows of one batch.
type Range struct {
	Start Offset `json:"start,omitempty"`
	End   Offset `json:"end,omitempty"`
	// Detail is what else it takes to read the same rows again, such as the names of files. It is stored, and not shown.
	Detail json.RawMessage `json:"detail,omitempty"`
	// Final means that no row will ever follow End. A query ends once all its sources have.
	Final bool `json:"-"`
}

// IsEmpty reports whether the stream has not moved.
func (r Range) IsEmpty() bool { return bytes.Equal(r.Start, r.End) }

// Source is one query's reader of a stream. Its methods are called one at a time, and a context may end with its call.
// After an error, only Close is called.
type Source interface {
	// Begin returns where a query without a checkpoint starts. Unless that is nil, the query stores it
	// at once, with a first batch that may be empty.
	Begin(ctx context.Context) (Offset, error)
	// Freeze keeps all later ranges within the rows that have arrived by now. Start is where the next range starts.
	Freeze(ctx context.Context, start Offset) error
	// Next returns the range of the next batch, within the source's limits. It waits for no row, and is called
	// every few milliseconds while the range is empty. Any other range is read and committed before the next call.
	Next(ctx context.Context, start Offset) (Range, error)
	// Read returns the rows of a range that is not empty, as a repeatable snapshot that lasts as long as the scope.
	// It is called once for a range, but again in the next run, without Next, if the batch was not committed.
	Read(ctx context.Context, scope *table.Scope, r Range) (table.Snapshot, error)
	// Commit says that no run will read up to the range's end again. The next run says so once more.
	// It is called for an empty range only if that has a Detail, which so reaches the next run.
	Commit(ctx context.Context, r Range) error
	// Close ends the source's goroutines and connections.
	Close() error
}

// Resting is a Source whose Next is work for a server.
type Resting interface {
	Source
	// Rest returns how long a query that has found nothing should wait before it calls Next again.
	Rest() time.Duration
}
