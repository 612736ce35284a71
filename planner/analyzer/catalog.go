package analyzer

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Catalog is what the analyzer asks about names. Inside a SQL function,
// q has the settings and the database that it was created with.
// Names come as they were written. Nil means that there is no such thing.
type Catalog interface {
	// Relation finds a table or a view, temporary views first. It also answers for parquet.`path`.
	Relation(q *builtin.QueryContext, name []string) (*Relation, error)
	// RelationNames lists what a name of one part could mean, for suggestions.
	RelationNames(q *builtin.QueryContext) []string
	// Read opens files or another source.
	Read(q *builtin.QueryContext, read *syntax.Read) (table.Table, error)
	// Variable returns the value of a session variable, given its last part.
	Variable(name string) *expr.Literal
	// Function finds a function that the user defined. A built-in function is
	// looked for only if there is none, or if it is not Temporary.
	Function(q *builtin.QueryContext, name []string) (*Function, error)
	// FunctionNames lists the user's functions, for suggestions.
	FunctionNames(q *builtin.QueryContext) []string
}

// Jobs runs plans while a query is still being analyzed.
type Jobs interface {
	// Query gives a plan's rows to yield.
	Query(q *builtin.QueryContext, p logical.Plan, yield func(*vector.Batch) error) error
	// Keep returns a plan with p's columns that may run twice: p itself, or else a scan of its rows, which it reads now.
	Keep(q *builtin.QueryContext, p logical.Plan) (logical.Plan, error)
}

// Relation is a table or a view. It has a Table or a Plan.
type Relation struct {
	// Name qualifies its columns: [spark_catalog default t], [global_temp v] or [v].
	Name  []string
	Table table.Table
	Plan  logical.Plan // analyzed already
	// Cost is set if Plan has been analyzed for this use alone. Any other plan is cloned.
	Cost *Cost
	// Declared, if set, has the columns' comments, and CHAR and VARCHAR where the plan has STRING.
	Declared types.Schema
	// With is set for a table that keeps its past. It returns what a reader's options ask for, such as versionAsOf.
	With func([]syntax.Option) (*Relation, error)
	// Stream returns its rows as they arrive, read with some options, or says why it cannot.
	Stream func([]syntax.Option) (*Relation, error)
}

// Function is a function that the user defined: in SQL, or else in Go.
type Function struct {
	Name      []string // in full
	Temporary bool
	SQL       *syntax.CreateFunction
	Settings  conf.Settings // those that SQL was created with
	Database  string
	Go        *builtin.Func
}

// Planner is the Payload of a [syntax.Resolved].
type Planner interface {
	syntax.Payload
	// Plan returns a plan, with column IDs that no other has, on the plans of the node's Inputs.
	Plan(q *builtin.QueryContext, inputs []logical.Plan) (logical.Plan, error)
}

// Analyzed is the [Planner] for a plan that has been analyzed already.
type Analyzed struct{ Root logical.Plan }

// RelationOf returns the relation that stands for an analyzed plan.
func RelationOf(plan logical.Plan) syntax.Relation {
	return &syntax.Resolved{Payload: Analyzed{Root: plan}}
}

func (Analyzed) String() string { return "a DataFrame" }

// Plan returns a clone of the plan.
func (p Analyzed) Plan(*builtin.QueryContext, []logical.Plan) (logical.Plan, error) {
	return logical.Reuse(p.Root), nil
}

// Checkpoint is the [Planner] that marks the input of a cache whose rows must never be computed again.
// A local cache is filled only once as it is, but a cluster's follows its tables.
type Checkpoint struct{}

func (Checkpoint) String() string { return "a checkpoint" }

// Plan returns the one input.
func (Checkpoint) Plan(_ *builtin.QueryContext, inputs []logical.Plan) (logical.Plan, error) {
	return inputs[0], nil
}

// Binder is the Payload of a [syntax.Opaque], such as a Go value or function.
type Binder interface {
	syntax.Payload
	// Bind is as in [builtin.Func], on the node's Args. If it leaves c.Text
	// empty, a literal prints as its value and anything else as String(args).
	Bind(c *builtin.Call) (expr.Expr, error)
}

// ColumnOf is the Payload of a [syntax.Opaque] that stands for a column of one
// particular relation, as a DataFrame's Col gives it. That very node must be
// among the inputs. With no Name it stands for all of its columns.
type ColumnOf struct {
	Relation syntax.Relation
	Name     []string
	Only     func(name string) bool // if set, picks among all the columns
}

// GoFunction is the Function of a [syntax.Call].
type GoFunction struct{ *builtin.Func }

func (f GoFunction) String() string { return "the Go function " + f.Name }

func (c *ColumnOf) String() string { return "the column " + syntax.Quote(c.Name...) }
