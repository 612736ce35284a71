package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// maxSetKeys is the most keys of grouping sets: grouping_id has a bit for each.
const maxSetKeys = 64

// grouping is an aggregation whose nodes still grow, as the select list, HAVING and ORDER BY ask for aggregates.
type grouping struct {
	*env
	input      *relation
	node       *logical.Aggregate
	keys       *exprSet // over the input, in the order of node.Keys
	aggregates *exprSet // over the input, in the order of node.Aggregates
	available  expr.Set // the input's columns
	keyReads   expr.Set // those that keys read

	// With grouping sets, expand repeats each row for each set.
	expand  *logical.Expand
	id      *expr.Column
	carried map[expr.ID]expr.Expr // expand's copy of each column that aggregates read

	// sealed means that Spark lets a sort above add nothing to the aggregation.
	sealed bool
}

func (e *env) newGrouping(input *relation, keys []expr.Expr, sets [][]int) *grouping {
	g := &grouping{
		env: e, input: input, node: &logical.Aggregate{Input: input.plan}, keys: e.newExprSet(), aggregates: e.newExprSet(),
		available: expr.SetOf(input.plan.Output()), keyReads: expr.Free(keys...),
	}
	places := syntax.MapList(keys, g.keys.add)
	for _, key := range g.keys.list {
		g.node.Keys = append(g.node.Keys, e.groupKey(key, g.available))
	}
	if e.mergeSessions(g.node) >= 0 && sets != nil {
		fail("UNSUPPORTED_FEATURE", "session_window does not go with grouping sets")
	}
	if sets != nil {
		g.expandSets(syntax.MapList(sets, func(set []int) []int { return syntax.MapList(set, func(i int) int { return places[i] }) }))
	}
	return g
}

