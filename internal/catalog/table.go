package catalog

import (
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Table defines a table or a view. It has one of Data, View and Plan.
// Once it is in the catalog it is never written: change a [Table.Copy].
type Table struct {
	Name Name
	// Columns have their declared types, CHAR and VARCHAR included. Those of PartitionBy come last, except in Delta.
	Columns    []Column
	Comment    string
	Properties map[string]string
	Created    time.Time

	Format      string // as it was written
	Options     []syntax.Option
	Location    string        // of files that are the user's
	Folder      string        // of files that are the warehouse's
	Scratch     *storage.Path // of a Delta table that lasts as long as the process
	PartitionBy []string
	ClusterBy   []string
	Buckets     *syntax.Buckets

	// Data has the rows of a table, or of a temporary view on a source. Reach it through [Table.Open].
	Data table.Table
	View *View
	Plan logical.Plan // a temporary view of a DataFrame

	Cache Cache // set by CACHE TABLE

	pinnedBy *Session // see [Session.Pinning]
}

// Cache keeps the rows of a view or a table.
type Cache interface {
	// Table returns a table that has the rows of plan. Definitions identify
	// the views, functions and variables that the plan was made from.
	Table(q *builtin.QueryContext, name string, plan logical.Plan, definitions []any) table.Table
	// Held returns the columns and the size of what it holds, if it is filled.
	Held() (columns []string, rows, bytes int64, ok bool)
}

// Column is a column of a [Table].
type Column struct {
	types.Field
	Default         syntax.Expr // may be nil
	DefaultText     string
	DefaultSettings conf.Settings // that DefaultText was parsed with
	// Statistics has what ANALYZE TABLE found, as DESCRIBE shows it; nil if it has not run.
	Statistics []string
}

// View is a query that is analyzed again at each use.
type View struct {
	Query    syntax.Relation
	Text     string
	Settings conf.Settings
	Database string // the current one when it was defined
	Args     Args
	// Mode says what happens when the query's columns change: one of the Schema constants.
	Mode string
	// QueryColumns has, for each of the view's columns, the name of the query's.
	QueryColumns []string
	// Renamed means that the view has a column list.
	Renamed bool
	// Temporaries lists the temporary views that the query named. Later ones do not hide its tables.
	Temporaries []Name
}

// The modes of a view, as WITH SCHEMA spells them.
const (
	SchemaBinding       = "binding"        // types may only widen to the view's
	SchemaCompensation  = "compensation"   // types are cast to the view's
	SchemaTypeEvolution = "type evolution" // the view takes the query's types
	SchemaEvolution     = "evolution"      // the view takes the query's columns
)

// Args are the values of a statement's markers, ? and :name. Each reads no column.
type Args struct {
	Positional []syntax.Expr
	Named      map[string]syntax.Expr
}

// IsView reports whether t is a view. Whatever is temporary is one.
func (t *Table) IsView() bool { return t.View != nil || t.Name.Temporary() }

// IsManaged reports whether t is a table whose rows are ours: in memory, in scratch space or in the warehouse.
func (t *Table) IsManaged() bool { return t.Folder != "" || t.Scratch != nil || t.InMemory() != nil }

// InMemory returns the Data of a table whose rows the session holds, and otherwise nil.
func (t *Table) InMemory() *memtable.Table {
	held, _ := t.Data.(*memtable.Table)
	return held
}

// HasRowsOf reports whether two definitions are of the same managed table, or neither is managed.
func (t *Table) HasRowsOf(other *Table) bool {
	if held := t.InMemory(); held != nil {
		return held.SharesRows(other.Data)
	}
	return t.Folder == other.Folder && t.Scratch == other.Scratch && other.InMemory() == nil
}

// Copy returns a definition that may be changed, Columns included.
func (t *Table) Copy() *Table {
	c := *t
	c.Columns = slices.Clone(t.Columns)
	return &c
}

// Schema returns the columns with their declared types.
func (t *Table) Schema() types.Schema {
	schema := make(types.Schema, len(t.Columns))
	for i, c := range t.Columns {
		schema[i] = c.Field
	}
	return schema
}

// ColumnsOf returns columns that have no defaults.
func ColumnsOf(schema types.Schema) []Column {
	columns := make([]Column, len(schema))
	for i, f := range schema {
		columns[i].Field = f
	}
	return columns
}

// Plain returns the schema with STRING in place of CHAR and VARCHAR, as plans have it.
func Plain(schema types.Schema) types.Schema {
	return cast.WithoutLengths(types.StructType(schema...)).Fields()
}
