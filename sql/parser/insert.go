package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// queryOrChange = [ctes] (insertHead query | fromClause insertHead select {insertHead select}
// | delete | update | merge | queryBody) .
func (p *parser) queryOrChange() syntax.Statement {
	at, with := p.here(), p.ctes()
	var first syntax.Relation
	switch p.tok.key {
	case "INSERT":
		insert, query := p.insertHead()
		*query = within(with, p.query())
		return insert
	case "DELETE":
		return p.delete(with)
	case "UPDATE":
		return p.update(with)
	case "MERGE":
		return p.merge(with)
	case "FROM":
		from := p.fromClause()
		if p.tok.key == "INSERT" {
			return p.multiInsert(at, with, from)
		}
		first = p.fromQuery(from)
	default:
		p.refuseCommand()
		first = p.queryPrimary()
	}
	return &syntax.Query{At: at, Relation: within(with, p.queryBody(first))}
}

func (p *parser) multiInsert(at syntax.At, with *syntax.With, from syntax.Relation) syntax.Statement {
	multi := &syntax.MultiInsert{At: at}
	for p.tok.key == "INSERT" {
		insert, query := p.insertHead()
		if p.tok.key != "SELECT" {
			p.unexpected("SELECT")
		}
		*query = within(with, p.resultClauses(p.selectQuery(from), false))
		multi.Inserts = append(multi.Inserts, insert)
	}
	if len(multi.Inserts) == 1 {
		return multi.Inserts[0]
	}
	return multi
}

// insertHead = "INSERT" ("INTO" | "OVERWRITE") ["TABLE"] objectName ["WITH" options]
// (partition ["IF" "NOT" "EXISTS"] ["BY" "NAME" | nameList] | "REPLACE" "WHERE" expr) | insertDirectory .
//
// It returns the statement and the place in it for the query.
func (p *parser) insertHead() (syntax.Statement, *syntax.Relation) {
	at := p.pos(p.next())
	insert := &syntax.Insert{At: at, Overwrite: p.expectAny("INTO", "OVERWRITE") == "OVERWRITE"}
	directory := p.tok.key == "DIRECTORY" && (p.peek(1).kind == tokString || p.markerLen(1) > 0 || p.peek(1).key == "USING")
	if insert.Overwrite && (directory || p.at("LOCAL", "DIRECTORY")) {
		return p.insertDirectory(at)
	}
	if p.peek(1).isName() && !p.peek(1).is("SELECT", "VALUES") {
		p.accept("TABLE")
	}
	insert.Table, insert.Options = p.objectName(), p.withOptions()
	if !insert.Overwrite && p.accept("REPLACE", "WHERE") {
		insert.ReplaceWhere = p.expr()
		return insert, &insert.Query
	}
	insert.Partition = p.partition()
	if insert.IfNotExists = p.ifNotExists(); insert.IfNotExists && (!insert.Overwrite || !allGiven(insert.Partition)) {
		p.fail(at, invalidSyntax, "IF NOT EXISTS needs INSERT OVERWRITE and a value for every partition column")
	}
	if insert.ByName = p.accept("BY", "NAME"); !insert.ByName && p.tok.key == "(" && !p.atSubquery() {
		insert.Columns = p.nameList()
	}
	return insert, &insert.Query
}

// insertDirectory = "INSERT" "OVERWRITE" ["LOCAL"] "DIRECTORY" [string] "USING" format ["OPTIONS" options] .
func (p *parser) insertDirectory(at syntax.At) (syntax.Statement, *syntax.Relation) {
	insert := &syntax.InsertDirectory{At: at, Local: p.accept("LOCAL")}
	p.next()
	if p.tok.kind == tokString || p.markerLen(0) > 0 {
		insert.Path = p.string()
	}
	if !p.accept("USING") {
		p.refuse("INSERT OVERWRITE DIRECTORY in a Hive format, without USING,")
	}
	insert.Format = p.format()
	if p.accept("OPTIONS") {
		insert.Options = p.options()
	}
	if (insert.Path != "") == hasOption(insert.Options, "path") {
		p.fail(at, invalidSyntax, "give the directory once: as a string after DIRECTORY, or as the option path")
	}
	return insert, &insert.Query
}

// partition = ["PARTITION" "(" name ["=" constant] {"," name ["=" constant]} ")"] .
func (p *parser) partition() []syntax.PartitionValue {
	if !p.at("PARTITION", "(") {
		return nil
	}
	p.next()
	seen := map[string]bool{}
	return parenList(p, func() syntax.PartitionValue {
		at, value := p.here(), syntax.PartitionValue{Column: p.name()}
		key := strings.ToLower(value.Column)
		if seen[key] {
			p.fail(at, "DUPLICATE_KEY", "PARTITION names %s twice", value.Column)
		}
		seen[key] = true
		if p.acceptAny("=", "==") {
			if p.tok.key == "DEFAULT" {
				p.fail(p.here(), "REF_DEFAULT_VALUE_IS_NOT_ALLOWED_IN_PARTITION", "a partition's value cannot be DEFAULT")
			}
			value.Value = p.constant()
		}
		return value
	})
}

// fullPartition is a partition in which every column has a value.
func (p *parser) fullPartition() []syntax.PartitionValue {
	at, partition := p.here(), p.partition()
	if partition != nil && !allGiven(partition) {
		p.fail(at, invalidSyntax+".EMPTY_PARTITION_VALUE", "every column in this PARTITION needs a value")
	}
	return partition
}

func allGiven(partition []syntax.PartitionValue) bool {
	for _, value := range partition {
		if value.Value == nil {
			return false
		}
	}
	return len(partition) > 0
}

// constant = a literal, an interval or a parameter.
func (p *parser) constant() syntax.Expr {
	at := p.here()
	switch e := p.primary().(type) {
	case *syntax.Literal, *syntax.Interval, *syntax.Param:
		return e
	}
	p.fail(at, syntaxError, "syntax error: expected a constant, such as 1 or 'a'")
	return nil
}
