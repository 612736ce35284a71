package mysql

import (
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// MySQL's bit operators give unsigned numbers of 64 bits. Here they work on BIGINT, which has the same bits,
// and a result whose top bit is set fails where it would be taken for a negative number.

// bitOperation translates a binary operator, or returns nil if it is not one on bits.
func (t *translator) bitOperation(op opcode.Op, left, right syntax.Expr) syntax.Expr {
	switch op {
	case opcode.And:
		result := t.binary(syntax.BitAnd, t.bits(left), t.bits(right))
		if isNatural(left) || isNatural(right) {
			return result
		}
		return t.unsigned(result)
	case opcode.Or:
		return t.unsigned(t.binary(syntax.BitOr, t.bits(left), t.bits(right)))
	case opcode.Xor:
		return t.unsigned(t.binary(syntax.BitXor, t.bits(left), t.bits(right)))
	case opcode.LeftShift:
		return t.unsigned(t.spark("if(:b < 0 OR :b > 63, 0L, :a << :b)", t.bits(left), right))
	case opcode.RightShift:
		return t.unsigned(t.spark("if(:b < 0 OR :b > 63, 0L, :a >>> :b)", t.bits(left), right))
	}
	return nil
}

func isNatural(e syntax.Expr) bool {
	n, ok := integerOf(e)
	return ok && n >= 0
}

// bits widens an operand of a bit operator to 64 bits.
func (t *translator) bits(e syntax.Expr) syntax.Expr {
	if signed, ok := t.signed[e]; ok {
		return signed
	}
	return t.spark("cast(round(:a) AS BIGINT)", e)
}

// unsigned returns the result of a bit operator as a number.
func (t *translator) unsigned(result syntax.Expr) syntax.Expr {
	checked := t.spark("if(:a < 0, raise_error('the result of a bit operator is too large for BIGINT; "+
		"put it inside CAST(... AS UNSIGNED)'), :a)", result)
	t.signed[checked] = result
	return checked
}

// anyBits returns e for a use that looks only at its bits, and so can take any result of a bit operator.
func (t *translator) anyBits(e syntax.Expr) syntax.Expr {
	if signed, ok := t.signed[e]; ok {
		return signed
	}
	return e
}
