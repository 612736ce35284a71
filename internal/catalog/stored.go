package catalog

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog/warehouse"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// This file turns definitions into what a warehouse stores, and back.

func cannotStore(name Name, reason string) error {
	return types.Errorf("UNSUPPORTED_FEATURE", "the warehouse cannot keep %s: %s", name, reason)
}

func (s *Store) storeTable(t *Table) (stored warehouse.Table, err error) {
	stored = warehouse.Table{
		Comment: t.Comment, Properties: t.Properties, Created: t.Created.UTC(), Format: t.Format, Options: map[string]string{},
		Folder: t.Folder, PartitionBy: t.PartitionBy, ClusterBy: t.ClusterBy, Buckets: (*warehouse.Buckets)(t.Buckets),
	}
	for _, c := range t.Columns {
		stored.Columns = append(stored.Columns, storeColumn(c))
	}
	for _, o := range t.Options {
		stored.Options[o.Key] = o.Value
	}
	switch v := t.View; {
	case t.Plan != nil:
		err = cannotStore(t.Name, "it is a view of a DataFrame, which has no SQL text")
	case v != nil && len(v.Args.Positional)+len(v.Args.Named) > 0:
		err = cannotStore(t.Name, "its statement has parameters")
	case v != nil:
		stored.View = &warehouse.View{Definition: storeDefinition(v.Text, v.Database, v.Settings), Mode: v.Mode, QueryColumns: v.QueryColumns, Renamed: v.Renamed}
	case t.Location != "" && tables.Has(t.Format) && storage.SchemeOf(t.Location) == storage.LocalScheme:
		// The next process may start in another folder.
		path, err := storage.Resolve(t.Location, s.limits)
		if err != nil {
			return stored, err
		}
		stored.Location = path.String()
	default:
		stored.Location = t.Location
	}
	return stored, err
}

func (s *Store) loadTable(name Name, stored warehouse.Table) (*Table, error) {
	t := &Table{
		Name: name, Comment: stored.Comment, Properties: stored.Properties, Created: stored.Created.Local(), Format: stored.Format,
		Folder: stored.Folder, Location: stored.Location, PartitionBy: stored.PartitionBy, ClusterBy: stored.ClusterBy, Buckets: (*syntax.Buckets)(stored.Buckets),
	}
	var err error
	if t.Columns, err = loadColumns(stored.Columns); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(stored.Options)) {
		t.Options = append(t.Options, syntax.Option{Key: key, Value: stored.Options[key]})
	}
	v := stored.View
	if v == nil {
		return t, s.Reopen(t)
	}
	t.View = &View{Text: v.Text, Database: v.Database, Mode: v.Mode, QueryColumns: v.QueryColumns, Renamed: v.Renamed}
	if t.View.Settings, err = loadSettings(s.limits, v.Settings); err != nil {
		return nil, err
	}
	t.View.Query, err = parseQuery(v.Text, t.View.Settings)
	return t, err
}

func storeColumn(c Column) warehouse.Column {
	stored := warehouse.Column{Name: c.Name, Type: c.Type.SQL(), NotNull: !c.Nullable, Comment: c.Comment, Default: c.DefaultText, Statistics: c.Statistics}
	if c.DefaultText != "" {
		stored.Settings = map[string]string{}
		set := c.DefaultSettings.Keys()
		parser.OptionsFrom(func(key string) string {
			if slices.Contains(set, key) {
				stored.Settings[key] = c.DefaultSettings.Text(key)
			}
			return c.DefaultSettings.Text(key)
		})
	}
	return stored
}

