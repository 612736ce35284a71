package parser

import "github.com/gosql-engine/gosql/sql/syntax"

// atSubquery reports whether "(" query ")" comes next.
func (p *parser) atSubquery() bool { return p.subqueryAt(p.i) }

func (p *parser) subqueryAt(i int) bool { return p.token(i).key == "(" && p.queryAt(i+1) }

// queryAt reports whether a query starts at token i, inside parentheses. In
// ((SELECT 1) + 1) none does, and in ((SELECT 1) UNION (SELECT 2)) one does.
func (p *parser) queryAt(i int) bool {
	for ; p.token(i).key == "("; i++ {
		after := p.afterParens(p.token(i))
		if !after.is(")", "|>", "UNION", "EXCEPT", "INTERSECT", "MINUS", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE", "LIMIT", "OFFSET") {
			return false
		}
	}
	switch next := p.token(i + 1); p.token(i).key {
	case "SELECT":
		return next.startsExpr() || next.is("*", "/*+")
	case "VALUES":
		return next.startsExpr() && !next.followsName() && !p.joinedValuesAt(i)
	case "WITH", "FROM", "TABLE":
		return (next.isName() || next.key == "(") && !next.followsName()
	}
	return false
}

// joinedValuesAt reports whether the VALUES at token i is the left side of a join.
func (p *parser) joinedValuesAt(i int) bool {
	for ; !p.token(i).is(")", "|>", "FROM", "JOIN") && i < len(p.tokens); i++ {
		i = max(i, int(p.token(i).closer))
	}
	return p.token(i).key == "JOIN"
}

// followsName reports whether t is a keyword that shows the word before it to be a column.
func (t *token) followsName() bool {
	return t.is("IS", "IN", "AND", "OR", "LIKE", "RLIKE", "ILIKE", "BETWEEN", "AS")
}

// query = [ctes] queryBody .
func (p *parser) query() syntax.Relation {
	return nest(p, func() syntax.Relation {
		with := p.ctes()
		return within(with, p.queryBody(p.queryPrimary()))
	})
}

// within returns body under a copy of with, which may be nil.
func within(with *syntax.With, body syntax.Relation) syntax.Relation {
	if with == nil {
		return body
	}
	wrapped := *with
	wrapped.Input = body
	return &wrapped
}

// ctes = ["WITH" ["RECURSIVE"] cte {"," cte}] .
func (p *parser) ctes() *syntax.With {
	if p.tok.key != "WITH" {
		return nil
	}
	with := &syntax.With{At: p.pos(p.next())}
	with.Recursive = !p.peek(1).is("AS", "(") && p.accept("RECURSIVE")
	with.CTEs = list(p, p.cte)
	seen := map[string]bool{}
	for _, cte := range with.CTEs {
		if seen[cte.Name] {
			p.fail(cte.At, "DUPLICATED_CTE_NAMES", "WITH defines %s twice", cte.Name)
		}
		seen[cte.Name] = true
	}
	return with
}

// cte = name [nameList] ["MAX" "RECURSION" "LEVEL" integer] ["AS"] "(" query ")" .
func (p *parser) cte() syntax.CTE {
	cte := syntax.CTE{At: p.here(), Name: p.name()}
	if p.tok.key == "(" && !p.atSubquery() {
		cte.Columns = p.nameList()
	}
	if p.accept("MAX", "RECURSION", "LEVEL") {
		cte.MaxDepth = p.integer()
	}
	p.accept("AS")
	cte.Query = parens(p, p.query)
	return cte
}

// queryBody = setOperations {"|>" pipeOperator} resultClauses , after its first queryPrimary.
func (p *parser) queryBody(first syntax.Relation) syntax.Relation {
	r := p.setOperations(first)
	for p.accept("|>") {
		r = p.setOperations(p.pipeOperator(r))
		p.grow()
	}
	return p.resultClauses(r, false)
}

// setOperations = intersections {("UNION" | "EXCEPT" | "MINUS") ["ALL" | "DISTINCT"] intersections} .
func (p *parser) setOperations(first syntax.Relation) syntax.Relation {
	left := p.intersections(first)
	var chain *syntax.SetOp // the operation that this loop built last
	for p.tok.is("UNION", "EXCEPT", "MINUS", "INTERSECT") {
		op := p.setOperator()
		before := p.measure()
		right := p.intersections(p.queryPrimary())
		p.measured(before)
		if chain != nil && chain.Kind == syntax.Union && op.Kind == syntax.Union && chain.All == op.All {
			chain.Inputs = append(chain.Inputs, right)
			continue
		}
		op.Inputs = []syntax.Relation{left, right}
		left, chain = op, op
		p.grow()
	}
	return left
}

// intersections = queryPrimary {"INTERSECT" ["ALL" | "DISTINCT"] queryPrimary} .
func (p *parser) intersections(left syntax.Relation) syntax.Relation {
	for p.tok.key == "INTERSECT" && !p.opts.FlatSetOperations {
		left = p.setOperation(left)
		p.grow()
	}
	return left
}

