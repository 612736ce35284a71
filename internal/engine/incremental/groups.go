package incremental

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// EachBatch is the payload that has the topmost aggregation of its input, if that reads a stream, group the rows of
// each batch by themselves and keep no state. That is how Spark gives groups to a function of the user's.
type EachBatch struct{}

// eachBatchKey marks the functions of such an aggregation, since those outlast any rewriting of its node.
const eachBatchKey = "each batch"

// String names the call that it serves, which a cluster refuses.
func (EachBatch) String() string { return "FlatMapGroups" }

// Plan returns the one input with its mark.
func (EachBatch) Plan(_ *builtin.QueryContext, inputs []logical.Plan) (logical.Plan, error) {
	if !logical.IsStreaming(inputs[0]) {
		return inputs[0], nil
	}
	return markEachBatch(inputs[0]), nil
}

func markEachBatch(p logical.Plan) logical.Plan {
	n, ok := p.(*logical.Aggregate)
	if !ok {
		return logical.MapChildren(p, markEachBatch)
	}
	marked := *n
	marked.Aggregates = slices.Clone(n.Aggregates)
	for i, item := range n.Aggregates {
		call := *item.Expr.(*expr.Aggregate)
		call.Fn = new(*call.Fn)
		call.Fn.Key = eachBatchKey
		marked.Aggregates[i].Expr = &call
	}
	return &marked
}

// groupsEachBatch reports whether a node has the mark of [EachBatch].
func groupsEachBatch(p logical.Plan) bool {
	n, ok := p.(*logical.Aggregate)
	return ok && len(n.Aggregates) > 0 && n.Aggregates[0].Expr.(*expr.Aggregate).Fn.Key == eachBatchKey
}
