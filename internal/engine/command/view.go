package command

import (
	"cmp"
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) viewName(n syntax.ObjectName, scope syntax.ViewScope) (catalog.Name, error) {
	if scope == syntax.PermanentView {
		return x.qualify(n)
	}
	parts, err := x.analyzer().Name(n)
	if err != nil {
		return catalog.Name{}, err
	}
	if len(parts) > 1 {
		return catalog.Name{}, types.Errorf("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
			"a temporary view belongs to no database, so %s cannot name one", syntax.Quote(parts...))
	}
	name := catalog.Name{Object: x.fold(parts[0])}
	if scope == syntax.GlobalTemporaryView {
		name.Database = catalog.GlobalTemp
	}
	return name, nil
}

func (x *execution) createView(s *syntax.CreateView) error {
	name, err := x.viewName(s.Name, s.Scope)
	if err != nil {
		return err
	}
	t := &catalog.Table{Name: name, Comment: s.Comment, Properties: withProperties(nil, s.Properties), Created: x.q.Now}
	if err := x.defineView(t, s); err != nil {
		return err
	}
	return x.addView(t, s.Replace, s.IfNotExists)
}

func (x *execution) addView(t *catalog.Table, replace, ifNotExists bool) error {
	return x.Catalog.UpdateTable(t.Name, func(old *catalog.Table) (*catalog.Table, error) {
		switch {
		case old == nil:
			return t, nil
		case ifNotExists:
			return old, nil
		case !replace:
			return nil, catalog.AlreadyExists(t.Name)
		case !old.IsView():
			return nil, types.Errorf("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE",
				"%s is a table, so a view cannot replace it", t.Name)
		}
		return t, nil
	})
}

// defineView gives t its columns and its query. A query that has no text is a
// DataFrame's: it is kept analyzed, so it may read the view that it replaces.
func (x *execution) defineView(t *catalog.Table, s *syntax.CreateView) error {
	names := x.names.Fresh()
	if s.Replace && s.QueryText != "" {
		names = x.names.Defining(t.Name)
	}
	a := names.Analyzer(x.q, x.args)
	plan, schema, err := a.Describe(s.Query)
	if err != nil {
		return err
	}
	t.Columns = catalog.ColumnsOf(schema)
	if s.QueryText == "" {
		t.Plan = plan
		return nil
	}
	if err := nameColumns(t, s.Columns); err != nil {
		return err
	}
	t.Plan, t.Data = nil, nil
	t.View = &catalog.View{
		Query: s.Query, Text: s.QueryText, Settings: x.q.Settings, Database: x.q.Database, Args: x.args,
		QueryColumns: schema.Names(), Renamed: s.Columns != nil,
	}
	if t.View.Mode, err = x.schemaMode(t, s.SchemaMode); err != nil {
		return err
	}
	for _, used := range names.Used.Tables {
		if used.Name.Temporary() {
			t.View.Temporaries = append(t.View.Temporaries, used.Name)
		}
	}
	if !t.Name.Temporary() {
		if err := checkLasting(t.Name, names.Used); err != nil {
			return err
		}
		// Only the view's own columns matter, and a name made from an expression is never a plain word.
		if a.AutoNamed && slices.ContainsFunc(schema, func(f types.Field) bool { return !plainName.MatchString(f.Name) }) {
			return types.Errorf("CREATE_PERMANENT_VIEW_WITHOUT_ALIAS",
				"the view %s is not temporary, so each expression in it needs a name: add AS", t.Name)
		}
	}
	return x.checkDistinct(t.Schema().Names())
}

func nameColumns(t *catalog.Table, columns []syntax.ViewColumn) error {
	const mismatch = "the view %s lists %d column(s), but its query has %d"
	switch {
	case columns == nil:
	case len(columns) > len(t.Columns):
		return types.Errorf("CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS",
			mismatch, t.Name, len(columns), len(t.Columns))
	case len(columns) < len(t.Columns):
		return types.Errorf("CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS",
			mismatch, t.Name, len(columns), len(t.Columns))
	}
	for i, c := range columns {
		t.Columns[i].Name, t.Columns[i].Comment = c.Name, cmp.Or(c.Comment, t.Columns[i].Comment)
	}
	return nil
}

// checkLasting refuses a permanent view or function that uses something temporary.
func checkLasting(name catalog.Name, used catalog.Uses) error {
	var temporary []string
	for _, t := range used.Tables {
		if t.Name.Temporary() {
			temporary = append(temporary, "view "+t.Name.String())
		}
	}
	for _, f := range used.Functions {
		if f.Temporary {
			temporary = append(temporary, "function "+syntax.Quote(f.Name...))
		}
	}
	for _, v := range used.Variables {
		temporary = append(temporary, "variable "+syntax.Quote(v))
	}
	if temporary == nil {
		return nil
	}
	return types.Errorf("INVALID_TEMP_OBJ_REFERENCE",
		"%s is not temporary, so it cannot use the temporary %s", name, temporary[0])
}

// schemaMode returns the mode that a view gets when WITH SCHEMA asks for one, or for "".
func (x *execution) schemaMode(t *catalog.Table, asked string) (string, error) {
	switch enabled := conf.ViewSchemaModes.Get(x.q.Settings); {
	case asked != "" && !enabled:
		return "", types.Errorf("FEATURE_NOT_ENABLED", "WITH SCHEMA needs %s to be true", conf.ViewSchemaModes.Name)
	case asked == catalog.SchemaEvolution && t.View.Renamed:
		return catalog.SchemaTypeEvolution, nil
	case asked != "":
		return asked, nil
	case t.Name.Temporary() || !enabled || !conf.ViewSchemaCompensation.Get(x.q.Settings):
		return catalog.SchemaBinding, nil
	}
	return catalog.SchemaCompensation, nil
}

func (x *execution) createViewUsing(s *syntax.CreateViewUsing) error {
	name, err := x.viewName(s.Name, s.Scope)
	if err != nil {
		return err
	}
	t := &catalog.Table{Name: name, Created: x.q.Now, Format: s.Source.Format, Options: s.Source.Options, Columns: catalog.ColumnsOf(catalog.Plain(s.Source.Schema))}
	if err := x.checkDistinct(t.Schema().Names()); err != nil {
		return err
	}
	if err := x.openSource(t); err != nil {
		return err
	}
	return x.addView(t, s.Replace, false)
}

func (x *execution) setQuery(t *catalog.Table, action *syntax.SetQuery) error {
	changed := t.Copy()
	changed.Cache = nil
	if err := x.defineView(changed, &syntax.CreateView{Replace: true, Query: action.Query, QueryText: action.QueryText}); err != nil {
		return err
	}
	if t.View != nil {
		changed.View.Mode = t.View.Mode
	}
	return x.addView(changed, true, false)
}

func (x *execution) setSchemaMode(t *catalog.Table, asked string) error {
	if t.Name.Temporary() {
		return types.Errorf("UNSUPPORTED_FEATURE.TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE",
			"%s is temporary, so it takes no WITH SCHEMA", t.Name)
	}
	return x.edit(t, func(t *catalog.Table) (err error) {
		view := *t.View
		view.Renamed = !slices.Equal(view.QueryColumns, t.Schema().Names())
		t.View = &view
		view.Mode, err = x.schemaMode(t, asked)
		return err
	})
}

func temporaryView(t *catalog.Table, what string) error {
	return types.Errorf("EXPECT_PERMANENT_VIEW_NOT_TEMP", "%s is a temporary view, so %s is not possible", t.Name, what)
}
