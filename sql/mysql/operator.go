package mysql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (t *translator) unary(n *ast.UnaryOperationExpr) syntax.Expr {
	if n.Op == opcode.Not || n.Op == opcode.Not2 {
		return t.notIf(true, t.condition(n.V))
	}
	operand := t.number(n.V)
	switch n.Op {
	case opcode.Plus:
		return operand
	case opcode.BitNeg:
		return t.unsigned(&syntax.Unary{At: t.at, Op: syntax.BitNot, Operand: t.bits(operand)})
	}
	if lit, ok := operand.(*syntax.Literal); ok && !strings.HasPrefix(lit.Text, "-") &&
		slices.Contains([]syntax.LiteralKind{syntax.IntegerLiteral, syntax.DecimalLiteral, syntax.DoubleLiteral}, lit.Kind) {
		return t.literal(lit.Kind, "-"+lit.Text)
	}
	return &syntax.Unary{At: t.at, Op: syntax.Negate, Operand: operand}
}

func (t *translator) operation(n *ast.BinaryOperationExpr) syntax.Expr {
	switch n.Op {
	case opcode.LogicAnd:
		return &syntax.And{At: t.at, Operands: t.chain(n)}
	case opcode.LogicOr:
		return &syntax.Or{At: t.at, Operands: t.chain(n)}
	case opcode.LogicXor:
		return t.notIf(true, t.binary(syntax.Equal, t.condition(n.L), t.condition(n.R)))
	case opcode.EQ, opcode.NE, opcode.NullEQ, opcode.LT, opcode.LE, opcode.GT, opcode.GE:
		return t.compareRows(n.Op, t.row(n.L), t.row(n.R))
	}
	left, right := t.number(n.L), t.number(n.R)
	switch n.Op {
	case opcode.Plus:
		return t.binary(syntax.Add, left, right)
	case opcode.Minus:
		return t.binary(syntax.Subtract, left, right)
	case opcode.Mul:
		return t.binary(syntax.Multiply, left, right)
	case opcode.Div:
		return t.binary(syntax.Divide, left, t.divisor(right))
	case opcode.Mod:
		return t.binary(syntax.Remainder, left, t.divisor(right))
	case opcode.IntDiv:
		return t.binary(syntax.IntDivide, left, t.divisor(right))
	}
	if e := t.bitOperation(n.Op, left, right); e != nil {
		return e
	}
	t.refuse("the operator " + n.Op.String())
	return nil
}

// divisor makes division by zero give NULL.
func (t *translator) divisor(e syntax.Expr) syntax.Expr {
	if lit, ok := e.(*syntax.Literal); ok && lit.Kind != syntax.StringLiteral && strings.Trim(lit.Text, "-+0.E") != "" {
		return e
	}
	t.repeat(e) // NULLIF evaluates it twice.
	return t.call("nullif", e, t.integer(0))
}

// chain returns the operands of a AND b AND c, without recursing down the left side.
func (t *translator) chain(n *ast.BinaryOperationExpr) []syntax.Expr {
	operands := []ast.ExprNode{n.R}
	for {
		left, ok := n.L.(*ast.BinaryOperationExpr)
		if !ok || left.Op != n.Op {
			break
		}
		n, operands = left, append(operands, left.R)
	}
	operands = append(operands, n.L)
	slices.Reverse(operands)
	return syntax.MapList(operands, t.condition)
}

// row returns the values of (a, b), or else the one value.
func (t *translator) row(node ast.ExprNode) []syntax.Expr {
	if row, ok := node.(*ast.RowExpr); ok {
		return t.exprs(row.Values)
	}
	return []syntax.Expr{t.expr(node)}
}

// compareRows spells a comparison out by column, since structs compare NULLs as values.
func (t *translator) compareRows(op opcode.Op, left, right []syntax.Expr) syntax.Expr {
	switch {
	case len(left) != len(right):
		t.fail("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES",
			"a row of %d values cannot be compared with %d", len(left), len(right))
	case len(left) == 1:
		return t.compare(op, left[0], right[0])
	case op == opcode.NE:
		return t.notIf(true, t.compareRows(opcode.EQ, left, right))
	case op == opcode.EQ || op == opcode.NullEQ:
		all := &syntax.And{At: t.at}
		for i := range left {
			all.Operands = append(all.Operands, t.compare(op, left[i], right[i]))
		}
		return all
	}
	strict := opcode.LT
	if op == opcode.GT || op == opcode.GE {
		strict = opcode.GT
	}
	t.enter()
	defer t.leave()
	tied := t.compare(opcode.EQ, t.repeat(left[0]), t.repeat(right[0]))
	return t.spark(":a OR :b AND :c", t.compare(strict, left[0], right[0]), tied, t.compareRows(op, left[1:], right[1:]))
}

func (t *translator) compare(op opcode.Op, left, right syntax.Expr) syntax.Expr {
	if isCondition(left) != isCondition(right) { // The other may be a boolean column or any number.
		left, right = t.cast(left, types.DoubleType), t.cast(right, types.DoubleType)
	}
	spark := syntax.Equal
	switch op {
	case opcode.NullEQ:
		spark = syntax.NullSafeEqual
	case opcode.LT:
		spark = syntax.Less
	case opcode.LE:
		spark = syntax.LessOrEqual
	case opcode.GT:
		spark = syntax.Greater
	case opcode.GE:
		spark = syntax.GreaterOrEqual
	}
	return t.notIf(op == opcode.NE, t.binary(spark, left, right))
}
