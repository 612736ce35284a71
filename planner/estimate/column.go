package estimate

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// column describes the values of a column or an expression.
type column struct {
	distinct float64
	// domain is what distinct would be if no row had been dropped for the values of other columns.
	domain float64
	// guessed means that distinct is only an upper bound, from the range or the row count.
	guessed bool
	// ranged means that min and max are known; step is the least distance between values, or 0.
	ranged         bool
	min, max, step float64
	nulls          float64 // as a share of the rows
	width          float64
	// origin is the leaf that the values come from, if there is one, and
	// originRows is about how many of its rows are left.
	origin     logical.Plan
	originRows float64
	tableRows  float64 // all the rows of origin
}

type columnAt struct {
	plan logical.Plan
	id   expr.ID
}

func widthOf(t types.DataType) float64 {
	const typicalContent = 20
	layout := vector.LayoutOf(t)
	if layout.IsFixed() {
		return float64(layout.Width())
	}
	return float64(layout.Width() + typicalContent)
}

func unknownColumn(t types.DataType, rows float64) *column {
	if t == types.BooleanType {
		return &column{distinct: 2, domain: 2, width: 1}
	}
	return &column{distinct: rows, domain: rows, guessed: true, width: widthOf(t)}
}

// span returns the number of values that the range has room for, or its length if there is no step.
func (c *column) span() float64 {
	if c.step == 0 {
		return c.max - c.min
	}
	return (c.max-c.min)/c.step + 1
}

// setRange records the bounds of values of type t, and what they say of the distinct count.
func (c *column) setRange(t types.DataType, low, high float64) {
	if c.ranged, c.min, c.max = true, low, high; t.IsFloating() {
		return
	}
	if c.step = 1; t.Kind() == types.KindDecimal {
		c.step = math.Pow10(-t.Scale())
	}
	c.distinct, c.domain = min(c.distinct, c.span()), min(c.domain, c.span())
}

// number returns row i of v on the number line, if it has a place there.
func number(v *vector.Vector, i int) (float64, bool) {
	var x float64
	switch {
	case v == nil || v.IsNull(i):
		return 0, false
	case v.Type.Kind() == types.KindDecimal:
		d := v.Decimal(i)
		if x = float64(d.Hi)*(1<<64) + float64(d.Lo); d.Hi == int64(d.Lo)>>63 {
			x = float64(int64(d.Lo))
		}
		x /= math.Pow10(v.Type.Scale())
	case v.Layout.IsInteger():
		x = float64(v.Int(i))
	case v.Layout == vector.Float32:
		x = float64(vector.Values[float32](v)[i])
	case v.Layout == vector.Float64:
		x = vector.Values[float64](v)[i]
	default:
		return 0, false
	}
	return x, math.Abs(x) < 1e100 // and so not NaN
}

// thinned returns c for when only some rows are left, chosen by other columns.
func (c *column) thinned(before, after float64) *column {
	if after >= before && c.distinct <= after {
		return c
	}
	out := *c
	if after < before {
		// A value survives unless all its rows go.
		out.distinct *= -math.Expm1(max(before/c.distinct, 1) * math.Log1p(-after/before))
		out.originRows *= -math.Expm1(max(before/c.originRows, 1) * math.Log1p(-after/before))
	}
	out.distinct, out.originRows = max(min(out.distinct, after), 1), max(min(out.originRows, after), 1)
	return &out
}

// column describes an output column of p, or returns nil if p has none with the ID.
func (e *Estimator) column(p logical.Plan, id expr.ID) *column {
	c := e.columns[columnAt{p, id}]
	if c != nil {
		return c
	}
	c = e.describe(p, id)
	if c != nil { // To remember where each column is not would take the product of columns and nodes.
		e.columns[columnAt{p, id}] = c
	}
	return c
}

func (e *Estimator) describe(p logical.Plan, id expr.ID) *column {
	switch p.(type) {
	case *logical.Filter, *logical.Join, *logical.Sort, *logical.Limit, *logical.Repartition,
		*logical.Extend, *logical.Window, *logical.Generate:
		if c := e.passedOn(p, id); c != nil {
			return c
		}
	}
	defined := e.defined(p)
	columns := defined.columns
	i, ok := defined.places[id]
	if !ok {
		return nil
	}
	rows := e.Rows(p)
	c := unknownColumn(columns[i].T, rows)
	switch n := p.(type) {
	case *logical.Scan:
		if stats := e.stats(n); stats.Columns != nil {
			c.learn(columns[i].T, stats.Columns[n.Indexes[i]], rows)
		}
		c.origin, c.originRows, c.tableRows = p, rows, rows
	case *logical.Values:
		c.sample(n, i)
		c.origin, c.originRows, c.tableRows = p, rows, rows
	case *logical.Range:
		c.setRange(types.LongType, float64(min(n.Start, n.End)), float64(max(n.Start, n.End)))
		c.guessed = false
	case *logical.Project:
		return e.value(n.Items[i].Expr, n.Input)
	case *logical.Aggregate:
		if i < len(n.Keys) {
			return e.value(n.Keys[i].Expr, n.Input).thinned(rows, rows)
		}
	case *logical.Expand:
		for _, row := range n.Rows {
			if other := e.value(row[i], n.Input); row[i] == n.Rows[0][i] || other.distinct > c.distinct {
				c = other
			}
		}
	case *logical.Union:
		return e.united(n, i)
	}
	return c
}

