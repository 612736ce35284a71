package syntax

import "github.com/gosql-engine/gosql/types"

// ObjectKind tells the things in a catalog apart.
type ObjectKind uint8

// The kinds of object. SCHEMA and NAMESPACE mean DATABASE.
const (
	TableObject ObjectKind = iota
	ViewObject
	DatabaseObject
	FunctionObject
	VariableObject
)

// CreateDatabase is CREATE DATABASE.
type CreateDatabase struct {
	At
	Name              ObjectName
	IfNotExists       bool
	Comment, Location string
	Properties        []Option
}

// ColumnDef declares a column of a table, or a parameter or result column of a function.
type ColumnDef struct {
	At
	Name        string
	Type        types.DataType
	NotNull     bool
	Comment     string
	Default     Expr   // may be nil
	DefaultText string // Default as it was written
	// Only ADD COLUMNS has these two.
	Parent []string     // the path of the struct that gets the field; nil for a column of the table
	Order  *ColumnOrder // nil for the end
}

// ColumnOrder is FIRST, or AFTER a column or a field of the same struct.
type ColumnOrder struct {
	First bool
	After string
}

// CreateTable is CREATE [OR REPLACE] TABLE, with columns, AS query, LIKE
// another, or none of these when the files give the schema.
type CreateTable struct {
	At
	Name        ObjectName
	IfNotExists bool
	Replace     bool
	MustExist   bool // REPLACE TABLE, without CREATE OR
	External    bool
	// Columns ends with those that PARTITIONED BY (name type) declares.
	Columns           []ColumnDef
	Format            string // as written after USING, or empty
	Options           []Option
	PartitionBy       []string
	ClusterBy         []string
	Buckets           *Buckets
	Location, Comment string
	Properties        []Option
	Query             Relation
	Like              ObjectName
}

// Buckets is CLUSTERED BY (columns) SORTED BY (sortBy) INTO count BUCKETS.
type Buckets struct {
	Count           int
	Columns, SortBy []string
}

// ViewScope says who sees a view and how long it lasts.
type ViewScope uint8

// The scopes of a view.
const (
	PermanentView ViewScope = iota
	TemporaryView
	GlobalTemporaryView
)

// CreateView is CREATE VIEW ... AS query.
type CreateView struct {
	At
	Name        ObjectName
	Scope       ViewScope
	Replace     bool
	IfNotExists bool
	Columns     []ViewColumn
	Comment     string
	Properties  []Option
	SchemaMode  string // WITH SCHEMA: empty, "binding", "compensation", "evolution" or "type evolution"
	Query       Relation
	QueryText   string // Query as it was written
	MySQL       bool   // QueryText is in the MySQL dialect
}

// ViewColumn renames a column of a view.
type ViewColumn struct {
	Name, Comment string
}

// CreateViewUsing is CREATE TEMPORARY VIEW name [(columns)] USING format OPTIONS (...).
type CreateViewUsing struct {
	At
	Name    ObjectName
	Scope   ViewScope
	Replace bool
	Source  *Read // the path is among its Options
}

// CreateFunction is CREATE FUNCTION ... RETURN body. A scalar function has
// Body, in which a query is a [*Subquery]; a table function has Query.
type CreateFunction struct {
	At
	Name          ObjectName
	Temporary     bool
	Replace       bool
	IfNotExists   bool
	Params        []ColumnDef
	Returns       types.DataType
	HasReturns    bool        // Returns was given
	ReturnColumns []ColumnDef // of RETURNS TABLE; nil to infer them
	Comment       string
	Determinism   string // empty, "deterministic" or "not deterministic"
	DataAccess    string // empty, "contains sql" or "reads sql data"
	Body          Expr
	Query         Relation
	BodyText      string // what follows RETURN
}

// Drop is DROP of any object.
type Drop struct {
	At
	Kind      ObjectKind
	Name      ObjectName
	IfExists  bool
	Temporary bool // of a function
	Cascade   bool // of a database
}

// Truncate is TRUNCATE TABLE.
type Truncate struct {
	At
	Table     ObjectName
	Partition []PartitionValue
}

// Alter is ALTER TABLE, VIEW or DATABASE. COMMENT ON and MSCK REPAIR TABLE are spelled with it too.
type Alter struct {
	At
	Kind   ObjectKind
	Name   ObjectName
	Action AlterAction
}

