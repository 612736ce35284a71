package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) alter(s *syntax.Alter) error {
	if s.Kind == syntax.DatabaseObject {
		return x.alterDatabase(s)
	}
	find := x.relation
	rename, isRename := s.Action.(*syntax.RenameTo)
	location, isMove := s.Action.(*syntax.SetLocation)
	if isRename || isMove { // These also serve a table whose files are no longer where they were.
		find = x.entry
	}
	t, err := find(s.Name)
	if err != nil {
		return err
	}
	switch {
	case s.Kind == syntax.ViewObject && !t.IsView():
		return types.Errorf("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "%s is a table: change it with ALTER TABLE", t.Name)
	case s.Kind == syntax.TableObject && t.IsView() && (!isRename || !t.Name.Temporary()):
		return notATable(t, "this command")
	case isRename:
		return x.rename(t, rename.Name)
	case isMove && t.IsDelta():
		return x.relocateDelta(t, location)
	}
	if logged, ok := t.Data.(*delta.Table); ok && !t.IsView() {
		return x.alterDelta(t, logged, s.Action)
	}
	switch action := s.Action.(type) {
	case *syntax.SetProperties:
		if err := checkProperties(action.Properties); err != nil {
			return err
		}
		return x.editProperties(t, func(t *catalog.Table) { t.Properties = withProperties(t.Properties, action.Properties) })
	case *syntax.UnsetProperties:
		return x.editProperties(t, func(t *catalog.Table) { t.Properties = withoutProperties(t.Properties, action.Keys) })
	case *syntax.SetComment:
		return x.editProperties(t, func(t *catalog.Table) { t.Properties["comment"] = action.Comment })
	case *syntax.SetQuery:
		return x.setQuery(t, action)
	case *syntax.SetSchemaMode:
		return x.setSchemaMode(t, action.Mode)
	}
	return x.alterTable(t, s.Action)
}

func (x *execution) alterTable(t *catalog.Table, action syntax.AlterAction) error {
	switch action := action.(type) {
	case *syntax.AddColumns:
		return x.addColumns(t, action)
	case *syntax.AlterColumns:
		return x.alterColumn(t, action)
	case *syntax.RemoveColumns:
		if _, err := x.column(t, action.Columns[0][0], unresolvedColumn); err != nil && !action.IfExists {
			return err
		}
		return tableOperation("DROP COLUMN")
	case *syntax.RenameColumn:
		if _, err := x.column(t, action.From[0], unresolvedColumn); err != nil {
			return err
		}
		return tableOperation("RENAME COLUMN")
	case *syntax.AddConstraint, *syntax.DropConstraint:
		return tableOperation("a CHECK constraint")
	case *syntax.SetSerdeProperties:
		return x.setOptions(t, action)
	case *syntax.SetLocation:
		if action.Partition != nil || t.IsManaged() {
			return errSetLocation
		}
		return x.reopen(t, func(t *catalog.Table) { t.Location = action.Location })
	case *syntax.RecoverPartitions: // there is never anything to recover: folders are found at each query
		if t.IsManaged() && len(t.PartitionBy) == 0 {
			return types.Errorf("NOT_A_PARTITIONED_TABLE", "%s is not partitioned", t.Name)
		}
		return nil
	}
	if !t.IsManaged() {
		return errFilePartitions
	}
	switch action := action.(type) {
	case *syntax.AddPartitions:
		return x.addPartitions(t, action)
	case *syntax.DropPartitions:
		return x.dropPartitions(t, action)
	case *syntax.RenamePartition:
		return x.renamePartition(t, action)
	}
	return unsupported("this change to a table")
}

var errSetLocation = unsupported("SET LOCATION on a partition, or on a table that is managed,")

const unresolvedColumn = "UNRESOLVED_COLUMN.WITH_SUGGESTION"

func (x *execution) rename(t *catalog.Table, to syntax.ObjectName) error {
	parts, err := x.analyzer().Name(to)
	if err != nil {
		return err
	}
	within := *x.q
	within.Database = t.Name.Database
	name, err := catalog.Qualify(&within, parts)
	switch {
	case err != nil:
		return err
	case name.Database != t.Name.Database:
		return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "RENAME cannot move %s to another database", t.Name)
	case name == t.Name:
		return catalog.AlreadyExists(name)
	}
	return x.edit(t, func(t *catalog.Table) error {
		t.Name = name
		if held := t.InMemory(); held != nil {
			t.Data = held.Renamed(name.Object)
		} else if t.Folder != "" {
			return x.Catalog.Reopen(t)
		}
		return nil
	})
}