func loadColumns(stored []warehouse.Column) (columns []Column, err error) {
	for _, c := range stored {
		column := Column{Field: types.Field{Name: c.Name, Nullable: !c.NotNull, Comment: c.Comment}, DefaultText: c.Default, Statistics: c.Statistics}
		if column.Type, err = parser.DataType(c.Type, parser.Options{}); err == nil && c.Default != "" {
			if column.DefaultSettings, err = loadSettings(conf.Settings{}, c.Settings); err == nil {
				column.Default, err = parser.Expression(c.Default, parser.OptionsFrom(column.DefaultSettings.Text))
			}
		}
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// storeDefinition always keeps the time zone, whose default is the machine's.
func storeDefinition(text, database string, s conf.Settings) warehouse.Definition {
	kept := map[string]string{conf.TimeZone.Name: s.Text(conf.TimeZone.Name), conf.Dialect.Name: conf.Dialect.Get(s)}
	for _, key := range s.Keys() {
		if isStored(key) {
			kept[key] = s.Text(key)
		}
	}
	return warehouse.Definition{Text: text, Database: database, Settings: kept}
}

// isStored reports whether a setting may bear on what SQL means. Others tune, limit or hold secrets.
func isStored(key string) bool {
	tunes := key == conf.WarehouseDir.Name || key == conf.ShufflePartitions.Name || key == conf.BroadcastThreshold.Name || strings.HasPrefix(key, "spark.sql.adaptive.")
	return key == conf.Dialect.Name || conf.IsDeclared(key) && strings.HasPrefix(key, "spark.sql.") && !tunes
}

func loadSettings(s conf.Settings, stored map[string]string) (_ conf.Settings, err error) {
	for key, text := range stored {
		if s, err = s.With(key, text); err != nil {
			break
		}
	}
	return s, err
}

func parseQuery(text string, s conf.Settings) (syntax.Relation, error) {
	var statement syntax.Statement
	var err error
	if conf.Dialect.Get(s) == "mysql" {
		statement, err = mysql.Statement(text)
	} else {
		statement, err = parser.Statement(text, parser.OptionsFrom(s.Text))
	}
	if query, ok := statement.(*syntax.Query); ok && err == nil {
		return query.Relation, nil
	}
	return nil, errors.Join(err, errors.New("the text is not a query"))
}

func storeFunction(f *analyzer.Function) warehouse.Function {
	s := f.SQL
	columns := func(definitions []syntax.ColumnDef) (stored []warehouse.Column) {
		for _, d := range definitions {
			field := types.Field{Name: d.Name, Type: d.Type, Nullable: true, Comment: d.Comment}
			stored = append(stored, storeColumn(Column{Field: field, DefaultText: d.DefaultText, DefaultSettings: f.Settings}))
		}
		return stored
	}
	stored := warehouse.Function{
		Definition: storeDefinition(s.BodyText, f.Database, f.Settings), Parameters: columns(s.Params), ReturnColumns: columns(s.ReturnColumns),
		Comment: s.Comment, Determinism: s.Determinism, DataAccess: s.DataAccess,
	}
	if s.Query == nil {
		stored.Returns = s.Returns.SQL()
	}
	return stored
}

func (s *Store) loadFunction(name Name, stored warehouse.Function) (*analyzer.Function, error) {
	settings, err := loadSettings(s.limits, stored.Settings)
	if err != nil {
		return nil, err
	}
	head := "CREATE FUNCTION f() RETURN "
	if stored.Returns == "" {
		head = "CREATE FUNCTION f() RETURNS TABLE RETURN "
	}
	statement, err := parser.Statement(head+stored.Text, parser.OptionsFrom(settings.Text))
	if err != nil {
		return nil, err
	}
	f := statement.(*syntax.CreateFunction)
	f.Name, f.Comment, f.Determinism, f.DataAccess = syntax.NameOf(name.Parts()...), stored.Comment, stored.Determinism, stored.DataAccess
	if f.HasReturns = stored.Returns != ""; f.HasReturns {
		f.Returns, err = parser.DataType(stored.Returns, parser.Options{})
	}
	definitions := func(stored []warehouse.Column) (list []syntax.ColumnDef) {
		columns, failure := loadColumns(stored)
		err = errors.Join(err, failure)
		for _, c := range columns {
			list = append(list, syntax.ColumnDef{Name: c.Name, Type: c.Type, Comment: c.Comment, Default: c.Default, DefaultText: c.DefaultText})
		}
		return list
	}
	f.Params, f.ReturnColumns = definitions(stored.Parameters), definitions(stored.ReturnColumns)
	return &analyzer.Function{Name: name.Parts(), SQL: f, Settings: settings, Database: stored.Database}, err
}
