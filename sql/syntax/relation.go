package syntax

import (
	"time"

	"github.com/gosql-engine/gosql/types"
)

// The clauses of a SELECT nest in this order, innermost first, as in Spark:
// FROM, LateralView, Filter, Project or Aggregate, Having, Distinct,
// WithWindows, Hint, Repartition, Sort, Offset, Limit, With. A WINDOW clause
// written after ORDER BY is a WithWindows around the Sort.

// OneRow is the input of a SELECT without FROM: one row and no columns.
type OneRow struct{ At }

// Table is a table, view or CTE. It is also how parquet.`path` arrives.
type Table struct {
	At
	Name    ObjectName
	Options []Option // WITH (key = value)
	AsOf    *AsOf    // nil for the table as it is now
	Stream  bool     // its rows are read as they arrive
}

// Read scans files or another source, as a DataFrame's reader describes it.
type Read struct {
	At
	Format  string
	Paths   []string
	Options []Option
	Schema  types.Schema // nil to infer it
	Stream  bool         // the rows are read as they arrive
}

// TableFunction is a function in FROM, such as range(10) or explode(a).
type TableFunction struct {
	At
	Name ObjectName
	Args []Expr
}

// Values is an inline table. Its columns are col1, col2 and so on, unless Columns names them.
type Values struct {
	At
	Rows    [][]Expr // the rows may differ in length, which is the analyzer's to refuse
	Columns []string
}

// Resolved is a relation that SQL cannot spell, such as an analyzed plan, Go
// values, or a Go function applied to the rows of Inputs.
type Resolved struct {
	At
	Payload Payload
	Inputs  []Relation
}

// Alias is input AS name (columns). A subquery in FROM that has no alias gets
// [AnonymousSubquery]. With an empty Name it only renames the columns.
type Alias struct {
	At
	Input   Relation
	Name    string
	Columns []string
}

// AnonymousSubquery is Spark's name for a subquery in FROM that has no alias.
const AnonymousSubquery = "__auto_generated_subquery_name"

// Project is a select list without GROUP BY. It may still hold aggregates,
// windows and generators.
type Project struct {
	At
	Input Relation
	Exprs []Expr
	// Pipe marks |> SELECT, in which an aggregate outside a window is an error.
	Pipe bool
}

// Filter is WHERE.
type Filter struct {
	At
	Input     Relation
	Condition Expr
	Pipe      bool // |> WHERE, which sees only the columns that Input yields
}

// Aggregate is a select list with GROUP BY, or with HAVING alone.
type Aggregate struct {
	At
	Input Relation
	// GroupBy holds the keys. In SQL an integer literal among them is a
	// position. With grouping sets it holds each key as often as it was written.
	GroupBy []Expr
	// Sets, unless nil, lists the grouping sets as indexes into GroupBy, with
	// ROLLUP, CUBE and their products spelled out. Equal keys at different
	// indexes are one key.
	Sets [][]int
	// All marks GROUP BY ALL. GroupBy then holds the Name "ALL", which is the
	// key if the input has such a column.
	All bool
	// Exprs is the select list.
	Exprs []Expr
	// Pipe marks |> AGGREGATE. The result is then GroupBy, whose items may be
	// *Named, followed by Exprs, each of which must hold an aggregate. Positions
	// count the input's columns.
	Pipe bool
}

// Having filters the groups of Input, an [*Aggregate].
type Having struct {
	At
	Input     Relation
	Condition Expr
}

// Distinct drops repeated rows, or with Columns, rows that repeat those columns.
type Distinct struct {
	At
	Input   Relation
	Columns []string
	// Deduplicates tells dropDuplicates from SQL's DISTINCT, which on a stream is an aggregation.
	Deduplicates bool
	// WithinWatermark lets a stream forget a row once the watermark has passed it by its delay.
	WithinWatermark bool
}

// Watermark says that the times in a column of a stream come at most Delay behind the latest so far.
type Watermark struct {
	At
	Input  Relation
	Column string
	Delay  time.Duration
	// Time and Interval stand for those two in SQL's WATERMARK clause. A Time that is no column becomes the first one.
	Time, Interval Expr
}

// Sort is ORDER BY, or with WithinPartitions SORT BY. In SQL an integer literal
// is a position, and a lone Name "ALL" that is no column means every column.
type Sort struct {
	At
	Input            Relation
	Keys             []SortKey
	WithinPartitions bool
	Pipe             bool // after |>, where the keys see only the columns that Input yields
}

// Limit is LIMIT count. LIMIT ALL has a nil Count.
type Limit struct {
	At
	Input Relation
	Count Expr
}

// Offset is OFFSET count.
type Offset struct {
	At
	Input Relation
	Count Expr
}

// JoinKind tells the joins apart.
type JoinKind uint8

