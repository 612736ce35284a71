package mysql

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql-engine/gosql/sql/syntax"
)

func (t *translator) delete(n *ast.DeleteStmt) syntax.Statement {
	t.refuseIf(n.IsMultiTable, "DELETE from several tables, or with a join,")
	t.refuseIf(n.IgnoreErr, "DELETE IGNORE")
	t.refuseIf(n.Order != nil || n.Limit != nil, "DELETE with ORDER BY or LIMIT")
	return &syntax.Delete{At: t.at, ChangeTarget: t.changeTarget("DELETE", n.With, n.TableRefs), Where: t.where(n.Where)}
}

func (t *translator) update(n *ast.UpdateStmt) syntax.Statement {
	t.refuseIf(n.IgnoreErr, "UPDATE IGNORE")
	t.refuseIf(n.Order != nil || n.Limit != nil, "UPDATE with ORDER BY or LIMIT")
	update := &syntax.Update{At: t.at, ChangeTarget: t.changeTarget("UPDATE", n.With, n.TableRefs), CastValues: true}
	// MySQL assigns from left to right, so a value sees the columns before it as they have become. Ours see the old row.
	earlier := &columnSearch{names: map[string]bool{}}
	for _, a := range n.List {
		if a.Expr.Accept(earlier); earlier.found != "" {
			t.refuse("reading " + earlier.found + " in SET, after SET has given it a value,")
		}
		earlier.names[a.Column.Name.L] = true
		column := nameParts(a.Column.Schema, a.Column.Table, a.Column.Name)
		update.Set = append(update.Set, syntax.Assignment{At: t.at, Column: column, Value: t.number(a.Expr)})
	}
	update.Where = t.where(n.Where)
	return update
}

func (t *translator) changeTarget(verb string, with *ast.WithClause, from *ast.TableRefsClause) syntax.ChangeTarget {
	var target syntax.ChangeTarget
	r := t.relation(from.TableRefs)
	if alias, ok := r.(*syntax.Alias); ok {
		r, target.Alias = alias.Input, alias.Name
	}
	table, ok := r.(*syntax.Table)
	t.refuseIf(!ok, verb+" of several tables, a join or a subquery")
	target.Table = table.Name
	target.With, _ = t.with(with, nil).(*syntax.With)
	return target
}

// where translates a condition that may be missing.
func (t *translator) where(node ast.ExprNode) syntax.Expr {
	if node == nil {
		return nil
	}
	return t.condition(node)
}

// columnSearch looks for a column with one of some names, in subqueries too.
type columnSearch struct {
	names map[string]bool // in lower case
	found string
}

func (s *columnSearch) Enter(node ast.Node) (_ ast.Node, skipChildren bool) {
	if column, ok := node.(*ast.ColumnName); ok && s.names[column.Name.L] {
		s.found = column.Name.O
	}
	return node, false
}

func (*columnSearch) Leave(node ast.Node) (_ ast.Node, goOn bool) { return node, true }
