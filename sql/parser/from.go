package parser

import (
	"path"
	"strings"

	"strconv"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// fromClause = "FROM" relation {"," relation} {lateralView} .
// relation = ["LATERAL"] relationPrimary {join | pivot | unpivot} .
//
// A comma binds as tightly as JOIN, so a, b JOIN c is (a, b) JOIN c.
func (p *parser) fromClause() syntax.Relation {
	p.next()
	r := p.relation()
	for p.tok.key == "," {
		join := &syntax.Join{At: p.pos(p.next()), Left: r}
		p.joinRight(join)
		if p.opts.RelationPrecedence {
			join.Right = p.extensions(join.Right)
		}
		p.grow()
		r = p.extensions(join)
	}
	r = p.lateralViews(r)
	if p.tok.is("PIVOT", "UNPIVOT") {
		p.fail(p.here(), "NOT_ALLOWED_IN_FROM.LATERAL_WITH_"+p.tok.key, "%s cannot follow LATERAL VIEW", p.tok.key)
	}
	return r
}

func (p *parser) relation() syntax.Relation {
	p.acceptLateral()
	return p.extensions(p.relationPrimary())
}

func (p *parser) acceptLateral() bool { return p.atInfix(0, "LATERAL") && p.accept("LATERAL") }

func (p *parser) extensions(r syntax.Relation) syntax.Relation {
	for ; ; p.grow() {
		switch {
		case p.atJoin():
			r = p.join(r)
		case p.tok.key == "PIVOT":
			r = p.pivot(r)
		case p.tok.key == "UNPIVOT":
			r = p.unpivot(r)
		default:
			return r
		}
	}
}

func (p *parser) atJoin() bool {
	return p.tok.is("JOIN", "NATURAL", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
}

// join = ["NATURAL"] joinKind "JOIN" ["LATERAL"] relationPrimary ["ON" expr | "USING" nameList] .
func (p *parser) join(left syntax.Relation) syntax.Relation {
	join := &syntax.Join{At: p.here(), Left: left, Natural: p.accept("NATURAL"), Kind: p.joinKind()}
	p.expect("JOIN")
	p.joinRight(join)
	switch {
	case join.Natural && (join.Lateral || join.Kind == syntax.CrossJoin):
		p.fail(join.At, "INCOMPATIBLE_JOIN_TYPES", "a NATURAL join can be neither LATERAL nor CROSS")
	case join.Natural:
	case p.accept("ON"):
		join.On = p.expr()
	case p.at("USING", "(") && join.Lateral:
		p.fail(p.here(), unsupported+".LATERAL_JOIN_USING", "a LATERAL join takes ON, not USING")
	case p.accept("USING"):
		join.Using = p.nameList()
	}
	if join.Lateral && join.Kind != syntax.InnerJoin && join.Kind != syntax.CrossJoin && join.Kind != syntax.LeftJoin {
		p.fail(join.At, "INVALID_LATERAL_JOIN_TYPE", "a LATERAL join must be INNER, CROSS or LEFT OUTER")
	}
	return join
}

// joinKind = ["INNER" | "CROSS" | ("LEFT" | "RIGHT" | "FULL") ["OUTER"] | ["LEFT"] ("SEMI" | "ANTI")] .
func (p *parser) joinKind() syntax.JoinKind {
	kind := syntax.InnerJoin
	switch {
	case p.accept("CROSS"):
		return syntax.CrossJoin
	case p.accept("SEMI"), p.accept("LEFT", "SEMI"):
		return syntax.SemiJoin
	case p.accept("ANTI"), p.accept("LEFT", "ANTI"):
		return syntax.AntiJoin
	case p.accept("LEFT"):
		kind = syntax.LeftJoin
	case p.accept("RIGHT"):
		kind = syntax.RightJoin
	case p.accept("FULL"):
		kind = syntax.FullJoin
	default:
		p.accept("INNER")
		return kind
	}
	p.accept("OUTER")
	return kind
}

func (p *parser) joinRight(join *syntax.Join) {
	join.Lateral = p.acceptLateral()
	at, subquery := p.here(), p.atSubquery()
	join.Right = p.relationPrimary()
	inner := join.Right
	if alias, ok := inner.(*syntax.Alias); ok {
		inner = alias.Input
	}
	if _, function := inner.(*syntax.TableFunction); join.Lateral && !subquery && !function {
		p.fail(at, invalidSyntax+".LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC",
			"LATERAL needs a subquery or a table function after it")
	}
}

// relationPrimary = "(" (query | relation) ")" [sample] [watermark] tableAlias | values | stream | file | table .
func (p *parser) relationPrimary() syntax.Relation {
	defer p.measured(p.measure())
	at := p.here()
	switch next := p.peek(1); {
	case p.atSubquery():
		return p.aliased(at, p.sample(parens(p, p.query)), syntax.AnonymousSubquery)
	case p.tok.key == "(":
		return p.aliased(at, p.sample(parens(p, func() syntax.Relation { return nest(p, p.relation) })), "")
	case p.tok.key == "VALUES" && next.startsExpr() && !next.isJoinWord() && !next.is("AS", "WHERE", "GROUP", "ORDER", "LIMIT"):
		return p.values()
	case p.atStream():
		return p.stream()
	case p.atFile():
		return p.file()
	}
	return p.table()
}

func (p *parser) atFile() bool {
	return p.tok.kind == tokString && !strings.HasSuffix(p.text(p.tok), `"`)
}

// file = STRING asOf ["WITH" options] [sample] tableAlias . It is ours, not Spark's, and takes only single quotes.
// The alias is the file's name up to a dot by default.
func (p *parser) file() syntax.Relation {
	at, file := p.here(), p.unquote(p.text(p.next()))
	asOf, options := p.asOf(), p.withOptions()
	var r syntax.Relation = &syntax.Read{At: at, Format: "auto", Paths: []string{file}, Options: options}
	if asOf != nil { // Only a Delta table has a past.
		r = &syntax.Table{At: at, Name: deltaPath(at, file), AsOf: asOf, Options: options}
	}
	name, _, _ := strings.Cut(path.Base(file), ".")
	return p.aliased(at, p.sample(r), name)
}

// table = objectName "(" [argument {"," argument}] ")" tableAlias | objectName asOf ["WITH" options] [sample] tableAlias .
func (p *parser) table() syntax.Relation {
	name := p.objectName()
	if p.tok.key == "(" {
		return p.aliased(name.At, &syntax.TableFunction{At: name.At, Name: name, Args: optionalParenList(p, p.argument)}, "")
	}
	table := &syntax.Table{At: name.At, Name: name, AsOf: p.asOf(), Options: p.withOptions()}
	return p.aliased(name.At, p.sample(table), "")
}

func (p *parser) withOptions() []syntax.Option {
	if !p.at("WITH", "(") {
		return nil
	}
	p.next()
	return p.options()
}

// aliased puts r under the watermark and the tableAlias that come next. Fallback, if set, is the default alias.
func (p *parser) aliased(at syntax.At, r syntax.Relation, fallback string) syntax.Relation {
	if p.atWatermark() {
		r = p.watermark(r)
	}
	name, columns, ok := p.tableAlias()
	if !ok {
		if name = fallback; name == "" {
			return r
		}
	}
	return &syntax.Alias{At: at, Input: r, Name: name, Columns: columns}
}

// sample = "TABLESAMPLE" "(" (NUMBER "PERCENT" | expr "ROWS" | "BUCKET" integer "OUT" "OF" integer) ")"
// ["REPEATABLE" "(" NUMBER ")"] .
func (p *parser) sample(input syntax.Relation) syntax.Relation {
	if !p.at("TABLESAMPLE", "(") {
		return input
	}
	s := &syntax.Sample{At: p.here(), Input: input}
	p.skip(2)
	var r syntax.Relation = s
	switch {
	case p.tok.key == ")":
		p.fail(s.At, invalidSyntax, "TABLESAMPLE needs a size, such as 10 PERCENT or 5 ROWS")
	case p.accept("BUCKET"):
		buckets := p.integer()
		p.expect("OUT", "OF")
		s.Upper = float64(buckets) / float64(p.integer())
		if p.tok.key == "ON" {
			p.refuse("TABLESAMPLE (BUCKET ... ON ...)")
		}
	case p.peek(1).key == "PERCENT", p.tok.key == "-" && p.peek(2).key == "PERCENT":
		percent, _ := strconv.ParseFloat(p.number().Text, 64) // number has checked it.
		s.Upper = percent / 100
		p.next()
	default:
		r = &syntax.Limit{At: s.At, Input: input, Count: p.expr()}
		if p.tok.key == ")" {
			p.refuse("TABLESAMPLE by a size in bytes")
		}
		p.expect("ROWS")
	}
	if valid := s.Upper >= 0 && s.Upper <= 1; !valid {
		p.fail(s.At, invalidSyntax, "TABLESAMPLE takes from 0 to 100 percent of the rows, not %g", s.Upper*100)
	}
	p.expect(")")
	if s.HasSeed = p.accept("REPEATABLE", "("); s.HasSeed {
		var err error
		if s.Seed, err = strconv.ParseInt(p.text(p.tok), 10, 64); err != nil {
			p.unexpected("a whole number")
		}
		p.next()
		p.expect(")")
	}
	return r
}

// lateralView = "LATERAL" "VIEW" ["OUTER"] objectName "(" [exprs] ")" identifier [["AS"] identifier {"," identifier}] .
func (p *parser) lateralViews(r syntax.Relation) syntax.Relation {
	for ; p.at("LATERAL", "VIEW"); p.grow() {
		view := &syntax.LateralView{At: p.here(), Input: r}
		p.skip(2)
		view.Outer = p.accept("OUTER")
		view.Generator = &syntax.Call{At: p.here(), Name: p.objectName(), Args: optionalParenList(p, p.expr)}
		view.Name = p.identifier()
		if p.acceptAs() || !p.atJoin() && p.atAlias() {
			view.Columns = list(p, p.identifier)
		}
		r = view
	}
	return r
}
