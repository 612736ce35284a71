package analyzer

import (
	"math"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// noteStreams notes whether a new leaf of the query reads a stream, and in each scan that it has just opened of one,
// which node that was. R's plan is not shared yet.
func (e *env) noteStreams(r *relation, n syntax.Relation) *relation {
	logical.Walk(r.plan, func(p logical.Plan) bool {
		if scan, ok := p.(*logical.Scan); ok && logical.IsStream(scan.Table) {
			e.hasStream = true
			if scan.Origin == nil {
				scan.Origin = n
			}
		}
		return true
	})
	return r
}

// isStreaming spares a query without streams the walk, which along a chain would take quadratic time.
func (e *env) isStreaming(p logical.Plan) bool { return e.hasStream && logical.IsStreaming(p) }

// batchOnly has a streaming query refuse r, if that reads a stream. As in Spark, it can be analyzed all the same.
func (e *env) batchOnly(r *relation, what string) *relation {
	if !e.isStreaming(r.plan) {
		return r
	}
	return r.over(&logical.BatchOnly{Input: r.plan, What: what})
}

// watermark means something only on a stream. As in Spark, a DataFrame that is none may even lack the column.
func (e *env) watermark(n *syntax.Watermark) *relation {
	in := e.relation(n.Input)
	isStreaming := e.isStreaming(in.plan)
	var column *expr.Column
	delay := n.Delay
	switch {
	case n.Time != nil:
		in, column = e.eventTimeOfClause(in, n.Time)
		delay = e.delay(n.Interval)
	case isStreaming:
		column = e.eventTimeColumn(in, n.Column)
	}
	if !isStreaming {
		return in
	}
	t := column.T
	if temporal.IsWindow(t) {
		t = t.Field(1).Type
	}
	if t != types.TimestampType {
		fail("EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE",
			"a watermark needs a TIMESTAMP, and %s is %s", syntax.Quote(column.Name), column.T.SQL())
	}
	delay = delay.Truncate(time.Millisecond)
	return in.sealed(&logical.Watermark{Input: in.plan, Column: column, Delay: delay, Origin: n})
}

func (e *env) eventTimeColumn(in *relation, name string) *expr.Column {
	parts := []string{name}
	if len(e.called(in, name)) == 0 {
		parts = e.parseName(name)
	}
	v := e.scope(in, spreadClause).scalar(&syntax.Name{Parts: parts})
	if v.column == nil {
		fail("UNSUPPORTED_FEATURE", "a watermark needs a column, and %s is none; select it as one first", v.text)
	}
	return v.column.Column
}

// eventTimeOfClause returns the column of a WATERMARK clause, and in with that column.
func (e *env) eventTimeOfClause(in *relation, n syntax.Expr) (*relation, *expr.Column) {
	_, isNamed := n.(*syntax.Named)
	v := e.scope(in, watermarkClause).scalar(n)
	switch {
	case v.column != nil && !isNamed:
		return in, v.column.Column
	case v.name == "":
		failAt(n, "REQUIRES_EXPLICIT_NAME_IN_WATERMARK_CLAUSE", "in WATERMARK, %s needs a name: add AS", v.text)
	}
	added := expr.As(v.Expr, v.name)
	columns := slices.Insert(slices.Clone(in.columns), 0, attributeOf(added.Column))
	return &relation{plan: extend(in.plan, added), columns: columns, hidden: in.hidden}, added.Column
}

var watermarkClause = &clause{name: "WATERMARK", aggregateClass: unsupportedExpr}

// delay evaluates the interval of a WATERMARK clause. As in Spark, a month has 31 days.
func (e *env) delay(n syntax.Expr) time.Duration {
	value := e.evaluate(e.scope(oneRow(), watermarkClause).scalar(n).Expr)
	var length vector.Interval
	switch value.Type.Kind() {
	case types.KindYearMonthInterval:
		length.Months = int32(value.Int(0))
	case types.KindDayTimeInterval:
		length.Micros = value.Int(0)
	default:
		length = vector.Values[vector.Interval](value)[0]
	}
	days := 31*int64(length.Months) + int64(length.Days)
	if micros := float64(days)*calendar.MicrosPerDay + float64(length.Micros); micros < 0 || micros > math.MaxInt64/1001 {
		failAt(n, "INVALID_PARAMETER_VALUE", "the delay of a watermark must be from 0 to 290 years")
	}
	return time.Duration(days*calendar.MicrosPerDay+length.Micros) * time.Microsecond
}

// deduplicate drops the rows of a stream whose keys have come before. Without keys, all columns count.
func deduplicate(in *relation, keys []attribute, withinWatermark bool) *relation {
	if !logical.IsStreaming(in.plan) {
		fail("_LEGACY_ERROR_TEMP_3102", "DropDuplicatesWithinWatermark needs a stream; use DropDuplicates")
	}
	if keys == nil {
		keys = in.columns
	}
	if len(keys) == 0 {
		return distinct(in)
	}
	requireComparable(keys)
	node := &logical.Deduplicate{Input: in.plan, WithinWatermark: withinWatermark}
	for _, a := range keys {
		if expr.Index(node.Keys, a.Column) < 0 {
			node.Keys = append(node.Keys, a.Column)
		}
	}
	return &relation{plan: node, columns: in.columns}
}
