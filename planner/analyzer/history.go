package analyzer

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// This file is about tables that keep their past. AS OF and table_changes both become the options of a reader.

// The options that ask for a table's past.
const (
	versionAsOf    = "versionAsOf"
	timestampAsOf  = "timestampAsOf"
	readChangeFeed = "readChangeFeed"
)

// optionsOf returns those that a table is named with, and the one that its AS OF stands for.
func (e *env) optionsOf(n *syntax.Table) []syntax.Option {
	if n.AsOf == nil {
		return n.Options
	}
	if slices.ContainsFunc(n.Options, isAsOf) {
		fail("MULTIPLE_TIME_TRAVEL_SPEC", "a table cannot have both AS OF and an option that says the same")
	}
	return append(slices.Clip(n.Options), e.asOf(n.AsOf))
}

// AsOf returns the option of a reader that an AS OF stands for.
func (a *Analyzer) AsOf(n *syntax.AsOf) (option syntax.Option, err error) {
	err = a.run(n, func(e *env) { option = e.asOf(n) })
	return option, err
}

func (e *env) asOf(n *syntax.AsOf) syntax.Option {
	if n.Timestamp == nil {
		return syntax.Option{Key: versionAsOf, Value: n.Version}
	}
	return syntax.Option{Key: timestampAsOf, Value: timeText(e.travelTime(n.Timestamp))}
}

func isAsOf(o syntax.Option) bool {
	return strings.EqualFold(o.Key, versionAsOf) || strings.EqualFold(o.Key, timestampAsOf)
}

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// travelTime evaluates the expression of a TIMESTAMP AS OF.
func (e *env) travelTime(n syntax.Expr) time.Time {
	const class = "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR."
	v := e.scope(oneRow(), loneClause).expr(n)
	switch {
	case expr.Contains[*logical.Subquery](v.Expr):
		failAt(n, "UNSUPPORTED_FEATURE.TIME_TRAVEL", "TIMESTAMP AS OF takes no subquery; put its value in a variable")
	case !expr.IsConstant(v.Expr):
		failAt(n, class+"NON_DETERMINISTIC", "TIMESTAMP AS OF takes a constant, and %s is none", v.text)
	}
	if stamp, err := cast.InMode(v.Expr, types.TimestampType, cast.ANSI, e.q.Settings, types.Position{}); err == nil {
		if value, err := eval.Constant(e.q.Context, stamp); err == nil && !value.IsNull(0) {
			return time.UnixMicro(value.Int(0))
		}
	}
	failAt(n, class+"INPUT", "TIMESTAMP AS OF takes a timestamp, and %s is none", v.text)
	return time.Time{}
}

// refusePast fails if the options of something that keeps no past ask for it. As in Spark, others are ignored.
func refusePast(name []string, options []syntax.Option) {
	for _, o := range options {
		switch {
		case isAsOf(o):
			fail("UNSUPPORTED_FEATURE.TIME_TRAVEL", "%s is no Delta table, and keeps no earlier versions", syntax.Quote(name...))
		case strings.EqualFold(o.Key, readChangeFeed) && !strings.EqualFold(o.Value, "false"):
			fail("DELTA_TABLE_ONLY_OPERATION", "%s is no Delta table, and keeps no record of its changes", syntax.Quote(name...))
		}
	}
}

// tableChanges plans table_changes(name, start[, end]) and table_changes_by_path(path, start[, end]).
func (e *env) tableChanges(function string, args []syntax.Expr) *relation {
	if len(args) < 2 || len(args) > 3 || slices.ContainsFunc(args, isNamedArg) {
		fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "%s takes a table, a start and perhaps an end, without names", function)
	}
	options := []syntax.Option{{Key: readChangeFeed, Value: "true"}}
	for i, bound := range args[1:] {
		options = append(options, e.feedBound([]string{"starting", "ending"}[i], bound))
	}
	v := e.scope(oneRow(), argumentClause).expr(args[0])
	if !v.Type().IsString() || !expr.IsConstant(v.Expr) || e.evaluate(v.Expr).IsNull(0) {
		failAt(args[0], "DELTA_UNSUPPORTED_EXPRESSION", "%s takes its table as a constant string, and %s is none", function, v.text)
	}
	text := string(e.evaluate(v.Expr).BytesAt(0))
	if function == "table_changes" {
		return e.named(e.parseName(text), options)
	}
	return e.read(&syntax.Read{Format: "delta", Paths: []string{text}, Options: options})
}

// feedBound returns the option for the start or the end of a change feed: a number is a version, and else it is a time.
func (e *env) feedBound(side string, n syntax.Expr) syntax.Option {
	const class = "DELTA_UNSUPPORTED_EXPRESSION"
	v := e.scope(oneRow(), argumentClause).expr(n)
	if !expr.IsConstant(v.Expr) {
		failAt(n, class, "the changes of a table lie between constants, and %s is none", v.text)
	}
	switch value, t := e.evaluate(v.Expr), v.Type(); {
	case value.IsNull(0):
		failAt(n, "DELTA_CDC_READ_NULL_RANGE_BOUNDARY", "the changes of a table cannot start or end at NULL")
	case t.IsIntegral():
		return syntax.Option{Key: side + "Version", Value: strconv.FormatInt(value.Int(0), 10)}
	case t.IsString():
		return syntax.Option{Key: side + "Timestamp", Value: string(value.BytesAt(0))}
	case cast.IsDatetime(t):
		return syntax.Option{Key: side + "Timestamp", Value: timeText(e.travelTime(n))}
	}
	failAt(n, class, "the changes of a table start and end at a version or a time, and %s is %s", v.text, v.Type().SQL())
	return syntax.Option{}
}
