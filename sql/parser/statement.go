package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// singleStatement = statement {";"} .
func (p *parser) singleStatement() syntax.Statement {
	if p.tok.kind == tokEOF {
		p.fail(p.here(), "PARSE_EMPTY_STATEMENT", "there is no statement in the text")
	}
	s := p.statement()
	for p.tok.key == ";" {
		p.next()
	}
	return s
}

func (p *parser) statement() syntax.Statement {
	if p.tok.is("SELECT", "WITH", "FROM", "VALUES", "TABLE", "(", "INSERT", "DELETE", "UPDATE", "MERGE", "MAP", "REDUCE") {
		return p.queryOrChange()
	}
	start := p.i
	if s := p.command(p.next()); s != nil {
		return s
	}
	p.skip(start - p.i)
	p.refuseCommand()
	p.unexpected("a statement")
	return nil
}

// command parses the statement that starts with word, or returns nil if none does.
func (p *parser) command(word *token) syntax.Statement {
	switch at := p.pos(word); word.key {
	case "EXPLAIN":
		return p.explain(at)
	case "CREATE":
		return p.create(at)
	case "REPLACE":
		return p.createTable(&syntax.CreateTable{At: at, Replace: true, MustExist: true}, false)
	case "DROP":
		return p.drop(at)
	case "ALTER":
		return p.alter(at)
	case "COMMENT":
		return p.commentOn(at)
	case "MSCK", "REPAIR":
		return p.repair(at, word)
	case "TRUNCATE":
		p.expect("TABLE")
		return &syntax.Truncate{At: at, Table: p.objectName(), Partition: p.fullPartition()}
	case "SHOW":
		return p.show(at)
	case "DESC", "DESCRIBE":
		return p.describe(at)
	case "USE":
		p.acceptDatabase()
		return &syntax.Use{At: at, Name: p.objectName()}
	case "SET":
		return p.set(word)
	case "RESET":
		return p.reset(word)
	case "DECLARE":
		return p.declare(at)
	case "EXECUTE":
		return p.executeImmediate(at)
	case "CACHE":
		return p.cache(at)
	case "UNCACHE":
		p.expect("TABLE")
		return &syntax.Uncache{At: at, IfExists: p.ifExists(), Name: p.objectName()}
	case "CLEAR":
		p.expect("CACHE")
		return &syntax.ClearCache{At: at}
	case "REFRESH":
		return p.refresh(at)
	case "ANALYZE":
		return p.analyze(at)
	case "OPTIMIZE":
		return p.optimize(at)
	case "VACUUM":
		return p.vacuum(at)
	case "RESTORE":
		return p.restore(at)
	}
	return nil
}

// refuseCommand fails if one of Spark's or Delta Lake's statements that gosql lacks starts here.
func (p *parser) refuseCommand() {
	switch p.tok.key {
	case "BEGIN":
		p.refuse("SQL scripting with BEGIN ... END")
	case "CONVERT":
		p.refuse("CONVERT TO DELTA")
	case "REORG", "GENERATE", "CALL", "LOAD", "ADD", "LIST", "GRANT", "REVOKE",
		"START", "COMMIT", "ROLLBACK", "LOCK", "UNLOCK", "EXPORT", "IMPORT", "DFS":
		p.refuse("the " + p.tok.key + " statement")
	}
}

// explain = "EXPLAIN" ["ANALYZE" | "EXTENDED" | "FORMATTED" | "CODEGEN" | "COST"] statement .
func (p *parser) explain(at syntax.At) syntax.Statement {
	explain := &syntax.Explain{At: at}
	analyzeTable := p.at("ANALYZE", "TABLES") || p.at("ANALYZE", "TABLE") && p.ahead("COMPUTE")
	if p.tok.key == "LOGICAL" {
		p.refuse("EXPLAIN LOGICAL")
	}
	if p.tok.is("ANALYZE", "EXTENDED", "FORMATTED", "CODEGEN", "COST") && !analyzeTable {
		explain.Mode = strings.ToLower(p.next().key)
	}
	explain.Statement = nest(p, p.statement)
	return explain
}

// ahead reports whether the keyword is anywhere in the rest of the text.
func (p *parser) ahead(key string) bool {
	for i := p.i; i < len(p.tokens); i++ {
		if p.tokens[i].key == key {
			return true
		}
	}
	return false
}

// queryText parses a query, and returns its source too.
func (p *parser) queryText() (syntax.Relation, string) {
	start := p.tok
	return p.query(), p.textFrom(start)
}

// exprText parses an expression, and returns its source too.
func (p *parser) exprText() (syntax.Expr, string) {
	start := p.tok
	return p.expr(), p.textFrom(start)
}

func (p *parser) atEnd() bool { return p.tok.kind == tokEOF || p.tok.key == ";" }

func (p *parser) ifExists() bool { return p.accept("IF", "EXISTS") }

func (p *parser) ifNotExists() bool {
	if p.tok.key != "IF" || !p.peek(1).is("NOT", "!") {
		return false
	}
	p.next()
	p.acceptNot()
	p.expect("EXISTS")
	return true
}

// acceptDatabase consumes DATABASE or a synonym, unless it is itself the name.
func (p *parser) acceptDatabase() bool {
	return p.peek(1).isName() && p.acceptAny("DATABASE", "SCHEMA", "NAMESPACE")
}

// cache = "CACHE" ["LAZY"] "TABLE" objectName ["OPTIONS" options] [["AS"] query] .
func (p *parser) cache(at syntax.At) syntax.Statement {
	cache := &syntax.Cache{At: at, Lazy: p.accept("LAZY")}
	p.expect("TABLE")
	cache.Name = p.objectName()
	if p.accept("OPTIONS") {
		cache.Options = p.options()
	}
	if p.accept("AS") || !p.atEnd() {
		cache.Query, cache.QueryText = p.queryText()
	}
	return cache
}

// refresh = "REFRESH" (("TABLE" | "FUNCTION") objectName | string) .
func (p *parser) refresh(at syntax.At) syntax.Statement {
	if p.tok.kind == tokString {
		return &syntax.Refresh{At: at, Path: p.string()}
	}
	return &syntax.Refresh{At: at, Function: p.expectAny("TABLE", "FUNCTION") == "FUNCTION", Name: p.objectName()}
}

// analyze = "ANALYZE" ("TABLE" objectName partition | "TABLES" inDatabase) "COMPUTE" "STATISTICS"
// ["NOSCAN" | "FOR" "COLUMNS" name {"," name} | "FOR" "ALL" "COLUMNS"] .
func (p *parser) analyze(at syntax.At) syntax.Statement {
	analyze := &syntax.Analyze{At: at, Tables: p.expectAny("TABLE", "TABLES") == "TABLES"}
	if analyze.Tables {
		analyze.Name = p.inDatabase()
	} else {
		analyze.Name, analyze.Partition = p.objectName(), p.partition()
	}
	p.expect("COMPUTE", "STATISTICS")
	switch {
	case p.accept("NOSCAN"):
		analyze.NoScan = true
	case !analyze.Tables && p.accept("FOR", "COLUMNS"):
		analyze.Columns = list(p, p.name)
	case !analyze.Tables && p.accept("FOR", "ALL", "COLUMNS"):
		analyze.AllColumns = true
	case p.tok.isName():
		p.fail(p.here(), invalidSyntax+".ANALYZE_TABLE_UNEXPECTED_NOSCAN",
			"expected NOSCAN or nothing, not %s", p.text(p.tok))
	}
	return analyze
}
