package parser

import (
	"unicode/utf8"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// namedExpr = expr [["AS"] (name | nameList)] .
func (p *parser) namedExpr() syntax.Expr {
	at, e := p.here(), p.expr()
	as := p.acceptAs()
	switch {
	case p.tok.key == "(":
		return &syntax.Named{At: at, Expr: e, Names: p.nameList()}
	case as || p.atAlias():
		return &syntax.Named{At: at, Expr: e, Names: []string{p.name()}}
	}
	return e
}

func (p *parser) exprs() []syntax.Expr { return list(p, p.expr) }

// expr = conjunction {"OR" conjunction} .
func (p *parser) expr() syntax.Expr {
	return nest(p, func() syntax.Expr {
		at, first := p.here(), p.conjunction()
		if operands := p.operands(first, "OR", p.conjunction); operands != nil {
			return &syntax.Or{At: at, Operands: operands}
		}
		return first
	})
}

// conjunction = negation {"AND" negation} .
func (p *parser) conjunction() syntax.Expr {
	at, first := p.here(), p.negation()
	if operands := p.operands(first, "AND", p.negation); operands != nil {
		return &syntax.And{At: at, Operands: operands}
	}
	return first
}

// operands parses the rest of a chain, and returns nil if there is none.
func (p *parser) operands(first syntax.Expr, operator string, operand func() syntax.Expr) []syntax.Expr {
	if !p.atInfix(0, operator) {
		return nil
	}
	all := []syntax.Expr{first}
	for p.atInfix(0, operator) {
		p.next()
		all = append(all, operand())
	}
	return all
}

// atInfix reports whether the token n ahead is one of the keywords, with an
// operand after it. Without one it is an alias.
func (p *parser) atInfix(n int, keys ...string) bool {
	return p.peek(n).is(keys...) && !p.peek(n+1).endsItem()
}

// negation = ("NOT" | "!") negation | "EXISTS" "(" query ")" | predicate .
func (p *parser) negation() syntax.Expr {
	if p.tok.key == "!" || p.tok.key == "NOT" && p.peek(1).startsExpr() {
		return not(p.pos(p.next()), nest(p, p.negation))
	}
	if p.tok.key == "EXISTS" && p.subqueryAt(p.i+1) {
		return &syntax.Exists{At: p.pos(p.next()), Query: parens(p, p.query)}
	}
	return p.predicate()
}

func not(at syntax.At, e syntax.Expr) syntax.Expr {
	return &syntax.Unary{At: at, Op: syntax.Not, Operand: e}
}

// startsExpr reports whether an expression other than a star can start at t.
func (t *token) startsExpr() bool {
	return t.kind != tokEOF && t.kind != tokSymbol || t.is("(", "-", "+", "~", "!", "?", ":")
}

// acceptNot consumes NOT and the keywords, if they all come next.
func (p *parser) acceptNot(keys ...string) bool {
	if !p.tok.is("NOT", "!") || len(keys) > 0 && p.peek(1).key != keys[0] {
		return false
	}
	if p.tok.key == "!" && !p.opts.BangEqualsNot {
		p.fail(p.here(), "SYNTAX_DISCONTINUED.BANG_EQUALS_NOT", "write NOT here: ! only negates a whole condition")
	}
	p.next()
	p.expect(keys...)
	return true
}

// predicate = value ["IS" isTest | ["NOT"] (between | in | like)] .
func (p *parser) predicate() syntax.Expr {
	at, left := p.here(), p.value()
	if p.atInfix(0, "IS") {
		p.next()
		return p.isTest(at, left)
	}
	ahead := 0
	if p.tok.is("NOT", "!") {
		ahead = 1
	}
	if !p.atInfix(ahead, "BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP") {
		return left
	}
	negated := p.acceptNot()
	var e syntax.Expr
	switch p.next().key {
	case "BETWEEN":
		e = p.between(at, left)
	case "IN":
		e = p.in(at, left)
	case "LIKE":
		return p.like(at, left, syntax.PlainLike, negated)
	case "ILIKE":
		return p.like(at, left, syntax.ILike, negated)
	default:
		e = &syntax.Like{At: at, Kind: syntax.RLike, Expr: left, Pattern: p.value()}
	}
	return notIf(negated, at, e)
}

func notIf(negated bool, at syntax.At, e syntax.Expr) syntax.Expr {
	if negated {
		return not(at, e)
	}
	return e
}

// isTest = ["NOT"] ("NULL" | "TRUE" | "FALSE" | "UNKNOWN" | "DISTINCT" "FROM" value) .
func (p *parser) isTest(at syntax.At, left syntax.Expr) syntax.Expr {
	negated := p.acceptNot()
	if p.accept("DISTINCT", "FROM") {
		return notIf(!negated, at, &syntax.Binary{At: at, Op: syntax.NullSafeEqual, Left: left, Right: p.value()})
	}
	op := "IS "
	if negated {
		op = "IS NOT "
	}
	return &syntax.Unary{At: at, Op: syntax.Op(op + p.expectAny("NULL", "TRUE", "FALSE", "UNKNOWN")), Operand: left}
}

// between = "BETWEEN" value "AND" value .
func (p *parser) between(at syntax.At, left syntax.Expr) syntax.Expr {
	low := p.value()
	p.expect("AND")
	return &syntax.Between{At: at, Expr: left, Low: low, High: p.value()}
}

// in = "IN" "(" (query | expr {"," expr}) ")" .
func (p *parser) in(at syntax.At, left syntax.Expr) syntax.Expr {
	// Spark reads IN ((SELECT ...)) as a list of one scalar subquery.
	doubled := p.at("(", "(") && p.afterParens(p.peek(1)).key == ")"
	if p.atSubquery() && !doubled {
		return &syntax.InSubquery{At: at, Values: rowValues(left), Query: parens(p, p.query)}
	}
	return &syntax.In{At: at, Expr: left, List: parenList(p, p.expr)}
}

// rowValues returns the fields of a row such as (a, b), or else e alone.
func rowValues(e syntax.Expr) []syntax.Expr {
	row, ok := e.(*syntax.Call)
	if !ok || len(row.Name.Parts) != 1 || row.Name.Parts[0] != "struct" || len(row.Args) == 0 {
		return []syntax.Expr{e}
	}
	values := make([]syntax.Expr, len(row.Args))
	for i, arg := range row.Args {
		if named, ok := arg.(*syntax.Named); ok {
			arg = named.Expr
		}
		values[i] = arg
	}
	return values
}

// like = ("LIKE" | "ILIKE") (("ANY" | "SOME" | "ALL") "(" expr {"," expr} ")" | value ["ESCAPE" string]) .
func (p *parser) like(at syntax.At, left syntax.Expr, kind syntax.LikeKind, negated bool) syntax.Expr {
	if p.tok.is("ANY", "SOME", "ALL") && p.peek(1).key == "(" {
		all := p.next().key == "ALL"
		if p.at("(", ")") {
			p.fail(p.here(), invalidSyntax, "LIKE needs at least one pattern")
		}
		return &syntax.LikeList{At: at, Kind: kind, Not: negated, All: all, Expr: left, Patterns: parenList(p, p.expr)}
	}
	like := &syntax.Like{At: at, Kind: kind, Expr: left, Pattern: p.value()}
	if p.tok.key == "ESCAPE" && (p.peek(1).kind == tokString || p.markerLen(1) > 0) {
		escapeAt := p.pos(p.next())
		if like.Escape = p.string(); utf8.RuneCountInString(like.Escape) != 1 {
			p.fail(escapeAt, "INVALID_ESC", "ESCAPE takes one character, not %q", like.Escape)
		}
	}
	return notIf(negated, at, like)
}

// The precedences of binary operators, loosest first. All associate to the left.
const (
	precComparison = iota + 1
	precBitOr
	precBitXor
	precBitAnd
	precShift
	precSum
	precProduct
)

// binaryOp returns the operator at the current token, or precedence 0.
func (p *parser) binaryOp() (syntax.Op, int) {
	switch key := p.tok.key; key {
	case "*", "/", "%":
		return syntax.Op(key), precProduct
	case "DIV":
		if p.atInfix(0, key) {
			return syntax.IntDivide, precProduct
		}
	case "+", "-", "||":
		return syntax.Op(key), precSum
	case "<<", ">>", ">>>":
		return syntax.Op(key), precShift
	case "&":
		return syntax.BitAnd, precBitAnd
	case "^":
		return syntax.BitXor, precBitXor
	case "|":
		return syntax.BitOr, precBitOr
	case "<", "<=", ">", ">=", "<=>":
		return syntax.Op(key), precComparison
	case "=", "==", "<>", "!=":
		return syntax.Equal, precComparison
	case "!>":
		return syntax.LessOrEqual, precComparison
	case "!<":
		return syntax.GreaterOrEqual, precComparison
	}
	return "", 0
}

// value = unary {binaryOp unary} .
func (p *parser) value() syntax.Expr { return p.binary(precComparison) }

func (p *parser) binary(loosest int) syntax.Expr {
	defer p.measured(p.measure())
	at, left := p.here(), p.unary()
	for {
		op, precedence := p.binaryOp()
		if precedence < loosest {
			return left
		}
		negated := p.next().is("<>", "!=")
		left = notIf(negated, at, &syntax.Binary{At: at, Op: op, Left: left, Right: p.binary(precedence + 1)})
		p.grow()
	}
}

// unary = ("-" | "+" | "~") unary | postfix .
func (p *parser) unary() syntax.Expr {
	var op syntax.Op
	switch {
	case p.tok.key == "-" && p.peek(1).kind != tokNumber:
		op = syntax.Negate
	case p.tok.key == "+":
		op = syntax.Positive
	case p.tok.key == "~":
		op = syntax.BitNot
	default:
		return p.postfix()
	}
	return &syntax.Unary{At: p.pos(p.next()), Op: op, Operand: nest(p, p.unary)}
}