// columnList is the result of definedBy, with the first place of each ID.
type columnList struct {
	columns []*expr.Column
	places  map[expr.ID]int
}

func (e *Estimator) defined(p logical.Plan) columnList {
	list, ok := e.lists[p]
	if ok {
		return list
	}
	list.columns = definedBy(p)
	if len(list.columns) == 0 {
		return list
	}
	list.places = make(map[expr.ID]int, len(list.columns))
	for i, c := range slices.Backward(list.columns) {
		list.places[c.ID] = i
	}
	e.lists[p] = list
	return list
}

// definedBy returns p's output columns, but for those that it passes on without naming them.
func definedBy(p logical.Plan) []*expr.Column {
	switch n := p.(type) {
	case *logical.Filter, *logical.Sort, *logical.Limit, *logical.Repartition:
		return nil
	case *logical.Join:
		if n.Mark == nil {
			return nil
		}
		return []*expr.Column{n.Mark}
	case *logical.Extend:
		return expr.Columns(n.Items)
	case *logical.Window:
		return expr.Columns(n.Functions)
	case *logical.Generate:
		return n.Columns
	}
	return p.Output()
}

func (e *Estimator) passedOn(p logical.Plan, id expr.ID) *column {
	inputs := p.Children()
	if j, ok := p.(*logical.Join); ok && (j.Type == logical.Semi || j.Type == logical.Anti || j.Mark != nil) {
		inputs = inputs[:1] // It passes on nothing from the right, where nested subqueries grow.
	}
	for _, input := range slices.Backward(inputs) { // Chains of joins grow on the left, where a miss would be slow.
		if c := e.column(input, id); c != nil {
			n := e.node(p)
			out := *c.thinned(e.Rows(input), n.rows)
			if narrowed := n.narrowed[id]; narrowed != nil {
				thinned := out
				out = *narrowed
				out.distinct, out.originRows = min(out.distinct, thinned.distinct), thinned.originRows
			}
			return &out
		}
	}
	return nil
}

func (c *column) learn(t types.DataType, stats format.ColumnStats, rows float64) {
	c.nulls = min(float64(stats.Nulls)/rows, 1)
	if stats.Width > 0 {
		c.width = stats.Width
	}
	if stats.Distinct > 0 {
		c.distinct, c.guessed = min(float64(stats.Distinct), rows), false
		c.domain = c.distinct
	}
	low, hasLow := number(stats.Min, 0)
	if high, hasHigh := number(stats.Max, 0); hasLow && hasHigh && low <= high {
		c.setRange(t, low, high)
	}
}

// sample looks at a few rows of column i, spread over the table.
func (c *column) sample(v *logical.Values, i int) {
	const most = 128
	stride, looked := max(int(v.Rows())/most, 1), 0
	seen, low, high := map[string]int{}, math.Inf(1), math.Inf(-1)
	row := 0
	for _, b := range v.Batches {
		values := b.Cols[i]
		for ; row < b.Len; row += stride {
			if x, ok := number(values, row); ok {
				low, high = min(low, x), max(high, x)
			}
			switch width := values.Layout.Width(); {
			case values.IsNull(row):
				continue
			case values.Layout == vector.Bytes:
				seen[values.Str(row)]++
			case values.Layout.IsFixed():
				seen[string(values.Data[row*width:][:width])]++
			default:
				return
			}
			looked++
		}
		row -= b.Len
	}
	// The values seen once tell how many were missed.
	once := 0
	for _, times := range seen {
		if times == 1 {
			once++
		}
	}
	share := float64(once) / float64(max(looked, 1))
	c.distinct, c.guessed = max(float64(len(seen))+float64(once*(stride-1))*share*share, 1), false
	if c.domain = c.distinct; low <= high {
		c.setRange(v.Columns[i].T, low, high)
	}
}

// united takes the inputs to draw on the same values, unless they are constants.
func (e *Estimator) united(u *logical.Union, i int) *column {
	var out column
	constants := 0.0
	for k, input := range u.Inputs {
		if e.outputs[input] == nil {
			e.outputs[input] = input.Output()
		}
		c := e.value(e.outputs[input][i], input)
		if c.domain == 1 {
			constants++
		}
		if k == 0 {
			out = *c
		}
		out.distinct, out.domain = max(out.distinct, c.distinct, constants), max(out.domain, c.domain, constants)
		out.ranged, out.min, out.max = out.ranged && c.ranged, min(out.min, c.min), max(out.max, c.max)
		out.guessed = out.guessed || c.guessed
	}
	out.origin, out.originRows = u, e.Rows(u)
	return &out
}