// editProperties lets change edit a table's properties, among which "comment" is its comment.
func (x *execution) editProperties(t *catalog.Table, change func(*catalog.Table)) error {
	if t.Name.Temporary() {
		return temporaryView(t, "changing properties")
	}
	return x.edit(t, func(t *catalog.Table) error {
		t.Properties = withProperties(t.Properties, []syntax.Option{{Key: "comment", Value: t.Comment}})
		change(t)
		t.Comment = t.Properties["comment"]
		delete(t.Properties, "comment")
		return nil
	})
}

func (x *execution) setOptions(t *catalog.Table, action *syntax.SetSerdeProperties) error {
	if action.Partition != nil {
		return tableOperation("SERDEPROPERTIES for one partition")
	}
	return x.reopen(t, func(t *catalog.Table) {
		kept := slices.DeleteFunc(slices.Clone(t.Options), func(old syntax.Option) bool {
			return slices.ContainsFunc(action.Properties, func(o syntax.Option) bool { return o.Key == old.Key })
		})
		t.Options = slices.Concat(kept, action.Properties)
	})
}

// reopen changes a definition, and opens its files again if it has any.
func (x *execution) reopen(t *catalog.Table, change func(*catalog.Table)) error {
	changed := t.Copy()
	change(changed)
	if !t.IsManaged() {
		if err := x.openSource(changed); err != nil {
			return err
		}
	}
	return x.edit(t, func(latest *catalog.Table) error {
		change(latest)
		if !t.IsManaged() {
			latest.Data, latest.Columns = changed.Data, changed.Columns
		}
		return nil
	})
}

func (x *execution) addColumns(t *catalog.Table, action *syntax.AddColumns) error {
	if slices.ContainsFunc(action.Columns, func(c syntax.ColumnDef) bool { return c.NotNull }) {
		return tableOperation("adding a column that is NOT NULL")
	}
	if slices.ContainsFunc(action.Columns, func(c syntax.ColumnDef) bool { return c.Parent != nil || c.Order != nil }) {
		return tableOperation("adding a field inside a column, or a column with FIRST or AFTER")
	}
	added, err := x.defineColumns(action.Columns)
	if err != nil {
		return err
	}
	values := make([]*vector.Vector, len(added))
	for i, c := range added {
		if values[i], err = x.defaultValue(c); err != nil {
			return err
		}
	}
	if t.InMemory() == nil && slices.ContainsFunc(added, func(c catalog.Column) bool { return c.Default != nil }) {
		return unsupported("adding a column with a DEFAULT to a table on files or in a warehouse")
	}
	if !t.IsManaged() {
		if err := x.checkDistinct(append(t.Schema().Names(), (&catalog.Table{Columns: added}).Schema().Names()...)); err != nil {
			return err
		}
		return x.reopen(t, func(t *catalog.Table) { t.Columns = append(t.Columns, added...) })
	}
	return x.edit(t, func(t *catalog.Table) error {
		at := len(t.Columns) - len(t.PartitionBy)
		t.Columns = slices.Insert(t.Columns, at, added...)
		if err := x.checkDistinct(t.Schema().Names()); err != nil {
			return err
		}
		if err := x.checkColumns(t); err != nil {
			return err
		}
		if t.Folder != "" {
			return x.Catalog.Reopen(t)
		}
		t.Data = t.InMemory().AddColumns(catalog.Plain(t.Schema())[at:at+len(added)], values)
		return nil
	})
}

func (x *execution) alterColumn(t *catalog.Table, action *syntax.AlterColumns) error {
	change := action.Changes[0]
	at, err := x.column(t, change.Column[0], unresolvedColumn)
	if err != nil {
		return err
	}
	c := t.Columns[at]
	switch {
	case len(action.Changes) > 1:
		return tableOperation("changing several columns at once")
	case len(change.Column) > 1:
		return tableOperation("changing a field inside a column")
	case change.NotNull != nil:
		return tableOperation("SET NOT NULL or DROP NOT NULL")
	case change.Order != nil:
		return tableOperation("moving a column with FIRST or AFTER")
	case change.NewName != nil:
		return tableOperation("renaming a column")
	case slices.Contains(t.PartitionBy, c.Name):
		return types.Errorf("CANNOT_ALTER_PARTITION_COLUMN",
			"%s is partitioned by %s, so that column cannot change", t.Name, syntax.Quote(c.Name))
	case change.Type != nil && cast.Nullable(*change.Type) != c.Type:
		return types.Errorf("NOT_SUPPORTED_CHANGE_COLUMN",
			"the column %s is %s, and cannot become %s", syntax.Quote(c.Name), c.Type.SQL(), change.Type.SQL())
	}
	if change.Comment != nil {
		c.Comment = *change.Comment
	}
	if change.Default != nil || change.DropDefault {
		c.Default, c.DefaultText, c.DefaultSettings = change.Default, change.DefaultText, x.q.Settings
		if _, err := x.defaultValue(c); err != nil {
			return err
		}
	}
	return x.edit(t, func(t *catalog.Table) error {
		t.Columns[at] = c
		return nil
	})
}
