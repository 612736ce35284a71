package parser

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// postfix = primary {"[" value "]" | "." identifier | "::" dataType | ":" path | "COLLATE" multipartName} .
func (p *parser) postfix() syntax.Expr {
	at, e := p.here(), p.primary()
	for ; ; p.grow() {
		switch {
		case p.accept("["):
			e = &syntax.Subscript{At: at, Expr: e, Index: nest(p, p.value)}
			p.expect("]")
		case p.accept("."):
			e = &syntax.Field{At: at, Expr: e, Name: p.identifier()}
		case p.accept("::"):
			e = &syntax.Cast{At: at, Expr: e, Type: p.dataType()}
		case p.accept(":"):
			e = p.path(at, e)
		case p.tok.key == "COLLATE" && p.peek(1).isName() && p.peek(1).key != "FROM":
			p.next()
			e = &syntax.Collate{At: at, Expr: e, Collation: strings.Join(p.multipartName(), ".")}
		default:
			return e
		}
	}
}

// path = (word | index) {"." word | index} .
// index = "[" (integer | string) "]" .
func (p *parser) path(at syntax.At, e syntax.Expr) syntax.Expr {
	path := &syntax.Path{At: at, Expr: e}
	text := []byte{'$'}
	for first := true; ; first = false {
		switch {
		case p.accept("["):
			if p.tok.kind == tokString {
				path.Name = p.string()
				text = appendPathField(text, path.Name)
			} else {
				text = append(strconv.AppendInt(append(text, '['), int64(p.integer()), 10), ']')
			}
			p.expect("]")
		case first || p.accept("."):
			path.Name = p.word()
			text = appendPathField(text, path.Name)
		default:
			path.Path = string(text)
			return path
		}
	}
}

func appendPathField(path []byte, name string) []byte {
	switch {
	case name != "" && wordLen(name) == len(name):
		return append(path, "."+name...)
	case strings.Contains(name, "'"):
		return append(path, `["`+name+`"]`...)
	}
	return append(path, "['"+name+"']"...)
}

// primary = number | string | star | marker | parenthesized | keywordExpr | typedLiteral | lambda | reference .
func (p *parser) primary() syntax.Expr {
	at := p.here()
	switch {
	case p.tok.kind == tokNumber, p.tok.key == "-":
		return p.number()
	case p.tok.kind == tokString, p.markerLen(0) > 0 && p.peek(p.markerLen(0)).kind == tokString:
		return &syntax.Literal{At: at, Kind: syntax.StringLiteral, Text: p.string()}
	case p.tok.key == "(":
		return p.parenthesized()
	case p.accept("*"):
		return p.star(at, nil)
	case p.markerLen(0) > 0:
		return p.marker()
	case !p.tok.isName():
		p.unexpected("an expression")
	case p.afterIdentifier().key == "->":
		return p.lambda(at, []string{p.identifier()})
	}
	if e := p.keywordExpr(at); e != nil {
		return e
	}
	if p.peek(1).kind == tokString {
		return p.typedLiteral()
	}
	return p.reference()
}

// keywordExpr = "NULL" | "TRUE" | "FALSE" | case | cast | interval | "IDENTIFIER" "(" expr ")" .
//
// It returns nil where the keyword is used as a name.
func (p *parser) keywordExpr(at syntax.At) syntax.Expr {
	switch next := p.peek(1); p.tok.key {
	case "NULL":
		p.next()
		return &syntax.Literal{At: at, Kind: syntax.NullLiteral}
	case "TRUE", "FALSE":
		return &syntax.Literal{At: at, Kind: syntax.BooleanLiteral, Text: strings.ToLower(p.next().key)}
	case "CASE":
		if next.startsExpr() && !next.is("FROM", "AS", "IS", "IN") {
			return p.caseExpr()
		}
	case "CAST", "TRY_CAST":
		if next.key == "(" {
			return p.cast()
		}
	case "INTERVAL":
		if p.atIntervalPart(1) {
			return p.interval()
		}
	case "IDENTIFIER":
		if next.key == "(" && !p.atLiteralIdentifier() && (p.markerLen(2) == 0 || p.afterParens(next).key != ".") {
			p.next()
			name := syntax.ObjectName{At: at, Expr: parens(p, p.expr)}
			if p.tok.key == "(" {
				return p.call(name)
			}
			return &syntax.Identifier{At: at, Expr: name.Expr}
		}
	}
	return nil
}

