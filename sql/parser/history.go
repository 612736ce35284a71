package parser

import (
	"math"
	"strconv"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// asOf = [["FOR"] (("VERSION" | "SYSTEM_VERSION") "AS" "OF" (digits | string) | ("TIMESTAMP" | "SYSTEM_TIME") "AS" "OF" value)] .
func (p *parser) asOf() *syntax.AsOf {
	n := 0
	if p.tok.key == "FOR" {
		n = 1
	}
	word := p.peek(n)
	if !word.is("VERSION", "SYSTEM_VERSION", "TIMESTAMP", "SYSTEM_TIME") || p.peek(n+1).key != "AS" || p.peek(n+2).key != "OF" {
		return nil
	}
	asOf := &syntax.AsOf{At: p.here()}
	switch p.skip(n + 3); {
	case word.is("TIMESTAMP", "SYSTEM_TIME"):
		asOf.Timestamp = p.value()
	case p.pieceLen(0) > 0:
		asOf.Version = p.string()
	case p.atDigits():
		asOf.Version = p.text(p.next())
	default:
		p.unexpected("the number of a version")
	}
	return asOf
}

// tableOrPath = objectName | string .
func (p *parser) tableOrPath() syntax.ObjectName {
	if p.pieceLen(0) > 0 {
		return deltaPath(p.here(), p.string())
	}
	return p.objectName()
}

func deltaPath(at syntax.At, path string) syntax.ObjectName {
	return syntax.ObjectName{At: at, Parts: []string{"delta", path}}
}

// atHistoryOrDetail reports whether what follows DESCRIBE is HISTORY or DETAIL and a table.
func (p *parser) atHistoryOrDetail() bool {
	if !p.tok.is("HISTORY", "DETAIL") || p.at(p.tok.key, "AS", "JSON") || p.at(p.tok.key, "PARTITION", "(") {
		return false
	}
	return p.peek(1).isName() || p.pieceLen(1) > 0
}

// historyOrDetail = "HISTORY" tableOrPath ["LIMIT" integer] | "DETAIL" tableOrPath .
func (p *parser) historyOrDetail(at syntax.At) syntax.Statement {
	word := p.next()
	named, table := p.tok.isName(), p.tableOrPath()
	var column *syntax.Describe
	if named && table.Expr == nil && p.atEnd() {
		name := syntax.ObjectName{At: p.pos(word), Parts: []string{p.text(word)}}
		column = &syntax.Describe{At: at, Name: name, Column: table.Parts}
	}
	if word.key == "DETAIL" {
		return &syntax.DescribeDetail{At: at, Table: table, Otherwise: column}
	}
	history := &syntax.DescribeHistory{At: at, Table: table, Otherwise: column}
	if p.accept("LIMIT") {
		history.Limit = new(int64(p.integer()))
	}
	return history
}

// optimize = "OPTIMIZE" tableOrPath ["WHERE" expr] ["ZORDER" "BY" multipartNames] .
func (p *parser) optimize(at syntax.At) syntax.Statement {
	optimize := &syntax.Optimize{At: at, Table: p.tableOrPath()}
	if p.tok.key == "FULL" {
		p.refuse("OPTIMIZE ... FULL")
	}
	if p.accept("WHERE") {
		optimize.Where, optimize.WhereText = p.exprText()
	}
	if p.accept("ZORDER", "BY") {
		optimize.ZOrderBy = bareOrParenList(p, p.multipartName)
	}
	return optimize
}

// vacuum = "VACUUM" tableOrPath {"FULL" | "RETAIN" hours | "DRY" "RUN"} .
func (p *parser) vacuum(at syntax.At) syntax.Statement {
	vacuum := &syntax.Vacuum{At: at, Table: p.tableOrPath()}
	p.clauses(duplicateClauses, func() string {
		switch {
		case p.accept("FULL"):
			return "FULL"
		case p.accept("RETAIN"):
			vacuum.RetainHours = new(p.hours())
			return "RETAIN"
		case p.accept("DRY", "RUN"):
			vacuum.DryRun = true
			return "DRY RUN"
		case p.tok.key == "LITE":
			p.refuse("VACUUM ... LITE")
		case p.at("USING", "INVENTORY"):
			p.refuse("VACUUM ... USING INVENTORY")
		}
		return ""
	})
	return vacuum
}

// hours = (number | marker) "HOURS" .
func (p *parser) hours() float64 {
	at, text := p.here(), ""
	if p.markerLen(0) > 0 {
		text = p.markerText()
	} else {
		text = p.number().Text
	}
	hours, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(hours) || math.IsInf(hours, 0) {
		p.fail(at, syntaxError, "RETAIN needs a number of hours, not %.40q", text)
	}
	p.expect("HOURS")
	return hours
}

// restore = "RESTORE" ["TABLE"] tableOrPath ["TO"] asOf .
func (p *parser) restore(at syntax.At) syntax.Statement {
	p.accept("TABLE")
	table := p.tableOrPath()
	p.accept("TO")
	asOf := p.asOf()
	if asOf == nil {
		p.unexpected("VERSION AS OF or TIMESTAMP AS OF")
	}
	return &syntax.Restore{At: at, Table: table, AsOf: *asOf}
}
