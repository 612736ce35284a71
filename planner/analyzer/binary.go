package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// binary analyzes an operator. One loop takes all the operators to its left, as in a + b + c, of which there may be
// thousands. It stops at a comparison, whose text may repeat or leave out an operand.
func (s *scope) binary(n *syntax.Binary) value {
	type link struct {
		*syntax.Binary
		left exprStart
	}
	var chain []link
	for left, ok := n.Left.(*syntax.Binary); ok && !isComparison(n.Op); left, ok = n.Left.(*syntax.Binary) {
		chain, n = append(chain, link{n, s.beginExpr(left)}), left
	}
	v, right, ok := s.selfJoinOperands(n)
	if !ok {
		v, right = s.expr(n.Left), s.expr(n.Right)
	}
	v = s.applyBinary(n.Op, v, right)

	var elided elisions
	for _, next := range slices.Backward(chain) {
		s.endExpr(v.Expr, next.left)
		right = s.expr(next.Right)
		switch {
		case strings.Contains(right.text, ellipsis):
			v.text, elided = elided.restore(v.text), nil
		case len(v.text) > longText:
			v.text, elided = ellipsis, append(elided, v.text)
		}
		v = s.applyBinary(next.Op, v, right)
	}
	v.text = elided.restore(v.text)
	return v
}

func (e *env) applyBinary(op syntax.Op, left, right value) value {
	switch {
	case op == syntax.Concat:
		return e.operator("concat", left, right)
	case isComparison(op):
		return e.compare(string(op), left, right)
	default:
		return e.operator(string(op), left, right)
	}
}

func isComparison(op syntax.Op) bool {
	switch op {
	case syntax.Equal, syntax.NullSafeEqual, syntax.Less, syntax.LessOrEqual, syntax.Greater, syntax.GreaterOrEqual:
		return true
	}
	return false
}

// An operator copies the texts of its operands into its own, which is quadratic along a chain. So an ellipsis stands
// for a long text until the chain ends.
const (
	longText = 400
	ellipsis = "…"
)

// elisions are the texts that an ellipsis has replaced. Each but the first has one ellipsis, for the text before it.
type elisions []string

// restore returns a text whose one ellipsis stands for the last of the elisions, written out in full.
func (list elisions) restore(text string) string {
	if len(list) == 0 {
		return text
	}
	var heads, tails []string
	for _, inner := range slices.Backward(list) {
		head, tail, _ := strings.Cut(text, ellipsis)
		heads, tails, text = append(heads, head), append(tails, tail), inner
	}
	slices.Reverse(tails)
	return strings.Join(heads, "") + text + strings.Join(tails, "")
}
