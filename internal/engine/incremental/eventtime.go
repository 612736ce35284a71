package incremental

import (
	"math"
	"strconv"
	"time"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// eventTimes has the columns that carry event time, each with the delay of its watermark.
// Such a column is a timestamp, or a window, which counts by its end.
type eventTimes map[expr.ID]time.Duration

// among returns those of some columns that carry event time, each once.
func (t eventTimes) among(columns []*expr.Column) (found []*expr.Column) {
	for _, c := range columns {
		if _, ok := t[c.ID]; ok && expr.Index(found, c) < 0 {
			found = append(found, c)
		}
	}
	return found
}

// only returns the one among some columns that carries event time, or nil. It refuses several.
func (t eventTimes) only(columns []*expr.Column) (*expr.Column, error) {
	switch found := t.among(columns); len(found) {
	case 0:
		return nil, nil
	case 1:
		return found[0], nil
	default:
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_3077",
			"both %s and %s carry event time, and an operator with state can follow only one; drop the other before it",
			found[0].Name, found[1].Name)
	}
}

// note adds the columns of a node that carry event time. It has been called on the nodes below, and on none above.
func (t eventTimes) note(p logical.Plan, defined *definitions) {
	var items []expr.Named
	switch n := p.(type) {
	case *logical.Watermark:
		t[n.Column.ID] = n.Delay
	case *logical.Project:
		items = n.Items
	case *logical.Extend:
		items = n.Items
	case *logical.Aggregate:
		items = n.Keys
	case *logical.Generate:
		_, time, ok := temporal.WindowsOf(n.Generator)
		if !ok {
			time, _ = temporal.SessionOf(n.Generator)
		}
		items = []expr.Named{{Column: n.Columns[0], Expr: time}}
	case *logical.Union: // As in Spark, only the first input counts.
		for i, c := range n.Inputs[0].Output() {
			items = append(items, expr.Named{Column: n.Columns[i], Expr: c})
		}
	case *logical.Expand:
		for i, c := range n.Columns {
			items = append(items, expr.Named{Column: c, Expr: soleValue(n.Rows, i)})
		}
	}
	for _, item := range items {
		if delay, ok := t.delayOf(item.Expr, defined); ok {
			t[item.Column.ID] = delay
		}
	}
}

// soleValue returns what all rows have at a place, apart from constants such as the NULL of a grouping set, or else nil.
func soleValue(rows [][]expr.Expr, place int) (value expr.Expr) {
	for _, row := range rows {
		if expr.IsConstant(row[place]) {
			continue
		}
		if value != nil && !expr.Equal(value, row[place]) {
			return nil
		}
		value = row[place]
	}
	return value
}

// delayOf returns the delay of a value that is event time. That is a column which carries it, the time of such a
// window, a merged session, or a field of a struct that was made of one. Anything else computed from it is not.
func (t eventTimes) delayOf(value expr.Expr, defined *definitions) (time.Duration, bool) {
	switch e := value.(type) {
	case *expr.Column:
		delay, ok := t[e.ID]
		return delay, ok
	case *expr.Call:
		if e.Fn.Name == "window_time" || temporal.IsMergedSession(e) {
			return t.delayOf(e.Args[0], defined)
		}
		if index, ok := fieldIndex(e); ok {
			if whole, ok := defined.origin(e.Args[0]).(*expr.Call); ok && whole.Fn.Name == "named_struct" {
				return t.delayOf(whole.Args[index], defined)
			}
		}
	}
	return 0, false
}

// fieldIndex returns which field a call takes from a struct.
func fieldIndex(call *expr.Call) (int, bool) {
	if call.Fn.Name != "field" || !call.Fn.Borrows || call.Args[0].Type().Kind() != types.KindStruct {
		return 0, false
	}
	index, err := strconv.Atoi(call.Fn.Key)
	return index, err == nil
}

// timeOf returns the timestamp by which a column of event time is compared with a watermark.
func timeOf(c *expr.Column) expr.Expr {
	if c.T.Kind() == types.KindStruct {
		return collection.Field(c, 1)
	}
	return c
}

// micros returns a watermark as a timestamp.
func micros(watermark int64) int64 {
	return min(max(watermark, math.MinInt64/1000), math.MaxInt64/1000) * 1000
}
