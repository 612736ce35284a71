package translate

import (
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// onlyOurs names the calls that use a format that Spark lacks.
var onlyOurs = map[string]string{"auto": "Read().File", "arrow": "the format arrow", "mysqldump": "the format mysqldump"}

// formatName returns a format for the server, or nil for its default.
func (t *Translator) formatName(name string) *string {
	if call, ok := onlyOurs[strings.ToLower(name)]; ok {
		t.refuse(call)
	}
	if name == "" {
		return nil
	}
	return &name
}

func optionMap(options []syntax.Option) map[string]string {
	m := map[string]string{}
	for _, o := range options {
		m[o.Key] = o.Value
	}
	return m
}

func (t *Translator) source(r *syntax.Read) *wire.Source {
	s := &wire.Source{Format: t.formatName(r.Format), Paths: r.Paths, Options: optionMap(r.Options)}
	if r.Schema != nil {
		s.Schema = new(ddl(r.Schema))
	}
	return s
}

var saveModes = map[table.SaveMode]wire.Write_Mode{
	table.ErrorIfExists: wire.Write_ERROR_IF_EXISTS, table.Append: wire.Write_APPEND,
	table.Overwrite: wire.Write_OVERWRITE, table.Ignore: wire.Write_IGNORE,
}

// Save returns the command that writes to the target's path, or if a table is named, to that.
func (t *Translator) Save(r syntax.Relation, target table.Target, table syntax.ObjectName) *wire.Command {
	t.refuseUpsert(target.Options)
	w := &wire.Write{Format: t.formatName(target.Format), Input: t.Relation(r), Mode: saveModes[target.Mode], PartitionBy: target.PartitionBy, Options: target.Options}
	if !table.IsZero() {
		w.Table = &wire.WriteTable{Name: syntax.Quote(table.Parts...), Method: wire.WriteTable_SAVE}
	} else if target.Path != "" {
		w.Path = &target.Path
	}
	return &wire.Command{Write: w}
}

// refuseUpsert refuses an option that Spark would ignore, and append.
func (t *Translator) refuseUpsert(options map[string]string) {
	if upsert, ok := options["upsert"]; ok && !strings.EqualFold(upsert, "false") {
		t.refuse("the option upsert")
	}
}

// SQL returns the command that runs a statement or analyzes a query.
func (t *Translator) SQL(text string, args engine.Args) *wire.Command {
	t.argument = true
	sql := &wire.Sql{Text: text, Positional: t.exprs(args.Positional), Named: map[string]*wire.Expr{}}
	for name, arg := range args.Named {
		sql.Named[name] = t.Expr(arg)
	}
	// Spark 4.1.2 binds five or more positional arguments in the wrong order, so they go by name.
	if len(sql.Positional) > 4 && len(sql.Named) == 0 {
		sql.Text = parser.NameMarkers(text, func(i int) string { return "p" + strconv.Itoa(i+1) })
		for i, arg := range sql.Positional {
			sql.Named["p"+strconv.Itoa(i+1)] = arg
		}
		sql.Positional = nil
	}
	return &wire.Command{Sql: &wire.SqlCommand{Input: &wire.Relation{Sql: sql}}}
}

// Statement returns the command for a statement that DataFrame or Catalog calls built.
func (t *Translator) Statement(statement syntax.Statement) *wire.Command {
	switch s := statement.(type) {
	case *syntax.CreateView:
		return t.view(s.Name, s.Scope, s.Replace, s.Query)
	case *syntax.CreateViewUsing:
		return t.view(s.Name, s.Scope, s.Replace, s.Source)
	case *syntax.CreateTable:
		return t.createTable(s)
	case *syntax.Merge:
		return t.merge(s)
	case *syntax.Insert:
		if s.ByName {
			return t.insertByName(s)
		}
		target := table.Target{Mode: table.Append, Options: optionMap(s.Options)}
		if s.Overwrite {
			target.Mode = table.Overwrite
		}
		insert := t.Save(s.Query, target, s.Table)
		insert.Write.Table.Method = wire.WriteTable_INSERT
		return insert
	}
	text := catalogSQL(statement)
	if text == "" {
		t.refuseNode(statement)
	}
	return t.SQL(text, engine.Args{})
}

func (t *Translator) view(
	name syntax.ObjectName, scope syntax.ViewScope, replace bool, query syntax.Relation,
) *wire.Command {
	return &wire.Command{CreateView: &wire.CreateView{
		Input: t.Relation(query), Name: syntax.Quote(name.Parts...), Global: scope == syntax.GlobalTemporaryView, Replace: replace,
	}}
}

// catalogSQL returns the text of a Catalog's statement, or nothing for any other.
func catalogSQL(statement syntax.Statement) string {
	on := func(words string, name syntax.ObjectName) string {
		if words == "" {
			return ""
		}
		return words + " " + syntax.Quote(name.Parts...)
	}
	switch s := statement.(type) {
	case *syntax.Use:
		return on("USE", s.Name)
	case *syntax.Cache:
		if s.Lazy && s.Query == nil {
			return on("CACHE LAZY TABLE", s.Name)
		}
	case *syntax.Uncache:
		return on("UNCACHE TABLE", s.Name)
	case *syntax.ClearCache:
		return "CLEAR CACHE"
	case *syntax.Refresh:
		return on("REFRESH TABLE", s.Name)
	case *syntax.Describe:
		return on(map[syntax.ObjectKind]string{
			syntax.TableObject: "DESCRIBE TABLE", syntax.DatabaseObject: "DESCRIBE DATABASE", syntax.FunctionObject: "DESCRIBE FUNCTION",
		}[s.Kind], s.Name)
	case *syntax.Show:
		words := map[syntax.ShowKind]string{
			syntax.ShowDatabases: "SHOW DATABASES", syntax.ShowTables: "SHOW TABLES", syntax.ShowFunctions: "SHOW FUNCTIONS", syntax.ShowCurrentDatabase: "SHOW CURRENT NAMESPACE",
		}[s.Kind]
		if words == "" || s.In.IsZero() {
			return words
		}
		return on(words+" IN", s.In)
	}
	return ""
}
