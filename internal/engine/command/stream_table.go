package command

import (
	"context"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// StreamToTable returns the sink of a streaming query that writes to a table, which it creates if there is none.
func (s *Session) StreamToTable(
	ctx context.Context, name syntax.ObjectName, target table.Target, output stream.Output,
) (stream.Sink, error) {
	return nil, unsupported("ToTable")
}
