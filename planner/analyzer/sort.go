package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// reach collects the columns that an expression takes from below a select list.
type reach struct{ columns []*expr.Column }

func (r *reach) below(s *scope, in *relation, ref reference) (value, bool) {
	for below := in.below; below != nil; below = below.below {
		if v, ok, _ := s.tryFind(below, ref); ok {
			r.columns = append(r.columns, v.root)
			return v, true
		}
	}
	return value{}, false
}

func (e *env) sort(n *syntax.Sort) *relation {
	in := e.relation(n.Input)
	refuseRecursive(in, "below a sort")
	if n.Pipe {
		in = in.closed()
	}
	plan, keys := e.sortKeys(in, n.Keys, orderByClause)
	e.refuseOuter("ORDER BY", expr.KeyExprs(keys)...)
	if len(keys) == 0 {
		return in
	}
	return in.sealed(&logical.Sort{Input: plan, Keys: keys, Local: n.WithinPartitions})
}

func sortKey(v value, key syntax.SortKey) expr.SortKey {
	if !cast.IsOrderable(v.Type()) {
		failAt(key.Expr, "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "%s is %s, which has no order", v.text, v.Type().SQL())
	}
	return expr.SortKey{Expr: v.Expr, Descending: key.Descending, NullsFirst: key.NullsComeFirst()}
}

func (e *env) sortKeys(in *relation, written []syntax.SortKey, c *clause) (logical.Plan, []expr.SortKey) {
	above := e.above(in, c)
	if e.meansAll(above, written) {
		return in.plan, syntax.MapList(in.columns, func(a attribute) expr.SortKey { return sortKey(columnValue(a), written[0]) })
	}
	values := syntax.MapList(written, func(key syntax.SortKey) value {
		if i, ok := e.position(key.Expr, conf.OrderByOrdinal, "ORDER_BY_POS_OUT_OF_RANGE", len(in.columns)); ok {
			return columnValue(in.columns[i])
		}
		return above.expr(key.Expr)
	})
	keys := make([]expr.SortKey, len(values))
	for i, v := range values {
		c.admit(written[i].Expr, v.Expr)
		keys[i] = sortKey(v, written[i])
	}
	return above.plan(exprsOf(values)), keys
}

// meansAll reports whether the keys are ORDER BY ALL, with no column of that name.
func (e *env) meansAll(above *aboveSelect, keys []syntax.SortKey) bool {
	if len(keys) != 1 {
		return false
	}
	name, ok := keys[0].Expr.(*syntax.Name)
	if !ok || len(name.Parts) != 1 || !strings.EqualFold(name.Parts[0], "all") {
		return false
	}
	_, isColumn := above.scope.column(reference{node: name, parts: name.Parts})
	return !isColumn
}

// aboveSelect analyzes the keys of a sort or a partitioning. A name means a
// column of the result, else of an aggregation's input, else one that the select list dropped.
type aboveSelect struct {
	scope *scope
	reach reach
	trial *trial // nil if there is no aggregation to add to
	cause error  // why the last name was not a column of the result
}

func (e *env) above(in *relation, c *clause) *aboveSelect {
	a := &aboveSelect{scope: e.scope(in, c)}
	if in.groups != nil {
		a.trial = in.groups.newTrial()
	}
	a.scope.resolve = a.column
	a.scope.unresolved = func(reference) { unresolvedBecause(a.cause) }
	return a
}

func (a *aboveSelect) column(s *scope, ref reference) (v value, ok bool) {
	in := s.input
	v, ok, a.cause = s.tryFind(in, ref)
	if ok && ref.node == s.subscripted && !v.Type().IsNested() {
		ok, a.cause = false, types.Errorf("INVALID_EXTRACT_BASE_FIELD_TYPE",
			"%s is %s, which takes no subscript", v.text, v.Type().SQL())
	}
	if a.trial == nil || s.fromSubquery || in.groups.sealed {
		if ok {
			return v, true
		}
		return a.reach.below(s, in, ref)
	}
	// As in Spark, an aggregate of a key of grouping sets sees it as the result has it, NULLs included.
	if ok && (!s.inAggregate || in.groups.expand != nil && s.sparkDialect()) {
		return v, true
	}
	// Inside an aggregate, a column that the select list only passes on is the input's.
	if input, found := a.trial.input(s, ref); found && (!ok || !s.sparkDialect() || passesOn(in, v.root, in.groups.input, input.root)) {
		return input, true
	}
	return v, ok
}

// passesOn reports whether a column of a result is a column of its input.
func passesOn(result *relation, c *expr.Column, input *relation, source *expr.Column) bool {
	origin := func(r *relation, c *expr.Column) expr.ID {
		all := slices.Concat(r.columns, r.hidden)
		return all[slices.IndexFunc(all, func(a attribute) bool { return a.ID == c.ID })].origin
	}
	return origin(result, c) == origin(input, source)
}

func (a *aboveSelect) expr(n syntax.Expr) (v value) {
	if a.trial != nil && !a.trial.groups.sealed {
		lifted := a.trial.settle(n, func() expr.Expr { v = a.scope.expr(n); return v.Expr })
		v.Expr = lifted
		return v
	}
	if v = a.scope.expr(n); a.trial != nil && !expr.Contains[*expr.Aggregate](v.Expr) {
		v.Expr = a.trial.groups.lift(n, v.Expr).Expr
	}
	return v
}

// plan returns the input, with every column that the keys read.
func (a *aboveSelect) plan(keys []expr.Expr) logical.Plan {
	needed := a.reach.columns
	if a.trial != nil {
		reads := expr.Free(keys...)
		needed = slices.DeleteFunc(append(needed, a.trial.groups.node.Output()...), func(c *expr.Column) bool { return !reads.Has(c.ID) })
	}
	return a.scope.expose(a.scope.input.plan, needed)
}
