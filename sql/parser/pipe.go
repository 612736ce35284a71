package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// pipeOperator = selectClause windowClause | "EXTEND" namedExpr {"," namedExpr} | pipeSet | "DROP" name {"," name}
// | "AS" name | "WHERE" expr | pivot | unpivot | sample | join | setOperation | pipeAggregate | resultClauses .
func (p *parser) pipeOperator(input syntax.Relation) syntax.Relation {
	at := p.here()
	switch {
	case p.tok.key == "SELECT":
		s := p.selectClause()
		return p.finishSelect(s, &syntax.Project{At: at, Input: input, Exprs: s.exprs, Pipe: true})
	case p.accept("EXTEND"):
		return &syntax.WithColumns{At: at, Input: input, Exprs: list(p, p.namedExpr), Mode: syntax.PipeExtend}
	case p.accept("SET"):
		return p.pipeSet(input)
	case p.accept("DROP"):
		return &syntax.DropColumns{At: at, Input: input, Names: list(p, p.name), Pipe: true}
	case p.accept("AS"):
		return &syntax.Alias{At: at, Input: input, Name: p.name()}
	case p.accept("WHERE"):
		filter := &syntax.Filter{At: at, Input: input, Condition: p.expr(), Pipe: true}
		if p.atWindowClause() {
			p.fail(p.here(), "NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE", "|> WHERE takes no WINDOW clause")
		}
		return filter
	case p.tok.is("PIVOT", "UNPIVOT"):
		return p.pipePivot(input)
	case p.at("TABLESAMPLE", "("):
		return p.sample(input)
	case p.atJoin():
		return p.join(input)
	case p.tok.is("UNION", "EXCEPT", "MINUS", "INTERSECT"):
		return p.setOperation(input)
	case p.accept("AGGREGATE"):
		return p.pipeAggregate(at, input)
	}
	r := p.resultClauses(input, true)
	if r == input {
		p.unexpected("a pipe operator")
	}
	return r
}

// pipeSet = "SET" name "=" expr {"," name "=" expr} . Each assignment sees those before it.
func (p *parser) pipeSet(r syntax.Relation) syntax.Relation {
	for more := true; more; more = p.accept(",") {
		at, name := p.here(), p.multipartName()
		p.expectAny("=", "==")
		if len(name) > 1 {
			p.fail(at, invalidSyntax, "|> SET takes a column's plain name, not %s", strings.Join(name, "."))
		}
		column := &syntax.Named{At: at, Expr: p.expr(), Names: name}
		r = &syntax.WithColumns{At: at, Input: r, Exprs: []syntax.Expr{column}, Mode: syntax.PipeSet}
		p.grow()
	}
	return r
}

func (p *parser) pipePivot(input syntax.Relation) (r syntax.Relation) {
	other := "PIVOT"
	if p.tok.key == "PIVOT" {
		r, other = p.pivot(input), "UNPIVOT"
	} else {
		r = p.unpivot(input)
	}
	if p.tok.key == other {
		p.fail(p.here(), "NOT_ALLOWED_IN_FROM.UNPIVOT_WITH_PIVOT", "%s needs a |> of its own here", other)
	}
	return r
}

// pipeAggregate = "AGGREGATE" [namedExpr {"," namedExpr}] [groupBy] .
func (p *parser) pipeAggregate(at syntax.At, input syntax.Relation) syntax.Relation {
	a := &syntax.Aggregate{At: at, Input: input, Pipe: true}
	if p.tok.endsItem() {
		p.fail(at, invalidSyntax, "|> AGGREGATE needs aggregates, GROUP BY, or both")
	}
	if !p.at("GROUP", "BY") || p.peek(2).endsItem() {
		a.Exprs = list(p, p.namedExpr)
	}
	if p.at("GROUP", "BY") {
		p.groupBy(a)
	}
	const class = unsupported + ".PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE"
	if a.All || a.Sets != nil {
		p.fail(at, class, "|> AGGREGATE takes no GROUP BY ALL, ROLLUP, CUBE or GROUPING SETS")
	}
	for _, item := range a.Exprs {
		for e := range syntax.Walk(item) {
			call, ok := e.(*syntax.Call)
			if !ok {
				continue
			}
			if call.Over != nil {
				p.fail(call.At, class, "|> AGGREGATE takes no window function: put it in a |> SELECT")
			}
			if name := strings.ToLower(call.Name.String()); name == "grouping" || name == "grouping_id" {
				p.fail(call.At, class, "|> AGGREGATE takes no call of %s", name)
			}
		}
	}
	return a
}
