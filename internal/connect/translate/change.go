package translate

import (
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// createTable translates WriteTo's Create, Replace and CreateOrReplace.
func (t *Translator) createTable(s *syntax.CreateTable) *wire.Command {
	w := t.writeTo(s.Name, s.Query, s.Options)
	w.Format, w.Properties = t.formatName(s.Format), optionMap(s.Properties)
	w.PartitionBy = syntax.MapList(s.PartitionBy, func(name string) *wire.Expr { return t.column(name) })
	switch {
	case s.MustExist:
		w.Mode = wire.WriteTo_REPLACE
	case s.Replace:
		w.Mode = wire.WriteTo_CREATE_OR_REPLACE
	default:
		w.Mode = wire.WriteTo_CREATE
	}
	return &wire.Command{WriteTo: w}
}

// insertByName translates WriteTo's Append, Overwrite and OverwritePartitions.
func (t *Translator) insertByName(s *syntax.Insert) *wire.Command {
	w := t.writeTo(s.Table, s.Query, s.Options)
	switch {
	case s.ReplaceWhere != nil:
		w.Mode, w.Condition = wire.WriteTo_OVERWRITE, t.commandExpr(s.ReplaceWhere)
	case s.Overwrite:
		w.Mode = wire.WriteTo_OVERWRITE_PARTITIONS
	default:
		w.Mode = wire.WriteTo_APPEND
	}
	return &wire.Command{WriteTo: w}
}

func (t *Translator) writeTo(table syntax.ObjectName, query syntax.Relation, options []syntax.Option) *wire.WriteTo {
	t.refuseUpsert(catalog.OptionMap(options))
	return &wire.WriteTo{Table: syntax.Quote(table.Parts...), Input: t.Relation(query), Options: optionMap(options)}
}

func (t *Translator) merge(s *syntax.Merge) *wire.Command {
	if s.Alias != "" {
		t.refuse("MergeInto with TargetAs")
	}
	return &wire.Command{Merge: &wire.Merge{
		Table: syntax.Quote(s.Table.Parts...), Source: t.Relation(s.Source), On: t.commandExpr(s.On), Evolve: s.Evolve,
		Matched:            syntax.MapList(s.Matched, t.mergeClause),
		NotMatched:         syntax.MapList(s.NotMatched, t.mergeClause),
		NotMatchedBySource: syntax.MapList(s.NotMatchedBySource, t.mergeClause),
	}}
}

func (t *Translator) mergeClause(c syntax.MergeClause) *wire.Expr {
	clause := &wire.MergeClause{Condition: t.commandExpr(c.Condition)}
	switch {
	case c.Action == syntax.MergeDelete:
		clause.Action = wire.MergeClause_DELETE
	case c.Action == syntax.MergeUpdate && c.Star:
		clause.Action = wire.MergeClause_UPDATE_ALL
	case c.Action == syntax.MergeUpdate:
		clause.Action = wire.MergeClause_UPDATE
	case c.Star:
		clause.Action = wire.MergeClause_INSERT_ALL
	default:
		clause.Action = wire.MergeClause_INSERT
	}
	for _, a := range c.Set {
		clause.Set = append(clause.Set, &wire.Assignment{Column: t.column(a.Column...), Value: t.commandExpr(a.Value)})
	}
	return &wire.Expr{MergeClause: clause}
}

func (t *Translator) column(parts ...string) *wire.Expr { return t.Expr(&syntax.Name{Parts: parts}) }

// commandExpr translates an expression that stands outside every relation. Only a relation can carry subqueries.
func (t *Translator) commandExpr(e syntax.Expr) *wire.Expr {
	translated := t.Expr(e)
	if t.subqueries != nil {
		t.refuse("a DataFrame as a subquery in a condition or a value of MergeInto or Overwrite")
	}
	return translated
}
