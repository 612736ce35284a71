package sqldb

import (
	"context"
	"strconv"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/table"
)

// These count this process's writes to any table on any server. A view, a query or a trigger
// can carry a write to other tables than the one that it names, and a server can have several addresses.
var (
	changes atomic.Int64 // goes up after anything may have changed
	writing atomic.Int64 // writes that are under way
)

// NoteChange makes caches fetch their rows again.
func NoteChange() { changes.Add(1) }

// NoteWriting counts a write as under way until its scope ends.
func NoteWriting(scope *table.Scope) {
	writing.Add(1)
	scope.OnEnd(func() { writing.Add(-1) })
}

// IsWriting reports whether a write is under way, for which a read may have to wait.
func IsWriting() bool { return writing.Load() > 0 }

type versionKey struct{}

// Version implements [table.Versioned]. As in Spark, a cache does not notice what other programs write.
func (t *Table[C]) Version(_ context.Context, scope *table.Scope) (string, error) {
	return table.Share(scope, versionKey{}, func() (string, error) { return strconv.FormatInt(changes.Load(), 10), nil })
}
