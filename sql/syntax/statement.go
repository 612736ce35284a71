package syntax

import "github.com/gosql-engine/gosql/types"

// Query is a statement that only yields rows.
type Query struct {
	At
	Relation Relation
}

// Explain is EXPLAIN [mode] statement.
type Explain struct {
	At
	Mode      string // empty, "analyze", "extended", "formatted", "codegen" or "cost"
	Statement Statement
}

// Insert is INSERT INTO or INSERT OVERWRITE. CTEs before the INSERT are a [*With] around Query.
type Insert struct {
	At
	Table        ObjectName
	Options      []Option
	Overwrite    bool
	Partition    []PartitionValue
	IfNotExists  bool // of the partition
	Columns      []string
	ByName       bool
	ReplaceWhere Expr
	CastValues   bool // convert values to the columns' types as CAST does, so that '2024-01-31' fills a date
	Query        Relation
}

// MultiInsert is FROM input INSERT ... SELECT ... INSERT ... SELECT ....
type MultiInsert struct {
	At
	Inserts []Statement // each an *Insert or an *InsertDirectory
}

// InsertDirectory is INSERT OVERWRITE DIRECTORY 'path' USING format.
type InsertDirectory struct {
	At
	Local   bool
	Path    string // empty when Options has it
	Format  string
	Options []Option
	Query   Relation
}

// PartitionValue is an item of PARTITION (a = 1, b).
type PartitionValue struct {
	Column string
	Value  Expr // a constant, or nil when none was given
}

// Set is SET key = value. SET key has no value, and SET and SET -v no key.
type Set struct {
	At
	Key, Value string
	HasValue   bool
	Verbose    bool
}

// SetTimeZone is SET TIME ZONE.
type SetTimeZone struct {
	At
	Zone Expr // a string or an interval; nil for LOCAL
}

// Reset is RESET key, or with an empty Key, RESET.
type Reset struct {
	At
	Key string
}

// Use is USE [DATABASE] name, or with Catalog, SET CATALOG name.
type Use struct {
	At
	Name    ObjectName
	Catalog bool
}

// DeclareVariable is DECLARE [OR REPLACE] VARIABLE names [type] [DEFAULT expr].
type DeclareVariable struct {
	At
	Names   []ObjectName
	Replace bool
	Type    types.DataType
	HasType bool
	Default Expr // may be nil
	// DefaultText is Default as it was written.
	DefaultText string
}

// SetVariable is SET VAR a = 1, b = 2 or SET VAR (a, b) = (query).
type SetVariable struct {
	At
	Names  []ObjectName
	Values []Expr // one for each name, unless Query is set
	Query  Relation
}

// ExecuteImmediate is EXECUTE IMMEDIATE sql [INTO variables] [USING args].
type ExecuteImmediate struct {
	At
	SQL  Expr
	Into []ObjectName
	Args []Expr // each may be a *Named
}

// Cache is CACHE [LAZY] TABLE name [AS query].
type Cache struct {
	At
	Name      ObjectName
	Lazy      bool
	Options   []Option
	Query     Relation // may be nil
	QueryText string
}

// Uncache is UNCACHE TABLE name.
type Uncache struct {
	At
	Name     ObjectName
	IfExists bool
}

// ClearCache is CLEAR CACHE.
type ClearCache struct{ At }

// Refresh is REFRESH TABLE name, REFRESH FUNCTION name or REFRESH 'path'.
type Refresh struct {
	At
	Name     ObjectName
	Function bool
	Path     string
}

// Analyze is ANALYZE TABLE name COMPUTE STATISTICS, or with Tables, ANALYZE TABLES [IN name].
type Analyze struct {
	At
	Name       ObjectName
	Tables     bool
	Partition  []PartitionValue
	NoScan     bool
	Columns    []string
	AllColumns bool
}

// Describe is DESCRIBE of a table, view, column, database or function.
type Describe struct {
	At
	Kind      ObjectKind // TableObject for a view too
	Name      ObjectName
	Extended  bool // or FORMATTED
	Partition []PartitionValue
	Column    []string
	JSON      bool
}

// DescribeQuery is DESCRIBE [QUERY] query.
type DescribeQuery struct {
	At
	Query Relation
}

// ShowKind says what a [Show] lists.
type ShowKind uint8

// The things that SHOW lists, each with the fields that it uses.
const (
	ShowDatabases       ShowKind = iota // In, Pattern
	ShowTables                          // In, Pattern
	ShowTableExtended                   // In, Pattern, Partition
	ShowViews                           // In, Pattern
	ShowColumns                         // Table, In
	ShowPartitions                      // Table, Partition
	ShowProperties                      // Table, Key
	ShowCreateTable                     // Table
	ShowFunctions                       // In, Pattern, Scope
	ShowCatalogs                        // Pattern
	ShowCurrentDatabase                 // none
)

// Show is a SHOW command.
type Show struct {
	At
	Kind       ShowKind
	Table      ObjectName
	In         ObjectName // the database; may be zero
	Pattern    string
	HasPattern bool
	Partition  []PartitionValue
	Key        string
	Scope      string // "all", "user" or "system"
	AsSerde    bool
}

func (*Query) statement()            {}
func (*Explain) statement()          {}
func (*Insert) statement()           {}
func (*MultiInsert) statement()      {}
func (*InsertDirectory) statement()  {}
func (*Set) statement()              {}
func (*SetTimeZone) statement()      {}
func (*Reset) statement()            {}
func (*Use) statement()              {}
func (*DeclareVariable) statement()  {}
func (*SetVariable) statement()      {}
func (*ExecuteImmediate) statement() {}
func (*Cache) statement()            {}
func (*Uncache) statement()          {}
func (*ClearCache) statement()       {}
func (*Refresh) statement()          {}
func (*Analyze) statement()          {}
func (*Describe) statement()         {}
func (*DescribeQuery) statement()    {}
func (*Show) statement()             {}
