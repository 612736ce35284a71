package optimizer

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/planner/logical"
)

// ForStream rewrites the plan of a streaming query once, before it is cut at the operators that keep state. Each
// batch's pieces go through [Optimize] as well.
//
// These rules decide which rows move a watermark and what state holds, as their like do in Spark. So they use no
// statistics and cannot be excluded, and a change to what they do may keep a checkpoint from fitting its query.
func ForStream(q *builtin.QueryContext, p logical.Plan) (logical.Plan, error) {
	o := newOptimizer(q)
	p = pruneColumns(o, o.runBatch(streamOperators, p))
	return p, o.err
}

var streamOperators = &batch{rounds: fixedPoint, required: true, rules: []rule{
	{"NarrowOuterJoins", narrowOuterJoins},
	{"PushPredicates", downward(pushPredicates)},
}}

// ReadClock returns p with q.Now in the place of each call that reads the clock.
func ReadClock(q *builtin.QueryContext, p logical.Plan) logical.Plan {
	return readClock(newOptimizer(q), p)
}
