package incremental

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// definitions says how each column of a query comes about.
type definitions struct {
	// values has the expression of each computed column. For a column of a generator, that is the generator.
	values map[expr.ID]expr.Expr
	texts  map[expr.ID]string
	zone   *calendar.Zone
}

func newDefinitions(settings conf.Settings) *definitions {
	return &definitions{values: map[expr.ID]expr.Expr{}, texts: map[expr.ID]string{}, zone: conf.TimeZone.Get(settings)}
}

// origin returns what computes e, looking through columns that only rename another. A table's column stands for itself.
func (d *definitions) origin(e expr.Expr) expr.Expr {
	if c, ok := e.(*expr.Column); ok && d.values[c.ID] != nil {
		return d.origin(d.values[c.ID])
	}
	return e
}

// define adds the columns of a node. It has been called on the nodes below.
func (d *definitions) define(p logical.Plan) {
	switch n := p.(type) {
	case *logical.Project:
		d.defineItems(n.Items)
	case *logical.Extend:
		d.defineItems(n.Items)
	case *logical.Aggregate:
		d.defineItems(slices.Concat(n.Keys, n.Aggregates))
	case *logical.Window:
		d.defineItems(n.Functions)
	case *logical.Generate:
		for i, c := range n.Columns {
			d.values[c.ID], d.texts[c.ID] = n.Generator, d.describe(n.Generator)
			if len(n.Columns) > 1 {
				d.texts[c.ID] += "." + strconv.Itoa(i)
			}
		}
	case *logical.Union:
		var rows [][]expr.Expr
		for _, input := range n.Inputs {
			rows = append(rows, expr.List(input.Output()))
		}
		d.defineChoices(n.Columns, rows)
	case *logical.Expand:
		d.defineChoices(n.Columns, n.Rows)
	}
}

func (d *definitions) defineItems(items []expr.Named) {
	for _, item := range items {
		if !item.IsKept() {
			d.values[item.Column.ID], d.texts[item.Column.ID] = item.Expr, shortened(d.describe(item.Expr))
		}
	}
}

// defineChoices adds columns that have the values of one row or another.
func (d *definitions) defineChoices(columns []*expr.Column, rows [][]expr.Expr) {
	for i, c := range columns {
		var texts []string
		for _, row := range rows {
			texts = append(texts, d.describe(row[i]))
		}
		d.texts[c.ID] = shortened(strings.Join(slices.Compact(texts), " | "))
	}
}

// describe writes expressions for a [state.Layout]'s Meaning, in terms of the columns of the query's tables.
// It shows no ID and no alias, and of a string, which may be a secret, only a short digest.
//
// Checkpoints store the text. If it changes for an expression, those that hold it no longer fit their queries.
func (d *definitions) describe(list ...expr.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = d.describeOne(e)
	}
	return strings.Join(texts, ", ")
}

func (d *definitions) describeOne(e expr.Expr) string {
	switch e := e.(type) {
	case *expr.Column:
		if text, ok := d.texts[e.ID]; ok {
			return text
		}
		return strings.ToLower(e.Name)
	case *expr.Literal:
		if layout := e.Value.Layout; layout == vector.Bytes || layout == vector.List || layout == vector.Struct {
			return digest(e.String())
		}
		return e.String()
	case *expr.Lambda:
		for i, p := range e.Params {
			d.texts[p.ID] = "$" + strconv.Itoa(i+1)
		}
	}
	return d.label(e) + "(" + d.describe(e.Children()...) + ")"
}

// label names a node of an expression, with whatever besides its operands decides its value.
func (d *definitions) label(e expr.Expr) string {
	switch e := e.(type) {
	case *expr.Call:
		return d.callLabel(e)
	case *expr.Aggregate:
		return aggregateLabel(e)
	case *expr.Compare:
		return e.Op.String()
	case *expr.And:
		return "and"
	case *expr.Or:
		return "or"
	case *expr.Not:
		return "not"
	case *expr.IsNull:
		return "isnull"
	case *expr.In:
		return "in"
	case *expr.Case:
		return "case"
	case *expr.Coalesce:
		return "coalesce"
	case *expr.Try:
		return "try"
	case *expr.Lambda:
		return "lambda"
	case *expr.Generator:
		return "explode"
	case *expr.Window:
		return "over"
	case *expr.Analytic:
		return e.Name
	}
	return "subquery"
}

func (d *definitions) callLabel(call *expr.Call) string {
	if index, ok := fieldIndex(call); ok {
		return "field[" + strings.ToLower(call.Args[0].Type().Field(index).Name) + "]"
	}
	text := call.Fn.Name
	if text == "cast" {
		text += "[" + call.T.String() + "]"
	}
	if key := d.keyOf(call); key != "" {
		text += "[" + key + "]"
	}
	return text
}

// keyOf returns what a call has bound that decides its value, such as a time zone, an escape character or options.
// It leaves out whether bad input fails, so that a query which has failed can go on with try_cast or without ANSI mode.
func (d *definitions) keyOf(call *expr.Call) string {
	key := call.Fn.Key
	if isUsers(key) || ignoresZone(call) {
		return ""
	}
	for _, mode := range []string{"legacy", "try", "true", "false"} {
		key = strings.TrimSuffix(key, mode)
	}
	key = strings.ReplaceAll(strings.TrimSpace(key), d.zone.ID(), offsetsOf(d.zone))
	if strings.Contains(key, `"`) { // Options are strings, which may be secrets.
		return digest(key)
	}
	return key
}

// isUsers reports whether a Key is that of a user's function, which differs from one process to the next.
func isUsers(key string) bool { return strings.HasPrefix(key, "go ") }

// ignoresZone reports whether a call that has the time zone in its Key gives the same in every zone.
func ignoresZone(call *expr.Call) bool {
	switch call.Fn.Name {
	case "timestamp_seconds", "timestamp_millis", "timestamp_micros", "unix_seconds", "unix_millis", "unix_micros",
		"window_time":
		return true
	case "cast":
		return call.T.IsNumeric() || call.Args[0].Type().IsNumeric()
	}
	return false
}

// offsetsOf names a zone by its offsets in a past winter and summer. One zone can have several IDs, and where
// the machine's has no name, its ID changes with the seasons.
func offsetsOf(zone *calendar.Zone) string {
	at := func(month time.Month) string {
		return time.Date(2020, month, 1, 0, 0, 0, 0, time.UTC).In(zone.Location()).Format("-07:00")
	}
	return "zone " + strings.Join(slices.Compact([]string{at(time.January), at(time.July)}), "/")
}

func aggregateLabel(a *expr.Aggregate) string {
	text := a.Fn.Name
	if a.Fn.Key != "" && !isUsers(a.Fn.Key) {
		text += "[" + a.Fn.Key + "]"
	}
	if a.Distinct {
		text += " distinct"
	}
	if a.Filter != nil {
		text += " filtered"
	}
	return text
}

// shortened bounds a text, which could double with each projection.
func shortened(text string) string {
	const most = 200
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/2], "") + "..." + digest(text)
}

// digest is long enough to tell a change, and too short to confirm a guess at any but a weak secret.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("#%x", sum[:4])
}
