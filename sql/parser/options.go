package parser

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// format = multipartName .
func (p *parser) format() string { return strings.Join(p.multipartName(), ".") }

// options = "(" optionKey ["="] optionValue {"," optionKey ["="] optionValue} ")" .
func (p *parser) options() []syntax.Option {
	seen := map[string]bool{}
	return parenList(p, func() syntax.Option {
		at, key := p.here(), p.optionKey()
		if seen[key] {
			p.fail(at, "DUPLICATE_KEY", "the key %s is given twice", key)
		}
		seen[key] = true
		if !p.acceptAny("=", "==") && p.tok.endsItem() {
			p.fail(at, invalidSyntax, "the key %s needs a value", key)
		}
		first := p.i
		value := p.optionValue()
		if secret.IsName(key) {
			p.noteSecret(first, value)
		}
		return syntax.Option{Key: key, Value: value}
	})
}

// optionKey = STRING | multipartName .
func (p *parser) optionKey() string {
	if p.tok.kind == tokString {
		return p.unquote(p.text(p.next()))
	}
	return strings.Join(p.multipartName(), ".")
}

// optionValue = string | number | "TRUE" | "FALSE" .
func (p *parser) optionValue() string {
	switch {
	case p.tok.is("TRUE", "FALSE"):
		return strings.ToLower(p.next().key)
	case p.tok.kind == tokNumber, p.tok.key == "-":
		return p.number().Text
	case p.tok.kind != tokString && p.markerLen(0) == 0:
		p.unexpected("a string, a number, TRUE or FALSE")
	}
	return p.string()
}

func hasOption(options []syntax.Option, key string) bool {
	return slices.ContainsFunc(options, func(o syntax.Option) bool { return strings.EqualFold(o.Key, key) })
}

// clauses parses clauses that may come in any order, each once. The function
// parses one and returns its name, or returns "" at the end.
func (p *parser) clauses(class string, clause func() string) {
	var seen []string
	for {
		at, name := p.here(), clause()
		if name == "" {
			return
		}
		if slices.Contains(seen, name) {
			p.fail(at, class, "%s is given twice", name)
		}
		seen = append(seen, name)
	}
}

// commonClause = "COMMENT" string | "DEFAULT" "COLLATION" name .
func (p *parser) commonClause(comment *string) string {
	switch {
	case p.accept("COMMENT"):
		*comment = p.string()
		return "COMMENT"
	case p.accept("DEFAULT", "COLLATION"):
		p.defaultCollation()
		return "DEFAULT COLLATION"
	}
	return ""
}
