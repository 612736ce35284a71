package cluster

import (
	"context"

	"github.com/gosql-engine/gosql/internal/connect/translate"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/microbatch"
	"github.com/gosql-engine/gosql/sql/syntax"
)

func (*remote) IsStreaming(context.Context, syntax.Relation) (bool, error) {
	return false, translate.CannotTravel("IsStreaming")
}

func (*remote) OpenStream(context.Context, syntax.Relation, microbatch.Spec) (engine.StreamRun, error) {
	return nil, translate.CannotTravel("WriteStream")
}
