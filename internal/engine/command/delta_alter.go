package command

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// deltaAlteration is one ALTER TABLE on a Delta table, which becomes one commit.
type deltaAlteration struct {
	*delta.Alteration
	x     *execution
	table *delta.Table
}

func (x *execution) alterDelta(t *catalog.Table, logged *delta.Table, action syntax.AlterAction) error {
	switch action.(type) {
	case *syntax.AddPartitions, *syntax.DropPartitions, *syntax.RenamePartition:
		return errDeltaPartitions
	case *syntax.RecoverPartitions:
		return notForDelta(t, "recovering partitions")
	case *syntax.SetSerdeProperties:
		return notForDelta(t, "SERDEPROPERTIES")
	}
	begun, err := logged.Alter(x.q.Context)
	if err != nil {
		return err
	}
	if err := (deltaAlteration{begun, x, logged}).apply(action); err != nil {
		return err
	}
	return begun.Commit(x.q.Context, conf.DeltaUserMetadata.Get(x.q.Settings))
}

func notForDelta(t *catalog.Table, what string) error {
	return types.Errorf("NOT_SUPPORTED_COMMAND_FOR_V2_TABLE",
		"%s is a Delta table, whose log takes the place of %s", t.Name, what)
}

// relocateDelta makes a name stand for the Delta table in another folder, which must have the same columns.
// If the table has been moved, there are none to compare.
func (x *execution) relocateDelta(t *catalog.Table, action *syntax.SetLocation) error {
	if action.Partition != nil || t.IsManaged() {
		return errSetLocation
	}
	moved := &catalog.Table{Format: delta.Name, Location: action.Location}
	if err := x.Catalog.Reopen(moved); err != nil {
		return err
	}
	now, err := moved.Current(x.q.Context, x.q.Settings)
	if err != nil {
		return err
	}
	if old, err := t.Current(x.q.Context, x.q.Settings); err == nil && old.Schema().String() != now.Schema().String() {
		return types.Errorf("DELTA_SET_LOCATION_SCHEMA_MISMATCH",
			"%s has the columns %s, but the table in %s has %s", t.Name, old.Schema(), action.Location, now.Schema())
	}
	return x.edit(t, func(t *catalog.Table) error {
		t.Location, t.Data = moved.Location, moved.Data
		return nil
	})
}

func (a deltaAlteration) apply(action syntax.AlterAction) error {
	switch action := action.(type) {
	case *syntax.SetProperties:
		return a.setProperties(action.Properties)
	case *syntax.SetComment:
		return a.setProperties([]syntax.Option{{Key: "comment", Value: action.Comment}})
	case *syntax.UnsetProperties:
		a.describe("UNSET TBLPROPERTIES", "properties", table.Parameter(action.Keys), "ifExists", strconv.FormatBool(action.IfExists))
		if slices.Contains(action.Keys, "comment") {
			a.SetComment("")
		}
		return a.UnsetProperties(action.Keys)
	case *syntax.AddColumns:
		return a.addColumns(action.Columns)
	case *syntax.RemoveColumns:
		return a.dropColumns(action)
	case *syntax.RenameColumn:
		to := append(slices.Clone(action.From[:len(action.From)-1]), action.To)
		a.describe("RENAME COLUMN", "oldColumnPath", strings.Join(action.From, "."), "newColumnPath", strings.Join(to, "."))
		return a.RenameColumn(action.From, action.To)
	case *syntax.AlterColumns:
		return a.changeColumns(action.Changes)
	case *syntax.AddConstraint:
		return a.addConstraint(action.Name, action.CheckText)
	case *syntax.DropConstraint:
		if check := a.DropConstraint(action.Name); check != "" {
			a.describe("DROP CONSTRAINT", "name", action.Name, "expr", check, "existed", "true")
		} else if !action.IfExists {
			return types.Errorf("DELTA_CONSTRAINT_DOES_NOT_EXIST",
				"the table has no constraint named %s", syntax.Quote(action.Name))
		}
		return nil
	}
	return unsupported("this change to a table")
}

// describe names the operation for the history. Its parameters are keys and values in turn.
func (a deltaAlteration) describe(name string, parameters ...string) {
	a.Operation = table.Operation{Name: name, Parameters: map[string]string{}}
	for pair := range slices.Chunk(parameters, 2) {
		a.Operation.Parameters[pair[0]] = pair[1]
	}
}