func (p *parser) setOperation(left syntax.Relation) syntax.Relation {
	op := p.setOperator()
	op.Inputs = []syntax.Relation{left, p.queryPrimary()}
	return op
}

func (p *parser) setOperator() *syntax.SetOp {
	op := &syntax.SetOp{At: p.here(), Kind: syntax.Except}
	switch p.next().key {
	case "UNION":
		op.Kind = syntax.Union
	case "INTERSECT":
		op.Kind = syntax.Intersect
	}
	op.All = p.tok.key == "ALL"
	p.acceptAny("ALL", "DISTINCT")
	return op
}

// queryPrimary = select | fromClause [fromBody] | "TABLE" objectName | values | "(" query ")" .
func (p *parser) queryPrimary() syntax.Relation {
	defer p.measured(p.measure())
	switch p.tok.key {
	case "SELECT":
		return p.selectQuery(nil)
	case "FROM":
		return p.fromQuery(p.fromClause())
	case "TABLE":
		return &syntax.Table{At: p.pos(p.next()), Name: p.objectName()}
	case "VALUES":
		return p.values()
	case "(":
		return parens(p, p.query)
	case "MAP", "REDUCE":
		p.refuse(p.tok.key + " ... USING a script")
	}
	p.unexpected("a query")
	return nil
}

// fromQuery parses what follows a leading FROM: nothing, or selects whose rows are united.
func (p *parser) fromQuery(from syntax.Relation) syntax.Relation {
	var selects []syntax.Relation
	for p.tok.key == "SELECT" {
		selects = append(selects, p.resultClauses(p.selectQuery(from), false))
	}
	switch len(selects) {
	case 0:
		return from
	case 1:
		return selects[0]
	}
	return &syntax.SetOp{At: syntax.At{Position: from.Pos()}, Kind: syntax.Union, All: true, Inputs: selects}
}

// values = "VALUES" expr {"," expr} tableAlias .
func (p *parser) values() syntax.Relation {
	values := &syntax.Values{At: p.pos(p.next())}
	for {
		values.Rows = append(values.Rows, rowValues(p.expr()))
		if p.peek(1).key == "LATERAL" || !p.accept(",") {
			break
		}
	}
	name, columns, ok := p.tableAlias()
	if !ok {
		return values
	}
	values.Columns = columns
	return &syntax.Alias{At: values.At, Input: values, Name: name}
}

// resultClauses = ordering windowClause ["LIMIT" ("ALL" | expr)] ["OFFSET" expr] .
func (p *parser) resultClauses(r syntax.Relation, pipe bool) syntax.Relation {
	input := r
	r = p.ordering(r, pipe)
	if pipe && p.atWindowClause() {
		p.fail(p.here(), unsupported+".PIPE_OPERATOR_WINDOW", "a WINDOW clause belongs to a |> SELECT")
	}
	if pipe && r != input && p.tok.is("LIMIT", "OFFSET") {
		p.fail(p.here(), "MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS", "%s needs a |> of its own here", p.tok.key)
	}
	r = p.windowClause(r)
	var limit *syntax.Limit
	if p.tok.key == "LIMIT" {
		limit = &syntax.Limit{At: p.pos(p.next())}
		if !p.accept("ALL") {
			limit.Count = p.expr()
		}
	}
	if p.tok.key == "OFFSET" {
		r = &syntax.Offset{At: p.pos(p.next()), Input: r, Count: p.expr()}
	}
	if limit == nil {
		return r
	}
	limit.Input = r
	return limit
}

// ordering = ["ORDER" "BY" sortKeys | "CLUSTER" "BY" exprs | ["DISTRIBUTE" "BY" exprs] ["SORT" "BY" sortKeys]] .
func (p *parser) ordering(r syntax.Relation, pipe bool) syntax.Relation {
	at := p.here()
	var later []string // the clauses that Spark's grammar lets follow, and then refuses
	switch {
	case p.accept("ORDER", "BY"):
		r = &syntax.Sort{At: at, Input: r, Keys: p.sortKeys(), Pipe: pipe}
		later = []string{"CLUSTER", "DISTRIBUTE", "SORT"}
	case p.accept("CLUSTER", "BY"):
		by := p.exprs()
		keys := make([]syntax.SortKey, len(by))
		for i, e := range by {
			keys[i].Expr = e
		}
		r = &syntax.Sort{At: at, Input: &syntax.Repartition{At: at, Input: r, By: by}, Keys: keys, WithinPartitions: true, Pipe: pipe}
		later = []string{"DISTRIBUTE", "SORT"}
	default:
		if p.accept("DISTRIBUTE", "BY") {
			r = &syntax.Repartition{At: at, Input: r, By: p.exprs()}
		}
		if p.accept("SORT", "BY") {
			r = &syntax.Sort{At: at, Input: r, Keys: p.sortKeys(), WithinPartitions: true, Pipe: pipe}
		}
	}
	if p.tok.is(later...) && p.peek(1).key == "BY" {
		p.fail(p.here(), unsupported+".COMBINATION_QUERY_RESULT_CLAUSES",
			"%s BY cannot be combined with ORDER BY or CLUSTER BY", p.tok.key)
	}
	return r
}
