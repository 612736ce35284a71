package command

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// plansOf returns the plans whose rows are the changes of an edit, on the snapshots of its scope.
func (x *execution) plansOf(
	scope *table.Scope, r rowEdit, e *edit.Edit, changes *analyzer.Changes,
) (plans []logical.Plan, err error) {
	var old []expr.Expr
	if e.KeepsFeed() {
		old = changes.Old
	}
	own, err := x.upheld(changePlan(changes, old), changes, e.Shape())
	if err != nil {
		return nil, err
	}
	plans = append(plans, own)
	if r.inserts != nil {
		rows, err := x.fit(r.inserts, e.Shape())
		if err != nil {
			return nil, err
		}
		if rows, err = r.admit(changes, rows); err != nil {
			return nil, err
		}
		plans = append(plans, insertPlan(rows, len(changes.Clauses), e.Schema()))
	}
	for i := 0; i < len(plans) && err == nil; i++ {
		plans[i], err = logical.Bind(x.q.Context, scope, plans[i])
	}
	return plans, err
}

// changePlan returns changes with the columns that package edit takes.
func changePlan(c *analyzer.Changes, old []expr.Expr) *logical.Project {
	items := []expr.Named{expr.As(c.Clause, "clause"), expr.As(c.Part, "part"), expr.As(c.Position, "position")}
	for _, row := range [...][]expr.Expr{old, c.New} {
		for i, value := range row {
			items = append(items, expr.As(value, c.Schema[i].Name))
		}
	}
	return &logical.Project{Input: c.Input, Items: items}
}

// insertPlan returns the changes that insert some rows. The columns of the schema that follow theirs are NULL.
func insertPlan(rows logical.Plan, clause int, schema types.Schema) logical.Plan {
	c := &analyzer.Changes{
		Input: rows, Schema: schema, New: expr.List(rows.Output()),
		Clause: expr.Int(int32(clause)), Part: expr.Null(types.IntegerType), Position: expr.Null(types.LongType),
	}
	for _, f := range schema[len(c.New):] {
		c.New = append(c.New, expr.Null(f.Type))
	}
	return changePlan(c, nil)
}

// upheld applies a table's shape, if it has one, to the new rows of a plan from changePlan.
// A generated column is computed wherever the clause does not assign it.
func (x *execution) upheld(plan *logical.Project, changes *analyzer.Changes, shape *table.Shape) (logical.Plan, error) {
	if shape == nil || changes.New == nil {
		return plan, nil
	}
	columns := plan.Output()
	clause, firstNew := columns[edit.ClauseColumn], len(columns)-len(changes.New)
	completed := &logical.Project{Input: plan, Items: expr.Keep(columns...)}
	for i, c := range shape.Columns {
		if _, ok := shape.Generated[c.Name]; !ok {
			continue
		}
		value, err := x.generated(shape, c, expr.List(columns[firstNew:]))
		if err != nil {
			return nil, err
		}
		omits := isAmong(clause, changes.Clauses, func(c analyzer.Clause) bool { return c.Action.Writes() && !c.Assigned[i] })
		completed.Items[firstNew+i] = expr.As(expr.If(omits, value, columns[firstNew+i]), c.Name)
	}
	writes := isAmong(clause, changes.Clauses, func(c analyzer.Clause) bool { return c.Action.Writes() })
	return x.constrain(completed, shape, expr.List(completed.Output()[firstNew:]), writes)
}

// isAmong returns the condition that a column has the number of a clause which passes a test.
func isAmong(number *expr.Column, clauses []analyzer.Clause, test func(analyzer.Clause) bool) expr.Expr {
	terms := []expr.Expr{expr.Bool(false)}
	for i, clause := range clauses {
		if test(clause) {
			terms = append(terms, expr.NewCompare(expr.Eq, number, expr.Int(int32(i))))
		}
	}
	return expr.AnyOf(terms...)
}