func (e *env) groupKey(key expr.Expr, available expr.Set) expr.Named {
	name := "key"
	c, isColumn := key.(*expr.Column)
	if isColumn {
		name = c.Name
	}
	switch t := key.Type(); {
	case holds(t, types.KindVariant):
		fail("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "values of type %s cannot be grouped", t.SQL())
	case holds(t, types.KindMap):
		return expr.As(e.sortMaps(key), name)
	case isColumn && available.Has(c.ID):
		return expr.Named{Column: c, Expr: c}
	}
	return expr.As(key, name)
}

// expandSets puts an Expand below the aggregation: a row for each set, with NULL
// for the keys outside it, and the set's grouping_id as one more key.
func (g *grouping) expandSets(sets [][]int) {
	keys := g.node.Keys
	if len(keys) > maxSetKeys {
		fail("GROUPING_SIZE_LIMIT_EXCEEDED", "grouping sets may have at most %d keys", maxSetKeys)
	}
	g.spend(len(sets) * (len(keys) + 1) * expandCellBytes)
	computed := slices.DeleteFunc(slices.Clone(keys), expr.Named.IsKept)
	g.expand, g.carried = &logical.Expand{Input: extend(g.input.plan, computed...)}, map[expr.ID]expr.Expr{}
	var absent []expr.Expr
	for _, key := range keys {
		g.expand.Columns, absent = append(g.expand.Columns, key.Column.Fresh().OrNull()), append(absent, expr.Null(key.Column.T))
	}
	g.id = expr.NewColumn("grouping_id", types.LongType, false)
	g.expand.Columns = append(g.expand.Columns, g.id)
	seen := map[uint64]bool{}
	for _, set := range sets {
		row, id := slices.Clone(absent), ^(^uint64(0) << len(keys))
		for _, i := range set {
			row[i], id = keys[i].Column, id&^(1<<(len(keys)-1-i))
		}
		g.expand.Rows, seen[id] = append(g.expand.Rows, append(row, expr.Long(int64(id)))), true
	}
	if len(seen) < len(sets) { // A set that is listed twice gives its groups twice.
		g.expand.Columns = append(g.expand.Columns, expr.NewColumn("grouping_set", types.IntegerType, false))
		for i, row := range g.expand.Rows {
			g.expand.Rows[i] = append(row, expr.Int(int32(i)))
		}
	}
	g.node.Input, g.node.Keys = g.expand, expr.Keep(g.expand.Columns...)
}

// keyColumns returns the input's columns that are keys, as they are above the aggregation.
func (g *grouping) keyColumns() *relation {
	pick := func(list []attribute) (keys []attribute) {
		for _, a := range list {
			if i := g.keys.find(a.Column); i >= 0 {
				a.Column = attributeOf(g.node.Keys[i].Column).named(a.Name).Column
				keys = append(keys, a)
			}
		}
		return keys
	}
	return &relation{columns: pick(g.input.columns), hidden: pick(g.input.hidden)}
}

// lifted is an expression over the input, rewritten to read the aggregation's output.
type lifted struct {
	expr.Expr
	strays   []*expr.Column // the input's columns that are left in it
	subquery bool           // a correlated scalar subquery is left in it
}

func (g *grouping) lift(n syntax.Node, x expr.Expr) lifted {
	var result lifted
	var rewrite func(expr.Expr) expr.Expr
	rewrite = func(node expr.Expr) expr.Expr {
		switch node := node.(type) {
		case *expr.Aggregate:
			return g.aggregateColumn(n, node)
		case *groupingCall:
			return g.groupingBits(n, node)
		}
		// A constant operand stays one, as its function may rely on that.
		if i := g.keys.find(node); i >= 0 && (node == x && g.expand != nil || !expr.IsConstant(node)) {
			return g.node.Keys[i].Column
		}
		if c, ok := node.(*expr.Column); ok && g.available.Has(c.ID) {
			result.strays = append(result.strays, c)
		}
		if q, ok := node.(*logical.Subquery); ok && isCorrelatedScalar(q) && !g.inlined[q.Plan] {
			result.subquery = true
		}
		return expr.MapChildren(node, rewrite)
	}
	result.Expr = rewrite(x)
	return result
}

func (g *grouping) aggregateColumn(n syntax.Node, a *expr.Aggregate) *expr.Column {
	i := g.aggregates.add(a)
	if i < len(g.node.Aggregates) {
		return g.node.Aggregates[i].Column
	}
	reads := expr.Free(a)
	x := expr.Rewrite(a, func(x expr.Expr) expr.Expr {
		c, ok := x.(*expr.Column)
		switch {
		case !ok || !reads.Has(c.ID) || g.function.owns(c):
		case g.expand != nil && expr.Index(g.expand.Columns, c) >= 0:
		case !g.available.Has(c.ID):
			failAt(n, "MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT",
				"%s means a column of the select list here, which the aggregate %s cannot read",
				syntax.Quote(c.Name), a.Fn.Name)
		case g.expand != nil:
			return g.carry(c)
		}
		return x
	})
	g.node.Aggregates = append(g.node.Aggregates, expr.As(x, a.Fn.Name))
	return g.node.Aggregates[i].Column
}

// carry passes a column of the input through the Expand, whole in every set.
func (g *grouping) carry(c *expr.Column) expr.Expr {
	if g.carried[c.ID] == nil {
		g.spend(len(g.expand.Rows) * expandCellBytes)
		copied := c.Fresh()
		g.expand.Columns, g.carried[c.ID] = append(g.expand.Columns, copied), copied
		for i, row := range g.expand.Rows {
			g.expand.Rows[i] = append(row, c)
		}
	}
	return g.carried[c.ID]
}

// groupingCall is grouping(key) or grouping_id(keys), until it is lifted.
type groupingCall struct {
	id   bool
	args []expr.Expr
}

func (c *groupingCall) Nullable() bool        { return false }
func (c *groupingCall) Children() []expr.Expr { return c.args }
func (c *groupingCall) String() string        { return "grouping(" + expr.Join(c.args, ", ") + ")" }
func (c *groupingCall) WithChildren(args []expr.Expr) expr.Expr {
	return &groupingCall{c.id, args}
}

func (c *groupingCall) Type() types.DataType {
	if c.id {
		return types.LongType
	}
	return types.ByteType
}

func init() {
	builtin.Register("aggregate",
		builtin.Func{
			Name: "grouping", Params: "key", Help: "1 in the rows of a grouping set that leaves the key out, and otherwise 0.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return &groupingCall{args: c.Args}, nil },
		},
		builtin.Func{
			Name: "grouping_id", Params: "[key...]", Help: "A bit for each key, the first highest, set where the row's grouping set leaves it out.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return &groupingCall{id: true, args: c.Args}, nil },
		},
	)
}

func refuseGroupingCall(n syntax.Node) {
	failAt(n, "UNSUPPORTED_GROUPING_EXPRESSION",
		"grouping and grouping_id go only with GROUPING SETS, ROLLUP or CUBE, outside any aggregate")
}

func (g *grouping) groupingBits(n syntax.Node, c *groupingCall) expr.Expr {
	if g.expand == nil {
		refuseGroupingCall(n)
	}
	places, keys := syntax.MapList(c.args, func(arg expr.Expr) int {
		if i := g.keys.find(arg); i >= 0 {
			return i
		}
		// Above the select list, a key may arrive as the aggregation's output.
		return slices.IndexFunc(g.node.Keys, func(key expr.Named) bool { return expr.Equal(key.Column, arg) })
	}), len(g.keys.list)
	if c.id {
		for i, place := range places {
			if place != i || len(places) != keys {
				failAt(n, "GROUPING_ID_COLUMN_MISMATCH",
					"grouping_id takes no arguments, or all the keys in the order of GROUP BY")
			}
		}
		return g.id
	}
	if places[0] < 0 {
		failAt(n, "GROUPING_COLUMN_MISMATCH", "the argument of grouping is not a key")
	}
	bit := g.build("&", g.id, expr.Long(1<<(keys-1-places[0])))
	return expr.If(expr.NewCompare(expr.Eq, bit, expr.Long(0)), expr.Value(types.ByteType, int8(0)), expr.Value(types.ByteType, int8(1)))
}
