package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// show = "SHOW" (("DATABASES" | "TABLES" | "VIEWS") inDatabase pattern | "CATALOGS" pattern | "CURRENT" "DATABASE"
// | "TABLE" "EXTENDED" inDatabase "LIKE" string partition | "COLUMNS" ("FROM" | "IN") objectName inDatabase
// | "PARTITIONS" objectName partition | "TBLPROPERTIES" objectName ["(" optionKey ")"]
// | "CREATE" "TABLE" objectName | showFunctions) .
func (p *parser) show(at syntax.At) syntax.Statement {
	show := &syntax.Show{At: at}
	switch {
	case p.acceptAny("DATABASES", "SCHEMAS", "NAMESPACES"):
		p.showMatching(show, syntax.ShowDatabases)
	case p.accept("TABLES"):
		p.showMatching(show, syntax.ShowTables)
	case p.accept("VIEWS"):
		p.showMatching(show, syntax.ShowViews)
	case p.accept("CATALOGS"):
		p.showMatching(show, syntax.ShowCatalogs)
	case p.accept("CURRENT"):
		p.expectAny("DATABASE", "SCHEMA", "NAMESPACE")
		show.Kind = syntax.ShowCurrentDatabase
	case p.accept("TABLE", "EXTENDED"):
		show.Kind, show.In = syntax.ShowTableExtended, p.inDatabase()
		p.expect("LIKE")
		show.Pattern, show.HasPattern, show.Partition = p.string(), true, p.fullPartition()
	case p.accept("COLUMNS"):
		p.expectAny("FROM", "IN")
		show.Kind, show.Table, show.In = syntax.ShowColumns, p.objectName(), p.inDatabase()
	case p.accept("PARTITIONS"):
		show.Kind, show.Table, show.Partition = syntax.ShowPartitions, p.objectName(), p.fullPartition()
	case p.accept("TBLPROPERTIES"):
		show.Kind, show.Table = syntax.ShowProperties, p.objectName()
		if p.tok.key == "(" {
			show.Key = parens(p, p.optionKey)
		}
	case p.accept("CREATE", "TABLE"):
		show.Kind, show.Table = syntax.ShowCreateTable, p.objectName()
		show.AsSerde = p.accept("AS", "SERDE")
	case p.tok.key == "FUNCTIONS", p.peek(1).key == "FUNCTIONS":
		p.showFunctions(show)
	case p.tok.is("PROCEDURES", "COLLATIONS", "GRANT", "ROLE", "ROLES", "PRINCIPALS", "COMPACTIONS", "TRANSACTIONS", "INDEXES", "LOCKS"):
		p.refuse("SHOW " + p.tok.key)
	default:
		p.unexpected("TABLES, VIEWS, DATABASES, COLUMNS, FUNCTIONS, PARTITIONS, TBLPROPERTIES or CREATE TABLE")
	}
	return show
}

// pattern = [["LIKE"] string] .
func (p *parser) showMatching(show *syntax.Show, kind syntax.ShowKind) {
	if show.Kind = kind; kind != syntax.ShowCatalogs {
		show.In = p.inDatabase()
	}
	if show.HasPattern = p.accept("LIKE") || p.tok.kind == tokString; show.HasPattern {
		show.Pattern = p.string()
	}
}

// inDatabase = [("FROM" | "IN") objectName] .
func (p *parser) inDatabase() syntax.ObjectName {
	if p.acceptAny("FROM", "IN") {
		return p.objectName()
	}
	return syntax.ObjectName{}
}

// showFunctions = ["ALL" | "USER" | "SYSTEM"] "FUNCTIONS" inDatabase [["LIKE"] (string | multipartName)] .
func (p *parser) showFunctions(show *syntax.Show) {
	show.Kind, show.Scope = syntax.ShowFunctions, "all"
	if p.tok.key != "FUNCTIONS" {
		if !p.tok.is("ALL", "USER", "SYSTEM") {
			p.fail(p.here(), invalidSyntax+".SHOW_FUNCTIONS_INVALID_SCOPE", "SHOW lists ALL, USER or SYSTEM functions")
		}
		show.Scope = strings.ToLower(p.next().key)
	}
	p.next()
	show.In = p.inDatabase()
	switch show.HasPattern = p.accept("LIKE") || !p.atEnd(); {
	case !show.HasPattern:
	case p.tok.kind == tokString:
		show.Pattern = p.string()
	case !show.In.IsZero():
		p.fail(p.here(), invalidSyntax+".SHOW_FUNCTIONS_INVALID_PATTERN", "after a database, the pattern must be a string")
	default:
		at, parts := p.here(), p.multipartName()
		last := len(parts) - 1
		if show.Pattern = parts[last]; last > 0 {
			show.In = syntax.ObjectName{At: at, Parts: parts[:last]}
		}
	}
}

// describe = ("DESCRIBE" | "DESC") (["QUERY"] query | "FUNCTION" ["EXTENDED"] functionName | "DATABASE" ["EXTENDED"] objectName
// | ["TABLE"] ["EXTENDED" | "FORMATTED"] objectName partition [multipartName] ["AS" "JSON"] | historyOrDetail) .
func (p *parser) describe(at syntax.At) syntax.Statement {
	describe := &syntax.Describe{At: at}
	// modifier consumes a keyword unless it is the last word, and so the name.
	modifier := func(keys ...string) bool {
		return !p.peek(1).endsItem() && p.peek(1).key != "." && p.acceptAny(keys...)
	}
	switch {
	case p.atHistoryOrDetail():
		return p.historyOrDetail(at)
	case modifier("QUERY"), p.tok.key == "(", p.tok.key != "TABLE" && p.queryAt(p.i):
		return &syntax.DescribeQuery{At: at, Query: p.query()}
	case modifier("FUNCTION"):
		describe.Kind, describe.Extended, describe.Name = syntax.FunctionObject, modifier("EXTENDED"), p.functionName()
		return describe
	case p.acceptDatabase():
		describe.Kind, describe.Extended, describe.Name = syntax.DatabaseObject, modifier("EXTENDED"), p.objectName()
		return describe
	}
	modifier("TABLE")
	describe.Extended, describe.Name, describe.Partition = modifier("EXTENDED", "FORMATTED"), p.objectName(), p.fullPartition()
	if p.tok.isName() && !p.at("AS", "JSON") {
		describe.Column = p.multipartName()
	}
	switch describe.JSON = p.accept("AS", "JSON"); {
	case describe.JSON && !describe.Extended:
		p.fail(at, "DESCRIBE_JSON_NOT_EXTENDED", "AS JSON needs DESCRIBE EXTENDED")
	case describe.Column != nil && describe.JSON:
		p.fail(at, unsupported+".DESC_TABLE_COLUMN_JSON", "a column cannot be described AS JSON")
	case describe.Column != nil && describe.Partition != nil:
		p.fail(at, unsupported+".DESC_TABLE_COLUMN_PARTITION", "a column cannot be described for one partition")
	}
	return describe
}

// functionName = objectName | string | an operator.
func (p *parser) functionName() syntax.ObjectName {
	_, precedence := p.binaryOp()
	switch at := p.here(); {
	case p.tok.kind == tokString:
		return syntax.ObjectName{At: at, Parts: []string{p.string()}}
	case precedence > 0, p.tok.is("~", "!"):
		return syntax.ObjectName{At: at, Parts: []string{p.text(p.next())}}
	}
	return p.objectName()
}
