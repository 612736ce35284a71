package incremental

import (
	"cmp"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// checker refuses the analyzed plans that Spark refuses on a stream, and any other that cannot run batch by batch.
type checker struct {
	mode     stream.OutputMode
	settings conf.Settings
	times    eventTimes
	defined  *definitions
	// The errors come in Spark's order: a mode that does not fit, then a node, then a chain of them.
	modeErr, nodeErr, chainErr error
}

// below is what a plan holds.
type below struct{ isStreaming, hasAggregate, hasWatermark, isBatchOnly bool }

func check(analyzed logical.Plan, mode stream.OutputMode, settings conf.Settings) error {
	c := &checker{mode: mode, settings: settings, times: eventTimes{}, defined: newDefinitions(settings)}
	all := c.visit(analyzed)
	if mode == stream.Complete && !all.hasAggregate {
		return unfitMode("the output mode Complete needs an aggregation of the stream; use Append")
	}
	return cmp.Or(c.modeErr, c.nodeErr, c.chainErr)
}

func unfitMode(message string) error {
	return types.Errorf("STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION", "%s", message)
}

func refusal(format string, args ...any) error {
	return types.Errorf("_LEGACY_ERROR_TEMP_3102", format, args...)
}

func (c *checker) visit(p logical.Plan) (all below) {
	var inputs []below
	for _, child := range p.Children() {
		input := c.visit(child)
		inputs = append(inputs, input)
		all.isStreaming = all.isStreaming || input.isStreaming
		all.hasAggregate = all.hasAggregate || input.hasAggregate
		all.hasWatermark = all.hasWatermark || input.hasWatermark
		all.isBatchOnly = all.isBatchOnly || input.isBatchOnly
	}
	c.defined.define(p)
	c.nodeErr = cmp.Or(c.nodeErr, checkAnywhere(p))
	if scan, ok := p.(*logical.Scan); ok {
		return below{isStreaming: logical.IsStream(scan.Table)}
	}
	if !all.isStreaming {
		return all
	}
	c.times.note(p, c.defined)
	if groupsEachBatch(p) {
		return all
	}
	c.nodeErr = cmp.Or(c.nodeErr, c.checkNode(p, inputs))
	seesGroupsAgain := all.hasAggregate && c.mode != stream.Append
	if seesGroupsAgain && c.countsAsStateful(p, inputs) && conf.CheckChainedState.Get(c.settings) {
		c.chainErr = cmp.Or(c.chainErr, refusal(
			"only in the output mode Append can an operator with state follow an aggregation, since other modes "+
				"output a group again and again; %s turns this check off", conf.CheckChainedState.Name))
	}
	switch n := p.(type) {
	case *logical.Aggregate:
		all.hasAggregate = true
		if c.mode == stream.Append && c.times.among(expr.Columns(n.Keys)) == nil && !all.isBatchOnly {
			c.modeErr = cmp.Or(c.modeErr, unfitMode(
				"in the output mode Append, an aggregation must group by a column that has a watermark, "+
					"or by a window of one; add WithWatermark, or use Update or Complete"))
		}
	case *logical.BatchOnly: // The aggregation above it may be that of an INTERSECT, which no mode would help.
		all.isBatchOnly = true
	case *logical.Watermark:
		// Spark fails only once the second watermark moves. Above an aggregation it never does, and nothing is output.
		if all.hasWatermark {
			c.chainErr = cmp.Or(c.chainErr, types.Errorf("_LEGACY_ERROR_TEMP_3076",
				"these rows have a watermark already, and cannot get another on %s", n.Column.Name))
		}
		all.hasWatermark = true
	}
	return all
}

// checkAnywhere refuses what Spark does even in a part of the query that reads no stream.
func checkAnywhere(p logical.Plan) error {
	if limit, ok := p.(*logical.Limit); ok && (limit.Offset > 0 || limit.Count == logical.NoLimit) {
		return refusal("a streaming query cannot have an OFFSET")
	}
	numbersRows := func(e expr.Expr) bool {
		call, ok := e.(*expr.Call)
		return ok && call.Fn.Name == "monotonically_increasing_id"
	}
	if slices.ContainsFunc(logical.Exprs(p), func(e expr.Expr) bool { return expr.Any(e, numbersRows) }) {
		return refusal("a streaming query cannot call monotonically_increasing_id, which would start again in each batch")
	}
	return nil
}

// checkNode checks a node that reads a stream.
func (c *checker) checkNode(p logical.Plan, inputs []below) error {
	switch n := p.(type) {
	case *logical.Project, *logical.Extend, *logical.Filter, *logical.Generate, *logical.Expand, *logical.Repartition,
		*logical.MapPartitions, *logical.Watermark:
	case *logical.Aggregate:
		if slices.ContainsFunc(n.Aggregates, func(a expr.Named) bool { return a.Expr.(*expr.Aggregate).Distinct }) {
			return refusal("an aggregate of a stream cannot be DISTINCT; approx_count_distinct may do")
		}
	case *logical.Deduplicate:
		if n.WithinWatermark && c.times.among(n.Input.Output()) == nil {
			return refusal("DropDuplicatesWithinWatermark needs a column that has a watermark; add WithWatermark")
		}
	case *logical.Join:
		return c.checkJoin(n, inputs[0].isStreaming, inputs[1].isStreaming)
	case *logical.Union:
		if slices.ContainsFunc(inputs, func(input below) bool { return !input.isStreaming }) {
			return refusal("a stream can be in a UNION or an EXCEPT ALL only with other streams")
		}
	case *logical.Limit:
		if c.mode == stream.Update {
			return refusal("a stream cannot have a LIMIT in the output mode Update")
		}
	case *logical.Sort:
		if c.mode != stream.Complete || !inputs[0].hasAggregate {
			return refusal("a stream can be sorted only after an aggregation, in the output mode Complete")
		}
	case *logical.Window:
		return types.Errorf("NON_TIME_WINDOW_NOT_SUPPORTED_IN_STREAMING",
			"a function with OVER cannot read a stream; group by window() or session_window(), or use ForeachBatch")
	case *logical.BatchOnly:
		return refusal("%s is not possible on this stream; use it in ForeachBatch", n.What)
	case *logical.Recursive:
		return refusal("a recursive CTE cannot read a stream")
	default:
		return refusal("a streaming query cannot compute a node of type %T", p)
	}
	return nil
}

// checkJoin checks a join of which one side or both are streams.
func (c *checker) checkJoin(j *logical.Join, left, right bool) error {
	switch {
	case j.Lateral && right:
		return refusal("a lateral subquery cannot read a stream")
	case left && right && c.mode != stream.Append:
		return refusal("two streams can be joined only in the output mode Append")
	case j.Type == logical.Anti && right:
		return refusal("the right side of an anti join cannot be a stream")
	case left && right || j.Type == logical.Inner:
		return nil
	case j.Type == logical.FullOuter || left == (j.Type == logical.RightOuter):
		return refusal("in this %s join of a stream and a table, a row of the table may still get a match in any later "+
			"batch; only the stream can be the side whose rows are kept", j.Type)
	}
	return nil
}

// countsAsStateful reports whether the check of chains counts a node as one with state. Spark leaves out a deduplication
// that has no event time among its keys.
func (c *checker) countsAsStateful(p logical.Plan, inputs []below) bool {
	switch n := p.(type) {
	case *logical.Aggregate:
		return true
	case *logical.Join:
		return inputs[0].isStreaming && inputs[1].isStreaming
	case *logical.Deduplicate:
		return n.WithinWatermark || c.times.among(n.Keys) != nil
	}
	return false
}
