package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/planner/logical"
)

// aggregateInScan lets a snapshot answer count(*), min and max of all its rows, where it knows them without a read.
//
//	Aggregate [count(*), max(day)] (Scan t)  =>  Scan of one row
//
// It would be wrong with keys, with a FILTER, or over anything that drops or repeats rows.
func aggregateInScan(_ *optimizer, a *logical.Aggregate) logical.Plan {
	scan, ok := a.Input.(*logical.Scan)
	if !ok || len(a.Keys) > 0 || len(a.Aggregates) == 0 {
		return a
	}
	source, ok := scan.Snapshot.(table.Aggregator)
	if !ok {
		return a
	}
	summary := &table.Summary{Of: scan.Table, Source: source, Columns: logical.Schema(a)}
	// It is a mention of its own, since the other scans of this one may be replaced by a replay of their rows.
	answer := &logical.Scan{Table: summary, Snapshot: summary, Mention: &logical.Mention{}, Columns: a.Output()}
	for i, item := range a.Aggregates {
		wanted, ok := asTableAggregate(item.Expr.(*expr.Aggregate), scan)
		if !ok || !source.CanAggregate(wanted) {
			return a
		}
		summary.Aggregates = append(summary.Aggregates, wanted)
		answer.Indexes = append(answer.Indexes, i)
	}
	return answer
}

func asTableAggregate(call *expr.Aggregate, scan *logical.Scan) (_ table.Aggregate, ok bool) {
	if call.Filter != nil || call.Distinct {
		return table.Aggregate{}, false
	}
	if call.Fn.Name == "count" {
		return table.Aggregate{Function: table.Count}, len(call.Args) == 0
	}
	function, ok := map[string]table.Function{"min": table.Min, "max": table.Max}[call.Fn.Name]
	if !ok || len(call.Args) != 1 {
		return table.Aggregate{}, false
	}
	at := expr.Index(scan.Columns, call.Args[0])
	if at < 0 {
		return table.Aggregate{}, false
	}
	return table.Aggregate{Function: function, Column: scan.Indexes[at]}, true
}
