package mysql

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (t *translator) statement(node ast.StmtNode) syntax.Statement {
	at := t.at
	switch n := node.(type) {
	case *ast.SelectStmt, *ast.SetOprStmt:
		return &syntax.Query{At: at, Relation: t.query(n)}
	case *ast.InsertStmt:
		return t.insert(n)
	case *ast.DeleteStmt:
		return t.delete(n)
	case *ast.UpdateStmt:
		return t.update(n)
	case *ast.CreateTableStmt:
		return t.createTable(n)
	case *ast.CreateViewStmt:
		return t.createView(n)
	case *ast.CreateDatabaseStmt:
		return &syntax.CreateDatabase{At: at, Name: t.objectName(n.Name), IfNotExists: n.IfNotExists}
	case *ast.DropDatabaseStmt:
		return &syntax.Drop{At: at, Kind: syntax.DatabaseObject, Name: t.objectName(n.Name), IfExists: n.IfExists, Cascade: true}
	case *ast.DropTableStmt:
		t.refuseIf(len(n.Tables) > 1, "dropping several tables or views in one statement")
		t.refuseIf(n.TemporaryKeyword != ast.TemporaryNone, "DROP TEMPORARY TABLE")
		drop := &syntax.Drop{At: at, Name: t.tableName(n.Tables[0]), IfExists: n.IfExists}
		if n.IsView {
			drop.Kind = syntax.ViewObject
		}
		return drop
	case *ast.TruncateTableStmt:
		return &syntax.Truncate{At: at, Table: t.tableName(n.Table)}
	case *ast.UseStmt:
		return &syntax.Use{At: at, Name: t.objectName(ast.NewCIStr(n.DBName))}
	case *ast.SetStmt:
		return t.set(n)
	case *ast.ShowStmt:
		return t.show(n)
	case *ast.ExplainStmt:
		if show, ok := n.Stmt.(*ast.ShowStmt); ok { // DESCRIBE table
			return t.show(show)
		}
		explain := &syntax.Explain{At: at, Statement: t.statement(n.Stmt)}
		if n.Analyze {
			explain.Mode = "analyze"
		}
		return explain
	}
	t.refuseStatement()
	return nil
}

// refuseStatement names the statement by its first words.
func (t *translator) refuseStatement() {
	var words []string
	for token := range tokens(t.src) {
		words = append(words, strings.ToUpper(token.text))
		if !token.is("SHOW", "CREATE", "ALTER", "DROP", "RENAME", "LOAD", "START", "EXPLAIN", "FULL", "UNIQUE") {
			break
		}
	}
	t.refuse("the statement " + strings.Join(words, " "))
}

func (t *translator) insert(n *ast.InsertStmt) syntax.Statement {
	t.refuseIf(n.IsReplace, "REPLACE")
	t.refuseIf(n.IgnoreErr, "INSERT IGNORE")
	t.refuseIf(len(n.OnDuplicate) > 0, "ON DUPLICATE KEY UPDATE")
	t.refuseIf(len(n.PartitionNames) > 0, "PARTITION after a table")
	insert := &syntax.Insert{At: t.at, Columns: columnNames(n.Columns), CastValues: true}
	insert.Table = t.relation(n.Table.TableRefs).(*syntax.Table).Name
	if n.Select != nil {
		insert.Query = t.query(n.Select)
		return insert
	}
	rows := syntax.MapList(n.Lists, func(row []ast.ExprNode) []syntax.Expr {
		t.refuseIf(len(row) == 0, "an empty row of VALUES")
		return syntax.MapList(row, t.number)
	})
	t.unifyColumns(rows)
	insert.Query = &syntax.Values{At: t.at, Rows: rows}
	return insert
}

// unifyColumns makes every cell a string in a column that has one, since
// VALUES needs one type a column and MySQL lets 1 and '2' fill the same.
func (t *translator) unifyColumns(rows [][]syntax.Expr) {
	hasText := map[int]bool{}
	for _, row := range rows {
		for i, cell := range row {
			if _, ok := textOf(cell); ok {
				hasText[i] = true
			}
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			_, isText := textOf(cell)
			if _, isDefault := cell.(*syntax.Name); hasText[i] && !isText && !isDefault {
				row[i] = t.cast(cell, types.StringType)
			}
		}
	}
}

func (t *translator) createView(n *ast.CreateViewStmt) syntax.Statement {
	return &syntax.CreateView{
		At:        t.at,
		Name:      t.tableName(n.ViewName),
		Replace:   n.OrReplace,
		Columns:   syntax.MapList(n.Cols, func(name ast.CIStr) syntax.ViewColumn { return syntax.ViewColumn{Name: name.O} }),
		Query:     t.query(n.Select),
		QueryText: n.Select.Text(),
		MySQL:     true,
	}
}

func (t *translator) set(n *ast.SetStmt) syntax.Statement {
	v := n.Variables[0]
	if v.Name == ast.SetNames || v.Name == ast.SetCharset {
		t.refuse("SET NAMES, since text is always UTF-8,")
	}
	t.refuseIf(len(n.Variables) > 1, "setting several variables in one statement")
	t.refuseIf(!v.IsSystem || v.IsGlobal || !strings.EqualFold(v.Name, "time_zone"), "setting the variable "+v.Name)
	zone := t.expr(v.Value)
	name, ok := textOf(zone)
	t.refuseIf(!ok, "a time_zone that is not a string")
	if strings.EqualFold(name, "SYSTEM") {
		zone = nil
	}
	return &syntax.SetTimeZone{At: t.at, Zone: zone}
}

func (t *translator) show(n *ast.ShowStmt) syntax.Statement {
	t.refuseIf(n.Where != nil, "SHOW ... WHERE")
	show := &syntax.Show{At: t.at}
	switch n.Tp {
	case ast.ShowDatabases:
		show.Kind = syntax.ShowDatabases
	case ast.ShowTables:
		if show.Kind = syntax.ShowTables; n.DBName != "" {
			show.In = t.objectName(ast.NewCIStr(n.DBName))
		}
	case ast.ShowCreateTable, ast.ShowCreateView:
		show.Kind, show.Table = syntax.ShowCreateTable, t.tableName(n.Table)
	case ast.ShowColumns:
		t.refuseIf(n.Pattern != nil || n.Column != nil, "describing only some columns")
		if n.DBName != "" {
			n.Table.Schema = ast.NewCIStr(n.DBName)
		}
		return &syntax.Describe{At: t.at, Name: t.tableName(n.Table)}
	default:
		t.refuseStatement()
	}
	if show.HasPattern = n.Pattern != nil; show.HasPattern {
		like, ok := textOf(t.expr(n.Pattern.Pattern))
		t.refuseIf(!ok, "a pattern that is not a string")
		// Spark's patterns are regular expressions in which * stands for any text.
		show.Pattern = strings.NewReplacer(`\_`, "_", "_", ".", "%", "*").Replace(like)
	}
	return show
}
