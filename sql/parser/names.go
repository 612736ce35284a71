package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// word = WORD | QUOTED .
func (p *parser) word() string {
	if !p.tok.isName() {
		p.unexpected("a name")
	}
	t := p.next()
	text := p.text(t)
	if t.kind == tokQuoted {
		quote := text[:1]
		return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
	}
	if t.key == "" {
		p.needsQuotes(t)
	}
	return text
}

func (p *parser) needsQuotes(start *token) {
	p.fail(p.pos(start), "INVALID_IDENTIFIER",
		"put the name in backticks, as `%s`: without them it may hold only ASCII letters, digits and _", p.textFrom(start))
}

// atLiteralIdentifier reports whether "IDENTIFIER" "(" string ")" comes next, with more than a marker for the string.
func (p *parser) atLiteralIdentifier() bool {
	if p.plainNames || !p.at("IDENTIFIER", "(") {
		return false
	}
	n := 2
	for p.pieceLen(n) > 0 {
		n += p.pieceLen(n)
	}
	return n > 2+p.markerLen(2) && p.peek(n).key == ")"
}

// afterIdentifier returns the token that follows the identifier that comes next.
func (p *parser) afterIdentifier() *token {
	if p.at("IDENTIFIER", "(") {
		return p.afterParens(p.peek(1))
	}
	return p.peek(1)
}

// nameParts = word | "IDENTIFIER" "(" string ")" .
func (p *parser) nameParts() []string {
	marker := !p.plainNames && p.at("IDENTIFIER", "(") && p.markerLen(2) > 0
	if !marker && !p.atLiteralIdentifier() {
		return []string{p.word()}
	}
	at := p.here()
	p.next()
	text := parens(p, p.string)
	parts, err := Name(text, p.opts)
	if err != nil {
		p.fail(at, classOf(err), "IDENTIFIER needs a name, and %q is not one", text)
	}
	return parts
}

// identifier = nameParts , of one part.
func (p *parser) identifier() string {
	at := p.here()
	parts := p.nameParts()
	if len(parts) > 1 {
		p.fail(at, "IDENTIFIER_TOO_MANY_NAME_PARTS",
			"%s has %d parts, and a name here has one", strings.Join(parts, "."), len(parts))
	}
	return parts[0]
}

// name is an identifier in a place where no minus can follow, so that my-name gets a helpful error.
func (p *parser) name() string {
	start := p.tok
	name := p.identifier()
	p.refuseHyphen(start)
	return name
}

func (p *parser) refuseHyphen(start *token) {
	hyphen := false
	for p.tok.key == "-" && p.peek(1).isName() {
		p.skip(2)
		hyphen = true
	}
	if hyphen {
		p.needsQuotes(start)
	}
}

// nameList = "(" name {"," name} ")" .
func (p *parser) nameList() []string { return parenList(p, p.name) }

// multipartName = nameParts {"." nameParts} .
func (p *parser) multipartName() []string {
	var parts []string
	for {
		start := p.tok
		parts = append(parts, p.nameParts()...)
		p.refuseHyphen(start)
		if !p.accept(".") {
			return parts
		}
	}
}

// objectName = "IDENTIFIER" "(" expr ")" | multipartName .
func (p *parser) objectName() syntax.ObjectName {
	name := syntax.ObjectName{At: p.here()}
	if p.at("IDENTIFIER", "(") && !p.atLiteralIdentifier() && p.afterParens(p.peek(1)).key != "." {
		p.next()
		name.Expr = parens(p, p.expr)
	} else {
		name.Parts = p.multipartName()
	}
	return name
}

// atAlias reports whether the current token is an alias without AS, rather
// than the start of the next clause.
//
// Spark reserves none of these words, and takes one for an alias whenever the rest of the statement then parses.
// We judge by the next two tokens, and take the word for the start of its clause when they leave a doubt.
func (p *parser) atAlias() bool {
	if p.tok.kind != tokWord {
		return p.tok.kind == tokQuoted
	}
	next := p.peek(1)
	if next.endsItem() {
		return true
	}
	switch p.tok.key {
	case "FROM": // It is an alias if a FROM clause follows. Otherwise a second FROM is the name of a table.
		return next.key == "FROM" && !p.peek(2).followsTable()
	case "SELECT", "WHERE", "HAVING", "UNION", "EXCEPT", "INTERSECT", "MINUS":
		return false
	case "LIMIT", "OFFSET", "FOR", "INTO":
		return next.key == "FROM"
	case "GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE":
		return next.key != "BY"
	case "GROUPING":
		return next.key != "SETS"
	case "WITH":
		return !next.is("ROLLUP", "CUBE")
	case "LATERAL":
		return next.key != "VIEW"
	case "WINDOW":
		return !p.atWindowClause()
	case "INSERT":
		return !next.is("INTO", "OVERWRITE")
	case "PIVOT", "UNPIVOT":
		return !next.is("(", "INCLUDE", "EXCLUDE")
	}
	return true
}

// followsTable reports whether t comes after the name of a table, rather than being one.
func (t *token) followsTable() bool {
	return t.endsItem() || t.is("WHERE", "AS", "GROUP", "ORDER", "LIMIT") || t.isJoinWord()
}

// isJoinWord reports whether t is one of the keywords that cannot be a table's alias.
func (t *token) isJoinWord() bool {
	return t.is("ANTI", "CROSS", "EXCEPT", "FULL", "INNER", "INTERSECT", "JOIN", "LATERAL",
		"LEFT", "MINUS", "NATURAL", "ON", "RIGHT", "SEMI", "UNION", "USING")
}

// alias = [["AS"] name] .
func (p *parser) alias() (name string, ok bool) {
	if p.acceptAs() || !p.tok.isJoinWord() && p.atAlias() {
		return p.name(), true
	}
	return "", false
}

// acceptAs consumes AS, unless it is itself the alias.
func (p *parser) acceptAs() bool { return !p.peek(1).endsItem() && p.accept("AS") }

// tableAlias = [["AS"] name [nameList]] .
func (p *parser) tableAlias() (name string, columns []string, ok bool) {
	if p.tok.key == "AS" && p.peek(1).isJoinWord() {
		p.next()
		p.unexpected("an alias")
	}
	if p.at("AS", "(") { // AS is then the alias itself.
		return p.name(), p.nameList(), true
	}
	if name, ok = p.alias(); ok && p.tok.key == "(" {
		columns = p.nameList()
	}
	return name, columns, ok
}
