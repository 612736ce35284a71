package mysql

import (
	"strconv"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// maxRepeated bounds the nodes that translations add by repeating their
// operands, which nesting would otherwise multiply without end.
const maxRepeated = 1 << 20

// spark returns the Spark SQL expression in template, with args in place of :a, :b, :c and :d.
// Templates are the package's own constants and never hold the user's text.
func (t *translator) spark(template string, args ...syntax.Expr) syntax.Expr {
	e, err := parser.Expression(template, parser.Options{})
	if err != nil {
		panic(err)
	}
	used := make([]bool, len(args))
	var fill func(syntax.Expr) syntax.Expr
	fill = func(e syntax.Expr) syntax.Expr {
		param, ok := e.(*syntax.Param)
		if !ok {
			e = syntax.MapChildren(e, fill)
			e.Place(t.at.Position)
			return e
		}
		i := param.Name[0] - 'a'
		if used[i] {
			t.repeat(args[i])
		}
		used[i] = true
		return args[i]
	}
	return fill(e)
}

// repeat accounts for one more use of e, and returns it.
func (t *translator) repeat(e syntax.Expr) syntax.Expr {
	t.charge(t.sizeOf(e))
	return e
}

func (t *translator) sizeOf(e syntax.Expr) int {
	size, known := t.sizes[e]
	if known {
		return size
	}
	for _, child := range syntax.Children(e) {
		size += t.sizeOf(child)
	}
	return size + 1
}

func (t *translator) charge(size int) {
	t.size += size
	if t.budget -= size; t.budget < 0 {
		t.fail(tooComplex, "translating these nested MySQL functions would repeat more than %d operands", maxRepeated)
	}
}

func (t *translator) call(name string, args ...syntax.Expr) *syntax.Call {
	return &syntax.Call{At: t.at, Name: syntax.ObjectName{At: t.at, Parts: []string{name}}, Args: args}
}

func (t *translator) literal(kind syntax.LiteralKind, text string) syntax.Expr {
	return &syntax.Literal{At: t.at, Kind: kind, Text: text}
}

func (t *translator) text(s string) syntax.Expr { return t.literal(syntax.StringLiteral, s) }

func (t *translator) integer(n int) syntax.Expr {
	return t.literal(syntax.IntegerLiteral, strconv.Itoa(n))
}

func (t *translator) cast(e syntax.Expr, to types.DataType) syntax.Expr {
	return &syntax.Cast{At: t.at, Expr: e, Type: to}
}

func (t *translator) binary(op syntax.Op, left, right syntax.Expr) syntax.Expr {
	return &syntax.Binary{At: t.at, Op: op, Left: left, Right: right}
}

func (t *translator) notIf(negated bool, e syntax.Expr) syntax.Expr {
	if !negated {
		return e
	}
	return &syntax.Unary{At: t.at, Op: syntax.Not, Operand: e}
}

// textOf returns the value of a string literal.
func textOf(e syntax.Expr) (string, bool) {
	if lit, ok := e.(*syntax.Literal); ok && lit.Kind == syntax.StringLiteral {
		return lit.Text, true
	}
	return "", false
}

// integerOf returns the value of an integer literal.
func integerOf(e syntax.Expr) (int, bool) {
	if lit, ok := e.(*syntax.Literal); ok && lit.Kind == syntax.IntegerLiteral {
		n, err := strconv.Atoi(lit.Text)
		return n, err == nil
	}
	return 0, false
}