// The kinds of join. A comma in FROM is an inner join without a condition.
const (
	InnerJoin JoinKind = iota
	CrossJoin
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// Join has at most one of On, Using and Natural.
type Join struct {
	At
	Kind        JoinKind
	Left, Right Relation
	On          Expr
	Using       []string
	Natural     bool
	Lateral     bool // Right may name the columns of Left
}

// SetKind tells the set operations apart.
type SetKind uint8

// The set operations.
const (
	Union SetKind = iota
	Intersect
	Except
)

// SetOp combines Inputs from left to right. Only a union has more than two, so
// that a long chain of them is flat.
type SetOp struct {
	At
	Kind   SetKind
	All    bool
	Inputs []Relation
	// ByName matches a union's columns by name; AllowMissing then fills gaps with NULL.
	ByName, AllowMissing bool
}

// With defines CTEs for Input.
type With struct {
	At
	Recursive bool
	CTEs      []CTE
	Input     Relation
}

// CTE is name (columns) AS (query).
type CTE struct {
	At
	Name     string
	Columns  []string
	Query    Relation
	MaxDepth int // MAX RECURSION LEVEL, or 0
}

// WithWindows is the WINDOW clause: it defines windows for the calls in Input.
type WithWindows struct {
	At
	Input   Relation
	Windows []NamedWindow
}

// NamedWindow is name AS (window). The parser has replaced references to other windows.
type NamedWindow struct {
	Name   string
	Window *Window
}

// LateralView is LATERAL VIEW [OUTER] generator(...) name AS columns.
type LateralView struct {
	At
	Input     Relation
	Generator *Call
	Outer     bool
	Name      string
	Columns   []string
}

// Pivot is PIVOT (aggregates FOR columns IN (values)).
type Pivot struct {
	At
	Input      Relation
	Aggregates []Expr // each may be a *Named
	// Column is what follows FOR; several columns are a call of struct.
	Column Expr
	// Values may each be a *Named. A DataFrame leaves them nil to have them found in the data.
	Values []Expr
	// GroupBy is set by a DataFrame, with Grouped. SQL groups by all other columns.
	GroupBy []Expr
	Grouped bool
}

// Unpivot is UNPIVOT (valueColumns FOR nameColumn IN (groups)).
type Unpivot struct {
	At
	Input Relation
	// IDs are the columns to keep, set by a DataFrame with HasIDs. SQL keeps all that Groups do not name.
	IDs    []Expr
	HasIDs bool
	// Groups are nil when a DataFrame unpivots every column that is not in IDs.
	Groups       []UnpivotGroup
	NameColumn   string
	ValueColumns []string
	IncludeNulls bool
}

// UnpivotGroup makes one row of an [Unpivot].
type UnpivotGroup struct {
	Columns []Expr // one for each value column
	Alias   string
}

// Sample is TABLESAMPLE by percent or bucket. TABLESAMPLE (n ROWS) is a [Limit].
type Sample struct {
	At
	Input Relation
	// A row is kept when its draw from [0, 1) falls in [Lower, Upper).
	Lower, Upper    float64
	WithReplacement bool
	Seed            int64
	HasSeed         bool
}

// Hint is one item of /*+ name(args) */.
type Hint struct {
	At
	Input Relation
	Name  string
	Args  []Expr
}

// Repartition is DISTRIBUTE BY and its DataFrame kin. CLUSTER BY is a [Sort]
// within the partitions of one.
type Repartition struct {
	At
	Input    Relation
	Count    int       // 0 leaves it to the engine
	By       []Expr    // hash keys
	ByRange  []SortKey // range keys; with neither kind of key, round robin
	Coalesce bool      // merge partitions without a shuffle
}

// WithColumns adds or replaces columns, and keeps the rest.
type WithColumns struct {
	At
	Input Relation
	// Exprs are each a *Named, except that |> EXTEND takes any expression.
	Exprs []Expr
	Mode  ColumnMode
}

// ColumnMode says what a [WithColumns] does with a name that is already there.
type ColumnMode uint8

// The modes. In those of the pipe operators, an aggregate outside a window is an error.
const (
	ReplaceOrAppend ColumnMode = iota // a DataFrame's WithColumn
	PipeExtend                        // always appends
	PipeSet                           // one column, which must exist; t.a still reads the old value
)

// DropColumns removes columns. A DataFrame ignores those that are not there.
type DropColumns struct {
	At
	Input   Relation
	Names   []string // taken whole, never split at dots
	Columns []Expr   // a DataFrame's Columns
	Pipe    bool     // |> DROP: each name must exist, and t.a still reads the dropped value
}

// RenameColumns renames each From[i] to To[i], and ignores names that are not there.
type RenameColumns struct {
	At
	Input    Relation
	From, To []string
}

func (*OneRow) relation()        {}
func (*Table) relation()         {}
func (*Read) relation()          {}
func (*TableFunction) relation() {}
func (*Values) relation()        {}
func (*Resolved) relation()      {}
func (*Alias) relation()         {}
func (*Project) relation()       {}
func (*Filter) relation()        {}
func (*Aggregate) relation()     {}
func (*Having) relation()        {}
func (*Distinct) relation()      {}
func (*Watermark) relation()     {}
func (*Sort) relation()          {}
func (*Limit) relation()         {}
func (*Offset) relation()        {}
func (*Join) relation()          {}
func (*SetOp) relation()         {}
func (*With) relation()          {}
func (*WithWindows) relation()   {}
func (*LateralView) relation()   {}
func (*Pivot) relation()         {}
func (*Unpivot) relation()       {}
func (*Sample) relation()        {}
func (*Hint) relation()          {}
func (*Repartition) relation()   {}
func (*WithColumns) relation()   {}
func (*DropColumns) relation()   {}
func (*RenameColumns) relation() {}
