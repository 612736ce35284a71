package catalog

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// openStream is [Resolver.Read] for a stream.
func (r *Resolver) openStream(q *builtin.QueryContext, _ *syntax.Read, spec table.Spec) (table.Table, error) {
	return tables.OpenStream(q.Context, spec, q.Settings)
}
