// Package incremental turns the plan of a query on streams into ordinary plans, one batch at a time. An operator
// that keeps state runs its inputs as jobs of their own, brings its state up to date, and stands in the rest of the
// plan as a table of its output. So it runs exactly once a batch, whatever the optimizer or the sink makes of that
// rest. It is not offered to users and may change.
package incremental

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/planner/logical"
)

// Plan is a streaming query and its state. It is for one goroutine. After an error, it is not used again.
type Plan struct {
	runtime *job.Runtime
	root    *node
	streams []stream.Table
	stages  []*node // those with an operator, from the leaves up
	// followsFastest means that the query's watermark is the greatest of its columns', rather than the least.
	followsFastest bool
	seeds          seeds
	current        *batchRun
}

// node is a node of the query's plan.
type node struct {
	plan   logical.Plan
	inputs []*node
	// operator is set if the node keeps state, which is in stores.
	operator operator
	stores   []*state.Store

	// These say that the node, or one below it, scans a stream, defines a watermark, or outputs all its rows so far.
	isStreaming, hasWatermark, isWhole bool
	hasSubquery                        bool // in its own expressions
}

// Host is what a query lends to its plan.
type Host struct {
	Runtime *job.Runtime
	// NewStore returns state that is committed with each batch. Only Prepare calls it, in an order that depends on the
	// query alone. The stores have their rows from the first batch on, and the caller closes them.
	NewStore func(state.Layout) *state.Store
}

// Prepare plans an analyzed query that reads a stream, or refuses it as Spark does.
func Prepare(q *builtin.QueryContext, host Host, analyzed logical.Plan, mode stream.OutputMode) (*Plan, error) {
	if err := check(analyzed, mode, q.Settings); err != nil {
		return nil, err
	}
	analyzed = mergeStreams(analyzed)
	p := &Plan{runtime: host.Runtime, followsFastest: conf.WatermarkPolicy.Get(q.Settings) == "max"}
	for _, t := range logical.Tables(analyzed) {
		if t, ok := t.(stream.Table); ok {
			p.streams = append(p.streams, t)
		}
	}
	rewritten, err := rewrite(q, analyzed)
	if err != nil {
		return nil, err
	}
	shared := site{definitions: newDefinitions(q.Settings), query: q, mode: mode, times: eventTimes{}, host: host}
	reads := windowReads{}
	reads.read(expr.List(rewritten.Output())...)
	p.root, err = p.build(shared, reads, p.seeds.applyTo(rewritten))
	return p, err
}

// build returns the node of a plan, with those below it.
func (p *Plan) build(s site, reads windowReads, plan logical.Plan) (_ *node, err error) {
	n := &node{plan: plan}
	reads.note(plan)
	var timeless []*expr.Column
	if j, ok := plan.(*logical.Join); ok {
		timeless = reads.halfRead(j)
	}
	for _, child := range plan.Children() {
		input, err := p.build(s, reads, child)
		if err != nil {
			return nil, err
		}
		n.inputs = append(n.inputs, input)
		n.isStreaming = n.isStreaming || input.isStreaming
		n.hasWatermark = n.hasWatermark || input.hasWatermark
		n.isWhole = n.isWhole || input.isWhole
	}
	s.define(plan)
	s.times.note(plan, s.definitions)
	for _, c := range timeless {
		delete(s.times, c.ID)
	}
	switch plan := plan.(type) {
	case *logical.Scan:
		n.isStreaming = logical.IsStream(plan.Table)
	case *logical.Watermark:
		n.hasWatermark = true
	case *logical.Aggregate:
		n.isWhole = n.isWhole || n.isStreaming && s.mode == stream.Complete && !groupsEachBatch(plan)
	}
	if !n.isStreaming {
		return n, nil
	}
	n.hasSubquery = slices.ContainsFunc(logical.Exprs(plan), expr.Contains[*logical.Subquery])
	if n.operator, err = newOperator(&s, n); n.operator != nil {
		n.stores = s.stores
		p.stages = append(p.stages, n)
	}
	return n, err
}

// newOperator returns nil for a node that needs no state.
func newOperator(s *site, n *node) (operator, error) {
	switch plan := n.plan.(type) {
	case *logical.Aggregate:
		if !groupsEachBatch(plan) {
			return newAggregate(s, plan)
		}
	case *logical.Deduplicate:
		return newDeduplication(s, plan)
	case *logical.Limit:
		if !n.isWhole {
			return newLimit(s, plan), nil
		}
	case *logical.Join:
		if n.inputs[0].isStreaming && n.inputs[1].isStreaming {
			return newJoin(s, plan)
		}
	}
	return nil, nil
}

// Streams returns the streams that the query reads, each once, in the order that it names them.
func (p *Plan) Streams() []stream.Table { return p.streams }

// WantsBatch reports whether a batch without rows would output or drop anything, given its watermarks.
func (p *Plan) WantsBatch(next stream.Watermarks) bool {
	return slices.ContainsFunc(p.stages, func(n *node) bool {
		return n.operator.evicts() && n.watermark(next.Evict) > n.watermark(next.Late)
	})
}

// watermark returns the watermark of n's operator, given that of the query.
func (n *node) watermark(query int64) int64 {
	if !n.hasWatermark {
		return 0
	}
	return max(0, n.inputWatermark(query))
}

// inputWatermark returns the least of the watermarks that n's inputs have.
func (n *node) inputWatermark(query int64) int64 {
	if _, ok := n.plan.(*logical.Watermark); ok {
		return query
	}
	least := int64(math.MaxInt64)
	for _, input := range n.inputs {
		if !input.hasWatermark {
			continue
		}
		watermark := input.inputWatermark(query)
		if op, ok := input.operator.(delaying); ok {
			watermark = op.outputWatermark(watermark)
		}
		least = min(least, watermark)
	}
	return least
}
