package analyzer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// watermark checks the column on any input, and means something only on a stream.
func (e *env) watermark(n *syntax.Watermark) *relation {
	in := e.relation(n.Input)
	found := e.called(in, n.Column)
	if len(found) != 1 {
		unresolvedColumn([]string{n.Column}, in)
	}
	column := found[0].Column
	if !logical.IsStreaming(in.plan) {
		return in
	}
	if column.T != types.TimestampType {
		fail("EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE",
			"a watermark needs a TIMESTAMP, and %s is %s", syntax.Quote(column.Name), column.T.SQL())
	}
	return in.sealed(&logical.Watermark{Input: in.plan, Column: column, Delay: n.Delay})
}

// deduplicate drops the rows of a stream whose keys have come before. Without keys, all columns count.
func deduplicate(in *relation, keys []attribute, withinWatermark bool) *relation {
	if !logical.IsStreaming(in.plan) {
		fail("_LEGACY_ERROR_TEMP_3102", "DropDuplicatesWithinWatermark needs a stream; use DropDuplicates")
	}
	if keys == nil {
		keys = in.columns
	}
	requireComparable(keys)
	node := &logical.Deduplicate{Input: in.exact(), WithinWatermark: withinWatermark}
	for _, a := range keys {
		if expr.Index(node.Keys, a.Column) < 0 {
			node.Keys = append(node.Keys, a.Column)
		}
	}
	return &relation{plan: node, columns: in.columns}
}
