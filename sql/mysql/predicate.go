package mysql

import (
	"fmt"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/gosql-engine/gosql/sql/syntax"
)

func (t *translator) predicate(node ast.ExprNode) syntax.Expr {
	switch n := node.(type) {
	case *ast.IsNullExpr:
		op := syntax.IsNull
		if n.Not {
			op = syntax.IsNotNull
		}
		return &syntax.Unary{At: t.at, Op: op, Operand: t.expr(n.Expr)}
	case *ast.IsTruthExpr:
		op := syntax.IsTrue
		if n.True == 0 {
			op = syntax.IsFalse
		}
		return t.notIf(n.Not, &syntax.Unary{At: t.at, Op: op, Operand: t.condition(n.Expr)})
	case *ast.BetweenExpr:
		return t.notIf(n.Not, &syntax.Between{At: t.at, Expr: t.expr(n.Expr), Low: t.expr(n.Left), High: t.expr(n.Right)})
	case *ast.PatternInExpr:
		return t.notIf(n.Not, t.in(n))
	case *ast.PatternLikeOrIlikeExpr:
		like := &syntax.Like{At: t.at, Expr: t.expr(n.Expr), Pattern: t.expr(n.Pattern)}
		if !n.IsLike {
			like.Kind = syntax.ILike
		}
		if n.Escape != '\\' {
			like.Escape = string(rune(n.Escape))
		}
		return t.notIf(n.Not, like)
	case *ast.PatternRegexpExpr:
		return t.notIf(n.Not, &syntax.Like{At: t.at, Kind: syntax.RLike, Expr: t.expr(n.Expr), Pattern: t.javaRegexp(t.expr(n.Pattern))})
	case *ast.ExistsSubqueryExpr:
		return t.notIf(n.Not, &syntax.Exists{At: t.at, Query: t.query(n.Sel)})
	case *ast.CompareSubqueryExpr:
		return t.quantified(n)
	}
	t.refuse("an expression of the kind " + strings.TrimPrefix(fmt.Sprintf("%T", node), "*ast."))
	return nil
}

func (t *translator) in(n *ast.PatternInExpr) syntax.Expr {
	left := t.row(n.Expr)
	switch {
	case n.Sel != nil:
		return &syntax.InSubquery{At: t.at, Values: left, Query: t.query(n.Sel)}
	case len(left) == 1:
		return &syntax.In{At: t.at, Expr: left[0], List: t.exprs(n.List)}
	}
	matches := syntax.MapList(n.List, func(row ast.ExprNode) syntax.Expr {
		return t.compareRows(opcode.EQ, syntax.MapList(left, t.repeat), t.row(row))
	})
	if len(matches) == 1 {
		return matches[0]
	}
	return &syntax.Or{At: t.at, Operands: matches}
}

// quantified translates x > ALL (query) and its kin. ANY is NOT ALL of the
// opposite comparison, and ALL holds when it holds for the extreme values.
func (t *translator) quantified(n *ast.CompareSubqueryExpr) syntax.Expr {
	t.refuseIf(n.Op == opcode.NullEQ, "<=> with ANY or ALL")
	op := n.Op
	if !n.All {
		op = opposite(op)
	}
	left, before := t.row(n.L), t.size
	query := t.query(n.R)
	if op == opcode.NE {
		return t.notIf(n.All, &syntax.InSubquery{At: t.at, Values: left, Query: query})
	}
	t.refuseIf(len(left) > 1, "a row with ANY or ALL, other than = ANY and <> ALL,")
	t.charge(3 * (t.size - before))
	input := &syntax.Alias{At: t.at, Input: query, Name: syntax.AnonymousSubquery, Columns: []string{"value"}}
	summary := func(template string) syntax.Expr {
		return &syntax.Subquery{At: t.at, Query: &syntax.Project{At: t.at, Input: input, Exprs: []syntax.Expr{t.spark(template)}}}
	}
	var holds syntax.Expr
	switch op {
	case opcode.EQ:
		holds = t.spark(":a = :b AND :a = :c", left[0], summary("min(value)"), summary("max(value)"))
	case opcode.LT, opcode.LE:
		holds = t.compare(op, left[0], summary("min(value)"))
	default:
		holds = t.compare(op, left[0], summary("max(value)"))
	}
	all := t.spark(":a = 0 OR :b AND if(:c = 0, true, NULL)", summary("count(*)"), holds, summary("count(*) - count(value)"))
	return t.notIf(!n.All, all)
}

func opposite(op opcode.Op) opcode.Op {
	for _, pair := range [...][2]opcode.Op{{opcode.EQ, opcode.NE}, {opcode.LT, opcode.GE}, {opcode.GT, opcode.LE}} {
		if op == pair[0] {
			return pair[1]
		}
		if op == pair[1] {
			return pair[0]
		}
	}
	return op
}
