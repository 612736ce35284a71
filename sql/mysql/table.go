package mysql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// createTable ignores keys, indexes, partitioning and storage options, which change no query's result.
func (t *translator) createTable(n *ast.CreateTableStmt) syntax.Statement {
	t.refuseIf(n.TemporaryKeyword != ast.TemporaryNone, "CREATE TEMPORARY TABLE")
	t.refuseIf(slices.ContainsFunc(n.Constraints, func(c *ast.Constraint) bool { return c.Tp == ast.ConstraintCheck }), "CHECK")
	table := &syntax.CreateTable{At: t.at, Name: t.tableName(n.Table), IfNotExists: n.IfNotExists, Columns: syntax.MapList(n.Cols, t.column)}
	for _, option := range n.Options {
		if option.Tp == ast.TableOptionComment {
			table.Comment = option.StrValue
		}
	}
	switch {
	case n.ReferTable != nil:
		table.Like = t.tableName(n.ReferTable)
	case n.Select != nil:
		t.refuseIf(len(n.Cols) > 0, "CREATE TABLE with both columns and a query")
		table.Query = t.query(n.Select)
	}
	return table
}

func (t *translator) column(n *ast.ColumnDef) syntax.ColumnDef {
	column := syntax.ColumnDef{At: t.at, Name: n.Name.Name.O, Type: t.dataType(n.Tp)}
	for _, option := range n.Options {
		switch option.Tp {
		case ast.ColumnOptionNotNull, ast.ColumnOptionPrimaryKey:
			column.NotNull = true
		case ast.ColumnOptionComment:
			column.Comment, _ = textOf(t.expr(option.Expr))
		case ast.ColumnOptionDefaultValue:
			t.setDefault(&column, option.Expr)
		case ast.ColumnOptionAutoIncrement, ast.ColumnOptionAutoRandom:
			t.refuse("AUTO_INCREMENT")
		case ast.ColumnOptionGenerated:
			t.refuse("a generated column")
		case ast.ColumnOptionCheck:
			t.refuse("CHECK")
		}
	}
	return column
}

// setDefault words the default in Spark SQL, as the catalog keeps it.
func (t *translator) setDefault(column *syntax.ColumnDef, value ast.ExprNode) {
	var text string
	lit, isLiteral := t.expr(value).(*syntax.Literal)
	switch call, _ := value.(*ast.FuncCallExpr); {
	case call != nil && call.FnName.L == "current_timestamp":
		text = "current_timestamp()"
	case !isLiteral || lit.Kind == syntax.BinaryLiteral:
		t.refuse("a DEFAULT other than a number, a string, NULL or CURRENT_TIMESTAMP")
	case lit.Kind == syntax.NullLiteral:
		return
	case lit.Kind == syntax.StringLiteral || lit.Kind >= syntax.DateLiteral:
		text = "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(lit.Text) + "'"
	default:
		text = lit.Text
	}
	if to := column.Type; !to.IsString() {
		text = "CAST(" + text + " AS " + to.SQL() + ")"
	} else if !strings.HasPrefix(text, "'") {
		text = "CAST(" + text + " AS " + types.StringType.SQL() + ")"
	}
	e, err := parser.Expression(text, parser.Options{})
	if err != nil {
		panic(failure{err})
	}
	column.Default, column.DefaultText = e, text
}