// AlterAction is what an [Alter] does.
type AlterAction interface{ alterAction() }

// RenameTo is RENAME TO name.
type RenameTo struct{ Name ObjectName }

// SetProperties is SET TBLPROPERTIES or SET DBPROPERTIES.
type SetProperties struct{ Properties []Option }

// UnsetProperties is UNSET TBLPROPERTIES.
type UnsetProperties struct {
	Keys     []string
	IfExists bool
}

// SetSerdeProperties is [PARTITION (...)] SET SERDEPROPERTIES, which changes a table's options.
type SetSerdeProperties struct {
	Partition  []PartitionValue
	Properties []Option
}

// SetComment is COMMENT ON ... IS text. NULL is the empty text.
type SetComment struct{ Comment string }

// SetLocation is [PARTITION (...)] SET LOCATION.
type SetLocation struct {
	Partition []PartitionValue
	Location  string
}

// SetQuery is ALTER VIEW ... AS query.
type SetQuery struct {
	Query     Relation
	QueryText string
}

// SetSchemaMode is ALTER VIEW ... WITH SCHEMA, with a mode as in [CreateView].
type SetSchemaMode struct{ Mode string }

// AddColumns is ADD COLUMNS.
type AddColumns struct{ Columns []ColumnDef }

// RemoveColumns is DROP COLUMNS.
type RemoveColumns struct {
	Columns  [][]string
	IfExists bool
}

// RenameColumn is RENAME COLUMN from TO to.
type RenameColumn struct {
	From []string
	To   string
}

// AlterColumns is ALTER COLUMN or CHANGE COLUMN.
type AlterColumns struct{ Changes []ColumnChange }

// ColumnChange lists what changes in one column. Nil fields stay as they are.
type ColumnChange struct {
	Column      []string
	NewName     *string // of Hive's CHANGE COLUMN old new type, when the two differ
	Type        *types.DataType
	Comment     *string
	NotNull     *bool
	Default     Expr
	DefaultText string
	DropDefault bool
	Order       *ColumnOrder
}

// AddConstraint is ADD CONSTRAINT name CHECK (condition).
type AddConstraint struct {
	Name      string
	Check     Expr
	CheckText string // the tokens of Check with one space between them, as Delta Lake records it
}

// DropConstraint is DROP CONSTRAINT [IF EXISTS] name.
type DropConstraint struct {
	Name     string
	IfExists bool
}

// AddPartitions is ADD PARTITION (...) [LOCATION ...] ....
type AddPartitions struct {
	IfNotExists bool
	Partitions  [][]PartitionValue
	Locations   []string // one for each partition; empty for the default
}

// DropPartitions is DROP PARTITION (...), ....
type DropPartitions struct {
	IfExists   bool
	Partitions [][]PartitionValue
}

// RenamePartition is PARTITION (from) RENAME TO PARTITION (to).
type RenamePartition struct{ From, To []PartitionValue }

// RecoverPartitions is RECOVER PARTITIONS or MSCK REPAIR TABLE.
type RecoverPartitions struct{ Add, Drop bool }

func (*CreateDatabase) statement()  {}
func (*CreateTable) statement()     {}
func (*CreateView) statement()      {}
func (*CreateViewUsing) statement() {}
func (*CreateFunction) statement()  {}
func (*Drop) statement()            {}
func (*Truncate) statement()        {}
func (*Alter) statement()           {}

func (*RenameTo) alterAction()           {}
func (*SetProperties) alterAction()      {}
func (*UnsetProperties) alterAction()    {}
func (*SetSerdeProperties) alterAction() {}
func (*SetComment) alterAction()         {}
func (*SetLocation) alterAction()        {}
func (*SetQuery) alterAction()           {}
func (*SetSchemaMode) alterAction()      {}
func (*AddColumns) alterAction()         {}
func (*RemoveColumns) alterAction()      {}
func (*RenameColumn) alterAction()       {}
func (*AlterColumns) alterAction()       {}
func (*AddConstraint) alterAction()      {}
func (*DropConstraint) alterAction()     {}
func (*AddPartitions) alterAction()      {}
func (*DropPartitions) alterAction()     {}
func (*RenamePartition) alterAction()    {}
func (*RecoverPartitions) alterAction()  {}
