package incremental

import (
	"math"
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
		return nil, types.Errorf("MULTIPLE_EVENT_TIME_COLUMNS",
			"both %s and %s carry event time, and an operator with state can follow only one; drop the other before it",
			found[0].Name, found[1].Name)
	}
}

// note adds the columns of a node that carry event time. It has been called on the nodes below, and on none above.
func (t eventTimes) note(p logical.Plan) {
	switch n := p.(type) {
	case *logical.Watermark:
		for _, c := range n.Input.Output() {
			delete(t, c.ID)
		}
		t[n.Column.ID] = n.Delay
	case *logical.Project:
		t.noteItems(n.Items)
	case *logical.Extend:
		t.noteItems(n.Items)
	case *logical.Aggregate:
		t.noteItems(n.Keys)
	case *logical.Generate:
		if _, time, ok := temporal.WindowsOf(n.Generator); ok {
			t.inherit(n.Columns[0], time)
		} else if time, ok := temporal.SessionOf(n.Generator); ok {
			t.inherit(n.Columns[0], time)
		}
	case *logical.Union:
		for i, c := range n.Inputs[0].Output() {
			t.inherit(n.Columns[i], c)
		}
	}
}

func (t eventTimes) noteItems(items []expr.Named) {
	for _, item := range items {
		t.inherit(item.Column, item.Expr)
	}
}

// inherit marks a column if its value is event time: another such column, the time of such a window, or its session.
func (t eventTimes) inherit(c *expr.Column, value expr.Expr) {
	switch e := value.(type) {
	case *expr.Column:
		if delay, ok := t[e.ID]; ok {
			t[c.ID] = delay
		}
	case *expr.Call:
		if e.Fn.Name == "window_time" || temporal.IsMergedSession(e) {
			t.inherit(c, e.Args[0])
		}
	}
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
