// Package analyzer turns a syntax tree into a logical plan, in one recursive
// pass. It resolves names, binds functions, names the result's columns, and
// refuses what Spark refuses. It is not offered to users and may change.
package analyzer

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	_ "github.com/gosql-engine/gosql/internal/builtin/library" // the functions that queries call
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Analyzer analyzes the parts of one statement.
type Analyzer struct {
	Query   *builtin.QueryContext
	Catalog Catalog
	// Positional and Named are the values of the markers ? and :name. Each is
	// an expression that reads no column.
	Positional []syntax.Expr
	Named      map[string]syntax.Expr
	// Jobs is needed only by a pivot that is left to find its values.
	Jobs Jobs

	// AutoNamed is set once a select list has left an expression to be named after its text.
	AutoNamed bool
	// Cost is that of the last analysis.
	Cost Cost
}

// Cost is what an analysis has counted toward the limits of a query.
type Cost struct{ size, bytes int }

// Plan analyzes a query. Its output has the result's names, types and nullability.
func (a *Analyzer) Plan(r syntax.Relation) (logical.Plan, error) {
	p, _, err := a.Describe(r)
	return p, err
}

// Describe is Plan, and also gives the schema as a view or CREATE TABLE AS keeps it:
// with the comment, and CHAR or VARCHAR, of a column that comes straight from a table.
func (a *Analyzer) Describe(r syntax.Relation) (p logical.Plan, schema types.Schema, err error) {
	err = a.run(r, func(e *env) {
		result := e.relation(r)
		p, schema = result.exact(), result.schema()
	})
	return p, schema, err
}

// Expr analyzes a scalar expression that reads no column, such as a default
// value. It may hold subqueries; if not, eval.Constant computes it.
func (a *Analyzer) Expr(n syntax.Expr) (result expr.Expr, err error) {
	err = a.run(n, func(e *env) { result = e.scope(oneRow(), loneClause).scalar(n).Expr })
	return result, err
}

// Name returns the parts of a name, evaluating IDENTIFIER(...).
func (a *Analyzer) Name(n syntax.ObjectName) (parts []string, err error) {
	err = a.run(n, func(e *env) { parts = e.objectName(n) })
	return parts, err
}

// CheckFunction analyzes the body and the defaults of a SQL function, and returns
// what it gives: one field for a scalar function, or the columns of a table function.
func (a *Analyzer) CheckFunction(f *Function) (schema types.Schema, err error) {
	err = a.run(f.SQL, func(e *env) { schema = e.checkFunction(f) })
	return schema, err
}

func (a *Analyzer) run(n syntax.Node, analyze func(*env)) error {
	p := &pass{
		Analyzer: a, at: n, budget: logical.NewBudget(a.Query.Settings), analyzed: map[syntax.Relation][]placed{},
		written: map[logical.Plan]syntax.Relation{}, inlined: map[logical.Plan]bool{},
		fieldPlaces: map[fieldNames]map[string][]int{},
	}
	err := p.attempt(func() { analyze(newEnv(p, a.Query)) })
	a.Cost = Cost{p.size, p.budget.Spent()}
	return err
}
