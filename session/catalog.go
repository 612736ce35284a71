package session

import (
	"context"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Catalog lists and changes a Session's databases, tables, views and functions.
// Names are written as in SQL: "orders", "sales.orders" or "`my table`".
type Catalog struct{ session *Session }

// Catalog returns the Session's catalog.
func (s *Session) Catalog() Catalog { return Catalog{s} }

// Table describes a table or a view.
type Table struct {
	Name string
	// Database is empty for a temporary view, and global_temp for a global one.
	Database  string `gosql:"namespace"`
	Temporary bool

	_ struct{} // Later releases may add fields, so literals must name theirs.
}

// on runs the statement that build makes of a name, which may be empty.
func (c Catalog) on(
	ctx context.Context, name string, build func(syntax.ObjectName) syntax.Statement,
) (dataframe.DataFrame, error) {
	e := c.session.engine()
	b := dsl.NewBuilder(e)
	var parsed syntax.ObjectName
	if name != "" {
		parsed = b.ObjectName(name)
	}
	if b.Err != nil {
		return dataframe.DataFrame(e.Frame(nil).Fail(b.Err)), b.Err
	}
	frame, err := e.Execute(ctx, build(parsed))
	return dataframe.DataFrame(frame), b.At.Position.Locate(err)
}

// do is on for a statement that needs a name and gives no rows.
func (c Catalog) do(ctx context.Context, name string, build func(syntax.ObjectName) syntax.Statement) error {
	if name == "" {
		return dsl.Caller().Locate(types.Errorf("PARSE_EMPTY_STATEMENT", "a name cannot be empty"))
	}
	_, err := c.on(ctx, name, build)
	return err
}

// show runs a SHOW command. The DataFrame carries its error.
func (c Catalog) show(ctx context.Context, kind syntax.ShowKind, database string) dataframe.DataFrame {
	df, _ := c.on(ctx, database, func(in syntax.ObjectName) syntax.Statement { return &syntax.Show{Kind: kind, In: in, Scope: "all"} })
	return df
}

// exists reads the outcome of describing something.
func exists(err error, missing ...string) (bool, error) {
	if types.HasClass(err, "SCHEMA_NOT_FOUND") || types.HasClass(err, missing...) {
		return false, nil
	}
	return err == nil, err
}

func (c Catalog) describe(ctx context.Context, kind syntax.ObjectKind, name string) error {
	return c.do(ctx, name, func(n syntax.ObjectName) syntax.Statement { return &syntax.Describe{Kind: kind, Name: n} })
}

// CurrentDatabase returns the database in which unqualified names are found.
func (c Catalog) CurrentDatabase(ctx context.Context) (string, error) {
	return dataframe.First[string](ctx, c.show(ctx, syntax.ShowCurrentDatabase, "").Select("namespace"))
}

// SetCurrentDatabase is SQL's USE.
func (c Catalog) SetCurrentDatabase(ctx context.Context, name string) error {
	return c.do(ctx, name, func(n syntax.ObjectName) syntax.Statement { return &syntax.Use{Name: n} })
}

// ListDatabases returns the names of the databases.
func (c Catalog) ListDatabases(ctx context.Context) ([]string, error) {
	return dataframe.Collect[string](ctx, c.show(ctx, syntax.ShowDatabases, ""))
}

// ListTables returns the tables and views of a database, or with "" of the current one, and then the temporary views.
func (c Catalog) ListTables(ctx context.Context, database string) ([]Table, error) {
	return dataframe.Collect[Table](ctx, c.show(ctx, syntax.ShowTables, database).WithColumnsRenamed("tableName", "name", "isTemporary", "temporary"))
}

// ListColumns returns the columns of a table or view.
func (c Catalog) ListColumns(ctx context.Context, table string) (types.Schema, error) {
	return c.session.Table(table).Schema(ctx)
}

// ListFunctions returns the names of the built-in functions, the temporary ones, and those of a database, or with "" of the current one.
func (c Catalog) ListFunctions(ctx context.Context, database string) ([]string, error) {
	return dataframe.Collect[string](ctx, c.show(ctx, syntax.ShowFunctions, database))
}

// DatabaseExists reports whether a database has the name.
func (c Catalog) DatabaseExists(ctx context.Context, name string) (bool, error) {
	return exists(c.describe(ctx, syntax.DatabaseObject, name))
}

// TableExists reports whether a table or view has the name.
func (c Catalog) TableExists(ctx context.Context, name string) (bool, error) {
	return exists(c.describe(ctx, syntax.TableObject, name), "TABLE_OR_VIEW_NOT_FOUND")
}

// FunctionExists reports whether a function has the name.
func (c Catalog) FunctionExists(ctx context.Context, name string) (bool, error) {
	return exists(c.describe(ctx, syntax.FunctionObject, name), "UNRESOLVED_ROUTINE", "ROUTINE_NOT_FOUND")
}

// DropTempView drops a temporary view, and reports whether there was one.
func (c Catalog) DropTempView(ctx context.Context, name string) (bool, error) {
	return c.dropTemporary(ctx, name, false)
}

// DropGlobalTempView is DropTempView for a view in global_temp.
func (c Catalog) DropGlobalTempView(ctx context.Context, name string) (bool, error) {
	return c.dropTemporary(ctx, name, true)
}

func (c Catalog) dropTemporary(ctx context.Context, name string, global bool) (bool, error) {
	e := c.session.engine()
	b := dsl.NewBuilder(e)
	parts := b.ObjectName(name).Parts
	if b.Err != nil || len(parts) != 1 {
		return false, b.Err
	}
	return e.DropTempView(ctx, parts[0], global)
}

// CacheTable makes the next query on a table or view keep its rows for later ones.
func (c Catalog) CacheTable(ctx context.Context, name string) error {
	return c.do(ctx, name, func(n syntax.ObjectName) syntax.Statement { return &syntax.Cache{Name: n, Lazy: true} })
}

// UncacheTable undoes CacheTable.
func (c Catalog) UncacheTable(ctx context.Context, name string) error {
	return c.do(ctx, name, func(n syntax.ObjectName) syntax.Statement { return &syntax.Uncache{Name: n} })
}

// ClearCache undoes every CacheTable. A DataFrame's own cache ends with its Unpersist.
func (c Catalog) ClearCache(ctx context.Context) error {
	_, err := c.session.engine().Execute(ctx, &syntax.ClearCache{})
	return err
}

// RefreshTable makes a cached table read its files again.
func (c Catalog) RefreshTable(ctx context.Context, name string) error {
	return c.do(ctx, name, func(n syntax.ObjectName) syntax.Statement { return &syntax.Refresh{Name: n} })
}
