package parser

import "github.com/gosql-engine/gosql/sql/syntax"

type selectClause struct {
	at       syntax.At
	hints    []*syntax.Hint
	distinct bool
	exprs    []syntax.Expr
}

// select = selectClause [fromClause] {lateralView} ["WHERE" expr] [groupBy] ["HAVING" expr] windowClause .
//
// A query that starts with FROM passes its input, and has no fromClause here.
func (p *parser) selectQuery(input syntax.Relation) syntax.Relation {
	s := p.selectClause()
	switch {
	case input != nil:
	case p.tok.key == "FROM":
		input = p.fromClause()
	default:
		input = &syntax.OneRow{At: s.at}
	}
	input = p.lateralViews(input)
	if p.tok.key == "WHERE" {
		input = &syntax.Filter{At: p.pos(p.next()), Input: input, Condition: p.expr()}
	}
	var r syntax.Relation = &syntax.Project{At: s.at, Input: input, Exprs: s.exprs}
	grouped := p.at("GROUP", "BY")
	if grouped || p.tok.key == "HAVING" && !p.opts.HavingAsWhere {
		aggregate := &syntax.Aggregate{At: s.at, Input: input, Exprs: s.exprs}
		if grouped {
			p.groupBy(aggregate)
		}
		r = aggregate
		if p.tok.key == "HAVING" {
			r = &syntax.Having{At: p.pos(p.next()), Input: r, Condition: p.expr()}
		}
	} else if p.tok.key == "HAVING" {
		r = &syntax.Filter{At: p.pos(p.next()), Input: r, Condition: p.expr()}
	}
	return p.finishSelect(s, r)
}

// finishSelect puts DISTINCT, any WINDOW clause that comes next, and the hints around r.
func (p *parser) finishSelect(s selectClause, r syntax.Relation) syntax.Relation {
	if s.distinct {
		r = &syntax.Distinct{At: s.at, Input: r}
	}
	r = p.windowClause(r)
	for i := len(s.hints) - 1; i >= 0; i-- {
		s.hints[i].Input, r = r, s.hints[i]
		p.grow()
	}
	return r
}

// selectClause = "SELECT" {"/*+" hint {[","] hint} "*/"} quantifier namedExpr {"," namedExpr} .
func (p *parser) selectClause() selectClause {
	s := selectClause{at: p.pos(p.next())}
	for p.accept("/*+") {
		for more := true; more; more = !p.accept("*/") {
			s.hints = append(s.hints, p.hint())
			p.accept(",")
		}
	}
	if p.at("TRANSFORM", "(") && p.afterParens(p.peek(1)).is("USING", "ROW") && !p.token(int(p.peek(1).closer)+2).endsItem() {
		p.refuse("TRANSFORM ... USING a script")
	}
	s.distinct = p.quantifier() == "DISTINCT"
	defer func(outside bool) { p.inItem = outside }(p.inItem)
	p.inItem = true
	s.exprs = []syntax.Expr{p.namedExpr()}
	for p.accept(",") {
		if next := p.peek(1); p.tok.key == "FROM" && next.isName() && next.key != "FROM" && !next.followsName() {
			p.fail(p.here(), "TRAILING_COMMA_IN_SELECT", "remove the comma before FROM")
		}
		s.exprs = append(s.exprs, p.namedExpr())
	}
	return s
}

// hint = identifier ["(" postfix {"," postfix} ")"] .
func (p *parser) hint() *syntax.Hint {
	hint := &syntax.Hint{At: p.here(), Name: p.identifier()}
	if p.tok.key == "(" {
		hint.Args = parenList(p, func() syntax.Expr { return nest(p, p.postfix) })
	}
	return hint
}
