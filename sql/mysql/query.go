package mysql

import (
	"math"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql-engine/gosql/sql/syntax"
)

func (t *translator) query(node ast.Node) syntax.Relation {
	t.enter()
	defer t.leave()
	switch n := node.(type) {
	case *ast.SubqueryExpr:
		return t.query(n.Query)
	case *ast.SelectStmt:
		return t.with(n.With, t.selectQuery(n))
	case *ast.SetOprStmt:
		return t.with(n.With, t.ordered(t.query(n.SelectList), n.OrderBy, n.Limit))
	case *ast.SetOprSelectList:
		body := t.ordered(t.setOperations(n.Selects), n.OrderBy, n.Limit)
		if first, ok := n.Selects[0].(*ast.SelectStmt); ok && first.With == n.With {
			return body // The parser put the same WITH on both.
		}
		return t.with(n.With, body)
	}
	t.refuse("this kind of query")
	return nil
}

func (t *translator) with(clause *ast.WithClause, body syntax.Relation) syntax.Relation {
	if clause == nil {
		return body
	}
	seen := map[string]bool{}
	ctes := syntax.MapList(clause.CTEs, func(cte *ast.CommonTableExpression) syntax.CTE {
		if seen[cte.Name.L] {
			t.fail("DUPLICATED_CTE_NAMES", "WITH defines %s twice", cte.Name.O)
		}
		seen[cte.Name.L] = true
		return syntax.CTE{At: t.at, Name: cte.Name.O, Columns: nameParts(cte.ColNameList...), Query: t.query(cte.Query)}
	})
	return &syntax.With{At: t.at, Recursive: clause.IsRecursive, CTEs: ctes, Input: body}
}

// setOperations combines a flat list of queries, in which INTERSECT binds tighter than the rest.
func (t *translator) setOperations(nodes []ast.Node) syntax.Relation {
	defer func(depth int) { t.depth = depth }(t.depth)
	terms := []syntax.Relation{t.query(nodes[0])}
	var ops []*syntax.SetOp // ops[i] stands between terms[i] and terms[i+1]
	for _, node := range nodes[1:] {
		op, right := t.setOperator(node), t.query(node)
		if op.Kind == syntax.Intersect {
			op.Inputs = []syntax.Relation{terms[len(terms)-1], right}
			terms[len(terms)-1] = op
			t.enter()
		} else {
			ops, terms = append(ops, op), append(terms, right)
		}
	}
	left := terms[0]
	var chain *syntax.SetOp
	for i, op := range ops {
		if chain == nil || chain.Kind != syntax.Union || op.Kind != syntax.Union || chain.All != op.All {
			op.Inputs = []syntax.Relation{left}
			left, chain = op, op
			t.enter()
		}
		chain.Inputs = append(chain.Inputs, terms[i+1])
	}
	return left
}

// setOperator returns the operation that the parser recorded on its right operand.
func (t *translator) setOperator(node ast.Node) *syntax.SetOp {
	var kind ast.SetOprType
	switch n := node.(type) {
	case *ast.SelectStmt:
		kind = *n.AfterSetOperator
	case *ast.SetOprSelectList:
		kind = *n.AfterSetOperator
	}
	op := &syntax.SetOp{At: t.at, All: kind == ast.UnionAll || kind == ast.ExceptAll || kind == ast.IntersectAll}
	switch kind {
	case ast.Except, ast.ExceptAll:
		op.Kind = syntax.Except
	case ast.Intersect, ast.IntersectAll:
		op.Kind = syntax.Intersect
	}
	return op
}

func (t *translator) selectQuery(n *ast.SelectStmt) syntax.Relation {
	t.refuseIf(n.SelectIntoOpt != nil, "SELECT ... INTO")
	t.refuseIf(n.LockInfo != nil && n.LockInfo.LockType != ast.SelectLockNone, "locking with FOR UPDATE or FOR SHARE")
	t.refuseIf(n.SelectStmtOpts != nil && n.CalcFoundRows, "SQL_CALC_FOUND_ROWS")
	defer func(windows []ast.WindowSpec, aggregates int) { t.windows, t.aggregates = windows, aggregates }(t.windows, t.aggregates)
	t.windows = n.WindowSpecs

	var r syntax.Relation = &syntax.OneRow{At: t.at}
	if n.From != nil {
		r = t.relation(n.From.TableRefs)
	}
	switch n.Kind {
	case ast.SelectStmtKindValues:
		r = t.values(n.Lists)
	case ast.SelectStmtKindSelect:
		r = t.selection(n, r)
	}
	if n.Distinct {
		r = &syntax.Distinct{At: t.at, Input: r}
	}
	return t.ordered(r, n.OrderBy, n.Limit)
}

