package parser

import "github.com/gosql-engine/gosql/sql/syntax"

// atStream reports whether STREAM starts a stream, rather than being the name of a table.
func (p *parser) atStream() bool {
	if p.tok.key != "STREAM" {
		return false
	}
	ahead := *p
	ahead.next()
	startsClause := ahead.tok.key == "AS" || ahead.tok.isJoinWord() || ahead.at("TABLESAMPLE", "(") ||
		ahead.at("WITH", "(") || ahead.peek(1).key == "AS" && ahead.peek(2).key == "OF" || ahead.atWatermark()
	namesColumns := ahead.peek(1).key == "(" // as in stream s (a, b)
	return ahead.tok.key == "(" || ahead.atAlias() && !startsClause && !namesColumns
}

// stream = "STREAM" (objectName | "(" objectName ")") ["WITH" options] [watermark] tableAlias .
func (p *parser) stream() syntax.Relation {
	table := &syntax.Table{At: p.pos(p.next()), Stream: true}
	if p.tok.key == "(" {
		table.Name = parens(p, p.objectName)
	} else {
		table.Name = p.objectName()
	}
	table.Options = p.withOptions()
	return p.aliased(table.At, table, "")
}

// atWatermark reports whether WATERMARK starts its clause, rather than being an alias.
func (p *parser) atWatermark() bool {
	if p.tok.key != "WATERMARK" {
		return false
	}
	for i := p.i + 1; !p.token(i).endsItem() && !p.token(i).is("JOIN", "SELECT"); i++ {
		switch t := p.token(i); {
		case t.key == "(":
			i = int(t.closer)
		case t.key == "DELAY" && p.token(i+1).key == "OF":
			return true
		}
	}
	return false
}

// watermark = "WATERMARK" expr [["AS"] name] "DELAY" "OF" interval .
func (p *parser) watermark(input syntax.Relation) syntax.Relation {
	w := &syntax.Watermark{At: p.pos(p.next()), Input: input}
	at := p.here()
	w.Time = p.expr()
	if !p.at("DELAY", "OF") {
		p.accept("AS")
		w.Time = &syntax.Named{At: at, Expr: w.Time, Names: []string{p.name()}}
	}
	p.expect("DELAY", "OF")
	if p.tok.key != "INTERVAL" || !p.atIntervalPart(1) {
		p.unexpected("an interval, such as INTERVAL 10 MINUTES")
	}
	w.Interval = p.interval()
	p.grow()
	return w
}
