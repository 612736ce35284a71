package parser

import "github.com/gosql-engine/gosql/sql/syntax"

// pivot = "PIVOT" "(" namedExpr {"," namedExpr} "FOR" (name | nameList) "IN" "(" namedExpr {"," namedExpr} ")" ")" .
func (p *parser) pivot(input syntax.Relation) syntax.Relation {
	pivot := &syntax.Pivot{At: p.pos(p.next()), Input: input}
	p.expect("(")
	pivot.Aggregates = list(p, p.namedExpr)
	p.expect("FOR")
	at := p.here()
	columns := oneOrParenList(p, func() syntax.Expr { return &syntax.Name{At: p.here(), Parts: []string{p.name()}} })
	if pivot.Column = columns[0]; len(columns) > 1 {
		pivot.Column = plainCall(at, "struct", columns...)
	}
	p.expect("IN")
	pivot.Values = parenList(p, p.namedExpr)
	p.expect(")")
	return pivot
}

// unpivot = "UNPIVOT" [("INCLUDE" | "EXCLUDE") "NULLS"] "(" (name | nameList) "FOR" name
// "IN" "(" group {"," group} ")" ")" alias .
// group = (multipartName | "(" multipartName {"," multipartName} ")") alias .
func (p *parser) unpivot(input syntax.Relation) syntax.Relation {
	unpivot := &syntax.Unpivot{At: p.pos(p.next()), Input: input}
	if unpivot.IncludeNulls = p.accept("INCLUDE", "NULLS"); !unpivot.IncludeNulls {
		p.accept("EXCLUDE", "NULLS")
	}
	p.expect("(")
	several := p.tok.key == "("
	unpivot.ValueColumns = oneOrParenList(p, p.name)
	p.expect("FOR")
	unpivot.NameColumn = p.name()
	p.expect("IN")
	column := func() syntax.Expr { return &syntax.Name{At: p.here(), Parts: p.multipartName()} }
	unpivot.Groups = parenList(p, func() (group syntax.UnpivotGroup) {
		if several {
			group.Columns = parenList(p, column)
		} else {
			group.Columns = []syntax.Expr{column()}
		}
		group.Alias, _ = p.alias()
		return group
	})
	p.expect(")")
	if name, ok := p.alias(); ok {
		return &syntax.Alias{At: unpivot.At, Input: unpivot, Name: name}
	}
	return unpivot
}