func (a deltaAlteration) setProperties(given []syntax.Option) error {
	if err := checkProperties(given); err != nil {
		return err
	}
	properties := withProperties(nil, given)
	a.describe("SET TBLPROPERTIES", "properties", table.Parameter(properties))
	if comment, ok := properties["comment"]; ok {
		a.SetComment(comment)
		delete(properties, "comment")
	}
	return a.SetProperties(properties)
}

func (a deltaAlteration) addColumns(columns []syntax.ColumnDef) error {
	var added []map[string]*meta.Field
	for _, c := range columns {
		if err := a.AddColumn(c); err != nil {
			return c.Pos().Locate(err)
		}
		added = append(added, map[string]*meta.Field{"column": new(*a.Field(append(slices.Clone(c.Parent), c.Name)))})
	}
	a.describe("ADD COLUMNS", "columns", table.Parameter(added))
	return nil
}

func (a deltaAlteration) dropColumns(action *syntax.RemoveColumns) error {
	var dropped []string
	for _, path := range action.Columns {
		if action.IfExists && a.Field(path) == nil {
			continue
		}
		if err := a.DropColumn(path); err != nil {
			return err
		}
		dropped = append(dropped, strings.Join(path, "."))
		a.describe("DROP COLUMNS", "columns", table.Parameter(dropped))
	}
	return nil
}

func (a deltaAlteration) changeColumns(changes []syntax.ColumnChange) error {
	var changed []meta.Field
	for _, change := range changes {
		if err := a.changeColumn(change); err != nil {
			return err
		}
		path := slices.Clone(change.Column)
		if change.NewName != nil {
			path[len(path)-1] = *change.NewName
		}
		changed = append(changed, *a.Field(path))
	}
	if len(changed) == 1 {
		a.describe("CHANGE COLUMN", "column", table.Parameter(changed[0]))
	} else {
		a.describe("CHANGE COLUMNS", "columns", table.Parameter(changed))
	}
	return nil
}

func (a deltaAlteration) changeColumn(change syntax.ColumnChange) error {
	if err := a.ChangeColumn(change); err != nil {
		return err
	}
	if change.Default != nil {
		column := catalog.Column{Field: a.Field(change.Column).Field, Default: change.Default, DefaultText: change.DefaultText}
		if _, err := a.x.defaultValue(column); err != nil {
			return err
		}
	}
	if change.NotNull == nil || !*change.NotNull {
		return nil
	}
	name := syntax.Quote(change.Column...)
	count, err := a.countBreaches(name + " IS NOT NULL")
	if err == nil && count > 0 {
		err = types.Errorf("DELTA_NEW_NOT_NULL_VIOLATION", "%s cannot be NOT NULL, since it is NULL in %d row(s)", name, count)
	}
	return err
}

func (a deltaAlteration) addConstraint(name, check string) error {
	a.describe("ADD CONSTRAINT", "name", name, "expr", check)
	if err := a.AddConstraint(name, check); err != nil {
		return err
	}
	count, err := a.countBreaches(check)
	if err == nil && count > 0 {
		err = types.Errorf("DELTA_NEW_CHECK_CONSTRAINT_VIOLATION",
			"%d row(s) of the table break the new constraint (%s)", count, check)
	}
	return err
}

// countBreaches counts the table's rows for which a condition is false or NULL.
func (a deltaAlteration) countBreaches(text string) (count int, err error) {
	a.ReadsRows = true
	rows, schema := logical.NewScan(a.table), a.table.Schema()
	condition, err := a.x.bindCheck(text, schema, expr.List(rows.Output()[:len(schema)]))
	if err != nil {
		return 0, err
	}
	breaches := &logical.Filter{Input: rows, Condition: expr.If(condition, expr.Bool(false), expr.Bool(true))}
	err = a.x.run(&logical.Project{Input: breaches}, func(batch *vector.Batch) error {
		count += batch.Len
		return nil
	})
	return count, err
}

// bindCheck is bindOver for a new constraint, which every later writer must be able to test in the same way.
func (x *execution) bindCheck(text string, columns types.Schema, values []expr.Expr) (expr.Expr, error) {
	condition, err := x.bindOver(text, columns, values)
	switch {
	case err != nil:
		return nil, err
	case condition.Type() != types.BooleanType:
		return nil, types.Errorf("DELTA_NON_BOOLEAN_CHECK_CONSTRAINT", "%s is %s, and no condition", text, condition.Type().SQL())
	case expr.IsVolatile(condition):
		return nil, types.Errorf("DELTA_NON_DETERMINISTIC_EXPRESSION_IN_CHECK_CONSTRAINT",
			"%s may differ each time that it is tested", text)
	}
	return condition, nil
}
