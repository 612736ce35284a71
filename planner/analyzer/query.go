package analyzer

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// relation analyzes n.
func (e *env) relation(n syntax.Relation) *relation { return e.finish(e.unfinished(n)) }

// unfinished is relation for an edit or a filter, which can go on from a moment of a history.
func (e *env) unfinished(n syntax.Relation) *relation {
	before, outerUses, workTables := e.enter(n), e.outer.count(), e.workTables
	e.grow(1)
	e.descend()
	e.depth++
	r := *e.dispatch(n)
	e.spendOnNode(len(r.columns) + len(r.hidden))
	e.depth--
	e.height--
	r.correlated, r.recursive = e.outer.count() > outerUses, e.workTables > workTables
	e.analyzed[n] = append(e.analyzed[n], placed{&r, e.depth})
	e.at = before
	return &r
}

func (e *env) dispatch(n syntax.Relation) *relation {
	switch n := n.(type) {
	case *syntax.OneRow:
		return oneRow()
	case *syntax.Table:
		return e.table(n)
	case *syntax.Read:
		return e.noteStreams(e.read(n), n)
	case *syntax.TableFunction:
		return e.tableFunction(n, nil)
	case *syntax.Values:
		return e.values(n)
	case *syntax.Resolved:
		return e.resolved(n)
	case *syntax.Alias:
		return e.alias(n)
	case *syntax.Project:
		if addsToStar(n) {
			return edit(e, n, n.Input, (*env).projectOn, (*env).addInHistory)
		}
		return e.project(n)
	case *syntax.Filter:
		return e.filter(n)
	case *syntax.Aggregate:
		return e.aggregate(n, nil)
	case *syntax.Having:
		return e.aggregate(n.Input.(*syntax.Aggregate), n.Condition)
	case *syntax.Distinct:
		return e.distinct(n)
	case *syntax.Watermark:
		return e.watermark(n)
	case *syntax.Sort:
		return e.sort(n)
	case *syntax.Limit:
		return e.limit(n)
	case *syntax.Offset:
		in := e.relation(n.Input)
		return in.sealed(&logical.Limit{Input: in.plan, Offset: e.rowCount(in, "OFFSET", n.Count), Count: logical.NoLimit})
	case *syntax.Join:
		return e.join(n)
	case *syntax.SetOp:
		return e.setOperation(n)
	case *syntax.With:
		return e.withQuery(n)
	case *syntax.WithWindows:
		inner := *e
		inner.windows = n.Windows
		return inner.relation(n.Input)
	case *syntax.LateralView:
		return e.lateralView(n)
	case *syntax.Pivot:
		return e.pivot(n)
	case *syntax.Unpivot:
		return e.unpivot(n)
	case *syntax.Sample:
		return e.batchOnly(e.sample(n), "sampling")
	case *syntax.Hint:
		return e.hint(n)
	case *syntax.Repartition:
		return e.repartition(e.relation(n.Input), n)
	case *syntax.WithColumns:
		return edit(e, n, n.Input, (*env).withColumns, (*env).setInHistory)
	case *syntax.DropColumns:
		return edit(e, n, n.Input, (*env).dropColumns, (*env).dropInHistory)
	case *syntax.RenameColumns:
		return edit(e, n, n.Input, (*env).renameColumns, (*env).renameInHistory)
	}
	fail("UNSUPPORTED_FEATURE", "a relation of type %T is not supported", n)
	return nil
}

// sealed is over for a plan that a sort cannot reach an aggregation through.
func (r *relation) sealed(p logical.Plan) *relation {
	c := r.over(p)
	c.groups = nil
	return c
}

func (e *env) alias(n *syntax.Alias) *relation {
	var r *relation
	if f, ok := n.Input.(*syntax.TableFunction); ok {
		r = e.tableFunction(f, n.Columns)
	} else if r = e.relation(n.Input); n.Columns != nil {
		r = aliasColumns(r, n.Columns)
	}
	if n.Name == "" {
		return r
	}
	return e.markBroadcast(r.qualified(n.Name), n.Name)
}

func aliasColumns(r *relation, names []string) *relation {
	if len(names) != len(r.columns) {
		fail("ASSIGNMENT_ARITY_MISMATCH", "%d names were given for %d columns", len(names), len(r.columns))
	}
	return r.renamed(names)
}

