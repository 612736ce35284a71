package sqldb

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Condition is part of a WHERE clause, with the values of its markers. The zero value passes every row.
type Condition struct {
	Text string
	Args []any
}

func allOf(conditions ...Condition) (all Condition) {
	var texts []string
	for _, c := range conditions {
		if c.Text != "" {
			texts, all.Args = append(texts, c.Text), append(all.Args, c.Args...)
		}
	}
	all.Text = strings.Join(texts, " AND ")
	return all
}

// Between returns the conditions that hold an operand within a range.
//
// bound returns the SQL for one end, or nothing if the server would compare it otherwise than we do. It may move the
// end outward, which is -1 for the lower and 1 for the upper.
func Between(operand string, r format.Range, bound func(v *vector.Vector, outward int64) Condition) (all []Condition) {
	for _, side := range []struct {
		op      string
		value   *vector.Vector
		outward int64
	}{{" >= ", r.Min, -1}, {" <= ", r.Max, 1}} {
		if side.value == nil || side.value.IsNull(0) {
			continue
		}
		if end := bound(side.value, side.outward); end.Text != "" {
			all = append(all, Condition{operand + side.op + end.Text, end.Args})
		}
	}
	return all
}

// IsOrdinaryDay reports whether a day lies well inside the years that every server supports, and spells as we do.
func IsOrdinaryDay(days int64) bool {
	return calendar.Days(1001, 1, 1) <= days && days < calendar.Days(9999, 1, 1)
}
