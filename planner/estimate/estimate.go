// Package estimate guesses the size of a plan's output from table statistics.
// A guess may choose between plans, and never decides an answer. It is not
// offered to users and may change.
package estimate

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// unknownRows stands for the size of a table that cannot say.
const unknownRows = 1e6

// Estimator remembers what it has worked out for each node. It is for one goroutine.
type Estimator struct {
	ctx      context.Context
	nodes    map[logical.Plan]*node
	tables   map[table.Snapshot]format.Stats
	columns  map[columnAt]*column
	lists    map[logical.Plan]columnList
	outputs  map[logical.Plan][]*expr.Column // of the inputs of unions
	rowSizes map[logical.Plan]rowSize
}

// node is what is known of a plan's output.
type node struct {
	rows float64
	// narrowed has the columns of which a filter or a join has left only some values.
	narrowed map[expr.ID]*column
}

// New returns an estimator that reads statistics under ctx.
func New(ctx context.Context) *Estimator {
	return &Estimator{
		ctx: ctx, nodes: map[logical.Plan]*node{}, tables: map[table.Snapshot]format.Stats{}, columns: map[columnAt]*column{},
		lists: map[logical.Plan]columnList{}, outputs: map[logical.Plan][]*expr.Column{}, rowSizes: map[logical.Plan]rowSize{},
	}
}

// Rows returns about how many rows p gives, and at least 1.
func (e *Estimator) Rows(p logical.Plan) float64 { return e.node(p).rows }

// Bytes returns about how much memory p's output takes.
func (e *Estimator) Bytes(p logical.Plan) float64 { return e.Rows(p) * max(e.row(p).bytes, 1) }

// Columns returns how many columns p outputs. Unlike p.Output, it does not walk a chain of joins each time.
func (e *Estimator) Columns(p logical.Plan) int { return e.row(p).columns }

// rowSize is the size of a plan's rows.
type rowSize struct {
	columns int
	bytes   float64
}

func (e *Estimator) row(p logical.Plan) rowSize {
	size, ok := e.rowSizes[p]
	if ok {
		return size
	}
	var own []*expr.Column
	switch n := p.(type) {
	case *logical.Filter:
		size = e.row(n.Input)
	case *logical.Join:
		size, own = e.row(n.Left), definedBy(n)
		if n.Mark == nil && n.Type != logical.Semi && n.Type != logical.Anti {
			right := e.row(n.Right)
			size = rowSize{size.columns + right.columns, size.bytes + right.bytes}
		}
	default:
		own = p.Output()
	}
	size.columns += len(own)
	for _, c := range own {
		if vector.LayoutOf(c.T).IsFixed() {
			size.bytes += widthOf(c.T)
		} else {
			size.bytes += e.value(c, p).width
		}
	}
	e.rowSizes[p] = size
	return size
}

// IsColumnar reports whether the cost of a scan follows from the columns that it reads.
func (e *Estimator) IsColumnar(s *logical.Scan) bool { return e.stats(s).Columnar }

// Selectivity returns about what share of the inputs' rows, or of their combinations, pass the condition.
func (e *Estimator) Selectivity(condition expr.Expr, inputs ...logical.Plan) float64 {
	return e.newScope(inputs...).apply(condition)
}

// Groups returns about how many distinct values the keys take on p's rows.
func (e *Estimator) Groups(p logical.Plan, keys []expr.Expr) float64 {
	// Columns of one table have no more combinations than it has rows.
	type share struct{ groups, rows float64 }
	groups, tables := 1.0, map[logical.Plan]share{}
	for _, key := range keys {
		c := e.value(key, p)
		if c.origin == nil {
			groups *= c.distinct
		} else {
			tables[c.origin] = share{max(tables[c.origin].groups, 1) * c.distinct, max(tables[c.origin].rows, c.originRows)}
		}
	}
	sizes := make([]float64, 0, len(tables))
	for _, table := range tables {
		sizes = append(sizes, min(table.groups, table.rows))
	}
	slices.Sort(sizes) // so that rounding, and with it the plan, does not depend on the map's order
	for _, size := range sizes {
		groups *= size
	}
	return min(groups, e.Rows(p))
}

func (e *Estimator) node(p logical.Plan) *node {
	n := e.nodes[p]
	if n == nil {
		n = &node{}
		n.rows = bounded(e.count(p, n))
		e.nodes[p] = n
	}
	return n
}

// bounded keeps a row count where products of a few more cannot overflow.
func bounded(rows float64) float64 { return min(max(rows, 1), 1e100) }

func (e *Estimator) count(p logical.Plan, out *node) float64 {
	const elementsPerArray, recursionRounds = 5, 10
	switch n := p.(type) {
	case *logical.Scan:
		return float64(e.stats(n).Rows)
	case *logical.Values:
		return float64(n.Rows())
	case *logical.Range:
		return float64(n.Rows())
	case *logical.WorkTable:
		return 1000
	case *logical.Filter:
		s := e.newScope(n.Input)
		rows := e.Rows(n.Input) * s.apply(n.Condition)
		out.narrowed = s.narrowed
		return rows
	case *logical.Join:
		return e.countJoin(n, out)
	case *logical.Aggregate:
		return e.Groups(n.Input, expr.Exprs(n.Keys))
	case *logical.Expand:
		return e.Rows(n.Input) * float64(len(n.Rows))
	case *logical.Generate:
		return e.Rows(n.Input) * elementsPerArray
	case *logical.Recursive:
		return e.Rows(n.Anchor) + recursionRounds*e.Rows(n.Step)
	case *logical.Limit:
		if n.Count != logical.NoLimit {
			return min(float64(n.Count), e.Rows(n.Input)-float64(n.Offset))
		}
	}
	rows := 0.0
	for _, input := range p.Children() {
		rows += e.Rows(input)
	}
	return rows
}

// stats leaves an error to the scan, which will meet it again.
func (e *Estimator) stats(s *logical.Scan) format.Stats {
	stats, ok := e.tables[s.Snapshot]
	if !ok {
		var err error
		if stats, err = s.Snapshot.Stats(e.ctx); err != nil {
			stats = format.Stats{Rows: unknownRows}
		}
		e.tables[s.Snapshot] = stats
	}
	return stats
}