// reference = specialCall | nameParts {"." nameParts} ["." star | call] .
func (p *parser) reference() syntax.Expr {
	at := p.here()
	if p.peek(1).key == "(" {
		if e := p.specialCall(); e != nil {
			return e
		}
	}
	parts := p.nameParts()
	for p.accept(".") {
		if p.accept("*") {
			return p.star(at, parts)
		}
		parts = append(parts, p.nameParts()...)
	}
	if p.tok.key == "(" {
		return p.call(syntax.ObjectName{At: at, Parts: parts})
	}
	// Only a quoted name can have punctuation.
	if last := len(parts) - 1; p.opts.RegexColumns && p.inItem && strings.ContainsFunc(parts[last], isPunctuation) {
		return &syntax.Star{At: at, Qualifier: append([]string(nil), parts[:last]...), Pattern: parts[last]}
	}
	return &syntax.Name{At: at, Parts: parts}
}

func isPunctuation(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// star = "*" ["EXCEPT" "(" multipartName {"," multipartName} ")"] .
func (p *parser) star(at syntax.At, qualifier []string) syntax.Expr {
	star := &syntax.Star{At: at, Qualifier: qualifier}
	if p.at("EXCEPT", "(") && !p.subqueryAt(p.i+1) {
		p.next()
		star.Except = parenList(p, p.multipartName)
	}
	return star
}

// parenthesized = "(" query ")" | "(" word {"," word} ")" lambda | "(" expr ")" | "(" namedExpr "," namedExpr {"," namedExpr} ")" .
func (p *parser) parenthesized() syntax.Expr {
	at := p.here()
	switch {
	case p.afterParens(p.tok).key == "->":
		return p.lambda(at, parenList(p, p.word))
	case p.atSubquery():
		return &syntax.Subquery{At: at, Query: parens(p, p.query)}
	}
	items := parenList(p, p.namedExpr)
	if len(items) > 1 {
		row := plainCall(at, "struct", items...)
		row.Row = true
		return row
	}
	if named, ok := items[0].(*syntax.Named); ok {
		p.fail(named.At, syntaxError, "syntax error at %q: an expression in parentheses takes no alias", named.Names[0])
	}
	return items[0]
}

// lambda = "->" expr .
func (p *parser) lambda(at syntax.At, params []string) syntax.Expr {
	p.expect("->")
	return &syntax.Lambda{At: at, Params: params, Body: p.expr()}
}

// case = "CASE" [expr] "WHEN" expr "THEN" expr {"WHEN" expr "THEN" expr} ["ELSE" expr] "END" .
func (p *parser) caseExpr() syntax.Expr {
	c := &syntax.Case{At: p.pos(p.next())}
	if p.tok.key != "WHEN" {
		c.Operand = p.expr()
	}
	for len(c.Whens) == 0 || p.tok.key == "WHEN" {
		p.expect("WHEN")
		condition := p.expr()
		p.expect("THEN")
		c.Whens = append(c.Whens, syntax.When{Condition: condition, Result: p.expr()})
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	p.expect("END")
	return c
}

// cast = ("CAST" | "TRY_CAST") "(" expr "AS" dataType ")" .
func (p *parser) cast() syntax.Expr {
	cast := &syntax.Cast{At: p.here(), Try: p.tok.key == "TRY_CAST"}
	p.skip(2)
	cast.Expr = p.expr()
	p.expect("AS")
	cast.Type = p.dataType()
	p.expect(")")
	return cast
}
