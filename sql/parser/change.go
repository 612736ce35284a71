package parser

import "github.com/gosql-engine/gosql/sql/syntax"

// delete = "DELETE" "FROM" objectName plainAlias ["WHERE" expr] .
func (p *parser) delete(with *syntax.With) syntax.Statement {
	s := &syntax.Delete{At: p.pos(p.next())}
	p.expect("FROM")
	s.ChangeTarget = syntax.ChangeTarget{With: with, Table: p.changedTable(), Alias: p.plainAlias("DELETE")}
	s.Where = p.exprAfter("WHERE")
	return s
}

// update = "UPDATE" objectName plainAlias "SET" assignment {"," assignment} ["WHERE" expr] .
func (p *parser) update(with *syntax.With) syntax.Statement {
	s := &syntax.Update{At: p.pos(p.next())}
	s.With, s.Table = with, p.changedTable()
	if aliasIsSet := p.at("SET", "SET") && p.peek(2).isName(); aliasIsSet || p.tok.key != "SET" {
		s.Alias = p.plainAlias("UPDATE")
	}
	p.expect("SET")
	s.Set, s.Where = list(p, p.assignment), p.exprAfter("WHERE")
	return s
}

func (p *parser) changedTable() syntax.ObjectName {
	if p.atFile() {
		p.unexpected("a table, or a folder with its format, as in delta.`path` or parquet.`path`")
	}
	return p.objectName()
}

// plainAlias = [["AS"] name] . It names a table of a statement, which may not rename the columns.
func (p *parser) plainAlias(statement string) string {
	at := p.here()
	name, columns, _ := p.tableAlias()
	if columns != nil {
		p.fail(at, "COLUMN_ALIASES_NOT_ALLOWED", "an alias in %s names the table, and not its columns", statement)
	}
	return name
}

// exprAfter = [keyword expr] .
func (p *parser) exprAfter(keyword string) syntax.Expr {
	if !p.accept(keyword) {
		return nil
	}
	return p.expr()
}

// assignment = multipartName "=" expr .
func (p *parser) assignment() syntax.Assignment {
	assignment := syntax.Assignment{At: p.here(), Column: p.multipartName()}
	if !p.accept("==") {
		p.expect("=")
	}
	assignment.Value = p.expr()
	return assignment
}

// merge = "MERGE" ["WITH" "SCHEMA" "EVOLUTION"] "INTO" objectName plainAlias "USING" mergeSource "ON" expr
// {"WHEN" "MATCHED" mergeClause} {"WHEN" "NOT" "MATCHED" ["BY" "TARGET"] mergeClause}
// {"WHEN" "NOT" "MATCHED" "BY" "SOURCE" mergeClause} .
func (p *parser) merge(with *syntax.With) syntax.Statement {
	s := &syntax.Merge{At: p.pos(p.next()), Evolve: p.accept("WITH", "SCHEMA", "EVOLUTION")}
	p.expect("INTO")
	s.ChangeTarget = syntax.ChangeTarget{With: with, Table: p.changedTable(), Alias: p.plainAlias("MERGE")}
	p.expect("USING")
	s.Source = p.mergeSource()
	p.expect("ON")
	s.On = p.expr()
	for p.tok.key == "WHEN" {
		p.whenClause(s)
	}
	if !p.atEnd() {
		p.unexpected("WHEN")
	}
	if err := s.Check(); err != nil {
		panic(failure{err})
	}
	return s
}

// mergeSource = (objectName | "(" query ")") plainAlias | file .
func (p *parser) mergeSource() syntax.Relation {
	if p.atFile() {
		return p.file()
	}
	alias := &syntax.Alias{At: p.here()}
	if p.tok.key == "(" {
		alias.Input, alias.Name = parens(p, p.query), syntax.AnonymousSubquery
	} else {
		alias.Input = &syntax.Table{At: alias.At, Name: p.objectName()}
	}
	if name := p.plainAlias("MERGE"); name != "" {
		alias.Name = name
	}
	if alias.Name == "" {
		return alias.Input
	}
	return alias
}

// whenClause adds the clause that comes next to its list.
func (p *parser) whenClause(s *syntax.Merge) {
	at := p.pos(p.next())
	matched := !p.acceptNot()
	p.expect("MATCHED")
	bySource := !matched && p.accept("BY", "SOURCE")
	if !bySource && s.NotMatchedBySource != nil || matched && s.NotMatched != nil {
		p.fail(at, syntaxError,
			"syntax error: the clauses of a MERGE come in the order MATCHED, NOT MATCHED, NOT MATCHED BY SOURCE")
	}
	if !matched && !bySource {
		p.accept("BY", "TARGET")
	}
	clause := syntax.MergeClause{At: at, Condition: p.exprAfter("AND")}
	p.expect("THEN")
	switch {
	case matched:
		p.updateOrDelete(&clause, true)
		s.Matched = append(s.Matched, clause)
	case bySource:
		p.updateOrDelete(&clause, false)
		s.NotMatchedBySource = append(s.NotMatchedBySource, clause)
	default:
		p.mergeInsert(&clause)
		s.NotMatched = append(s.NotMatched, clause)
	}
}

// updateOrDelete = "DELETE" | "UPDATE" "SET" ("*" | assignment {"," assignment}) , with "*" only if there is a source row.
func (p *parser) updateOrDelete(clause *syntax.MergeClause, hasSource bool) {
	if p.expectAny("UPDATE", "DELETE") == "DELETE" {
		clause.Action = syntax.MergeDelete
		return
	}
	p.expect("SET")
	clause.Action, clause.Star = syntax.MergeUpdate, hasSource && p.accept("*")
	if !clause.Star {
		clause.Set = list(p, p.assignment)
	}
}

// mergeInsert = "INSERT" ("*" | "(" multipartName {"," multipartName} ")" "VALUES" "(" exprs ")") .
func (p *parser) mergeInsert(clause *syntax.MergeClause) {
	p.expect("INSERT")
	clause.Action, clause.Star = syntax.MergeInsert, p.accept("*")
	if clause.Star {
		return
	}
	if p.tok.key != "(" {
		p.unexpected("* or a list of columns")
	}
	clause.Set = parenList(p, func() syntax.Assignment { return syntax.Assignment{At: p.here(), Column: p.multipartName()} })
	p.expect("VALUES")
	values := parenList(p, p.expr)
	if len(values) != len(clause.Set) {
		p.fail(clause.At, invalidSyntax,
			"INSERT needs one value for each of its columns, and has %d for %d", len(values), len(clause.Set))
	}
	for i, value := range values {
		clause.Set[i].Value = value
	}
}
