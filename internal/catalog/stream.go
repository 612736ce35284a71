package catalog

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// openStream is [Resolver.Read] for a stream.
func (r *Resolver) openStream(q *builtin.QueryContext, _ *syntax.Read, spec table.Spec) (table.Table, error) {
	if open, ok := r.session.streamOpeners.Load(strings.ToLower(spec.Format)); ok {
		return open.(Opener)(q.Context, spec, q.Settings)
	}
	return tables.OpenStream(q.Context, spec, q.Settings)
}
