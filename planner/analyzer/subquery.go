package analyzer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

const unsupportedSubquery = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY."

// correlation is a subquery's way to the query right around it. As in Spark, it reaches no further.
type correlation struct {
	scope   *scope
	uses    int
	columns expr.Set
	// aggregates has, for each stand-in column, the aggregate that the outer query is to compute.
	aggregates map[expr.ID]expr.Expr
	// unread has the plans of CTEs that nothing names. Their outer columns still count in the subquery's text.
	unread []logical.Plan
}

func (c *correlation) count() int {
	if c == nil {
		return 0
	}
	return c.uses
}

// within returns the environment of a subquery that is written in s.
func (e *env) within(s *scope) *env {
	inner, around := *e, *s
	around.fromSubquery = true
	inner.outer = &correlation{scope: &around, columns: expr.Set{}, aggregates: map[expr.ID]expr.Expr{}}
	return &inner
}

func (s *scope) outerColumn(ref reference) (value, bool) {
	if s.outer == nil {
		return value{}, false
	}
	var v value
	var ok bool
	if err := s.attempt(func() { v, ok = s.outer.scope.column(ref) }); err != nil {
		unresolvedBecause(err)
	}
	if ok {
		v = s.outer.use(v)
	}
	return v, ok
}

// use notes that a subquery reads v, and returns it as the subquery sees it.
func (c *correlation) use(v value) value {
	c.uses++
	c.columns.Add(v.root.ID)
	name, columns := v.root.Name, c.scope.input.listed()
	if i := slices.IndexFunc(columns, func(a attribute) bool { return a.ID == v.root.ID }); i >= 0 {
		name = columns[i].fullName()
	}
	v.text, v.column = "outer("+name+")"+strings.TrimPrefix(v.text, v.root.Name), nil
	return v
}

// refuseOuter refuses expressions that read the outer query, in a place where Spark does.
func (e *env) refuseOuter(place string, list ...expr.Expr) {
	if e.outer.count() > 0 && expr.Free(list...).Meets(e.outer.columns) {
		fail(unsupportedSubquery+"CORRELATED_REFERENCE", "a subquery cannot read the outer query in %s", place)
	}
}

// outerAggregate hands an aggregate of the outer query's columns to that query.
func (s *scope) outerAggregate(v value) value {
	if s.outer.count() == 0 {
		return v
	}
	switch reads := expr.Free(v.Expr); {
	case !reads.Meets(s.outer.columns):
		return v
	case !reads.Within(s.outer.columns):
		fail(unsupportedSubquery+"AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES",
			"%s mixes columns of the subquery and of the outer query", v.text)
	case !s.clause.outerAggregates:
		fail(unsupportedSubquery+"CORRELATED_REFERENCE",
			"a subquery can aggregate the outer query's columns only in WHERE and HAVING")
	case s.outer.scope.clause == selectClause:
		fail("INVALID_WHERE_CONDITION", "only a subquery in HAVING can aggregate the outer query's columns")
	}
	standIn := newColumn(v)
	s.outer.aggregates[standIn.ID] = v.Expr
	return value{Expr: standIn, text: v.text}
}

func isCorrelatedScalar(q *logical.Subquery) bool { return q.Kind == logical.Scalar && len(q.Args) > 0 }

// subquery returns the expression for a query that was analyzed within e. Its
// text is the word and each use of an outer column, from the top of the plan down.
func (e *env) subquery(
	word string, kind logical.SubqueryKind, values []expr.Expr, query syntax.Relation, p logical.Plan,
) value {
	if e.isStreaming(p) {
		fail("INVALID_SUBQUERY_EXPRESSION.STREAMING_QUERY", "a subquery in an expression cannot read a stream; use a join")
	}
	var uses []string
	note := func(node logical.Plan) bool {
		for _, x := range logical.Exprs(node) {
			expr.Walk(x, func(x expr.Expr) bool {
				if c, ok := x.(*expr.Column); ok && (e.outer.columns.Has(c.ID) || e.outer.aggregates[c.ID] != nil) {
					uses = append(uses, c.Name)
				}
				return true
			})
		}
		return e.outer.uses > 0
	}
	for _, part := range append(e.outer.unread, p) {
		logical.Walk(part, note)
	}
	q := logical.NewSubquery(kind, values, p)
	e.written[q.Plan], e.inlined[q.Plan] = query, e.function != nil
	return value{Expr: expr.Substitute(q, e.outer.aggregates), text: word + "(" + strings.Join(uses, ", ") + ")"}
}

func (s *scope) scalarSubquery(n *syntax.Subquery) value {
	inner := s.within(s)
	r := inner.relation(n.Query)
	if len(r.columns) != 1 {
		fail("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
			"a subquery that stands for a value needs one column, and this has %d", len(r.columns))
	}
	return inner.subquery("scalarsubquery", logical.Scalar, nil, n.Query, r.exact())
}

func (s *scope) exists(n *syntax.Exists) value {
	inner := s.within(s)
	return inner.subquery("exists", logical.Exists, nil, n.Query, inner.relation(n.Query).exact())
}

func (s *scope) inSubquery(n *syntax.InSubquery) value {
	values, inner := s.expandAll(n.Values), s.within(s)
	r := inner.relation(n.Query)
	if len(values) != len(r.columns) {
		fail("DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
			"IN has %d values on its left and %d columns on its right", len(values), len(r.columns))
	}
	left, common := exprsOf(values), make([]types.DataType, len(values))
	for i, a := range r.columns {
		var ok bool
		if common[i], ok = s.commonType(left[i].Type(), a.T); !ok {
			fail("DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH",
				"IN cannot compare %s, which is %s, with %s", values[i].text, left[i].Type().SQL(), a.T.SQL())
		}
		if !cast.IsOrderable(common[i]) {
			fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "IN cannot compare values of type %s", common[i].SQL())
		}
		left[i] = s.cast(left[i], common[i])
	}
	text := values[0].text
	if len(values) > 1 {
		parts := make([]string, len(values))
		for i, v := range values {
			parts[i] = "'" + cmp.Or(v.name, strconv.Itoa(i)) + "', " + v.text
		}
		text = "named_struct(" + strings.Join(parts, ", ") + ")"
	}
	v := inner.subquery("listquery", logical.In, left, n.Query, s.castColumns(r, common).exact())
	// Spark's old behaviour lives where it folds a constant, or tests a join's rows against a list.
	if len(left) == 1 && conf.NullInEmptyList.Get(s.q.Settings) && (expr.IsConstant(left[0]) || s.clause == joinClause && inner.outer.uses == 0) {
		v.Expr = expr.If(&expr.IsNull{Arg: left[0]}, expr.Null(types.BooleanType), v.Expr)
	}
	return value{Expr: v.Expr, text: "(" + text + " IN (" + v.text + "))"}
}

// commonType is the type that a and b widen to. Structs that differ only in the names of their fields take a's.
func (e *env) commonType(a, b types.DataType) (types.DataType, bool) {
	return cast.Common([]types.DataType{a, withNamesOf(a, b)}, e.q.Settings)
}