// selection applies the select list and the clauses from WHERE to HAVING.
func (t *translator) selection(n *ast.SelectStmt, input syntax.Relation) syntax.Relation {
	if n.Where != nil {
		input = &syntax.Filter{At: t.at, Input: input, Condition: t.condition(n.Where)}
	}
	exprs := syntax.MapList(n.Fields.Fields, t.field)
	var having syntax.Expr
	if t.aggregates = 0; n.Having != nil {
		having = t.condition(n.Having.Expr)
	}
	if n.GroupBy == nil && t.aggregates == 0 {
		project := &syntax.Project{At: t.at, Input: input, Exprs: exprs}
		if having == nil {
			return project
		}
		return &syntax.Filter{At: t.at, Input: project, Condition: having} // Such a HAVING filters rows, and sees aliases.
	}
	aggregate := &syntax.Aggregate{At: t.at, Input: input, Exprs: exprs}
	if n.GroupBy != nil {
		aggregate.GroupBy = syntax.MapList(n.GroupBy.Items, func(item *ast.ByItem) syntax.Expr {
			t.refuseIf(!item.NullOrder, "ASC or DESC in GROUP BY")
			return t.expr(item.Expr)
		})
		if n.GroupBy.Rollup {
			t.charge(len(aggregate.GroupBy) * len(aggregate.GroupBy))
			aggregate.Sets = syntax.RollupSets(len(aggregate.GroupBy))
		}
	}
	if having == nil {
		return aggregate
	}
	return &syntax.Having{At: t.at, Input: aggregate, Condition: having}
}

// field translates an item of the select list. MySQL names one without an alias by its text.
func (t *translator) field(f *ast.SelectField) syntax.Expr {
	if f.WildCard != nil {
		return &syntax.Star{At: t.at, Qualifier: nameParts(f.WildCard.Schema, f.WildCard.Table)}
	}
	e, name := t.expr(f.Expr), f.AsName.O
	if name == "" {
		var isText bool
		if _, isColumn := e.(*syntax.Name); isColumn {
			return e
		} else if name, isText = textOf(e); !isText {
			name = fieldText(f.Text())
		}
	}
	return &syntax.Named{At: syntax.At{Position: e.Pos()}, Expr: e, Names: []string{name}}
}

// fieldText cuts the parser's text for a field, which can run on past it, at its last token.
func fieldText(text string) string {
	end, depth := 0, 0
	for token := range tokens(text) {
		switch token.text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth < 0 || depth == 0 && token.is(";", "WHERE", "GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT", "UNION", "EXCEPT", "INTERSECT") {
			break
		}
		end = token.offset + len(token.text)
	}
	return strings.TrimSpace(text[:end])
}

// values translates VALUES ROW(...), whose columns MySQL numbers from 0.
func (t *translator) values(rows []*ast.RowExpr) syntax.Relation {
	values := &syntax.Values{At: t.at, Rows: syntax.MapList(rows, func(row *ast.RowExpr) []syntax.Expr { return t.exprs(row.Values) })}
	for i := range values.Rows[0] {
		values.Columns = append(values.Columns, "column_"+strconv.Itoa(i))
	}
	return values
}

func (t *translator) ordered(r syntax.Relation, order *ast.OrderByClause, limit *ast.Limit) syntax.Relation {
	if order != nil {
		r = &syntax.Sort{At: t.at, Input: r, Keys: t.sortKeys(order)}
	}
	if limit == nil {
		return r
	}
	if limit.Offset != nil {
		r = &syntax.Offset{At: t.at, Input: r, Count: t.expr(limit.Offset)}
	}
	count := t.expr(limit.Count)
	// A huge count is how MySQL says that only the offset applies.
	if _, literal := count.(*syntax.Literal); literal {
		if n, ok := integerOf(count); !ok || n >= math.MaxInt32 {
			return r
		}
	}
	return &syntax.Limit{At: t.at, Input: r, Count: count}
}

func (t *translator) relation(node ast.ResultSetNode) syntax.Relation {
	t.enter()
	defer t.leave()
	switch n := node.(type) {
	case *ast.Join:
		return t.join(n)
	case *ast.TableName:
		return &syntax.Table{At: t.at, Name: t.tableName(n)}
	case *ast.TableSource:
		r, name := t.relation(n.Source), n.AsName.O
		if _, table := n.Source.(*ast.TableName); name == "" && !table {
			name = syntax.AnonymousSubquery
		}
		if name == "" {
			return r
		}
		return &syntax.Alias{At: t.at, Input: r, Name: name}
	}
	return t.query(node)
}

func (t *translator) join(n *ast.Join) syntax.Relation {
	if n.Right == nil {
		return t.relation(n.Left)
	}
	join := &syntax.Join{At: t.at, Left: t.relation(n.Left), Right: t.relation(n.Right), Natural: n.NaturalJoin, Using: columnNames(n.Using)}
	if n.On != nil {
		join.On = t.condition(n.On.Expr)
	}
	switch {
	case n.Tp == ast.LeftJoin:
		join.Kind = syntax.LeftJoin
	case n.Tp == ast.RightJoin && (join.Natural || join.Using != nil): // MySQL lists the right table's columns first.
		join.Kind, join.Left, join.Right = syntax.LeftJoin, join.Right, join.Left
	case n.Tp == ast.RightJoin:
		join.Kind = syntax.RightJoin
	}
	return join
}

func columnNames(columns []*ast.ColumnName) []string {
	return syntax.MapList(columns, func(c *ast.ColumnName) string { return c.Name.O })
}

// tableName ignores index hints, which change no result.
func (t *translator) tableName(n *ast.TableName) syntax.ObjectName {
	t.refuseIf(len(n.PartitionNames) > 0, "PARTITION after a table")
	t.refuseIf(n.TableSample != nil, "TABLESAMPLE")
	t.refuseIf(n.AsOf != nil, "AS OF")
	return t.objectName(n.Schema, n.Name)
}

func (t *translator) objectName(parts ...ast.CIStr) syntax.ObjectName {
	if parts[len(parts)-1].O == "" {
		t.fail(syntaxError, "a name cannot be empty")
	}
	return syntax.ObjectName{At: t.at, Parts: nameParts(parts...)}
}
