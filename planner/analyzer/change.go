package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	rowedit "github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Target is the table of a DELETE, an UPDATE or a MERGE.
type Target struct {
	Table *rowedit.Target
	// Name and Declared are as in [Relation].
	Name     []string
	Declared types.Schema
	// Default returns the DEFAULT of a visible column.
	Default func(column int) (*vector.Vector, error)
	// Evolves gives any MERGE schema evolution.
	Evolves bool
	// Widens, if set, reports whether schema evolution may give a column or a field another type.
	Widens func(from, to types.DataType) bool
}

// Changes is an analyzed DELETE, UPDATE or MERGE.
type Changes struct {
	// Input has a row for each time that a clause is taken. The expressions read its columns.
	Input logical.Plan
	// Clause is an index into Clauses. Part and Position are NULL for an inserted row.
	Clause, Part, Position expr.Expr
	// Old has the target's stored columns.
	Old []expr.Expr
	// New has the columns of Schema, or is nil if no clause writes a row. They mean nothing where the clause writes none.
	New    []expr.Expr
	Schema types.Schema

	Clauses []Clause
	// Condition is the text of WHERE or ON, if there is one.
	Condition string
	// MayRepeat is as in [rowedit.Spec].
	MayRepeat bool
}

// Clause is a WHEN clause of a MERGE, or the one thing that a DELETE or an UPDATE does.
type Clause struct {
	Action    rowedit.Action
	When      Match
	Condition string // the text, if it has one
	// Assigned says for each column of the schema whether the clause gives it a value, if it writes a row.
	Assigned []bool

	test   expr.Expr
	values []expr.Expr
}

// Match says which rows a clause is for.
type Match uint8

// The kinds of WHEN clause.
const (
	Matched Match = iota
	NotMatched
	NotMatchedBySource
)

func (c *Changes) is(clause int) expr.Expr {
	return expr.NewCompare(expr.Eq, c.Clause, expr.Int(int32(clause)))
}

// Changes analyzes a DELETE, an UPDATE or a MERGE.
func (a *Analyzer) Changes(statement syntax.Statement, target Target) (changes *Changes, err error) {
	err = a.run(statement, func(e *env) {
		switch n := statement.(type) {
		case *syntax.Delete:
			c := e.change(n.ChangeTarget, target)
			changes = c.where(n.Where, Clause{Action: rowedit.Delete})
		case *syntax.Update:
			c := e.change(n.ChangeTarget, target)
			c.castValues = n.CastValues
			changes = c.where(n.Where, c.update(c.scope(c.rows, assignmentClause), n.Set))
		case *syntax.Merge:
			changes = e.change(n.ChangeTarget, target).merge(n)
		}
	})
	return changes, err
}

// OnNewRows analyzes the WHERE of a DELETE once more, for rows that are about to be stored in the table that has a name
// and declared columns. The rows start with those columns, which they may widen.
func (a *Analyzer) OnNewRows(
	where syntax.Expr, rows logical.Plan, name []string, declared types.Schema,
) (condition expr.Expr, err error) {
	err = a.run(where, func(e *env) {
		r := relationOf(rows).qualified(name...)
		r.columns = r.columns[:len(declared)]
		declared = slices.Clone(declared)
		for i, f := range declared {
			r.columns[i] = r.columns[i].named(f.Name)
			if t := r.columns[i].Type(); cast.Nullable(t) != cast.Nullable(cast.WithoutLengths(f.Type)) {
				declared[i].Type = t
			}
		}
		e.declare(r, declared, false)
		condition = e.scope(r, changeWhereClause).scalar(where).Expr
	})
	return condition, err
}

var (
	changeWhereClause = &clause{name: "WHERE", aggregateClass: unsupportedExpr, subqueries: true, predicates: true}
	assignmentClause  = &clause{name: "an assignment", aggregateClass: unsupportedExpr, subqueries: true, predicates: true}
)

