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

type versionKey struct{}

// Version implements [table.Versioned]. As in Spark, a cache does not notice what other programs write.
func (t *remote) Version(_ context.Context, scope *table.Scope) (string, error) {
	return table.Share(scope, versionKey{}, func() (string, error) { return strconv.FormatInt(changes.Load(), 10), nil })
}
