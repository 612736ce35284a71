package estimate

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// statistics is a snapshot that has no rows.
type statistics struct {
	table.Snapshot
	stats format.Stats
}

func (t *statistics) Stats(context.Context) (format.Stats, error) { return t.stats, nil }

// scan returns a table with a column for each of most, whose values run from 1 to that.
func scan(rows int64, most ...int32) (*logical.Scan, []*expr.Column) {
	t := &statistics{stats: format.Stats{Rows: rows}}
	s := &logical.Scan{Snapshot: t}
	for i, m := range most {
		t.stats.Columns = append(t.stats.Columns, format.ColumnStats{Min: expr.Int(1).Value, Max: expr.Int(m).Value})
		s.Columns, s.Indexes = append(s.Columns, expr.NewColumn("c", types.IntegerType, true)), append(s.Indexes, i)
	}
	return s, s.Columns
}

func compare(c *expr.Column, op expr.CompareOp, n int32) expr.Expr {
	return expr.NewCompare(op, c, expr.Int(n))
}

func where(p logical.Plan, terms ...expr.Expr) logical.Plan {
	return &logical.Filter{Input: p, Condition: expr.AllOf(terms...)}
}

func join(t logical.JoinType, left, right logical.Plan, keys ...*expr.Column) logical.Plan {
	j := &logical.Join{Type: t, Left: left, Right: right}
	for pair := range slices.Chunk(keys, 2) {
		j.Condition = expr.AllOf(j.Condition, expr.NewCompare(expr.Eq, pair[0], pair[1]))
	}
	return j
}

// The wanted counts are those of evenly spread, independent values.
func TestRows(t *testing.T) {
	orders, o := scan(1_000_000, 4_000_000, 100) // a key with gaps, and a status
	lines, l := scan(4_000_000, 4_000_000, 2000, 10_000, 500)
	days, d := scan(70_000, 70_000, 200) // far more days than lines has
	offers, f := scan(40_000, 10_000, 500)
	someOrders := where(orders, compare(o[1], expr.Le, 10))
	for name, c := range map[string]struct {
		plan logical.Plan
		want float64
	}{
		"equality":            {where(orders, compare(o[1], expr.Eq, 5)), 10_000},
		"inequality":          {where(orders, compare(o[1], expr.Ne, 5)), 990_000},
		"both ends of range":  {where(orders, compare(o[1], expr.Ge, 41), compare(o[1], expr.Lt, 51)), 100_000},
		"or":                  {where(orders, expr.AnyOf(compare(o[1], expr.Le, 10), compare(o[0], expr.Le, 2_000_000))), 550_000},
		"foreign key":         {join(logical.Inner, lines, orders, l[0], o[0]), 4_000_000},
		"filtered key":        {join(logical.Inner, lines, someOrders, l[0], o[0]), 400_000},
		"part of a dimension": {join(logical.Inner, lines, where(days, compare(d[1], expr.Eq, 7)), l[1], d[0]), 700_000},
		"composite key":       {join(logical.Inner, lines, offers, l[2], f[0], l[3], f[1]), 4_000_000},
		"semi":                {join(logical.Semi, lines, someOrders, l[0], o[0]), 400_000},
		"anti":                {join(logical.Anti, lines, someOrders, l[0], o[0]), 3_600_000},
		"left outer":          {join(logical.LeftOuter, lines, someOrders, l[0], o[0]), 4_000_000},
		"cross":               {join(logical.Inner, days, offers), 70_000 * 40_000},
		"groups":              {&logical.Aggregate{Input: lines, Keys: expr.Keep(l[1], l[3])}, 1_000_000},
		"groups of one table": {&logical.Aggregate{Input: join(logical.Inner, lines, orders, l[0], o[0]), Keys: expr.Keep(o[0], o[1])}, 1_000_000},
		"no groups":           {&logical.Aggregate{Input: lines}, 1},
		"limit":               {&logical.Limit{Input: lines, Count: 7}, 7},
	} {
		assert.InEpsilon(t, c.want, New(t.Context()).Rows(c.plan), 0.05, name)
	}
}

func TestValuesAreSampled(t *testing.T) {
	few, unique := vector.New(types.IntegerType), vector.New(types.IntegerType)
	for i := range int32(10_000) {
		vector.Append(few, i%7)
		vector.Append(unique, i*3)
	}
	_, columns := scan(0, 1, 1)
	values := &logical.Values{Columns: columns, Batches: []*vector.Batch{{Cols: []*vector.Vector{few, unique}, Len: few.Len}}}
	e := New(t.Context())
	assert.InEpsilon(t, 7, e.Groups(values, []expr.Expr{columns[0]}), 0.05)
	assert.InEpsilon(t, 10_000, e.Groups(values, []expr.Expr{columns[1]}), 0.05)
	assert.InEpsilon(t, 80_000, e.Bytes(values), 0.05)
}