func (e *env) filter(n *syntax.Filter) *relation {
	in := e.unfinished(n.Input)
	if n.Pipe {
		in = in.closed()
	}
	s := e.scope(in, whereClause)
	reach := &reach{}
	s.resolve = func(s *scope, ref reference) (value, bool) {
		if v, ok := s.find(in, ref); ok {
			return v, true
		}
		return reach.below(s, in, ref)
	}
	condition := s.scalar(n.Condition)
	if condition.Type() != types.BooleanType {
		failAt(n.Condition, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN",
			"a filter must be BOOLEAN, and %s is %s", condition.text, condition.Type().SQL())
	}
	if in.moment != nil {
		if reach.columns == nil && in.moment.filter(condition.Expr) {
			return in
		}
		in = e.finish(in)
	}
	r := in.sealed(&logical.Filter{Input: e.expose(in.plan, reach.columns), Condition: condition.Expr})
	r.filtered = r.edits > 0
	return r
}

func (e *env) distinct(n *syntax.Distinct) *relation {
	in := e.relation(n.Input)
	var keys []attribute
	for _, name := range n.Columns {
		found := e.called(in, name)
		if len(found) == 0 {
			unresolvedColumn([]string{name}, in)
		}
		keys = append(keys, found...)
	}
	if n.WithinWatermark || n.Deduplicates && e.isStreaming(in.plan) {
		return deduplicate(in, keys, n.WithinWatermark)
	}
	if n.Columns == nil {
		return e.withMergedSessions(distinct(in))
	}
	node := distinct(&relation{plan: in.plan, columns: keys}).plan.(*logical.Aggregate)
	kept, columns := expr.SetOf(columnsOf(keys)), slices.Clone(in.columns)
	for i, a := range columns {
		if !kept.Has(a.ID) {
			// The first row of a group always exists, so its values are as nullable as the column.
			first := expr.Named{Column: a.Fresh(), Expr: e.build("first", a.Column)}
			node.Aggregates, columns[i].Column = append(node.Aggregates, first), first.Column
		}
	}
	return e.withMergedSessions(&relation{plan: node, columns: columns})
}

// distinct drops the repeated rows of r.
func distinct(r *relation) *relation {
	requireComparable(r.columns)
	if len(r.columns) == 0 {
		return &relation{plan: &logical.Limit{Input: r.plan, Count: 1}}
	}
	node, seen := &logical.Aggregate{Input: r.plan}, expr.Set{}
	for _, a := range r.columns {
		if !seen.Has(a.ID) {
			seen.Add(a.ID)
			node.Keys = append(node.Keys, expr.Keep(a.Column)...)
		}
	}
	return &relation{plan: node, columns: r.columns}
}

func requireComparable(columns []attribute) {
	for _, a := range columns {
		if holds(a.T, types.KindMap) {
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE",
				"rows cannot be compared, since %s holds a map", syntax.Quote(a.Name))
		}
		if holds(a.T, types.KindVariant) {
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE",
				"rows cannot be compared, since %s holds a variant", syntax.Quote(a.Name))
		}
	}
}

// holds reports whether t is or contains a type of one of the kinds.
func holds(t types.DataType, kinds ...types.Kind) bool {
	for part := range t.Walk() {
		if slices.Contains(kinds, part.Kind()) {
			return true
		}
	}
	return false
}

func (e *env) limit(n *syntax.Limit) *relation {
	in := e.relation(n.Input)
	if n.Count == nil {
		return in.sealed(limitRecursion(in.plan, logical.NoLimit))
	}
	node := &logical.Limit{Input: in.plan, Count: e.rowCount(in, "LIMIT", n.Count)}
	if offset, ok := in.plan.(*logical.Limit); ok && offset.Count == logical.NoLimit {
		node.Input, node.Offset = offset.Input, offset.Offset
	}
	if node.Count+node.Offset > math.MaxInt32 {
		fail("SUM_OF_LIMIT_AND_OFFSET_EXCEEDS_MAX_INT", "LIMIT and OFFSET may add up to at most %d", math.MaxInt32)
	}
	node.Input = limitRecursion(node.Input, max(node.Count+node.Offset, 1))
	return in.sealed(node)
}

// rowCount evaluates the operand of LIMIT or OFFSET.
func (e *env) rowCount(in *relation, clause string, n syntax.Expr) int64 {
	const class = "INVALID_LIMIT_LIKE_EXPRESSION."
	v := e.scope(in, loneClause).expr(n)
	switch {
	case !expr.IsConstant(v.Expr):
		failAt(n, class+"IS_UNFOLDABLE", "%s takes a constant, and %s is none", clause, v.text)
	case v.Type() != types.IntegerType:
		failAt(n, class+"DATA_TYPE", "%s takes an INT, and %s is %s", clause, v.text, v.Type().SQL())
	}
	count := e.evaluate(v.Expr)
	switch {
	case count.IsNull(0):
		failAt(n, class+"IS_NULL", "%s cannot be NULL", clause)
	case count.Int(0) < 0:
		failAt(n, class+"IS_NEGATIVE", "%s cannot be negative, and is %d", clause, count.Int(0))
	}
	return count.Int(0)
}
