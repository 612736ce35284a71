package estimate

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// The shares of rows that pass a test of which the statistics say nothing.
const (
	passesEquality = 0.02
	passesRange    = 1.0 / 3
	passesFunction = 0.1 // such as LIKE
	passesAnything = 0.5
)

// scope describes the rows of some inputs that have passed the conditions applied so far.
type scope struct {
	*Estimator
	inputs   []logical.Plan
	narrowed map[expr.ID]*column
	outer    *scope // what was known before a trial
}

func (e *Estimator) newScope(inputs ...logical.Plan) *scope {
	return &scope{Estimator: e, inputs: inputs}
}

func (s *scope) column(id expr.ID) *column {
	if c := s.narrowed[id]; c != nil {
		return c
	}
	if s.outer != nil {
		return s.outer.column(id)
	}
	for _, input := range slices.Backward(s.inputs) { // as in passedOn
		if c := s.Estimator.column(input, id); c != nil {
			return c
		}
	}
	return nil
}

// rows returns the size of the largest input.
func (s *scope) rows() float64 {
	rows := 1.0
	for _, input := range s.inputs {
		rows = max(rows, s.Rows(input))
	}
	return rows
}

func (s *scope) narrow(x expr.Expr, to *column) {
	if c, ok := x.(*expr.Column); ok {
		if s.narrowed == nil {
			s.narrowed = map[expr.ID]*column{}
		}
		s.narrowed[c.ID] = to
	}
}

// try is apply without keeping what it learns.
func (s *scope) try(condition expr.Expr) float64 {
	return (&scope{Estimator: s.Estimator, inputs: s.inputs, outer: s}).apply(condition)
}

// apply returns the share of the rows that pass, and narrows the columns to those rows.
func (s *scope) apply(condition expr.Expr) float64 {
	switch n := condition.(type) {
	case nil:
		return 1
	case *expr.Literal:
		if !n.Nullable() && vector.Values[bool](n.Value)[0] {
			return 1
		}
		return 0
	case *expr.And:
		share := 1.0
		for _, term := range n.Args {
			share *= s.apply(term)
		}
		return share
	case *expr.Or:
		fails := 1.0
		for _, term := range n.Args {
			fails *= 1 - s.try(term)
		}
		return 1 - fails
	case *expr.Not:
		return s.applyNot(n.Arg)
	case *expr.IsNull:
		return max(s.value(n.Arg).nulls, passesEquality)
	case *expr.In:
		return s.applyIn(n.Args[0], n.Args[1:])
	case *expr.Compare:
		return s.applyCompare(n)
	case *expr.Call:
		return passesFunction
	}
	return passesAnything
}

func (s *scope) applyNot(condition expr.Expr) float64 {
	if isNull, ok := condition.(*expr.IsNull); ok {
		c := *s.value(isNull.Arg)
		share := 1 - c.nulls
		c.nulls = 0
		s.narrow(isNull.Arg, &c)
		return share
	}
	return max(1-s.try(condition), passesFunction)
}

func (s *scope) applyIn(x expr.Expr, list []expr.Expr) float64 {
	c, count := *s.value(x), float64(len(list))
	each := 1 / c.distinct
	if c.guessed && !c.ranged {
		each = max(each, passesEquality/max(math.Sqrt(count), 1))
	}
	share := min(count*each, 1) * (1 - c.nulls)
	c.distinct, c.domain, c.nulls = max(min(c.distinct, count), 1), max(min(c.domain, count), 1), 0
	c.guessed = false
	s.narrow(x, &c)
	return share
}

func (s *scope) applyCompare(c *expr.Compare) float64 {
	left, right := s.value(c.Left), s.value(c.Right)
	_, constant := c.Right.(*expr.Literal)
	switch {
	case c.Op == expr.Ne:
		return s.applyNot(expr.NewCompare(expr.Eq, c.Left, c.Right))
	case (c.Op == expr.Eq || c.Op == expr.Same) && constant:
		return s.applyIn(c.Left, []expr.Expr{c.Right})
	case c.Op == expr.Eq || c.Op == expr.Same:
		sides := divisors([]*column{left, right})
		return 1 / max(sides[0], sides[1])
	case !constant || !left.ranged || !right.ranged:
		return passesRange
	}
	out := *left
	switch c.Op {
	case expr.Lt:
		out.max = min(out.max, right.min-out.step)
	case expr.Le:
		out.max = min(out.max, right.min)
	case expr.Gt:
		out.min = max(out.min, right.min+out.step)
	default:
		out.min = max(out.min, right.min)
	}
	share := 1.0
	if out.max < out.min {
		share, out.max = 0, out.min
	} else if left.span() > 0 {
		share = out.span() / left.span()
	}
	// Values are seldom spread evenly, and a guess of nothing would make any plan look free.
	share = max(share, min(1/left.distinct, passesEquality))
	out.distinct, out.domain, out.nulls = max(out.distinct*share, 1), max(out.domain*share, 1), 0
	s.narrow(c.Left, &out)
	return share * (1 - left.nulls)
}
