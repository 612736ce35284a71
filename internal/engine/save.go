package engine

import (
	"context"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Save writes the frame's rows to a folder, all or nothing. It fills in the
// target's schema, and its format if that is empty.
func (f Frame) Save(ctx context.Context, target format.Target) error {
	if f.engine.IsRemote() {
		return f.SaveOnCluster(ctx, target, syntax.ObjectName{})
	}
	return f.act(ctx, func(q *builtin.QueryContext, plan logical.Plan) error { return f.engine.session.Save(q, plan, target) })
}
