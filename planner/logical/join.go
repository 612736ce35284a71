package logical

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

// JoinType says which rows a join outputs.
type JoinType uint8

// The join types. The last three stand for subqueries; only the optimizer makes them.
const (
	Inner JoinType = iota
	LeftOuter
	RightOuter
	FullOuter
	Semi // the left rows that have a match
	Anti // the left rows that have none
	// Single is LeftOuter, with SCALAR_SUBQUERY_TOO_MANY_ROWS if a left row has two matches.
	Single
	// Mark outputs every left row and Join.Mark: whether it has a match. It is never NULL.
	Mark
	// MarkIn is Mark with the logic of IN. Join.Test is evaluated on the matches
	// of Condition: the mark is true if it is true for any, else NULL if it is NULL for any.
	MarkIn
)

func (t JoinType) String() string {
	return [...]string{"inner", "left outer", "right outer", "full outer", "semi", "anti", "single", "mark", "mark in"}[t]
}

// Side names an input of a join.
type Side uint8

// The sides. Neither leaves a choice open.
const (
	Neither Side = iota
	Left
	Right
)

// Join pairs the rows of two inputs for which Condition is true, or all if it is nil.
type Join struct {
	Type        JoinType
	Left, Right Plan
	Condition   expr.Expr
	Mark        *expr.Column // defined here, for Mark and MarkIn
	Test        expr.Expr    // for MarkIn: equalities between the sides, joined by AND
	// Lateral means that Right may read Left's columns. The optimizer removes it.
	Lateral bool
	// Broadcast is the side that a hint asks to share as one hash table.
	Broadcast Side
}

func (n *Join) Children() []Plan { return []Plan{n.Left, n.Right} }

func (n *Join) Output() []*expr.Column { return appendOutput(nil, n, false) }

// appendOutput appends p's columns to out, as nullable ones if padded. It copies each column once,
// however many nodes have passed it on.
func appendOutput(out []*expr.Column, p Plan, padded bool) []*expr.Column {
	var own []*expr.Column
	switch n := p.(type) {
	case *Join:
		out = appendOutput(out, n.Left, padded || n.Type == RightOuter || n.Type == FullOuter)
		switch n.Type {
		case Semi, Anti:
		case Mark, MarkIn:
			own = []*expr.Column{n.Mark}
		default:
			return appendOutput(out, n.Right, padded || n.Type != Inner && n.Type != RightOuter)
		}
	case *Filter:
		return appendOutput(out, n.Input, padded)
	case *Extend:
		out, own = appendOutput(out, n.Input, padded), expr.Columns(n.Items)
	case *Window:
		out, own = appendOutput(out, n.Input, padded), expr.Columns(n.Functions)
	case *Generate:
		out, own = appendOutput(out, n.Input, padded), n.Columns
	default:
		own = p.Output()
	}
	out = append(out, own...)
	for i := len(out) - len(own); padded && i < len(out); i++ {
		out[i] = out[i].OrNull()
	}
	return out
}

// SubqueryKind says how a subquery's rows become one value.
type SubqueryKind uint8

// The kinds of subquery.
const (
	Scalar SubqueryKind = iota // the only column of the only row, or NULL
	Exists
	In // Values IN the rows, which have the same types
)

// Subquery is a plan used as an expression. The optimizer turns it into a join.
type Subquery struct {
	Kind   SubqueryKind
	Values []expr.Expr
	Plan   Plan
	// Plan reads the outer query only through Params, which are defined here and
	// have the values of Args. So rewriting the outer query never has to look inside Plan.
	Params []*expr.Column
	Args   []expr.Expr
}

// NewSubquery returns a subquery on a plan that reads outer columns directly,
// turning each of them into a parameter.
func NewSubquery(kind SubqueryKind, values []expr.Expr, plan Plan) *Subquery {
	s, params := &Subquery{Kind: kind, Values: values}, map[expr.ID]expr.Expr{}
	for _, c := range OuterColumns(plan) {
		param := c.Fresh()
		s.Params, s.Args, params[c.ID] = append(s.Params, param), append(s.Args, c), param
	}
	s.Plan = Substitute(plan, params)
	return s
}

func (s *Subquery) Type() types.DataType {
	if s.Kind == Scalar {
		return s.Plan.Output()[0].T
	}
	return types.BooleanType
}

func (s *Subquery) Nullable() bool {
	return s.Kind == Scalar || s.Kind == In && (expr.AnyNullable(s.Values...) || expr.AnyNullable(expr.List(s.Plan.Output())...))
}

// Children returns Values, then Args.
func (s *Subquery) Children() []expr.Expr { return slices.Concat(s.Values, s.Args) }

func (s *Subquery) WithChildren(children []expr.Expr) expr.Expr {
	c := *s
	c.Values, c.Args = children[:len(s.Values)], children[len(s.Values):]
	return &c
}

// WithPlan returns a copy of s with another plan.
func (s *Subquery) WithPlan(p Plan) *Subquery {
	c := *s
	c.Plan = p
	return &c
}

func (s *Subquery) String() string {
	return [...]string{"scalar", "exists", "in"}[s.Kind] + "-subquery(" + expr.Join(s.Children(), ", ") + ")"
}
