package parser

import "github.com/gosql-engine/gosql/sql/syntax"

// sortKey = expr ["ASC" | "DESC"] ["NULLS" ("FIRST" | "LAST")] .
func (p *parser) sortKey() syntax.SortKey {
	key := syntax.SortKey{Expr: p.expr(), Descending: p.tok.key == "DESC"}
	p.acceptAny("ASC", "DESC")
	if p.accept("NULLS") {
		key.Nulls = syntax.NullsLast
		if p.expectAny("FIRST", "LAST") == "FIRST" {
			key.Nulls = syntax.NullsFirst
		}
	}
	return key
}

func (p *parser) sortKeys() []syntax.SortKey { return list(p, p.sortKey) }

// window = name | "(" name ")" | "(" ("CLUSTER" "BY" exprs |
// [("PARTITION" | "DISTRIBUTE") "BY" exprs] [("ORDER" | "SORT") "BY" sortKeys]) [frame] ")" .
func (p *parser) window() *syntax.Window {
	w := &syntax.Window{At: p.here()}
	if !p.accept("(") {
		w.Ref = p.name()
		return w
	}
	switch {
	case p.tok.isName() && p.peek(1).key == ")", p.atLiteralIdentifier():
		w.Ref = p.name()
	case p.accept("CLUSTER", "BY"):
		w.PartitionBy = p.exprs()
	default:
		if p.accept("PARTITION", "BY") || p.accept("DISTRIBUTE", "BY") {
			w.PartitionBy = p.exprs()
		}
		if p.accept("ORDER", "BY") || p.accept("SORT", "BY") {
			w.OrderBy = p.sortKeys()
		}
	}
	if w.Ref == "" && p.tok.is("ROWS", "RANGE") {
		w.Frame = p.frame()
	}
	p.expect(")")
	return w
}

// frame = ("ROWS" | "RANGE") (bound | "BETWEEN" bound "AND" bound) .
func (p *parser) frame() *syntax.Frame {
	f := &syntax.Frame{Range: p.next().key == "RANGE", End: syntax.Bound{Kind: syntax.CurrentRow}}
	between := p.accept("BETWEEN")
	f.Start = p.bound()
	if between {
		p.expect("AND")
		f.End = p.bound()
	}
	return f
}

// bound = "CURRENT" "ROW" | ("UNBOUNDED" | expr) ("PRECEDING" | "FOLLOWING") .
func (p *parser) bound() syntax.Bound {
	switch {
	case p.accept("CURRENT", "ROW"):
		return syntax.Bound{Kind: syntax.CurrentRow}
	case p.accept("UNBOUNDED", "PRECEDING"):
		return syntax.Bound{Kind: syntax.UnboundedPreceding}
	case p.accept("UNBOUNDED", "FOLLOWING"):
		return syntax.Bound{Kind: syntax.UnboundedFollowing}
	}
	b := syntax.Bound{Kind: syntax.Following, Offset: p.expr()}
	if p.expectAny("PRECEDING", "FOLLOWING") == "PRECEDING" {
		b.Kind = syntax.Preceding
	}
	return b
}

func (p *parser) atWindowClause() bool {
	return p.tok.key == "WINDOW" && (p.peek(1).isName() && p.peek(2).key == "AS" || p.at("WINDOW", "IDENTIFIER", "("))
}

// windowClause = ["WINDOW" name "AS" window {"," name "AS" window}] .
func (p *parser) windowClause(input syntax.Relation) syntax.Relation {
	if !p.atWindowClause() {
		return input
	}
	clause := &syntax.WithWindows{At: p.pos(p.next()), Input: input}
	defined := map[string]*syntax.Window{}
	clause.Windows = list(p, func() syntax.NamedWindow {
		at, name := p.here(), p.name()
		p.expect("AS")
		if defined[name] != nil {
			p.fail(at, invalidSyntax+".REPETITIVE_WINDOW_DEFINITION", "the window %s is defined twice", name)
		}
		defined[name] = p.window()
		return syntax.NamedWindow{Name: name, Window: defined[name]}
	})
	for i, named := range clause.Windows {
		if named.Window.Ref == "" {
			continue
		}
		switch target := defined[named.Window.Ref]; {
		case target == nil:
			p.fail(named.Window.At, invalidSyntax+".UNRESOLVED_WINDOW_REFERENCE", "there is no window %s", named.Window.Ref)
		case target.Ref != "":
			p.fail(named.Window.At, invalidSyntax+".INVALID_WINDOW_REFERENCE",
				"the window %s is itself only a name for another", named.Window.Ref)
		default:
			clause.Windows[i].Window = target
		}
	}
	return clause
}
