package lower

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
)

// This file lowers what puts rows in order: sorts and windows.

func (l *lowering) sort(p *logical.Sort, need expr.Set) *physical.Node {
	const mostKept = 1 << 13 // A longer top-N is a sort, which all workers share and which can spill.
	input, keys := keyColumns(l.trimmed(p.Input, plus(need, expr.KeyExprs(p.Keys)...)), p.Keys)
	op := &physical.Sort{Keys: keys, Top: p.Top, Global: !p.Local}
	addThreshold(op, input)
	if op.Top > 0 && op.Global && len(keys) > 0 {
		input = l.contenders(p.Input, input, &physical.Contenders{Key: keys[0], Top: op.Top, Threshold: op.Threshold})
	}
	if op.Top <= mostKept {
		return input.Then(op)
	}
	op.Top, op.Threshold = 0, nil
	return input.Then(op).Then(&physical.Limit{Count: p.Top, Global: op.Global})
}

// contenders puts op above the node of p, if that may drop enough rows to pay.
func (l *lowering) contenders(p logical.Plan, n *physical.Node, op *physical.Contenders) *physical.Node {
	const leastRows, mostTop = 20_000, 1 << 30
	rows := l.estimates.Rows(p)
	if rows < max(leastRows, 4*float64(op.Top)) || op.Top > mostTop || !kernel.HasWords(vector.LayoutOf(op.Key.Expr.Type())) {
		return n
	}
	return n.Then(op)
}

func (l *lowering) window(p *logical.Window, need expr.Set) *physical.Node {
	const worthSharing = 100_000 // rows
	if join := l.totalsAsJoin(p); join != nil {
		return l.node(join, need)
	}
	var keys []expr.SortKey
	for _, e := range p.PartitionBy {
		keys = append(keys, expr.SortKey{Expr: e})
	}
	input, keys := keyColumns(l.trimmed(p.Input, plus(need, logical.Exprs(p)...)), append(keys, p.OrderBy...))
	parts := len(p.PartitionBy)
	op := &physical.Window{PartitionBy: expr.KeyExprs(keys[:parts]), OrderBy: keys[parts:], Functions: p.Functions}
	op.Sorted = isSortedFor(op, input)
	if limit, ok := l.rankLimits[p]; ok && !op.Sorted {
		input = l.contenders(p.Input, input, &physical.Contenders{
			PartitionBy: op.PartitionBy, Key: op.OrderBy[0], Top: limit.top, Distinct: limit.kind == expr.DenseRank,
		})
		if limit.kind == expr.RowNumber {
			op.Top = limit.top
		}
	}
	if len(p.PartitionBy) == 0 && !op.Sorted && l.estimates.Rows(p.Input) > worthSharing {
		if op.Sorted = true; len(keys) > 0 {
			input = input.Then(&physical.Sort{Keys: keys, Global: true})
		}
	}
	return physical.NewNode(op, slices.Concat(input.Columns, expr.Columns(p.Functions)), input)
}

// totalsAsJoin returns a window's totals as a join, if its partitions are too few to keep the workers busy; or nil.
// Its input runs once, for both sides.
func (l *lowering) totalsAsJoin(p *logical.Window) logical.Plan {
	const leastRows, rowsPerGroup = 100_000, 4096
	if len(p.PartitionBy) == 0 || !optimizer.GivesTotals(p) ||
		l.estimates.Rows(p.Input) < max(leastRows, rowsPerGroup*l.estimates.Groups(p.Input, p.PartitionBy)) {
		return nil
	}
	// The copy would not share what the input does with others, and copies within copies would multiply.
	isPlain := true
	logical.Walk(p.Input, func(below logical.Plan) bool {
		_, isWindow := below.(*logical.Window)
		isPlain = isPlain && !isWindow && l.shared[below] == nil
		return isPlain
	})
	if !isPlain {
		return nil
	}
	again, shared := logical.Clone(p.Input), &physical.Shared{}
	l.shared[p.Input], l.shared[again] = shared, shared
	return optimizer.JoinTotals(p, p.Input, again)
}

// isSortedFor reports whether n's rows come from another window that has sorted them as w would.
func isSortedFor(w *physical.Window, n *physical.Node) bool {
	for {
		switch op := n.Op.(type) {
		case *physical.Filter, *physical.Project:
			n = n.Inputs[0] // A column that is passed on keeps its ID.
		case *physical.Window:
			sameKey := func(a, b expr.SortKey) bool {
				return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && expr.Equal(a.Expr, b.Expr)
			}
			return slices.EqualFunc(w.PartitionBy, op.PartitionBy, expr.Equal) &&
				(len(w.OrderBy) == 0 || slices.EqualFunc(w.OrderBy, op.OrderBy, sameKey))
		default:
			return false
		}
	}
}

// rankLimit says that only the rows of a window are wanted whose rank, of some kind, is at most top.
type rankLimit struct {
	kind expr.AnalyticKind
	top  int64
}

// noteRankLimit notes what a filter such as rank <= 3 asks of the window below it. Rows that cannot pass may then be
// dropped before the window. That would be wrong if it had a function that depends on later rows, or had another reader.
func (l *lowering) noteRankLimit(f *logical.Filter) {
	w, ok := f.Input.(*logical.Window)
	if !ok || len(w.OrderBy) == 0 || l.shared[w] != nil || expr.IsVolatile(f.Condition) {
		return
	}
	kinds := map[expr.ID]expr.AnalyticKind{}
	for _, function := range w.Functions {
		a, ok := function.Expr.(*expr.Window).Fn.(*expr.Analytic)
		if !ok || a.Kind > expr.DenseRank {
			return
		}
		kinds[function.Column.ID] = a.Kind
	}
	for _, term := range expr.Conjuncts(f.Condition) {
		if column, top := upperBound(term); top > 0 {
			if kind, ok := kinds[column.ID]; ok {
				l.rankLimits[w] = rankLimit{kind, top}
				return
			}
		}
	}
}

// upperBound returns the column that a term compares with an integer, and the most that it lets that be; or 0.
func upperBound(term expr.Expr) (*expr.Column, int64) {
	c, ok := term.(*expr.Compare)
	if !ok {
		return nil, 0
	}
	column, isColumn := c.Left.(*expr.Column)
	value, isLiteral := c.Right.(*expr.Literal)
	if !isColumn || !isLiteral || value.Nullable() || !value.Type().IsIntegral() {
		return nil, 0
	}
	switch c.Op {
	case expr.Eq, expr.Same, expr.Le:
		return column, value.Value.Int(0)
	case expr.Lt:
		return column, value.Value.Int(0) - 1
	default:
		return nil, 0
	}
}