// change is the analysis of one DELETE, UPDATE or MERGE.
type change struct {
	*env
	Changes
	target Target
	name   []string // that qualifies its columns
	// rows is the target as names see it. Its plan also has the columns that are carried over, and each row's place.
	rows *relation
	// declared is Schema with CHAR and VARCHAR.
	declared            types.Schema
	evolves, castValues bool
}

func (e *env) change(n syntax.ChangeTarget, target Target) *change {
	if n.With != nil {
		e = e.with(n.With)
	}
	c := &change{env: e, target: target, name: target.Name}
	if n.Alias != "" {
		c.name = []string{n.Alias}
	}
	// An outer join may pad any of the columns.
	all := relationOf(logical.NewScan(target.Table)).padded(true).qualified(c.name...)
	e.spendOnNode(len(all.columns))
	visible, stored, place := len(target.Table.Visible()), len(target.Table.Stored()), len(all.columns)-2
	c.rows = &relation{plan: all.plan, columns: all.columns[:visible:visible], hidden: all.columns[stored:place]}
	e.declare(c.rows, target.Declared, true)
	c.Part, c.Position = all.columns[place].Column, all.columns[place+1].Column
	c.Old = expr.List(columnsOf(all.columns[:stored]))
	c.declared = (&relation{columns: all.columns[:stored]}).schema()
	c.setSchema()
	return c
}

// where ends the analysis of a statement that does one thing to the rows that meet a condition, which may be nil.
func (c *change) where(n syntax.Expr, only Clause) *Changes {
	c.Input, c.Clause, c.Clauses = c.rows.plan, expr.Int(0), []Clause{only}
	if n != nil {
		v := c.scope(c.rows, changeWhereClause).scalar(n)
		if v.Type() != types.BooleanType {
			failAt(n, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN", "WHERE must be BOOLEAN, and %s is %s", v.text, v.Type().SQL())
		}
		if expr.IsVolatile(v.Expr) {
			failAt(n, "INVALID_NON_DETERMINISTIC_EXPRESSIONS", "WHERE must be deterministic here, and %s is not", v.text)
		}
		c.Input, c.Condition = &logical.Filter{Input: c.Input, Condition: v.Expr}, v.text
	}
	c.New = only.values
	return &c.Changes
}

// chooseValues sets New to the values of the clause that each row takes. No other clause can make the row fail.
func (c *change) chooseValues() {
	var writing []int
	for i, clause := range c.Clauses {
		if clause.Action.Writes() {
			writing = append(writing, i)
		}
	}
	if writing == nil {
		return
	}
	for column, f := range c.Schema {
		c.spendOnNode(len(writing))
		otherwise := c.Clauses[writing[len(writing)-1]].values[column]
		if expr.CanFail(otherwise) || expr.IsVolatile(otherwise) || expr.Contains[*logical.Subquery](otherwise) {
			otherwise = expr.Null(f.Type)
		}
		var cases []expr.Expr
		for _, i := range writing {
			if v := c.Clauses[i].values[column]; !expr.Equal(v, otherwise) {
				cases = append(cases, c.is(i), guardSubqueries(v, c.is(i)))
			}
		}
		c.New = append(c.New, caseOf(cases, otherwise))
	}
}

// caseOf returns a CASE of conditions and results in turn, of which there may be none.
func caseOf(cases []expr.Expr, otherwise expr.Expr) expr.Expr {
	if cases == nil {
		return otherwise
	}
	return &expr.Case{Args: append(slices.Clip(cases), otherwise)}
}

// guardSubqueries makes what each subquery takes from a row NULL, unless the row needs it.
// A subquery becomes a join, in which any other row could otherwise fail.
func guardSubqueries(x, isNeeded expr.Expr) expr.Expr {
	guard := func(arg expr.Expr) expr.Expr { return expr.If(isNeeded, arg, expr.Null(arg.Type())) }
	return expr.Rewrite(x, func(x expr.Expr) expr.Expr {
		if _, ok := x.(*logical.Subquery); ok {
			return expr.MapChildren(x, guard)
		}
		return x
	})
}
