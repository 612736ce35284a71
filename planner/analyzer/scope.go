package analyzer

import (
	"cmp"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// value is an analyzed expression, with what a result column needs to know of it.
type value struct {
	expr.Expr
	text string // how it prints in a column's name
	name string // what it is called if it is a column, a field or an alias
	// reference marks a bare name, as opposed to a field or an alias.
	reference bool
	castOf    string // for a cast of a bare name, that name, which its result column keeps
	key       string // what names it in a struct: a subscript that is a string literal, or a bare call as written
	// bareCall marks a function without parentheses. Spark gives it an alias, so a permanent view needs no other.
	bareCall bool
	// column is set if it is just a column of the input.
	column *attribute
	// root is the column that a name starts from, in a copy made for this use.
	root     *expr.Column
	declared types.DataType // as in attribute
}

func columnValue(a attribute) value {
	return value{Expr: a.Column, text: a.Name, name: a.Name, reference: true, column: &a, root: a.Column, declared: a.declared}
}

// title returns the name of the result column that holds v.
func (v value) title() string {
	if v.name != "" || v.reference {
		return v.name
	}
	return cmp.Or(v.castOf, v.text)
}

func newColumn(v value) *expr.Column { return expr.NewColumn(v.title(), v.Type(), v.Nullable()) }

func exprsOf(values []value) []expr.Expr {
	return syntax.MapList(values, func(v value) expr.Expr { return v.Expr })
}

func textsOf(values []value) []string {
	return syntax.MapList(values, func(v value) string { return v.text })
}

// clause says what may be written in one place of a query.
type clause struct {
	name           string
	aggregateClass string // the error for an aggregate, or "" if it is allowed
	windows        bool
	// subqueries allows correlated scalar subqueries, and predicates IN and EXISTS ones.
	subqueries, predicates bool
	// outerAggregates allows, in a subquery, an aggregate of the outer query's columns.
	outerAggregates bool
}

const unsupportedExpr = "UNSUPPORTED_EXPR_FOR_OPERATOR"

var (
	selectClause   = &clause{name: "a select list", windows: true, subqueries: true, predicates: true}
	whereClause    = &clause{name: "WHERE", aggregateClass: "INVALID_WHERE_CONDITION", subqueries: true, predicates: true, outerAggregates: true}
	joinClause     = &clause{name: "a join condition", aggregateClass: unsupportedExpr, predicates: true, outerAggregates: true}
	groupByClause  = &clause{name: "GROUP BY", aggregateClass: "GROUP_BY_AGGREGATE", subqueries: true, predicates: true}
	havingClause   = &clause{name: "HAVING", subqueries: true, predicates: true, outerAggregates: true}
	orderByClause  = &clause{name: "ORDER BY", aggregateClass: unsupportedExpr}
	pivotClause    = &clause{name: "PIVOT", subqueries: true, predicates: true}
	argumentClause = &clause{name: "the argument of a table function", aggregateClass: unsupportedExpr, subqueries: true, predicates: true}
	spreadClause   = &clause{name: "a partitioning", aggregateClass: unsupportedExpr}
	bodyClause     = &clause{name: "a function's body"}
	loneClause     = &clause{name: "this place", aggregateClass: unsupportedExpr, subqueries: true, predicates: true}
)

// scope is what an expression can see. A copy is changed, never the original.
type scope struct {
	*env
	clause *clause
	input  *relation
	// resolve, if set, looks for a column in place of a search of input.
	resolve func(*scope, reference) (value, bool)
	// unresolved, if set, may fail in its own way for a name that means nothing.
	unresolved  func(reference)
	selection   *selection // for lateral aliases
	lambda      *lambdaScope
	generator   syntax.Expr // the one node that may be a generator
	subscripted syntax.Expr // the node that a subscript follows
	sides       []*relation // of the join whose condition this is

	inAggregate, inWindow bool
	fromSubquery          bool // a subquery is asking for an outer column
}

func (e *env) scope(input *relation, c *clause) *scope {
	return &scope{env: e, clause: c, input: input}
}

// scalar analyzes a whole expression of the clause.
func (s *scope) scalar(n syntax.Expr) value {
	v := s.expr(n)
	s.clause.admit(n, v.Expr)
	return v
}

// admit refuses the parts of x that the clause cannot hold.
func (c *clause) admit(n syntax.Node, x expr.Expr) {
	expr.Walk(x, func(x expr.Expr) bool {
		switch x := x.(type) {
		case *expr.Aggregate:
			if c.aggregateClass != "" {
				failAt(n, c.aggregateClass,
					"%s cannot hold the aggregate %s; compute it in a select list first", c.name, x.Fn.Name)
			}
		case *windowCall:
			if !c.windows {
				failAt(n, unsupportedExpr, "%s cannot hold a window function; compute it in a select list first", c.name)
			}
		case *groupingCall:
			if c.aggregateClass != "" {
				refuseGroupingCall(n)
			}
		case *logical.Subquery:
			if x.Kind != logical.Scalar && !c.predicates {
				failAt(n, unsupportedSubquery+"UNSUPPORTED_IN_EXISTS_SUBQUERY",
					"%s cannot hold an IN or EXISTS subquery", c.name)
			}
			if isCorrelatedScalar(x) && !c.subqueries {
				failAt(n, unsupportedSubquery+"UNSUPPORTED_CORRELATED_SCALAR_SUBQUERY",
					"%s cannot hold a correlated scalar subquery", c.name)
			}
		}
		return true
	})
}
