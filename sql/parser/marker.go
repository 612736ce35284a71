package parser

import "github.com/gosql-engine/gosql/sql/syntax"

// markerLen returns how many tokens the marker n tokens ahead has, or 0 if there is none.
func (p *parser) markerLen(n int) int {
	switch {
	case p.peek(n).key == "?":
		return 1
	case p.peek(n).key == ":" && p.peek(n+1).isName():
		return 2
	}
	return 0
}

// marker = "?" | ":" word .
func (p *parser) marker() *syntax.Param {
	if p.tok.key == ":" {
		return &syntax.Param{At: p.pos(p.next()), Name: p.word()}
	}
	p.params++
	return &syntax.Param{At: p.pos(p.next()), Index: p.params - 1}
}

// markerText parses a marker where the tree has no room for an expression, and returns its argument.
func (p *parser) markerText() string {
	start := p.tok
	param := p.marker()
	if p.opts.Argument != nil {
		if text, ok := p.opts.Argument(param.Name, param.Index); ok {
			return text
		}
	}
	p.fail(param.At, "UNBOUND_SQL_PARAMETER", "the marker %s needs a string or a number as its argument", p.textFrom(start))
	return ""
}
