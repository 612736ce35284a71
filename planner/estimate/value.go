package estimate

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// value describes an expression on p's rows.
func (e *Estimator) value(x expr.Expr, p logical.Plan) *column {
	return e.newScope(p).value(x)
}

func (s *scope) value(x expr.Expr) *column {
	switch n := x.(type) {
	case *expr.Column:
		if c := s.column(n.ID); c != nil {
			return c
		}
		return unknownColumn(n.T, 1)
	case *expr.Literal:
		c := &column{distinct: 1, domain: 1, width: widthOf(x.Type())}
		if at, ok := number(n.Value, 0); ok {
			c.setRange(x.Type(), at, at)
		}
		return c
	case *expr.Call:
		if n.Fn.Name == "cast" && n.T.IsNumeric() && n.Args[0].Type().IsNumeric() {
			return s.value(n.Args[0])
		}
		if n.T.IsIntegral() && (n.Fn.Name == "%" || n.Fn.Name == "pmod") {
			if divisor := s.value(n.Args[1]); divisor.ranged {
				c := unknownColumn(n.T, s.rows())
				c.setRange(n.T, 0, max(divisor.max-1, -divisor.min-1, 0))
				return c
			}
		}
	case *expr.Coalesce:
		return s.oneOf(n.Args)
	case *expr.Case:
		var results []expr.Expr
		for pair := range slices.Chunk(n.Args, 2) {
			results = append(results, pair[len(pair)-1])
		}
		return s.oneOf(results)
	case *expr.Try:
		return s.value(n.Arg)
	}
	// A function has no more values than its arguments have combinations.
	c := &column{distinct: 1, domain: 1, width: widthOf(x.Type())}
	rows := s.rows()
	for _, operand := range x.Children() {
		of := s.value(operand)
		c.distinct, c.domain, c.guessed = min(c.distinct*of.distinct, rows), bounded(c.domain*of.domain), c.guessed || of.guessed
		if of.domain > 1 {
			c.origin, c.originRows = of.origin, of.originRows
		}
	}
	if call, ok := x.(*expr.Call); ok && call.Fn.Volatile || x.Type() == types.BooleanType {
		return unknownColumn(x.Type(), rows)
	}
	return c
}

// oneOf describes a value that is one of several.
func (s *scope) oneOf(choices []expr.Expr) *column {
	c := &column{width: widthOf(choices[0].Type())}
	for _, choice := range choices {
		of := s.value(choice)
		c.distinct, c.domain, c.guessed = c.distinct+of.distinct, c.domain+of.domain, c.guessed || of.guessed
	}
	c.distinct = min(c.distinct, s.rows())
	return c
}
