package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// set = "SET" ("TIME" "ZONE" zone | "CATALOG" name | ("VAR" | "VARIABLE") assignments | ["-v" | key ["=" text]]) .
func (p *parser) set(word *token) syntax.Statement {
	at := p.pos(word)
	switch next := p.peek(1); {
	case p.accept("TIME", "ZONE"):
		return p.setTimeZone(at)
	case p.tok.key == "CATALOG" && next.kind == tokString:
		p.next()
		return &syntax.Use{At: at, Catalog: true, Name: syntax.ObjectName{At: p.here(), Parts: []string{p.string()}}}
	case p.tok.key == "CATALOG" && next.isName():
		p.next()
		return &syntax.Use{At: at, Catalog: true, Name: p.objectName()}
	case p.tok.is("VAR", "VARIABLE") && (next.isName() || next.key == "("):
		p.next()
		return p.setVariable(at)
	case p.tok.key == "ROLE" && next.isName():
		p.refuse("SET ROLE")
	case p.atEnd():
		return &syntax.Set{At: at}
	}
	set := &syntax.Set{At: at}
	start := int(p.tok.start)
	rest := p.restOfText()
	end := start + len(rest)
	if rest == "-v" {
		set.Verbose = true
		return set
	}
	set.Key, rest = cutSettingKey(rest)
	rest, set.HasValue = strings.CutPrefix(rest, "=")
	set.Value = strings.TrimSpace(rest)
	written := secret.Span{From: end - len(set.Value), To: end}
	value, after, quoted := cutBackquoted(set.Value)
	if quoted = quoted && after == ""; quoted {
		set.Value = value
	}
	if set.Key == "" || !set.HasValue && rest != "" || !quoted && strings.Contains(rest, ";") {
		p.fail(at, "INVALID_SET_SYNTAX",
			"write SET, SET key or SET key=value, with backticks around a key that has odd characters or a value that has a semicolon")
	}
	p.noteSetting(written, set)
	return set
}

// reset = "RESET" [key] .
func (p *parser) reset(word *token) syntax.Statement {
	key, rest := cutSettingKey(p.restOfText())
	if rest != "" {
		p.fail(p.pos(word),
			"INVALID_RESET_COMMAND_FORMAT", "write RESET or RESET key, with backticks around a key that has odd characters")
	}
	return &syntax.Reset{At: p.pos(word), Key: key}
}

// restOfText consumes all tokens and returns their source, less any final
// semicolons. A comment counts as text where it touches a token, as in a--b.
func (p *parser) restOfText() string {
	last := len(p.tokens) - 2
	for last >= p.i && p.tokens[last].key == ";" {
		last--
	}
	text := ""
	if last >= p.i {
		end, after := p.tokens[last].end, p.tokens[last+1].start
		if between := p.src[end:after]; strings.TrimLeft(between, " \t\r\n") == between {
			end = after
		}
		text = strings.TrimSpace(p.src[p.tok.start:end])
	}
	p.skip(len(p.tokens))
	return text
}

func cutSettingKey(text string) (key, rest string) {
	key, rest, quoted := cutBackquoted(text)
	if !quoted {
		n := 0
		for n < len(text) && (isWordByte(text[n]) || text[n] == '.' || text[n] == ':') {
			n++
		}
		key, rest = text[:n], text[n:]
	}
	return key, strings.TrimSpace(rest)
}

func cutBackquoted(text string) (content, rest string, ok bool) {
	if !strings.HasPrefix(text, "`") {
		return "", "", false
	}
	s := scanner{src: text}
	kind, end := s.scan(0)
	if kind != tokQuoted {
		return "", "", false
	}
	return strings.ReplaceAll(text[1:end-1], "``", "`"), text[end:], true
}

// zone = "LOCAL" | string | interval .
func (p *parser) setTimeZone(at syntax.At) syntax.Statement {
	switch {
	case p.accept("LOCAL"):
		return &syntax.SetTimeZone{At: at}
	case p.tok.kind != tokString && !p.tok.is("?", ":") && (p.tok.key != "INTERVAL" || !p.atIntervalPart(1)):
		p.fail(p.here(), invalidSyntax,
			"SET TIME ZONE takes LOCAL, a string such as 'Europe/Paris', or an interval such as INTERVAL 2 HOURS")
	}
	return &syntax.SetTimeZone{At: at, Zone: p.constant()}
}

// assignments = objectName "=" expr {"," objectName "=" expr} | "(" objectName {"," objectName} ")" "=" "(" query ")" .
func (p *parser) setVariable(at syntax.At) syntax.Statement {
	set := &syntax.SetVariable{At: at}
	if p.tok.key == "(" {
		set.Names = parenList(p, p.objectName)
		p.expectAny("=", "==")
		set.Query = parens(p, p.query)
		return set
	}
	set.Values = list(p, func() syntax.Expr {
		set.Names = append(set.Names, p.objectName())
		p.expectAny("=", "==")
		return p.expr()
	})
	return set
}

// declare = "DECLARE" ["OR" "REPLACE"] ["VAR" | "VARIABLE"] objectName {"," objectName} [dataType] [("DEFAULT" | "=") expr] .
func (p *parser) declare(at syntax.At) syntax.Statement {
	declare := &syntax.DeclareVariable{At: at, Replace: p.accept("OR", "REPLACE")}
	if p.peek(1).isName() && p.peek(1).key != "DEFAULT" {
		p.acceptAny("VAR", "VARIABLE")
	}
	declare.Names = list(p, p.objectName)
	if declare.HasType = p.tok.isName() && p.tok.key != "DEFAULT"; declare.HasType {
		declare.Type = p.dataType()
	}
	if p.acceptAny("DEFAULT", "=", "==") {
		declare.Default, declare.DefaultText = p.exprText()
	} else if !declare.HasType && p.atEnd() {
		p.fail(at, invalidSyntax+".VARIABLE_TYPE_OR_DEFAULT_REQUIRED", "a variable needs a type, a DEFAULT, or both")
	}
	return declare
}

// executeImmediate = "EXECUTE" "IMMEDIATE" expr ["INTO" objectName {"," objectName}]
// ["USING" (namedExpr {"," namedExpr} | "(" namedExpr {"," namedExpr} ")")] .
func (p *parser) executeImmediate(at syntax.At) syntax.Statement {
	p.expect("IMMEDIATE")
	execute := &syntax.ExecuteImmediate{At: at, SQL: p.expr()}
	if p.accept("INTO") {
		execute.Into = list(p, p.objectName)
	}
	if !p.accept("USING") {
		return execute
	}
	if after := p.afterParens(p.tok); p.tok.key == "(" && !p.atSubquery() && (after.kind == tokEOF || after.key == ";") {
		execute.Args = parenList(p, p.namedExpr)
	} else {
		execute.Args = list(p, p.namedExpr)
	}
	return execute
}
