package mysql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/test_driver" // The parser's literals, for programs other than TiDB itself.

	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (t *translator) exprs(nodes []ast.ExprNode) []syntax.Expr { return syntax.MapList(nodes, t.expr) }

func (t *translator) optional(node ast.ExprNode) syntax.Expr {
	if node == nil {
		return nil
	}
	return t.expr(node)
}

func (t *translator) expr(node ast.ExprNode) syntax.Expr {
	at, size := t.at, t.size
	if node.OriginTextPosition() > 0 {
		t.moveTo(node.OriginTextPosition())
	}
	t.enter()
	e := t.translate(node)
	t.leave()
	if t.size-size > 1 {
		t.sizes[e] = t.size - size
	}
	t.at = at
	return e
}

func (t *translator) translate(node ast.ExprNode) syntax.Expr {
	switch n := node.(type) {
	case *test_driver.ParamMarkerExpr:
		index, _ := slices.BinarySearch(t.markers, n.Offset)
		return &syntax.Param{At: t.at, Index: index}
	case ast.ValueExpr:
		return t.value(n)
	case *ast.ColumnNameExpr:
		return &syntax.Name{At: t.at, Parts: nameParts(n.Name.Schema, n.Name.Table, n.Name.Name)}
	case *ast.DefaultExpr:
		t.refuseIf(n.Name != nil, "DEFAULT(column)")
		return &syntax.Name{At: t.at, Parts: []string{"DEFAULT"}}
	case *ast.PositionExpr:
		return t.integer(n.N)
	case *ast.ParenthesesExpr:
		return t.expr(n.Expr)
	case *ast.UnaryOperationExpr:
		return t.unary(n)
	case *ast.BinaryOperationExpr:
		return t.operation(n)
	case *ast.CaseExpr:
		return t.caseExpr(n)
	case *ast.FuncCastExpr:
		return t.castExpr(n)
	case *ast.FuncCallExpr:
		return t.function(n)
	case *ast.AggregateFuncExpr:
		t.aggregates++
		return t.aggregate(n)
	case *ast.WindowFuncExpr:
		return t.windowFunction(n)
	case *ast.SubqueryExpr:
		return &syntax.Subquery{At: t.at, Query: t.query(n)}
	case *ast.RowExpr:
		t.refuse("a row outside a comparison or IN")
	case *ast.VariableExpr:
		t.refuse("the variable @" + n.Name)
	case *ast.SetCollationExpr:
		t.refuseIf(!isBinaryCollation(n.Collate), "the collation "+n.Collate)
		return t.expr(n.Expr)
	case *ast.MatchAgainst:
		t.refuse("MATCH ... AGAINST")
	}
	return t.predicate(node)
}

func isBinaryCollation(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "_bin") || strings.EqualFold(name, "binary")
}

// nameParts returns the parts that are not empty.
func nameParts(parts ...ast.CIStr) []string {
	var names []string
	for _, part := range parts {
		if part.O != "" {
			names = append(names, part.O)
		}
	}
	return names
}

func (t *translator) value(n ast.ValueExpr) syntax.Expr {
	switch v := n.GetValue().(type) {
	case nil:
		return t.literal(syntax.NullLiteral, "")
	case int64:
		if isBoolean(n.GetType()) {
			return t.literal(syntax.BooleanLiteral, strconv.FormatBool(v != 0))
		}
		return t.literal(syntax.IntegerLiteral, strconv.FormatInt(v, 10))
	case uint64:
		return t.literal(syntax.IntegerLiteral, strconv.FormatUint(v, 10))
	case float64:
		return t.literal(syntax.DoubleLiteral, strconv.FormatFloat(v, 'E', -1, 64))
	case string:
		if n.GetType().GetCharset() == "binary" {
			return t.literal(syntax.BinaryLiteral, v)
		}
		return t.text(v)
	case test_driver.BinaryLiteral:
		return t.literal(syntax.BinaryLiteral, string(v))
	case *test_driver.MyDecimal:
		text := v.String()
		if len(strings.Replace(strings.TrimLeft(text, "0"), ".", "", 1)) > types.MaxPrecision {
			t.fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "a number may have at most %d digits", types.MaxPrecision)
		}
		return t.literal(syntax.DecimalLiteral, text)
	default:
		t.refuse(fmt.Sprintf("the literal %v", v))
		return nil
	}
}

func (t *translator) caseExpr(n *ast.CaseExpr) syntax.Expr {
	c := &syntax.Case{At: t.at, Operand: t.optional(n.Value), Else: t.optional(n.ElseClause)}
	for _, when := range n.WhenClauses {
		condition := t.expr(when.Expr)
		if c.Operand == nil {
			condition = t.asCondition(condition)
		}
		c.Whens = append(c.Whens, syntax.When{Condition: condition, Result: t.expr(when.Result)})
	}
	return c
}

// isCondition reports whether e is a boolean by its form alone. MySQL has no
// booleans but 0 and 1, so asCondition and asNumber convert where one is used as the other.
func isCondition(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.And, *syntax.Or, *syntax.In, *syntax.InSubquery, *syntax.Between, *syntax.Like, *syntax.Exists:
		return true
	case *syntax.Literal:
		return e.Kind == syntax.BooleanLiteral
	case *syntax.Unary:
		return e.Op != syntax.Negate && e.Op != syntax.Positive && e.Op != syntax.BitNot
	case *syntax.Binary:
		return strings.Trim(string(e.Op), "<=>") == "" && e.Op != syntax.ShiftLeft && !strings.HasPrefix(string(e.Op), ">>")
	}
	return false
}

func (t *translator) condition(node ast.ExprNode) syntax.Expr { return t.asCondition(t.expr(node)) }

func (t *translator) asCondition(e syntax.Expr) syntax.Expr {
	if isCondition(e) {
		return e
	}
	return t.cast(t.anyBits(e), types.BooleanType)
}

func (t *translator) number(node ast.ExprNode) syntax.Expr { return t.asNumber(t.expr(node)) }

func (t *translator) asNumber(e syntax.Expr) syntax.Expr {
	if !isCondition(e) {
		return e
	}
	return t.cast(e, types.IntegerType)
}
