package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// editTarget returns the table whose rows a command changes. As in Delta Lake, a temporary view of a whole Delta table
// stands for that table.
func (x *execution) editTarget(n syntax.ObjectName, command string) (*catalog.Table, error) {
	t, err := x.relation(n)
	if err != nil || t.Data != nil {
		return t, err
	}
	if !t.Name.Temporary() {
		return nil, notATable(t, command)
	}
	plan, err := x.analyzer().Plan(scan(t))
	if err != nil {
		return nil, err
	}
	logged, ok := wholeTable(plan).(*delta.Table)
	if !ok {
		return nil, notATable(t, command)
	}
	return x.names.Current(x.q.Context, &catalog.Table{Name: t.Name, Format: delta.Name, Data: logged}, x.q.Settings)
}

// wholeTable returns the table that a plan gives just as it is, or nil.
func wholeTable(plan logical.Plan) table.Table {
	names, columns := logical.Schema(plan).Names(), expr.List(plan.Output())
	for project, ok := plan.(*logical.Project); ok; project, ok = plan.(*logical.Project) {
		for i, c := range columns {
			columns[i] = replaceColumns(c, project.Output(), expr.Exprs(project.Items))
		}
		plan = project.Input
	}
	s, ok := plan.(*logical.Scan)
	if !ok || !slices.Equal(names, s.Table.Schema().Names()) ||
		!slices.EqualFunc(columns, expr.List(s.Columns[:len(names)]), expr.Equal) {
		return nil
	}
	return s.Table
}

// editable opens a table whose single rows can be changed.
func (x *execution) editable(t *catalog.Table) (table.Editable, error) {
	opened, err := t.Open(x.q.Context, x.q.Settings)
	if err != nil {
		return nil, err
	}
	if !t.IsManaged() && t.Buckets != nil {
		return nil, errWritingBuckets
	}
	reason := "that takes a table in memory, in the warehouse, of Parquet files or of Delta Lake"
	switch opened := opened.(type) {
	case table.Editable:
		return opened, nil
	case delta.View:
		reason = "it is a past version or the change feed of a Delta table"
	}
	return nil, types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "single rows of %s cannot be changed: %s", t.Name, reason)
}
